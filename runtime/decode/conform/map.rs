//! Turns a conformed list of `{"key": .., "value": ..}` entries into a map for serde.
//!
//! Serde keeps the last value of a repeated key and drops the others without a word. So a repeated
//! key is reported here. Keys are compared as JSON, and then also as Rust values where the derive
//! has supplied a way to.

use std::net::IpAddr;

use super::object::KEY_GIVEN_TWICE;
use crate::decode::state::DecodeState;
use crate::json::{ByteRange, Node, Segment, Tree};
use crate::lean::Set;
use crate::schema::format::Format;
use crate::schema::map_keys::KeyCheck;
use crate::schema::shape::Shape;

pub(super) fn from_entries(
    state: &mut DecodeState,
    entry_shape: &'static Shape,
    list: Node,
) -> Option<Node> {
    let entries = list.items()?;
    let key_shape = entry_shape.parts().first()?.shape;
    for key in keys_of(&state.tree, key_shape, entries) {
        if key.repeats_json {
            report_repeat(state, key.index);
        }
    }
    Some(Node::Entries(entries))
}

/// Reports each key that equals an earlier one as a Rust value, though its JSON differs.
pub(super) fn check_keys_as_values(
    state: &mut DecodeState,
    checks: &[KeyCheck],
    map_shape: &'static Shape,
    entries: ByteRange,
) {
    let Shape::List { item: Shape::Object([key, _]), .. } = map_shape.present() else {
        return;
    };
    let Some(check) = checks.iter().find(|check| check.key_id == key.shape.id()) else {
        return;
    };

    // Only a scalar is sure to be cheap for serde, even if it has not been conformed.
    let mut keys = keys_of(&state.tree, key.shape, entries);
    keys.retain(|key| !key.repeats_json && state.tree.scalar(key.node).is_some());

    let subtrees: Vec<_> = keys.iter().map(|key| state.tree.at(key.node)).collect();
    for repeat in (check.repeats)(&subtrees) {
        report_repeat(state, keys[repeat].index);
    }
}

struct Key {
    /// The place of its entry in the list.
    index: usize,
    node: Node,
    /// Whether its JSON alone shows that an earlier entry has the same key.
    repeats_json: bool,
}

fn keys_of(tree: &Tree, key_shape: &'static Shape, entries: ByteRange) -> Vec<Key> {
    let mut seen = Set::default();
    let mut keys = Vec::new();
    for (index, entry) in tree.items(entries).iter().enumerate() {
        if let Some(node) = tree.get(*entry, "key") {
            let repeats_json = !seen.insert(usual_spelling(tree, key_shape, node));
            keys.push(Key { index, node, repeats_json });
        }
    }
    keys
}

/// A text that is the same for the spellings of a key which its format is known to equate.
fn usual_spelling(tree: &Tree, key_shape: &'static Shape, key: Node) -> String {
    if let Shape::String(Some(syntax)) = key_shape.bare()
        && let Some(text) = tree.string(key)
    {
        match syntax.format {
            // In these, letter case has a meaning.
            Format::Char | Format::Uri | Format::Json => {}
            Format::Ip | Format::Ipv6 if let Ok(address) = text.parse::<IpAddr>() => {
                return address.to_string();
            }
            _ => return text.to_lowercase(),
        }
    }
    tree.json(key)
}

fn report_repeat(state: &mut DecodeState, index: usize) {
    state.problems.report_under([Segment::Index(index), Segment::Key("key")], KEY_GIVEN_TWICE);
}
