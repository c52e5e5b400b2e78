//! The public functions that decode a reply which the caller has fetched, with no client involved.

use deepseek_typed_runtime::{DecodeOptions, Root, Schema, Source, SourceCoverage, decode};
use serde::de::DeserializeOwned;

use crate::outcome::{Error, into_value};

/// Decodes the text of a reply that you fetched yourself, with the same repairs and checks as
/// `extract`.
///
/// There is no input to compare the reply with, so quotes and `verbatim` values are not checked.
/// [`parse_against`] checks those too.
///
/// # Errors
///
/// [`Invalid`](crate::ErrorKind::Invalid) with every problem and its path, or
/// [`TooLarge`](crate::ErrorKind::TooLarge) for a text over 16 MiB or nested over 128 levels.
///
/// # Examples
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
///
/// // A reply that is cut off is never completed: the number may have been 120.
/// assert!(deepseek_typed::parse::<Order>(r#"{"quantity": 12"#).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse<T: Schema + DeserializeOwned>(text: &str) -> Result<T, Error> {
    let no_input = Source::default();
    parse_with(text, &DecodeOptions::new(&no_input))
}

/// Decodes a reply as [`parse`] does, and checks it against the `input` that the model read.
///
/// Each [`Quote`](crate::Quote) and each `verbatim` value must occur in `input`.
///
/// # Errors
///
/// As for [`parse`]. An input over 256 MiB is [`TooLarge`](crate::ErrorKind::TooLarge).
///
/// # Examples
///
/// ```
/// use deepseek_typed::{Quote, parse_against};
///
/// let input = "Ada lives in Oslo.";
///
/// let city: Quote = parse_against(r#"{"value": "Oslo"}"#, input)?;
/// assert_eq!(city.span(), Some(13..17));
///
/// assert!(parse_against::<Quote>(r#"{"value": "Porto"}"#, input).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse_against<T: Schema + DeserializeOwned>(reply: &str, input: &str) -> Result<T, Error> {
    let source = Source::new(input, SourceCoverage::Whole(0));
    parse_with(reply, &DecodeOptions::new(&source))
}

/// Decodes a reply as [`parse`] does, with repairs off: it must be JSON of exactly the type's form.
///
/// # Errors
///
/// As for [`parse`].
///
/// # Examples
///
/// ```
/// assert_eq!(deepseek_typed::parse_exact::<u8>(r#"{"value": 12}"#)?, 12);
/// assert!(deepseek_typed::parse_exact::<u8>(r#"{"value": "12"}"#).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse_exact<T: Schema + DeserializeOwned>(text: &str) -> Result<T, Error> {
    let no_input = Source::default();
    let options = DecodeOptions { allow_repairs: false, ..DecodeOptions::new(&no_input) };
    parse_with(text, &options)
}

fn parse_with<T>(text: &str, options: &DecodeOptions) -> Result<T, Error>
where
    T: Schema + DeserializeOwned,
{
    let root = &const { Root::of::<T>() };
    let options = DecodeOptions { keep_good_parts: true, ..*options };
    let decoded = decode(root, &[text], &options);
    let verdict = decoded.build(|value| T::deserialize(value));
    into_value(verdict, "reply rejected")
}
