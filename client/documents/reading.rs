//! Sends the chunks of a text, or the excerpts of a second look, and halves those that prove too
//! long. This is all the I/O of `extract_long`.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use deepseek_typed_runtime::{Schema, Segment};
use serde::de::DeserializeOwned;

use super::boundaries::Boundaries;
use super::chunks::Chunks;
use super::context::context_message;
use super::cut::{ChunkSizes, Cutter};
use super::found::{ChunkRecord, LIST_KEY};
use super::places::Item;
use super::rows::Outline;
use super::second_look::{Control, Excerpt};
use super::value::ItemValue;
use crate::extract::{Extractor, Job, RunningJobs};
use crate::outcome::Error;
use crate::protocol::Input;
use crate::session::{ChunkPosition, ExtractionInput};

/// How often a passage may be halved, which bounds the requests to a model that never finishes.
const MAX_HALVINGS: u32 = 5;

/// What one passage gave.
type Items<I> = Result<Vec<Item<I>>, Error>;

/// Reads one text in rounds, and keeps a record of every request.
pub(super) struct Reader<'a, I> {
    extractor: &'a Extractor<Vec<I>>,
    options: &'a Chunks,
    document: Document<'a>,
    records: Vec<ChunkRecord>,
    round: usize,
    /// How many passages have ended, in all rounds.
    ended: usize,
    /// The failure, such as a bad key, which has shown that every further request would fail.
    closed_by: Option<Error>,
}

/// The text, and what is known about its rows and its places for a cut.
pub(super) struct Document<'a> {
    outline: &'a Outline<'a>,
    cutter: Cutter<'a>,
}

/// What is sent in one request: a chunk, which is a range of the text, a look or a control.
pub(super) trait Passage: Sized {
    fn input(&self, document: &Document) -> ExtractionInput;

    fn halves(&self, document: &Document) -> Option<Vec<Self>>;

    /// Where it stands in the whole text.
    fn extent(&self, document: &Document) -> Range<usize>;
}

impl<'a, I: Schema + DeserializeOwned> Reader<'a, I> {
    pub(super) fn new(
        extractor: &'a Extractor<Vec<I>>,
        outline: &'a Outline<'a>,
        options: &'a Chunks,
        sizes: ChunkSizes,
    ) -> Self {
        let boundaries = Boundaries::new(outline, sizes.size);
        let document =
            Document { outline, cutter: Cutter { text: outline.text, boundaries, sizes } };
        Self {
            extractor,
            options,
            document,
            records: Vec::new(),
            round: 0,
            ended: 0,
            closed_by: None,
        }
    }

    /// Reads the whole text, and gives each chunk with its items.
    pub(super) async fn read_chunks(&mut self) -> Vec<(Range<usize>, Items<I>)> {
        self.read(self.document.cutter.chunks()).await
    }

    /// Reads rows a second time. A `Mock` whose script has ended has no more to say about them, so
    /// a test needs no reply for the look at a table's total.
    pub(super) async fn read_again<P: Passage>(&mut self, passages: Vec<P>) -> Vec<(P, Items<I>)> {
        let mut read = self.read(passages).await;
        for (_, items) in &mut read {
            if items.as_ref().is_err_and(|error| self.extractor.client.is_end_of_script(error)) {
                *items = Ok(Vec::new());
            }
        }
        read
    }

    pub(super) fn into_records(self) -> Vec<ChunkRecord> {
        self.records
    }

