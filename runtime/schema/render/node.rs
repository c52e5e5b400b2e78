//! One value as a schema or an outline sees it, and the four forms in which one is written.

use super::context::Context;
use super::plan::Definition;
use crate::schema::const_eval::Text;
use crate::schema::rules::Rules;
use crate::schema::shape::{DefaultKind, Field, Shape};
use crate::schema::view::View;

/// A value that is about to be written, with what its place says about it.
pub(super) struct Node {
    /// The doc comment of its field.
    pub doc: Text,
    /// The default of its field, which the model gets by writing null.
    pub default: Option<DefaultKind>,
    /// The shape with its wrappers, whose doc comments describe the value too.
    pub shape: &'static Shape,
    pub view: View,
}

/// How a value is written out. A *leaf* is any shape but an object or a union, so a list is one.
pub(super) enum Presentation {
    Leaf,
    LeafOrNull,
    /// An object that always has the same keys.
    Object,
    /// A union, an object that may be null, or an object into which an enum is flattened.
    Alternatives,
}

impl Node {
    /// The value of `field`. `inherited` are the rules on the object that has the field.
    pub(super) const fn field(field: &Field, inherited: &Rules, context: &Context) -> Self {
        let rules = if field.inherits_rules { inherited } else { &Rules::NONE };
        let mut view = View::of(field.shape, rules, context.generics);
        view.nullable |= field.defaulted;
        let default = if field.defaulted { Some(field.default) } else { None };
        Self { doc: field.doc, default, shape: field.shape, view }
    }

    /// A value that is no field, such as the item of a list, with `rules` from outside it.
    pub(super) const fn unnamed(shape: &'static Shape, rules: &Rules, context: &Context) -> Self {
        let view = View::of(shape, rules, context.generics);
        Self { doc: Text::NONE, default: None, shape, view }
    }

    /// The body of a definition.
    pub(super) const fn definition(definition: &Definition, context: &Context) -> Self {
        let mut node = Self::unnamed(definition.shape, &Rules::NONE, context);
        node.view.nullable |= definition.nullable;
        node
    }

    pub(super) const fn presentation(&self) -> Presentation {
        match self.view.core {
            Shape::Object(_) if self.view.is_single_object() => Presentation::Object,
            Shape::Object(_) | Shape::Union { .. } => Presentation::Alternatives,
            Shape::Null => Presentation::Leaf,
            _ if self.view.nullable => Presentation::LeafOrNull,
            _ => Presentation::Leaf,
        }
    }
}
