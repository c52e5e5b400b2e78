//! Classifies a request that gave no reply.

use std::time::Duration;

use serde_json::Value;

use super::hosts::{self, BUDGET_IN_FLIGHT, FILTER, OVERFLOW, RETIRED, says};
use super::{Host, ResponseHead};
use crate::outcome::Cause;
use crate::outcome::excerpt;
use crate::{Error, ErrorKind};

const MAX_WORDS: usize = 600;

pub(crate) struct RequestFailure {
    pub kind: ErrorKind,
    /// What happened, in our words.
    pub summary: String,
    /// The server's or the system's own words.
    pub detail: String,
    /// The words with the server's codes, in lower case, to classify by.
    pub clues: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    pub cause: Option<Cause>,
    /// The pieces of a stream could not be joined with certainty, which a whole reply avoids.
    pub garbled: bool,
}

impl RequestFailure {
    pub(crate) fn new(kind: ErrorKind, what: impl Into<String>, words: &str) -> Self {
        // Longer than what is shown, so that a key is still whole when it is looked for.
        let (what, words) = (what.into(), excerpt(words.trim(), 8 * MAX_WORDS));
        let (clues, status, retry_after, cause, garbled) = Default::default();
        Self { kind, summary: what, detail: words, clues, status, retry_after, cause, garbled }
    }

    pub(super) fn of_status(head: &ResponseHead, body: &str) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let error = parsed.get("error").unwrap_or(&parsed);
        let mut words = words_of(error).unwrap_or_else(|| body.to_owned());
        if let (300..400, Some(location)) = (head.status, &head.location) {
            words = format!("redirected to {location} {words}");
        }
        let (status, clues) = (head.status, clues(&words, error));
        let fault = Self::new(kind_of(status, &clues), format!("HTTP {status}"), &words);
        Self { status: Some(status), clues, ..fault }
    }

    /// An error that came after the status 200 had gone out.
    pub(crate) fn inside_ok(error: &Value) -> Self {
        let (code, kind) = (&error["code"], &error["type"]);
        let words = words_of(error).unwrap_or_else(|| error.to_string());
        let (label, clues) = (format!("{kind} {code}"), clues(&words, error));
        let status = match code.as_u64().or_else(|| code.as_str()?.parse().ok()) {
            Some(code @ 400..600) => code as u16,
            _ if says(&label, &["authentication", "api_key"]) => 401,
            _ if says(&clues, &["insufficient_balance", "insufficient balance"]) => 402,
            _ if label.contains("rate_limit") => 429,
            // DeepSeek's `code` says this of every error, so only `type` counts.
            _ if kind == "invalid_request_error" || code == "invalid_prompt" => 400,
            _ if kind_of(400, &clues) != ErrorKind::BadRequest => 400,
            _ => 503,
        };
        let fault = Self::new(kind_of(status, &clues), "the server reported an error", &words);
        Self { status: Some(200), clues, ..fault }
    }

    pub(crate) fn unreadable(body: &str, why: &serde_json::Error) -> Self {
        let early = || Self::new(ErrorKind::Transport, "the reply ends early", "");
        if why.is_eof() { early() } else { Self::not_a_reply(body) }
    }

    pub(crate) fn not_a_reply(body: &str) -> Self {
        Self::new(ErrorKind::Transport, "the reply is not in the API's format", body)
    }

    pub(super) fn garbled() -> Self {
        let what = "the pieces of a streamed call do not fit together";
        Self { garbled: true, ..Self::new(ErrorKind::Transport, what, "") }
    }

    pub(super) fn no_answer() -> Self {
        Self::new(ErrorKind::Unavailable, "the reply is empty", "")
    }

    pub(super) fn too_many_calls() -> Self {
        Self::new(ErrorKind::TooLarge, "the reply has over 1,024 calls", "")
    }

    /// This fault, with no time left to try again.
    pub(crate) fn past_deadline(self) -> Self {
        let what =
            format!("no time to try again within the client's `deadline`, after {}", self.summary);
        Self { kind: ErrorKind::Timeout, summary: what, ..self }
    }

    /// The one of the `optional` fields of the request that this fault is about.
    pub(crate) fn refused_field(&self, optional: &[&str], host: Host) -> Option<&'static str> {
        hosts::named_field(&self.clues, optional).filter(|field| match self.kind {
            ErrorKind::BadRequest => true,
            // DeepSeek's own default is no smaller than ours.
            ErrorKind::ContextTooLong => host != Host::DeepSeek && hosts::is_limit(field),
            _ => false,
        })
    }

    /// Whether every later request must fail alike. A 403 may be about this one alone.
    pub(crate) fn is_lasting(&self) -> bool {
        self.kind == ErrorKind::Balance
            || (self.kind == ErrorKind::Auth && self.status != Some(403))
    }

    /// The error for the caller, whose request named `model` and was sent `sends` times.
    pub(crate) fn into_error(self, model: &str, sends: u32) -> Error {
        let mut message = self.to_string();
        message.extend((sends > 1).then(|| format!(" (sent {sends} times)")));
        message.extend(self.remedy(model).map(|remedy| format!("; {remedy}")));
        let mut error = Error::new(self.kind, message);
        (error.0.status, error.0.cause) = (self.status, self.cause);
        error
    }

    fn remedy(&self, model: &str) -> Option<&'static str> {
        let retired = model.strip_prefix("deepseek-").is_some_and(|name| RETIRED.contains(&name));
        Some(match (self.kind, self.status) {
            (ErrorKind::Auth, Some(403)) => "check the API key, and any firewall on the way",
            (ErrorKind::Auth, _) => "check the API key",
            (ErrorKind::Balance, _) => "top up the account",
            (ErrorKind::RateLimited, _) => "send fewer requests at once, or raise `max_retries`",
            (ErrorKind::ContextTooLong, _) => "shorten the input or lower `max_tokens`",
            (ErrorKind::BadRequest, _)
                if retired && self.detail.to_lowercase().contains("model") =>
            {
                "that model name is retired; use `deepseek-flash` or `deepseek-v4-pro`"
            }
            (ErrorKind::BadRequest, Some(300..400 | 404 | 405)) => {
                "check the base URL, which on many hosts ends in /v1, and the model"
            }
            _ => return None,
        })
    }
}

