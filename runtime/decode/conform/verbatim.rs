//! Enforces `#[deepseek(verbatim)]`: a string or a number must occur in the text that it is from.

use super::mismatch::mismatch;
use crate::decode::state::DecodeState;
use crate::json::Node;
use crate::quote::Source;
use crate::schema::format::Format;
use crate::schema::shape::Shape;

/// Logs a problem unless `node` occurs in `cited_quote`, which is the quote of the `Cited` around
/// it. A value outside any `Cited` must occur in the input.
pub(super) fn check(
    state: &mut DecodeState,
    shape: &'static Shape,
    node: Node,
    cited_quote: Option<&Source>,
) {
    let Some(text) = state.tree.scalar(node) else {
        return;
    };
    let source = cited_quote.unwrap_or(state.options.source);
    let is_number = matches!(node, Node::Number(_)) || shape.present().is(Format::Decimal);
    let occurs = if is_number { source.may_hold_number(text) } else { source.may_hold(text) };
    if occurs {
        return;
    }

    let expected = if is_number { "a number that stands in" } else { "words copied verbatim from" };
    if cited_quote.is_some() {
        let message = mismatch(&format!("{expected} the quote"), &state.tree, node);
        state.problems.report(&message);
    } else {
        let message = mismatch(&format!("{expected} the text"), &state.tree, node);
        state.problems.report_absent_from_input(&message);
    }
}
