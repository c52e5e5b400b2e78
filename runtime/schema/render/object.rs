//! Writes objects, with the keys of flattened types merged into them.

use super::notes::Notes;
use super::out::MAX_TEXT;
use super::walk::{Branches, Walk};
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape, each};
use crate::schema::view::View;

/// What is left to put into an object, for flattened enums multiply it into several.
pub(super) struct Todo<'a> {
    pub fields: &'static [Field],
    pub then: Option<&'a Todo<'a>>,
}

impl Walk<'_> {
    /// Writes one object for each way to go on from the runs since `runs` with `todo`.
    pub(super) const fn expand(
        &mut self,
        mut todo: Option<&Todo>,
        docs: usize,
        runs: usize,
        branches: &mut Option<Branches>,
    ) {
        let (outer_docs, outer_runs) = (self.docs_len, self.runs_len);
        let mut written = self.out.len() > MAX_TEXT;
        while !written && let Some(Todo { fields, then }) = todo {
            let mut plain = 0;
            each!(field in fields => if field.flattened { break } else { plain += 1 });
            let (run, rest) = fields.split_at(plain);
            self.add_run(run);
            if let [flattened, fields @ ..] = rest {
                self.flatten(flattened, &Todo { fields, then: *then }, docs, runs, branches);
                written = true;
            }
            todo = *then;
        }
        if !written {
            self.next_branch(branches);
            let notes = Notes::of((docs, self.docs_len), None);
            self.object(&Notes { runs: (runs, self.runs_len), ..notes });
        }
        (self.docs_len, self.runs_len) = (outer_docs, outer_runs);
    }

    const fn flatten(
        &mut self,
        field: &Field,
        then: &Todo,
        docs: usize,
        runs: usize,
        branches: &mut Option<Branches>,
    ) {
        let outer = self.docs_len;
        self.add_doc(field.doc);
        match self.enter(field.shape, &Rules::NONE).core {
            Shape::Object(fields) => {
                self.expand(Some(&Todo { fields, then: Some(then) }), docs, runs, branches)
            }
            Shape::Union { variants, .. } => {
                each!(variant in variants => self.flatten(variant, then, docs, runs, branches));
            }
            // Serde flattens a unit variant into a key with the value null.
            Shape::Choice { names, .. } => each!(name in names => {
                let todo = Todo { fields: std::slice::from_ref(name), then: Some(then) };
                self.expand(Some(&todo), docs, runs, branches);
            }),
            _ => {}
        }
        self.docs_len = outer;
    }

    const fn object(&mut self, notes: &Notes) {
        let leading = self.begin(&View::bare(&Shape::Object(&[])), notes);
        self.say("\"type\":\"object\",\"properties\":{", "{");
        let (mut run, mut first) = (notes.runs.0, true);
        while run < notes.runs.1 {
            each!(field in self.runs[run] => {
                let before = match (self.outline, first) {
                    (false, true) => "\"",
                    (false, false) => ",\"",
                    (true, true) => "\n\"",
                    (true, false) => ",\n\"",
                };
                self.out.between(before, field.key, if self.outline { "\": " } else { "\":" });
                let rules = if field.heir { &{ self.inherited } } else { &Rules::NONE };
                self.value(field.shape, rules, field.doc, field.defaulted);
                first = false;
            });
            run += 1;
        }
        assert!(
            !first || notes.runs.0 == 0,
            "DeepSeek refuses a nested object with no keys; give it a field"
        );
        if self.outline {
            self.out.push("\n}");
        } else {
            self.require(notes.runs);
        }
        self.end(leading, notes);
    }
}
