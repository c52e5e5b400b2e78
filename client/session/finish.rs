//! Rules out a reply by how it ended, before anything in it is read.

use std::convert::Infallible;

use super::repetition::{Repetition, cut_last_text};
use crate::outcome::{ErrorKind, FinishReason, Verdict};
use crate::protocol::{Assistant, Message, Reply};

const LOOP: &str = "the reply got stuck in a loop, and repeated the same text until it was cut \
                    off; write each item once, and then stop";

/// The verdict on a reply to `conversation` that was refused, filtered or cut off. `None` if it may
/// be read.
pub(super) fn check_finish_reason(
    reply: &Reply,
    conversation: &[Message],
) -> Option<Verdict<Infallible>> {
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
            if Repetition::ending(&reply.message).is_some_and(|run| !run.is_in(conversation)) {
                return Some(Verdict::reject(LOOP));
            }
            let message = "the reply was cut off at `max_tokens`; raise it, or ask for less";
            Some(Verdict::fail(ErrorKind::Truncated, message))
        }
        _ => None,
    }
}

/// Cuts a rejected reply back to the first round of its loop, and says whether it had one.
pub(super) fn trim_loop(reply: &mut Reply) -> bool {
    if reply.finish != FinishReason::Length || ran_out_on_white_space(&reply.message) {
        return false;
    }
    let Some(repetition) = Repetition::ending(&reply.message) else {
        return false;
    };
    let end = repetition.end_of_first_round();
    cut_last_text(&mut reply.message, end);
    true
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
