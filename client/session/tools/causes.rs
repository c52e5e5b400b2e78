//! Adds the causes of a tool's error to its text, so that the model reads "could not read the file:
//! No such file" and not only the first half.
//!
//! `#[tools]` writes `MethodOutput(Some(value)).__with_causes()`, and the compiler picks the first
//! of these that applies: the inherent method for an error, the one of [`PointsToError`] for a
//! `Box<dyn Error>` or the like, and the one of [`HasNoCauses`], which needs a borrow.

use std::error::Error;
use std::fmt::Display;
use std::iter;
use std::ops::Deref;

use deepseek_typed_runtime::lean::contains;

/// A chain of causes may be a cycle, so no more than these are read.
const MAX_CAUSES: usize = 32;

/// What a method returned. It is an `Option` only so that [`HasNoCauses`] can take it.
pub struct MethodOutput<T>(pub Option<T>);

impl<T> MethodOutput<T> {
    fn take(&mut self) -> T {
        self.0.take().expect("`#[tools]` gives a value, and takes it once")
    }
}

impl<V, E: Error> MethodOutput<Result<V, E>> {
    /// The result, with its error and that error's causes as text.
    pub fn __with_causes(mut self) -> Result<V, String> {
        self.take().map_err(|error| with_causes(&error, error.source()))
    }
}

/// For a `Result` whose error is a pointer to one, as `Box<dyn Error>` and `anyhow::Error` are.
pub trait PointsToError<V> {
    /// The result, with its error and that error's causes as text.
    fn __with_causes(self) -> Result<V, String>;
}

impl<V, E: Display + Deref<Target: Error>> PointsToError<V> for MethodOutput<Result<V, E>> {
    fn __with_causes(mut self) -> Result<V, String> {
        self.take().map_err(|error| with_causes(&error, error.source()))
    }
}

/// For any other value.
pub trait HasNoCauses<T> {
    /// The value as it is.
    fn __with_causes(&mut self) -> T;
}

impl<T> HasNoCauses<T> for MethodOutput<T> {
    fn __with_causes(&mut self) -> T {
        self.take()
    }
}

fn with_causes(error: &dyn Display, first_cause: Option<&(dyn Error + 'static)>) -> String {
    let mut text = format!("{error:#}");
    for cause in iter::successors(first_cause, |&cause| cause.source()).take(MAX_CAUSES) {
        // Many errors already quote their cause.
        let cause = cause.to_string();
        if !contains(&text, &cause) {
            text += &format!(": {cause}");
        }
    }
    text
}
