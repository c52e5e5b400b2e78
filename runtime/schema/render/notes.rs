//! Writes descriptions: doc comments, and in words each constraint that no keyword states.

use super::walk::Walk;
use crate::schema::choices::Choices;
use crate::schema::format::Format;
use crate::schema::rules::Rules;
use crate::schema::shape::{Integer, Shape, Text, each};
use crate::schema::view::View;

/// What the description of one node is made of.
pub(super) struct Notes<'a> {
    /// A range of [`Walk::docs`].
    pub docs: (usize, usize),
    /// The value whose constraints are described.
    pub leaf: Option<&'a View>,
    /// A range of [`Walk::runs`]: the fields, of which those written as `$ref` are described here.
    pub runs: (usize, usize),
}

impl<'a> Notes<'a> {
    pub(super) const fn of(docs: (usize, usize), leaf: Option<&'a View>) -> Self {
        Self { docs, leaf, runs: (0, 0) }
    }
}

/// The bounds worth stating: declared ones, a sign, and the limits of 8 and 16 bits.
pub(super) const fn telling_bounds(
    integer: &Integer,
    rules: &Rules,
) -> (Option<i128>, Option<i128>) {
    let (min, max) = rules.span_of(integer);
    let (declared_min, declared_max) = rules.whole_bounds();
    (
        if declared_min.is_some() || min >= i16::MIN as i128 { Some(min) } else { None },
        if declared_max.is_some() || max <= u16::MAX as i128 { Some(max) } else { None },
    )
}

/// DeepSeek refuses an integer keyword beyond `i64`.
pub(super) const fn fits_keyword(bound: i128) -> bool {
    bound as i64 as i128 == bound
}

impl Walk<'_> {
    /// Writes a description, if there is anything to say.
    pub(super) const fn enclose(&mut self, notes: &Notes, opening: &'static str, closing: &str) {
        let start = self.out.len();
        self.joint = opening;
        let mut index = notes.docs.0;
        while index < notes.docs.1 {
            self.note("");
            self.prose(self.docs[index]);
            index += 1;
        }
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
        if self.outline {
            self.out.push(text.raw)
        } else {
            self.out.escape(text)
        }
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
                let (min, max) = telling_bounds(integer, rules);
                let keywords = !matches!(min, Some(min) if !fits_keyword(min))
                    && !matches!(max, Some(max) if !fits_keyword(max));
                if self.outline {
                    // The limits of the type say nothing about the field.
                    let from_one = integer.nonzero && integer.min > 0;
                    let min = if rules.min.is_some() || from_one { min } else { None };
                    self.span(min, if rules.max.is_some() { max } else { None }, "");
                } else if !keywords {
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
                match size {
                    Some(_) => self.lengths(*size, *size, " item"),
                    None => self.lengths(rules.min_len, rules.max_len, " item"),
                }
                if *unique || item.is_entry() {
                    self.note(if *unique { "no duplicates" } else { "each key once" });
                }
            }
            _ => {}
        }
        if rules.verbatim && !view.core.is(Format::Quote) {
            match view.core {
                Shape::String(_) if !view.core.is(Format::Decimal) => {
                    self.note(Format::Quote.words())
                }
                Shape::String(_) | Shape::Integer(_) | Shape::Float { .. } => {
                    self.note("as stated, not computed")
                }
                _ => {}
            }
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
            self.note("");
            if self.outline {
                self.out.push(list.notes.as_str())
            } else {
                self.out.escape_all(list.notes.as_str())
            }
        }
    }

    const fn bounds(&mut self, rules: &Rules) {
        let sides = [(rules.min, "at least ", "above "), (rules.max, "at most ", "below ")];
        each!(side in &sides => if let (Some(bound), closed, open) = *side {
            self.note(if bound.exclusive { open } else { closed });
            self.out.push(bound.at.text);
        });
    }

    const fn lengths(&mut self, min: Option<usize>, max: Option<usize>, unit: &str) {
        const fn wide(len: Option<usize>) -> Option<i128> {
            if let Some(len) = len { Some(len as i128) } else { None }
        }
        if min.is_some() || max.is_some() {
            self.span(wide(min), wide(max), unit);
        }
    }

    const fn span(&mut self, min: Option<i128>, max: Option<i128>, unit: &str) {
        let (words, last) = match (min, max) {
            (None, None) => return,
            (Some(min), None) => ("at least ", min),
            (None, Some(max)) => ("at most ", max),
            (Some(min), Some(max)) => (if min == max { "exactly " } else { "" }, max),
        };
        self.note(words);
        if let (Some(min), Some(max)) = (min, max)
            && min != max
        {
            self.out.number(min);
            self.out.push(" to ");
        }
        self.out.number(last);
        self.out.push(unit);
        self.out.push(if last == 1 || unit.is_empty() { "" } else { "s" });
    }
}
