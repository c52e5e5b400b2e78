//! Writes descriptions: doc comments, and in words each constraint that no keyword states.

use super::walk::Walk;
use crate::schema::choices::Choices;
use crate::schema::format::Format;
use crate::schema::rules::Rules;
use crate::schema::shape::{Integer, Shape, Text, count, each};
use crate::schema::view::View;

/// A range of [`Walk::docs`].
pub(super) type Docs = (usize, usize);

const STATED: &str = "as stated, not computed";

/// What the description of one node is made of.
pub(super) struct Notes<'a> {
    pub docs: Docs,
    /// The value whose constraints are described.
    pub leaf: Option<&'a View>,
    /// A range of [`Walk::runs`]: the fields, of which those written as `$ref` are described here.
    pub runs: (usize, usize),
}

impl<'a> Notes<'a> {
    pub(super) const fn of(docs: Docs, leaf: Option<&'a View>) -> Self {
        Self { docs, leaf, runs: (0, 0) }
    }
}

/// The bounds worth stating: declared ones, a sign, and the limits of 8 and 16 bits.
pub(super) const fn telling_bounds(integer: &Integer, rules: &Rules) -> [Option<i128>; 2] {
    let (min, max) = rules.span_of(integer);
    let min = if rules.min.is_some() || min >= i16::MIN as i128 { Some(min) } else { None };
    [min, if rules.max.is_some() || max <= u16::MAX as i128 { Some(max) } else { None }]
}

/// DeepSeek refuses an integer keyword beyond `i64`.
pub(super) const fn fits_keyword(bound: Option<i128>) -> bool {
    !matches!(bound, Some(bound) if bound as i64 as i128 != bound)
}

impl Walk<'_> {
    /// Writes a description, if there is anything to say.
    pub(super) const fn enclose(&mut self, notes: &Notes, opening: &'static str, closing: &str) {
        let start = self.out.len();
        self.joint = opening;
        count!(index in notes.docs.0, notes.docs.1 => {
            self.note("");
            self.prose(self.docs[index]);
        });
        if let Some(view) = notes.leaf {
            self.constraints(view);
        }
        if self.plan.recursive > 0 && !self.outline {
            self.references(notes.runs);
        }
        if self.out.len() > start {
            self.out.push(closing);
        }
    }

    /// Starts a piece of the description.
    const fn note(&mut self, words: &str) {
        self.out.push(self.joint);
        self.out.push(words);
        self.joint = "; ";
    }

    const fn prose(&mut self, text: Text) {
        self.out.escape(Text { plain: text.plain || self.outline, ..text });
        if let [.., b'.' | b'!' | b'?'] = text.raw.as_bytes() {
            self.joint = " ";
        }
    }

    pub(super) const fn labelled(&mut self, label: Text, text: Text) {
        self.note("");
        self.prose(label);
        self.out.push(": ");
        self.joint = "; ";
        self.prose(text);
    }

    pub(super) const fn constraints(&mut self, view: &View) {
        let rules = &view.rules;
        match view.core {
            Shape::Integer(integer) => {
                let [min, max] = telling_bounds(integer, rules);
                if self.outline {
                    // The limits of the type say nothing about the field.
                    let from_one = integer.nonzero && integer.min > 0;
                    let min = if rules.min.is_some() || from_one { min } else { None };
                    self.span(min, if rules.max.is_some() { max } else { None }, "");
                } else if !(fits_keyword(min) && fits_keyword(max)) {
                    self.span(min, max, "");
                }
                if integer.nonzero && integer.min < 0 {
                    self.note("not 0");
                }
            }
            Shape::Float { .. } if self.outline => self.bounds(rules),
            Shape::String(_) => self.string_constraints(view),
            Shape::Choice { names, .. } => {
                each!(name in names => if let [_, ..] = name.doc.raw.as_bytes() {
                    self.labelled(name.key, name.doc);
                })
            }
            Shape::List { item, size, unique } => {
                match *size {
                    Some(size) => self.lengths(size, size, " item"),
                    None => self.lengths(rules.min_len, rules.max_len, " item"),
                }
                if *unique || item.is_entry() {
                    self.note(if *unique { "no duplicates" } else { "each key once" });
                }
            }
            _ => {}
        }
        match view.core {
            _ if !rules.verbatim || view.core.is(Format::Quote) => {}
            Shape::String(_) if !view.core.is(Format::Decimal) => self.note(Format::Quote.words()),
            Shape::String(_) | Shape::Integer(_) | Shape::Float { .. } => self.note(STATED),
            _ => {}
        }
        if let Some(example) = rules.example
            && Choices::find(self.choices, rules.choices).is_none()
        {
            self.note("e.g. ");
            self.prose(Text { raw: example.json, plain: false });
        }
    }

    const fn string_constraints(&mut self, view: &View) {
        if let Some(format) = view.format()
            && (self.outline || format.keyword().is_empty())
        {
            self.note(format.words());
        }
        if self.outline
            && let Some(pattern) = view.rules.pattern
        {
            self.note("matches ");
            self.out.push(pattern.source.raw);
        }
        self.lengths(view.rules.min_len, view.rules.max_len, " character");
        self.bounds(&view.rules);
        if let Some(list) = Choices::find(self.choices, view.rules.choices)
            && !list.notes.is_empty()
        {
            let notes = list.notes.as_str();
            self.note("");
            if self.outline { self.out.push(notes) } else { self.out.escape_all(notes) }
        }
    }

    const fn bounds(&mut self, rules: &Rules) {
        let sides = [(rules.min, "at least ", "above "), (rules.max, "at most ", "below ")];
        each!(side in &sides => if let (Some(bound), closed, open) = *side {
            self.note(if bound.exclusive { open } else { closed });
            self.out.push(bound.at.text);
        });
    }

    const fn lengths(&mut self, min: usize, max: usize, unit: &str) {
        let least = if min > 0 || max == 0 { Some(min as i128) } else { None };
        self.span(least, if max < usize::MAX { Some(max as i128) } else { None }, unit);
    }

    const fn span(&mut self, min: Option<i128>, max: Option<i128>, unit: &str) {
        let ((Some(last), _) | (None, Some(last))) = (max, min) else { return };
        match (min, max) {
            (Some(min), Some(max)) if min != max => {
                self.note("");
                self.out.number(min);
                self.out.push(" to ");
            }
            (Some(_), Some(_)) => self.note("exactly "),
            _ => self.note(if max.is_some() { "at most " } else { "at least " }),
        }
        self.out.number(last);
        self.out.push(unit);
        self.out.push(if last == 1 || unit.is_empty() { "" } else { "s" });
    }
}
