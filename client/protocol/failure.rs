//! Why one request gave no reply.
//!
//! A [`RequestFailure`] comes from the server's error, from a body that cannot be read, or from the
//! transport. The layers above decide from it whether to send the request again. If they do not, it
//! becomes the caller's [`Error`], with a remedy.

use std::fmt;
use std::time::Duration;

use deepseek_typed_runtime::excerpt;
use deepseek_typed_runtime::lean::contains;
use serde_json::Value;

use super::hosts::RETIRED_MODELS;
use super::server_error::{
    MAX_KEPT_CHARS, clues_of, error_in, implied_status, kind_of, message_of,
};
use super::{Host, OptionalField, ResponseHead};
use crate::outcome::{Cause, Error, ErrorKind};

/// How much of a failure's detail is shown, so that an error stays one readable line.
const MAX_SHOWN_CHARS: usize = 600;

pub(crate) struct RequestFailure {
    pub kind: ErrorKind,
    /// What happened, in our words.
    pub summary: String,
    /// The server's or the system's own words. They may hold a secret until they are redacted.
    pub detail: String,
    /// The server's codes and words in lower case, to classify by. They are never shown.
    pub clues: String,
    pub status: Option<u16>,
    #[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client waits"))]
    pub retry_after: Option<Duration>,
    pub cause: Option<Cause>,
    /// Whether the pieces of a stream could not be joined with certainty. A whole reply avoids that.
    pub garbled: bool,
    /// Whether no connection was made, so that the server cannot have seen the request.
    #[cfg_attr(not(feature = "documents"), allow(dead_code, reason = "OCR is what needs it"))]
    pub is_unsent: bool,
}

