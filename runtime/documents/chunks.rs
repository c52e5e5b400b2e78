//! Cuts a text into overlapping chunks, at the strongest boundary within reach.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::Error;
use crate::quote::{inside_number, inside_word};

/// A chunk of this many bytes is not halved again.
const SMALLEST: usize = 32;

/// How a long text is cut and sent.
#[derive(Clone)]
#[must_use]
pub struct Chunks {
    pub(super) size: usize,
    overlap: Option<usize>,
    pub(super) concurrency: usize,
    pub(super) progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Chunks {
    /// Chunks of at most `size` bytes. Each ends at a paragraph if it can, else at a sentence, a
    /// line or a word.
    pub fn new(size: usize) -> Self {
        Self { size, overlap: None, concurrency: 8, progress: None }
    }

    /// At most how many bytes a chunk shares with the one before; no more than half of the size.
    /// A mention that is longer may be torn. Default: an eighth of the size.
    pub fn overlap(self, bytes: usize) -> Self {
        Self { overlap: Some(bytes), ..self }
    }

    /// How many chunks are sent at once (0 counts as 1). Default: 8.
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { concurrency, ..self }
    }

    /// Calls `report` as each chunk ends, with how many have ended and how many there are.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Without quotes, nothing would show that two items are one.
    pub(super) fn checked_overlap(&self, quoted: bool) -> Result<usize, Error> {
        match (self.size, self.overlap) {
            (size @ ..4, _) => Err(Error::config(format!(
                "`Chunks::new({size})` cannot hold a character; give a size in bytes, such as 8000"
            ))),
            (size, Some(overlap)) if overlap > size / 2 => Err(Error::config(format!(
                "`overlap` is {overlap}; it must be at most half of the size, {size}"
            ))),
            (size, overlap) => Ok(overlap.unwrap_or(if quoted { size / 8 } else { 0 })),
        }
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks")
            .field("size", &self.size)
            .field("overlap", &self.overlap)
            .finish_non_exhaustive()
    }
}

/// How good a place for a cut is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Character,
    Token,
    Word,
    Line,
    Sentence,
    Paragraph,
}

fn boundary(text: &str, at: usize) -> Boundary {
    let (before, after) = text.split_at(at);
    if after.starts_with(char::is_whitespace) || inside_number(text, at) {
        return Boundary::Character;
    }
    let words = before.trim_end();
    let space = &before[words.len()..];
    let breaks = space.matches('\n').count().max(space.matches('\r').count());
    let closers = ['"', '\'', ')', '”', '’', '」', '』', '）'];
    let sentence =
        words[words.ceil_char_boundary(words.len().saturating_sub(16))..].trim_end_matches(closers);
    match space {
        _ if breaks > 1 || space.contains(['\u{c}', '\u{2029}']) => Boundary::Paragraph,
        _ if sentence.ends_with(['。', '！', '？']) && !after.starts_with(closers) => {
            Boundary::Sentence
        }
        "" if words.ends_with(['，', '；', '、']) => Boundary::Word,
        "" if inside_word(text, at) => Boundary::Character,
        "" => Boundary::Token,
        // Not "e.g. this" or "Fig. 2".
        _ if sentence.ends_with(['.', '!', '?'])
            && !after.starts_with(|next: char| next.is_lowercase() || next.is_numeric()) =>
        {
            Boundary::Sentence
        }
        _ if breaks > 0 && !words.ends_with('-') => Boundary::Line,
        _ => Boundary::Word,
    }
}

/// The last of `places` that has the strongest boundary, of which `enough` is as good as any.
fn best(text: &str, places: impl Iterator<Item = usize>, enough: Boundary) -> Option<usize> {
    places.filter(|at| text.is_char_boundary(*at)).max_by_key(|at| boundary(text, *at).min(enough))
}

/// Chunks that cover all of `range` but its blank stretches.
pub(super) fn cut(
    text: &str,
    range: Range<usize>,
    size: usize,
    overlap: usize,
) -> Vec<Range<usize>> {
    let (mut chunks, mut start) = (Vec::new(), range.start);
    while range.end - start > size {
        // Each chunk moves on by a quarter of the size at least.
        let least = (size / 2).max(overlap + size / 4);
        let end = best(text, start + least..=start + size, Boundary::Paragraph);
        let end = end.unwrap_or_else(|| text.floor_char_boundary(start + size));
        chunks.push(start..end);
        let shared =
            ((end - overlap.min(end - start - 1))..=end - overlap.min(end - start - 1) / 2).rev();
        start = best(text, shared, Boundary::Sentence)
            .filter(|at| boundary(text, *at) > Boundary::Character)
            .unwrap_or(end);
    }
    chunks.push(start..range.end);
    chunks.retain(|chunk| !text[chunk.clone()].trim().is_empty());
    chunks
}

/// Two overlapping halves of `range`, or none if it is too short.
pub(super) fn halve(text: &str, range: Range<usize>, overlap: usize) -> Vec<Range<usize>> {
    let (len, middle) = (range.len(), range.start + range.len() / 2);
    let overlap = overlap.min(len / 8);
    let Some(end) = best(text, middle - len / 8..=middle + len / 8, Boundary::Sentence)
        .filter(|_| len > SMALLEST)
    else {
        return Vec::new();
    };
    let start = best(text, (end - overlap..=end - overlap / 2).rev(), Boundary::Sentence);
    vec![
        range.start..end,
        start.filter(|at| boundary(text, *at) > Boundary::Character).unwrap_or(end)..range.end,
    ]
}
