//! Runs a type's own code, its `try_from` and its `validate`, while a reply is being checked.
//!
//! Serde would run `try_from` too, but only at the end and without a path. The descriptor holds a
//! function pointer, which the decoder calls where it still knows which value it is looking at.

use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::json::{DeserializeError, Subtree};

/// Builds a value of one derived type from its JSON, validates it and drops it.
pub type Hook = fn(Subtree<'_>) -> Result<(), HookError>;

/// Why a type's own code rejected a value.
pub enum HookError {
    /// `Deserialize` failed, so an untagged enum would go on to its next variant.
    Unreadable(DeserializeError),
    /// The `validate` function failed, with this message.
    Invalid(String),
}

/// The first step of a hook: builds the value.
pub fn probe<T: DeserializeOwned>(value: Subtree<'_>) -> Result<T, HookError> {
    T::deserialize(value).map_err(HookError::Unreadable)
}

/// What a `validate` function may return. It is a trait for the sake of its compile error.
#[diagnostic::on_unimplemented(
    message = "a `validate` function must return `Result<(), impl Display>`, not `{Self}`",
    note = "return `Err(\"what is wrong\")`; the model is told that, and is asked again"
)]
pub trait Validation {
    /// The result as a hook returns it.
    fn verdict(self) -> Result<(), HookError>;
}

impl<E: Display> Validation for Result<(), E> {
    fn verdict(self) -> Result<(), HookError> {
        self.map_err(|error| HookError::Invalid(error.to_string()))
    }
}
