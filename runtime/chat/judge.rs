//! Decides what one reply in a chat amounts to.

use serde::de::DeserializeOwned;

use super::Chat;
use super::history::{Entry, entries};
use crate::decode::locate::chat::{Leak, leak, past_reasoning};
use crate::decode::{DecodeOptions, Decoded, decode, untyped};
use crate::json::{DeserializeError, Subtree};
use crate::outcome::Verdict;
use crate::outcome::excerpt;
use crate::protocol::{Assistant, Options, Reply, ToolCall};
use crate::quote::Source;
use crate::schema::names;
use crate::schema::{Root, Schema, Tool};
use crate::session::toolset::Called;
use crate::{ErrorKind, FinishReason, Problem, RawCall, Repair, Toolset, turn};

const NO_OBJECT: &str = "expected one valid JSON object, with no key twice";
const EARLY: &str = "give the final answer alone, once the other calls have their results";

type Judged<T, A> = Verdict<Finding<T, A>>;

/// The kind of answer that ends a turn.
pub(super) enum Goal<A> {
    Text(fn(String) -> A),
    Typed(Typed<A>),
}

/// Strict tools cannot go with `response_format`, so a typed answer is a call of one more tool, or JSON in the content.
pub(super) struct Typed<A> {
    pub name: String,
    pub tool: &'static Tool,
    /// Whether the tool is offered. Tools stand at the start of a prompt, so a new one would lose
    /// the service's cache of the whole conversation.
    pub offered: bool,
    id: u64,
    build: fn(Subtree) -> Result<A, DeserializeError>,
}

impl Goal<String> {
    pub(super) const TEXT: Self = Self::Text(|text| text);
}

impl<A> Goal<A> {
    pub(super) fn typed(&self) -> Option<&Typed<A>> {
        if let Self::Typed(answer) = self { Some(answer) } else { None }
    }
}

/// What a reply holds that the chat can go on with.
pub(super) enum Finding<T, A> {
    /// For each call in order, the arguments for the caller or the correction that it gets at once.
    Calls(Vec<Result<T, String>>),
    Answer(A),
}

impl<T: Toolset> Chat<T> {
    pub(super) fn goal<A: Schema + DeserializeOwned>(&self) -> Goal<A> {
        let (tool, id) = (&const { Tool::of::<A>() }, A::__ID);
        let (mut name, mut serial) = (tool.root.tool.to_owned(), 1);
        while self.all_tools().any(|(other, _)| names::alike(other, &name)) {
            (name, serial) = (format!("final_answer_{serial}"), serial + 1);
        }
        let offered = !self.history.last_answered_without(&name);
        Goal::Typed(Typed { name, tool, offered, id, build: |value| A::deserialize(value) })
    }

