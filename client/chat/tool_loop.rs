//! The tool loop: steps, with a handler running the model's calls between them.

use std::fmt::Display;

use deepseek_typed_runtime::Schema;
use futures_util::{FutureExt, StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::call::{Call, Step};
use super::conversation::Chat;
use super::goal::{AnswerChannel, Goal};
use super::handler::Handler;
use super::step::TurnState;
use crate::client::{EventQueue, Signal};
use crate::outcome::Result;
use crate::protocol::Input;
use crate::session::{Extracted, Returned, Toolset};
use crate::stream::{Events, SnapshotTarget, ValueLocation, Watch};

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
    pub async fn send(
        &mut self,
        text: impl Into<Input>,
        handler: impl Handler<T>,
    ) -> Result<String> {
        let done = self.run_turn(Some(text.into()), Goal::TEXT, handler, None).await?;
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
        let done = self.run_turn(Some(text.into()), self.typed_goal(), handler, None).await?;
        Ok(done.value)
    }

    /// Goes on with a turn that was resumed, dropped or failed: runs the
    /// [`pending`](Self::pending) calls, then continues as [`send`](Self::send) does. After a
    /// `StepLimit` it has `max_steps` more requests.
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step).
    pub async fn run(&mut self, handler: impl Handler<T>) -> Result<String> {
        let done = self.run_turn(None, Goal::TEXT, handler, None).await?;
        Ok(done.value)
    }

    /// As [`run`](Self::run), for a turn that [`ask`](Self::ask) began.
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step).
    pub async fn run_as<A: Schema + DeserializeOwned>(
        &mut self,
        handler: impl Handler<T>,
    ) -> Result<A> {
        let done = self.run_turn(None, self.typed_goal(), handler, None).await?;
        Ok(done.value)
    }

    /// As [`send`](Self::send), reporting each reply while it arrives.
    pub fn stream<'a>(
        &'a mut self,
        text: impl Into<Input>,
        handler: impl Handler<T> + 'a,
    ) -> Events<'a, String>
    where
        T: Send,
    {
        let input = Some(text.into());
        Events::new(Watch::new(None), |events| {
            self.run_turn(input, Goal::TEXT, handler, Some(events))
        })
    }

    /// As [`ask`](Self::ask), reporting each reply while it arrives, with snapshots of the answer.
    pub fn stream_ask<'a, A>(
        &'a mut self,
        text: impl Into<Input>,
        handler: impl Handler<T> + 'a,
    ) -> Events<'a, A>
    where
        T: Send,
        A: Schema + DeserializeOwned + 'a,
    {
        let input = Some(text.into());
        let goal = self.typed_goal();
        let target = goal.typed().map(|answer| SnapshotTarget {
            root: &answer.tool.root,
            location: match answer.channel {
                AnswerChannel::Content => ValueLocation::ContentOrCall(answer.tool_name.clone()),
                AnswerChannel::Tool => ValueLocation::Call(answer.tool_name.clone()),
            },
            choices: self.options.choices.clone(),
        });
        Events::new(Watch::new(target), |events| self.run_turn(input, goal, handler, Some(events)))
    }

    /// As [`stream`](Self::stream), but the stream owns the chat, so that a web handler can return
    /// it. `give_back` gets the chat when the turn has ended or failed, or the stream is dropped.
    ///
    /// The turn starts when the stream is first read, so one that is dropped unread adds no message.
    /// After that the turn may run ahead of the events that you have read. The chat that comes back
    /// can then hold a tool's result or an answer that your reader never saw.
    pub fn into_stream<'a>(
        self,
        text: impl Into<Input>,
        handler: impl Handler<T> + 'a,
        give_back: impl FnOnce(Self) + Send + 'a,
    ) -> Events<'a, String>
    where
        T: Send + 'a,
    {
        let input = Some(text.into());
        let mut lent = LentChat { chat: self, give_back: Some(give_back) };
        Events::new(Watch::new(None), |events| async move {
            lent.chat.run_turn(input, Goal::TEXT, handler, Some(events)).await
        })
    }

    /// Runs calls and steps in turn until the model answers. With no `input`, it goes on with the
    /// turn that is under way.
    pub(super) async fn run_turn<A, F, V, E>(
        &mut self,
        input: Option<Input>,
        goal: Goal<A>,
        mut handler: impl FnMut(T) -> F,
        events: Option<EventQueue>,
    ) -> Result<Extracted<A>>
    where
        F: Future<Output = Result<V, E>>,
        V: Serialize,
        E: Display,
    {
        if let Some(input) = input {
            self.user(input)?;
        } else if self.steps >= self.policy.max_steps {
            self.steps = 0;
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

    /// Runs `calls`, up to `parallel` at once. Each result is stored as soon as it is there, so no
    /// call runs a second time if the future is dropped and the turn is resumed.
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
        let start = |call: Call<T>| {
            let id = call.id;
            handler(call.args).map(|returned| (id, Returned(returned).__text()))
        };
        let mut results = stream::iter(calls).map(start).buffer_unordered(self.policy.parallel);

        while let Some((id, result)) = results.next().await {
            turn.signal(|| Signal::CallResult { id: id.clone(), result: result.clone() });
            let content = result.unwrap_or_else(|error| format!("Error: {error}"));
            self.add_result(id, content)?;
        }
        Ok(())
    }
}

/// A chat that a stream owns. It goes back to the caller however the stream ends.
struct LentChat<T, F: FnOnce(Chat<T>)> {
    chat: Chat<T>,
    /// An `Option` only so that `drop` can take it.
    give_back: Option<F>,
}

impl<T, F: FnOnce(Chat<T>)> Drop for LentChat<T, F> {
    fn drop(&mut self) {
        if let Some(give_back) = self.give_back.take() {
            give_back(self.chat.clone());
        }
    }
}
