//! One thing that is wrong with a reply, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::excerpt::excerpt;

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
    /// Whether the value should have been copied from the input, which does not have it.
    #[serde(skip)]
    pub(crate) absent_from_input: bool,
    /// The path of the nearest `Option` around a value that is absent from the input.
    #[serde(skip)]
    pub(crate) nearest_nullable: Option<String>,
}

impl Problem {
    /// A problem with the value at `path`. Both texts are cut to a length that fits a correction.
    pub(crate) fn new(path: &str, message: &str) -> Self {
        Self {
            path: excerpt(path, MAX_PATH_CHARS),
            message: excerpt(message, MAX_MESSAGE_CHARS),
            absent_from_input: false,
            nearest_nullable: None,
        }
    }

    /// A problem with the reply as a whole.
    pub(crate) fn whole(message: &str) -> Self {
        Self::new("", message)
    }

    /// Notes that null at `nullable_path` would remove a value that is absent from the input.
    /// A model that is only told to copy will copy something, so it has to hear that it need not.
    ///
    /// The first offer stands, and other kinds of problem get none.
    pub(crate) fn offer_null(&mut self, nullable_path: &str) {
        if !self.absent_from_input || self.nearest_nullable.is_some() {
            return;
        }
        self.message.push_str(&format!("; null is allowed for `{nullable_path}`"));
        self.nearest_nullable = Some(nullable_path.to_owned());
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
