//! Turns what a tool returned into the text that the model is given.

use std::fmt::Display;

use serde::Serialize;

/// The result of a tool that returns `()`. A model may take `null` for a failure, and call again.
const SUCCEEDED: &str = "The call succeeded.";

/// A tool's result as the model gets it: a string as it is, `()` as a success, and anything else as
/// JSON.
pub(crate) fn result_text<T: Serialize>(output: &T) -> Result<String, String> {
    let json = serde_json::to_string(output)
        .map_err(|error| format!("the tool's result does not serialise: {error}"))?;
    // `None` and `Value::Null` are answers, and take room. `()` takes none.
    if json == "null" && size_of::<T>() == 0 {
        return Ok(SUCCEEDED.to_owned());
    }
    if json.starts_with('"') {
        return Ok(serde_json::from_str(&json).unwrap_or(json));
    }
    Ok(json)
}

/// What a method of `#[tools]` returned. The macro writes `Returned(value).__text()`.
///
/// A macro cannot see whether a return type is a `Result`, as it may be behind an alias. The
/// compiler can: it prefers the inherent `__text` below, which exists only for a `Result`, and
/// otherwise takes that of [`Plain`].
pub struct Returned<T>(pub T);

impl<V, E> Returned<Result<V, E>> {
    /// The text of the value, or of the error.
    pub fn __text(self) -> Result<String, String>
    where
        V: Serialize,
        E: Display,
    {
        match self.0 {
            Ok(value) => result_text(&value),
            // In this form, the errors of anyhow and eyre show their causes.
            Err(error) => Err(format!("{error:#}")),
        }
    }
}

/// Gives `__text` to a [`Returned`] that holds no `Result`.
pub trait Plain {
    /// The text of the value.
    fn __text(self) -> Result<String, String>;
}

impl<T: Serialize> Plain for Returned<T> {
    fn __text(self) -> Result<String, String> {
        result_text(&self.0)
    }
}
