//! Turns a conformed list of `{"key": .., "value": ..}` entries into a map for serde.
//!
//! Serde keeps the last value of a repeated key and drops the others without a word. So a repeated
//! key is reported here.

use std::collections::HashSet;

use super::object::KEY_GIVEN_TWICE;
use crate::decode::state::DecodeState;
use crate::json::{Node, Segment};
use crate::schema::format::Format;
use crate::schema::shape::Shape;

pub(super) fn from_entries(
    state: &mut DecodeState,
    entry_shape: &'static Shape,
    list: Node,
) -> Option<Node> {
    let entries = list.items()?;
    let key_shape = entry_shape.parts().first()?.shape;
    // `Uuid`, `IpAddr` and the like read either letter case as one value.
    let ignores_case =
        matches!(key_shape.bare(), Shape::String(Some(syntax)) if syntax.format != Format::Char);

    let mut seen = HashSet::new();
    for (index, entry) in state.tree.items(entries).iter().enumerate() {
        let key = state.tree.json(state.tree.get(*entry, "key").unwrap_or(Node::Null));
        let identity = if ignores_case { key.to_lowercase() } else { key };
        if !seen.insert(identity) {
            let subpath = [Segment::Index(index), Segment::Key("key")];
            state.problems.report_under(subpath, KEY_GIVEN_TWICE);
        }
    }
    Some(Node::Entries(entries))
}
