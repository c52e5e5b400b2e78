//! Rules out a reply by how it ended, before anything in it is read.

use crate::outcome::{ErrorKind, FinishReason, Verdict};
use crate::protocol::{Assistant, Reply};

/// The verdict on a reply that was refused, filtered or cut off. `None` if it may be read.
pub(super) fn check_finish_reason<V>(reply: &Reply) -> Option<Verdict<V>> {
    let refusal = reply.refusal.trim();
    if !refusal.is_empty() {
        return Some(Verdict::fail(ErrorKind::Filtered, &format!("the model refused: {refusal}")));
    }
    match reply.finish {
        FinishReason::ContentFilter => {
            let message = "the service's content filter stopped the reply";
            Some(Verdict::fail(ErrorKind::Filtered, message))
        }
        FinishReason::Length if !ran_out_on_white_space(&reply.message) => {
            let message = "the reply was cut off at `max_tokens`; raise it, or ask for less";
            Some(Verdict::fail(ErrorKind::Truncated, message))
        }
        _ => None,
    }
}

/// Whether white space, and not the answer, used up `max_tokens`. In JSON Output, DeepSeek
/// sometimes writes blank lines without end. A higher limit would only buy more of them.
fn ran_out_on_white_space(message: &Assistant) -> bool {
    if message.ran_away() {
        return true;
    }
    let has_reasoning = message.reasoning.as_ref().is_some_and(|text| !text.is_empty());
    let is_all_blank = !message.content.is_empty() && message.content.trim().is_empty();
    is_all_blank && message.calls.is_empty() && !has_reasoning
}
