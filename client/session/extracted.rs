//! The result of a successful extraction.

use deepseek_typed_quotes::{Quote, Quotes};
use deepseek_typed_runtime::Problem;

use crate::outcome::{Attempt, Usage};

/// A validated value, with the replies and the tokens that it took.
///
/// It serialises, and every later release reads what this one writes.
///
/// ```
/// use deepseek_typed::Session;
///
/// let mut session = Session::<u8>::builder().start("a dozen")?;
/// session.request()?;
/// let done = session.receive_text(r#"{"value": 12}"#)?.expect("the reply is valid");
///
/// assert_eq!(done.value, 12);
/// assert_eq!(done.attempts.len(), 1);
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value.
    pub value: T,
    /// The sum over `attempts`.
    pub usage: Usage,
    /// Every reply that the model gave. The last one completes the value, unless that has
    /// [`problems`](Self::problems).
    pub attempts: Vec<Attempt>,
    pub(crate) quotes: Quotes,
    pub(crate) problems: Vec<Problem>,
    pub(crate) warnings: Vec<Problem>,
}

impl<T> Extracted<T> {
    /// The problems of every [`Checked`](crate::Checked) part that stayed invalid, with their full
    /// paths. It is empty if the whole value is valid.
    #[must_use]
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The tokens that were billed: `usage` without the replies that came from the client's cache.
    #[must_use]
    pub fn paid(&self) -> Usage {
        Attempt::total_paid(&self.attempts)
    }

    /// Each [`Quote`] in the value, with its path, such as `lines[2].total.quote`. It is empty for
    /// the answer of a chat.
    #[must_use]
    pub fn quotes(&self) -> &[(String, Quote)] {
        &self.quotes
    }

    /// What a person should look at, each with its path and the reason. A warning never causes a
    /// retry, because the value may be right. There is one for each of these:
    ///
    /// - A row or a value that a correction removed. The warning shows what was there.
    /// - An error that ended the corrections, so that some `Checked` parts stayed invalid.
    /// - An item that repeats an earlier one, or has a quote or a `verbatim` number from another's row.
    /// - A quote that the text has in several places, with nothing to choose one by.
    ///
    /// ```
    /// use deepseek_typed::{Quote, Session};
    ///
    /// let mut session = Session::<Vec<Quote>>::builder().start("We met in Oslo.")?;
    /// session.request()?;
    /// let done = session.receive_text(r#"{"items": ["Oslo", "Oslo"]}"#)?.expect("it is valid");
    ///
    /// assert_eq!(done.warnings()[0].to_string(), "items[1]: repeats every span of `items[0]`");
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    #[must_use]
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}
