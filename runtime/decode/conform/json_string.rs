//! Conforms a field with `#[deepseek(json_string)]`: a string that holds JSON.
//!
//! The string goes in, and a [`Node::Embedded`] comes out, which serde reads as the value inside.
//! No schema says what that value should be, so only its escapes are repaired.

use super::escapes;
use super::mismatch::mismatch;
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::decode::syntax;
use crate::json::Node;
use crate::outcome::Repair;
use crate::schema::format::Syntax;

/// Reads the JSON in `node`. `syntax` checks that it is strict, and that it fits the field's type.
pub(super) fn json_string(state: &mut DecodeState, syntax: &Syntax, node: Node) -> Option<Node> {
    let text = json_text(state, node)?;
    match parse(state, syntax, &text) {
        Ok(value) => Some(state.tree.add_embedded(&text, value)),
        Err(reason) => {
            let message = mismatch(syntax.format.words(), &state.tree, node);
            state.problems.report(&format!("{message} ({reason})"));
            // Left as it is, a snapshot would take the string itself for the value.
            Some(Node::Null)
        }
    }
}

/// The JSON that `node` stands for.
fn json_text(state: &mut DecodeState, node: Node) -> Option<String> {
    // Serde wrote the value itself, which may well be a string or null.
    if state.options.kind == TextKind::Serialized {
        return Some(state.tree.json(node));
    }
    if let Some(text) = state.tree.string(node) {
        return Some(text.to_owned());
    }

    // The model wrote the JSON without the string around it. Null more likely means "no answer".
    if node == Node::Null || !state.repairs.permit(Repair::Unquoted) {
        return None;
    }
    Some(state.tree.json(node))
}

/// The value of `text` as a node, or why it is not valid.
fn parse(state: &mut DecodeState, syntax: &Syntax, text: &str) -> Result<Node, String> {
    (syntax.read)(text).map_err(|error| error.reason().unwrap_or_default().to_owned())?;

    // Serde has read the text, so only its depth within the whole reply can be at fault here.
    let depth = state.problems.path().len();
    let Ok(parsed) = syntax::parse_whole(text, &mut state.tree, depth) else {
        return Err("it nests too deeply".to_owned());
    };
    let has_escapes = text.contains('\\');
    let value = if has_escapes { escapes::mend_all(state, parsed.node) } else { parsed.node };

    // Serde would keep the last value of a repeated key, and drop the others unseen.
    if state.tree.repeats_a_key(value) {
        return Err("it has a key twice".to_owned());
    }
    state.tree.forbid_rounding(value);
    Ok(value)
}
