//! Puts the constraints of a value into words, such as "1 to 5 items".
//!
//! An outline has only words. A schema has keywords too, but DeepSeek silently drops most of them,
//! `minItems` and `maxLength` for example. So in a schema, the words cover exactly what
//! `json_schema.rs` writes no keyword for.

use super::description::Description;
use crate::schema::const_eval::each;
use crate::schema::format::Format;
use crate::schema::rules::{Integer, Rules};
use crate::schema::shape::Shape;
use crate::schema::view::View;
use crate::source::Literal;

/// The ends of a range of whole numbers, both included. An end that is not stated is `None`.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub min: Option<i128>,
    pub max: Option<i128>,
}

impl Limits {
    /// The limits of an integer that a schema states: the declared ones, a lack of sign, and those
    /// of 8 and 16 bits. The limits of wider types would only cost tokens.
    pub(super) const fn for_schema(integer: &Integer, rules: &Rules) -> Self {
        let range = rules.integer_range(integer);
        let states_min = rules.min.is_some() || range.min >= i16::MIN as i128;
        let states_max = rules.max.is_some() || range.max <= u16::MAX as i128;
        Self {
            min: if states_min { Some(range.min) } else { None },
            max: if states_max { Some(range.max) } else { None },
        }
    }

    /// The limits of an integer that an outline states: the declared ones, and that an unsigned
    /// `NonZero` starts at 1. The other limits of the type say nothing about the field.
    const fn for_outline(integer: &Integer, rules: &Rules) -> Self {
        let range = rules.integer_range(integer);
        let states_min = rules.min.is_some() || integer.min > 0;
        Self {
            min: if states_min { Some(range.min) } else { None },
            max: if rules.max.is_some() { Some(range.max) } else { None },
        }
    }

    const fn of_length(min: usize, max: usize) -> Self {
        // With both ends, a length that must be 0 reads "exactly 0".
        let states_min = min > 0 || max == 0;
        Self {
            min: if states_min { Some(min as i128) } else { None },
            max: if max < usize::MAX { Some(max as i128) } else { None },
        }
    }
}

/// Whether a limit can be a keyword. DeepSeek refuses an integer keyword beyond `i64`.
pub(super) const fn fits_keyword(limit: i128) -> bool {
    i64::MIN as i128 <= limit && limit <= i64::MAX as i128
}

/// Adds a note for each constraint of `view`, and for its example.
pub(super) const fn describe(notes: &mut Description, view: &View) {
    let rules = &view.rules;
    match view.core {
        Shape::Integer(integer) => describe_integer(notes, integer, rules),
        Shape::Float { .. } if !notes.is_in_schema => describe_range(notes, rules),
        Shape::String(_) => describe_string(notes, view),
        Shape::Choice { names, .. } => each!(name in names => {
            if !name.doc.is_empty() {
                notes.labelled(name.key, name.doc);
            }
        }),
        Shape::List { item, size, unique } => {
            let length = match *size {
                Some(size) => Limits::of_length(size, size),
                None => Limits::of_length(rules.min_len, rules.max_len),
            };
            describe_limits(notes, length, Some("item"));

            if *unique {
                notes.note("no duplicates");
            } else if item.is_entry() {
                notes.note("each key once");
            }
        }
        _ => {}
    }

    if rules.verbatim.is_some() {
        describe_verbatim(notes, view);
    }

    // The example was written before the choices were known, and may not be one of them.
    if let Some(example) = rules.example
        && notes.context.choices_for(view).is_none()
    {
        notes.note("e.g. ");
        notes.append_user_text(example.json);
    }
}

const fn describe_integer(notes: &mut Description, integer: &Integer, rules: &Rules) {
    if notes.is_in_schema {
        let limits = Limits::for_schema(integer, rules);
        let min_lacks_keyword = matches!(limits.min, Some(min) if !fits_keyword(min));
        let max_lacks_keyword = matches!(limits.max, Some(max) if !fits_keyword(max));
        if min_lacks_keyword || max_lacks_keyword {
            describe_limits(notes, limits, None);
        }
    } else {
        describe_limits(notes, Limits::for_outline(integer, rules), None);
    }

    if integer.nonzero && integer.min < 0 {
        notes.note("not 0");
    }
}

const fn describe_string(notes: &mut Description, view: &View) {
    let rules = &view.rules;
    if let Some(format) = view.format() {
        let has_keyword = notes.is_in_schema && format.keyword().is_some();
        if !has_keyword {
            notes.note(format.words());
        }
    }
    if let Some(pattern) = rules.pattern
        && !notes.is_in_schema
    {
        notes.note("matches ");
        notes.append_user_text(pattern.source.raw);
    }

    describe_limits(notes, Limits::of_length(rules.min_len, rules.max_len), Some("character"));
    // A decimal is a string that can have a `range`.
    describe_range(notes, rules);
}

const fn describe_verbatim(notes: &mut Description, view: &View) {
    let core = view.core;
    // The format of a quote has said it already.
    if core.is(Format::Quote) {
        return;
    }

    let is_compared_by_value =
        matches!(view.format(), Some(format) if !matches!(format.literal(), Literal::Words));
    if is_compared_by_value || matches!(core, Shape::Integer(_) | Shape::Float { .. }) {
        notes.note("as stated, not computed");
    } else if let Shape::String(_) = core {
        notes.note(Format::Quote.words());
    }
}

/// Describes the `range` of a number that need not be whole.
const fn describe_range(notes: &mut Description, rules: &Rules) {
    if let Some(min) = rules.min {
        notes.note(if min.exclusive { "above " } else { "at least " });
        notes.append(min.at.text);
    }
    if let Some(max) = rules.max {
        notes.note(if max.exclusive { "below " } else { "at most " });
        notes.append(max.at.text);
    }
}

/// Adds a note such as "at most 9" or "1 to 5 items". `unit` is in the singular.
const fn describe_limits(notes: &mut Description, limits: Limits, unit: Option<&str>) {
    let last_number = match (limits.min, limits.max) {
        (None, None) => return,
        (Some(min), None) => {
            notes.note("at least ");
            min
        }
        (None, Some(max)) => {
            notes.note("at most ");
            max
        }
        (Some(min), Some(max)) if min == max => {
            notes.note("exactly ");
            max
        }
        (Some(min), Some(max)) => {
            notes.begin_note();
            notes.append_integer(min);
            notes.append(" to ");
            max
        }
    };
    notes.append_integer(last_number);

    if let Some(unit) = unit {
        notes.append(" ");
        notes.append(unit);
        if last_number != 1 {
            notes.append("s");
        }
    }
}
