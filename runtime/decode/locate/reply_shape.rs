//! What the scan needs to know about the type, in order to tell its values from prose.
//!
//! A clean reply asks almost nothing, so the answers that take a walk over the type are worked out
//! on first use.

use std::cell::OnceCell;

use crate::decode::limits::MAX_DEPTH;
use crate::lean::Map;
use crate::schema::Root;
use crate::schema::names;
use crate::schema::shape::Shape;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Object,
    List,
}

/// The type that a reply should hold.
pub(super) struct ReplyShape {
    shape: &'static Shape,
    wrapper: Option<&'static str>,
    parts: OnceCell<Parts>,
}

/// The keys and lists of a type, at any depth.
#[derive(Default)]
struct Parts {
    /// The shapes of the fields, by the [letters](names::letters) of their keys.
    fields: Map<String, Vec<&'static Shape>>,
    has_list: bool,
    has_list_of_numbers: bool,
}

impl ReplyShape {
    pub(super) fn new(root: &Root) -> Self {
        Self { shape: root.shape, wrapper: root.wrapper, parts: OnceCell::new() }
    }

    pub(super) fn may_be_list(&self) -> bool {
        may_be_list(self.shape)
    }

    /// Whether the answer may be something without brackets, null included.
    pub(super) fn may_be_scalar(&self) -> bool {
        let is_scalar = |shape: &Shape| !matches!(shape, Shape::Object(_) | Shape::List { .. });
        self.shape.takes_null() || self.shape.may_be(&is_scalar)
    }

    /// Whether the answer may be the unit variant called `word`.
    pub(super) fn may_be_variant(&self, word: &str) -> bool {
        may_be_variant(self.shape, word)
    }

    /// Whether the answer, or one of its items, may be the unit variant called `word`.
    pub(super) fn has_variant(&self, word: &str) -> bool {
        may_be_variant(innermost_item(self.shape), word)
    }

    /// Whether the type is a list or has one, at any depth.
    pub(super) fn has_list(&self) -> bool {
        self.parts().has_list
    }

    pub(super) fn has_list_of_numbers(&self) -> bool {
        self.parts().has_list_of_numbers
    }

    /// Whether the type has a key with these letters, at any depth.
    pub(super) fn has_key(&self, letters: &str) -> bool {
        self.parts().fields.get(letters).is_some()
    }

    pub(super) fn is_wrapper(&self, letters: &str) -> bool {
        self.wrapper == Some(letters)
    }

    /// Whether a `container` that passes for the whole answer could as well be the value of the key
    /// with these letters, as after `children:` in a tree.
    pub(super) fn could_be_value_of(&self, letters: &str, container: Container) -> bool {
        let Some(fields) = self.parts().fields.get(letters) else {
            return false;
        };
        fields.iter().any(|field| match container {
            Container::List => may_be_list(field),
            Container::Object => may_look_like(innermost_item(field), innermost_item(self.shape)),
        })
    }

    fn parts(&self) -> &Parts {
        self.parts.get_or_init(|| {
            let mut parts = Parts::default();
            self.shape.visit(&mut |shape| parts.add(shape));
            parts
        })
    }
}

impl Parts {
    fn add(&mut self, shape: &'static Shape) {
        match shape {
            Shape::Object(fields) => {
                for field in fields.iter().filter(|field| !field.flattened) {
                    for name in field.names() {
                        self.fields
                            .get_or_insert_with(names::letters(name), Default::default)
                            .push(field.shape);
                    }
                }
            }
            Shape::List { item, .. } => {
                let is_number =
                    |shape: &Shape| matches!(shape, Shape::Integer(_) | Shape::Float { .. });
                self.has_list = true;
                self.has_list_of_numbers |= item.may_be(&is_number);
            }
            _ => {}
        }
    }
}

fn may_be_list(shape: &'static Shape) -> bool {
    shape.may_be(&|shape| matches!(shape, Shape::List { .. }))
}

fn may_be_variant(shape: &'static Shape, word: &str) -> bool {
    shape.may_be(&|shape| match shape {
        Shape::Choice { names, .. } => names::find_variant(names, word).is_some(),
        _ => false,
    })
}

/// Whether an object of the shape `inner` could have a key that `outer` has. A map can have any.
fn may_look_like(inner: &'static Shape, outer: &'static Shape) -> bool {
    let shares_a_key = |shape: &'static Shape| {
        let mut fields = shape.parts().iter();
        fields.any(|field| field.flattened || names::has_key(outer, field.key.raw))
    };
    inner.is_entry() || inner.may_be(&shares_a_key)
}

/// `shape` without the lists around it.
fn innermost_item(mut shape: &'static Shape) -> &'static Shape {
    // A type may be a list of itself, so this cannot simply go on until there is no list.
    for _ in 0..MAX_DEPTH {
        match shape.present() {
            Shape::List { item, .. } => shape = item,
            _ => break,
        }
    }
    shape
}
