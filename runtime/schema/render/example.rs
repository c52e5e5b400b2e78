//! Writes an instance of a shape that obeys its constraints.

use super::out::{MAX_TEXT, Out};
use crate::schema::choices::Choices;
use crate::schema::format::Format;
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape, Text, count, each};
use crate::schema::view::{Ancestors, Finite, Table, View};

/// What stands for free text. The decoder refuses an answer that echoes its start.
pub(crate) const PLACEHOLDER: &str = "<string>";

/// Below this many types, whatever may be left out is.
const SHOWN_DEPTH: usize = 6;

struct Example<'a> {
    out: &'a mut Out,
    choices: &'a [Choices],
    /// The structures that were shown where they might have been left out.
    shown: Table,
}

pub(super) const fn write(out: &mut Out, shape: &'static Shape, choices: &[Choices]) {
    Example { out, choices, shown: Table::EMPTY }.value(shape, &Rules::NONE, &Ancestors::NOTHING);
}

const fn first_finite(union: &Shape, around: &Ancestors) -> &'static Shape {
    each!(variant in union.parts() => if Finite::granting(0).search(variant.shape, around, false) {
        return variant.shape;
    });
    &Shape::Null
}

const fn sample(rules: &Rules) -> Text {
    Text::plain(if let Some(sample) = rules.float_sample() { sample } else { "0" })
}

impl Example<'_> {
    /// Each structure is shown once at most, or types that hold each other would multiply.
    const fn worth_showing(&mut self, shape: &'static Shape, around: &Ancestors) -> bool {
        if around.depth >= SHOWN_DEPTH || !Finite::granting(0).search(shape, around, false) {
            return false;
        }
        let View { named: Some(link), core, .. } = View::bare(shape) else { return true };
        core.parts().is_empty() || !self.shown.insert(link.id).1
    }

    /// An optional scalar is shown as null, since a made-up one would invite a guess.
    const fn optional(&mut self, shape: &'static Shape, rules: &Rules, around: &Ancestors) {
        let view = View::of(shape, rules, &[]);
        let structured = !view.core.parts().is_empty() || view.core.inner().is_some();
        if view.rules.example.is_some() || (structured && self.worth_showing(shape, around)) {
            self.value(shape, rules, around);
        } else {
            self.out.push("null");
        }
    }

    const fn value(&mut self, shape: &'static Shape, rules: &Rules, around: &Ancestors) {
        let listed = Choices::find(self.choices, rules.choices);
        if let (Some(example), None) = (rules.example, listed)
            && View::bare(shape).core.inheriting_value().is_none()
        {
            return self.out.push(example.json);
        }
        match shape {
            _ if self.out.len() > MAX_TEXT => {}
            Shape::Named(link) => self.value(link.def().shape, rules, &around.and(link.id)),
            Shape::Ruled { rules: own, inner } => self.value(inner, &rules.and(own), around),
            Shape::Option(inner) => self.optional(inner, rules, around),
            Shape::Null | Shape::Recur { .. } => self.out.push("null"),
            Shape::Bool => self.out.push("false"),
            Shape::Integer(integer) => self.out.number(match rules.span_of(integer) {
                (min @ 2.., _) => min,
                (_, 0) if integer.nonzero => -1,
                (_, max @ ..=0) => max,
                _ => 1,
            }),
            Shape::Float { .. } => self.out.escape(sample(rules)),
            Shape::String(_) if let Some(list) = listed => {
                self.out.push(list.quoted.as_slice()[0].as_str())
            }
            Shape::String(_) if shape.is(Format::Decimal) => {
                self.out.between("\"", sample(rules), "\"")
            }
            Shape::String(_) => self.string(&View::of(shape, rules, &[])),
            Shape::Choice { names: [name, ..], .. } => self.out.between("\"", name.key, "\""),
            Shape::Choice { .. } => {}
            Shape::List { item, size, .. } => {
                let count = match (size, rules.min_len) {
                    (Some(size), _) => *size,
                    (_, min @ 1..) => min,
                    _ => (rules.admits_len(1) && self.worth_showing(item, around)) as usize,
                };
                self.out.ascii(b'[');
                count!(index in 0, if self.out.len() <= MAX_TEXT { count } else { 0 } => {
                    self.out.push(if index == 0 { "" } else { "," });
                    self.value(item, &rules.for_items(), around);
                });
                self.out.ascii(b']');
            }
            Shape::Object(fields) => {
                self.out.ascii(b'{');
                self.members(fields, rules, around, self.out.len());
                self.out.ascii(b'}');
            }
            Shape::Union { .. } => self.value(first_finite(shape, around), &Rules::NONE, around),
        }
    }

    /// Writes members into the object whose inside begins at `start`.
    const fn members(&mut self, fields: &[Field], rules: &Rules, around: &Ancestors, start: usize) {
        each!(field in fields => {
            if field.flattened {
                self.flattened(field.shape, around, start);
                continue;
            }
            self.out.between(if self.out.len() == start { "\"" } else { ",\"" }, field.key, "\":");
            if field.defaulted {
                self.optional(field.shape, &Rules::NONE, around);
            } else {
                self.value(field.shape, if field.inherits_rules { rules } else { &Rules::NONE }, around);
            }
        });
    }

    const fn flattened(&mut self, shape: &'static Shape, around: &Ancestors, start: usize) {
        match shape {
            Shape::Named(link) => self.flattened(link.def().shape, &around.and(link.id), start),
            Shape::Object(fields) => self.members(fields, &Rules::NONE, around, start),
            Shape::Union { .. } => self.flattened(first_finite(shape, around), around, start),
            Shape::Choice { names, .. } => {
                self.members(names.split_at(1).0, &Rules::NONE, around, start)
            }
            _ => {}
        }
    }

    const fn string(&mut self, view: &View) {
        self.out.ascii(b'"');
        let (start, least) = (self.out.len(), view.rules.min_len);
        if let Some(format) = view.format()
            && !view.core.is(Format::Quote)
        {
            self.out.push(format.sample());
        } else if view.rules.admits_len(PLACEHOLDER.len()) || least > PLACEHOLDER.len() {
            self.out.push(PLACEHOLDER);
        } else if view.rules.admits_len(1) {
            self.out.ascii(b'x');
        }
        while self.out.len() - start < least && self.out.len() <= MAX_TEXT {
            self.out.ascii(b'x');
        }
        self.out.ascii(b'"');
    }
}
