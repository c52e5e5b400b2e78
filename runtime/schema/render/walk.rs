//! Writes a shape as a JSON Schema or as the outline in a prompt. Both have one structure, and
//! differ in the [`Style`] of its punctuation.

use super::Job;
use super::notes::Notes;
use super::object::Todo;
use super::out::{MAX_TEXT, Out};
use super::plan::Plan;
use crate::schema::choices::Choices;
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Link, Shape, Text, count, each, field};
use crate::schema::view::{View, is_one_object, link_of};

#[derive(Clone, Copy)]
pub(super) enum Style {
    /// JSON Schema, with definitions under this keyword.
    Schema(&'static str),
    Outline,
}

const STACK: usize = 256;

/// How far the branches of a union have got.
pub(super) struct Branches {
    started: bool,
    nullable: bool,
}

/// `None` outside a union.
pub(super) type AnyOf = Option<Branches>;

pub(super) struct Walk<'a> {
    pub out: &'a mut Out,
    pub plan: &'a Plan,
    pub choices: &'a [Choices],
    pub generics: &'a [Link],
    pub style: Style,
    pub outline: bool,
    /// The root type, whose description is given once, ahead of the rest.
    described: u64,
    /// Descriptions that wait for the node they belong to.
    pub docs: [Text; STACK],
    pub docs_len: usize,
    /// The fields of the objects that are being written, between their flattened ones.
    pub runs: [&'static [Field]; STACK],
    pub runs_len: usize,
    /// The rules on the `Cited` that is being written, which are meant for its value.
    pub inherited: Rules,
    /// What goes before the next piece of a description.
    pub joint: &'static str,
}

impl<'a> Walk<'a> {
    /// Writes the root object, then the definitions that it refers to.
    pub(super) const fn write(out: &'a mut Out, job: &Job<'a>, style: Style, doc: Text) {
        let (Job { root, plan, choices }, outline) = (*job, matches!(style, Style::Outline));
        let mut walk = Self {
            out,
            plan,
            choices,
            generics: plan.generics(),
            style,
            outline,
            described: root.shape.id(),
            docs: [Text::NONE; STACK],
            docs_len: 0,
            runs: [&[]; STACK],
            runs_len: 0,
            inherited: Rules::NONE,
            joint: "",
        };
        walk.add_doc(doc);
        walk.whole(root.object, false);
        match style {
            Style::Schema(_) if plan.recursive == 0 => {}
            Style::Schema(keyword) => walk.schema_definitions(keyword),
            Style::Outline => count!(index in 0, plan.len => walk.definition(index, "\n", " = ")),
        }
    }

    /// Writes the definition at `index`, with its name between two pieces of syntax.
    pub(super) const fn definition(&mut self, index: usize, before: &str, after: &str) {
        self.out.push(before);
        self.plan.name(index, self.out);
        self.out.push(after);
        self.whole(self.plan.definitions[index].shape, self.plan.definitions[index].nullable);
    }

    const fn whole(&mut self, shape: &'static Shape, nullable: bool) {
        let view = self.enter(shape, &Rules::NONE);
        self.node(&View { nullable: nullable || view.nullable, ..view }, 0);
        self.docs_len = 0;
    }

    pub(super) const fn say(&mut self, schema: &str, outline: &str) {
        self.out.push(if self.outline { outline } else { schema });
    }

    pub(super) const fn add_doc(&mut self, doc: Text) {
        if let [_, ..] = doc.raw.as_bytes() {
            assert!(self.docs_len < STACK, "this schema nests too deeply; split it");
            self.docs[self.docs_len] = doc;
            self.docs_len += 1;
        }
    }

    pub(super) const fn add_run(&mut self, run: &'static [Field]) {
        assert!(self.runs_len < STACK, "this schema nests too deeply; split it");
        self.runs[self.runs_len] = run;
        self.runs_len += 1;
    }

    /// The view of a shape, after adding the descriptions of the types on the way to its core.
    pub(super) const fn enter(&mut self, shape: &'static Shape, rules: &Rules) -> View {
        let mut layer = shape;
        loop {
            layer = match layer {
                Shape::Option(inner) | Shape::Ruled { inner, .. } => inner,
                Shape::Named(_) | Shape::Recur { .. } => {
                    let Some(link) = link_of(layer, self.generics) else { break };
                    if link.id != self.described {
                        self.add_doc(link.def().doc);
                    }
                    link.def().shape
                }
                _ => break,
            };
        }
        let view = View::of(shape, rules, self.generics);
        if view.core.inheriting_value().is_some() {
            self.inherited = view.rules;
        }
        view
    }

