//! Walks a shape, and applies every check to the parts that no derive has checked.
//!
//! The derive of a type without parameters checks its whole body, so the walk stops at such a type.
//! It does enter a generic type, whose derive did not know the arguments.

use super::common::{CheckResult, MAX_DEPTH, const_try};
use super::{constraints, examples, flatten, recursion};
use crate::schema::const_eval::{count, each};
use crate::schema::shape::{Field, Shape};
use crate::schema::view::View;

const EMPTY_OBJECT: &str =
    "DeepSeek refuses a nested object with no keys; give this type a field, or use `bool` or `()`";
const BAD_MAP_KEY: &str =
    "the key of a map must be a string, an integer or an enum of unit variants";
const FLATTENED_CHECKED: &str =
    "a `Checked` cannot share an object with other keys; put it around the whole struct or enum";
const SHARED_KEY: &str =
    "a key occurs twice through `flatten` or an enum's tag; rename one of them";

/// Checks a shape that is a value inside another.
pub(super) const fn check_value(shape: &'static Shape) -> CheckResult {
    if let Shape::Named(link) = shape
        && let Shape::Object(fields) = link.def().shape
        && has_no_keys(fields, 0)
    {
        return Err(EMPTY_OBJECT);
    }
    check_inside(shape)
}

/// Checks a shape whose keys go into another object.
pub(super) const fn check_flattened(shape: &'static Shape) -> CheckResult {
    if let Shape::Checked { .. } = shape {
        return Err(FLATTENED_CHECKED);
    }
    const_try!(flatten::check_flattenable(shape));
    const_try!(check_inside(shape));
    flatten::check_bufferable(shape)
}

/// Checks what is inside a shape, wherever the shape itself stands.
pub(super) const fn check_inside(shape: &'static Shape) -> CheckResult {
    match shape {
        Shape::Named(link) if link.generic => {
            let body = link.def().shape;
            const_try!(recursion::check_not_own_content(link.id, body));
            const_try!(recursion::check_finite(link.id, body, 0));
            check_value(body)
        }
        Shape::Ruled { rules, inner } if rules.from_schemars => check_value(inner),
        Shape::Ruled { rules, inner } => {
            const_try!(constraints::check_suits(rules, inner));
            const_try!(examples::check_has_example(rules, inner));
            check_value(inner)
        }
        Shape::Option(inner) | Shape::List { item: inner, .. } | Shape::Checked { inner, .. } => {
            check_value(inner)
        }
        Shape::Object([key, _]) if shape.is_entry() && !is_map_key(key.shape) => Err(BAD_MAP_KEY),
        Shape::Object(parts) | Shape::Union { variants: parts, .. } => {
            // The loop stays in this function, which saves the evaluator a frame for each level.
            count!(index in 0, parts.len() => {
                let part = &parts[index];
                if part.flattened {
                    const_try!(check_flattened(part.shape));
                    const_try!(check_keys_are_its_own(parts, index));
                } else {
                    const_try!(check_value(part.shape));
                }
                if part.buffered {
                    const_try!(flatten::check_bufferable(part.shape));
                }
            });
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Rejects a flattened field, the one at `index`, that shares a key with another of `fields`.
const fn check_keys_are_its_own(fields: &[Field], index: usize) -> CheckResult {
    let flattened = fields[index].shape;
    let before = fields.split_at(index).0;
    let after = fields.split_at(index + 1).1;
    if flatten::shared_key(before, flattened).is_some()
        || flatten::shared_key(after, flattened).is_some()
    {
        return Err(SHARED_KEY);
    }
    Ok(())
}

/// Whether an object has no fields but flattened ones, which have no keys either.
const fn has_no_keys(fields: &[Field], depth: usize) -> bool {
    each!(field in fields => {
        if !field.flattened || depth >= MAX_DEPTH {
            return false;
        }
        let Shape::Object(inner) = View::bare(field.shape).core else { return false };
        if !has_no_keys(inner, depth + 1) {
            return false;
        }
    });
    true
}

const fn is_map_key(shape: &'static Shape) -> bool {
    let view = View::bare(shape);
    !view.nullable
        && matches!(view.core, Shape::String(_) | Shape::Integer(_) | Shape::Choice { .. })
}
