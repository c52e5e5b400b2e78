//! What the user's type has at one place in the JSON.
//!
//! The slot of a container and a key go in, and the slot of the part comes out. The parser asks a
//! slot whether half a string may be shown there, and whether a value would change the snapshot.

use std::ptr;

use deepseek_typed_runtime::{Field, Shape, View, names};

/// The key under which an entry of a map has its value.
const ENTRY_VALUE: &str = "value";

/// A place for one value. The default is a place that the type does not have.
#[derive(Default)]
pub(super) struct Slot {
    /// Each shape that the value may have. Inside an enum there can be several, because the
    /// variant may not be known yet.
    shapes: Vec<&'static Shape>,
    /// Whether `#[deepseek(choices = "..")]` is on this place or on a list around it.
    has_choices: bool,
    /// Whether a null here only stands for the field's default, so that the decoder leaves it out.
    drops_null: bool,
}

impl Slot {
    pub(super) fn of(shape: &'static Shape) -> Self {
        let mut slot = Self::default();
        slot.add(shape);
        slot
    }

    /// The slot of an item, if the value here is a list.
    pub(super) fn item(&self) -> Self {
        let mut slot = Self { has_choices: self.has_choices, ..Self::default() };
        let mut to_search = self.shapes.clone();
        while let Some(shape) = to_search.pop() {
            match shape.present() {
                Shape::List { item, .. } => slot.add(item),
                Shape::Union { variants, .. } => to_search.extend(shapes_of(variants)),
                _ => {}
            }
        }
        slot
    }

    /// The slot under `key`, if the value here is an object.
    pub(super) fn member(&self, key: &str) -> Self {
        let mut slot = Self::default();
        let mut to_search = self.shapes.clone();
        while let Some(shape) = to_search.pop() {
            let shape = shape.present();

            // A map shows an entry only once it has a value, so the entry's key alone adds nothing.
            if shape.is_entry() && key != ENTRY_VALUE {
                continue;
            }

            match shape {
                Shape::Union { variants, .. } => to_search.extend(shapes_of(variants)),
                Shape::Object(fields) => {
                    for field in *fields {
                        if field.flattened {
                            to_search.push(field.shape);
                        } else if field.names().any(|name| names::alike(name, key)) {
                            slot.add_field(field);
                        }
                    }
                }
                _ => {}
            }
        }
        slot
    }

    fn add_field(&mut self, field: &Field) {
        if field.null_is_default() {
            self.drops_null = true;
        }
        self.add(field.shape);
    }

    fn add(&mut self, shape: &'static Shape) {
        // The variants of a recursive enum can share a key. If their shapes were kept twice, the
        // list would double at each level of the reply.
        if self.shapes.iter().any(|known| ptr::eq(*known, shape)) {
            return;
        }

        if View::bare(shape).rules.choices.is_some() {
            self.has_choices = true;
        }
        self.shapes.push(shape);
    }

    /// Whether the type has this place. A value in any other place is left out of snapshots.
    pub(super) fn is_known(&self) -> bool {
        !self.shapes.is_empty()
    }

    /// Whether half a string means something here. Half a date or half a name does not.
    pub(super) fn is_free_text(&self) -> bool {
        let is_plain_string =
            |shape: &&'static Shape| matches!(shape.present(), Shape::String(None));
        self.is_known() && !self.has_choices && self.shapes.iter().all(is_plain_string)
    }

    pub(super) fn drops_null(&self) -> bool {
        self.drops_null
    }

    /// Whether the value may be an enum with data.
    pub(super) fn may_be_variant(&self) -> bool {
        self.shapes.iter().any(|shape| matches!(shape.present(), Shape::Union { .. }))
    }

    /// Whether the value may be one `{"key": .., "value": ..}` of a map.
    pub(super) fn may_be_entry(&self) -> bool {
        self.shapes.iter().any(|shape| shape.is_entry())
    }
}

fn shapes_of(variants: &[Field]) -> impl Iterator<Item = &'static Shape> {
    variants.iter().map(|variant| variant.shape)
}
