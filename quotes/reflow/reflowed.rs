//! A copy of a text in another order of reading, and the way from its offsets back to the text's.

use std::ops::Range;

use super::cells::cell_lines;
use super::columns::columns;
use super::lines::{Line, lines};
use super::margins::in_margins;
use super::piece::Piece;

/// Stands between two passages, so that no words match across them. Unicode reserves the character
/// for internal use.
const BETWEEN_PASSAGES: &str = "\n\n\u{fdd1}\n\n";

/// Passages of a text. A passage is pieces that are read one after another, each on its own line.
#[derive(Default)]
pub(crate) struct Reflowed {
    text: String,
    pieces: Vec<CopiedPiece>,
}

struct CopiedPiece {
    /// Its first byte in the copy.
    start: usize,
    original: Range<usize>,
    passage: usize,
    is_own_row: bool,
}

/// The copies of `text` that differ from it: one without its margins, and one of its columns.
pub(crate) fn reflow(text: &str) -> Vec<Reflowed> {
    let lines = lines(text);
    let mut body: Vec<Line> = Vec::new();
    let mut pages: Vec<Piece> = Vec::new();
    let mut follows_margin = false;
    for (line, is_in_margin) in lines.iter().zip(in_margins(&lines)) {
        if is_in_margin {
            follows_margin = true;
            continue;
        }
        match pages.last_mut() {
            Some(page) if !follows_margin => page.span.end = line.span.end,
            _ => pages.push(Piece { span: line.span.clone(), is_own_row: false }),
        }
        // A cell goes on at the top of the next page, however much of its own page is blank.
        let blank_lines_above = if follows_margin { 0 } else { line.blank_lines_above };
        body.push(Line { blank_lines_above, ..line.clone() });
        follows_margin = false;
    }

    let mut copies = Vec::new();
    if pages.len() > 1 {
        copies.push(Reflowed::new(text, &[pages]));
    }
    let mut columns = columns(&cell_lines(text, &body));
    columns.retain(|passage| skips_something(text, passage));
    if !columns.is_empty() {
        copies.push(Reflowed::new(text, &columns));
    }
    copies
}

fn skips_something(text: &str, passage: &[Piece]) -> bool {
    passage.windows(2).any(|pair| !text[pair[0].span.end..pair[1].span.start].trim().is_empty())
}

impl Reflowed {
    fn new(original: &str, passages: &[Vec<Piece>]) -> Self {
        let mut copy = Self::default();
        for (passage, pieces) in passages.iter().enumerate() {
            for piece in pieces {
                copy.text.push('\n');
                copy.pieces.push(CopiedPiece {
                    start: copy.text.len(),
                    original: piece.span.clone(),
                    passage,
                    is_own_row: piece.is_own_row,
                });
                copy.text.push_str(&original[piece.span.clone()]);
            }
            copy.text.push_str(BETWEEN_PASSAGES);
        }
        copy
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the original from the first to the last byte of `span`, if that runs over
    /// several pieces of one passage, and these are not two rows of a table.
    pub(crate) fn interrupted_span(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let first =
            self.pieces.partition_point(|piece| piece.start <= span.start).checked_sub(1)?;
        let end = self.pieces.partition_point(|piece| piece.start < span.end);
        let pieces = self.pieces.get(first..end)?;
        let [first, .., last] = pieces else {
            return None;
        };
        let rows = pieces.iter().filter(|piece| piece.is_own_row).count();
        if first.passage != last.passage || rows > 1 {
            return None;
        }

        let start = first.original.start + (span.start - first.start);
        let end = last.original.start + (span.end - last.start);
        (start < first.original.end && end <= last.original.end).then_some(start..end)
    }
}
