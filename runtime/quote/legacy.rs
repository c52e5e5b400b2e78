//! Answers one question about a cut, for a caller that has no [`Edges`] of the whole text.

use super::edges::Edges;

/// How many bytes on each side of the cut are read.
const WINDOW: usize = 48;

/// Whether a cut at the byte `at` would part a number.
pub(crate) fn inside_number(text: &str, at: usize) -> bool {
    let start = text.floor_char_boundary(at.saturating_sub(WINDOW));
    Edges::new(&text[start..text.ceil_char_boundary(at + WINDOW)]).inside_number(at - start)
}

/// Whether a cut at the byte `at` would part a word.
pub(crate) fn inside_word(text: &str, at: usize) -> bool {
    let start = text.floor_char_boundary(at.saturating_sub(WINDOW));
    Edges::new(&text[start..text.ceil_char_boundary(at + WINDOW)]).inside_word(at - start)
}
