//! The result of a successful extraction.

use serde::{Deserialize, Serialize};

use crate::outcome::{Attempt, Problem, Usage};
use crate::quote::{Quote, Quotes};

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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value.
    pub value: T,
    /// The sum over `attempts`.
    pub usage: Usage,
    /// Every reply that the model gave. The last one completes the value, unless that has
    /// [`problems`](Self::problems).
    pub attempts: Vec<Attempt>,
    #[serde(default)]
    pub(crate) quotes: Quotes,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) problems: Vec<Problem>,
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
}
