//! Classifies a request that gave no reply.

use std::time::Duration;

use serde_json::Value;

use super::hosts::{self, BUDGET_IN_FLIGHT, FILTER, OVERFLOW, says};
use super::{Head, Host};
use crate::attempt::excerpt;
use crate::error::Cause;
use crate::{Error, ErrorKind};

const MAX_WORDS: usize = 600;

pub(crate) struct Fault {
    pub kind: ErrorKind,
    /// What happened, in our words.
    what: String,
    /// The server's or the system's own words.
    pub words: String,
    /// The words with the server's codes, in lower case, to classify by.
    clues: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    pub cause: Option<Cause>,
    /// The pieces of a stream could not be joined with certainty, which a whole reply avoids.
    pub garbled: bool,
}

impl Fault {
    pub(crate) fn new(kind: ErrorKind, what: impl Into<String>, words: &str) -> Self {
        // Longer than what is shown, so that a key is still whole when it is looked for.
        Self {
            kind,
            what: what.into(),
            words: excerpt(words.trim(), 8 * MAX_WORDS),
            clues: String::new(),
            status: None,
            retry_after: None,
            cause: None,
            garbled: false,
        }
    }

    pub(super) fn of_status(head: &Head, body: &str) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let error = parsed.get("error").unwrap_or(&parsed);
        let mut words = words_of(error).unwrap_or_else(|| body.to_owned());
        if let (300..400, Some(location)) = (head.status, &head.location) {
            words = format!("redirected to {location} {words}");
        }
        Self {
            status: Some(head.status),
            ..Self::classified(head.status, format!("HTTP {}", head.status), &words, error)
        }
    }

    fn classified(status: u16, what: String, words: &str, error: &Value) -> Self {
        let clues = clues(words, error);
        let kind = kind_of(status, &clues);
        Self { clues, ..Self::new(kind, what, words) }
    }

    /// An error that came after the status 200 had gone out.
    pub(crate) fn inside_ok(error: &Value) -> Self {
        let words = words_of(error).unwrap_or_else(|| error.to_string());
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let label = format!("{} {}", error["type"], error["code"]);
        let lower = clues(&words, error);
        let status = match code {
            Some(code @ 400..600) => code as u16,
            _ if label.contains("authentication") || label.contains("api_key") => 401,
            _ if label.contains("insufficient_balance")
                || lower.contains("insufficient balance") =>
            {
                402
            }
            _ if label.contains("rate_limit") => 429,
            // DeepSeek's `code` says this of every error, so only `type` counts.
            _ if error["type"] == "invalid_request_error" || error["code"] == "invalid_prompt" => {
                400
            }
            _ if kind_of(400, &lower) != ErrorKind::BadRequest => 400,
            _ => 503,
        };
        Self {
            status: Some(200),
            ..Self::classified(status, "the server reported an error".to_owned(), &words, error)
        }
    }

    pub(crate) fn unreadable(body: &str, why: &serde_json::Error) -> Self {
        if why.is_eof() {
            Self::new(ErrorKind::Transport, "the reply ends early", "")
        } else {
            Self::not_a_reply(body)
        }
    }

    pub(crate) fn not_a_reply(body: &str) -> Self {
        Self::new(ErrorKind::Transport, "the reply is not in the API's format", body)
    }

    pub(super) fn garbled() -> Self {
        Self {
            garbled: true,
            ..Self::new(
                ErrorKind::Transport,
                "the pieces of a streamed call do not fit together",
                "",
            )
        }
    }

    pub(super) fn no_answer() -> Self {
        Self::new(ErrorKind::Unavailable, "the reply holds no answer", "")
    }

    pub(super) fn too_many_calls() -> Self {
        Self::new(ErrorKind::TooLarge, "the reply has over 1,024 calls", "")
    }

    /// This fault, with no time left to try again.
    pub(crate) fn past_deadline(self) -> Self {
        let what =
            format!("no time to try again within the client's `deadline`, after {}", self.what);
        Self { kind: ErrorKind::Timeout, what, ..self }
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
        if sends > 1 {
            message += &format!(" (sent {sends} times)");
        }
        if let Some(remedy) = self.remedy(model) {
            message = format!("{message}; {remedy}");
        }
        let mut error = Error::new(self.kind, message);
        (error.0.status, error.0.cause) = (self.status, self.cause);
        error
    }

    fn remedy(&self, model: &str) -> Option<&'static str> {
        let retired = [
            "deepseek-chat",
            "deepseek-reasoner",
            "deepseek-coder",
            "deepseek-v4-flash",
            "deepseek-v4-flash-vision-exp",
        ];
        Some(match (self.kind, self.status) {
            (ErrorKind::Auth, Some(403)) => "check the API key, and any firewall on the way",
            (ErrorKind::Auth, _) => "check the API key",
            (ErrorKind::Balance, _) => "top up the account",
            (ErrorKind::RateLimited, _) => "send fewer requests at once, or raise `max_retries`",
            (ErrorKind::ContextTooLong, _) => "shorten the input or lower `max_tokens`",
            (ErrorKind::BadRequest, _)
                if retired.contains(&model) && self.words.to_lowercase().contains("model") =>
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

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let joint = if self.words.is_empty() { "" } else { ": " };
        write!(f, "{}{joint}{}", self.what, excerpt(&self.words, MAX_WORDS))
    }
}

fn words_of(error: &Value) -> Option<String> {
    let words = error.as_str().or(error["message"].as_str()).or(error["detail"].as_str())?;
    // OpenRouter keeps the provider's own words apart.
    Some(
        error["metadata"]["raw"]
            .as_str()
            .map_or_else(|| words.to_owned(), |raw| format!("{words}: {raw}")),
    )
}

fn clues(words: &str, error: &Value) -> String {
    let codes = [
        &error["code"],
        &error["type"],
        &error["param"],
        &error["innererror"]["code"],
        &error["metadata"]["limit_source"],
    ];
    let codes: Vec<_> = codes.iter().filter_map(|code| code.as_str()).collect();
    excerpt(&format!("{} {}", codes.join(" "), excerpt(words, 8 * MAX_WORDS)), 8 * MAX_WORDS)
        .to_lowercase()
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
