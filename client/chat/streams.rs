//! The tool loop as a stream, which borrows the chat or owns it.

use deepseek_typed_runtime::Schema;
use serde::de::DeserializeOwned;

use super::conversation::Chat;
use super::goal::{AnswerChannel, Goal};
use super::handler::Handler;
use super::turn::Turn;
use crate::session::Toolset;
use crate::stream::{Events, SnapshotTarget, ValueLocation, Watch};

/// Whole turns as streams. Each takes the user's message, or [`Turn::Continue`] for the rest of a
/// turn that has stopped.
///
/// If a stream is dropped in the middle of a reply, the history keeps the text that it has
/// delivered. A new message then follows that text, and to go on with the turn replaces it.
impl<T: Toolset + Send> Chat<T> {
    /// As [`send`](Self::send) or [`run`](Self::run), reporting each reply while it arrives.
    pub fn stream<'a>(
        &'a mut self,
        turn: impl Into<Turn>,
        handler: impl Handler<T> + 'a,
    ) -> Events<'a, String> {
        let turn = turn.into();
        Events::new(Watch::new(None), |events| {
            self.run_turn(turn, Goal::TEXT, handler, Some(events))
        })
    }

    /// As [`ask`](Self::ask) or [`run_as`](Self::run_as), reporting each reply while it arrives,
    /// with snapshots of the answer.
    pub fn stream_ask<'a, A: Schema + DeserializeOwned + 'a>(
        &'a mut self,
        turn: impl Into<Turn>,
        handler: impl Handler<T> + 'a,
    ) -> Events<'a, A> {
        let turn = turn.into();
        let goal = self.typed_goal(&turn);
        Events::new(self.watch_for(&goal), |events| {
            self.run_turn(turn, goal, handler, Some(events))
        })
    }

    /// As [`stream`](Self::stream), but the stream owns the chat, so that a web handler can return
    /// it. `give_back` gets the chat when the turn has ended or stopped, or the stream is dropped.
    ///
    /// The turn starts when the stream is first read, so one that is dropped unread adds no message.
    /// After that the turn may run ahead of the events that you have read. The chat that comes back
    /// can then hold a tool's result or an answer that your reader never saw.
    ///
    /// ```
    /// use deepseek_typed::prelude::*;
    /// use deepseek_typed::testing::Mock;
    /// use deepseek_typed::{Event, Turn};
    ///
    /// /// Deletes the build folder.
    /// #[derive(serde::Deserialize, DeepSeekTool)]
    /// #[deepseek(needs_approval)]
    /// struct Clean {}
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let chat = Mock::new().call("clean", "{}").reply("It is gone.").client().chat::<Clean>();
    /// let clean = |_: Clean| async { Ok::<_, String>(()) };
    /// let (store, stored) = std::sync::mpsc::channel();
    ///
    /// let mut events = chat.into_stream("Tidy up.", clean, |chat| store.send(chat).unwrap());
    /// let id = loop {
    ///     if let Event::NeedsApproval { id, .. } = events.recv().await.unwrap()? {
    ///         break id;
    ///     }
    /// };
    ///
    /// let mut chat = stored.try_recv()?;
    /// chat.approve(&id)?;
    /// let mut events = chat.into_stream(Turn::Continue, clean, drop);
    /// assert!(matches!(events.recv().await, Some(Ok(Event::CallResult { .. }))));
    /// # Ok(()) }
    /// ```
    pub fn into_stream<'a>(
        self,
        turn: impl Into<Turn>,
        handler: impl Handler<T> + 'a,
        give_back: impl FnOnce(Self) + Send + 'a,
    ) -> Events<'a, String>
    where
        T: 'a,
    {
        self.lend_to_stream(turn.into(), Goal::TEXT, handler, give_back)
    }

    /// As [`into_stream`](Self::into_stream), ending in a validated `A` as
    /// [`stream_ask`](Self::stream_ask) does.
    ///
    /// ```
    /// use deepseek_typed::{Event, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let chat = Mock::new().reply(r#"{"value": 12}"#).client().chat::<()>();
    /// let no_tools = |()| async { Ok::<_, String>(()) };
    /// let mut events = chat.into_stream_ask::<u8>("How many is a dozen?", no_tools, drop);
    ///
    /// let answer = loop {
    ///     if let Event::Done(done) = events.recv().await.unwrap()? {
    ///         break done.value;
    ///     }
    /// };
    /// assert_eq!(answer, 12);
    /// # Ok(()) }
    /// ```
    pub fn into_stream_ask<'a, A: Schema + DeserializeOwned + 'a>(
        self,
        turn: impl Into<Turn>,
        handler: impl Handler<T> + 'a,
        give_back: impl FnOnce(Self) + Send + 'a,
    ) -> Events<'a, A>
    where
        T: 'a,
    {
        let turn = turn.into();
        let goal = self.typed_goal(&turn);
        self.lend_to_stream(turn, goal, handler, give_back)
    }

    fn lend_to_stream<'a, A: 'a>(
        self,
        turn: Turn,
        goal: Goal<A>,
        handler: impl Handler<T> + 'a,
        give_back: impl FnOnce(Self) + Send + 'a,
    ) -> Events<'a, A>
    where
        T: 'a,
    {
        let watch = self.watch_for(&goal);
        let mut lent = LentChat { chat: self, give_back: Some(give_back) };
        Events::new(watch, |events| async move {
            lent.chat.run_turn(turn, goal, handler, Some(events)).await
        })
    }

    /// What makes the events of a turn towards `goal`. A typed answer gets snapshots.
    fn watch_for<A, I>(&self, goal: &Goal<A>) -> Watch<I> {
        let target = goal.typed().map(|answer| SnapshotTarget {
            root: &answer.tool.root,
            location: match answer.channel {
                AnswerChannel::Content => ValueLocation::ContentOrCall(answer.tool_name.clone()),
                AnswerChannel::Tool => ValueLocation::Call(answer.tool_name.clone()),
            },
            choices: self.options.choices.clone(),
        });
        Watch::new(target)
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
