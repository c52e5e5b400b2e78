//! Finds the words and numbers of a reply in the text that the model read.
//!
//! `text_search` answers the decoder's questions, through the trait `Search`. With its answers the
//! decoder checks `verbatim` values, and turns the words that a model wrote into a [`Quote`] with
//! the text's own characters and their span.
//!
//! - `search` finds every place that has some words.
//! - `markup` removes Markdown's marks and the like, which a model leaves out of its quotes.
//! - `numbers` and `words` read the text's tokens, and `edges` says where it may be cut.
//! - `layout` finds its sentences and paragraphs, and `rows` the row of an item.
//! - `placing` chooses one place for each quote, and `warnings` names the doubtful items.

mod edges;
mod layout;
mod markup;
mod numbers;
mod placing;
mod rows;
mod search;
mod text_search;
mod types;
mod unicode;
mod warnings;
mod words;

pub use text_search::new_search;
pub(crate) use types::Quotes;
pub use types::{Cited, Quote};
#[allow(unused_imports, reason = "not every build has a user of these")]
pub(crate) use {
    edges::Tokenized,
    layout::{Break, Layout},
    rows::overlap,
    types::warnings,
};