    fn decode<'a>(&self, root: &Root, texts: &[&'a str], source: &Source) -> Decoded<'a> {
        let Options { choices, repairs, .. } = &self.options;
        let mut read = decode(
            root,
            texts,
            &DecodeOptions { choices, allow_repairs: *repairs, ..DecodeOptions::new(source) },
        );
        // Whatever is wrong with one call, the model is told and the chat goes on.
        read.verdict.fatal.take_if(|kind| *kind != ErrorKind::Config);
        read
    }

    fn decode_answer<A>(&self, answer: &Typed<A>, texts: &[&str], source: &Source) -> Verdict<A> {
        let read = self.decode(&answer.tool.root, texts, source);
        let checks = self.checks.iter().filter(|(id, _)| *id == answer.id);
        let objections = checks.filter_map(|(_, check)| read.build(&**check).value?.err());
        read.build(answer.build).unless(|_| objections.collect())
    }

    /// The tool that is offered and that `called` means. The name of a hidden tool means no other.
    pub(super) fn tool_named(&self, called: &str) -> Option<(&str, Option<&'static Root>)> {
        let mut near =
            self.all_tools().filter(|(name, _)| self.options.repairs && names::alike(name, called));
        let found = self.all_tools().find(|(name, _)| *name == called);
        let found = found.or_else(|| near.next().filter(|_| near.next().is_none()));
        found.filter(|(name, _)| self.allows(name))
    }

    pub(super) fn decode_call(&self, call: &ToolCall, source: &Source) -> Verdict<T> {
        let Some((name, root)) = self.tool_named(&call.name) else {
            let (name, known) = (excerpt(&call.name, 64), self.offered().join(", "));
            let lead = if known.is_empty() { "" } else { "; the tools are " };
            return Verdict::refusal(&format!("there is no tool `{name}`{lead}{known}"));
        };
        let unknown = || Err(serde::de::Error::custom("there is no such tool"));
        let build = |called: Called| T::__call(called).unwrap_or_else(unknown);
        let mut verdict = if let Some(root) = root {
            self.decode(root, &[call.json()], source).build(|it| build(Called::Typed(name, it)))
        } else {
            let raw =
                untyped(call.json()).map(|arguments| RawCall { name: name.into(), arguments });
            let value = raw.and_then(|raw| build(Called::Raw(&raw)).ok());
            value.map_or_else(|| Verdict::refusal(NO_OBJECT), Verdict::accept)
        };
        if call.name != name {
            verdict.repairs.add(Repair::Case);
        }
        verdict
    }

    /// The calls that a reply without any has in its text.
    fn leak<A>(&self, reply: &Assistant, goal: &Goal<A>) -> Leak {
        let mut names = self.offered();
        names.extend(goal.typed().map(|answer| &*answer.name));
        if names.is_empty() || !reply.calls.is_empty() {
            return Leak::None;
        }
        leak(past_reasoning(&reply.content), &names)
    }

    /// Where the caller opted in, turns calls written as text into real ones. Says whether it did.
    pub(super) fn adopt_leaked_calls<A>(&self, reply: &mut Reply, goal: &Goal<A>) -> bool {
        let whole = !matches!(reply.finish, FinishReason::Length | FinishReason::ContentFilter);
        let leak = (self.run_leaked_calls && whole).then(|| self.leak(&reply.message, goal));
        let Some(Leak::Calls(calls)) = leak else { return false };
        let call = |(name, arguments)| ToolCall { name, arguments, ..ToolCall::default() };
        let message = &mut reply.message;
        (message.content, message.items) = Default::default();
        message.calls = calls.into_iter().map(call).collect();
        true
    }

    pub(super) fn judge<A>(&self, reply: &Reply, goal: &Goal<A>) -> Verdict<Finding<T, A>> {
        let (source, text) = (self.history.source(), past_reasoning(&reply.message.content));
        let refusal = match &reply.message {
            _ if reply.finish == FinishReason::Length => {
                "the reply ran on in white space until it was cut off"
            }
            Assistant { calls, .. } if !calls.is_empty() => {
                return self.judge_calls(calls, goal, &source);
            }
            _ if text.trim().is_empty() => "the reply is empty",
            message if !matches!(self.leak(message, goal), Leak::None) => {
                "a tool call written as text is not run; make a real call, or answer without its markup"
            }
            Assistant { content, .. } => {
                let verdict = self.missing_call().unwrap_or_else(|| match goal {
                    Goal::Typed(answer) => self.in_content(answer, content, &source),
                    Goal::Text(wrap) => Verdict::accept(wrap(text.to_owned())),
                });
                return verdict.map(Finding::Answer);
            }
        };
        Verdict::refusal(refusal)
    }

    /// Where a call was asked for, a reply that is nothing but the value needs no second request.
    fn in_content<A>(&self, answer: &Typed<A>, content: &str, source: &Source) -> Verdict<A> {
        let mut verdict = self.decode_answer(answer, &[content], source);
        if answer.offered {
            verdict.repairs.add(Repair::InContent);
            verdict.value.take_if(|_| verdict.repairs.has(Repair::Prose) || !self.options.repairs);
            let demand =
                || Problem::whole(&format!("give the final answer by calling `{}`", answer.name));
            verdict.problems.splice(..0, verdict.value.is_none().then(demand));
        }
        verdict
    }

    /// The history has no call that was refused, and by now every other has its result.
    fn missing_call<V>(&self) -> Option<Verdict<V>> {
        let is_call = |entry: &Entry| matches!(entry, Entry::Call { name, .. } if self.tool_named(name).is_some());
        let missing = self.demands_call() && !entries(self.history.turn()).iter().any(is_call);
        missing.then(|| Verdict::refusal("no tool was called; call one before you answer"))
    }

    fn judge_calls<A>(&self, calls: &[ToolCall], goal: &Goal<A>, source: &Source) -> Judged<T, A> {
        let answers =
            |call: &ToolCall| goal.typed().filter(|it| names::alike(&it.name, &call.name));
        if let Some(answer) = goal.typed().filter(|_| calls.iter().all(|it| answers(it).is_some()))
        {
            let texts: Vec<_> = calls.iter().map(ToolCall::json).collect();
            let decoded = || self.decode_answer(answer, &texts, source);
            return self.missing_call().unwrap_or_else(decoded).map(Finding::Answer);
        }
        let (mut all, mut outcomes) = (Verdict::accept(()), Vec::new());
        for call in calls {
            let early = answers(call).map(|_| Verdict::refusal(EARLY));
            let verdict = early.unwrap_or_else(|| self.decode_call(call, source));
            all.repairs.join(verdict.repairs);
            all.fatal = all.fatal.or(verdict.fatal);
            outcomes.push(verdict.value.ok_or_else(|| turn::correction(&verdict.problems, 0)));
            all.problems.extend(verdict.problems);
        }
        // A lone bad call is left to the turn, whose correction varies when it repeats.
        let refused = all.fatal.is_some() || matches!(outcomes[..], [Err(_)]);
        all.and_then(|()| if refused { Err(Vec::new()) } else { Ok(Finding::Calls(outcomes)) })
    }
}
