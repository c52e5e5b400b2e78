//! The one error type.

use std::fmt::{self, Write};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::{Attempt, Problem, Usage};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for a `match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// A chat has used its `max_total_tokens`.
    Budget,
}

impl ErrorKind {
    pub(crate) fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable | Self::Timeout | Self::Transport)
    }
}

/// A failure, with all that the model said and used on the way to it.
///
/// `Display` gives the cause and the remedy on one line, never a whole reply and never a secret.
/// `source` gives the `reqwest::Error` behind a failed connection, or your own behind `Aborted`.
///
/// ```
/// use deepseek_typed::ErrorKind;
///
/// let error = deepseek_typed::parse::<Vec<u8>>(r#"{"items": [1, 2.5]}"#).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.problems()[0].path, "items[1]");
/// assert_eq!(error.to_string(), "reply rejected: items[1]: expected a whole number, got 2.5");
/// ```
#[derive(Clone)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Clone)]
pub(crate) struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub problems: Vec<Problem>,
    pub attempts: Vec<Attempt>,
    pub status: Option<u16>,
    pub trace_id: Option<String>,
    pub cause: Option<Cause>,
}

/// It is only ever read, so an `Error` that holds one is still safe to unwind past.
pub(crate) type Cause = Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (message, (problems, attempts, status, trace_id, cause)) =
            (message.into(), Default::default());
        Self(Box::new(Details { kind, message, problems, attempts, status, trace_id, cause }))
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// An error that reads `lead`, then the first few problems.
    pub(crate) fn rejected(kind: ErrorKind, lead: &str, problems: Vec<Problem>) -> Self {
        const SHOWN: usize = 3;
        let mut message = lead.to_owned();
        for (index, problem) in problems.iter().take(SHOWN).enumerate() {
            let _ = write!(message, "{} {problem}", if index == 0 { ':' } else { ';' });
        }
        if problems.len() > SHOWN {
            let _ = write!(message, "; and {} more", problems.len() - SHOWN);
        }
        let mut error = Self::new(kind, message);
        error.0.problems = problems;
        error
    }

    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the same call may succeed later with nothing changed.
    #[must_use]
    pub fn is_transient(&self) -> bool {
        self.0.kind.is_transient()
    }

    /// What was wrong with the last answer, each with its path.
    #[must_use]
    pub fn problems(&self) -> &[Problem] {
        &self.0.problems
    }

    /// Every answer that the model gave before the failure.
    #[must_use]
    pub fn attempts(&self) -> &[Attempt] {
        &self.0.attempts
    }

    /// The tokens that the attempts used.
    #[must_use]
    pub fn usage(&self) -> Usage {
        self.0.attempts.iter().map(|attempt| attempt.usage).sum()
    }

    /// The HTTP status, if the server reported the failure.
    #[must_use]
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The server's id of the last request, to quote to its support.
    #[must_use]
    pub fn trace_id(&self) -> Option<&str> {
        self.0.trace_id.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.trace_id().map_or(Ok(()), |id| write!(f, " (trace id {id})"))
    }
}

// `main` prints this one, so it too is a line to read and leaves the replies out.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.as_ref().map(|cause| &*cause.0 as _)
    }
}
