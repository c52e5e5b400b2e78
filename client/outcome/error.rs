//! The one error type that callers see.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use deepseek_typed_runtime::Problem;
use deepseek_typed_runtime::lean::Boxed;

use super::attempt::Attempt;
use super::kind::ErrorKind;
use super::usage::Usage;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// How many problems an error's message shows. [`Error::problems`] has them all.
const PROBLEMS_IN_MESSAGE: usize = 3;

/// A failure, with all that the model said and used on the way to it.
///
/// `Display` gives the cause and the remedy on one line. It never shows a whole reply or a secret.
/// `source` gives the `reqwest::Error` behind a failed connection, or your own error behind
/// [`ErrorKind::Aborted`].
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
pub struct Error {
    /// Boxed, so that a `Result` is hardly larger than its value.
    details: Boxed<Details>,
}

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    problems: Vec<Problem>,
    attempts: Vec<Attempt>,
    status: Option<u16>,
    retry_after: Option<Duration>,
    trace_id: Option<String>,
    cause: Option<Cause>,
}

/// The error behind one of ours. It is shared, so that [`Error`] can be cloned. It is only ever
/// read, so an `Error` that holds one is still safe to unwind past.
pub(crate) type Cause = Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>;

impl Error {
    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.details.kind
    }

    /// Whether the same call may succeed later with nothing changed.
    #[must_use]
    pub fn is_transient(&self) -> bool {
        self.details.kind.is_transient()
    }

    /// What was wrong with the last reply, each with its path.
    #[must_use]
    pub fn problems(&self) -> &[Problem] {
        &self.details.problems
    }

    /// Every reply that the model gave before the failure.
    #[must_use]
    pub fn attempts(&self) -> &[Attempt] {
        &self.details.attempts
    }

    /// The tokens that the attempts used.
    #[must_use]
    pub fn usage(&self) -> Usage {
        self.attempts().iter().map(|attempt| attempt.usage).sum()
    }

    /// The tokens that the attempts were billed for: [`usage`](Self::usage) without the replies that
    /// came from the client's cache.
    #[must_use]
    pub fn paid(&self) -> Usage {
        Attempt::total_paid(self.attempts())
    }

    /// The HTTP status, if the server reported the failure.
    #[must_use]
    pub fn status(&self) -> Option<u16> {
        self.details.status
    }

    /// How long the server asked us to wait, if its last response had a `Retry-After` header. A job
    /// queue can put the job off by that much.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.details.retry_after
    }

    /// The server's id of the last request, to quote to its support.
    #[must_use]
    pub fn trace_id(&self) -> Option<&str> {
        self.details.trace_id.as_deref()
    }
}

impl Error {
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let details = Details {
            kind,
            message: message.into(),
            problems: Vec::new(),
            attempts: Vec::new(),
            status: None,
            retry_after: None,
            trace_id: None,
            cause: None,
        };
        Self { details: Boxed::new(details) }
    }

    /// An error about a setting, or about a method that was called out of turn.
    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// An error whose message is `lead`, followed by the first few of `problems`.
    pub(crate) fn rejected(kind: ErrorKind, lead: &str, problems: Vec<Problem>) -> Self {
        let mut message = lead.to_owned();
        for (index, problem) in problems.iter().take(PROBLEMS_IN_MESSAGE).enumerate() {
            let separator = if index == 0 { ':' } else { ';' };
            message += &format!("{separator} {problem}");
        }
        if problems.len() > PROBLEMS_IN_MESSAGE {
            message += &format!("; and {} more", problems.len() - PROBLEMS_IN_MESSAGE);
        }

        let mut error = Self::new(kind, message);
        error.details.problems = problems;
        error
    }

    /// Whether a shorter input might succeed.
    #[cfg(any(feature = "cache", feature = "documents"))]
    pub(crate) fn is_too_long(&self) -> bool {
        matches!(self.kind(), ErrorKind::Truncated | ErrorKind::ContextTooLong)
    }

    pub(crate) fn with_status(mut self, status: Option<u16>) -> Self {
        self.details.status = status;
        self
    }

    #[cfg(feature = "client")]
    pub(crate) fn with_retry_after(mut self, retry_after: Option<Duration>) -> Self {
        self.details.retry_after = retry_after;
        self
    }

    pub(crate) fn with_cause(mut self, cause: Option<Cause>) -> Self {
        self.details.cause = cause;
        self
    }

    #[cfg(feature = "client")]
    pub(crate) fn with_trace_id(mut self, trace_id: Option<String>) -> Self {
        self.details.trace_id = trace_id;
        self
    }

    /// Adds the replies that came before the failure. An error that has no problems of its own
    /// takes those of the last reply.
    pub(crate) fn with_attempts(mut self, attempts: &[Attempt]) -> Self {
        if self.details.problems.is_empty()
            && let Some(last) = attempts.last()
        {
            self.details.problems = last.problems.clone();
        }
        self.details.attempts = attempts.to_vec();
        self
    }

    /// Puts `context` and a colon before the message.
    #[cfg(feature = "documents")]
    pub(crate) fn with_context(mut self, context: &str) -> Self {
        self.details.message = format!("{context}: {}", self.details.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.details.message)?;
        if let Some(id) = self.trace_id() {
            write!(f, " (trace id {id})")?;
        }
        Ok(())
    }
}

// A `main` that returns an error prints its `Debug` form. So that too is one line to read, and
// leaves the replies out.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let AssertUnwindSafe(cause) = self.details.cause.as_deref()?;
        Some(cause.as_ref())
    }
}
