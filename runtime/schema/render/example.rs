//! Writes an instance of a descriptor that obeys its constraints, as JSON on one line.
//!
//! A value with an `example` is shown as that. Any other is made up, and is as plain as it can be,
//! because models copy what they are shown. The checks have made sure that one can be made up.

use super::context::Context;
use crate::schema::choices::Choices;
use crate::schema::const_eval::{Buffer, IdSet, Text, count, each};
use crate::schema::finite::{Ancestors, FiniteSearch};
use crate::schema::format::{Format, PLACEHOLDER};
use crate::schema::rules::{Integer, Rules};
use crate::schema::shape::{Field, Shape};
use crate::schema::view::View;

/// Inside this many derived types, whatever may be left out is left out.
const MAX_SHOWN_DEPTH: usize = 6;

pub(super) const fn write(out: &mut Buffer, context: &Context) {
    let mut writer = ExampleWriter::new(out, context, ObjectForm::Members);
    writer.value(context.root.object, &Rules::NONE, &Ancestors::NONE);
}

/// Writes the root's list with the same values as [`write`], and each item as a row of a table.
pub(super) const fn write_rows(out: &mut Buffer, context: &Context) {
    let mut writer = ExampleWriter::new(out, context, ObjectForm::Cells);
    writer.value(context.root.shape, &Rules::NONE, &Ancestors::NONE);
}

struct ExampleWriter<'a> {
    out: &'a mut Buffer,
    choices: &'a [Choices],
    /// The structs and enums that have been shown in a place where they could have been left out.
    shown: IdSet,
    /// How the next object is written.
    form: ObjectForm,
}

#[derive(Clone, Copy)]
enum ObjectForm {
    /// `{"part":"bolt","quantity":4}`
    Members,
    /// `["bolt",4]`
    Cells,
}

/// An object that is being written.
#[derive(Clone, Copy)]
struct OpenObject {
    /// The length of the text just after the `{`. A member that starts there needs no comma.
    start: usize,
    form: ObjectForm,
}

impl<'a> ExampleWriter<'a> {
    const fn new(out: &'a mut Buffer, context: &Context<'a>, form: ObjectForm) -> Self {
        Self { out, choices: context.choices, shown: IdSet::new(), form }
    }

    /// Writes a value of `shape`. `rules` are those of the wrappers that have been passed.
    const fn value(&mut self, shape: &'static Shape, rules: &Rules, ancestors: &Ancestors) {
        if self.out.is_over_limit() {
            return;
        }
        if let Some(example) = rules.example
            && self.can_use_example(shape, rules)
        {
            return self.out.push(example.json);
        }

        match shape {
            Shape::Named(link) => self.value(link.def().shape, rules, &ancestors.inside(link.id)),
            Shape::Ruled { rules: own, inner } => self.value(inner, &rules.and(own), ancestors),
            Shape::Checked { inner, .. } => self.value(inner, rules, ancestors),
            Shape::Option(inner) => self.optional(inner, rules, ancestors),
            Shape::Null | Shape::Recur { .. } => self.out.push("null"),
            Shape::Bool => self.out.push("false"),
            Shape::Integer(integer) => self.out.push_integer(integer_sample(integer, rules)),
            Shape::Float { .. } => self.out.push(float_sample(rules)),
            Shape::String(_) => self.string(&View::of(shape, rules, &[])),
            Shape::Choice { names, .. } => {
                if let [first, ..] = names {
                    self.out.push_quoted(first.key);
                }
            }
            Shape::List { item, size, .. } => self.list(item, *size, rules, ancestors),
            Shape::Object(fields) => self.object(fields, rules, ancestors),
            Shape::Union { variants, .. } => {
                self.value(first_finite(variants, ancestors), &Rules::NONE, ancestors);
            }
        }
    }

    /// Whether the `example` in `rules` stands for the whole of `shape`. It does not if run-time
    /// choices replace it, nor on a `Cited`, where it is meant for the value inside.
    const fn can_use_example(&self, shape: &'static Shape, rules: &Rules) -> bool {
        Choices::find(self.choices, rules.choices).is_none()
            && View::bare(shape).core.inheriting_value().is_none()
    }

    /// Writes a value that may be null. A scalar is shown as null, since a made-up one would invite
    /// a guess.
    const fn optional(&mut self, shape: &'static Shape, rules: &Rules, ancestors: &Ancestors) {
        let view = View::of(shape, rules, &[]);
        let has_structure = matches!(view.core, Shape::List { .. }) || has_parts(view.core);
        if view.rules.example.is_some() || (has_structure && self.decide_to_show(shape, ancestors))
        {
            self.value(shape, rules, ancestors);
        } else {
            self.out.push("null");
        }
    }

    /// Decides whether to show a value that could be left out, and remembers the decision.
    ///
    /// Each struct or enum is shown so only once, or types that hold each other would multiply.
    const fn decide_to_show(&mut self, shape: &'static Shape, ancestors: &Ancestors) -> bool {
        if ancestors.depth >= MAX_SHOWN_DEPTH || !FiniteSearch::new().finds(shape, ancestors, 0) {
            return false;
        }

        let view = View::bare(shape);
        match view.named {
            Some(link) if has_parts(view.core) => self.shown.insert(link.id),
            _ => true,
        }
    }

