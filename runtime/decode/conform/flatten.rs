//! Works out which keys an object should have when its type uses `#[serde(flatten)]`.
//!
//! A shape and an object go in, and a flat list of fields comes out. That list depends on the
//! object, because a flattened enum has other keys for each variant.

use std::ops::Range;

use super::mismatch::describe_shape;
use super::serde_model::{Nesting, SerdeModel, SerdeWork};
use super::{hook, variant};
use crate::decode::problem_log::{Checkpoint, Rejected};
use crate::decode::state::DecodeState;
use crate::json::{Node, Tree};
use crate::schema::shape::{Field, Hook, Shape, Tagging};

/// The fields of one object, and what is left to check once their values are conformed.
#[derive(Default)]
pub(super) struct FlatLayout {
    pub fields: Vec<Field>,
    untagged_enums: Vec<UntaggedPart>,
    hooked_types: Vec<HookedPart>,
}

/// A flattened untagged enum, for which serde must choose the same variant as we did.
struct UntaggedPart {
    variants: &'static [Field],
    chosen: usize,
}

/// A flattened type that has a `try_from` or a `validate` to run.
struct HookedPart {
    hook: Hook,
    shape: &'static Shape,
    /// Its share of [`FlatLayout::fields`].
    fields: Range<usize>,
}

impl FlatLayout {
    pub(super) fn of(
        state: &mut DecodeState,
        serde: &mut SerdeModel,
        shape: &'static Shape,
        object: Node,
    ) -> Result<Self, Rejected> {
        serde.expect(SerdeWork::Copies);
        let mut layout = Self::default();
        layout.add(state, serde, shape, object)?;
        Ok(layout)
    }

    /// Adds the fields that `shape` contributes to `object`.
    fn add(
        &mut self,
        state: &mut DecodeState,
        serde: &mut SerdeModel,
        shape: &'static Shape,
        object: Node,
    ) -> Result<(), Rejected> {
        let start = state.problems.checkpoint();
        match *shape {
            Shape::Named(link) => {
                let first_field = self.fields.len();
                self.add(state, serde, link.def().shape, object)?;
                if let Some(hook) = link.def().hook {
                    let fields = first_field..self.fields.len();
                    self.hooked_types.push(HookedPart { hook, shape, fields });
                }
            }
            Shape::Object(fields) => {
                for field in fields {
                    if field.flattened {
                        self.add(state, serde, field.shape, object)?;
                    } else {
                        self.fields.push(*field);
                    }
                }
            }
            Shape::Union { tagging, variants } => {
                let chosen =
                    variant::choose(state, serde, tagging, variants, object, Nesting::Flattened);
                let chosen = chosen.ok_or_else(|| reject_missing_part(state, shape, start))?;
                if matches!(tagging, Tagging::Untagged) {
                    self.untagged_enums.push(UntaggedPart { variants, chosen });
                }
                self.add(state, serde, variants[chosen].shape, object)?;
            }
            // Serde writes a flattened unit variant as `"name": null`.
            Shape::Choice { names, .. } => {
                let chosen = variant::named_by_key(&state.tree, names, object);
                let chosen = chosen.ok_or_else(|| reject_missing_part(state, shape, start))?;
                self.fields.push(names[chosen]);
            }
            _ => return Err(reject_missing_part(state, shape, start)),
        }
        Ok(())
    }

    /// Checks the flattened parts of the conformed `object`, until it has a problem since `start`.
    pub(super) fn check_parts(
        &self,
        state: &mut DecodeState,
        serde: &mut SerdeModel,
        object: Node,
        start: Checkpoint,
    ) {
        for part in &self.untagged_enums {
            if state.problems.is_sound_since(start) {
                variant::confirm(
                    state,
                    serde,
                    part.variants,
                    part.chosen,
                    object,
                    Nesting::Flattened,
                );
            }
        }
        for part in &self.hooked_types {
            if state.problems.is_sound_since(start) {
                let own = only_fields(&mut state.tree, object, &self.fields[part.fields.clone()]);
                hook::run(state, serde, part.hook, part.shape, own);
            }
        }
    }
}

/// Logs that the object has no keys for `shape`, unless a more precise problem says why.
fn reject_missing_part(
    state: &mut DecodeState,
    shape: &'static Shape,
    start: Checkpoint,
) -> Rejected {
    if state.problems.has_grown_since(start) {
        return Rejected;
    }
    state.problems.reject(&format!("expected also the keys of {}", describe_shape(shape)))
}

/// A copy of `object` with only the members that belong to `fields`.
fn only_fields(tree: &mut Tree, object: Node, fields: &[Field]) -> Node {
    let mut members = tree.members_of(object).to_vec();
    members.retain(|member| fields.iter().any(|field| field.answers_to(tree.text(member.key))));
    tree.add_object(&members)
}
