//! Writes objects, with the keys of flattened types merged into them.

use super::notes::Notes;
use super::out::MAX_TEXT;
use super::walk::{AnyOf, Walk};
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape, count, each};
use crate::schema::view::View;

/// What is left to put into an object, for flattened enums multiply it into several.
pub(super) struct Todo<'a> {
    pub fields: &'static [Field],
    pub then: Option<&'a Todo<'a>>,
}

/// Where the docs and the runs of an object start.
type Start = (usize, usize);

impl Walk<'_> {
    /// Writes one object for each way to go on from the runs so far with `todo`.
    pub(super) const fn expand(&mut self, todo: &Todo, start: Start, any_of: &mut AnyOf) {
        let (outer, mut todo) = ((self.docs_len, self.runs_len), Some(todo));
        let mut written = self.out.len() > MAX_TEXT;
        while !written && let Some(Todo { fields, then }) = todo {
            let mut plain = 0;
            each!(field in fields => if field.flattened { break } else { plain += 1 });
            let (run, rest) = fields.split_at(plain);
            self.add_run(run);
            if let [flattened, fields @ ..] = rest {
                self.flatten(flattened, &Todo { fields, then: *then }, start, any_of);
                written = true;
            }
            todo = *then;
        }
        if !written {
            self.next_branch(any_of);
            let (docs, runs) = ((start.0, self.docs_len), (start.1, self.runs_len));
            self.object(&Notes { docs, leaf: None, runs });
        }
        (self.docs_len, self.runs_len) = outer;
    }

    const fn flatten(&mut self, field: &Field, rest: &Todo, start: Start, any_of: &mut AnyOf) {
        let (outer, then) = (self.docs_len, Some(rest));
        self.add_doc(field.doc);
        match self.enter(field.shape, &Rules::NONE).core {
            Shape::Object(fields) => self.expand(&Todo { fields, then }, start, any_of),
            // Serde flattens a unit variant into a key with the value null.
            Shape::Choice { names, .. } => each!(name in names => {
                self.expand(&Todo { fields: std::slice::from_ref(name), then }, start, any_of);
            }),
            union => each!(variant in union.parts() => self.flatten(variant, rest, start, any_of)),
        }
        self.docs_len = outer;
    }

    const fn object(&mut self, notes: &Notes) {
        let leading = self.begin(&View::bare(&Shape::Object(&[])), notes);
        self.say("\"type\":\"object\",\"properties\":{", "{");
        let (mut first, (start, end)) = (true, notes.runs);
        let (before, after) = if self.outline { (",\n\"", "\": ") } else { (",\"", "\":") };
        count!(run in start, end => each!(field in self.runs[run] => {
            self.out.between(if first { before.split_at(1).1 } else { before }, field.key, after);
            let rules = if field.inherits_rules { &{ self.inherited } } else { &Rules::NONE };
            self.value(field, rules);
            first = false;
        }));
        let has_keys = !first || start == 0;
        assert!(has_keys, "DeepSeek refuses a nested object with no keys; give it a field");
        if self.outline {
            self.out.push("\n}")
        } else {
            self.require(notes.runs)
        }
        self.end(leading, notes);
    }
}
