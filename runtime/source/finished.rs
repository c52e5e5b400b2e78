//! An accepted value, with what its type says about each scalar in it.

use crate::json::{Node, Tree};
use crate::outcome::Segment;

/// A value whose quotes have their places.
pub struct Finished<'a> {
    /// The tree that holds it.
    pub tree: &'a Tree<'a>,
    /// The value.
    pub node: Node,
    /// The key with which every path starts, if the value is no object.
    pub wrapper: Option<&'static str>,
    /// Its type.
    pub declared: &'a dyn Declarations,
}

/// What a type says about its scalars. A path here starts at the value, without the wrapper.
pub trait Declarations {
    /// How the string at `path` is compared with a text.
    fn literal_at(&self, path: &[Segment]) -> Literal;

    /// Whether the scalar at `path` is `verbatim`.
    fn is_verbatim_at(&self, path: &[Segment]) -> bool;
}

/// How a scalar is compared with a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Literal {
    /// By its characters.
    Words,
    /// By its value.
    Number,
    /// By its day, month and year, and any time of day.
    Date,
}
