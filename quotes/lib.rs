//! Finds the words, numbers and dates of a reply in the text that the model read.
//!
//! **This crate is internal.** Depend on `deepseek-typed`. Anything here may change in any release.
//!
//! [`new_search`] answers the decoder's questions, through the trait `Search`. With its answers the
//! decoder checks `verbatim` values, and turns the words that a model wrote into a [`Quote`] with
//! the text's own characters and their span.
//!
//! - `search` finds every place that has some words.
//! - `markup` removes Markdown's marks and the like, which a model leaves out of its quotes.
//! - `reflow` follows words down a column, and past a page's footer.
//! - `dates`, `numbers` and `words` read the text's tokens, and `edges` says where it may be cut.
//! - `layout` finds its sentences and paragraphs, and `rows` the row of an item.
//! - `delimiters` knows what parts a line into cells, and `page_marks` what numbers a page.
//! - `placing` chooses one place for each quote, and `warnings` names the doubtful items.
//!
//! Every user compiles this crate. So it uses `map`, `strings` and the runtime's sort, which are
//! compiled once, and marks a small helper with many callers `#[inline(never)]`.

mod dates;
mod delimiters;
mod edges;
mod layout;
mod markup;
mod numbers;
mod page_marks;
mod placing;
mod reflow;
mod rows;
mod search;
mod strings;
mod text_search;
mod types;
mod unicode;
mod warnings;
mod words;

// What `deepseek-typed` shows to its users.
pub use types::{Cited, Quote};

// For descriptors.
pub use text_search::new_search;

// For cutting a long text into chunks, and merging what they gave.
pub use edges::Tokenized;
pub use layout::{Break, Layout};
pub use rows::overlap;
pub use types::Quotes;

// For finding the rows of a document.
pub use delimiters::{BARS, cell_separator};
pub use page_marks::{names_a_page, page_number};

// For telling whether an input is blank, and how wide a table is.
pub use unicode::{is_invisible, is_wide};
