//! A quote as plain data.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a `Quote` holds. Its serde form is the form in which quotes are stored.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "Quote")]
pub struct QuoteRecord {
    /// The start and the end. A `Range` has no order, and would be stored in another form.
    span: Option<(usize, usize)>,
    /// The input's own characters, or the model's if they are unchecked.
    pub text: String,
    /// How many places of the input have these words.
    pub occurrences: usize,
}

impl QuoteRecord {
    /// Words that the input has in `occurrences` places.
    pub fn found(text: &str, span: Option<Range<usize>>, occurrences: usize) -> Self {
        Self { span: span.map(|span| (span.start, span.end)), text: text.to_owned(), occurrences }
    }

    /// The model's own words, for when there is no complete input to check them against.
    pub fn unchecked(text: &str) -> Self {
        Self::found(text, None, 0)
    }

    /// Where it stands in the caller's text, if that is known.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.map(|(start, end)| start..end)
    }
}
