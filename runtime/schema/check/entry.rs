//! The checks as derived code calls them. Each returns nothing, or fails the compilation.
//!
//! The derive gives each call the span of the token in question, and `#[track_caller]` puts the
//! error there. That is why the other files return their messages, and only this one panics.
//!
//! `owner` is always the shape of the type that is being derived.

use super::common::CheckResult;
use super::{constraints, examples, flatten, recursion, structure};
use crate::schema::const_eval::Buffer;
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape};

/// Checks a value that its owner can do without: a field with a default, or part of a variant.
#[track_caller]
pub const fn check_nested(shape: &'static Shape) {
    report(structure::check_value(shape));
}

/// Checks a field that every value of `owner` has. `non_empty` says that the field has a `length`
/// of at least 1.
#[track_caller]
pub const fn check_field(owner: &'static Shape, shape: &'static Shape, non_empty: bool) {
    // Many fields are enums of unit variants, which can fail neither check. Every user's
    // `cargo check` gains from this shortcut.
    if let Shape::Named(link) = shape
        && let Shape::Choice { .. } = link.def().shape
    {
        return;
    }

    report(structure::check_value(shape));
    let min_items = if non_empty { 1 } else { 0 };
    report(recursion::check_finite(owner.id(), shape, min_items));
}

/// Checks that an enum or a newtype has a finite value.
#[track_caller]
pub const fn check_ends(owner: &'static Shape) {
    let Shape::Named(link) = owner else { return };
    let body = link.def().shape;

    // A type that is its own content gets the more precise error of `check_content`.
    if recursion::check_not_own_content(link.id, body).is_ok() {
        report(recursion::check_finite(link.id, body, 0));
    }
}

/// Checks the content of a newtype or of an untagged variant.
#[track_caller]
pub const fn check_content(owner: &'static Shape, content: &'static Shape) {
    report(recursion::check_not_own_content(owner.id(), content));
    report(structure::check_value(content));
}

/// Checks a flattened field against the fields `beside` it.
#[track_caller]
pub const fn check_flatten(owner: &'static Shape, beside: &[Field], flattened: &'static Shape) {
    report(recursion::check_not_own_content(owner.id(), flattened));
    report(structure::check_flattened(flattened));

    if let Some(key) = flatten::shared_key(beside, flattened) {
        Buffer::fail(&[
            "the key `",
            key,
            "` occurs twice, through `flatten` or an enum's tag; rename one of them",
        ]);
    }
}

/// Checks a value that serde copies before it reads it.
#[track_caller]
pub const fn check_buffered(shape: &'static Shape) {
    report(flatten::check_bufferable(shape));
}

/// Checks that one kind of constraint suits the type that it is put on.
#[track_caller]
pub const fn check_rule(rule: &Rules, shape: &'static Shape) {
    report(constraints::check_suits(rule, shape));
}

/// Checks the `example` among `rules`, or that one can be made up.
#[track_caller]
pub const fn check_example(rules: &Rules, shape: &'static Shape) {
    // A constraint that does not suit the type has its own error, from `check_rule`.
    if constraints::check_suits(rules, shape).is_ok() {
        report(examples::check_has_example(rules, shape));
    }
}

/// Checks the type of a whole answer. Only here are the arguments of its generic types known.
#[track_caller]
pub(crate) const fn check_root(shape: &'static Shape) {
    match shape {
        // Unlike a nested struct, this one may have no keys: it is a tool without arguments.
        Shape::Named(_) => report(structure::check_inside(shape)),
        _ => report(structure::check_value(shape)),
    }
}

#[track_caller]
const fn report(result: CheckResult) {
    if let Err(message) = result {
        panic!("{}", message);
    }
}
