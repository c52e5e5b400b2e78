//! The typed form of a value that is still arriving.
//!
//! A stream's snapshot is a JSON tree that lacks some keys and items. [`Partial`] reads such a tree
//! into a type in which every field may be absent. The derive implements it for users' types, and
//! this folder for every other type that has a schema.

mod foreign;
mod standard;
mod traits;

pub use traits::{Partial, so_far, whole};
