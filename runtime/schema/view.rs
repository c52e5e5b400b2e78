//! Looks through the wrappers of a shape, in const code.
//!
//! `Option<Percent>`, where `Percent` is a newtype with a `range`, is four nested shapes. The checks
//! and the renderers want one answer: an integer, with these rules, that may be null.

use super::const_eval::each;
use super::format::Format;
use super::rules::Rules;
use super::shape::{Field, Link, Shape};

/// How many newtypes may wrap a value. Only a type that is its own content gets past this, and the
/// checks report such a type.
const MAX_NEWTYPES: usize = 64;

/// A shape with its names, rules and `Option`s taken off.
#[derive(Clone, Copy)]
pub struct View {
    /// What is left under the wrappers.
    pub core: &'static Shape,
    /// Whether one of the wrappers was an `Option`.
    pub nullable: bool,
    /// The rules of all the wrappers together.
    pub rules: Rules,
    /// The outermost derived type among the wrappers.
    pub named: Option<Link>,
}

impl View {
    /// The view of `shape`, with `rules` from outside it, such as those of an enclosing list.
    ///
    /// `generics` are the types that a [`Shape::Recur`] may stand for. One that is not among them
    /// stays as the core.
    pub(crate) const fn of(shape: &'static Shape, rules: &Rules, generics: &[Link]) -> Self {
        let mut view = Self { core: shape, nullable: false, rules: *rules, named: None };
        let mut newtypes = 0;
        loop {
            match view.core {
                Shape::Option(inner) => {
                    view.nullable = true;
                    view.core = inner;
                }
                Shape::Checked { inner, .. } => view.core = inner,
                Shape::Ruled { rules, inner } => {
                    view.rules = view.rules.and(rules);
                    view.core = inner;
                }
                Shape::Named(_) | Shape::Recur { .. } if newtypes < MAX_NEWTYPES => {
                    let Some(link) = outermost_type(view.core, generics) else { return view };
                    if newtypes == 0 {
                        view.named = Some(link);
                    }
                    newtypes += 1;
                    view.core = link.def().shape;
                }
                _ => return view,
            }
        }
    }

    /// The view of `shape` on its own.
    pub const fn bare(shape: &'static Shape) -> Self {
        Self::of(shape, &Rules::NONE, &[])
    }

    /// The format of a string, from its type or else from its rules.
    pub(crate) const fn format(&self) -> Option<Format> {
        match self.core {
            Shape::String(Some(syntax)) => Some(syntax.format),
            _ => self.rules.format,
        }
    }

    /// Whether every value is an object with the same keys. An object into which an enum is
    /// flattened has different keys for each variant.
    pub(crate) const fn is_single_object(&self) -> bool {
        match self.core {
            Shape::Object(fields) => !self.nullable && has_fixed_keys(fields),
            _ => false,
        }
    }
}

const fn has_fixed_keys(fields: &[Field]) -> bool {
    each!(field in fields => {
        if !field.flattened {
            continue;
        }
        let Shape::Object(inner) = View::bare(field.shape).core else { return false };
        if !has_fixed_keys(inner) {
            return false;
        }
    });
    true
}

/// The derived type that `shape` is, under any `Option`s and rules.
pub(crate) const fn outermost_type(mut shape: &Shape, generics: &[Link]) -> Option<Link> {
    while let Shape::Option(inner) | Shape::Ruled { inner, .. } | Shape::Checked { inner, .. } =
        shape
    {
        shape = inner;
    }

    match shape {
        Shape::Named(link) => Some(*link),
        Shape::Recur { id, .. } => {
            each!(link in generics => {
                if link.id == *id {
                    return Some(*link);
                }
            });
            None
        }
        _ => None,
    }
}
