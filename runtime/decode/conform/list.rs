//! Finds the items of a value that should be a list, and puts the conformed list together.

use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::{ByteRange, Node, Segment, Tree};
use crate::lean::Set;
use crate::outcome::Repair;
use crate::schema::names;
use crate::schema::shape::{Shape, Tagging};

/// The items of `node`, if it is a list or has one reading as a list.
pub(super) fn items_of(
    state: &mut DecodeState,
    item_shape: &'static Shape,
    node: Node,
) -> Option<ByteRange> {
    let node = state.embedded_json_or_self(node);
    let list = match node {
        Node::Array(_) => node,
        Node::Object(_) if item_shape.is_entry() => entries_of_object(state, node)?,
        _ => list_of_one(state, item_shape, node)?,
    };
    list.items()
}

/// Reads `{"a": 1}` as the entries of a map. Serde writes a map that way, and models often do.
fn entries_of_object(state: &mut DecodeState, object: Node) -> Option<Node> {
    if state.options.kind != TextKind::Serialized {
        // {"key": "a", "value": 1} may be one entry, or a map of two.
        let members = state.tree.members_of(object);
        let has_key =
            |key| members.iter().any(|member| names::alike(state.tree.text(member.key), key));
        let may_be_entry = has_key("key") && (has_key("value") || members.len() == 1);
        if may_be_entry || !state.repairs.permit(Repair::MapAsObject) {
            return None;
        }
    }
    Some(state.tree.add_entries(object))
}

/// Puts an item that was given without its list into one.
fn list_of_one(state: &mut DecodeState, item_shape: &'static Shape, item: Node) -> Option<Node> {
    // For a list of lists, `[1, 2]` may be one inner list or two.
    let is_inner_list = matches!(state.problems.path().last(), Some(Segment::Index(_)));
    if is_inner_list {
        return None;
    }
    if !is_exactly_one(&state.tree, item_shape, item) || !state.repairs.permit(Repair::LoneItem) {
        return None;
    }
    Some(state.tree.add_array(&[item]))
}

/// Whether `node` is one item, and can mean neither "none" nor "several". Free text can mean both,
/// as `"n/a"` and `"red, blue"` do.
fn is_exactly_one(tree: &Tree, item_shape: &'static Shape, node: Node) -> bool {
    match (item_shape.present(), node) {
        (Shape::Union { tagging: Tagging::Untagged, .. }, _) => false,
        // {"name": "bolt"}, but not {"name": null}
        (Shape::Object(_) | Shape::Union { .. }, _) => tree.members_of(node).iter().any(|member| {
            member.value != Node::Null && names::has_key(item_shape, tree.text(member.key))
        }),
        // 7, but not 0 or -1
        (Shape::Integer(_) | Shape::Float { .. }, Node::Number(digits)) => {
            tree.text(digits).parse().is_ok_and(|number: f64| number > 0.0)
        }
        // "high", but not "none"
        (Shape::Choice { names, .. }, Node::String(name)) => {
            let name = tree.text(name);
            names::find_variant(names, name).is_some() && !names::alike(name, "none")
        }
        _ => false,
    }
}

/// A list whose items are being conformed. It is copied only if one of them changes.
pub(super) struct ListBuilder {
    written: ByteRange,
    copy: Option<Vec<Node>>,
}

impl ListBuilder {
    pub(super) fn new(written: ByteRange) -> Self {
        Self { written, copy: None }
    }

    pub(super) fn replace(&mut self, tree: &Tree, index: usize, item: Node) {
        self.items_mut(tree)[index] = item;
    }

    /// Keeps the first of equal items, as a set does.
    pub(super) fn remove_duplicates(&mut self, state: &mut DecodeState) {
        let mut seen = Set::default();
        self.items_mut(&state.tree).retain(|item| seen.insert(state.tree.canonical(*item)));

        let had_duplicates = seen.len() < self.written.len();
        if had_duplicates && !state.repairs.permit(Repair::Repeated) {
            state.problems.report("expected no duplicates");
        }
    }

    pub(super) fn finish(self, tree: &mut Tree) -> Node {
        match self.copy {
            Some(items) => tree.add_array(&items),
            None => Node::Array(self.written),
        }
    }

    fn items_mut(&mut self, tree: &Tree) -> &mut Vec<Node> {
        self.copy.get_or_insert_with(|| tree.items(self.written).to_vec())
    }
}
