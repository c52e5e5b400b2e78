//! Writes the description of one value: a run of notes, with punctuation around and between them.
//!
//! A note is a doc comment or a constraint in words. A description without notes leaves no trace,
//! so a writer can begin one without knowing whether there is anything to say.

use super::context::Context;
use super::node::Node;
use crate::schema::const_eval::{Buffer, Text, each};
use crate::schema::format::Format;
use crate::schema::shape::{DefaultKind, Field, Shape};
use crate::schema::view::View;

/// Where a description stands.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    /// In a schema, as `,"description":"notes"`.
    Keyword,
    /// In an outline, ahead of a long value: `(notes) {`.
    Before,
    /// In an outline, after a value: `string (notes)`.
    After,
}

/// A description that is being written. It must be [finished](Self::finish).
pub(super) struct Description<'a> {
    out: &'a mut Buffer,
    pub context: &'a Context<'a>,
    /// Whether this is inside a JSON string, and beside keywords that state some constraints.
    pub is_in_schema: bool,
    /// What goes before the next note. At first that is the opening punctuation.
    separator: &'static str,
    /// What goes after the last note.
    closing: &'static str,
    has_notes: bool,
}

impl<'a> Description<'a> {
    pub(super) const fn begin(
        out: &'a mut Buffer,
        context: &'a Context<'a>,
        placement: Placement,
    ) -> Self {
        let (opening, closing) = match placement {
            Placement::Keyword => (r#","description":""#, "\""),
            Placement::Before => ("(", ") "),
            Placement::After => (" (", ")"),
        };
        let is_in_schema = matches!(placement, Placement::Keyword);
        Self { out, context, is_in_schema, separator: opening, closing, has_notes: false }
    }

    pub(super) const fn finish(self) {
        if self.has_notes {
            self.out.push(self.closing);
        }
    }

    /// Adds what the field of a value says about it, and then what its types say.
    pub(super) const fn node_docs(&mut self, node: &Node) {
        self.field_docs(node);
        self.type_docs(node.shape);
    }

    /// Adds only what the field of a value says about it.
    pub(super) const fn field_docs(&mut self, node: &Node) {
        self.doc(node.doc);
        if let Some(default) = node.default {
            self.default(default, node.shape);
        }
    }

    /// Says what null gives. For an `Option` whose default is `None`, that goes without saying.
    const fn default(&mut self, kind: DefaultKind, shape: &'static Shape) {
        if matches!(kind, DefaultKind::OfShape)
            && let Some(json) = standard_default(shape)
        {
            self.note("null for default: ");
            self.append_user_text(json);
        } else if matches!(kind, DefaultKind::Computed) || !View::bare(shape).nullable {
            self.note("null for the default");
        }
    }

    /// Adds the doc comments of the variants and flattened fields that lead to an alternative.
    pub(super) const fn path_docs(&mut self, path: &[&Field]) {
        each!(part in path => {
            self.doc(part.doc);
            self.type_docs(part.shape);
        });
    }

    const fn type_docs(&mut self, mut shape: &'static Shape) {
        while let Some(found) = self.context.first_type_doc(shape) {
            self.doc(found.doc);
            shape = found.body;
        }
    }

    const fn doc(&mut self, doc: Text) {
        if !doc.is_empty() {
            self.begin_note();
            self.append_prose(doc);
        }
    }

    /// Adds `label: doc`. If `doc` is empty, the next note takes its place.
    pub(super) const fn labelled(&mut self, label: Text, doc: Text) {
        self.begin_note();
        self.append_text(label);
        self.out.push(": ");
        if doc.is_empty() {
            self.separator = "";
        } else {
            self.append_prose(doc);
        }
    }

    /// Starts a note with `words` of our own. The `append` methods continue it.
    pub(super) const fn note(&mut self, words: &str) {
        self.begin_note();
        self.out.push(words);
    }

    pub(super) const fn begin_note(&mut self) {
        self.out.push(self.separator);
        self.separator = "; ";
        self.has_notes = true;
    }

    /// Continues a note with words that need no escapes.
    pub(super) const fn append(&mut self, words: &str) {
        self.out.push(words);
    }

    pub(super) const fn append_integer(&mut self, number: i128) {
        self.out.push_integer(number);
    }

    /// Continues a note with the user's text, which may need escapes.
    pub(super) const fn append_user_text(&mut self, text: &str) {
        if self.is_in_schema {
            self.out.push_escaped(text);
        } else {
            self.out.push(text);
        }
    }

    /// Ends a note with a doc comment. A full sentence needs no semicolon after it.
    const fn append_prose(&mut self, prose: Text) {
        self.append_text(prose);
        if let [.., b'.' | b'!' | b'?'] = prose.raw.as_bytes() {
            self.separator = " ";
        } else if !prose.plain {
            // The last of several lines may end a block, to which nothing must be added.
            each!(byte in prose.raw.as_bytes() => if *byte == b'\n' {
                self.separator = if self.is_in_schema { r"\n" } else { "\n" };
                break;
            });
        }
    }

    const fn append_text(&mut self, text: Text) {
        if text.plain {
            self.out.push(text.raw);
        } else {
            self.append_user_text(text.raw);
        }
    }
}

/// The `Default` of a standard type, as JSON. A derived type may have any default.
const fn standard_default(mut shape: &Shape) -> Option<&'static str> {
    while let Shape::Ruled { inner, .. } | Shape::Checked { inner, .. } = shape {
        shape = inner;
    }
    match shape {
        Shape::Bool => Some("false"),
        Shape::Integer(_) | Shape::Float { .. } => Some("0"),
        Shape::String(None) => Some(r#""""#),
        Shape::String(_) if shape.is(Format::Decimal) => Some(r#""0""#),
        Shape::List { size: None, .. } => Some("[]"),
        _ => None,
    }
}
