//! The result of a successful extraction.

use serde::{Deserialize, Serialize};

use crate::outcome::{Attempt, Usage};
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
    /// Every reply that the model gave. The last one holds the value.
    pub attempts: Vec<Attempt>,
    #[serde(default)]
    pub(crate) quotes: Quotes,
}

impl<T> Extracted<T> {
    /// Each [`Quote`] in the value, with its path, such as `lines[2].total.quote`. It is empty for
    /// the answer of a chat.
    #[must_use]
    pub fn quotes(&self) -> &[(String, Quote)] {
        &self.quotes
    }
}
