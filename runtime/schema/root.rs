//! A type as the whole of an answer.
//!
//! DeepSeek takes only an object at the top of a schema. So any other type is wrapped in an object
//! with one key: `Vec<City>` is asked for as `{"items": [..]}`, and an enum as `{"value": ..}`.

use super::const_eval::Text;
use super::names;
use super::shape::{Def, Field, Shape, def, field};
use super::view::View;

/// What a request and its decoder need to know about the type that is asked for.
///
/// `Root::of::<T>()`, which is beside the `Schema` trait, makes one.
#[derive(Clone, Copy)]
pub struct Root {
    /// The shape of the type itself.
    pub shape: &'static Shape,
    /// The object that the model writes: `shape`, inside its wrapper if it has one.
    pub object: &'static Shape,
    /// The key that holds the value, if the type is wrapped.
    pub wrapper: Option<&'static str>,
    /// The Rust name of the type, or of its items.
    pub name: &'static str,
    /// The same as the name of a tool.
    pub tool: &'static str,
    /// The doc comment of the type. A list or an `Option` has none.
    pub doc: Text,
    /// The doc comment of the type, or of its items.
    pub subject_doc: &'static str,
}

/// Names a root that holds no derived type, such as `Vec<String>`.
const ANONYMOUS: &Def = &def("answer", "answer", "", &Shape::Null);

impl Root {
    /// `wrapped` is an object with the one field [`wrapper_field(shape)`](wrapper_field). The caller
    /// makes it, because only a constant can give it a static lifetime.
    pub(super) const fn new(shape: &'static Shape, wrapped: &'static Shape) -> Self {
        let subject = subject(shape);
        let doc = match shape.unchecked() {
            Shape::Named(link) => link.def().doc,
            _ => Text::NONE,
        };
        let mut root = Self {
            shape,
            object: shape,
            wrapper: None,
            name: subject.name,
            tool: subject.tool,
            doc,
            subject_doc: subject.doc.raw,
        };

        if !View::bare(shape).is_single_object() {
            root.object = wrapped;
            root.wrapper = Some(wrapper_field(shape).key.raw);
        }
        root
    }

    /// The shape of each item, if the type can be a table: a list of objects with the same keys.
    pub(crate) const fn row(&self) -> Option<&'static Shape> {
        let list = View::bare(self.shape);
        let Shape::List { item, .. } = *list.core else { return None };
        if list.nullable || item.is_entry() || !View::bare(item).is_single_object() {
            return None;
        }
        Some(item)
    }

    /// The fields of each item, flattened ones included, if the type can be a table.
    pub fn columns(&self) -> Option<Vec<Field>> {
        let mut columns = Vec::new();
        add_columns(&mut columns, self.row()?);
        Some(columns)
    }

    /// Whether the type, or each item if it is a list, has a key like `key`.
    pub(crate) fn has_own_key(&self, key: &str) -> bool {
        match self.shape.present() {
            Shape::List { item, .. } => names::has_key(item, key),
            shape => names::has_key(shape, key),
        }
    }
}

fn add_columns(columns: &mut Vec<Field>, object: &'static Shape) {
    for field in object.present().parts() {
        if field.flattened {
            add_columns(columns, field.shape);
        } else {
            columns.push(*field);
        }
    }
}

/// The only field of the object that wraps `shape`.
pub(super) const fn wrapper_field(shape: &'static Shape) -> Field {
    let key = match View::bare(shape).core {
        Shape::List { .. } => "items",
        _ => "value",
    };
    let doc = match shape.unchecked() {
        Shape::Option(_) => "null if the text has none",
        Shape::List { size: None, .. } => "all in the text; empty if it has none",
        _ => "",
    };
    field(key, doc, shape)
}

/// The derived type that `shape` is, or is a list or an `Option` of.
const fn subject(mut shape: &Shape) -> &'static Def {
    while let Some(inner) = shape.inner() {
        shape = inner;
    }
    match shape {
        Shape::Named(link) => link.def(),
        _ => ANONYMOUS,
    }
}