    /// Reads one round. The result is in the text's order, whichever request ended first.
    async fn read<P: Passage>(&mut self, passages: Vec<P>) -> Vec<(P, Items<I>)> {
        if let Some(error) = &self.closed_by {
            return passages.into_iter().map(|passage| (passage, Err(error.clone()))).collect();
        }

        let document = &self.document;
        let mut waiting: VecDeque<(P, u32)> =
            passages.into_iter().map(|whole| (whole, 0)).collect();
        let mut running = RunningJobs::new(self.options.concurrency);
        let mut read = Vec::new();
        loop {
            while running.has_room()
                && let Some((passage, halvings)) = waiting.pop_front()
            {
                let halves = passage.halves(document).filter(|_| halvings < MAX_HALVINGS);
                let job =
                    Job { can_be_halved: halves.is_some(), ..Job::new(passage.input(document)) };
                let record = ChunkRecord {
                    round: self.round,
                    range: passage.extent(document),
                    attempts: Vec::new(),
                    warnings: Vec::new(),
                };
                let sent = Sent { passage, halves, halvings, record };
                let extractor = self.extractor.clone();
                running.start(|limiter| {
                    extract(extractor, Job { limiter: Some(limiter), ..job }, sent)
                });
            }
            let Some((sent, items)) = running.next().await else { break };

            self.records.push(sent.record);
            if items.as_ref().is_err_and(Error::is_too_long)
                && let Some(halves) = sent.halves
            {
                waiting.extend(halves.into_iter().map(|half| (half, sent.halvings + 1)));
                continue;
            }
            read.push((sent.passage, items));
            self.ended += 1;
            self.options.report_progress(self.ended, self.ended + running.len() + waiting.len());
        }

        self.round += 1;
        self.closed_by = running.closed_by().cloned();
        read.sort_by_key(|(passage, _)| {
            let extent = passage.extent(document);
            (extent.start, Reverse(extent.end))
        });
        read
    }
}

impl Passage for Range<usize> {
    fn input(&self, document: &Document) -> ExtractionInput {
        let context = context_message(document.outline, self);
        let position = ChunkPosition::Stretch { offset: self.start, context };
        let input = Input::new(&document.outline.text[self.clone()]);
        ExtractionInput { input, chunk: Some(position), keep_items: true }
    }

    fn halves(&self, document: &Document) -> Option<Vec<Self>> {
        document.cutter.halves(self)
    }

    fn extent(&self, _document: &Document) -> Range<usize> {
        self.clone()
    }
}

impl Passage for Excerpt {
    fn input(&self, _document: &Document) -> ExtractionInput {
        let position = ChunkPosition::Excerpt(self.pieces.clone());
        ExtractionInput { input: Input::new(&self.text), chunk: Some(position), keep_items: true }
    }

    fn halves(&self, document: &Document) -> Option<Vec<Self>> {
        self.split_in_two(document.outline)
    }

    fn extent(&self, document: &Document) -> Range<usize> {
        self.first_to_last_row(document.outline)
    }
}

impl Passage for Control {
    fn input(&self, document: &Document) -> ExtractionInput {
        self.excerpt.input(document)
    }

    /// Its rows must be seen together.
    fn halves(&self, _document: &Document) -> Option<Vec<Self>> {
        None
    }

    fn extent(&self, document: &Document) -> Range<usize> {
        self.excerpt.extent(document)
    }
}

/// A passage whose request has started.
struct Sent<P> {
    passage: P,
    /// What to send in its place if it proves too long.
    halves: Option<Vec<P>>,
    /// How often a longer passage was halved to make this one.
    halvings: u32,
    record: ChunkRecord,
}

/// Runs `job`, and fills the record of `sent`.
async fn extract<I: Schema + DeserializeOwned, P>(
    extractor: Extractor<Vec<I>>,
    job: Job,
    mut sent: Sent<P>,
) -> (Sent<P>, Items<I>) {
    let (done, kept) = match extractor.run_keeping_items(job).await {
        Ok(finished) => finished,
        Err(error) => {
            sent.record.attempts = error.attempts().to_vec();
            return (sent, Err(error));
        }
    };

    let mut items = Vec::new();
    for (typed, node) in done.value.into_iter().zip(&kept.nodes) {
        let mut path = vec![Segment::Key(LIST_KEY), Segment::Index(items.len())];
        let value = ItemValue::from_tree(&kept.tree, *node, &mut path);
        items.push(Item { typed, value, warnings: Vec::new() });
    }

    sent.record.attempts = done.attempts;
    for warning in done.warnings {
        let item = match warning.location.segments().nth(1) {
            Some(Segment::Index(index)) => items.get_mut(index),
            _ => None,
        };
        match item {
            Some(item) => item.warnings.push(warning),
            None => sent.record.warnings.push(warning),
        }
    }
    (sent, Ok(items))
}
