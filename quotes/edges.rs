//! Says where a text may be cut without changing what it says.
//!
//! A quote may not begin or end inside a word or a number, and neither may a chunk. Words and
//! numbers are those that a reader sees, so `&minus;5` is one number and `un**safe**` one word.

use std::ops::Range;

use deepseek_typed_runtime::lean::sort_by_key;

use crate::markup::{Position, Rendered};
use crate::numbers::{NumberReading, chinese_numerals, tokens, values};
use crate::words::inside_word;

/// The words and numbers of one text.
pub struct Tokenized {
    pub(crate) rendered: Rendered,
    /// The bytes of each number in the original text, in order.
    number_spans: Vec<Range<usize>>,
}

impl Tokenized {
    /// Reads the marks and the numbers of `text`.
    pub fn new(text: &str) -> Self {
        let rendered = Rendered::new(text);
        let plain = rendered.text();

        let mut number_spans = Vec::new();
        for token in tokens(plain) {
            number_spans.push(rendered.original_span(token.span));
        }
        for span in chinese_numerals(plain) {
            number_spans.push(rendered.original_span(span));
        }
        for mark in marks_with_content(&rendered) {
            for token in tokens(&text[mark.clone()]) {
                number_spans.push(shifted(token.span, mark.start));
            }
        }
        sort_by_key(&mut number_spans, |span| span.start);
        Self { rendered, number_spans }
    }

    pub(crate) fn text(&self) -> &str {
        self.rendered.original()
    }

    /// Whether a cut at the byte `at` would part a number from a digit, a separator or its sign.
    #[inline(never)]
    pub fn inside_number(&self, at: usize) -> bool {
        let started = self.number_spans.partition_point(|span| span.start < at);
        self.number_spans[..started].last().is_some_and(|span| at < span.end)
    }

    /// Whether a cut at the byte `at` would part a word.
    pub fn inside_word(&self, at: usize) -> bool {
        let text = self.text();
        match self.rendered.position_of(at) {
            Position::At(at) => inside_word(self.rendered.text(), at),
            Position::InsideMark { start } => is_entity(&text[start..]) || inside_word(text, at),
        }
    }

    /// Every value of every number in the text.
    pub(crate) fn number_readings(&self) -> Vec<NumberReading> {
        let mut readings = values(self.rendered.text());
        for reading in &mut readings {
            reading.span = self.rendered.original_span(reading.span.clone());
        }
        for mark in marks_with_content(&self.rendered) {
            for NumberReading { value, span } in values(&self.text()[mark.clone()]) {
                readings.push(NumberReading { value, span: shifted(span, mark.start) });
            }
        }
        readings
    }
}

/// The marks that can hold numbers of their own, as a link's target does. The model reads those too.
fn marks_with_content(rendered: &Rendered) -> impl Iterator<Item = Range<usize>> {
    rendered.mark_spans().filter(|mark| !is_entity(&rendered.original()[mark.start..]))
}

/// Whether the mark that `text` starts with is an entity. The 39 of `&#39;` is no number.
fn is_entity(text: &str) -> bool {
    text.starts_with('&')
}

fn shifted(span: Range<usize>, offset: usize) -> Range<usize> {
    span.start + offset..span.end + offset
}
