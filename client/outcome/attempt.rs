//! The record of one reply from the model, which callers get with every value and every error.

use std::time::Duration;

use deepseek_typed_runtime::{Problem, Repair};
use serde::{Deserialize, Serialize};

use super::usage::Usage;

/// One reply from the model: what it said, what it cost, and why it was accepted or rejected.
///
/// ```
/// use deepseek_typed::{Repair, Session};
///
/// let mut session = Session::<u8>::builder().start("a dozen")?;
/// session.request()?;
/// let done = session.receive_text(r#"{"value": "12"}"#)?.expect("the reply is valid");
///
/// let attempt = &done.attempts[0];
/// assert_eq!(attempt.raw, r#"{"value": "12"}"#);
/// assert_eq!(attempt.repairs, [Repair::Stringified]);
/// assert!(attempt.problems.is_empty());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Attempt {
    /// What the model was told about its last reply before it gave this one.
    ///
    /// ```
    /// use deepseek_typed::Session;
    ///
    /// let mut session = Session::<u8>::builder().start("a dozen")?;
    /// session.request()?;
    /// session.receive_text(r#"{"value": 1.2}"#)?;
    /// session.request()?;
    /// let done = session.receive_text(r#"{"value": 12}"#)?.expect("the reply is valid");
    ///
    /// assert_eq!(done.attempts[0].correction, None);
    /// assert!(done.attempts[1].correction.as_ref().unwrap().contains("got 1.2"));
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    pub correction: Option<String>,
    /// The reply as received: the arguments of its calls, one to a line, or else its content.
    pub raw: String,
    /// The model's reasoning, if it gave any.
    pub reasoning: Option<String>,
    /// Why the model stopped.
    pub finish_reason: FinishReason,
    /// Each kind of damage that was repaired.
    pub repairs: Vec<Repair>,
    /// Why the reply was rejected. It is empty if the reply was accepted.
    pub problems: Vec<Problem>,
    /// The tokens of this request.
    pub usage: Usage,
    /// The model that the server says answered, or else the one that was asked for.
    pub model: String,
    /// From sending the request that was answered to the end of its reply.
    pub latency: Duration,
    /// How often the request was sent without an answer, before it got this one.
    pub resends: u32,
    /// The server's id of the request.
    pub trace_id: Option<String>,
    /// Whether the reply came from the client's `cache` or `replay`. Its `usage` was paid earlier.
    pub cached: bool,
}

impl Attempt {
    /// The usage of those `attempts` that did not come from the cache.
    pub(crate) fn total_paid(attempts: &[Self]) -> Usage {
        attempts.iter().filter(|attempt| !attempt.cached).map(|attempt| attempt.usage).sum()
    }
}

/// Why the model stopped writing a reply.
///
/// ```
/// use deepseek_typed::{FinishReason, Session};
///
/// let mut session = Session::<u8>::builder().max_tokens(2).start("a dozen")?;
/// session.request()?;
/// let cut_off = r#"{"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]}"#;
///
/// let error = session.receive(cut_off).unwrap_err();
/// assert_eq!(error.attempts()[0].finish_reason, FinishReason::Length);
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FinishReason {
    /// It had finished.
    #[default]
    Stop,
    /// It had finished, with calls.
    ToolCalls,
    /// It reached `max_tokens`.
    Length,
    /// The service's filter stopped it.
    ContentFilter,
    /// The service gave up, with this reason, such as `insufficient_system_resource` or `aborted`.
    Interrupted(String),
    /// A reason that this crate does not know, and treats as `Stop`.
    Other(String),
}
