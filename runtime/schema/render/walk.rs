//! Writes a shape as a JSON Schema or as the outline in a prompt. Both have one structure, and
//! differ in the [`Style`] of its punctuation.

use super::notes::Notes;
use super::out::{MAX_TEXT, Out};
use super::plan::Plan;
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Link, Shape, Text, each};
use crate::schema::view::{View, is_one_object, link_of};

#[derive(Clone, Copy)]
pub(super) enum Style {
    /// JSON Schema, with definitions under this keyword.
    Schema(&'static str),
    Outline,
}

const STACK: usize = 256;

/// What is left to put into an object, for flattened enums multiply it into several.
struct Todo<'a> {
    fields: &'static [Field],
    then: Option<&'a Todo<'a>>,
}

/// How far the branches of a union have got.
struct Branches {
    started: bool,
    nullable: bool,
}

pub(super) struct Walk<'a, 'b> {
    pub out: &'a mut Out<'b>,
    pub plan: &'a Plan,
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
    /// What goes before the next piece of a description.
    pub joint: &'static str,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub(super) const fn new(
        out: &'a mut Out<'b>,
        plan: &'a Plan,
        style: Style,
        described: u64,
    ) -> Self {
        Self {
            out,
            plan,
            generics: plan.generics(),
            style,
            outline: matches!(style, Style::Outline),
            described,
            docs: [Text::NONE; STACK],
            docs_len: 0,
            runs: [&[]; STACK],
            runs_len: 0,
            joint: "",
        }
    }

    /// Writes the root object, then the definitions that it refers to.
    pub(super) const fn root(&mut self, shape: &'static Shape, doc: Text) {
        self.add_doc(doc);
        let view = self.enter(shape, &Rules::NONE);
        self.node(&view, 0);
        self.docs_len = 0;
        if self.plan.len == 0 {
            return;
        }
        if let Style::Schema(keyword) = self.style {
            // The definitions go inside the root object, in place of its closing brace.
            self.out.len -= 1;
            self.out.between(",\"", Text { raw: keyword, plain: true }, "\":{");
        }
        let mut index = 0;
        while let Some(definition) = self.plan.get(index) {
            self.say(if index == 0 { "\"" } else { ",\"" }, "\n");
            self.plan.name(index, self.out);
            self.say("\":", " = ");
            let mut view = self.enter(definition.shape, &Rules::NONE);
            view.nullable |= definition.nullable;
            self.node(&view, 0);
            self.docs_len = 0;
            index += 1;
        }
        self.say("}}", "");
    }

    pub(super) const fn say(&mut self, schema: &str, outline: &str) {
        self.out.push(if self.outline { outline } else { schema });
    }

    const fn add_doc(&mut self, doc: Text) {
        if let [_, ..] = doc.raw.as_bytes() {
            assert!(self.docs_len < STACK, "this schema nests too deeply; split it");
            self.docs[self.docs_len] = doc;
            self.docs_len += 1;
        }
    }

    const fn add_run(&mut self, run: &'static [Field]) {
        assert!(self.runs_len < STACK, "this schema nests too deeply; split it");
        self.runs[self.runs_len] = run;
        self.runs_len += 1;
    }

    /// The view of a shape, after adding the descriptions of the types on the way to its core.
    const fn enter(&mut self, shape: &'static Shape, rules: &Rules) -> View {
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
        View::of(shape, rules, self.generics)
    }

    /// Writes a field's value or a list's item.
    const fn value(&mut self, shape: &'static Shape, rules: &Rules, doc: Text, defaulted: bool) {
        if self.out.len > MAX_TEXT {
            return;
        }
        let docs = self.docs_len;
        self.add_doc(doc);
        let own_docs = self.docs_len;
        let mut view = self.enter(shape, rules);
        if self.plan.len > 0
            && let Some(index) = self.plan.find(&view, defaulted)
        {
            if let Style::Schema(keyword) = self.style {
                // DeepSeek drops a description beside `$ref`, so the enclosing object carries it.
                self.out.between("{\"$ref\":\"#/", Text { raw: keyword, plain: true }, "/");
                self.plan.name(index, self.out);
                self.out.push("\"}");
            } else {
                self.plan.name(index, self.out);
                self.describe(&Notes { docs: (docs, own_docs), leaf: Some(&view), runs: (0, 0) });
            }
        } else {
            view.nullable |= defaulted;
            self.node(&view, docs);
        }
        self.docs_len = docs;
    }

    /// Writes a shape inline, described by the docs from `docs` on.
    const fn node(&mut self, view: &View, docs: usize) {
        let mut notes = Notes { docs: (docs, self.docs_len), leaf: None, runs: (0, 0) };
        match view.core {
            Shape::Object(fields) if !view.nullable && is_one_object(fields) => {
                return self.expand(
                    Some(&Todo { fields, then: None }),
                    docs,
                    self.runs_len,
                    &mut None,
                );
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
            self.leaf(view, &Notes::NONE);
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

    const fn next_branch(&mut self, branches: &mut Option<Branches>) {
        if let Some(branches) = branches {
            if branches.started {
                self.say(",", "|");
            }
            branches.started = true;
        }
    }

    /// Writes every alternative of a shape into the open `anyOf`; DeepSeek refuses a nested one.
    const fn branches(&mut self, view: &View, docs: usize, branches: &mut Option<Branches>) {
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
                self.expand(Some(&Todo { fields, then: None }), docs, self.runs_len, branches);
            }
            _ => {
                self.next_branch(branches);
                self.leaf(
                    view,
                    &Notes { docs: (docs, self.docs_len), leaf: Some(view), runs: (0, 0) },
                );
            }
        }
    }

    /// Writes one object for each way to go on from the runs since `runs` with `todo`.
    const fn expand(
        &mut self,
        mut todo: Option<&Todo>,
        docs: usize,
        runs: usize,
        branches: &mut Option<Branches>,
    ) {
        let (outer_docs, outer_runs) = (self.docs_len, self.runs_len);
        let mut written = self.out.len > MAX_TEXT;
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
            self.object(&Notes {
                docs: (docs, self.docs_len),
                leaf: None,
                runs: (runs, self.runs_len),
            });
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
                self.value(field.shape, &Rules::NONE, field.doc, field.defaulted);
                first = false;
            });
            run += 1;
        }
        assert!(
            !first || notes.runs.0 == 0,
            "DeepSeek refuses a nested object with no keys; give it a field"
        );
        self.say("},\"required\":[", "\n}");
        (run, first) = (notes.runs.0, true);
        while !self.outline && run < notes.runs.1 {
            each!(field in self.runs[run] => {
                self.out.between(if first { "\"" } else { ",\"" }, field.key, "\"");
                first = false;
            });
            run += 1;
        }
        self.say("],\"additionalProperties\":false", "");
        self.end(leading, notes);
    }

    /// Writes a shape that is neither an object nor a union.
    const fn leaf(&mut self, view: &View, notes: &Notes) {
        let leading = self.begin(view, notes);
        match view.core {
            Shape::Bool => self.say("\"type\":\"boolean\"", "boolean"),
            Shape::Integer(_) => self.say("\"type\":\"integer\"", "integer"),
            Shape::Float { .. } => self.say("\"type\":\"number\"", "number"),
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
                self.value(item, &view.rules.for_items(), Text::NONE, false);
                self.say("", "]");
            }
            _ => self.say("\"type\":\"null\"", "null"),
        }
        if !self.outline {
            self.keywords(view);
        }
        self.end(leading, notes);
    }

    /// Opens a node. In an outline the notes come ahead of a node that takes several lines, and
    /// the answer says whether they did.
    const fn begin(&mut self, view: &View, notes: &Notes) -> bool {
        if !self.outline {
            self.out.byte(b'{');
            return false;
        }
        let core = match view.core {
            Shape::List { item, .. } => View::bare(item).core,
            core => core,
        };
        let leading = matches!(core, Shape::Object(_) | Shape::Union { .. });
        if leading {
            self.lead_with(notes);
        }
        leading
    }

    const fn end(&mut self, leading: bool, notes: &Notes) {
        if !leading {
            self.describe(notes);
        }
        if !self.outline {
            self.out.byte(b'}');
        }
    }
}
