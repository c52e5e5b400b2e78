//! Helps with a field whose JSON form is declared with `#[deepseek(as = ..)]`, or should be.

use syn::spanned::Spanned;
use syn::{Error, ExprPath, Type, parse_quote_spanned};

use crate::tokens::{is_simple_type, mentions_any, spelling, wrapped_type};

/// `declared` inside the `Option`s that `field` has, unless it has them itself.
pub fn inside_options(declared: Type, field: &Type) -> Type {
    let mut outer = field;
    while let Some(inner) = wrapped_type(outer, &["Box", "Rc", "Arc"]) {
        outer = inner;
    }
    let Some(content) = wrapped_type(outer, &["Option"]) else { return declared };
    if wrapped_type(&declared, &["Option"]).is_some() {
        return declared;
    }
    let inner = inside_options(declared, content);
    parse_quote_spanned!(inner.span()=> ::core::option::Option<#inner>)
}

/// The error for a custom deserializer without `as`, on a field of the type `field`.
pub fn missing_error(function: &ExprPath, field: &Type) -> Error {
    let path = spelling(function);
    let lead = format!("`{path}` hides this field's JSON form; declare the type that it reads");
    let content = wrapped_type(field, &["Option"]).unwrap_or(field);

    let message = match likely_form(&path, content) {
        Some(form) => format!("{lead}, as in `#[deepseek(as = {form})]`"),
        None => {
            let own = spelling(content);
            format!("{lead}: `#[deepseek(as = {own})]` if that is the field's own, or else another")
        }
    };
    Error::new_spanned(function, message)
}

/// Guesses the form from the function's path, as for `chrono::serde::ts_seconds`, or from a type
/// that is usually written as text.
fn likely_form(path: &str, field: &Type) -> Option<&'static str> {
    let words: Vec<_> = path.split([':', '_']).collect();
    let has_word = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let text_types = [
        "Date",
        "DateTime",
        "NaiveDate",
        "NaiveDateTime",
        "NaiveTime",
        "OffsetDateTime",
        "PrimitiveDateTime",
        "Regex",
        "Time",
        "Url",
        "Uuid",
    ];

    if has_word(&["str", "string", "humantime", "hex", "base64", "rfc3339", "iso8601"]) {
        return Some("String");
    }
    if is_simple_type(field) {
        return None;
    }
    if has_word(&["ts", "timestamp", "unix", "epoch"]) {
        return Some("i64");
    }
    if has_word(&["secs", "seconds", "millis", "milliseconds", "ms"]) {
        return Some("u64");
    }
    if mentions_any(field, &text_types.map(String::from)) { Some("String") } else { None }
}
