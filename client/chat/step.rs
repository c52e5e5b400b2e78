//! One step of a chat, as a task for the ask-again loop.
//!
//! The history changes only between awaits, and each time from one valid state to another. That is
//! what makes it safe to drop a chat's future at any point.

use deepseek_typed_runtime::{Problem, Schema, Tool};
use serde::de::DeserializeOwned;

use super::approval::waiting_message;
use super::call::{Call, Step};
use super::conversation::Chat;
use super::goal::{AnswerChannel, Goal, TypedAnswer, unused_tool_name};
use super::judge::{CallOutcome, Finding, Judge};
use super::turn::Turn;
use super::unfinished::words_to_keep;
use crate::client::{Driver, EventQueue, LostUsage, Sender, Signal, TraceSpan};
use crate::outcome::{Error, ErrorKind, FinishReason, Result, Verdict};
use crate::protocol::{Function, Message, Purpose, Reply, Request, RetryOverrides, ToolCall};
use crate::session::{
    AskLoop, Conversation, Extracted, Limit, MAX_TOOLS, Rejection, Retry, Task, Toolset,
    correction, correction_messages,
};
use crate::stream::{Events, Watch};

const ASK_FOR_JSON: &str =
    "Give the final answer to that message as json on one line, with no other text. Its schema:";

/// The result of the call that gave a typed answer. The server wants one for every call.
const ANSWER_RECEIVED: &str = "Received.";

/// Single steps, between which you run the calls yourself.
impl<T: Toolset> Chat<T> {
    /// Asks the model for its next move. [`Step`] has an example.
    ///
    /// Invalid calls, blank replies and calls written as text are corrected here, so one step may
    /// take several requests. No call is run. One that is for a person to decide has
    /// [`needs_approval`](Call::needs_approval) set.
    ///
    /// # Errors
    ///
    /// - [`Config`](ErrorKind::Config) while a call is open, or if there is nothing to reply to.
    /// - [`StepLimit`](ErrorKind::StepLimit) and [`Budget`](ErrorKind::Budget) at those limits.
    ///   After a `StepLimit`, the next step has `max_steps` more requests.
    /// - The kind of whatever else stopped it.
    pub async fn step(&mut self) -> Result<Step<T>, Error> {
        let mut turn = self.start_turn(None);
        self.advance(&Goal::TEXT, &mut turn).await
    }

    /// As [`step`](Self::step), towards an answer of the type `A`.
    ///
    /// # Errors
    ///
    /// As for `step`.
    pub async fn step_as<A: Schema + DeserializeOwned>(&mut self) -> Result<Step<T, A>, Error> {
        let goal = self.typed_goal(&Turn::Continue);
        let mut turn = self.start_turn(None);
        self.advance(&goal, &mut turn).await
    }

    /// As [`step`](Self::step), reporting the reply while it arrives.
    pub fn stream_step(&mut self) -> Events<'_, Step<T>> {
        Events::new(Watch::new(None), |events| async {
            let mut turn = self.start_turn(Some(events));
            let step = self.advance(&Goal::TEXT, &mut turn).await?;
            Ok(turn.finish(step, &self.warnings))
        })
    }

    /// The goal of a turn that ends in an `A`.
    pub(super) fn typed_goal<A: Schema + DeserializeOwned>(&self, turn: &Turn) -> Goal<A> {
        let tool = &const { Tool::of::<A>() };
        let tool_name = unused_tool_name(tool.root.tool, &self.tools.all_names());
        let channel = if self.history.last_answer_was_text(&tool_name, turn) {
            AnswerChannel::Content
        } else {
            AnswerChannel::Tool
        };
        Goal::Typed(TypedAnswer {
            tool_name,
            tool,
            channel,
            type_id: A::__ID,
            deserialize: |value| A::deserialize(value),
        })
    }

    pub(super) fn start_turn(&self, events: Option<EventQueue>) -> TurnState {
        let mut sender =
            Sender::new(self.client.clone(), TraceSpan::chat_turn(&self.options.model));
        sender.events = events;
        // A chat limits its requests by `max_steps` alone.
        let mut ask_loop = AskLoop::new(self.client.dialect(), u32::MAX);
        let driver = Driver::new(sender, &mut ask_loop);
        TurnState { ask_loop, driver, cache_warning: None }
    }

    /// Gives the turn `max_steps` more requests, which a resume remembers.
    pub(super) fn restart_steps(&mut self) {
        self.steps = 0;
        self.history.replies_at_step_limit = self.history.replies_in_turn().count();
    }

    /// Takes one step towards `goal`.
    pub(super) async fn advance<A>(
        &mut self,
        goal: &Goal<A>,
        turn: &mut TurnState,
    ) -> Result<Step<T, A>> {
        self.close_open_calls()?;
        if matches!(self.history.messages().last(), None | Some(Message::Assistant(_))) {
            let message = "the model has nothing to reply to; add a message with `user` first";
            return Err(Error::config(message));
        }

        self.warnings.clear();
        let events = turn.driver.sender.events.clone();
        let mut task = StepTask::new(self, goal, events)?;
        turn.driver.sender.lost_usage = Some(task.lost_usage.clone());
        let outcome = turn.driver.run(&mut turn.ask_loop, &mut task, None).await;
        task.end(outcome.as_ref().err().map(Error::kind));
        if let Some(warning) = turn.driver.take_warning() {
            turn.cache_warning = Some(warning);
        }
        self.warnings.extend(turn.cache_warning.clone());
        outcome
    }
}

