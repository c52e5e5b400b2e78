//! HTML pages on which a person checks an extraction against its text.
//!
//! A text and its quotes or items go in, and one self-contained file comes out. Everything that
//! comes from the text, the model or the caller passes through [`html::Escaped`].
//!
//! `page` writes both kinds of page. `quotes_page` and `items_html` each give it a list.

mod alignment;
mod cards;
mod html;
mod items_html;
mod items_page;
mod page;
mod pieces;
mod quotes_page;
mod serialized;
mod stretches;

pub use items_page::ItemsPage;
pub use quotes_page::{Labelled, review_page};
