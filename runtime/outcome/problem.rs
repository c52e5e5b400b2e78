//! One thing that is wrong with a reply, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::excerpt::excerpt;
use super::path::Path;
use crate::lean::Boxed;

const MAX_PATH_CHARS: usize = 200;
const MAX_MESSAGE_CHARS: usize = 400;

/// One thing that is wrong with a reply, and its path in the value.
///
/// ```
/// let error = deepseek_typed::parse::<Vec<u8>>(r#"{"items": [1, 2.5]}"#).unwrap_err();
///
/// let problem = &error.problems()[0];
/// assert_eq!(problem.path, "items[1]");
/// assert_eq!(problem.message, "expected a whole number, got 2.5");
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where, as in `lines[2].quantity`. It is empty for the reply as a whole.
    pub path: String,
    /// What was expected there.
    pub message: String,

    // The fields below help to word the next correction. They are not stored, shown or compared,
    // so a problem that was read back equals the one that was written.
    /// What `path` shows, as data and never cut short.
    #[serde(skip)]
    #[doc(hidden)]
    pub location: Path,
    /// Whether the value should have been copied from the input, which does not have it.
    #[serde(skip)]
    #[doc(hidden)]
    pub absent_from_input: bool,
    #[serde(skip)]
    null_offer: Option<Boxed<NullOffer>>,
}

/// Tells the model that null would do in place of a value that is absent from the input.
#[derive(Clone)]
struct NullOffer {
    /// The path of the nearest `Option` around the value.
    path: String,
    /// The length of the problem's message before the offer was added to it.
    message_len: usize,
}

impl Problem {
    /// A problem with the value at `path`. Both texts are cut to a length that fits a correction.
    #[doc(hidden)]
    pub fn new(path: &str, message: &str) -> Self {
        Self {
            path: excerpt(path, MAX_PATH_CHARS),
            message: excerpt(message, MAX_MESSAGE_CHARS),
            location: Path::default(),
            absent_from_input: false,
            null_offer: None,
        }
    }

    /// A problem with the value at `location`.
    #[doc(hidden)]
    pub fn at(location: Path, message: &str) -> Self {
        let problem = Self::new(&location.to_string(), message);
        Self { location, ..problem }
    }

    /// A problem with the reply as a whole.
    #[doc(hidden)]
    pub fn whole(message: &str) -> Self {
        Self::new("", message)
    }

    /// Applies `redact` to all that the problem shows.
    #[doc(hidden)]
    pub fn redact(&mut self, redact: &dyn Fn(&mut String)) {
        redact(&mut self.path);
        redact(&mut self.message);
    }

    /// Notes that null at `nullable_path` would remove a value that is absent from the input.
    /// A model that is only told to copy will copy something, so it has to hear that it need not.
    ///
    /// The first offer stands, and other kinds of problem get none.
    #[doc(hidden)]
    pub fn offer_null(&mut self, nullable_path: &str) {
        if !self.absent_from_input || self.null_offer.is_some() {
            return;
        }
        let offer = NullOffer { path: nullable_path.to_owned(), message_len: self.message.len() };
        self.message.push_str(&format!("; null is allowed for `{nullable_path}`"));
        self.null_offer = Some(Boxed::new(offer));
    }

    /// The path at which null was offered, if it was.
    #[doc(hidden)]
    pub fn nearest_nullable(&self) -> Option<&str> {
        self.null_offer.as_ref().map(|offer| offer.path.as_str())
    }

    /// The problem as it is kept with an invalid part. The model is not asked again, so an offer of
    /// null has no reader, and its path would be wrong once the part moves to another list.
    #[doc(hidden)]
    pub fn without_null_offer(&self) -> Self {
        let mut problem = self.clone();
        if let Some(offer) = problem.null_offer.take() {
            let len = problem.message.floor_char_boundary(offer.message_len);
            problem.message.truncate(len);
        }
        problem
    }
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.message == other.message
    }
}

impl Eq for Problem {}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("path", &self.path).field("message", &self.message).finish()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}
