//! Words the hint for a quote that the text does not have: where it stops matching, and what the
//! text has there. A model that is only told "not found" tends to repeat its reply.

use std::fmt;
use std::ops::Range;

use crate::edges::Tokenized;

/// How many characters are shown of the part that matches, and of the text after it.
const MATCHED_CHARS: usize = 20;
const FOLLOWING_CHARS: usize = 30;

/// The nearest that a text comes to a quote.
#[derive(Debug, PartialEq)]
pub(crate) struct NearMiss {
    /// The end of the whole words that match. It is empty if the first word differs.
    matched: String,
    /// What the text has from the first word that differs.
    following: String,
}

impl NearMiss {
    /// For a quote whose start the text has at `span`.
    pub(super) fn after(tokenized: &Tokenized, span: Range<usize>) -> Self {
        let text = tokenized.text();
        let end = word_start(tokenized, span.end).max(span.start);
        Self { matched: last_chars(&text[span.start..end]), following: first_chars(&text[end..]) }
    }

    /// For a quote that the text has at `span`, but only as part of a longer word or number.
    pub(super) fn around(tokenized: &Tokenized, span: Range<usize>) -> Self {
        let text = tokenized.text();
        let start = word_start(tokenized, span.start);
        if start == span.start && word_start(tokenized, span.end) < span.end {
            return Self::after(tokenized, span);
        }
        Self { matched: String::new(), following: first_chars(&text[start..]) }
    }
}

impl fmt::Display for NearMiss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { matched, following } = self;
        if matched.is_empty() {
            return write!(f, "the nearest that the text has is \"{following}\"");
        }
        if following.is_empty() {
            return write!(f, "it matches up to \"{matched}\", where the text ends");
        }
        write!(f, "it matches up to \"{matched}\", where the text goes on \"{following}\"")
    }
}

/// The start of the word or number that `at` is inside, or `at` itself. It goes back only so far
/// that `at` is still shown.
fn word_start(tokenized: &Tokenized, at: usize) -> usize {
    let earlier = tokenized.text()[..at].char_indices().rev().map(|(start, _)| start);
    let mut candidates = std::iter::once(at).chain(earlier).take(MATCHED_CHARS);
    let start = candidates.find(|at| !tokenized.inside_number(*at) && !tokenized.inside_word(*at));
    start.unwrap_or(at)
}

fn first_chars(text: &str) -> String {
    let text = text.trim_start();
    match text.char_indices().nth(FOLLOWING_CHARS) {
        Some((end, _)) => format!("{}…", one_line(&text[..end])),
        None => one_line(text),
    }
}

fn last_chars(text: &str) -> String {
    let text = text.trim_end();
    match text.char_indices().nth_back(MATCHED_CHARS - 1) {
        Some((start, _)) if start > 0 => format!("…{}", one_line(&text[start..])),
        _ => one_line(text),
    }
}

fn one_line(text: &str) -> String {
    let mut line = String::new();
    for word in text.split(|ch: char| ch.is_whitespace() || ch.is_control()) {
        if !line.is_empty() && !word.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}
