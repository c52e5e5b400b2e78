//! Compile-time checks that need more than one type.
//!
//! A derive calls these from a `const _` spanned to the token in question. `#[track_caller]` puts
//! the message there, so the searches return it and only the entry points panic.
#![allow(missing_docs, reason = "reachable only through the hidden module that derives use")]

use crate::schema::render::Out;
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape, count, each, field, hash};
use crate::schema::view::{Ancestors, Finite, Table, View};
use constraints::{example, unsuited};

type Mistake = Option<&'static str>;

const EMPTY: &str =
    "DeepSeek refuses a nested object with no keys; give this type a field, or use `bool` or `()`";
const ENDLESS: &str = "this type always contains itself, so it has no finite value; wrap the recursive field in `Option` or `Vec`";
const BOTTOMLESS: &str = "this type is its own content, with no object or list in between, so serde would never finish reading it; use a named field or a `Vec`";
const NOT_FLAT: &str = "the keys of this type are to go into the enclosing object, so it must be a struct or an enum of objects, without `Option`; make it a named field instead";
const NO_KEY: &str = "the key of a map must be a string, an integer or an enum of unit variants";
const CLASH: &str = "a key occurs twice through `flatten` or an enum's tag; rename one of them";
const WIDE: &str = "serde cannot read `u128` or `i128` under `flatten`, an internal `tag` or `untagged`; use 64 bits, or a named field or another tagging";

/// Returns the mistake, if there is one.
macro_rules! rule_out {
    ($mistake:expr) => {
        if let Some(mistake) = $mistake {
            return Some(mistake);
        }
    };
}

mod constraints;
mod pattern;

pub use pattern::Expression;

const fn mistake(made: bool, message: &'static str) -> Mistake {
    if made { Some(message) } else { None }
}

#[track_caller]
const fn report(mistake: Mistake) {
    if let Some(message) = mistake {
        panic!("{}", message);
    }
}

/// Checks a value that `owner` can do without.
#[track_caller]
pub const fn check_nested(shape: &'static Shape) {
    report(nested(shape));
}

/// Checks a field that every `owner` has. A `filled` list has a least `length`.
#[track_caller]
pub const fn check_field(owner: &'static Shape, shape: &'static Shape, filled: bool) {
    report(nested(shape));
    report(endless(owner.id(), shape, filled));
}

/// Checks that an enum or a newtype has a value that ends.
#[track_caller]
pub const fn check_ends(owner: &'static Shape) {
    if let Shape::Named(link) = owner
        && !reaches(link.def().shape, link.id, 0)
    {
        report(endless(link.id, link.def().shape, false));
    }
}

/// Checks the content of a newtype or of an untagged variant.
#[track_caller]
pub const fn check_content(owner: &'static Shape, content: &'static Shape) {
    report(if reaches(content, owner.id(), 0) { Some(BOTTOMLESS) } else { nested(content) });
}

/// Checks a flattened field against the fields beside it.
#[track_caller]
pub const fn check_flatten(owner: &'static Shape, beside: &[Field], flattened: &'static Shape) {
    report(mistake(reaches(flattened, owner.id(), 0), BOTTOMLESS));
    report(flat(flattened));
    if let Some(key) = clash(beside, flattened) {
        let why = "` occurs twice, through `flatten` or an enum's tag; rename one of them";
        Out::fail(&["the key `", key, why]);
    }
}

/// Checks a value that serde copies before it reads it.
#[track_caller]
pub const fn check_buffered(shape: &'static Shape) {
    report(buffered(shape));
}

/// Checks that one kind of constraint suits the type that it is put on.
#[track_caller]
pub const fn check_rule(rule: &Rules, shape: &'static Shape) {
    report(unsuited(rule, shape));
}

/// Checks the `example` among `rules`, or that `EXAMPLE` can do without one.
#[track_caller]
pub const fn check_example(rules: &Rules, shape: &'static Shape) {
    if unsuited(rules, shape).is_none() {
        report(example(rules, shape));
    }
}

/// Checks an instance of a generic type, which its derive could not.
#[track_caller]
pub(crate) const fn check_root(shape: &'static Shape) {
    report(if let Shape::Named(_) = shape { within(shape) } else { nested(shape) });
}

/// Checks that the way from the type `id` through `part` can end. A type that merely holds an
/// endless one is left alone, since that one is reported where it is defined.
const fn endless(id: u64, part: &'static Shape, filled: bool) -> Mistake {
    let ends = Finite::granting(0).search(part, &Ancestors::NOTHING.and(id), filled);
    mistake(!ends && Finite::granting(id).search(part, &Ancestors::NOTHING, filled), ENDLESS)
}

/// Checks a shape that is a value inside another.
const fn nested(shape: &'static Shape) -> Mistake {
    let body = if let Shape::Named(link) = shape { link.def().shape } else { &Shape::Null };
    rule_out!(mistake(matches!(body, Shape::Object(fields) if is_empty(fields, 0)), EMPTY));
    within(shape)
}

