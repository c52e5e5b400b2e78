//! Classifies a request that gave no reply.

use std::time::Duration;

use serde_json::Value;

use crate::attempt::excerpt;
use crate::{Error, ErrorKind};

const MAX_WORDS: usize = 600;

#[derive(Debug)]
pub(crate) struct Fault {
    pub kind: ErrorKind,
    /// What happened, in our words.
    what: String,
    /// The server's or the system's own words.
    pub words: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
}

impl Fault {
    pub(crate) fn new(kind: ErrorKind, what: impl Into<String>, words: &str) -> Self {
        // Longer than what is shown, so that a key is still whole when it is looked for.
        Self {
            kind,
            what: what.into(),
            words: excerpt(words.trim(), 8 * MAX_WORDS),
            status: None,
            retry_after: None,
        }
    }

    pub(super) fn of_status(status: u16, body: &str) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let words =
            words_of(parsed.get("error").unwrap_or(&parsed)).unwrap_or_else(|| body.to_owned());
        Self {
            status: Some(status),
            ..Self::new(kind_of(status, &words), format!("HTTP {status}"), &words)
        }
    }

    /// An error that came after the status 200 had gone out.
    pub(super) fn inside_ok(error: &Value) -> Self {
        let words = words_of(error).unwrap_or_else(|| error.to_string());
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let label = format!("{} {}", error["type"], error["code"]);
        let lower = words.to_lowercase();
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
            _ if kind_of(400, &words) != ErrorKind::BadRequest => 400,
            _ => 503,
        };
        Self {
            status: Some(200),
            ..Self::new(kind_of(status, &words), "the server reported an error", &words)
        }
    }

    pub(super) fn unreadable(body: &str, why: &serde_json::Error) -> Self {
        let what = if why.is_eof() {
            "the reply ends early"
        } else {
            "the reply is not in the API's format"
        };
        Self::new(ErrorKind::Transport, what, if why.is_eof() { "" } else { body })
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

    pub(crate) fn is_about_tool_choice(&self) -> bool {
        self.kind == ErrorKind::BadRequest
            && self.words.to_lowercase().replace(' ', "_").contains("tool_choice")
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
        error.0.status = self.status;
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

/// By status, since DeepSeek's `code` is the same for most errors.
fn kind_of(status: u16, words: &str) -> ErrorKind {
    let words = excerpt(words, 8 * MAX_WORDS).to_lowercase();
    let overflow = ["context length", "context_length", "context size", "context window"];
    match status {
        401 | 403 => ErrorKind::Auth,
        402 => ErrorKind::Balance,
        408 => ErrorKind::Timeout,
        429 => ErrorKind::RateLimited,
        _ if overflow.iter().any(|phrase| words.contains(phrase)) => ErrorKind::ContextTooLong,
        500.. => ErrorKind::Unavailable,
        413 => ErrorKind::TooLarge,
        _ if words.contains("content exists risk") => ErrorKind::Filtered,
        _ => ErrorKind::BadRequest,
    }
}
