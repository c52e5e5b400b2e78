//! The result of `extract_long`. The merged items go in, and get the paths of the joined list.

use std::ops::Range;

use deepseek_typed_quotes::{Quote, warnings};
use deepseek_typed_runtime::Problem;

use super::places::{Placed, Suspicion};
use super::value::ItemValue;
use crate::outcome::{Error, Usage};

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
    tokens: Tokens,
}

/// The tokens of some requests.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tokens {
    pub usage: Usage,
    /// `usage` without the replies that came from the client's cache.
    pub paid: Usage,
}

impl<I> Found<I> {
    pub(super) fn new(
        text: &str,
        merged: Vec<Placed<I>>,
        mut failures: Vec<Failure>,
        tokens: Tokens,
    ) -> Self {
        let problems = problems_of(&merged);
        let quotes = quotes_of(&merged);
        let mut warnings = warnings(text, 0, &quotes);
        warnings.extend(suspicions_of(&merged));

        failures.sort_by_key(|(range, _)| range.start);
        let items = merged.into_iter().map(|placed| placed.item.typed).collect();
        Self { items, quotes, warnings, problems, failures, tokens }
    }

    /// Adds warnings that came with the chunks' results.
    pub(super) fn with_warnings(mut self, warnings: Vec<Problem>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// The result for a text of which nothing was sent.
    pub(super) fn failed(text: &str, error: Error) -> Self {
        Self::new(text, Vec::new(), vec![(0..text.len(), error)], Tokens::default())
    }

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
        self.tokens.paid
    }

    /// Each chunk that failed, in the text's order.
    #[must_use]
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// Gives the items, the failures, and the tokens of every request.
    #[must_use]
    pub fn into_parts(self) -> (Vec<I>, Vec<Failure>, Usage) {
        (self.items, self.failures, self.tokens.usage)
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

fn quotes_of<I>(merged: &[Placed<I>]) -> Vec<(String, Quote)> {
    let mut quotes = Vec::new();
    for (index, placed) in merged.iter().enumerate() {
        placed.item.value.visit(&item_path(index), &mut |path, value| {
            if let ItemValue::Quote(quote) = value {
                quotes.push((path.to_owned(), quote.clone()));
            }
        });
    }
    quotes
}

fn problems_of<I>(merged: &[Placed<I>]) -> Vec<Problem> {
    let parts = merged.iter().flat_map(|placed| placed.item.value.invalid_parts());
    parts.flat_map(|invalid| invalid.part.problems()).cloned().collect()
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
        warnings.push(Problem::new(&item_path(index), message));
    }
    warnings
}

pub(super) fn item_path(index: usize) -> String {
    format!("{LIST_KEY}[{index}]")
}