/// What the steps of one turn share: their attempts, their span and their stream.
pub(super) struct TurnState {
    ask_loop: AskLoop,
    driver: Driver,
    /// Set once a reply of any step was not stored in the cache.
    cache_warning: Option<Problem>,
}

impl TurnState {
    pub(super) fn signal(&self, signal: impl FnOnce() -> Signal) {
        self.driver.sender.signal(signal);
    }

    /// Tells the stream that the turn stops at `call` of the tool `name`, and gives the error.
    pub(super) fn stop_for_approval(&self, call: &ToolCall, name: &str) -> Error {
        self.signal(|| Signal::NeedsApproval {
            id: call.id.clone(),
            name: name.to_owned(),
            arguments: call.json().to_owned(),
        });
        let error = Error::new(ErrorKind::NeedsApproval, waiting_message(&call.id, name));
        error.with_attempts(self.ask_loop.attempts())
    }

    pub(super) fn finish<V>(mut self, value: V, warnings: &[Problem]) -> Extracted<V> {
        let mut extracted = self.ask_loop.finish(value);
        extracted.warnings.extend_from_slice(warnings);
        extracted
    }
}

struct StepTask<'a, T, A> {
    chat: &'a mut Chat<T>,
    goal: &'a Goal<A>,
    events: Option<EventQueue>,
    system: String,
    functions: Vec<Function>,
    lost_usage: LostUsage,
}

impl<T, A> Drop for StepTask<'_, T, A> {
    fn drop(&mut self) {
        // A request that was cancelled or broke off is billed too. If it were not counted, a chat
        // could escape its `max_total_tokens` by dropping each stream before its end.
        self.chat.history.usage += self.lost_usage.take();

        // The user has read this text, and their next message may refer to it.
        let Some(events) = &self.events else { return };
        let delivered = events.take_delivered_text();
        let tools: Vec<&str> = self.functions.iter().map(|function| &*function.name).collect();
        if let Some(words) = words_to_keep(&delivered, self.goal, &tools) {
            self.chat.history.unfinished_reply = Some(words.to_owned());
        }
    }
}

impl<'a, T: Toolset, A> StepTask<'a, T, A> {
    /// Works out the system message and the tools, which stay the same for the whole step.
    fn new(chat: &'a mut Chat<T>, goal: &'a Goal<A>, events: Option<EventQueue>) -> Result<Self> {
        chat.options.check()?;
        let mut functions = chat.tools.functions(&chat.options.choices)?;
        let mut paragraphs: Vec<String> = chat.history.system.iter().cloned().collect();
        if chat.requires_call() {
            paragraphs.push("Call a tool before you answer.".to_owned());
        }

        if let Some(answer) = goal.typed() {
            let function = Function::new(answer.tool, &chat.options.choices)?;
            match answer.channel {
                AnswerChannel::Tool => {
                    let name = &answer.tool_name;
                    paragraphs.push(format!("Give the final answer by calling `{name}`."));
                    functions.push(as_answer_tool(function, name));
                }
                AnswerChannel::Content => {
                    let request =
                        Message::Correction(format!("{ASK_FOR_JSON}\n{}", function.schema));
                    if !chat.history.current_turn().contains(&request) {
                        chat.history.push(request)?;
                    }
                }
            }
        }

        if functions.len() > MAX_TOOLS {
            let message =
                format!("a request takes at most {MAX_TOOLS} tools; hide some with `only`");
            return Err(Error::config(message));
        }
        let system = paragraphs.join("\n\n");
        Ok(Self { chat, goal, events, system, functions, lost_usage: LostUsage::default() })
    }

    /// Ends a step that was not dropped, and so leaves no unfinished reply.
    fn end(self, failure: Option<ErrorKind>) {
        if let Some(events) = &self.events {
            events.take_delivered_text();
        }
        // The caller now knows of the limit, so to go on is to ask for more steps.
        if failure == Some(ErrorKind::StepLimit) {
            self.chat.restart_steps();
        }
    }

