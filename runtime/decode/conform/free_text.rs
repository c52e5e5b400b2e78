//! Gets free text past an untagged variant that would misread it.
//!
//! Serde gives a value to the first variant that reads it, and chrono reads `05-03-24` as a day in
//! the year 5. But a `String` also reads bytes, and chrono does not. So the text goes as bytes.

use super::serde_model::{Nesting, SerdeModel};
use crate::json::{Node, Tree};
use crate::schema::shape::{Field, Shape};

/// The conformed `node` in a form that serde reads as the `chosen` variant, if there is one.
pub(super) fn steer(
    tree: &mut Tree,
    serde: &mut SerdeModel,
    variants: &[Field],
    chosen: usize,
    node: Node,
) -> Option<Node> {
    let steered = as_bytes(tree, variants[chosen].shape, node);
    let taken = serde.variant_taken(tree, variants, steered, Nesting::Own)?;
    (taken == chosen).then_some(steered)
}

/// `node` with each string as bytes that is sure to be read by a `String` or the like. The user's
/// own code may not take bytes, and a nested enum has settled its own strings.
fn as_bytes(tree: &mut Tree, shape: &'static Shape, node: Node) -> Node {
    match (shape, node) {
        (Shape::String(None), Node::String(text)) => Node::Bytes(text),
        (Shape::Option(inner), _) => as_bytes(tree, inner, node),
        (Shape::Ruled { rules, inner }, _) if !rules.has_custom_reader => {
            as_bytes(tree, inner, node)
        }
        (Shape::Named(link), _) if link.def().hook.is_none() => {
            as_bytes(tree, link.def().shape, node)
        }
        (Shape::List { item, .. }, Node::Array(items)) => {
            let mut items = tree.items(items).to_vec();
            for value in &mut items {
                *value = as_bytes(tree, item, *value);
            }
            tree.add_array(&items)
        }
        (Shape::Object(fields), Node::Object(members)) => {
            let mut members = tree.members(members).to_vec();
            for member in &mut members {
                let key = tree.text(member.key);
                if let Some(field) = fields.iter().find(|it| !it.flattened && it.key.raw == key) {
                    member.value = as_bytes(tree, field.shape, member.value);
                }
            }
            tree.add_object(&members)
        }
        _ => node,
    }
}
