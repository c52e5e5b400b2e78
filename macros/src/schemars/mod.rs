//! Reads `#[schemars(..)]`, so that a type written for schemars keeps its meaning here.
//!
//! The attributes of schemars 0.8 and 1.x go in. A description, rules and `skip` come out. Nothing
//! here is ever an error, because such a type is not written for this crate: an attribute that
//! cannot be honoured gives a warning with its remedy.

mod items;
mod reader;
mod rules;

pub use reader::{Schemars, SchemarsReader, not_honoured};
