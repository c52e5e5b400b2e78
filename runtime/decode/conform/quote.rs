//! Conforms a `Quote`: finds the model's words in the input, and puts the input's own in their place.

use super::mismatch::mismatch;
use super::scalar;
use crate::decode::limits::MAX_QUOTED_BYTES;
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::{self, Node, Segment};
use crate::outcome::ErrorKind;

/// Finds the quotes of one reply.
#[derive(Default)]
pub(super) struct QuoteFinder {
    /// How many bytes the quotes so far have taken from the input.
    quoted_bytes: usize,
}

impl QuoteFinder {
    /// The quote for the string `node`, or `None` if it is no string or the input does not have it.
    pub(super) fn find(&mut self, state: &mut DecodeState, node: Node) -> Option<Node> {
        let words = written_words(state, node)?;
        let words = state.tree.string(words)?;

        let Some(quote) = state.options.source.quote(words, field_path(state.problems.path()))
        else {
            let message = mismatch("words copied verbatim from the text", &state.tree, node);
            state.problems.report_absent_from_input(&message);
            return None;
        };

        self.quoted_bytes += quote.text().len();
        if self.quoted_bytes > MAX_QUOTED_BYTES {
            state.problems.give_up(ErrorKind::TooLarge, "the quotes take over 64 MiB");
            return None;
        }
        let stored = serde_json::to_string(&quote).ok()?;
        Some(state.tree.add_quote(quote.text(), &stored))
    }
}

/// The string that `node` gives for a quote, if it has no problem as a plain string.
fn written_words(state: &mut DecodeState, node: Node) -> Option<Node> {
    // Serde writes a quote as an object, with its words under `text`.
    let node = match state.options.kind {
        TextKind::Serialized => state.tree.get(node, "text").unwrap_or(node),
        _ => node,
    };
    let start = state.problems.checkpoint();
    let words = scalar::string(state, None, node)?;
    state.problems.is_sound_since(start).then_some(words)
}

/// `path` without its indices, which is the same for one field in every item of a list.
fn field_path(path: &[Segment]) -> String {
    json::path(path.iter().copied().filter(|segment| matches!(segment, Segment::Key(_))))
}
