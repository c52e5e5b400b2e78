//! The kinds of failure that callers can tell apart.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The cause of an [`Error`](crate::Error), for a `match`.
///
/// ```
/// use deepseek_typed::ErrorKind;
///
/// let error = deepseek_typed::parse::<u8>("I do not know.").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.kind().to_string(), "invalid reply");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is missing or wrong, or a method was called out of turn.
    Config,
    /// The key was refused (401, 403).
    Auth,
    /// The account has no balance (402).
    Balance,
    /// Too many requests at once (429).
    RateLimited,
    /// The service failed or is too busy (5xx, or an error inside a 200).
    Unavailable,
    /// The deadline passed, or a connection or a stream timed out.
    Timeout,
    /// The connection failed, or its bytes were not a reply.
    Transport,
    /// The service refused the request (400 and other 4xx).
    BadRequest,
    /// The input and `max_tokens` exceed the model's context.
    ContextTooLong,
    /// The service's content filter stopped the request or the reply, or the model refused.
    Filtered,
    /// The reply was cut off at `max_tokens`.
    Truncated,
    /// No answer gave a valid value.
    Invalid,
    /// A request or a reply is past a limit of size or nesting.
    TooLarge,
    /// A chat made `max_steps` requests in one turn without an answer.
    StepLimit,
    /// A check of yours gave `Reject::abort`; `source` is its error.
    Aborted,
    /// The client has spent its `budget`, or a chat has used its `max_total_tokens`.
    Budget,
    /// A chat has stopped at a call that waits for a person. Its `pending` has that call first.
    NeedsApproval,
}

impl ErrorKind {
    /// Whether the same request may succeed if it is sent again later.
    pub(crate) fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable | Self::Timeout | Self::Transport)
    }
}

/// A few words in lower case, for a log or a label.
impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Config => "wrong setting",
            Self::Auth => "key refused",
            Self::Balance => "no balance",
            Self::RateLimited => "rate limited",
            Self::Unavailable => "service unavailable",
            Self::Timeout => "timed out",
            Self::Transport => "connection failed",
            Self::BadRequest => "request refused",
            Self::ContextTooLong => "context too long",
            Self::Filtered => "filtered",
            Self::Truncated => "reply cut off",
            Self::Invalid => "invalid reply",
            Self::TooLarge => "too large",
            Self::StepLimit => "step limit reached",
            Self::Aborted => "aborted by a check",
            Self::Budget => "budget used up",
            Self::NeedsApproval => "approval needed",
        })
    }
}
