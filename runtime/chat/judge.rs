//! Decides what one reply in a chat amounts to.

use serde::de::DeserializeOwned;

use super::Chat;
use crate::attempt::excerpt;
use crate::decode::leak::{self, Leak};
use crate::decode::{Decoder, Source, names};
use crate::schema::{Root, Schema, Tool};
use crate::tree::{Refusal, Subtree};
use crate::turn::{self, Verdict};
use crate::wire::{Assistant, Function, Reply, ToolCall};
use crate::{FinishReason, Repair, Toolset};

/// The kind of answer that ends a turn.
pub(super) enum Goal<A> {
    Text(fn(String) -> A),
    Typed(AnswerTool<A>),
}

/// A typed answer comes through one more tool, since strict tools cannot go with `response_format`.
pub(super) struct AnswerTool<A> {
    pub name: String,
    description: String,
    pub tool: &'static Tool,
    deserialize: fn(Subtree) -> Result<A, Refusal>,
}

impl Goal<String> {
    pub(super) const TEXT: Self = Self::Text(|text| text);
}

impl<A: Schema + DeserializeOwned> Goal<A> {
    pub(super) fn typed(beside: &[Tool]) -> Self {
        let tool = &const { Tool::of::<A>() };
        let taken = |name: &String| beside.iter().any(|other| names::alike(other.root.tool, name));
        let mut names = [tool.root.tool.to_owned()]
            .into_iter()
            .chain((1..).map(|serial| format!("final_answer_{serial}")));
        Self::Typed(AnswerTool {
            name: names.find(|name| !taken(name)).unwrap_or_default(),
            description: format!("Gives the final answer. {}", tool.root.doc.raw)
                .trim_end()
                .to_owned(),
            tool,
            deserialize: |value| A::deserialize(value),
        })
    }
}

impl<A> Goal<A> {
    pub(super) fn answer_tool(&self) -> Option<&AnswerTool<A>> {
        if let Self::Typed(answer) = self { Some(answer) } else { None }
    }
}

impl<A> AnswerTool<A> {
    pub(super) fn function(&self) -> Function<'_> {
        Function { name: &self.name, description: &self.description, tool: self.tool }
    }
}

/// What a reply holds.
pub(super) struct Finding<T, A> {
    /// For each call in order, the arguments for the caller or the result that it gets at once.
    pub calls: Vec<Result<T, String>>,
    pub answer: Option<A>,
}

impl<T: Toolset> Chat<T> {
    fn decode<V>(
        &self,
        root: &Root,
        texts: &[&str],
        source: &Source,
        build: impl FnOnce(Subtree) -> Result<V, Refusal>,
    ) -> (Option<V>, Verdict) {
        let mut decoder = Decoder::new(root, source, !self.options.exact);
        let value = decoder.read(texts).and_then(|node| decoder.build(node, build));
        // Whatever is wrong with one call, the model is told and the chat goes on.
        (value, Verdict { fatal: None, ..Verdict::of(decoder) })
    }

    /// The index of the tool that `name` means.
    fn tool_index(&self, name: &str) -> Option<usize> {
        let tools = || T::TOOLS.iter().map(|tool| tool.root.tool).enumerate();
        let mut near = tools().filter(|(_, tool)| !self.options.exact && names::alike(tool, name));
        let found = tools()
            .find(|(_, tool)| *tool == name)
            .or_else(|| near.next().filter(|_| near.next().is_none()));
        found.map(|(index, _)| index)
    }

    pub(super) fn decode_call(&self, call: &ToolCall, source: &Source) -> (Option<T>, Verdict) {
        let Some(index) = self.tool_index(&call.name) else {
            let known: Vec<_> = T::TOOLS.iter().map(|tool| tool.root.tool).collect();
            let known = if known.is_empty() {
                String::new()
            } else {
                format!("; the tools are {}", known.join(", "))
            };
            return (
                None,
                Verdict::refusal(&format!("there is no tool `{}`{known}", excerpt(&call.name, 64))),
            );
        };
        let root = &T::TOOLS[index].root;
        let (args, mut verdict) =
            self.decode(root, &[call.json()], source, |arguments| T::call(index, arguments));
        if call.name != root.tool {
            verdict.repairs.add(Repair::Case);
        }
        (args, verdict)
    }

