//! Holds a parsed value to the shape of a type.
//!
//! A node goes in, and the node that serde should read comes out. Every problem on the way is logged
//! with its path. A value is coerced only where its target type gives it one reading, and never
//! with a loss: `"12"` becomes `12` for a number, and `12.5` never does.
//!
//! `walk` does all of the recursion. The other files each handle one level of one kind of value.

mod choice;
mod escapes;
mod flatten;
mod free_text;
mod hook;
mod json_string;
mod list;
mod map;
mod mismatch;
mod nearest;
mod object;
mod quote;
mod rules;
mod scalar;
mod serde_model;
mod variant;
mod verbatim;
mod walk;

pub(super) use walk::Conformer;
