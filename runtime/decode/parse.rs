//! The decoder alone, for a reply that the caller fetched.

use serde::de::DeserializeOwned;

use crate::Error;
use crate::decode::{DecodeOptions, decode};
use crate::quote::{Source, SourceCoverage};
use crate::schema::{Root, Schema};

/// Decodes the text of a reply that you fetched yourself, with the same repairs and checks as
/// `extract`. There is no input to hold it against, so quotes and `verbatim` are not checked.
///
/// # Errors
///
/// [`Invalid`](crate::ErrorKind::Invalid) with every problem and its path, or
/// [`TooLarge`](crate::ErrorKind::TooLarge) for a text over 16 MiB or nested over 128 levels.
///
/// ```
/// use deepseek_typed::prelude::*;
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct Order {
///     quantity: u32,
/// }
///
/// let order: Order = deepseek_typed::parse("Here it is: {quantity: '12',}")?;
/// assert_eq!(order.quantity, 12);
/// assert!(deepseek_typed::parse::<Order>(r#"{"quantity": 12"#).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse<T: Schema + DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_in(text, &DecodeOptions::new(&Source::default()))
}

/// As [`parse`], for a reply about `input`: each [`Quote`](crate::Quote) and each `verbatim` value
/// must stand in it.
///
/// # Errors
///
/// As for [`parse`].
pub fn parse_against<T: Schema + DeserializeOwned>(reply: &str, input: &str) -> Result<T, Error> {
    parse_in(reply, &DecodeOptions::new(&Source::new(input, SourceCoverage::Whole(0))))
}

/// As [`parse`], with repairs off: the text must be JSON of exactly the type's form.
///
/// # Errors
///
/// As for [`parse`].
///
/// ```
/// assert_eq!(deepseek_typed::parse_exact::<u8>(r#"{"value": 12}"#)?, 12);
/// assert!(deepseek_typed::parse_exact::<u8>(r#"{"value": "12"}"#).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse_exact<T: Schema + DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_in(
        text,
        &DecodeOptions { allow_repairs: false, ..DecodeOptions::new(&Source::default()) },
    )
}

fn parse_in<T: Schema + DeserializeOwned>(text: &str, context: &DecodeOptions) -> Result<T, Error> {
    let decoded = decode(&const { Root::of::<T>() }, &[text], context);
    decoded.build(|value| T::deserialize(value)).into_result("reply rejected")
}