    /// Writes as few items as the list needs, or one if it may be empty and the item is worth it.
    const fn list(
        &mut self,
        item: &'static Shape,
        size: Option<usize>,
        rules: &Rules,
        ancestors: &Ancestors,
    ) {
        let mut len = match size {
            Some(size) => size,
            None => rules.min_len,
        };
        // No check stops a least `length` from schemars on a list whose items hold its owner.
        if rules.from_schemars && !FiniteSearch::new().finds(item, ancestors, 0) {
            len = 0;
        }
        let may_grow = size.is_none() && rules.admits_len(1);
        if len == 0 && may_grow && self.decide_to_show(item, ancestors) {
            len = 1;
        }

        let item_rules = rules.for_items();
        self.out.push_ascii(b'[');
        count!(index in 0, len => {
            if self.out.is_over_limit() {
                break;
            }
            if index > 0 {
                self.out.push_ascii(b',');
            }
            self.value(item, &item_rules, ancestors);
        });
        self.out.push_ascii(b']');
    }

    const fn object(&mut self, fields: &[Field], rules: &Rules, ancestors: &Ancestors) {
        let form = self.form;
        let [opening, closing] = match form {
            ObjectForm::Members => *b"{}",
            ObjectForm::Cells => *b"[]",
        };
        self.out.push_ascii(opening);
        // An object in a cell keeps its keys.
        self.form = ObjectForm::Members;
        self.members(OpenObject { start: self.out.len(), form }, fields, rules, ancestors);
        self.form = form;
        self.out.push_ascii(closing);
    }

    /// Writes `fields` into `object`. `rules` are for a field that inherits them.
    const fn members(
        &mut self,
        object: OpenObject,
        fields: &[Field],
        rules: &Rules,
        ancestors: &Ancestors,
    ) {
        each!(field in fields => {
            if field.flattened {
                self.flattened(object, field.shape, ancestors);
                continue;
            }

            if self.out.len() > object.start {
                self.out.push_ascii(b',');
            }
            if let ObjectForm::Members = object.form {
                self.out.push_quoted(field.key);
                self.out.push_ascii(b':');
            }

            let rules = if field.inherits_rules { rules } else { &Rules::NONE };
            if field.defaulted {
                self.optional(field.shape, rules, ancestors);
            } else {
                self.value(field.shape, rules, ancestors);
            }
        });
    }

    /// Writes the members of `shape` into `object`.
    const fn flattened(&mut self, object: OpenObject, shape: &Shape, ancestors: &Ancestors) {
        match shape {
            Shape::Named(link) => {
                self.flattened(object, link.def().shape, &ancestors.inside(link.id));
            }
            Shape::Object(fields) => self.members(object, fields, &Rules::NONE, ancestors),
            Shape::Union { variants, .. } => {
                self.flattened(object, first_finite(variants, ancestors), ancestors);
            }
            // Serde flattens a unit variant into a key with the value null.
            Shape::Choice { names: [first, ..], .. } => {
                self.members(object, std::slice::from_ref(first), &Rules::NONE, ancestors);
            }
            _ => {}
        }
    }

    const fn string(&mut self, view: &View) {
        let rules = &view.rules;
        if let Some(choices) = Choices::find(self.choices, rules.choices)
            && let [first, ..] = choices.shown.as_slice()
        {
            return self.out.push(first.json.as_str());
        }
        if view.core.is(Format::Decimal) {
            return self.out.push_quoted(Text::plain(float_sample(rules)));
        }
        if let Some(sample) = pattern_sample(view) {
            return self.lengthened(sample, rules.min_len);
        }

        let sample = match view.format() {
            Some(Format::Quote) | None => free_text_sample(rules),
            Some(format) => format.sample(),
        };
        self.out.push_ascii(b'"');
        let start = self.out.len();
        self.out.push(sample);
        while self.out.len() - start < rules.min_len && !self.out.is_over_limit() {
            self.out.push_ascii(b'x');
        }
        self.out.push_ascii(b'"');
    }

    /// Writes the sample of a pattern. The derive cannot fit that to a `length` that is a constant,
    /// so a short one has its last character repeated, which suits a pattern such as `^[a-z]+$`.
    const fn lengthened(&mut self, sample: &str, min_len: usize) {
        self.out.push_ascii(b'"');
        self.out.push_escaped(sample);
        if let [.., last] = sample.as_bytes()
            && last.is_ascii_alphanumeric()
            && sample.is_ascii()
        {
            count!(_index in sample.len(), min_len => self.out.push_ascii(*last));
        }
        self.out.push_ascii(b'"');
    }
}

const fn has_parts(shape: &Shape) -> bool {
    !shape.parts().is_empty()
}

/// The shape of the first variant that does not lead back into one of its `ancestors`.
const fn first_finite(variants: &[Field], ancestors: &Ancestors) -> &'static Shape {
    each!(variant in variants => {
        if FiniteSearch::new().finds(variant.shape, ancestors, 0) {
            return variant.shape;
        }
    });
    &Shape::Null
}

/// The valid integer that is nearest to 1.
const fn integer_sample(integer: &Integer, rules: &Rules) -> i128 {
    let range = rules.integer_range(integer);
    if range.min > 1 {
        return range.min;
    }
    match range.max {
        1.. => 1,
        0 if integer.nonzero => -1,
        max => max,
    }
}

const fn float_sample(rules: &Rules) -> &'static str {
    match rules.float_sample() {
        Some(sample) => sample,
        None => "0",
    }
}

/// The string that the derive made up for a pattern, unless it breaks the format.
const fn pattern_sample(view: &View) -> Option<&'static str> {
    let Some(sample) = view.rules.pattern_sample else { return None };
    match view.format() {
        Some(format) if !format.accepts(sample) => None,
        _ => Some(sample),
    }
}

/// The longest stand-in for free text that is not too long. The caller pads one that is too short.
const fn free_text_sample(rules: &Rules) -> &'static str {
    if rules.max_len >= PLACEHOLDER.len() {
        PLACEHOLDER
    } else if rules.max_len > 0 {
        "x"
    } else {
        ""
    }
}
