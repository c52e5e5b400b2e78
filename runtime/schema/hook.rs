//! Runs a type's own code, its `try_from` and its `validate`, while a reply is being checked.
//!
//! Serde would run `try_from` too, but only at the end and without a path. The descriptor holds a
//! function pointer, which the decoder calls where it still knows which value it is looking at.

use std::borrow::Borrow;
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

/// The type of a field whose `validate` can take a `&Part`. `Route` only keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "this `validate` function takes a `&{Part}`, and the field is a `{Self}`",
    note = "it takes a reference to the field, or to what is inside the field's `Option`"
)]
pub trait Validated<Part: ?Sized, Route> {
    /// What the function is called with, if there is anything to validate.
    fn part(&self) -> Option<&Part>;
}

/// The route to the field itself, or to its borrowed form, such as `str`.
pub struct Whole;

/// The route into a wrapper, and then along `Route`.
pub struct Inside<Route>(Route);

#[diagnostic::do_not_recommend]
impl<Part: ?Sized, T: Borrow<Part>> Validated<Part, Whole> for T {
    fn part(&self) -> Option<&Part> {
        Some(self.borrow())
    }
}

#[diagnostic::do_not_recommend]
impl<Part: ?Sized, Route, T: Validated<Part, Route>> Validated<Part, Inside<Route>> for Option<T> {
    fn part(&self) -> Option<&Part> {
        self.as_ref()?.part()
    }
}

/// The second step of a field's hook: calls its `validate`.
pub fn validate_field<T: Validated<Part, Route>, Part: ?Sized, Route, V: Validation>(
    value: T,
    validate: impl Fn(&Part) -> V,
) -> Result<(), HookError> {
    match value.part() {
        Some(part) => validate(part).verdict(),
        None => Ok(()),
    }
}
