//! Mends the strings that have a backslash too many or too few, as the input shows.

use crate::decode::artefact::Artefact;
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::{ByteRange, Node};
use crate::outcome::Repair;
use crate::source::Escapes;

/// The text that was meant at `span`. If that is unclear, or repairs are off, a problem is logged.
pub(super) fn mend(state: &mut DecodeState, span: ByteRange) -> Option<ByteRange> {
    if state.options.kind == TextKind::Serialized {
        return Some(span);
    }
    match state.options.source.check_escapes(state.tree.text(span)) {
        Escapes::AsMeant => Some(span),
        Escapes::Mended(text) if state.repairs.permit(Repair::Escapes) => {
            Some(state.tree.add_text(&text))
        }
        Escapes::Mended(_) | Escapes::Unclear => {
            state.problems.report(Artefact::WrongEscapes.message());
            None
        }
    }
}

/// [Mends](mend) each key and string in a value that no shape describes.
pub(super) fn mend_all(state: &mut DecodeState, node: Node) -> Node {
    match node {
        Node::String(span) => Node::String(mend(state, span).unwrap_or(span)),
        Node::Array(written) => {
            let mut items = state.tree.items(written).to_vec();
            for item in &mut items {
                *item = mend_all(state, *item);
            }
            state.tree.add_array(&items)
        }
        Node::Object(written) => {
            let mut members = state.tree.members(written).to_vec();
            for member in &mut members {
                member.key = mend(state, member.key).unwrap_or(member.key);
                member.value = mend_all(state, member.value);
            }
            state.tree.add_object(&members)
        }
        _ => node,
    }
}
