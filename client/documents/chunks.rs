//! The options of [`extract_long`](crate::Extractor::extract_long).

use std::fmt;
use std::sync::Arc;

use deepseek_typed_runtime::{Format, Schema};

use super::cut::{ChunkSizes, MIN_CHUNK_BYTES};
use crate::outcome::Error;

const DEFAULT_CONCURRENCY: usize = 8;

/// By default, a chunk shares one in so many of its bytes with the next.
const DEFAULT_OVERLAP_ONE_IN: usize = 8;

/// Takes how many chunks have ended, and how many there are.
type ProgressFn = dyn Fn(usize, usize) + Send + Sync;

/// Says how [`extract_long`](crate::Extractor::extract_long) cuts a text and sends the chunks.
///
/// A size under 4, or an overlap of over half the size, fails the whole text with a
/// [`Config`](crate::ErrorKind::Config) error before anything is sent.
///
/// ```
/// use deepseek_typed::{documents::Chunks, testing::Mock};
///
/// # #[tokio::main] async fn main() {
/// let mock = Mock::new().respond(|_| r#"{"items": []}"#);
/// let chunks = Chunks::new(20)
///     .concurrency(2)
///     .progress(|ended, total| eprintln!("read {ended} of {total} chunks"));
///
/// let text = "First paragraph.\n\nSecond paragraph.";
/// let found = mock.client().extractor::<Vec<String>>().extract_long(text, chunks).await;
///
/// assert!(found.failures().is_empty());
/// assert_eq!(mock.requests()[1]["messages"][1]["content"], "Second paragraph.");
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Chunks {
    size: usize,
    overlap: Option<usize>,
    pub(super) concurrency: usize,
    pub(super) second_look: bool,
    progress: Option<Arc<ProgressFn>>,
}

impl Chunks {
    /// Makes chunks of at most `size` bytes. 8,000 suits most texts.
    ///
    /// A chunk ends at a paragraph if it can, else at a row, a sentence, a line or a word. A table
    /// row that fits in a chunk is never cut.
    pub fn new(size: usize) -> Self {
        Self {
            size,
            overlap: None,
            concurrency: DEFAULT_CONCURRENCY,
            second_look: true,
            progress: None,
        }
    }

    /// Sets how many bytes a chunk repeats from the one before, up to half of the size.
    ///
    /// A mention of up to this length is whole in some chunk. The repeated part grows to start
    /// with a whole sentence or row, and leaves out a row that is too long to repeat.
    ///
    /// The default is an eighth of the size. For a type without a [`Quote`](crate::Quote) it is 0,
    /// because nothing would show that two items are one.
    pub fn overlap(self, bytes: usize) -> Self {
        Self { overlap: Some(bytes), ..self }
    }

    /// Sets how many chunks are sent at once. The default is 8, and 0 counts as 1.
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { concurrency, ..self }
    }

    /// Sets whether the rows that gave no item are sent again. The default is `true`.
    ///
    /// With `false` they are only reported, by [`Found::skipped`](super::Found::skipped). That
    /// saves requests where the instructions ask for a few rows of a large table.
    ///
    /// ```
    /// use deepseek_typed::{documents::Chunks, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() {
    /// let mock = Mock::new().reply(r#"{"items": ["bolt", "pin"]}"#);
    /// let text = "part,count\nbolt,4\nnut,2\npin,9";
    /// let chunks = Chunks::new(8_000).second_look(false);
    /// let found = mock.client().extractor::<Vec<String>>().extract_long(text, chunks).await;
    ///
    /// assert_eq!(&text[found.skipped()[0].clone()], "nut,2");
    /// assert_eq!(mock.requests().len(), 1);
    /// # }
    /// ```
    pub fn second_look(self, second_look: bool) -> Self {
        Self { second_look, ..self }
    }

    /// Calls `report` as each chunk ends, with how many have ended and how many there are. The
    /// second number grows when a chunk is halved, and with each second look.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    pub(super) fn report_progress(&self, ended: usize, total: usize) {
        if let Some(report) = &self.progress {
            report(ended, total);
        }
    }

    /// Checks the sizes, and fills in the default overlap for items of the type `I`.
    pub(super) fn sizes_for<I: Schema>(&self) -> Result<ChunkSizes, Error> {
        let size = self.size;
        if size < MIN_CHUNK_BYTES {
            return Err(Error::config(format!(
                "`Chunks::new({size})` cannot hold a character; give a size in bytes, such as 8000"
            )));
        }

        let default = if has_quote::<I>() { size / DEFAULT_OVERLAP_ONE_IN } else { 0 };
        let overlap = self.overlap.unwrap_or(default);
        if overlap > size / 2 {
            return Err(Error::config(format!(
                "`overlap` is {overlap}; it must be at most half of the size, {size}"
            )));
        }
        Ok(ChunkSizes { size, overlap })
    }
}

fn has_quote<I: Schema>() -> bool {
    let mut found = false;
    I::__SHAPE.visit(&mut |shape| found |= shape.is(Format::Quote));
    found
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks")
            .field("size", &self.size)
            .field("overlap", &self.overlap)
            .field("concurrency", &self.concurrency)
            .field("second_look", &self.second_look)
            .finish_non_exhaustive()
    }
}
