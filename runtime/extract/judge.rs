//! Finds the payload of a reply, and hands it to the decoder.

use super::echo::{ECHO, is_echo};
use super::prompt::Setup;
use crate::decode::{DecodeOptions, Decoded, decode};
use crate::outcome::Verdict;
use crate::protocol::{Reply, ToolCall};
use crate::quote::Source;
use crate::schema::Root;
use crate::turn::Turn;
use crate::{FinishReason, Mode, Problem, Repair};

impl Setup {
    pub(super) fn context<'a>(&'a self, source: &'a Source) -> DecodeOptions<'a> {
        DecodeOptions {
            choices: &self.options.choices,
            allow_repairs: self.options.repairs,
            ..DecodeOptions::new(source)
        }
    }

    /// The value in the calls, else in the content, else in a reasoning field that is nothing but one.
    pub(super) fn read<'a>(&self, reply: &'a Reply, source: &Source) -> Decoded<'a> {
        let (root, message, mut context) = (self.root, &reply.message, self.context(source));
        for ToolCall { name, .. } in &message.calls {
            match name.as_str() {
                name if name.is_empty() || name == root.tool => {}
                name if root.is_named(name) => context.applied_repairs.add(Repair::Case),
                name => return refusal(&root.wrong_tool(name)),
            }
        }
        let mut texts: Vec<_> = message.calls.iter().map(ToolCall::json).collect();
        let uncalled = self.mode == Mode::Tool && texts.is_empty();
        let mut decoded = if texts.is_empty() && message.content.trim().is_empty() {
            in_reasoning(root, reply, context).unwrap_or_else(|| refusal("the reply is empty"))
        } else {
            texts.extend(texts.is_empty().then_some(message.content.as_str()));
            if uncalled {
                context.applied_repairs.add(Repair::InContent);
            }
            decode(root, &texts, &context)
        };
        if uncalled && decoded.verdict.value.is_none() {
            let problem = Problem::whole(&format!("no call was made; call `{}`", root.tool));
            decoded.verdict.problems.insert(0, problem);
        }
        decoded
    }

    /// Turns down a value that only repeats the prompt's example.
    pub(super) fn unless_echo<'a>(
        &self,
        read: Decoded<'a>,
        from: &Source,
        turn: &Turn,
    ) -> Decoded<'a> {
        let mut problems = turn.attempts.iter().flat_map(|attempt| &attempt.problems);
        let warned = problems.any(|problem| problem.message == ECHO);
        let shown = self.prefix().ok().and_then(|prefix| prefix.shown.as_ref());
        let echoes = |(node, example)| is_echo(&read.tree, node, example, &from.text, warned);
        if read.verdict.value.zip(shown).is_some_and(echoes) { refusal(ECHO) } else { read }
    }
}

fn refusal(why: &str) -> Decoded<'static> {
    Decoded::unread(Verdict::refusal(why))
}

/// Reasoning that says anything else, or that was cut off, may hold only a draft.
fn in_reasoning<'a>(
    root: &Root,
    reply: &'a Reply,
    mut context: DecodeOptions,
) -> Option<Decoded<'a>> {
    let finished = matches!(reply.finish, FinishReason::Stop | FinishReason::ToolCalls);
    let reasoning = reply.message.reasoning.as_deref().filter(|_| finished)?;
    context.applied_repairs.add(Repair::InReasoning);
    let decoded = decode(root, &[reasoning], &context);
    let alone =
        ![Repair::Prose, Repair::Think].iter().any(|repair| decoded.verdict.repairs.has(*repair));
    (alone && decoded.verdict.value.is_some()).then_some(decoded)
}
