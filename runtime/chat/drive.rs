//! The tool loop: steps, with a handler running the calls between them.

use std::fmt::Display;

use futures_util::{FutureExt, StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::judge::{Goal, Typed};
use super::{Call, Chat, Step};
use crate::client::{EventQueue, Signal};
use crate::schema::Schema;
use crate::session::toolset::Returned;
use crate::stream::{SnapshotTarget, Watch};
use crate::{Events, Extracted, Input, Result, Toolset};

/// Runs one call: any function or closure from `T` to a `Send` future of a `Result`. It may borrow.
///
/// `Ok` goes to the model as the call's result, a string as it is and anything else as JSON. **An
/// `Err` goes to the model too**, as `Error: ` and its `Display` text, and the chat goes on; so keep
/// secrets out of it. To stop at an error, drive the chat with [`Chat::step`].
#[diagnostic::on_unimplemented(
    message = "this is not a handler for `{T}`",
    note = "a handler takes the call and returns a `Send` future of `Result<impl Serialize, impl Display>`, as `|call| async move {{ Ok::<_, String>(..) }}` does"
)]
pub trait Handler<T>: FnMut(T) -> <Self as Handler<T>>::Future + Send {
    /// What a call gives.
    type Value: Serialize;
    /// How a call fails.
    type Error: Display;
    /// The running call.
    type Future: Future<Output = Result<Self::Value, Self::Error>> + Send;
}

#[diagnostic::do_not_recommend]
impl<T, H, F, V, E> Handler<T> for H
where
    H: FnMut(T) -> F + Send,
    F: Future<Output = Result<V, E>> + Send,
    V: Serialize,
    E: Display,
{
    type Value = V;
    type Error = E;
    type Future = F;
}

/// Hands the chat back however its stream ends.
struct Owned<T, F: FnOnce(Chat<T>)>(Chat<T>, Option<F>);

impl<T, F: FnOnce(Chat<T>)> Drop for Owned<T, F> {
    fn drop(&mut self) {
        self.1.take().into_iter().for_each(|give_back| give_back(self.0.clone()));
    }
}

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
        Ok(self.drive(Some(text.into()), Goal::TEXT, handler, None).await?.value)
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
        Ok(self.drive(Some(text.into()), self.goal(), handler, None).await?.value)
    }

    /// Goes on with a turn that was resumed, dropped or failed: runs the
    /// [`pending`](Self::pending) calls, then continues as [`send`](Self::send) does. After a
    /// `StepLimit` it has `max_steps` more requests.
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step).
    pub async fn run(&mut self, handler: impl Handler<T>) -> Result<String> {
        Ok(self.drive(None, Goal::TEXT, handler, None).await?.value)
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
        Ok(self.drive(None, self.goal(), handler, None).await?.value)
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
        Events::new(Watch::new(None), |feed| self.drive(input, Goal::TEXT, handler, Some(feed)))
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
        let (input, goal, choices) = (Some(text.into()), self.goal(), self.options.choices.clone());
        let wanted = goal.typed().map(|Typed { tool, name, offered, .. }| SnapshotTarget {
            root: &tool.root,
            call: Some(name.clone()),
            in_content: !offered,
            choices,
        });
        Events::new(Watch::new(wanted), |feed| self.drive(input, goal, handler, Some(feed)))
    }

    /// As [`stream`](Self::stream), but the stream owns the chat, so that a web handler can return
    /// it. `give_back` gets the chat when the turn has ended or failed, or the stream is dropped.
    pub fn into_stream<'a>(
        self,
        text: impl Into<Input>,
        handler: impl Handler<T> + 'a,
        give_back: impl FnOnce(Self) + Send + 'a,
    ) -> Events<'a, String>
    where
        T: Send + 'a,
    {
        let (input, mut owned) = (Some(text.into()), Owned(self, Some(give_back)));
        Events::new(Watch::new(None), |feed| async move {
            let Owned(chat, _) = &mut owned;
            chat.drive(input, Goal::TEXT, handler, Some(feed)).await
        })
    }

    pub(super) async fn drive<A, F: Future<Output = Result<V, E>>, V: Serialize, E: Display>(
        &mut self,
        input: Option<Input>,
        goal: Goal<A>,
        mut handler: impl FnMut(T) -> F,
        feed: Option<EventQueue>,
    ) -> Result<Extracted<A>> {
        match input {
            Some(input) => self.user(input)?,
            None if self.steps >= self.max_steps => self.steps = 0,
            None => {}
        }
        let (mut turn, mut calls) = (self.turn(feed), self.pending());
        loop {
            let run =
                |Call { id, args }| handler(args).map(|result| (id, Returned(result).__text()));
            let mut results = stream::iter(calls).map(run).buffer_unordered(self.parallel);
            // Each is stored as it ends, so that none runs again if the future is dropped.
            while let Some((id, result)) = results.next().await {
                turn.signal(|| Signal::CallResult { id: id.clone(), result: result.clone() });
                self.add_result(id, result.unwrap_or_else(|why| format!("Error: {why}")))?;
            }
            match self.advance(&goal, &mut turn).await? {
                Step::Calls(next) => calls = next,
                Step::Done(answer) => return Ok(turn.finish(answer)),
            }
        }
    }
}
