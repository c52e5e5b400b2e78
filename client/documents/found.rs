//! The result of `extract_long`. The merged items go in, and get the paths of the joined list.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use deepseek_typed_quotes::Quote;
use deepseek_typed_runtime::{Path, Problem, Root, Schema, Segment};

use super::places::{Placed, Suspicion};
use super::value::ItemValue;
use crate::outcome::{Attempt, Error, Usage};

/// The key under which a reply holds a list, and so the start of every path.
pub(super) const LIST_KEY: &str = "items";

/// The bytes of a chunk that failed, and why it failed.
///
/// ```
/// use deepseek_typed::{ErrorKind, documents::Chunks, testing::Mock};
///
/// # #[tokio::main] async fn main() {
/// let client = Mock::new().error(400, "Content Exists Risk").client();
/// let found = client.extractor::<Vec<String>>().extract_long("A text.", Chunks::new(100)).await;
///
/// let (range, error) = &found.failures()[0];
/// assert_eq!((range, error.kind()), (&(0..7), ErrorKind::Filtered));
/// # }
/// ```
pub type Failure = (Range<usize>, Error);

/// The items of a long text, and each part of the text that failed.
///
/// A chunk that fails costs no other chunk's items. So look at [`failures`](Self::failures), or
/// take the items with [`into_result`](Self::into_result), which gives all of them or an error.
///
/// ```
/// use deepseek_typed::{Quote, documents::Chunks, testing::Mock};
///
/// # #[tokio::main] async fn main() {
/// let mock = Mock::new().reply(r#"{"items": ["Oslo"]}"#).error(400, "Content Exists Risk");
/// let text = "We met in Oslo.\n\nIt was cold.";
/// let found = mock.client().extractor::<Vec<Quote>>().extract_long(text, Chunks::new(20)).await;
///
/// assert_eq!(found.items()[0].text(), "Oslo");
/// assert_eq!(found.failures()[0].0, 17..29);
/// assert!(found.into_result().is_err());
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use = "it may hold failures"]
pub struct Found<I> {
    items: Vec<I>,
    quotes: Vec<(String, Quote)>,
    warnings: Vec<Problem>,
    problems: Vec<Problem>,
    failures: Vec<Failure>,
    skipped: Vec<Range<usize>>,
    attempts: Vec<Attempt>,
}

/// What the extraction of one chunk left beside its items.
pub(super) struct ChunkRecord {
    /// 0 for a chunk of the text. The rounds of second looks count from 1.
    pub round: usize,
    pub range: Range<usize>,
    pub attempts: Vec<Attempt>,
    /// Those about no item, such as for a row that a correction removed.
    pub warnings: Vec<Problem>,
}

impl<I: Schema> Found<I> {
    pub(super) fn new(
        text: &str,
        merged: Vec<Placed<I>>,
        skipped: Vec<Range<usize>>,
        mut failures: Vec<Failure>,
        mut records: Vec<ChunkRecord>,
    ) -> Self {
        let problems = problems_of(&merged);
        let quotes = quotes_of(&merged);
        let list = ItemValue::List(merged.iter().map(|placed| placed.item.value.clone()).collect());
        let mut warnings = list.warnings(text, &const { Root::of::<Vec<I>>() });
        warnings.extend(suspicions_of(&merged));
        warnings.extend(corrections_of(&merged));

        // A chunk that was halved comes before its halves.
        records.sort_by_key(|record| (record.round, record.range.start, Reverse(record.range.end)));
        let mut attempts = Vec::new();
        let mut general_messages = HashSet::new();
        for record in records {
            attempts.extend(record.attempts);
            for warning in record.warnings {
                // One cause, such as a full disk, may give every chunk the same warning.
                if !warning.path.is_empty() || general_messages.insert(warning.message.clone()) {
                    warnings.push(warning);
                }
            }
        }

        failures.sort_by_key(|(range, _)| range.start);
        let items = merged.into_iter().map(|placed| placed.item.typed).collect();
        let quotes = quotes.into_iter().map(|(path, quote)| (path.to_string(), quote)).collect();
        Self { items, quotes, warnings, problems, failures, skipped, attempts }
    }

    /// The result for a text of which nothing was sent.
    pub(super) fn failed(text: &str, error: Error) -> Self {
        Self::new(text, Vec::new(), Vec::new(), vec![(0..text.len(), error)], Vec::new())
    }
}

impl<I> Found<I> {
    /// The items, in the text's order. Some may be missing if there are
    /// [`failures`](Self::failures).
    #[must_use]
    pub fn items(&self) -> &[I] {
        &self.items
    }

    /// Each quote of the items, with a path such as `items[2].party`.
    #[must_use]
    pub fn quotes(&self) -> &[(String, Quote)] {
        &self.quotes
    }

