//! One step of a chat: requests until there are calls to run, or an answer.

use serde::de::DeserializeOwned;

use super::judge::{Finding, Goal};
use super::{Call, Chat, Step};
use crate::schema::Schema;
use crate::stream::Watch;
use crate::trace::Span;
use crate::turn::{self, Feed, Next, Turn};
use crate::wire::{Function, Message, Purpose, Reply, Request};
use crate::{Error, ErrorKind, Events, FinishReason, Repair, Toolset};

impl<T: Toolset> Chat<T> {
    /// Asks the model for its next move. Invalid calls, blank replies and calls written as text
    /// are dealt with here, so one step may take several requests.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) while a call is open or if there is nothing to reply to,
    /// [`StepLimit`](ErrorKind::StepLimit) once the turn has used `max_steps` requests, or the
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
        self.advance(&Goal::typed(T::__TOOLS), &mut self.turn(None)).await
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
    pub(super) fn turn(&self, feed: Option<Feed>) -> Turn {
        let mut turn = Turn::new(&self.client, u32::MAX, Span::turn(self.model_name()));
        turn.feed = feed;
        turn
    }

    /// The history changes only between awaits, and each time from one valid state to another.
    pub(super) async fn advance<A>(
        &mut self,
        goal: &Goal<A>,
        turn: &mut Turn,
    ) -> Result<Step<T, A>, Error> {
        self.require_answers()?;
        if let None | Some(Message::Assistant(_)) = self.history.messages().last() {
            return Err(Error::config(
                "the model has nothing to reply to; add a message with `user` first",
            ));
        }
        let tools = T::__TOOLS.iter().map(Function::from);
        let functions: Vec<_> =
            tools.chain(goal.answer_tool().map(|answer| answer.function())).collect();
        let system = self.system_message(goal);
        turn.restart_clock();
        loop {
            if self.steps >= self.max_steps {
                let lead = format!(
                    "no answer within `max_steps` ({}); the history is kept",
                    self.max_steps
                );
                return Err(turn.fail(ErrorKind::StepLimit, &lead));
            }
            let counted = turn.attempts.len();
            let request = Request::new(
                Purpose::Chat,
                self.model_name(),
                &self.options,
                &system,
                [self.history.messages(), &[]],
                &functions,
            );
            let reply = turn.ask(request).await;
            let outcome = reply.and_then(|reply| self.take(reply, goal, turn));
            self.history.usage +=
                turn.attempts[counted..].iter().map(|attempt| attempt.usage).sum();
            if let Some(step) = outcome? {
                return Ok(step);
            }
        }
    }

    fn system_message<A>(&self, goal: &Goal<A>) -> String {
        let demand = (self.require_call && !T::__TOOLS.is_empty())
            .then(|| "Call a tool before you answer.".to_owned());
        let answer = goal
            .answer_tool()
            .map(|answer| format!("Give the final answer by calling `{}`.", answer.name));
        [self.history.system.clone(), demand, answer]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// Adds a reply to the history, with all that it calls for. `None` means: ask again.
    fn take<A>(
        &mut self,
        mut reply: Reply,
        goal: &Goal<A>,
        turn: &mut Turn,
    ) -> Result<Option<Step<T, A>>, Error> {
        self.steps += 1;
        let adopted = self.adopt_leaked_calls(&mut reply, goal);
        let mut verdict = turn::screen(&reply).unwrap_or_else(|| self.judge(&reply, goal));
        if adopted {
            verdict.repairs.add(Repair::LeakedCall);
        }
        let outcome = match turn.record(&reply, verdict)? {
            Next::Resend => return Ok(None),
            Next::AskAgain(correction) => Err(correction),
            Next::Accept(finding) => Ok(finding),
        };
        if reply.finish == FinishReason::Length {
            reply.message.trim_runaway();
        }
        let ids = self.history.push_reply(reply.message);
        let (mut calls, mut messages) = (Vec::new(), Vec::new());
        let answer = match outcome {
            Err(correction) => {
                messages = turn::rejection(ids, correction);
                None
            }
            Ok(Finding::Answer(answer)) => {
                messages.extend(
                    ids.into_iter()
                        .map(|id| Message::Result { id, content: "Received.".to_owned() }),
                );
                Some(answer)
            }
            Ok(Finding::Calls(outcomes)) => {
                for (id, outcome) in ids.into_iter().zip(outcomes) {
                    match outcome {
                        Ok(args) => calls.push(Call { id, args }),
                        Err(correction) => messages.extend(turn::rejection(vec![id], correction)),
                    }
                }
                None
            }
        };
        messages
            .into_iter()
            .try_for_each(|message| self.history.push(message))
            .map_err(Error::config)?;
        self.called |= !calls.is_empty();
        Ok(answer.map(Step::Done).or((!calls.is_empty()).then_some(Step::Calls(calls))))
    }
}
