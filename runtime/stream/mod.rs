//! Makes a stream of events from the same future that serves a plain request.

mod cursor;
mod snapshot;
mod watch;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::Stream;

pub use snapshot::Snapshot;
pub(crate) use watch::{SnapshotTarget, Watch};

use crate::client::EventQueue;
use crate::{Error, Extracted};

/// What a stream yields. `I` is the type of an item, for
/// [`stream_items`](crate::Extractor::stream_items).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T, I = Infallible> {
    /// More of the model's reasoning.
    Reasoning(String),
    /// More of the reply's text, which in JSON Output mode is the JSON.
    Text(String),
    /// The value so far, not validated.
    Snapshot(Snapshot),
    /// The next item of the list, validated by itself.
    Item(I),
    /// A chat's model has made a valid call. Any `Text` since the last event of a call came beside it.
    #[non_exhaustive]
    Call {
        /// What its `CallResult` will have too.
        id: String,
        /// The tool.
        name: String,
        /// As the model wrote them.
        arguments: String,
    },
    /// A call has ended.
    #[non_exhaustive]
    CallResult {
        /// That of the `Call`.
        id: String,
        /// The handler's value or error, as text.
        result: Result<String, String>,
    },
    /// The reply that was arriving is void, for this reason, and so are its events. Another follows.
    Discarded(String),
    /// The validated result. It is always the last event.
    Done(Extracted<T>),
}

type Work<'a, T> = Pin<Box<dyn Future<Output = Result<Extracted<T>, Error>> + Send + 'a>>;

/// A [`Stream`] of [`Event`]s that ends after [`Event::Done`] or one error. Dropping it cancels
/// the request.
#[must_use = "nothing is sent until the stream is read"]
pub struct Events<'a, T, I = Infallible> {
    work: Option<Work<'a, T>>,
    outcome: Option<Result<Event<T, I>, Error>>,
    feed: EventQueue,
    watch: Watch<I>,
    ready: VecDeque<Event<T, I>>,
}

// No field is ever pinned in place.
impl<T, I> Unpin for Events<'_, T, I> {}

impl<'a, T, I> Events<'a, T, I> {
    pub(crate) fn new<F>(watch: Watch<I>, work: impl FnOnce(EventQueue) -> F) -> Self
    where
        F: Future<Output = Result<Extracted<T>, Error>> + Send + 'a,
    {
        let feed = EventQueue::new(watch.wants_items());
        let work: Work<T> = Box::pin(work(feed.clone()));
        Self { work: Some(work), outcome: None, feed, watch, ready: VecDeque::new() }
    }

    /// The next event. This is `StreamExt::next`, for a program that has no `futures` crate.
    pub async fn recv(&mut self) -> Option<Result<Event<T, I>, Error>> {
        futures_util::StreamExt::next(self).await
    }
}

impl<T, I> Stream for Events<'_, T, I> {
    type Item = Result<Event<T, I>, Error>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        let mut polled = false;
        loop {
            if let Some(event) = this.ready.pop_front() {
                return Poll::Ready(Some(Ok(event)));
            }
            match (this.feed.pop(), &mut this.work) {
                (Some(signal), _) => this.ready = this.watch.see(signal),
                (None, None) => return Poll::Ready(this.outcome.take()),
                (None, Some(_)) if polled => return Poll::Pending,
                (None, Some(work)) => {
                    polled = true;
                    if let Poll::Ready(outcome) = work.as_mut().poll(context) {
                        (this.work, this.outcome) = (None, Some(outcome.map(Event::Done)));
                    }
                }
            }
        }
    }
}
