//! Parses `#[deepseek(..)]` and doc comments.
//!
//! [`Attrs::read`] takes the attributes of one type, variant or field. It knows nothing of serde
//! or of the type of a field; `model` combines those with what is parsed here.

mod attrs;
mod code_blocks;
mod doc;
mod links;
mod literal;
mod rules;
mod rustdoc;
mod syntax;

pub use attrs::{Attrs, Place, deepseek_attributes};
pub use doc::Doc;
pub use literal::{Limit, Literal, Number};
pub use rules::{Bound, Count, Format, Length, Range, Rule, Rules};
pub use rustdoc::Subject;
pub use syntax::has_key;