    /// Writes a field's value or a list's item.
    pub(super) const fn value(&mut self, field: &Field, rules: &Rules) {
        let (docs, shape, defaulted) = (self.docs_len, field.shape, field.defaulted);
        self.add_doc(field.doc);
        if defaulted && !View::bare(shape).nullable {
            self.add_doc(Text::plain("null for the default"));
        }
        let (own_docs, mut view) = ((docs, self.docs_len), self.enter(shape, rules));
        view.nullable |= defaulted;
        // A name would hide the choices of one field.
        let repeated = self.outline && view.rules.choices.is_none();
        match (self.plan.find(&view, defaulted, repeated), self.style) {
            _ if self.out.len() > MAX_TEXT => {}
            (Some(index), Style::Schema(keyword)) => self.schema_reference(keyword, index),
            (Some(index), Style::Outline) => self.outline_reference(index, &view, own_docs),
            (None, _) => self.node(&view, docs),
        }
        self.docs_len = docs;
    }

    /// Writes a shape inline, described by the docs from `docs` on.
    const fn node(&mut self, view: &View, docs: usize) {
        let mut notes = Notes::of((docs, self.docs_len), None);
        match view.core {
            Shape::Object(fields) if !view.nullable && is_one_object(fields) => {
                return self.expand(&Todo { fields, then: None }, (docs, self.runs_len), &mut None);
            }
            Shape::Object(_) | Shape::Union { .. } => {}
            _ if view.nullable && !matches!(view.core, Shape::Null) => notes.leaf = Some(view),
            _ => return self.leaf(view, &Notes { leaf: Some(view), ..notes }),
        }
        let leading = self.begin(view, &notes);
        self.say("\"anyOf\":[", "");
        let mut branches = Some(Branches { started: false, nullable: view.nullable });
        if notes.leaf.is_some() {
            self.next_branch(&mut branches);
            self.leaf(view, &Notes::of((0, 0), None));
        } else {
            self.branches(view, self.docs_len, &mut branches);
        }
        if let Some(Branches { nullable: true, .. }) = branches {
            self.next_branch(&mut branches);
            self.say("{\"type\":\"null\"}", "null");
        }
        self.say("]", "");
        self.end(leading, &notes);
    }

    pub(super) const fn next_branch(&mut self, branches: &mut AnyOf) {
        if let Some(branches) = branches {
            if branches.started {
                self.say(",", "|");
            }
            branches.started = true;
        }
    }

    /// Writes every alternative of a shape into the open `anyOf`; DeepSeek refuses a nested one.
    const fn branches(&mut self, view: &View, docs: usize, branches: &mut AnyOf) {
        let undescribed_null = matches!(view.core, Shape::Null) && docs == self.docs_len;
        if let Some(branches) = branches {
            branches.nullable |= view.nullable || undescribed_null;
        }
        match view.core {
            _ if undescribed_null => {}
            Shape::Union { variants, .. } => each!(variant in variants => {
                let outer = self.docs_len;
                self.add_doc(variant.doc);
                let view = self.enter(variant.shape, &Rules::NONE);
                self.branches(&view, docs, branches);
                self.docs_len = outer;
            }),
            Shape::Object(fields) => {
                self.expand(&Todo { fields, then: None }, (docs, self.runs_len), branches);
            }
            _ => {
                self.next_branch(branches);
                self.leaf(view, &Notes::of((docs, self.docs_len), Some(view)));
            }
        }
    }

    /// Writes a shape that is neither an object nor a union.
    const fn leaf(&mut self, view: &View, notes: &Notes) {
        let leading = self.begin(view, notes);
        match view.core {
            Shape::Bool => self.say("\"type\":\"boolean\"", "boolean"),
            Shape::Integer(_) => self.say("\"type\":\"integer\"", "integer"),
            Shape::Float { .. } => self.say("\"type\":\"number\"", "number"),
            Shape::String(_)
                if let Some(list) = Choices::find(self.choices, view.rules.choices) =>
            {
                let mut before = if self.outline { "" } else { "\"type\":\"string\",\"enum\":[" };
                each!(value in list.quoted.as_slice() => {
                    self.out.push(before);
                    self.out.push(value.as_str());
                    before = if self.outline { "|" } else { "," };
                });
                self.say("]", "");
            }
            Shape::String(_) => self.say("\"type\":\"string\"", "string"),
            Shape::Choice { names, .. } => {
                self.say("\"type\":\"string\",\"enum\":[", "");
                let mut before = "\"";
                each!(name in names => {
                    self.out.between(before, name.key, "\"");
                    before = if self.outline { "|\"" } else { ",\"" };
                });
                self.say("]", "");
            }
            Shape::List { item, .. } => {
                self.say("\"type\":\"array\",\"items\":", "[");
                self.value(&field("", "", item), &view.rules.for_items());
                self.say("", "]");
            }
            _ => self.say("\"type\":\"null\"", "null"),
        }
        if !self.outline {
            self.keywords(view);
        }
        self.end(leading, notes);
    }

    /// Opens a node, and says whether that wrote its notes.
    pub(super) const fn begin(&mut self, view: &View, notes: &Notes) -> bool {
        self.say("{", "");
        self.outline && self.lead_with(view, notes)
    }

    pub(super) const fn end(&mut self, described: bool, notes: &Notes) {
        if !self.outline {
            self.enclose(notes, ",\"description\":\"", "\"");
            self.out.ascii(b'}');
        } else if !described {
            self.enclose(notes, " (", ")");
        }
    }
}