    /// The items that a person should look at, each with a path such as `items[2]`.
    ///
    /// These are the [warnings of any extraction](crate::Extracted::warnings), for the joined
    /// list, and the items that two chunks may both have given.
    ///
    /// ```
    /// use deepseek_typed::{Quote, documents::Chunks, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().reply(r#"{"items": ["Oslo", "Oslo"]}"#).client();
    /// let extractor = client.extractor::<Vec<Quote>>();
    /// let found = extractor.extract_long("We met in Oslo.", Chunks::new(100)).await;
    /// assert_eq!(found.warnings()[0].path, "items[1]");
    /// # }
    /// ```
    #[must_use]
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The problems of every [`Checked`](crate::Checked) part that stayed invalid, with paths in
    /// the joined list. It is empty if every item is wholly valid.
    ///
    /// ```
    /// use deepseek_typed::{Checked, documents::Chunks, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().reply(r#"{"items": [4]}"#).reply(r#"{"items": [2.5]}"#).client();
    /// let extractor = client.extractor::<Vec<Checked<u8>>>().max_attempts(1);
    /// let text = "Four hinges.\n\nSome bolts.";
    /// let found = extractor.extract_long(text, Chunks::new(16).concurrency(1)).await;
    ///
    /// assert_eq!(found.items()[0], Checked::Valid(4));
    /// assert_eq!(found.problems()[0].path, "items[1]");
    /// # }
    /// ```
    #[must_use]
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The tokens that were billed, those of failed and halved chunks included. Replies from the
    /// client's cache are left out, so a rerun that the cache answers gives zero.
    #[must_use]
    pub fn paid(&self) -> Usage {
        Attempt::total_paid(&self.attempts)
    }

    /// The replies for every chunk, in the text's order, those of failed and halved chunks included.
    ///
    /// ```
    /// use deepseek_typed::{documents::Chunks, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().reply(r#"{"items": [2.5]}"#).reply(r#"{"items": [4]}"#).client();
    /// let found = client.extractor::<Vec<u8>>().extract_long("Four.", Chunks::new(100)).await;
    ///
    /// assert_eq!(found.attempts()[0].raw, r#"{"items": [2.5]}"#);
    /// assert!(found.attempts()[1].correction.is_some());
    /// # }
    /// ```
    #[must_use]
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// The bytes of each row that looks like those which gave items, and gave none, even on a
    /// [second look](super::Chunks::second_look). They are in the text's order.
    ///
    /// Most are totals, or rows that the instructions exclude. The rows of a chunk that failed are
    /// not among them.
    ///
    /// ```
    /// use deepseek_typed::{documents::Chunks, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() {
    /// let mock = Mock::new().reply(r#"{"items": ["bolt"]}"#).reply(r#"{"items": ["nut"]}"#);
    /// let client = mock.reply(r#"{"items": []}"#).client();
    /// let text = "part,count\nbolt,4\nnut,2\nTotal,6";
    /// let found = client.extractor::<Vec<String>>().extract_long(text, Chunks::new(8_000)).await;
    ///
    /// assert_eq!(found.items(), ["bolt", "nut"]);
    /// assert_eq!(&text[found.skipped()[0].clone()], "Total,6");
    /// # }
    /// ```
    #[must_use]
    pub fn skipped(&self) -> &[Range<usize>] {
        &self.skipped
    }

    /// Each chunk that failed, in the text's order. A second look that failed is listed once for
    /// each run of rows that it asked about.
    #[must_use]
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// Gives the items, the failures, and the tokens of every request.
    #[must_use]
    pub fn into_parts(self) -> (Vec<I>, Vec<Failure>, Usage) {
        let usage = self.attempts.iter().map(|attempt| attempt.usage).sum();
        (self.items, self.failures, usage)
    }

    /// Gives the items, if no chunk failed.
    ///
    /// # Errors
    ///
    /// The error of the first chunk that failed, with its range and the count of the others.
    pub fn into_result(self) -> Result<Vec<I>, Error> {
        let failure_count = self.failures.len();
        let Some((range, error)) = self.failures.into_iter().next() else {
            return Ok(self.items);
        };

        let others = match failure_count - 1 {
            0 => String::new(),
            1 => " and 1 more chunk".to_owned(),
            count => format!(" and {count} more chunks"),
        };
        Err(error.with_context(&format!("bytes {range:?}{others} failed")))
    }
}

fn quotes_of<I>(merged: &[Placed<I>]) -> Vec<(Path, Quote)> {
    let mut quotes = Vec::new();
    for (index, placed) in merged.iter().enumerate() {
        quotes.extend(placed.item.value.quotes(&item_path(index)));
    }
    quotes
}

fn problems_of<I>(merged: &[Placed<I>]) -> Vec<Problem> {
    let parts = merged.iter().flat_map(|placed| placed.item.value.invalid_parts());
    parts.flat_map(|invalid| invalid.part.problems()).cloned().collect()
}

/// The warnings of what corrections removed from each item, with paths in the joined list.
fn corrections_of<I>(merged: &[Placed<I>]) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for (index, placed) in merged.iter().enumerate() {
        for warning in &placed.item.warnings {
            let item = item_path(index);
            let inside_item = warning.location.segments().skip(item.segments().count());
            let path = Path::new(item.segments().chain(inside_item));
            warnings.push(Problem::at(path, &warning.message));
        }
    }
    warnings
}

fn suspicions_of<I>(merged: &[Placed<I>]) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for (index, placed) in merged.iter().enumerate() {
        let message = match placed.suspicion {
            Some(Suspicion::Disputed) => {
                "two chunks read this place differently, and both items were kept"
            }
            Some(Suspicion::Repeated) => {
                "may be a repeat: an overlapping chunk gave an equal item, and its place is unsure"
            }
            None => continue,
        };
        warnings.push(Problem::at(item_path(index), message));
    }
    warnings
}

pub(super) fn item_path(index: usize) -> Path {
    Path::new([Segment::Key(LIST_KEY), Segment::Index(index)])
}