    /// Answers the rejected calls of the last reply at once, and gives the valid ones.
    fn open_calls(&mut self, outcomes: Vec<CallOutcome<T>>) -> Result<Vec<Call<T>>> {
        let mut valid_calls = Vec::new();
        let mut rejections = Vec::new();
        for (stored, outcome) in self.chat.history.open_calls().zip(outcomes) {
            match outcome {
                CallOutcome::Valid(mut call) => {
                    // The history replaces an id that is empty or was used before.
                    call.id.clone_from(&stored.id);
                    if let Some(events) = &self.events {
                        events.push(Signal::Call {
                            id: call.id.clone(),
                            name: call.name.clone(),
                            arguments: stored.json().to_owned(),
                        });
                    }
                    valid_calls.push(call);
                }
                CallOutcome::Rejected { correction } => {
                    rejections.extend(correction_messages(vec![stored.id.clone()], correction));
                }
            }
        }
        self.chat.history.push_all(rejections)?;
        self.chat.is_resumed = false;
        Ok(valid_calls)
    }
}

impl<T: Toolset, A> Conversation for StepTask<'_, T, A> {
    fn model(&self) -> &str {
        &self.chat.options.model
    }

    fn messages(&self) -> &[Message] {
        self.chat.history.messages()
    }

    fn request(&self) -> Result<Request<'_>> {
        Ok(Request {
            purpose: Purpose::Chat,
            model: self.model(),
            options: &self.chat.options.request,
            system: &self.system,
            examples: &[],
            conversation: self.messages(),
            functions: &self.functions,
            overrides: RetryOverrides::default(),
        })
    }

    fn count(&mut self, reply: &Reply) {
        self.chat.history.usage += reply.usage;
        if !matches!(reply.finish, FinishReason::Interrupted(_)) {
            self.chat.steps = self.chat.steps.saturating_add(1);
        }
    }

    fn reject(&mut self, mut reply: Reply, rejection: &Rejection) -> Result<()> {
        if reply.finish == FinishReason::Length {
            reply.message.trim_runaway();
        }
        let text = correction(rejection.problems, rejection.repeats, Retry::after(&reply.message));
        let call_ids = self.chat.history.push_reply(reply.message);
        Ok(self.chat.history.push_all(correction_messages(call_ids, text))?)
    }

    fn limit_reached(&self) -> Option<Limit> {
        let policy = self.chat.policy;
        let usage = self.chat.history.usage;
        let used = usage.input().saturating_add(usage.output);
        if used >= policy.max_total_tokens {
            let message = format!(
                "{used} tokens are used, and `max_total_tokens` is {}; raise it to go on",
                policy.max_total_tokens
            );
            return Some(Limit { kind: ErrorKind::Budget, message });
        }
        if self.chat.steps >= policy.max_steps {
            let steps = policy.max_steps;
            let message = format!(
                "no answer within `max_steps` ({steps}); go on with `step` or `run` for as many \
                 more, or send a new message"
            );
            return Some(Limit { kind: ErrorKind::StepLimit, message });
        }
        None
    }
}

impl<T: Toolset, A> Task for StepTask<'_, T, A> {
    type Finding = Finding<T, A>;
    type Output = Step<T, A>;

    fn judge(&self, reply: &mut Reply) -> Verdict<Finding<T, A>> {
        Judge::new(self.chat, self.goal).judge(reply)
    }

    fn accept(&mut self, reply: Reply, finding: Finding<T, A>) -> Result<Option<Step<T, A>>> {
        self.chat.approvals.clear();
        self.chat.history.unfinished_reply = None;
        let call_ids = self.chat.history.push_reply(reply.message);
        match finding {
            Finding::Answer(answer) => {
                let receipts = call_ids.into_iter().map(|id| Message::result(id, ANSWER_RECEIVED));
                self.chat.history.push_all(receipts)?;
                self.chat.warnings = self.chat.client.secrets().redacted(answer.warnings);
                Ok(Some(Step::Done(answer.value)))
            }
            Finding::Calls(outcomes) => {
                let calls = self.open_calls(outcomes)?;
                // If every call was rejected, each has its correction and the model must try again.
                Ok(if calls.is_empty() { None } else { Some(Step::Calls(calls)) })
            }
        }
    }
}

/// Describes the answer's type as the tool `name`.
fn as_answer_tool(function: Function, name: &str) -> Function {
    let description = format!("Gives the final answer. {}", function.description);
    Function {
        name: name.to_owned().into(),
        description: description.trim_end().to_owned().into(),
        ..function
    }
}
