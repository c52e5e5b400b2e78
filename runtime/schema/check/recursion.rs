//! Finds the two kinds of recursive type that can never be read.

use super::common::{CheckResult, MAX_DEPTH};
use crate::schema::const_eval::each;
use crate::schema::finite::{Ancestors, FiniteSearch};
use crate::schema::shape::Shape;

const NO_FINITE_VALUE: &str = "this type always contains itself, so it has no finite value; wrap the recursive field in `Option` or `Vec`";
const OWN_CONTENT: &str = "this type is its own content, with no object or list in between, so serde would never finish reading it; use a named field or a `Vec`";

/// A derived type is two shapes deep: its name and its body.
const MAX_SHAPES: usize = 2 * MAX_DEPTH;

/// Rejects a `part` of the type `owner` that always leads back to `owner`, as the field of
/// `struct Loop { next: Box<Loop> }` does. If `part` is a list, it has at least `min_items` items.
pub(super) const fn check_finite(owner: u64, part: &Shape, min_items: usize) -> CheckResult {
    let mut search = FiniteSearch::new().without_schemars();
    if search.finds(part, &Ancestors::NONE.inside(owner), min_items) {
        return Ok(());
    }

    // If the part is endless even when the owner is not, the mistake is in another type, and is
    // reported there.
    let mut search = FiniteSearch::assuming(owner).without_schemars();
    let owner_is_the_cause = search.finds(part, &Ancestors::NONE, min_items);
    if owner_is_the_cause { Err(NO_FINITE_VALUE) } else { Ok(()) }
}

/// Rejects `content` from which serde gets back to the type `owner` without reading any input, as
/// in `struct Chain(Option<Box<Chain>>)`.
pub(super) const fn check_not_own_content(owner: u64, content: &Shape) -> CheckResult {
    if leads_straight_to(owner, content, 0) { Err(OWN_CONTENT) } else { Ok(()) }
}

/// Whether `shape` leads to the type `target` without entering a list or the value of a key.
const fn leads_straight_to(target: u64, shape: &Shape, depth: usize) -> bool {
    if depth > MAX_SHAPES {
        return false;
    }

    match shape {
        Shape::Recur { id, .. } => *id == target,
        Shape::Named(link) => {
            link.id == target || leads_straight_to(target, link.def().shape, depth + 1)
        }
        Shape::Option(inner) | Shape::Ruled { inner, .. } | Shape::Checked { inner, .. } => {
            leads_straight_to(target, inner, depth + 1)
        }
        Shape::Object(fields) => {
            each!(field in fields => {
                if field.flattened && leads_straight_to(target, field.shape, depth + 1) {
                    return true;
                }
            });
            false
        }
        Shape::Union { variants, .. } => {
            each!(variant in variants => {
                if leads_straight_to(target, variant.shape, depth + 1) {
                    return true;
                }
            });
            false
        }
        _ => false,
    }
}
