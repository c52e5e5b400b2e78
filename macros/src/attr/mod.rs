//! Parses `#[deepseek(..)]` and doc comments.
//!
//! [`Attrs::read`] takes the attributes of one type, variant or field. It knows nothing of serde
//! or of the type of a field; `model` combines those with what is parsed here.

mod attrs;
mod doc;
mod links;
mod literal;
mod rules;
mod rustdoc;
mod syntax;

pub use attrs::{Attrs, Place, deepseek_attributes};
pub use doc::Doc;
pub use literal::{Literal, Number};
pub use rules::{Bound, Format, Length, Range, Rule, Rules};
pub use rustdoc::Subject;
