//! Many extractions at once.

use std::sync::Arc;
use std::task::Poll;

use futures_util::stream::{self, FuturesUnordered};
use futures_util::{FutureExt, Stream, StreamExt};
use serde::de::DeserializeOwned;

use super::{Extractor, Job};
use crate::client::ConcurrencyLimiter;
use crate::schema::Schema;
use crate::{Extracted, Input, Result};

/// What a batch takes: a `Stream`, an iterator or a collection, of pairs of a key and a text.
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

/// Keeps the two impls apart, and is only ever inferred.
pub struct Iterated<I>(I);

impl<S: IntoIterator<Item = (K, I)>, K, I: Into<Input>> Texts<K, Iterated<I>> for S {
    fn __inputs(self) -> impl Stream<Item = (K, Input)> {
        stream::iter(self).map(|(key, text)| (key, text.into()))
    }
}

impl<T: Schema + DeserializeOwned> Extractor<T> {
    /// Extracts from each text, and yields each key that it took exactly once, as they finish.
    ///
    /// It takes at most `concurrency` texts ahead (0 counts as 1). When 429s show a limit it sends
    /// fewer at once, and later tries more again. On a bad key, an empty balance or a long run of
    /// 402s and 403s it sends nothing new, yields the keys that it holds, and ends.
    /// Work goes on only while the stream is being read.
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
        let (extractor, gate) = (self.clone(), Arc::new(ConcurrencyLimiter::new(concurrency)));
        let (mut texts, mut jobs) = (Some(Box::pin(texts.__inputs())), FuturesUnordered::new());
        stream::poll_fn(move |context| {
            texts.take_if(|_| gate.is_closed());
            while jobs.len() < concurrency.max(1)
                && let Some(Poll::Ready(next)) =
                    texts.as_mut().map(|texts| texts.poll_next_unpin(context))
            {
                let Some((key, text)) = next else {
                    texts = None;
                    break;
                };
                let job = Job { gate: Some(Arc::clone(&gate)), ..Job::default() };
                jobs.push(extractor.clone().run(text, job).map(|outcome| (key, outcome)));
            }
            match jobs.poll_next_unpin(context) {
                Poll::Ready(None) if texts.is_some() => Poll::Pending,
                polled => polled,
            }
        })
    }
}