impl std::fmt::Display for RequestFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let joint = if self.detail.is_empty() { "" } else { ": " };
        write!(f, "{}{joint}{}", self.summary, excerpt(&self.detail, MAX_WORDS))
    }
}

fn words_of(error: &Value) -> Option<String> {
    let words = error.as_str().or(error["message"].as_str()).or(error["detail"].as_str())?;
    // OpenRouter keeps the provider's own words apart.
    let raw = error["metadata"]["raw"].as_str();
    Some(raw.map_or_else(|| words.to_owned(), |raw| format!("{words}: {raw}")))
}

fn clues(words: &str, error: &Value) -> String {
    let places = ["/code", "/type", "/param", "/innererror/code", "/metadata/limit_source"];
    let clues = places.iter().filter_map(|place| error.pointer(place)?.as_str()).chain([words]);
    Vec::from_iter(clues.map(|clue| excerpt(clue, 8 * MAX_WORDS))).join(" ").to_lowercase()
}

/// By status, since DeepSeek's `code` is the same for most errors.
fn kind_of(status: u16, clues: &str) -> ErrorKind {
    match status {
        402 if says(clues, BUDGET_IN_FLIGHT) => ErrorKind::RateLimited,
        403 if says(clues, FILTER) => ErrorKind::Filtered,
        401 | 403 => ErrorKind::Auth,
        402 => ErrorKind::Balance,
        408 => ErrorKind::Timeout,
        429 => ErrorKind::RateLimited,
        _ if says(clues, OVERFLOW) => ErrorKind::ContextTooLong,
        500.. => ErrorKind::Unavailable,
        413 => ErrorKind::TooLarge,
        _ if says(clues, FILTER) => ErrorKind::Filtered,
        _ => ErrorKind::BadRequest,
    }
}
