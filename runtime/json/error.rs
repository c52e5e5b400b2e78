//! The error of the tree's `Deserializer`.
//!
//! A `Deserialize` impl gives a message. This adds what the decoder needs to act on it: the path
//! of the rejected value, and whether asking the model again could help.

use std::fmt;

use serde::de;

use crate::outcome::{Path, Segment};

/// Why and where a `Deserialize` impl rejected a value.
#[derive(Debug)]
pub struct DeserializeError {
    // Boxed, so that the `Result` of every successful read stays small.
    details: Box<Details>,
}

#[derive(Debug)]
struct Details {
    message: String,
    cause: Cause,
    /// Each container adds its own step as the error passes out.
    path: Path,
}

#[derive(Debug, PartialEq)]
enum Cause {
    /// The value has the right form but the type does not take it, as when `TryFrom` fails.
    BadValue,
    /// The type reads another form than its schema declares, as with `#[deepseek(as = String)]`
    /// on a plain `u32`. Serde sees only values that fit the schema, so a wrong JSON type or a
    /// missing key at this stage is the program's mistake.
    Misdeclared,
}

impl DeserializeError {
    fn new(cause: Cause, message: String) -> Self {
        let details = Details { message, cause, path: Path::default() };
        Self { details: Box::new(details) }
    }

    /// Records that the rejected value is in the part of a container that `segment` names.
    #[cold]
    pub(super) fn inside(mut self, segment: Segment<'_>) -> Self {
        self.details.path = self.details.path.under(segment);
        self
    }

    /// Whether the type reads another form than its schema has, which no reply can put right.
    pub(crate) fn misdeclared(&self) -> bool {
        self.details.cause == Cause::Misdeclared
    }

    /// The path from the value that was handed to serde down to the rejected one.
    pub(crate) fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.details.path.segments()
    }
}

impl fmt::Display for DeserializeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.details.message)
    }
}

impl std::error::Error for DeserializeError {}

impl de::Error for DeserializeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(Cause::BadValue, message.to_string())
    }

    fn invalid_type(found: de::Unexpected, wanted: &dyn de::Expected) -> Self {
        Self::new(Cause::Misdeclared, format!("the type reads {wanted}, not {found}"))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(Cause::Misdeclared, format!("the type reads the key `{key}`"))
    }
}
