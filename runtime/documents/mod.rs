//! Lists from texts of any length, a page to review quotes on, and text from scans.
//!
//! The context holds a million tokens, so one struct is best taken from the whole text. Chunks are
//! for lists, whose replies would be too long or would lose items.

mod chunks;
mod merge;
mod ocr;
mod pages;
mod review;

use std::collections::VecDeque;
use std::ops::Range;

use futures_util::FutureExt;
use serde::de::DeserializeOwned;

pub use chunks::Chunks;
pub use pages::{Page, Pages};
pub use review::{Labelled, review_page};

use crate::extract::{Job, RunningJobs};
use crate::schema::format::Format;
use crate::session::ChunkPosition;
use crate::{Error, ErrorKind, Extractor, Quote, Schema, Usage};
use merge::Read;

/// How often a chunk may be halved, which bounds the requests to a model that never finishes.
const MAX_SPLITS: u32 = 5;

/// The bytes of a chunk that failed, and why.
pub type Failure = (Range<usize>, Error);

/// The items of a long text, and each part of it that gave none because it failed.
#[derive(Clone, Debug)]
#[must_use = "it may hold failures"]
pub struct Found<I> {
    items: Vec<I>,
    quotes: Vec<(String, Quote)>,
    failures: Vec<Failure>,
    usage: Usage,
}

impl<I> Found<I> {
    /// Each quote of the items, with a path such as `items[2].party`.
    #[must_use]
    pub fn quotes(&self) -> &[(String, Quote)] {
        &self.quotes
    }

    /// The items in the text's order, each chunk that failed with its bytes, and the tokens of
    /// every request.
    #[must_use]
    pub fn into_parts(self) -> (Vec<I>, Vec<Failure>, Usage) {
        (self.items, self.failures, self.usage)
    }

    /// The items, if no chunk failed.
    ///
    /// # Errors
    ///
    /// That of the first chunk that failed, with its range and the count of the others.
    pub fn into_result(self) -> Result<Vec<I>, Error> {
        let count = self.failures.len();
        let Some((range, error)) = self.failures.into_iter().next() else {
            return Ok(self.items);
        };
        let others =
            if count > 1 { format!(" and {} more chunks", count - 1) } else { String::new() };
        Err(error.with_context(&format!("bytes {range:?}{others} failed")))
    }
}

impl<I: Schema + DeserializeOwned> Extractor<Vec<I>> {
    /// Extracts a list from each chunk of `text`, as a [`batch`](Self::batch) does, and joins them.
    ///
    /// Spans count from the start of `text`, and `occurrences` within the chunk. An item that two
    /// chunks give is kept once if its quotes show that it is one. An item with no quote is always
    /// kept, so for a type that has no [`Quote`] the chunks do not overlap unless you say so.
    ///
    /// A chunk whose reply is cut off, or that exceeds the context, is halved, up to five times.
    ///
    /// ```
    /// use deepseek_typed::{Quote, documents::Chunks, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let client = Mock::new().respond(|_| r#"{"items": ["Oslo"]}"#).client();
    /// let text = "We met in Oslo.\n\nOslo was cold.";
    /// let found = client.extractor::<Vec<Quote>>().extract_long(text, Chunks::new(20)).await;
    /// let spans: Vec<_> = found.into_result()?.iter().map(Quote::span).collect();
    /// assert_eq!(spans, [Some(10..14), Some(17..21)]);
    /// # Ok(()) }
    /// ```
    pub async fn extract_long(&self, text: impl AsRef<str>, chunks: Chunks) -> Found<I> {
        let (text, mut quoted) = (text.as_ref(), false);
        I::__SHAPE.visit(&mut |shape| quoted |= shape.is(Format::Quote));
        let mut found = Found {
            items: Vec::new(),
            quotes: Vec::new(),
            failures: Vec::new(),
            usage: Usage::default(),
        };
        let overlap = match chunks.checked_overlap(quoted) {
            Ok(overlap) => overlap,
            Err(error) => return Found { failures: vec![(0..text.len(), error)], ..found },
        };
        let whole = chunks::cut(text, 0..text.len(), chunks.size, overlap);
        let mut todo: VecDeque<_> = whole.into_iter().map(|range| (range, 0)).collect();
        let mut running = RunningJobs::new(chunks.concurrency);
        let (mut reads, mut ended) = (Vec::new(), 0);
        loop {
            while running.has_room()
                && let Some((range, splits)) = todo.pop_front()
            {
                running.start(|limiter| {
                    let mut job = Job::whole(text[range.clone()].into());
                    job.input.chunk = Some(ChunkPosition { offset: range.start, context: None });
                    job.limiter = Some(limiter);
                    self.clone().run(job).map(move |outcome| (range, splits, outcome))
                });
            }
            let Some((range, splits, outcome)) = running.next().await else { break };
            found.usage += outcome.as_ref().map_or_else(Error::usage, |done| done.usage);
            match outcome {
                Ok(done) => reads.push(Read { range, items: done.value, quotes: done.quotes }),
                Err(error) => {
                    let too_long =
                        matches!(error.kind(), ErrorKind::Truncated | ErrorKind::ContextTooLong);
                    match chunks::halve(text, range.clone(), overlap) {
                        halves if too_long && splits < MAX_SPLITS && halves.len() > 1 => {
                            todo.extend(halves.into_iter().map(|half| (half, splits + 1)));
                            continue;
                        }
                        _ => found.failures.push((range, error)),
                    }
                }
            }
            ended += 1;
            chunks
                .progress
                .iter()
                .for_each(|report| report(ended, ended + running.len() + todo.len()));
        }
        found.failures.sort_by_key(|(range, _)| range.start);
        (found.items, found.quotes) = merge::merge(reads);
        found
    }
}
