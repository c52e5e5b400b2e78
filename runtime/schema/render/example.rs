//! Writes an instance of a shape that obeys its constraints.

use super::out::{MAX_TEXT, Out};
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape, each};
use crate::schema::view::{Around, Finite, View};

/// What stands for free text. The decoder refuses an answer that echoes its start.
pub(crate) const PLACEHOLDER: &str = "<string>";

/// Below this many types, whatever may be left out is.
const SHOWN_DEPTH: usize = 6;

const fn worth_showing(shape: &'static Shape, around: &Around) -> bool {
    around.depth < SHOWN_DEPTH && Finite::granting(0).exists(shape, around)
}

/// An optional scalar is shown as null, since a made-up one would invite a guess.
const fn optional(out: &mut Out, shape: &'static Shape, rules: &Rules, around: &Around) {
    let view = View::of(shape, rules, &[]);
    let structured =
        matches!(view.core, Shape::Object(_) | Shape::Union { .. } | Shape::List { .. });
    if view.rules.example.is_some() || (structured && worth_showing(shape, around)) {
        value(out, shape, rules, around);
    } else {
        out.push("null");
    }
}

pub(super) const fn value(out: &mut Out, shape: &'static Shape, rules: &Rules, around: &Around) {
    if let Some(example) = rules.example {
        return out.push(example.json);
    }
    match shape {
        _ if out.len > MAX_TEXT => {}
        Shape::Named(link) => value(out, link.def().shape, rules, &around.and(link.id)),
        Shape::Ruled { rules: own, inner } => value(out, inner, &rules.and(own), around),
        Shape::Option(inner) => optional(out, inner, rules, around),
        Shape::Null | Shape::Recur { .. } => out.push("null"),
        Shape::Bool => out.push("false"),
        Shape::Integer(integer) => out.number(match rules.span_of(integer) {
            (min @ 2.., _) => min,
            (_, 0) if integer.nonzero => -1,
            (_, max @ ..=0) => max,
            _ => 1,
        }),
        Shape::Float { .. } => {
            out.push(if let Some(sample) = rules.float_sample() { sample } else { "0" })
        }
        Shape::String(_) => string(out, &View::of(shape, rules, &[])),
        Shape::Choice { names: [name, ..], .. } => out.between("\"", name.key, "\""),
        Shape::Choice { .. } => {}
        Shape::List { item, size, .. } => {
            let count = match (size, rules.min_len) {
                (Some(size), _) => *size,
                (_, Some(min @ 1..)) => min,
                _ => (rules.admits_len(1) && worth_showing(item, around)) as usize,
            };
            out.byte(b'[');
            let mut index = 0;
            while index < count && out.len <= MAX_TEXT {
                out.push(if index == 0 { "" } else { "," });
                value(out, item, &rules.for_items(), around);
                index += 1;
            }
            out.byte(b']');
        }
        Shape::Object(fields) => {
            out.byte(b'{');
            members(out, fields, around, out.len);
            out.byte(b'}');
        }
        Shape::Union { variants, .. } => {
            value(out, first_finite(variants, around), &Rules::NONE, around)
        }
    }
}

const fn first_finite(variants: &[Field], around: &Around) -> &'static Shape {
    each!(variant in variants => if Finite::granting(0).exists(variant.shape, around) {
        return variant.shape;
    });
    &Shape::Null
}

/// Writes members into the object whose inside begins at `start`.
const fn members(out: &mut Out, fields: &[Field], around: &Around, start: usize) {
    each!(field in fields => {
        if field.flattened {
            flattened(out, field.shape, around, start);
            continue;
        }
        out.between(if out.len == start { "\"" } else { ",\"" }, field.key, "\":");
        if field.defaulted {
            optional(out, field.shape, &Rules::NONE, around);
        } else {
            value(out, field.shape, &Rules::NONE, around);
        }
    });
}

const fn flattened(out: &mut Out, shape: &'static Shape, around: &Around, start: usize) {
    match shape {
        Shape::Named(link) => flattened(out, link.def().shape, &around.and(link.id), start),
        Shape::Object(fields) => members(out, fields, around, start),
        Shape::Union { variants, .. } => {
            flattened(out, first_finite(variants, around), around, start)
        }
        Shape::Choice { names, .. } => members(out, names.split_at(1).0, around, start),
        _ => {}
    }
}

const fn string(out: &mut Out, view: &View) {
    out.byte(b'"');
    let start = out.len;
    let least = if let Some(min) = view.rules.min_len { min } else { 0 };
    if let Some(format) = view.format() {
        out.push(format.words_and_example().1);
    } else if view.rules.admits_len(PLACEHOLDER.len()) || least > PLACEHOLDER.len() {
        out.push(PLACEHOLDER);
    } else if view.rules.admits_len(1) {
        out.byte(b'x');
    }
    while out.len - start < least && out.len <= MAX_TEXT {
        out.byte(b'x');
    }
    out.byte(b'"');
}
