//! Finds the words and numbers of a reply in the text that the model read.
//!
//! A [`Source`] is that text. It checks `verbatim` values, and turns the words that a model wrote
//! into a [`Quote`] with the text's own characters and their span.
//!
//! - `search` finds every place that has some words.
//! - `markup` removes Markdown's marks and the like, which a model leaves out of its quotes.
//! - `numbers` and `words` read the text's tokens, and `edges` says where it may be cut.
//! - `layout` finds its sentences and paragraphs, and `rows` the row of an item.
//! - `escapes` tells whether a string of a reply has a backslash too many or too few.
//! - `placing` chooses one place for each quote, and `warnings` names the doubtful items.

mod edges;
mod escapes;
mod layout;
mod markup;
mod matches;
mod numbers;
mod placing;
mod rows;
mod search;
mod source;
mod types;
mod unicode;
mod warnings;
mod words;

pub(crate) use escapes::Escapes;
pub(crate) use matches::Matches;
pub(crate) use placing::Unplaced;
pub(crate) use source::{Source, SourceCoverage};
pub(crate) use types::Quotes;
pub use types::{Cited, Quote};
#[allow(unused_imports, reason = "not every build has a user of these")]
pub(crate) use {
    edges::Tokenized,
    layout::{Break, Layout},
    rows::overlap,
    warnings::warnings,
};
