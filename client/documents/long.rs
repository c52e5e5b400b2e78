//! [`Extractor::extract_long`]: cuts a text into chunks, extracts a list from each, and joins them.
//!
//! `reading` sends the requests, `merge` joins what comes back, and `second_look` says which rows
//! to send again.

use deepseek_typed_runtime::Schema;
use serde::de::DeserializeOwned;

use super::build::{build_item, renumber_problems};
use super::chunks::Chunks;
use super::found::Found;
use super::merge::merge;
use super::places::ChunkItems;
use super::reading::Reader;
use super::rows::Outline;
use super::second_look::{ChunkCount, Looked, SecondLook, Vetting, Wording};
use crate::extract::Extractor;
use crate::protocol::{blank_input, is_blank};

impl<I: Schema + DeserializeOwned> Extractor<Vec<I>> {
    /// Extracts a list from a text of any length, chunk by chunk. It needs the feature `documents`.
    ///
    /// Spans count from the start of `text`, and `occurrences` within one chunk. A chunk that starts
    /// below a heading, or a table's caption, header or section, is sent after a message that repeats
    /// those.
    ///
    /// Rows that look like those which gave items, and gave none, get a
    /// [second look](Chunks::second_look). Those that still give none are [`skipped`](Found::skipped).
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
        if is_blank(text) {
            return Found::failed(text, blank_input());
        }
        let sizes = match chunks.sizes_for::<I>() {
            Ok(sizes) => sizes,
            Err(error) => return Found::failed(text, error),
        };

        let outline = Outline::new(text);
        let mut reader = Reader::new(self, &outline, &chunks, sizes);
        let mut lists = Vec::new();
        let mut counts = Vec::new();
        let mut failures = Vec::new();
        for (range, items) in reader.read_chunks().await {
            match items {
                Ok(items) => {
                    counts.push(ChunkCount { range: range.clone(), count: items.len() });
                    lists.push(ChunkItems { range, items });
                }
                Err(error) => failures.push((range, error)),
            }
        }

        let merged = merge(text, lists, build_item::<I>);
        let description = self.settings.root().subject_doc;
        let wording = Wording { instructions: self.settings.given_instructions(), description };
        let vetting = Vetting::new(&outline, wording, counts);
        let mut second_look = SecondLook::new(&outline, merged, failures, vetting);
        if chunks.second_look {
            look_again(&mut reader, &mut second_look, sizes.size).await;
        }

        let Looked { mut items, skipped, failures } = second_look.finish();
        renumber_problems(&mut items);
        Found::new(text, items, skipped, failures, reader.into_records())
    }
}

/// Sends rounds of looks of `size` bytes while they find items.
async fn look_again<I: Schema + DeserializeOwned>(
    reader: &mut Reader<'_, I>,
    second_look: &mut SecondLook<'_, I>,
    size: usize,
) {
    loop {
        let looks = second_look.next_looks(size);
        if looks.is_empty() {
            return;
        }
        for (look, items) in reader.read_again(looks).await {
            second_look.add_look(&look, items);
        }
        for (control, items) in reader.read_again(second_look.controls()).await {
            second_look.add_control(&control, items);
        }
        second_look.end_round();
    }
}
