//! Finds the payload of a reply, and hands it to the decoder.

use super::echo::{ECHO, is_echo};
use super::prompt::Setup;
use crate::decode::{Context, Decoded, decode};
use crate::quote::Source;
use crate::schema::Root;
use crate::wire::{Reply, ToolCall};
use crate::{Attempt, FinishReason, Mode, Problem, Repair};

impl Setup {
    pub(super) fn context<'a>(&'a self, source: &'a Source) -> Context<'a> {
        Context { choices: &self.options.choices, ..Context::new(source, self.options.repairs) }
    }

    /// The value in the calls, else in the content, else in a reasoning field that is nothing but one.
    pub(super) fn read<'a>(&self, reply: &'a Reply, source: &Source) -> Decoded<'a> {
        let (root, message, mut context) = (self.root, &reply.message, self.context(source));
        for call in
            message.calls.iter().filter(|call| !call.name.is_empty() && call.name != root.tool)
        {
            if !root.is_named(&call.name) {
                return Decoded::refusal(&root.wrong_tool(&call.name));
            }
            context = context.after(Repair::Case);
        }
        if !message.calls.is_empty() {
            let texts: Vec<_> = message.calls.iter().map(ToolCall::json).collect();
            return decode(root, &texts, &context);
        }
        let by_call = self.mode == Mode::Tool;
        let mut decoded = match message.content.trim() {
            "" => in_reasoning(root, reply, context)
                .unwrap_or_else(|| Decoded::refusal("the reply is empty")),
            _ if by_call => decode(root, &[&message.content], &context.after(Repair::InContent)),
            _ => decode(root, &[&message.content], &context),
        };
        if by_call && decoded.verdict.value.is_none() {
            let problem = Problem::whole(&format!("no call was made; call `{}`", root.tool));
            decoded.verdict.problems.insert(0, problem);
        }
        decoded
    }

    /// Turns down a value that only repeats the prompt's example.
    pub(super) fn refuse_echo<'a>(
        &self,
        decoded: Decoded<'a>,
        input: &str,
        earlier: &[Attempt],
    ) -> Decoded<'a> {
        let warned = earlier
            .iter()
            .flat_map(|attempt| &attempt.problems)
            .any(|problem| problem.message == ECHO);
        match (decoded.verdict.value, self.prefix().ok().and_then(|prefix| prefix.shown.as_ref())) {
            (Some(node), Some(example)) if is_echo(&decoded.tree, node, example, input, warned) => {
                Decoded::refusal(ECHO)
            }
            _ => decoded,
        }
    }
}

/// Reasoning that says anything else, or that was cut off, may hold only a draft.
fn in_reasoning<'a>(root: &Root, reply: &'a Reply, context: Context) -> Option<Decoded<'a>> {
    let finished = matches!(reply.finish, FinishReason::Stop | FinishReason::ToolCalls);
    let reasoning = reply.message.reasoning.as_deref().filter(|_| finished)?;
    let decoded = decode(root, &[reasoning], &context.after(Repair::InReasoning));
    let alone =
        ![Repair::Prose, Repair::Think].iter().any(|repair| decoded.verdict.repairs.has(*repair));
    (alone && decoded.verdict.value.is_some()).then_some(decoded)
}
