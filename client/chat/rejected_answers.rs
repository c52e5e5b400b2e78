//! Finds the typed answers that were rejected in the current turn, which the next one is held to.
//!
//! They are read from the history each time. So they still count after a tool call in between,
//! after `StepLimit`, and in a chat that was resumed.

use deepseek_typed_runtime::{DecodeOptions, Path, decode, names};

use super::goal::TypedAnswer;
use crate::outcome::Verdict;
use crate::protocol::{Assistant, Message, ToolCall};
use crate::revise::{Baselines, RejectedAnswer};

/// `has_checks` says whether the caller has checks for this type of answer.
pub(super) fn baselines_in<A>(
    turn: &[Message],
    answer: &TypedAnswer<A>,
    has_checks: bool,
    options: DecodeOptions,
) -> Baselines {
    let root = &answer.tool.root;
    let mut baselines = Baselines::new(root);

    for (index, message) in turn.iter().enumerate() {
        let Message::Assistant(reply) = message else {
            continue;
        };
        let texts = answer_texts(reply, &answer.tool_name);
        let mut responses = turn[index + 1..].iter().take_while(|later| !later.is_assistant());
        if texts.is_empty() || !responses.any(|later| later.correction_text().is_some()) {
            continue;
        }

        let decoded = decode(root, &texts, &options);
        let built: Verdict<A> = decoded.build(answer.deserialize);
        let objection = match (decoded.verdict.value, built.problems.last()) {
            // A tool may since have shown any part of the answer to be wrong.
            _ if turn[index..].iter().any(is_tool_result) => Some(Path::default()),
            (Some(_), Some(problem_of_serde)) => Some(problem_of_serde.location.clone()),
            // The checks are not run again. They are the likely cause, if there are any.
            (Some(_), None) if has_checks => Some(Path::default()),
            _ => None,
        };
        baselines.add(RejectedAnswer { decoded: &decoded, patch: None, objection, options });
    }
    baselines
}

/// The parts of `reply` that are meant as the answer.
fn answer_texts<'a>(reply: &'a Assistant, answer_tool: &str) -> Vec<&'a str> {
    if reply.calls.is_empty() {
        return vec![&reply.content];
    }
    // An answer beside other calls was only a guess at their results.
    if !reply.calls.iter().all(|call| names::alike(answer_tool, &call.name)) {
        return Vec::new();
    }
    reply.calls.iter().map(ToolCall::json).collect()
}

pub(super) fn is_tool_result(message: &Message) -> bool {
    message.call_id().is_some() && message.correction_text().is_none()
}
