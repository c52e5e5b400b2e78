//! Reads the error object that a server sent, and decides its [`ErrorKind`].
//!
//! The HTTP status decides first, because DeepSeek gives most errors the same `code`. Where a status
//! covers several causes, the phrases in `hosts` tell them apart.

use deepseek_typed_runtime::excerpt;
use deepseek_typed_runtime::lean::contains;
use serde_json::Value;

use super::hosts::{
    BUDGET_IN_FLIGHT, CONTENT_FILTER, CONTEXT_OVERFLOW, EMPTY_BALANCE, JSON_MODE, contains_any,
};
use crate::outcome::ErrorKind;

/// How much of a server's text is kept. It is far more than an error shows, so that a key in the
/// part that is shown is still whole when it is looked for and redacted.
pub(super) const MAX_KEPT_CHARS: usize = 4800;

/// Where hosts put the codes of an error. `innererror` is Azure's, and `metadata` OpenRouter's.
const CODE_POINTERS: [&str; 6] =
    ["/code", "/type", "/reason", "/param", "/innererror/code", "/metadata/limit_source"];

/// The error object in a response's body. Most hosts put it under `error`. SiliconFlow and some
/// resellers send it as the whole body, where `error` is at most its message.
pub(super) fn error_in(body: &Value) -> &Value {
    if body["error"].is_object() { &body["error"] } else { body }
}

/// The message of an error, which is a string or an object.
pub(super) fn message_of(error: &Value) -> Option<String> {
    // OpenRouter says "Provider returned error", and keeps the provider's own message in `raw`.
    let message = error.as_str().or(error["message"].as_str()).or(error["detail"].as_str());
    let parts = [error["error"].as_str(), message, error["metadata"]["raw"].as_str()];

    let parts: Vec<&str> = parts.into_iter().flatten().collect();
    if parts.is_empty() { None } else { Some(parts.join(": ")) }
}

/// The error's codes and then its message, in lower case, to look for phrases in.
pub(super) fn clues_of(error: &Value, message: &str) -> String {
    let mut clues = Vec::new();
    for pointer in CODE_POINTERS {
        if let Some(code) = error.pointer(pointer).and_then(Value::as_str) {
            clues.push(excerpt(code, MAX_KEPT_CHARS));
        }
    }
    clues.push(excerpt(message, MAX_KEPT_CHARS));
    clues.join(" ").to_lowercase()
}

pub(super) fn kind_of(status: u16, clues: &str) -> ErrorKind {
    let says = |phrases| contains_any(clues, phrases);
    match status {
        401 => ErrorKind::Auth,
        402 if says(BUDGET_IN_FLIGHT) => ErrorKind::RateLimited,
        402 => ErrorKind::Balance,
        // Besides a key without access, a 403 is OpenRouter's filter, a reseller's empty balance, or
        // an input that is too long for Together.
        403 if says(CONTENT_FILTER) => ErrorKind::Filtered,
        403 if says(EMPTY_BALANCE) => ErrorKind::Balance,
        403 | 413 | 500.. if says(CONTEXT_OVERFLOW) => ErrorKind::ContextTooLong,
        403 => ErrorKind::Auth,
        408 => ErrorKind::Timeout,
        413 => ErrorKind::TooLarge,
        429 => ErrorKind::RateLimited,
        500.. => ErrorKind::Unavailable,
        _ => kind_of_bad_request(clues),
    }
}

fn kind_of_bad_request(clues: &str) -> ErrorKind {
    if contains_any(clues, CONTEXT_OVERFLOW) {
        ErrorKind::ContextTooLong
    } else if contains_any(clues, CONTENT_FILTER) {
        ErrorKind::Filtered
    } else if contains_any(before_quotation(clues), EMPTY_BALANCE) {
        ErrorKind::Balance
    } else {
        ErrorKind::BadRequest
    }
}

/// A 400 may quote the request, as in `invalid value "Declined: insufficient balance"`. An empty
/// balance ends a whole batch, so only the server's own words may report one.
fn before_quotation(clues: &str) -> &str {
    let openings = ["\"", " '", "`", "{", "["];
    let first = openings.iter().filter_map(|opening| clues.find(opening)).min();
    &clues[..first.unwrap_or(clues.len())]
}

/// The status that an error inside a 200 would have had, if the 200 had not gone out before it.
pub(super) fn implied_status(error: &Value, clues: &str) -> u16 {
    if let Some(status) = status_in_code(&error["code"]) {
        return status;
    }

    let labels = format!("{} {}", error["type"], error["code"]);
    if contains_any(&labels, &["authentication", "api_key"]) {
        return 401;
    }
    if contains_any(clues, EMPTY_BALANCE) {
        return 402;
    }
    if contains(&labels, "rate_limit") {
        return 429;
    }

    // DeepSeek's `code` is `invalid_request_error` for every error, so only its `type` counts.
    let is_invalid = error["type"] == "invalid_request_error" || error["code"] == "invalid_prompt";
    // Volcengine's type is `BadRequest`, and vLLM's `BadRequestError`.
    let is_bad_request = contains(&labels, "BadRequest") || contains_any(clues, JSON_MODE);
    if is_invalid || is_bad_request || kind_of_bad_request(clues) != ErrorKind::BadRequest {
        return 400;
    }

    // DeepSeek's error for a request that waited too long has no labels, and is worth a retry.
    503
}

/// OpenRouter and llama.cpp give the HTTP status as the error's code.
fn status_in_code(code: &Value) -> Option<u16> {
    let status = match code {
        Value::String(text) => text.parse().ok()?,
        other => u16::try_from(other.as_u64()?).ok()?,
    };
    if (400..600).contains(&status) { Some(status) } else { None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_error_inside_a_200_gets_the_status_that_it_implies() {
        let cases = [
            ("numeric code", json!({"code": 429}), 429),
            ("code as text", json!({"code": "402"}), 402),
            ("bad key", json!({"type": "authentication_error"}), 401),
            ("invalid by type", json!({"type": "invalid_request_error"}), 400),
            ("DeepSeek's usual code", json!({"code": "invalid_request_error"}), 503),
            ("filter", json!({"message": "Content Exists Risk"}), 400),
            ("no labels", json!({"message": "Please try again later."}), 503),
        ];
        let mut wrong = Vec::new();
        for (name, error, expected) in cases {
            let clues = clues_of(&error, &message_of(&error).unwrap_or_default());
            let status = implied_status(&error, &clues);
            if status != expected {
                wrong.push(format!("{name}: {status}"));
            }
        }
        assert_eq!(wrong, [""; 0]);
    }
}
