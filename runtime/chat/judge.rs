//! Decides what one reply in a chat amounts to.

use serde::de::DeserializeOwned;

use super::Chat;
use crate::attempt::excerpt;
use crate::decode::locate::chat::{Leak, leak, past_reasoning};
use crate::decode::{Context, decode, names};
use crate::quote::Source;
use crate::schema::{Root, Schema, Tool};
use crate::tree::{Refusal, Subtree};
use crate::turn;
use crate::verdict::Verdict;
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

/// What a reply holds that the chat can go on with.
pub(super) enum Finding<T, A> {
    /// For each call in order, the arguments for the caller or the correction that it gets at once.
    Calls(Vec<Result<T, String>>),
    Answer(A),
}

impl<T: Toolset> Chat<T> {
    fn decode<V>(
        &self,
        root: &Root,
        texts: &[&str],
        source: &Source,
        build: impl FnOnce(Subtree) -> Result<V, Refusal>,
    ) -> Verdict<V> {
        let verdict = decode(root, texts, &Context::new(source, self.options.repairs)).build(build);
        // Whatever is wrong with one call, the model is told and the chat goes on.
        Verdict { fatal: None, ..verdict }
    }

    /// The index of the tool that `name` means.
    fn tool_index(&self, name: &str) -> Option<usize> {
        let tools = || T::__TOOLS.iter().map(|tool| tool.root.tool).enumerate();
        let mut near = tools().filter(|(_, tool)| self.options.repairs && names::alike(tool, name));
        let found = tools()
            .find(|(_, tool)| *tool == name)
            .or_else(|| near.next().filter(|_| near.next().is_none()));
        found.map(|(index, _)| index)
    }

    pub(super) fn decode_call(&self, call: &ToolCall, source: &Source) -> Verdict<T> {
        let Some(index) = self.tool_index(&call.name) else {
            let known: Vec<_> = T::__TOOLS.iter().map(|tool| tool.root.tool).collect();
            let lead = if known.is_empty() { "" } else { "; the tools are " };
            let name = excerpt(&call.name, 64);
            return Verdict::refusal(&format!(
                "there is no tool `{name}`{lead}{}",
                known.join(", ")
            ));
        };
        let root = &T::__TOOLS[index].root;
        let mut verdict =
            self.decode(root, &[call.json()], source, |arguments| T::__call(index, arguments));
        if call.name != root.tool {
            verdict.repairs.add(Repair::Case);
        }
        verdict
    }

    /// The calls that a reply without any has in its text.
    fn leak<A>(&self, reply: &Assistant, goal: &Goal<A>) -> Leak {
        let names: Vec<_> = T::__TOOLS
            .iter()
            .map(|tool| tool.root.tool)
            .chain(goal.answer_tool().map(|answer| &*answer.name))
            .collect();
        if names.is_empty() || !reply.calls.is_empty() {
            Leak::None
        } else {
            leak(past_reasoning(&reply.content), &names)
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

    pub(super) fn judge<A>(&self, reply: &Reply, goal: &Goal<A>) -> Verdict<Finding<T, A>> {
        let source = turn::source(self.history.messages());
        if reply.finish == FinishReason::Length {
            return Verdict::refusal("the reply ran on in white space until it was cut off");
        }
        if !reply.message.calls.is_empty() {
            return self.judge_calls(&reply.message.calls, goal, &source);
        }
        let text = past_reasoning(&reply.message.content);
        if text.trim().is_empty() {
            return Verdict::refusal("the reply is empty");
        }
        if !matches!(self.leak(&reply.message, goal), Leak::None) {
            return Verdict::refusal(
                "a tool call written as text is not run; make a real call, or answer without its markup",
            );
        }
        let verdict = self.missing_call().unwrap_or_else(|| match goal {
            Goal::Typed(answer) => self.in_content(answer, &reply.message.content, &source),
            Goal::Text(wrap) => Verdict::accept(wrap(text.to_owned())),
        });
        verdict.map(Finding::Answer)
    }

    /// A reply that is nothing but the value needs no second request.
    fn in_content<A>(&self, answer: &AnswerTool<A>, content: &str, source: &Source) -> Verdict<A> {
        let mut verdict = self.decode(&answer.tool.root, &[content], source, answer.deserialize);
        if verdict.value.is_none() || verdict.repairs.has(Repair::Prose) || !self.options.repairs {
            return Verdict::refusal(&format!(
                "give the final answer by calling `{}`",
                answer.name
            ));
        }
        verdict.repairs.add(Repair::InContent);
        verdict
    }

    fn missing_call<V>(&self) -> Option<Verdict<V>> {
        let missing = self.require_call && !self.called && !T::__TOOLS.is_empty();
        missing.then(|| Verdict::refusal("no tool was called; call one before you answer"))
    }

    fn judge_calls<A>(
        &self,
        calls: &[ToolCall],
        goal: &Goal<A>,
        source: &Source,
    ) -> Verdict<Finding<T, A>> {
        let answer_tool = |call: &ToolCall| {
            goal.answer_tool().filter(|answer| names::alike(&answer.name, &call.name))
        };
        if let Some(answer) =
            answer_tool(&calls[0]).filter(|_| calls.iter().all(|call| answer_tool(call).is_some()))
        {
            let texts: Vec<_> = calls.iter().map(ToolCall::json).collect();
            let decoded = || self.decode(&answer.tool.root, &texts, source, answer.deserialize);
            return self.missing_call().unwrap_or_else(decoded).map(Finding::Answer);
        }
        let (mut all, mut outcomes) = (Verdict::accept(()), Vec::new());
        for call in calls {
            let verdict = match answer_tool(call) {
                Some(_) => Verdict::refusal(
                    "give the final answer alone, once the other calls have their results",
                ),
                None => self.decode_call(call, source),
            };
            all.repairs.join(verdict.repairs);
            outcomes.push(verdict.value.ok_or_else(|| turn::correction(&verdict.problems, 0)));
            all.problems.extend(verdict.problems);
        }
        // A lone bad call is left to the turn, whose correction varies when it repeats.
        all.and_then(|()| {
            if let [Err(_)] = outcomes[..] { Err(Vec::new()) } else { Ok(Finding::Calls(outcomes)) }
        })
    }
}
