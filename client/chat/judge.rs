//! Decides what one reply in a chat amounts to: calls to run, an answer, or a reason to ask again.

use deepseek_typed_runtime::locate::{Leak, LeakedCall, leak, past_reasoning};
use deepseek_typed_runtime::{Problem, Repair, Source, decode, names};

use super::call::Call;
use super::conversation::Chat;
use super::goal::{AnswerChannel, AnswerCheck, Goal, TypedAnswer};
use super::rejected_answers::{baselines_in, is_tool_result};
use super::tools::fatal_only_if_misconfigured;
use super::transcript::{Entry, transcript};
use crate::outcome::{FinishReason, Verdict};
use crate::protocol::{Assistant, Reply, ToolCall};
use crate::revise::{Baselines, Review};
use crate::session::{Retry, Toolset, correction};

const RAN_AWAY: &str = "the reply ran on in white space until it was cut off";
const LEAKED_CALL: &str =
    "a tool call written as text is not run; make a real call, or answer without its markup";
const ANSWER_TOO_EARLY: &str =
    "give the final answer alone, once the other calls have their results";
const CALL_MISSING: &str = "no tool was called; call one before you answer";

/// What a reply holds that the chat can go on with.
pub(super) enum Finding<T, A> {
    /// One outcome for each call of the reply, in order.
    Calls(Vec<CallOutcome<T>>),
    Answer(FinalAnswer<A>),
}

pub(super) struct FinalAnswer<A> {
    pub value: A,
    /// One for each row or value that the corrections have removed.
    pub warnings: Vec<Problem>,
}

pub(super) enum CallOutcome<T> {
    /// It goes to the caller.
    Valid(Call<T>),
    /// It gets this correction as its result, at once.
    Rejected { correction: String },
}

/// Judges replies to a chat as it stands.
pub(super) struct Judge<'a, T, A> {
    chat: &'a Chat<T>,
    goal: &'a Goal<A>,
    /// What the model has read, against which quotes and `verbatim` values are checked.
    source: Source<'static>,
}

impl<'a, T: Toolset, A> Judge<'a, T, A> {
    pub(super) fn new(chat: &'a Chat<T>, goal: &'a Goal<A>) -> Self {
        Self { chat, goal, source: chat.history.source() }
    }

    /// The verdict on `reply`. If the caller opted in, calls written as text become real ones.
    pub(super) fn judge(&self, reply: &mut Reply) -> Verdict<Finding<T, A>> {
        // A reply that was cut off gets this far only if white space used up its limit.
        if reply.finish == FinishReason::Length {
            return Verdict::reject(RAN_AWAY);
        }
        let message = &mut reply.message;
        if !message.calls.is_empty() {
            return self.judge_calls(&message.calls);
        }

        let text = past_reasoning(&message.content);
        if text.trim().is_empty() {
            return Verdict::reject("the reply is empty");
        }
        match self.find_leaked_calls(text) {
            Leak::None => self.judge_content(&message.content).map(Finding::Answer),
            Leak::Calls(calls) if self.chat.policy.run_leaked_calls => {
                replace_text_by_calls(message, calls);
                let mut verdict = self.judge_calls(&message.calls);
                verdict.repairs.add(Repair::LeakedCall);
                verdict
            }
            _ => Verdict::reject(LEAKED_CALL),
        }
    }

    /// The calls that the model wrote into its text, where the server should have set them apart.
    fn find_leaked_calls(&self, text: &str) -> Leak {
        let mut names = self.chat.tools.offered_names();
        if let Some(answer) = self.goal.typed() {
            names.push(&answer.tool_name);
        }
        if names.is_empty() { Leak::None } else { leak(text, &names) }
    }

    /// Judges a reply without calls, which is meant as the answer.
    fn judge_content(&self, content: &str) -> Verdict<FinalAnswer<A>> {
        if self.lacks_required_call() {
            return Verdict::reject(CALL_MISSING);
        }
        let answer = match self.goal {
            Goal::Text(as_answer) => {
                let value = as_answer(past_reasoning(content).to_owned());
                return Verdict::accept(FinalAnswer { value, warnings: Vec::new() });
            }
            Goal::Typed(answer) => answer,
        };

        let mut verdict = self.decode_answer(answer, &[content]);
        if answer.channel == AnswerChannel::Content {
            return verdict;
        }

        // A call was asked for. But a reply that is nothing but the value needs no second request.
        verdict.repairs.add(Repair::InContent);
        if verdict.repairs.has(Repair::Prose) || !self.chat.options.allow_repairs {
            verdict.value = None;
        }
        if verdict.value.is_none() {
            let message = format!("give the final answer by calling `{}`", answer.tool_name);
            verdict.problems.insert(0, Problem::whole(&message));
        }
        verdict
    }

