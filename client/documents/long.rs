//! [`Extractor::extract_long`]: cuts a text into chunks, extracts a list from each, and joins them.
//!
//! Only the loop here does I/O. `cut` and `context` say what to send,
//! and `merge` joins what comes back.

use std::collections::VecDeque;
use std::ops::Range;

use deepseek_typed_runtime::{Schema, Segment};
use serde::de::DeserializeOwned;

use super::boundaries::Boundaries;
use super::build::{build_item, renumber_problems};
use super::chunks::Chunks;
use super::context::Outline;
use super::cut::{ChunkSizes, Cutter};
use super::found::{ChunkRecord, Found, LIST_KEY};
use super::lines::split_lines;
use super::merge::merge;
use super::places::{ChunkItems, Item};
use super::tables::find_tables;
use super::value::ItemValue;
use crate::extract::{Extractor, Job, RunningJobs};
use crate::outcome::Error;
use crate::protocol::Input;
use crate::session::{ChunkPosition, ExtractionInput};

/// How often a chunk may be halved, which bounds the requests to a model that never finishes.
const MAX_HALVINGS: u32 = 5;

impl<I: Schema + DeserializeOwned> Extractor<Vec<I>> {
    /// Extracts a list from a text of any length, chunk by chunk. It needs the feature `documents`.
    ///
    /// Spans count from the start of `text`, and `occurrences` within one chunk. A chunk that starts
    /// below a table's header or a heading is sent after a message that repeats those.
    ///
    /// Items of two chunks are one if a quote of theirs stands in the same place and no value
    /// differs. A null on one side is filled from the other. An item with no quote is always kept,
    /// so for a type without a [`Quote`](crate::Quote) the chunks do not overlap unless you say so.
    ///
    /// An invalid [`Checked`](crate::Checked) part gives way to the valid one of an overlapping
    /// chunk, if its good values agree with that. It never gives way to a null. The same invalid
    /// row from two chunks is kept once if its quotes or its neighbours show that it is one. Every
    /// other invalid part stays, and is among the [`problems`](Found::problems).
    ///
    /// A chunk whose reply is cut off, or that exceeds the context, is halved, up to five times.
    /// Any other error is among the [`failures`](Found::failures), and costs only its own chunk.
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
        let text = text.as_ref();
        let sizes = match chunks.sizes_for::<I>() {
            Ok(sizes) => sizes,
            Err(error) => return Found::failed(text, error),
        };

        let mut queue = ChunkQueue::new(text, sizes);
        let mut running = RunningJobs::new(chunks.concurrency);
        let mut lists = Vec::new();
        let mut failures = Vec::new();
        let mut records = Vec::new();
        loop {
            while running.has_room()
                && let Some(chunk) = queue.waiting.pop_front()
            {
                let input = queue.input_for(&chunk);
                let job = Job { can_be_halved: queue.halves(&chunk).is_some(), ..Job::new(input) };
                running.start(|limiter| {
                    read_chunk(self.clone(), chunk, Job { limiter: Some(limiter), ..job })
                });
            }
            let Some(ended) = running.next().await else { break };

            records.push(ended.record);
            match ended.items {
                Ok(items) => lists.push(ChunkItems { range: ended.chunk.range, items }),
                Err(error) => {
                    if error.is_too_long() && queue.push_halves(&ended.chunk) {
                        continue;
                    }
                    failures.push((ended.chunk.range, error));
                }
            }

            let done = lists.len() + failures.len();
            chunks.report_progress(done, done + running.len() + queue.waiting.len());
        }

        let mut merged = merge(text, lists, build_item::<I>);
        renumber_problems(&mut merged);
        Found::new(text, merged, failures, records)
    }
}

/// A part of the text that is sent in one request.
struct Chunk {
    range: Range<usize>,
    /// How often a longer chunk was halved to make this one.
    halvings: u32,
}

/// The chunks that are still to be sent.
struct ChunkQueue<'a> {
    cutter: Cutter<'a>,
    outline: Outline<'a>,
    waiting: VecDeque<Chunk>,
}

impl<'a> ChunkQueue<'a> {
    fn new(text: &'a str, sizes: ChunkSizes) -> Self {
        let lines = split_lines(text);
        let tables = find_tables(text, &lines);
        let boundaries = Boundaries::new(text, &lines, &tables, sizes.size);
        let cutter = Cutter { text, boundaries, sizes };

        let waiting = cutter.chunks().into_iter().map(|range| Chunk { range, halvings: 0 });
        Self { waiting: waiting.collect(), cutter, outline: Outline::new(text, &lines, tables) }
    }

    fn input_for(&self, chunk: &Chunk) -> ExtractionInput {
        let position = ChunkPosition {
            offset: chunk.range.start,
            context: self.outline.context_message(&chunk.range),
        };
        let input = Input::new(&self.cutter.text[chunk.range.clone()]);
        ExtractionInput { input, chunk: Some(position), keep_items: true }
    }

    /// The halves of `chunk`, if it may be halved.
    fn halves(&self, chunk: &Chunk) -> Option<Vec<Range<usize>>> {
        if chunk.halvings == MAX_HALVINGS {
            return None;
        }
        self.cutter.halves(&chunk.range)
    }

    /// Queues the halves of `chunk`, and says whether it could be halved.
    fn push_halves(&mut self, chunk: &Chunk) -> bool {
        let Some(halves) = self.halves(chunk) else {
            return false;
        };

        for range in halves {
            self.waiting.push_back(Chunk { range, halvings: chunk.halvings + 1 });
        }
        true
    }
}

/// What became of one chunk.
struct EndedChunk<I> {
    chunk: Chunk,
    items: Result<Vec<Item<I>>, Error>,
    record: ChunkRecord,
}

async fn read_chunk<I: Schema + DeserializeOwned>(
    extractor: Extractor<Vec<I>>,
    chunk: Chunk,
    job: Job,
) -> EndedChunk<I> {
    let range = chunk.range.clone();
    let (done, kept) = match extractor.run_keeping_items(job).await {
        Ok(finished) => finished,
        Err(error) => {
            let attempts = error.attempts().to_vec();
            let record = ChunkRecord { range, attempts, warnings: Vec::new() };
            return EndedChunk { chunk, items: Err(error), record };
        }
    };

    let mut items = Vec::new();
    for (typed, node) in done.value.into_iter().zip(&kept.nodes) {
        let mut path = vec![Segment::Key(LIST_KEY), Segment::Index(items.len())];
        let value = ItemValue::from_tree(&kept.tree, *node, &mut path);
        items.push(Item { typed, value, warnings: Vec::new() });
    }

    let mut record = ChunkRecord { range, attempts: done.attempts, warnings: Vec::new() };
    for warning in done.warnings {
        let item = match warning.location.segments().nth(1) {
            Some(Segment::Index(index)) => items.get_mut(index),
            _ => None,
        };
        match item {
            Some(item) => item.warnings.push(warning),
            None => record.warnings.push(warning),
        }
    }
    EndedChunk { chunk, items: Ok(items), record }
}
