//! The JSON tree that a reply is parsed into, and serde's view of it.
//!
//! The decoder builds a [`Tree`], repairs it, and hands a [`Subtree`] to the user's `Deserialize`
//! impl. `serde_json::Value` would not do for this. It rounds long numbers and keeps only the last
//! of two equal keys, and either loss could turn a damaged reply into a wrong value.
//!
//! - `node` has the handles that stand for values, and `tree` has the arena that they point into.
//! - `write` turns a node back into JSON text.
//! - `deserialize` is the `Deserializer`, `key` is the one for keys, and `error` is their error.
//! - `number` reads digits without rounding them.

mod deserialize;
mod error;
mod key;
mod node;
pub(crate) mod number;
mod tree;
mod write;

pub use deserialize::Subtree;
pub(crate) use deserialize::UNLESS_OBJECT;
pub use error::DeserializeError;
pub use node::{ByteRange, Member, Node};
pub use tree::Tree;
pub use write::quote;

pub(crate) use crate::outcome::{Segment, path};
