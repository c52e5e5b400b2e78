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
    // Migration: earlier releases stored a result without some of the fields below.
    #[serde(default)]
    pub(crate) quotes: Quotes,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "in_text_formats")]
    pub(crate) problems: Vec<Problem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "in_text_formats")]
    pub(crate) warnings: Vec<Problem>,
}

impl<T> Extracted<T> {
    /// The problems of every [`Checked`](crate::Checked) part that stayed invalid, with their full
    /// paths. It is empty if the whole value is valid. It is stored in text formats only.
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

    /// The items that a person should look at, each with its path and the reason.
    ///
    /// An item is named if it repeats every span of an earlier one, or if some of its quotes lie in
    /// another item's row. A warning never causes a retry, because the item may be right. Quotes
    /// without spans give none.
    ///
    /// Warnings are stored in JSON and other text formats, but not in binary ones.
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

/// Stores a list of problems in text formats only. A format such as bincode has no optional fields, so one
/// more would keep it from opening what earlier releases wrote. A unit takes no bytes there.
mod in_text_formats {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::outcome::Problem;

    pub(super) fn serialize<S: Serializer>(
        problems: &[Problem],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return problems.serialize(serializer);
        }
        serializer.serialize_unit()
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<Problem>, D::Error> {
        if deserializer.is_human_readable() {
            return Vec::deserialize(deserializer);
        }
        <()>::deserialize(deserializer)?;
        Ok(Vec::new())
    }
}
