//! Words the most common problem: "expected a whole number, got 3.7".

use crate::json::{Node, Tree};
use crate::outcome::excerpt;
use crate::schema::format::Format;
use crate::schema::names;
use crate::schema::shape::{Field, Shape};

/// How much of a wrong string, or of a wrong number, a message shows.
const MAX_STRING_SHOWN: usize = 40;
const MAX_NUMBER_SHOWN: usize = 48;

/// How many variants of an enum a message describes.
const MAX_VARIANTS_SHOWN: usize = 12;

/// The message for a `node` that is not what was `expected`.
pub(super) fn mismatch(expected: &str, tree: &Tree, node: Node) -> String {
    format!("expected {expected}, got {}", describe_node(tree, node))
}

fn describe_node(tree: &Tree, node: Node) -> String {
    if let Some(text) = tree.string(node) {
        return format!("\"{}\"", excerpt(text, MAX_STRING_SHOWN));
    }
    match node {
        Node::Array(_) | Node::Entries(_) => "a list".to_owned(),
        Node::Object(_) => "an object".to_owned(),
        _ => excerpt(&tree.json(node), MAX_NUMBER_SHOWN),
    }
}

/// What a value of `shape` is, in words that can follow "expected".
pub(super) fn describe_shape(shape: &'static Shape) -> String {
    match shape.present() {
        Shape::Bool => "true or false".to_owned(),
        Shape::Integer(_) => "a whole number".to_owned(),
        Shape::Float { .. } => "a number".to_owned(),
        Shape::String(Some(syntax)) if syntax.format != Format::Quote => {
            syntax.format.words().to_owned()
        }
        Shape::String(_) => "a string".to_owned(),
        Shape::Choice { names, .. } => format!("one of {}", names::listed(names)),
        Shape::List { .. } => "a list".to_owned(),
        Shape::Object(fields) => describe_object(fields),
        Shape::Union { variants, .. } => describe_variants(variants),
        _ => "null".to_owned(),
    }
}

fn describe_object(fields: &[Field]) -> String {
    if fields.iter().all(|field| field.flattened) {
        return "an object".to_owned();
    }
    format!("an object with {}", names::listed(fields))
}

fn describe_variants(variants: &[Field]) -> String {
    let shown = variants.iter().take(MAX_VARIANTS_SHOWN);
    let mut descriptions: Vec<_> = shown.map(|variant| describe_shape(variant.shape)).collect();
    descriptions.dedup();
    descriptions.join(" or ")
}
