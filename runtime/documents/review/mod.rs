//! HTML pages on which a person checks an extraction against its text.
//!
//! A text and its quotes or items go in, and one self-contained file comes out. Everything that
//! comes from the text, the model or the caller passes through [`html::Escaped`].

mod html;
mod quotes_page;
mod stretches;

pub use quotes_page::{Labelled, review_page};
