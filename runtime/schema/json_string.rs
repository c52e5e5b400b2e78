//! The schema of a field with `#[deepseek(json_string)]`.
//!
//! The derive writes `JsonString<T>` where the descriptor needs a type. Serde never sees it: the
//! field stays a `T`, and the decoder hands serde the value inside the string.

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::format::{Format, ReadError, Reading, Syntax};
use super::shape::Shape;
use super::traits::Schema;

/// Stands for a `T` that the model writes as a string of JSON.
pub struct JsonString<T>(PhantomData<T>);

// Otherwise the error for a type without a schema would suggest this hidden type.
#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Schema for JsonString<T> {
    const __SHAPE: &'static Shape = &Shape::String(Some(&Syntax {
        format: Format::Json,
        read: read::<T>,
        search: None,
        reads_bytes: None,
    }));
}

/// Checks that `text` is strict JSON from which serde can read a `T`.
fn read<T: DeserializeOwned>(text: &str) -> Reading<'_> {
    match serde_json::from_str::<T>(text) {
        Ok(_) => Ok(Cow::Borrowed(text)),
        Err(error) => Err(ReadError::Rejected(error.to_string())),
    }
}
