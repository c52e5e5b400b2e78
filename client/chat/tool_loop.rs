//! The tool loop: steps, with a handler running the model's calls between them.

use std::fmt::Display;

use deepseek_typed_runtime::Schema;
use futures_util::{FutureExt, StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::call::{Call, Step};
use super::conversation::Chat;
use super::goal::Goal;
use super::handler::Handler;
use super::step::TurnState;
use super::turn::Turn;
use crate::client::{EventQueue, Signal};
use crate::outcome::Result;
use crate::protocol::{Input, ToolCall};
use crate::session::{Extracted, Returned, Toolset};

impl Chat<()> {
    /// [`send`](Self::send) for a chat without tools, which needs no handler.
    ///
    /// # Errors
    ///
    /// As for `send`.
    pub async fn say(&mut self, text: impl Into<Input>) -> Result<String> {
        self.send(text, |()| async { Ok::<_, String>(()) }).await
    }
}

/// Whole turns, in which a handler runs the calls.
impl<T: Toolset> Chat<T> {
    /// Adds the user's message, then runs calls with `handler` until the model answers in text.
    ///
    /// # Errors
    ///
    /// As for [`user`](Self::user) and [`step`](Self::step). The message stays in the history, so
    /// after a failure go on with [`run`](Self::run), not by sending it again.
    ///
    /// [`NeedsApproval`](crate::ErrorKind::NeedsApproval) at a call that waits for a person. The
    /// calls before it have run. [`approve`](Self::approve) or [`answer`](Self::answer) it, and go on.
    pub async fn send(
        &mut self,
        text: impl Into<Input>,
        handler: impl Handler<T>,
    ) -> Result<String> {
        let done = self.run_turn(Turn::New(text.into()), Goal::TEXT, handler, None).await?;
        Ok(done.value)
    }

    /// As [`send`](Self::send), ending in a validated `A`. The model gives it through one more
    /// tool, or after an answer in text as JSON, which keeps the service's cache of the conversation.
    ///
    /// # Errors
    ///
    /// As for `send`.
    pub async fn ask<A: Schema + DeserializeOwned>(
        &mut self,
        text: impl Into<Input>,
        handler: impl Handler<T>,
    ) -> Result<A> {
        let turn = Turn::New(text.into());
        let goal = self.typed_goal(&turn);
        let done = self.run_turn(turn, goal, handler, None).await?;
        Ok(done.value)
    }

    /// Goes on with a turn that was resumed, dropped or stopped: runs the
    /// [`pending`](Self::pending) calls, then continues as [`send`](Self::send) does. After a
    /// `StepLimit` it has `max_steps` more requests.
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step), and [`NeedsApproval`](crate::ErrorKind::NeedsApproval) at a
    /// marked call that is not [approved](Self::approve).
    pub async fn run(&mut self, handler: impl Handler<T>) -> Result<String> {
        let done = self.run_turn(Turn::Continue, Goal::TEXT, handler, None).await?;
        Ok(done.value)
    }

    /// As [`run`](Self::run), for a turn that [`ask`](Self::ask) began.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub async fn run_as<A: Schema + DeserializeOwned>(
        &mut self,
        handler: impl Handler<T>,
    ) -> Result<A> {
        let goal = self.typed_goal(&Turn::Continue);
        let done = self.run_turn(Turn::Continue, goal, handler, None).await?;
        Ok(done.value)
    }

    /// Runs calls and steps in turn until the model answers.
    pub(super) async fn run_turn<A, F, V, E>(
        &mut self,
        start: Turn,
        goal: Goal<A>,
        mut handler: impl FnMut(T) -> F,
        events: Option<EventQueue>,
    ) -> Result<Extracted<A>>
    where
        F: Future<Output = Result<V, E>>,
        V: Serialize,
        E: Display,
    {
        if let Turn::New(input) = start {
            self.user(input)?;
        } else if self.steps >= self.policy.max_steps && !self.last_reply_has_marked_call() {
            // An imported turn, or one that an older release stored, has no record of a `StepLimit`.
            // So to go on grants more steps, but not after a decision: approvals must not lift the limit.
            self.restart_steps();
        }

        let mut turn = self.start_turn(events);
        let mut calls = self.pending();
        loop {
            self.run_calls(calls, &mut handler, &turn).await?;
            match self.advance(&goal, &mut turn).await? {
                Step::Calls(next_calls) => calls = next_calls,
                Step::Done(answer) => return Ok(turn.finish(answer, &self.warnings)),
            }
        }
    }

    fn last_reply_has_marked_call(&self) -> bool {
        let is_marked = |call: &ToolCall| {
            let tool = self.tools.find(&call.name, self.options.allow_repairs);
            tool.is_some_and(|tool| T::__SET.needs_approval(tool.name))
        };
        self.history.replies_in_turn().last().is_some_and(|reply| reply.calls.iter().any(is_marked))
    }

    /// Runs `calls`, up to `parallel` at once, as far as the first that waits for a person. This is
    /// the only place where a handler is called.
    ///
    /// Each result is stored as soon as it is there, so no call runs a second time if the future is
    /// dropped and the turn is resumed.
    async fn run_calls<F, V, E>(
        &mut self,
        calls: Vec<Call<T>>,
        handler: &mut impl FnMut(T) -> F,
        turn: &TurnState,
    ) -> Result<()>
    where
        F: Future<Output = Result<V, E>>,
        V: Serialize,
        E: Display,
    {
        // An approval is used up when its call goes to the handler. The mark is read from the toolset, since
        // a clone of the chat may have used an approval after `calls` was made.
        let approvals = self.approvals.clone();
        let mut waiting = None;
        let admit = |call: Call<T>| {
            if T::__SET.needs_approval(&call.name) && !approvals.take(&call.id) {
                waiting = Some(WaitingCall { id: call.id, tool: call.name });
                return None;
            }
            Some(call)
        };
        let start = |call: Call<T>| {
            let id = call.id;
            handler(call.args).map(|returned| (id, Returned(returned).__text()))
        };
        let admitted = stream::iter(calls.into_iter().map_while(admit).fuse());
        let mut results = admitted.map(start).buffer_unordered(self.policy.parallel);

        while let Some((id, result)) = results.next().await {
            turn.signal(|| Signal::CallResult { id: id.clone(), result: result.clone() });
            let content = result.unwrap_or_else(|error| format!("Error: {error}"));
            self.add_result(id, content)?;
        }
        drop(results);

        let Some(WaitingCall { id, tool }) = waiting else { return Ok(()) };
        let call = self.history.open_calls().find(|call| call.id == id);
        Err(turn.stop_for_approval(call.expect("a call that has not run is open"), &tool))
    }
}

/// The call at which a turn stops.
struct WaitingCall {
    id: String,
    tool: String,
}
