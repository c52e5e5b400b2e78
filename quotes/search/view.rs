//! Searches one form of a text, as written or rendered, for a folded needle.
//!
//! The index gives the positions that have the needle's characters. This module keeps those whose
//! spaces and dashes agree too.

use std::ops::Range;
use std::sync::Arc;

use super::fold::Folded;
use super::gap::{Gap, MatchMode};
use super::index::{Index, sort_positions};
use crate::unicode::is_dash;

/// One search compares at most this many gaps for each byte of the text, and then finds no more.
/// Real matches do not overlap, so they take one. Only a text built to nearly match at every
/// position, and in a new way each time, reaches the limit.
const COMPARISONS_PER_BYTE: usize = 16;

/// One form of a text, ready to be searched.
pub(super) struct View {
    text: Arc<str>,
    folded: Folded,
    index: Index,
}

/// A stretch of the text that has the start of a needle.
pub(super) struct PrefixMatch {
    pub span: Range<usize>,
    /// How many of the needle's folded bytes it has.
    pub len: usize,
}

impl View {
    pub(super) fn new(text: &Arc<str>) -> Self {
        Self { text: Arc::clone(text), folded: Folded::new(text), index: Index::default() }
    }

    /// The spans that match the query and that `accepts` takes, in order. They do not
    /// overlap.
    pub(super) fn find(
        &mut self,
        query: &Query,
        accepts: &dyn Fn(&Range<usize>) -> bool,
    ) -> Vec<Range<usize>> {
        let needle = query.needle;
        if needle.text.is_empty() {
            return Vec::new();
        }
        let mut positions =
            self.index.positions(self.folded.text.as_bytes(), needle.text.as_bytes());
        if query.wanted == Wanted::All {
            sort_positions(positions.to_mut());
        }

        let mut check = GapCheck::new(&self.folded, &needle.gaps[..needle.text.len()], query.mode);
        let mut spans: Vec<Range<usize>> = Vec::new();
        for &position in positions.iter() {
            let Some(span) = span_with_dashes(&self.text, &self.folded, needle, position as usize)
            else {
                continue;
            };
            let overlaps = spans.last().is_some_and(|last| span.start < last.end);
            if overlaps || !accepts(&span) || !check.agrees_at(position as usize) {
                continue;
            }
            spans.push(span);
            if query.wanted == Wanted::Any {
                break;
            }
        }
        spans
    }

    /// The longest start of `needle` that the text has at a span that `accepts` takes.
    pub(super) fn longest_prefix(
        &mut self,
        needle: &Folded,
        accepts: &dyn Fn(&Range<usize>) -> bool,
    ) -> Option<PrefixMatch> {
        // A text that has a prefix has every shorter one, so the length can be found by bisection.
        let mut longest = None;
        let mut lengths = 1..needle.text.len() + 1;
        while !lengths.is_empty() {
            let len = lengths.start.midpoint(lengths.end - 1);
            match self.find_prefix(needle, needle.text.ceil_char_boundary(len), accepts) {
                Some(found) => {
                    longest = Some(found);
                    lengths.start = len + 1;
                }
                None => lengths.end = len,
            }
        }
        longest
    }

    /// A stretch that has the first `len` folded bytes of `needle`, whatever stands around it.
    pub(super) fn find_prefix(
        &mut self,
        needle: &Folded,
        len: usize,
        accepts: &dyn Fn(&Range<usize>) -> bool,
    ) -> Option<PrefixMatch> {
        let positions =
            self.index.positions(self.folded.text.as_bytes(), &needle.text.as_bytes()[..len]);
        let mut check = GapCheck::new(&self.folded, &needle.gaps[..len], MatchMode::WholeWords);
        for &position in positions.iter() {
            let start = position as usize;
            let span = self.folded.original_span(start..start + len);
            if accepts(&span) && check.agrees_at(start) {
                return Some(PrefixMatch { span, len });
            }
        }
        None
    }
}

/// What to look for.
pub(super) struct Query<'a> {
    pub needle: &'a Folded,
    pub mode: MatchMode,
    pub wanted: Wanted,
}

/// How many matches the caller needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    All,
    Any,
}

/// The bytes of `text` that `needle` would cover from the folded byte `start` on. They include the
/// dash of a needle such as `-5` or `pre-`, and there are none if the text lacks that dash.
fn span_with_dashes(
    text: &str,
    folded: &Folded,
    needle: &Folded,
    start: usize,
) -> Option<Range<usize>> {
    let end = start + needle.text.len();
    if !folded.is_char_edge(start) || !folded.is_char_edge(end) {
        return None;
    }
    let mut span = folded.original_span(start..end);
    let is_space_or_mark = |ch: char| !is_dash(ch) && !ch.is_alphanumeric();

    let leading = needle.gaps[0];
    if leading.has_dash() {
        // `-20` is not in `10-20`, and `- 20` is not in `-20`.
        let found = folded.gaps[start];
        if !may_have_dash(found) || (leading == Gap::Minus) != (found == Gap::Minus) {
            return None;
        }
        span.start =
            text[..span.start].trim_end_matches(is_space_or_mark).strip_suffix(is_dash)?.len();
    }

    if needle.gaps[needle.text.len()].has_dash() {
        if !may_have_dash(folded.gaps[end]) {
            return None;
        }
        span.end = text.len()
            - text[span.end..].trim_start_matches(is_space_or_mark).strip_prefix(is_dash)?.len();
    }
    Some(span)
}

fn may_have_dash(gap: Gap) -> bool {
    gap.has_dash() || gap == Gap::WordBreak
}

/// Compares the gaps inside a needle with those of the text, at one position after another.
struct GapCheck<'a> {
    text_gaps: &'a [Gap],
    needle_gaps: &'a [Gap],
    mode: MatchMode,
    /// Where the last comparison failed. In a text that repeats itself, the next one fails at the
    /// same gap of the needle or of the text, so looking there first keeps a near miss linear.
    last_mismatch: Option<Mismatch>,
    comparisons_left: usize,
}

#[derive(Clone, Copy)]
struct Mismatch {
    in_needle: usize,
    in_text: usize,
}

impl<'a> GapCheck<'a> {
    fn new(text: &'a Folded, needle_gaps: &'a [Gap], mode: MatchMode) -> Self {
        Self {
            text_gaps: &text.gaps,
            needle_gaps,
            mode,
            last_mismatch: None,
            comparisons_left: COMPARISONS_PER_BYTE * text.gaps.len(),
        }
    }

    fn agrees_at(&mut self, start: usize) -> bool {
        if let Some(last) = self.last_mismatch
            && (self.differs(start, last.in_needle)
                || self.differs(start, last.in_text.saturating_sub(start)))
        {
            return false;
        }
        if self.comparisons_left == 0 {
            return false;
        }

        let mismatch = (1..self.needle_gaps.len()).find(|offset| self.differs(start, *offset));
        let compared = mismatch.unwrap_or(self.needle_gaps.len());
        self.comparisons_left = self.comparisons_left.saturating_sub(compared);
        let Some(offset) = mismatch else {
            return true;
        };
        self.last_mismatch = Some(Mismatch { in_needle: offset, in_text: start + offset });
        false
    }

    /// Whether `offset` is inside the needle, and its gap there differs from the text's.
    fn differs(&self, start: usize, offset: usize) -> bool {
        (1..self.needle_gaps.len()).contains(&offset)
            && !self.needle_gaps[offset].agrees_with(self.text_gaps[start + offset], self.mode)
    }
}
