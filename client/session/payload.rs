//! Finds the part of a reply that should hold an extraction's value, and decodes it.
//!
//! Models do not always answer where they were asked to. So the value is taken from the calls if
//! there are any, else from the content, and else from the reasoning.

use deepseek_typed_runtime::{DecodeOptions, Decoded, Problem, Repair, Root, decode};

use super::prompt::Mode;
use crate::outcome::FinishReason;
use crate::protocol::{Reply, ToolCall};

pub(super) fn decode_reply<'a>(
    reply: &'a Reply,
    root: &Root,
    mode: Mode,
    mut options: DecodeOptions,
) -> Decoded<'a> {
    let message = &reply.message;
    if !message.calls.is_empty() {
        return decode_calls(&message.calls, root, options);
    }

    let mut decoded = if message.content.trim().is_empty() {
        decode_reasoning(reply, root, options).unwrap_or_else(|| rejected("the reply is empty"))
    } else {
        if mode == Mode::Tool {
            options.applied_repairs.add(Repair::InContent);
        }
        decode(root, &[&message.content], &options)
    };

    if mode == Mode::Tool && decoded.verdict.value.is_none() {
        let problem = Problem::whole(&format!("no call was made; call `{}`", root.tool));
        decoded.verdict.problems.insert(0, problem);
    }
    decoded
}

/// Every call must be of the root's tool, and all must have the same value.
fn decode_calls<'a>(calls: &'a [ToolCall], root: &Root, mut options: DecodeOptions) -> Decoded<'a> {
    for call in calls {
        // A call without a name can only mean the one tool that was offered.
        if call.name.is_empty() || call.name == root.tool {
            continue;
        }
        if !root.is_named(&call.name) {
            return rejected(&root.wrong_tool(&call.name));
        }
        options.applied_repairs.add(Repair::Case);
    }
    let arguments: Vec<&str> = calls.iter().map(ToolCall::json).collect();
    decode(root, &arguments, &options)
}

/// The value in a reasoning field that holds nothing else. Reasoning that says more, or that was
/// cut off, may hold only a draft.
fn decode_reasoning<'a>(
    reply: &'a Reply,
    root: &Root,
    mut options: DecodeOptions,
) -> Option<Decoded<'a>> {
    if !matches!(reply.finish, FinishReason::Stop | FinishReason::ToolCalls) {
        return None;
    }
    let reasoning = reply.message.reasoning.as_deref()?;

    options.applied_repairs.add(Repair::InReasoning);
    let decoded = decode(root, &[reasoning], &options);

    let repairs = decoded.verdict.repairs;
    let says_more = repairs.has(Repair::Prose) || repairs.has(Repair::Think);
    if says_more || decoded.verdict.value.is_none() {
        return None;
    }
    Some(decoded)
}

fn rejected(message: &str) -> Decoded<'static> {
    Decoded::unread(Problem::whole(message))
}
