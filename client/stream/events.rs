//! The `Stream` that users read. A request's future goes in, and its [`Event`]s come out.
//!
//! The future runs only while the stream is polled, and only once every earlier event has been read,
//! so a slow reader slows the request and a dropped stream cancels it. With a budget, a reply that
//! has been asked for arrives at its own pace, and its signals wait in the queue.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::{Stream, StreamExt};

use super::event::Event;
use super::watch::Watch;
use crate::client::EventQueue;
use crate::outcome::Error;
use crate::session::Extracted;

/// The [`Event`]s of a streamed extraction or chat, as a [`Stream`].
///
/// Nothing is sent until the stream is read, and dropping it cancels the request. It ends after
/// [`Event::Done`] or after one error, which is the error that the plain request would give.
/// Needs the `client` feature.
///
/// ```
/// use deepseek_typed::{Event, testing::Mock};
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let client = Mock::new().reply(r#"{"value": 3}"#).client();
/// let mut events = client.extractor::<u8>().stream("How many? Three.");
///
/// let mut result = None;
/// while let Some(event) = events.recv().await {
///     if let Event::Done(done) = event? {
///         result = Some(done.value);
///     }
/// }
/// assert_eq!(result, Some(3));
/// # Ok(()) }
/// ```
#[must_use = "nothing is sent until the stream is read"]
pub struct Events<'a, T, I = Infallible> {
    /// The request, until it ends.
    request: Option<RequestFuture<'a, T>>,
    /// What the request has reported, and `watch` has not yet seen.
    signals: EventQueue,
    watch: Watch<I>,
    /// Events that are made but not yet read. One signal can make several.
    ready: VecDeque<Event<T, I>>,
    /// How the request ended. This waits until all other events have been read.
    outcome: Option<Result<Extracted<T>, Error>>,
}

type RequestFuture<'a, T> = Pin<Box<dyn Future<Output = Result<Extracted<T>, Error>> + Send + 'a>>;

// The future is pinned in its own box, and no other field is ever pinned.
impl<T, I> Unpin for Events<'_, T, I> {}

impl<'a, T, I> Events<'a, T, I> {
    /// `start` makes the request's future, which must report to the queue that it is given.
    pub(crate) fn new<F>(watch: Watch<I>, start: impl FnOnce(EventQueue) -> F) -> Self
    where
        F: Future<Output = Result<Extracted<T>, Error>> + Send + 'a,
    {
        let signals = EventQueue::default();
        let request = Box::pin(start(signals.clone()));
        Self { request: Some(request), signals, watch, ready: VecDeque::new(), outcome: None }
    }

    /// The next event, or `None` once the stream has ended.
    ///
    /// This is `StreamExt::next`, for a program that does not use the `futures` crate.
    ///
    /// # Errors
    ///
    /// The error that ends the request, after which there are no more events.
    pub async fn recv(&mut self) -> Option<Result<Event<T, I>, Error>> {
        self.next().await
    }

    /// The next event that can be made from what the request has reported so far.
    fn next_reported(&mut self) -> Option<Event<T, I>> {
        while self.ready.is_empty() {
            let signal = self.signals.pop()?;
            self.ready.extend(self.watch.events_for(signal));
        }
        self.ready.pop_front()
    }

    fn poll_request(&mut self, context: &mut Context<'_>) {
        if let Some(request) = &mut self.request
            && let Poll::Ready(outcome) = request.as_mut().poll(context)
        {
            self.request = None;
            self.outcome = Some(outcome);
        }
    }
}

impl<T, I> Stream for Events<'_, T, I> {
    type Item = Result<Event<T, I>, Error>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        if let Some(event) = this.next_reported() {
            return Poll::Ready(Some(Ok(event)));
        }

        this.poll_request(context);
        if let Some(event) = this.next_reported() {
            return Poll::Ready(Some(Ok(event)));
        }
        if this.request.is_some() {
            this.signals.wake_on_signal(context.waker());
            return Poll::Pending;
        }

        let last = this.outcome.take().map(|outcome| outcome.map(Event::Done));
        Poll::Ready(last)
    }
}
