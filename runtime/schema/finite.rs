//! Decides whether a shape has a finite value.
//!
//! `struct Node { next: Option<Box<Node>> }` has one, and `struct Loop { next: Box<Loop> }` has
//! none. The checks reject the second kind. The example uses the same search to pick a variant that
//! does not lead back into a type that it is already writing.

use super::const_eval::each;
use super::shape::Shape;

/// How many shapes one search may visit, and how deep it may go. Both keep it well within the
/// evaluator's limits. A search that runs out says "finite", so that no valid type is rejected.
const MAX_STEPS: usize = 4000;
const MAX_DEPTH: usize = 48;

/// The ids of the derived types around a value: a linked list on the call stack, innermost first.
pub(crate) struct Ancestors<'a> {
    id: u64,
    outer: Option<&'a Ancestors<'a>>,
    /// How many types there are.
    pub depth: usize,
}

impl<'a> Ancestors<'a> {
    /// The empty list. Its `id` is never read.
    pub(crate) const NONE: Self = Self { id: 0, outer: None, depth: 0 };

    /// The ancestors of a value inside the type `id`.
    pub(crate) const fn inside(&'a self, id: u64) -> Self {
        Self { id, outer: Some(self), depth: self.depth + 1 }
    }

    pub(crate) const fn contains(&self, id: u64) -> bool {
        let mut ancestor = self;
        while let Some(outer) = ancestor.outer {
            if ancestor.id == id {
                return true;
            }
            ancestor = outer;
        }
        false
    }
}

/// One search for a finite value.
pub(crate) struct FiniteSearch {
    /// A type that counts as finite without a look inside.
    assumed: Option<u64>,
    /// Whether a least `length` from `#[schemars(..)]` counts.
    heeds_schemars: bool,
    steps: usize,
    depth: usize,
}

impl FiniteSearch {
    pub(crate) const fn new() -> Self {
        Self { assumed: None, heeds_schemars: true, steps: 0, depth: 0 }
    }

    /// A search that takes the type `id` to be finite.
    pub(crate) const fn assuming(id: u64) -> Self {
        Self { assumed: Some(id), ..Self::new() }
    }

    /// The same search for a compile-time check, which a schemars attribute must never fail.
    pub(crate) const fn without_schemars(self) -> Self {
        Self { heeds_schemars: false, ..self }
    }

    /// Whether `shape` has a finite value that contains none of its `ancestors`.
    ///
    /// If `shape` is a list, the value must have at least `min_items` items.
    pub(crate) const fn finds(
        &mut self,
        shape: &Shape,
        ancestors: &Ancestors,
        min_items: usize,
    ) -> bool {
        if self.steps == MAX_STEPS || self.depth > MAX_DEPTH {
            return true;
        }
        self.steps += 1;
        self.depth += 1;

        // The loops stay in this function, so that `depth` counts the evaluator's frames.
        let is_finite = match shape {
            Shape::Recur { id, .. } => self.assumes(*id),
            Shape::Named(link) if self.assumes(link.id) => true,
            Shape::Named(link) if ancestors.contains(link.id) => false,
            Shape::Named(link) => {
                self.finds(link.def().shape, &ancestors.inside(link.id), min_items)
            }
            Shape::Ruled { rules, inner } if rules.from_schemars && !self.heeds_schemars => {
                self.finds(inner, ancestors, min_items)
            }
            Shape::Ruled { rules, inner } => {
                let min_items = if rules.min_len > min_items { rules.min_len } else { min_items };
                self.finds(inner, ancestors, min_items)
            }
            Shape::Checked { inner, .. } => self.finds(inner, ancestors, min_items),
            Shape::List { item, size, .. } => {
                let may_be_empty = min_items == 0 && matches!(size, None | Some(0));
                may_be_empty || self.finds(item, ancestors, 0)
            }
            Shape::Object(fields) => 'all_fields: {
                each!(field in fields => {
                    if !field.defaulted && !self.finds(field.shape, ancestors, 0) {
                        break 'all_fields false;
                    }
                });
                true
            }
            Shape::Union { variants, .. } => 'any_variant: {
                each!(variant in variants => {
                    if self.finds(variant.shape, ancestors, 0) {
                        break 'any_variant true;
                    }
                });
                false
            }
            // An `Option` can be null, and the rest have no parts.
            _ => true,
        };

        self.depth -= 1;
        is_finite
    }

    const fn assumes(&self, id: u64) -> bool {
        matches!(self.assumed, Some(assumed) if assumed == id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::shape::{Tagging, field};

    const ITSELF: &Shape = &Shape::Recur { id: 7, resolve: || &Shape::Null };

    fn is_finite(shape: &Shape, min_items: usize) -> bool {
        FiniteSearch::new().finds(shape, &Ancestors::NONE, min_items)
    }

    #[test]
    fn a_list_ends_recursion_only_if_it_may_be_empty() {
        let list = Shape::List { item: ITSELF, size: None, unique: false };
        assert!(is_finite(&list, 0));
        assert!(!is_finite(&list, 1));
    }

    #[test]
    fn an_object_needs_all_its_parts_to_end_and_a_union_only_one() {
        let parts = const { &[field("more", "", ITSELF), field("end", "", &Shape::Bool)] };
        assert!(!is_finite(&Shape::Object(parts), 0));
        assert!(is_finite(&Shape::Union { tagging: Tagging::Untagged, variants: parts }, 0));
    }
}