    /// The calls that a reply without any has in its text.
    fn leak<A>(&self, reply: &Assistant, goal: &Goal<A>) -> Leak {
        let names: Vec<_> = T::TOOLS
            .iter()
            .map(|tool| tool.root.tool)
            .chain(goal.answer_tool().map(|answer| &*answer.name))
            .collect();
        if names.is_empty() || !reply.calls.is_empty() {
            Leak::None
        } else {
            leak::find(leak::past_reasoning(&reply.content), &names)
        }
    }

    /// Where the caller opted in, turns calls written as text into real ones. Says whether it did.
    pub(super) fn adopt_leaked_calls<A>(&self, reply: &mut Reply, goal: &Goal<A>) -> bool {
        let wanted = self.run_leaked_calls
            && !matches!(reply.finish, FinishReason::Length | FinishReason::ContentFilter);
        let Some(Leak::Calls(calls)) = wanted.then(|| self.leak(&reply.message, goal)) else {
            return false;
        };
        let calls = calls.into_iter().map(|(name, arguments)| ToolCall {
            name,
            arguments,
            ..ToolCall::default()
        });
        let message = &mut reply.message;
        (message.content, message.items, message.calls) =
            (String::new(), Vec::new(), calls.collect());
        true
    }

    pub(super) fn judge<A>(
        &self,
        reply: &Reply,
        goal: &Goal<A>,
        finding: &mut Finding<T, A>,
    ) -> Verdict {
        let source = turn::source(self.history.messages());
        if reply.finish == FinishReason::Length {
            return Verdict::refusal("the reply ran on in white space until it was cut off");
        }
        if !reply.message.calls.is_empty() {
            return self.judge_calls(&reply.message.calls, goal, &source, finding);
        }
        let text = leak::past_reasoning(&reply.message.content);
        if text.trim().is_empty() {
            return Verdict::refusal("the reply is empty");
        }
        if !matches!(self.leak(&reply.message, goal), Leak::None) {
            return Verdict::refusal(
                "a tool call written as text is not run; make a real call, or answer without its markup",
            );
        }
        if let Some(verdict) = self.missing_call() {
            return verdict;
        }
        let answer = match goal {
            Goal::Typed(answer) => answer,
            Goal::Text(wrap) => {
                finding.answer = Some(wrap(text.to_owned()));
                return Verdict { usable: true, ..Verdict::default() };
            }
        };
        // A reply that is nothing but the value needs no second request.
        let (value, mut verdict) =
            self.decode(&answer.tool.root, &[text], &source, answer.deserialize);
        if value.is_none() || verdict.repairs.has(Repair::Prose) || self.options.exact {
            return Verdict::refusal(&format!(
                "give the final answer by calling `{}`",
                answer.name
            ));
        }
        verdict.repairs.add(Repair::InContent);
        finding.answer = value;
        verdict
    }

    fn missing_call(&self) -> Option<Verdict> {
        let missing = self.require_call && !self.called && !T::TOOLS.is_empty();
        missing.then(|| Verdict::refusal("no tool was called; call one before you answer"))
    }

    fn judge_calls<A>(
        &self,
        calls: &[ToolCall],
        goal: &Goal<A>,
        source: &Source,
        finding: &mut Finding<T, A>,
    ) -> Verdict {
        let answer_tool = |call: &ToolCall| {
            goal.answer_tool().filter(|answer| names::alike(&answer.name, &call.name))
        };
        if let Some(answer) =
            answer_tool(&calls[0]).filter(|_| calls.iter().all(|call| answer_tool(call).is_some()))
        {
            let texts: Vec<_> = calls.iter().map(ToolCall::json).collect();
            let verdict;
            (finding.answer, verdict) = match self.missing_call() {
                Some(verdict) => (None, verdict),
                None => self.decode(&answer.tool.root, &texts, source, answer.deserialize),
            };
            if verdict.usable {
                finding.calls = calls.iter().map(|_| Err("Received.".to_owned())).collect();
            }
            return verdict;
        }
        let mut all = Verdict::default();
        for call in calls {
            let (args, verdict) = match answer_tool(call) {
                Some(_) => (
                    None,
                    Verdict::refusal(
                        "give the final answer alone, once the other calls have their results",
                    ),
                ),
                None => self.decode_call(call, source),
            };
            all.usable |= args.is_some();
            all.repairs.join(verdict.repairs);
            finding.calls.push(args.ok_or_else(|| turn::correction(&verdict.problems, 0)));
            all.problems.extend(verdict.problems);
        }
        all
    }
}