impl RequestFailure {
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, summary: impl Into<String>, detail: &str) -> Self {
        Self {
            kind,
            summary: summary.into(),
            detail: excerpt(detail.trim(), MAX_KEPT_CHARS),
            clues: String::new(),
            status: None,
            retry_after: None,
            cause: None,
            garbled: false,
            is_unsent: false,
        }
    }

    /// A response whose status is not a success. Its body may be anything, such as a proxy's HTML.
    pub(super) fn of_status(head: &ResponseHead, body: &str) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let error = error_in(&parsed);

        let mut message = message_of(error).unwrap_or_else(|| body.to_owned());
        if let Some(location) = head.redirect_target() {
            message = format!("redirected to {location} {message}");
        }

        let clues = clues_of(error, &message);
        let kind = kind_of(head.status, &clues);
        let failure = Self::new(kind, format!("HTTP {}", head.status), &message);
        Self { status: Some(head.status), clues, ..failure }
    }

    /// An error object that came after the status 200 had gone out.
    pub(crate) fn inside_ok(error: &Value) -> Self {
        let message = message_of(error).unwrap_or_else(|| error.to_string());
        let clues = clues_of(error, &message);
        let kind = kind_of(implied_status(error, &clues), &clues);
        let failure = Self::new(kind, "the server reported an error", &message);
        Self { status: Some(200), clues, ..failure }
    }

    /// A body that serde_json could not read.
    pub(crate) fn unreadable(body: &str, error: &serde_json::Error) -> Self {
        if error.is_eof() {
            return Self::new(ErrorKind::Transport, "the reply ends early", "");
        }
        Self::not_a_reply(body)
    }

    pub(crate) fn not_a_reply(body: &str) -> Self {
        Self::new(ErrorKind::Transport, "the reply is not in the API's format", body)
    }

    pub(super) fn not_utf8() -> Self {
        Self::new(ErrorKind::Transport, "the reply is not UTF-8", "")
    }

    pub(super) fn stream_ended_early() -> Self {
        Self::new(ErrorKind::Transport, "the stream ended before the reply did", "")
    }

    pub(super) fn garbled() -> Self {
        let summary = "the pieces of a streamed call do not fit together";
        Self { garbled: true, ..Self::new(ErrorKind::Transport, summary, "") }
    }

    pub(super) fn no_answer() -> Self {
        Self::new(ErrorKind::Unavailable, "the reply is empty", "")
    }

    /// A JSON body with no reply in it. SiliconFlow's errors are such bodies, with no `error` key,
    /// and a `Session` may be given one without its status.
    pub(super) fn no_answer_in(json: &str) -> Self {
        match serde_json::from_str::<Value>(json) {
            Ok(body) if body["message"].is_string() && !body["code"].is_null() => {
                Self::inside_ok(&body)
            }
            _ => Self::no_answer(),
        }
    }

    pub(super) fn too_large() -> Self {
        Self::new(ErrorKind::TooLarge, "the reply is over 16 MiB", "")
    }

    pub(super) fn too_many_calls() -> Self {
        Self::new(ErrorKind::TooLarge, "the reply has over 1,024 calls", "")
    }

    /// This failure, with no time left to try again.
    #[cfg(feature = "client")]
    pub(crate) fn past_deadline(self) -> Self {
        let summary =
            format!("no time to try again within the client's `deadline`, after {}", self.summary);
        Self { kind: ErrorKind::Timeout, summary, ..self }
    }

    /// Which of the request's `optional` fields the server refused, if that is why it failed.
    pub(crate) fn refused_field(
        &self,
        optional: &[OptionalField],
        host: Host,
    ) -> Option<OptionalField> {
        let field = OptionalField::mentioned_in(&self.clues, optional)?;
        let may_pass_without = match self.kind {
            ErrorKind::BadRequest => true,
            // Without a limit, another host uses what room is left. DeepSeek would use its default,
            // which is no smaller than ours.
            ErrorKind::ContextTooLong => {
                field == OptionalField::OutputLimit && host != Host::DeepSeek
            }
            _ => false,
        };
        if may_pass_without { Some(field) } else { None }
    }

    /// Whether the same request might pass with a lower limit on output. Many hosts do not say what
    /// they mind, and OpenRouter answers 402 if the balance would not cover the whole limit.
    pub(crate) fn may_be_about_output_limit(&self, optional: &[OptionalField]) -> bool {
        let field = OptionalField::mentioned_in(&self.clues, optional);
        match self.kind {
            ErrorKind::BadRequest => matches!(field, None | Some(OptionalField::OutputLimit)),
            ErrorKind::ContextTooLong => true,
            ErrorKind::TooLarge => self.status == Some(413),
            ErrorKind::Balance => field == Some(OptionalField::OutputLimit),
            _ => false,
        }
    }

    /// Whether every later request must fail alike. A 403 may be about this request alone.
    #[cfg(feature = "client")]
    pub(crate) fn is_lasting(&self) -> bool {
        match self.kind {
            ErrorKind::Balance => true,
            ErrorKind::Auth => self.status != Some(403),
            _ => false,
        }
    }

    /// The error for the caller, whose request named `model` and was sent `sends` times.
    pub(crate) fn into_error(self, model: &str, sends: u32) -> Error {
        let mut message = self.to_string();
        if sends > 1 {
            message += &format!(" (sent {sends} times)");
        }
        if let Some(remedy) = self.remedy(model) {
            message += &format!("; {remedy}");
        }

        Error::new(self.kind, message).with_status(self.status).with_cause(self.cause)
    }

    fn remedy(&self, model: &str) -> Option<&'static str> {
        let remedy = match self.kind {
            ErrorKind::Auth if self.status == Some(403) => {
                "check the API key, and any firewall on the way"
            }
            ErrorKind::Auth => "check the API key",
            ErrorKind::Balance => "top up the account",
            ErrorKind::RateLimited => "send fewer requests at once, or raise `max_retries`",
            ErrorKind::ContextTooLong => "shorten the input or lower `max_tokens`",
            ErrorKind::BadRequest if self.is_about_retired(model) => {
                "that model name is retired; use `deepseek-flash` or `deepseek-v4-pro`"
            }
            ErrorKind::BadRequest if matches!(self.status, Some(300..400 | 404 | 405)) => {
                "check the base URL, which on many hosts ends in /v1, and the model"
            }
            _ => return None,
        };
        Some(remedy)
    }

    fn is_about_retired(&self, model: &str) -> bool {
        RETIRED_MODELS.contains(&model) && contains(&self.detail.to_lowercase(), "model")
    }
}

impl fmt::Display for RequestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        if !self.detail.is_empty() {
            write!(f, ": {}", excerpt(&self.detail, MAX_SHOWN_CHARS))?;
        }
        Ok(())
    }
}
