//! Puts the sets and maps of a worked example into a fixed order.
//!
//! A `HashMap` serialises in another order on every run. So would the prompt, and neither the
//! service's cache nor ours would ever hit. The order chosen is that of a `BTreeMap` or a
//! `BTreeSet`, so that examples with those stay as they are.

use crate::json::number::Exact;
use crate::json::{Node, Tree};
use crate::lean::sort_by;
use crate::schema::shape::Shape;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Null,
    Number(Exact),
    /// The position of a unit variant in its enum.
    Variant(usize),
    Text(String),
    /// The values of an object's fields, or the items of a list.
    Parts(Vec<SortKey>),
}

/// `list` with its items sorted. They are the items of a set, or the entries of a map.
pub(super) fn sorted(tree: &mut Tree, list: Node, item_shape: &'static Shape) -> Node {
    let mut keyed = Vec::new();
    for item in tree.children(list) {
        keyed.push((sort_key(tree, item, item_shape), item));
    }
    sort_by(&mut keyed, |(first, _), (second, _)| first.cmp(second));
    let items = Vec::from_iter(keyed.iter().map(|(_, item)| *item));
    tree.add_array(&items)
}

fn sort_key(tree: &Tree, node: Node, shape: &'static Shape) -> SortKey {
    if node == Node::Null {
        return SortKey::Null;
    }
    let text = tree.scalar(node).unwrap_or_default();
    match shape.present() {
        Shape::Integer(_) if let Some(number) = Exact::of(text) => SortKey::Number(number),
        Shape::Choice { names, .. } => SortKey::Variant(
            names.iter().position(|name| name.answers_to(text)).unwrap_or_default(),
        ),
        Shape::String(_) => SortKey::Text(text.to_owned()),
        Shape::List { item, .. } => {
            SortKey::Parts(tree.children(node).map(|child| sort_key(tree, child, item)).collect())
        }
        Shape::Object(fields) => {
            let mut parts = Vec::new();
            for field in *fields {
                let value =
                    if field.flattened { Some(node) } else { tree.get(node, field.key.raw) };
                parts.push(sort_key(tree, value.unwrap_or(Node::Null), field.shape));
            }
            SortKey::Parts(parts)
        }
        _ => SortKey::Text(tree.canonical(node)),
    }
}
