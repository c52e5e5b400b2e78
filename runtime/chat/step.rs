//! One step of a chat: requests until there are calls to run, or an answer.

use serde::de::DeserializeOwned;

use super::judge::{Finding, Goal, Typed};
use super::{Call, Chat, Step};
use crate::client::trace::TraceSpan;
use crate::client::{EventQueue, Signal};
use crate::protocol::{Function, Message, Purpose, Reply, Request, RetryOverrides};
use crate::schema::Schema;
use crate::stream::Watch;
use crate::turn::{self, Next, Turn};
use crate::{Error, ErrorKind, Events, FinishReason, Repair, Toolset, Usage};

const JSON_ANSWER: &str =
    "Give the final answer to that message as json on one line, with no other text. Its schema:";

type Stepped<T, A> = Result<Step<T, A>, Error>;

impl<T: Toolset> Chat<T> {
    /// Asks the model for its next move. Invalid calls, blank replies and calls written as text
    /// are dealt with here, so one step may take several requests.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) while a call is open or if there is nothing to reply to,
    /// [`StepLimit`](ErrorKind::StepLimit) and [`Budget`](ErrorKind::Budget) at those limits, or the
    /// kind of whatever else stopped it.
    pub async fn step(&mut self) -> Result<Step<T>, Error> {
        self.advance(&Goal::TEXT, &mut self.turn(None)).await
    }

    /// As [`step`](Self::step), towards an answer of the type `A`.
    ///
    /// # Errors
    ///
    /// As for `step`.
    pub async fn step_as<A: Schema + DeserializeOwned>(&mut self) -> Result<Step<T, A>, Error> {
        self.advance(&self.goal(), &mut self.turn(None)).await
    }

    /// As [`step`](Self::step), reporting the reply while it arrives.
    pub fn stream_step(&mut self) -> Events<'_, Step<T>> {
        Events::new(Watch::new(None), |feed| async {
            let mut turn = self.turn(Some(feed));
            let step = self.advance(&Goal::TEXT, &mut turn).await?;
            Ok(turn.finish(step))
        })
    }

    /// A chat limits its requests by `max_steps` alone.
    pub(super) fn turn(&self, feed: Option<EventQueue>) -> Turn {
        let mut turn = Turn::new(&self.client, u32::MAX, TraceSpan::turn(self.model_name()));
        turn.feed = feed;
        turn
    }

    /// The history changes only between awaits, and each time from one valid state to another.
    pub(super) async fn advance<A>(&mut self, goal: &Goal<A>, turn: &mut Turn) -> Stepped<T, A> {
        self.require_answers()?;
        if let None | Some(Message::Assistant(_)) = self.history.messages().last() {
            let why = "the model has nothing to reply to; add a message with `user` first";
            return Err(Error::config(why));
        }
        let (system, functions) = &self.prepare(goal).map_err(Error::config)?;
        turn.restart_clock();
        loop {
            if let Some((kind, why)) = self.limit_reached() {
                return Err(turn.fail(kind, &why));
            }
            let (counted, messages) = (turn.attempts.len(), [self.history.messages(), &[]]);
            let (purpose, model, options) = (Purpose::Chat, self.model_name(), &self.options);
            let overrides = RetryOverrides::default();
            let request =
                Request { purpose, model, options, system, messages, functions, overrides };
            let step = turn.ask(request).await.and_then(|reply| self.take(reply, goal, turn));
            self.history.usage += turn.attempts[counted..].iter().map(|it| it.usage).sum();
            if !matches!(&step, Ok(Step::Calls(calls)) if calls.is_empty()) {
                return step;
            }
        }
    }

    fn limit_reached(&self) -> Option<(ErrorKind, String)> {
        let Self { max_total_tokens: budget, max_steps, steps, .. } = *self;
        let Usage { cache_hit, cache_miss, output, .. } = self.history.usage;
        let used = cache_hit.saturating_add(cache_miss).saturating_add(output);
        if used >= budget {
            let why = format!("{used} tokens are used, and `max_total_tokens` is {budget}");
            return Some((ErrorKind::Budget, why + "; raise it, and `run` goes on"));
        }
        let why =
            || format!("no answer within `max_steps` ({max_steps}); `run` grants as many more");
        (steps >= max_steps).then(|| (ErrorKind::StepLimit, why()))
    }

    /// The system message and the tools. A typed answer that is no tool is asked for in the history.
    fn prepare<A>(&mut self, goal: &Goal<A>) -> Result<(String, Vec<Function>), String> {
        let (mut system, mut answer_tool) = (Vec::from_iter(self.history.system.clone()), None);
        if self.demands_call() {
            system.push("Call a tool before you answer.".to_owned());
        }
        if let Some(Typed { name, tool, offered, .. }) = goal.typed() {
            let function = Function::new(tool, &self.options.choices)?;
            let request = Message::Correction(format!("{JSON_ANSWER}\n{}", function.schema));
            if *offered {
                system.push(format!("Give the final answer by calling `{name}`."));
                let description = format!("Gives the final answer. {}", function.description);
                let description = description.trim_end().to_owned().into();
                answer_tool = Some(Function { name: name.clone().into(), description, ..function });
            } else if !self.history.turn().contains(&request) {
                self.history.push(request)?;
            }
        }
        Ok((system.join("\n\n"), self.functions(answer_tool)?))
    }

    /// Adds a reply to the history, with all that it calls for. An empty list of calls means: ask again.
    fn take<A>(&mut self, mut reply: Reply, goal: &Goal<A>, turn: &mut Turn) -> Stepped<T, A> {
        self.steps += 1;
        let adopted = self.adopt_leaked_calls(&mut reply, goal);
        let mut verdict = turn::screen(&reply).unwrap_or_else(|| self.judge(&reply, goal));
        if adopted {
            verdict.repairs.add(Repair::LeakedCall);
        }
        let (mut calls, mut ours) = (Vec::new(), Vec::new());
        let outcome = match turn.record(&reply, verdict)? {
            Next::Resend => return Ok(Step::Calls(calls)),
            Next::AskAgain(correction) => Err(correction),
            Next::Accept(finding) => Ok(finding),
        };
        if reply.finish == FinishReason::Length {
            reply.message.trim_runaway();
        }
        let ids = self.history.push_reply(reply.message);
        match outcome {
            Err(correction) => ours = turn::rejection(ids, correction),
            Ok(Finding::Answer(answer)) => {
                self.push_all(ids.into_iter().map(|id| Message::result(id, "Received.")))?;
                return Ok(Step::Done(answer));
            }
            Ok(Finding::Calls(outcomes)) => {
                for (call, outcome) in self.history.open_calls().zip(outcomes) {
                    let (name, _) = self.tool_named(&call.name).unwrap_or_default();
                    let event = || Signal::Call {
                        id: call.id.clone(),
                        name: name.to_owned(),
                        arguments: call.json().to_owned(),
                    };
                    match outcome.inspect(|_| turn.signal(event)) {
                        Ok(args) => calls.push(Call { id: call.id.clone(), args }),
                        Err(why) => ours.extend(turn::rejection(vec![call.id.clone()], why)),
                    }
                }
            }
        }
        self.push_all(ours).map(|()| Step::Calls(calls))
    }
}
