//! The lines of a text that are not blank, each with the white space above it.

use std::ops::Range;

use crate::layout::{self, LINE_ENDS};

#[derive(Clone)]
pub(super) struct Line<'a> {
    /// The line without the white space around it.
    pub words: &'a str,
    /// The bytes of `words`.
    pub span: Range<usize>,
    pub indent: &'a str,
    pub blank_lines_above: usize,
    pub follows_form_feed: bool,
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut previous_end = 0;
    for span in layout::lines(text) {
        let space = &text[previous_end..span.start];
        previous_end = span.end;
        lines.push(Line {
            words: &text[span.clone()],
            span,
            indent: space.rsplit(LINE_ENDS).next().unwrap_or(space),
            blank_lines_above: layout::line_ends(space).saturating_sub(1),
            follows_form_feed: space.contains('\u{c}'),
        });
    }
    lines
}

/// Whether `words` start with a word in small letters, as the middle of a sentence does.
/// `www.acme.com` and `(continued)` do not.
#[inline(never)]
pub(super) fn continues_sentence(words: &str) -> bool {
    let first_word = words.split_whitespace().next().unwrap_or_default();
    let letters = first_word.trim_end_matches([',', '.', ';', ':']);
    !letters.is_empty() && letters.chars().all(char::is_lowercase)
}
