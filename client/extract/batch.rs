//! Many extractions at once: a stream of texts goes in, and a stream of results comes out.

use std::task::Poll;

use deepseek_typed_runtime::Schema;
use futures_util::{FutureExt, Stream, StreamExt, stream};
use serde::de::DeserializeOwned;

use super::extractor::{Extractor, Job};
use super::running::RunningJobs;
use crate::outcome::{Error, ErrorKind, Result};
use crate::protocol::Input;
use crate::session::Extracted;

/// Once the budget is spent, a rerun goes on to look for cached texts until so many in a row have
/// been refused. Without a bound, a batch of endless input would never end.
const REFUSALS_THAT_END_A_RERUN: usize = 1000;

/// What [`Extractor::batch`] takes: pairs of a key and a text, from a `Stream`, an iterator or a
/// collection. `Kind` tells those apart, and is always inferred.
///
/// ```
/// use deepseek_typed::testing::Mock;
/// use futures_util::{StreamExt, stream};
///
/// # #[tokio::main] async fn main() {
/// let extractor = Mock::new().respond(|_| r#"{"value": 3}"#).client().extractor::<u8>();
/// let texts = ["three", "a trio"];
///
/// assert_eq!(extractor.batch(texts.iter().enumerate(), 8).count().await, 2);
/// assert_eq!(extractor.batch(stream::iter(texts).enumerate(), 8).count().await, 2);
/// # }
/// ```
#[diagnostic::on_unimplemented(
    note = "give pairs of a key and a text, as `texts.iter().enumerate()` does"
)]
pub trait Texts<K, Kind> {
    #[doc(hidden)]
    fn __inputs(self) -> impl Stream<Item = (K, Input)>;
}

impl<S: Stream<Item = (K, I)>, K, I: Into<Input>> Texts<K, I> for S {
    fn __inputs(self) -> impl Stream<Item = (K, Input)> {
        self.map(|(key, text)| (key, text.into()))
    }
}

/// The `Kind` of an iterator. Without it, the two impls of [`Texts`] would overlap.
pub struct Iterated<I>(I);

impl<S: IntoIterator<Item = (K, I)>, K, I: Into<Input>> Texts<K, Iterated<I>> for S {
    fn __inputs(self) -> impl Stream<Item = (K, Input)> {
        stream::iter(self).map(|(key, text)| (key, text.into()))
    }
}

impl<T: Schema + DeserializeOwned> Extractor<T> {
    /// Extracts from many texts at once, and yields each result with its key as it finishes.
    ///
    /// At most `concurrency` texts are in progress, and 0 counts as 1. When 429s show that the
    /// server takes fewer, the batch sends fewer at once, and later tries more again.
    ///
    /// Each key that was taken is yielded exactly once. On a bad key, an empty balance, a spent
    /// budget or a long run of 402s and 403s, the batch yields the texts that it holds, and ends.
    /// If that leaves texts untaken, at least one result is the error that ended it.
    ///
    /// Texts are taken, and replies are judged, only while the stream is being read.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    /// use futures_util::StreamExt;
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().reply(r#"{"value": 3}"#).reply(r#"{"value": 5}"#).client();
    /// let results = client.extractor::<u8>().batch([("a", "three"), ("b", "five")], 1);
    /// let values: Vec<_> = results.map(|(key, done)| (key, done.unwrap().value)).collect().await;
    /// assert_eq!(values, [("a", 3), ("b", 5)]);
    /// # }
    /// ```
    pub fn batch<S, K, I>(
        &self,
        texts: S,
        concurrency: usize,
    ) -> impl Stream<Item = (K, Result<Extracted<T>>)> + Unpin + use<T, S, K, I>
    where
        S: Texts<K, I>,
    {
        let extractor = self.clone();
        let mut running = RunningJobs::new(concurrency);
        let mut ending = Ending::new(self.client.may_answer_past_budget());
        // It becomes `None` when no more texts will be taken.
        let mut texts = Some(Box::pin(texts.__inputs()));

        stream::poll_fn(move |context| {
            while ending.wants_a_text(&running)
                && let Some(waiting) = &mut texts
            {
                match waiting.poll_next_unpin(context) {
                    Poll::Ready(Some((key, input))) => running.start(|limiter| {
                        let job = Job { limiter: Some(limiter), ..Job::whole(input) };
                        extractor.clone().run(job).map(|outcome| (key, outcome))
                    }),
                    Poll::Ready(None) => texts = None,
                    Poll::Pending => break,
                }
            }

            match running.poll_next(context) {
                // Nothing is running, but more texts may come.
                Poll::Ready(None) if texts.is_some() => Poll::Pending,
                Poll::Ready(Some((key, result))) => {
                    if ending.is_reached_with(result.as_ref().err(), running.closed_by()) {
                        texts = None;
                    }
                    Poll::Ready(Some((key, result)))
                }
                outcome => outcome,
            }
        })
    }
}

/// Decides when a batch stops taking texts.
///
/// An error that would fail every request, such as a bad key, *closes* the batch: from then on, each
/// request gets that error and is not sent. The batch does not end at once, for two reasons.
///
/// - The text that met the error may still be `Ok`, from an earlier reply with `Checked` parts. So
///   the batch goes on until its reader has been given the error.
/// - After a spent budget, the cache may still answer texts for free.
struct Ending {
    /// Whether the client has a budget, and a cache that was not empty when the batch was made.
    is_rerun: bool,
    /// How many of the latest results were the error that closed the batch.
    refusals_in_a_row: usize,
}

impl Ending {
    fn new(is_rerun: bool) -> Self {
        Self { is_rerun, refusals_in_a_row: 0 }
    }

    /// Whether the batch should take another text now.
    fn wants_a_text<F: Future>(&self, running: &RunningJobs<F>) -> bool {
        match running.closed_by() {
            // If all the texts that it held end without the error, one more is taken to give it.
            Some(cause) if !self.looks_for_cached_texts(cause) => running.len() == 0,
            _ => running.has_room(),
        }
    }

    /// Notes a result, given as its `error` if it has one, and says whether the batch is to end.
    fn is_reached_with(&mut self, error: Option<&Error>, closed_by: Option<&Error>) -> bool {
        let Some(cause) = closed_by else {
            return false;
        };
        if !error.is_some_and(|error| error.kind() == cause.kind()) {
            self.refusals_in_a_row = 0;
            return false;
        }
        self.refusals_in_a_row += 1;
        !self.looks_for_cached_texts(cause) || self.refusals_in_a_row >= REFUSALS_THAT_END_A_RERUN
    }

    fn looks_for_cached_texts(&self, cause: &Error) -> bool {
        self.is_rerun && cause.kind() == ErrorKind::Budget
    }
}