/// Checks the inside of a shape, down to the types that their own derive has checked.
const fn within(shape: &'static Shape) -> Mistake {
    match shape {
        Shape::Object([key, _]) if shape.is_entry() => {
            rule_out!(mistake(!is_key(key.shape), NO_KEY))
        }
        Shape::Named(link) if link.generic => {
            rule_out!(mistake(reaches(link.def().shape, link.id, 0), BOTTOMLESS));
            rule_out!(endless(link.id, link.def().shape, false));
            return nested(link.def().shape);
        }
        Shape::Ruled { rules, inner } => {
            rule_out!(unsuited(rules, inner));
            rule_out!(example(rules, inner));
        }
        _ => {}
    }
    let parts = shape.parts();
    count!(index in 0, parts.len() => {
        let Field { shape: part, flattened, .. } = parts[index];
        let (before, after) = (parts.split_at(index).0, parts.split_at(index + 1).1);
        rule_out!(if flattened { flat(part) } else { nested(part) });
        rule_out!(if parts[index].buffered { buffered(part) } else { None });
        rule_out!(mistake(flattened && (clash(before, part).is_some() || clash(after, part).is_some()), CLASH));
    });
    if let Some(inner) = shape.inner() { nested(inner) } else { None }
}

/// Checks a shape whose keys go into another object.
const fn flat(shape: &'static Shape) -> Mistake {
    rule_out!(mistake(!flattens(shape, 0), NOT_FLAT));
    rule_out!(within(shape));
    buffered(shape)
}

const fn is_key(shape: &'static Shape) -> bool {
    let View { core, nullable, .. } = View::bare(shape);
    !nullable && matches!(core, Shape::String(_) | Shape::Integer(_) | Shape::Choice { .. })
}

const fn buffered(shape: &'static Shape) -> Mistake {
    const fn holds_wide(shape: &Shape, seen: &mut Table, depth: usize) -> bool {
        let inner = match shape {
            _ if depth > 5 * MAX_DEPTH => return false,
            Shape::Integer(integer) => return integer.max > u64::MAX as u128,
            Shape::Named(link) if !seen.insert(link.id).1 => Some(link.def().shape),
            _ => shape.inner(),
        };
        each!(part in shape.parts() => if holds_wide(part.shape, seen, depth + 1) { return true });
        if let Some(inner) = inner { holds_wide(inner, seen, depth + 1) } else { false }
    }
    mistake(holds_wide(shape, &mut { Table::EMPTY }, 0), WIDE)
}

/// Deeper than this, a walk is going round a type that [`reaches`] reports.
const MAX_DEPTH: usize = 16;

const fn is_empty(fields: &[Field], depth: usize) -> bool {
    each!(field in fields => match View::bare(field.shape).core {
        Shape::Object(inner) if field.flattened && depth < MAX_DEPTH && is_empty(inner, depth + 1) => {}
        _ => return false,
    });
    true
}

/// Whether serde gets from `shape` to the type `id` without entering a value.
const fn reaches(shape: &Shape, id: u64, depth: usize) -> bool {
    match shape {
        _ if depth > 2 * MAX_DEPTH => return false,
        Shape::Recur { id: found, .. } => return *found == id,
        Shape::Named(link) => return link.id == id || reaches(link.def().shape, id, depth + 1),
        Shape::Option(inner) | Shape::Ruled { inner, .. } => return reaches(inner, id, depth + 1),
        _ => each!(part in shape.parts() => {
            let beside = part.flattened || matches!(shape, Shape::Union { .. });
            if beside && reaches(part.shape, id, depth + 1) { return true }
        }),
    }
    false
}

const fn flattens(shape: &'static Shape, depth: usize) -> bool {
    let View { core, nullable, .. } = View::bare(shape);
    if let (Shape::Union { variants, .. }, ..MAX_DEPTH) = (core, depth) {
        each!(variant in variants => if !flattens(variant.shape, depth + 1) { return false });
    }
    !nullable && matches!(core, Shape::Object(_) | Shape::Choice { .. } | Shape::Union { .. })
}

/// A key that `flattened` shares with the fields `beside` it.
const fn clash(beside: &[Field], flattened: &'static Shape) -> Option<&'static str> {
    let mut taken = Table::EMPTY;
    each!(field in beside => keys(field, &mut taken, true, 0));
    keys(&field("", "", flattened).flattened(), &mut taken, false, 0)
}

/// With `add`, puts every key of `field` into `taken`; without, finds one that is there.
const fn keys(own: &Field, taken: &mut Table, add: bool, depth: usize) -> Option<&'static str> {
    if !own.flattened {
        each!(names in &[&[own.key.raw], own.aliases] => each!(name in names => {
            let hash = hash(name, 0xcbf2_9ce4_8422_2325);
            if add { _ = taken.insert(hash) } else if taken.find(hash).1 { return Some(name) }
        }));
    } else if depth <= MAX_DEPTH {
        match View::bare(own.shape).core {
            Shape::Object(fields) | Shape::Choice { names: fields, .. } => {
                each!(field in fields => rule_out!(keys(field, taken, add, depth + 1)))
            }
            union => each!(variant in union.parts() => {
                rule_out!(keys(&field("", "", variant.shape).flattened(), taken, add, depth + 1));
            }),
        }
    }
    None
}