    fn judge_calls(&self, calls: &[ToolCall]) -> Verdict<Finding<T, A>> {
        if let Some(answer) = self.goal.typed()
            && calls.iter().all(|call| self.is_answer(call))
        {
            if self.lacks_required_call() {
                return Verdict::reject(CALL_MISSING);
            }
            let arguments: Vec<&str> = calls.iter().map(ToolCall::json).collect();
            return self.decode_answer(answer, &arguments).map(Finding::Answer);
        }

        let mut whole = Verdict::accept(());
        let mut outcomes = Vec::new();
        for call in calls {
            let verdict = self.judge_call(call);
            outcomes.push(match verdict.value {
                Some(valid) => CallOutcome::Valid(valid),
                None => CallOutcome::Rejected {
                    correction: correction(&verdict.problems, 0, Retry::Call),
                },
            });
            whole.repairs.join(verdict.repairs);
            whole.problems.extend(verdict.problems);
            whole.fatal = whole.fatal.or(verdict.fatal);
        }

        // A lone bad call rejects the reply, so that the loop varies its correction if it recurs.
        let is_lone_bad_call = matches!(outcomes[..], [CallOutcome::Rejected { .. }]);
        if is_lone_bad_call || whole.fatal.is_some() {
            whole.value = None;
        }
        whole.map(|()| Finding::Calls(outcomes))
    }

    fn judge_call(&self, call: &ToolCall) -> Verdict<Call<T>> {
        if self.is_answer(call) {
            return Verdict::reject(ANSWER_TOO_EARLY);
        }
        self.chat.tools.decode_call(call, &self.chat.options.decoding(&self.source))
    }

    /// Whether `call` is of the tool that gives a typed answer.
    fn is_answer(&self, call: &ToolCall) -> bool {
        self.goal.typed().is_some_and(|answer| names::alike(&answer.tool_name, &call.name))
    }

    fn decode_answer(&self, answer: &TypedAnswer<A>, texts: &[&str]) -> Verdict<FinalAnswer<A>> {
        let options = self.chat.options.decoding(&self.source);
        let mut decoded = decode(&answer.tool.root, texts, &options);
        let warnings = match self.baselines(answer).review(&decoded, None) {
            Review::Kept { warnings } => warnings,
            Review::Lost { problems } => {
                decoded.reject_for(problems);
                Vec::new()
            }
        };

        let built = fatal_only_if_misconfigured(decoded.build(answer.deserialize));
        let built = built.map(|value| FinalAnswer { value, warnings });
        let Some(node) = decoded.verdict.value else {
            return built;
        };
        let checks = self.checks_of(answer);
        built.check(|_| {
            checks.filter_map(|check| check.find_problem(decoded.tree.at(node))).collect()
        })
    }

    fn checks_of(&self, answer: &TypedAnswer<A>) -> impl Iterator<Item = &AnswerCheck> {
        self.chat.checks.iter().filter(|check| check.type_id == answer.type_id)
    }

    /// The answers of this turn that the next one is held to.
    fn baselines(&self, answer: &TypedAnswer<A>) -> Baselines {
        let mut turn = self.chat.history.current_turn();
        // An answer before the required call was only a guess at its result.
        if self.chat.requires_call() {
            turn = &turn[turn.iter().position(is_tool_result).unwrap_or(0)..];
        }
        let has_checks = self.checks_of(answer).next().is_some();
        baselines_in(turn, answer, has_checks, self.chat.options.decoding(&self.source))
    }

    /// Whether a call is required before the answer, and this turn has had no valid one.
    fn lacks_required_call(&self) -> bool {
        if !self.chat.requires_call() {
            return false;
        }
        // A transcript leaves out the calls that were rejected.
        let has_called = transcript(self.chat.history.current_turn()).iter().any(|entry| {
            let Entry::Call { name, .. } = entry else { return false };
            self.chat.tools.find(name, self.chat.options.allow_repairs).is_some()
        });
        !has_called
    }
}

/// Makes `message` what the server should have sent.
fn replace_text_by_calls(message: &mut Assistant, calls: Vec<LeakedCall>) {
    message.content.clear();
    message.items.clear();
    for LeakedCall { name, arguments } in calls {
        message.calls.push(ToolCall { name, arguments, ..ToolCall::default() });
    }
}
