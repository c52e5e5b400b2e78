//! The tool loop: steps, with a handler running the calls between them.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::judge::Goal;
use super::{Call, Chat, Step};
use crate::schema::Schema;
use crate::stream::{Channel, Watch};
use crate::turn::Feed;
use crate::{Error, Events, Extracted, Input, Toolset};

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

pub(super) fn result_text(output: impl Serialize) -> Result<String, String> {
    let json = serde_json::to_string(&output)
        .map_err(|why| format!("the tool's result does not serialise: {why}"))?;
    Ok(if json.starts_with('"') { serde_json::from_str(&json).unwrap_or(json) } else { json })
}

impl<T: Toolset> Chat<T> {
    /// Adds the user's message, then runs calls with `handler`, one at a time and in order, until
    /// the model answers in text.
    ///
    /// # Errors
    ///
    /// As for [`user`](Self::user) and [`step`](Self::step). The message stays in the history, so
    /// after a failure go on with [`run`](Self::run), not by sending it again.
    pub async fn send(
        &mut self,
        text: impl Into<Input>,
        handler: impl Handler<T>,
    ) -> Result<String, Error> {
        Ok(self.drive(Some(text.into()), Goal::TEXT, handler, None).await?.value)
    }

    /// As [`send`](Self::send), ending in a validated `A`. The model gives it through one more tool.
    ///
    /// # Errors
    ///
    /// As for `send`.
    pub async fn ask<A: Schema + DeserializeOwned>(
        &mut self,
        text: impl Into<Input>,
        handler: impl Handler<T>,
    ) -> Result<A, Error> {
        Ok(self.drive(Some(text.into()), Goal::typed(T::__TOOLS), handler, None).await?.value)
    }

    /// Goes on with a turn that was resumed, dropped or failed: runs the
    /// [`pending`](Self::pending) calls, then continues as [`send`](Self::send) does.
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step).
    pub async fn run(&mut self, handler: impl Handler<T>) -> Result<String, Error> {
        Ok(self.drive(None, Goal::TEXT, handler, None).await?.value)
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
        let (input, goal) = (Some(text.into()), Goal::typed(T::__TOOLS));
        let value = goal
            .answer_tool()
            .map(|answer| (&answer.tool.root, Channel::Call(answer.name.clone())));
        Events::new(Watch::new(value), |feed| self.drive(input, goal, handler, Some(feed)))
    }

    pub(super) async fn drive<A, F, V, E>(
        &mut self,
        input: Option<Input>,
        goal: Goal<A>,
        mut handler: impl FnMut(T) -> F,
        feed: Option<Feed>,
    ) -> Result<Extracted<A>, Error>
    where
        F: Future<Output = Result<V, E>>,
        V: Serialize,
        E: Display,
    {
        input.map_or(Ok(()), |input| self.user(input))?;
        let (mut turn, mut calls) = (self.turn(feed), self.pending());
        loop {
            for Call { id, args } in calls {
                let result =
                    handler(args).await.map_err(|why| why.to_string()).and_then(result_text);
                self.add_result(id, result.unwrap_or_else(|why| format!("Error: {why}")))?;
            }
            match self.advance(&goal, &mut turn).await? {
                Step::Calls(next) => calls = next,
                Step::Done(answer) => return Ok(turn.finish(answer)),
            }
        }
    }
}
