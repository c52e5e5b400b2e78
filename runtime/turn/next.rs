//! What to do after a reply or a fault, as plain functions.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::outcome::Verdict;
use crate::protocol::{Assistant, MAX_OUTPUT, Reply, RequestFailure};
use crate::{ErrorKind, FinishReason};

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The first wait where the server is at work for us, or has asked for none.
const SHORT_WAIT: Duration = Duration::from_millis(16);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The verdict on a reply whose finish reason or refusal rules it out, whatever it says.
pub(crate) fn screen<V>(reply: &Reply) -> Option<Verdict<V>> {
    let (filtered, refusal) = (ErrorKind::Filtered, reply.refusal.trim());
    let cut = "the reply was cut off at `max_tokens`; raise it, or ask for less";
    let (kind, message) = match reply.finish {
        _ if !refusal.is_empty() => (filtered, &*format!("the model refused: {refusal}")),
        FinishReason::ContentFilter => (filtered, "the service's content filter stopped the reply"),
        FinishReason::Length if !wasted(&reply.message) => (ErrorKind::Truncated, cut),
        _ => return None,
    };
    Some(Verdict::failure(kind, message))
}

/// Whether white space, and not the answer, used up `max_tokens`.
fn wasted(message: &Assistant) -> bool {
    let silent = message.calls.is_empty() && message.reasoning.as_deref().is_none_or(str::is_empty);
    message.ran_away()
        || (silent && !message.content.is_empty() && message.content.trim().is_empty())
}

/// The next limit on output, after a reply was cut off at one of our own.
pub(super) fn raised(limit: u32) -> Option<u32> {
    (limit < MAX_OUTPUT).then(|| (limit * 4).min(MAX_OUTPUT))
}

/// The history of one request.
#[derive(Clone, Copy, Default)]
pub(crate) struct RetryState {
    pub count: u32,
    /// The resends that count against `max_retries`.
    pub retries: u32,
    /// Whether the last was refused while others of its batch were in flight, which uses up none.
    pub crowded: bool,
}

impl RetryState {
    /// How long to wait before the request is sent again, if it is to be.
    pub(super) fn wait(self, fault: &RequestFailure, max_retries: u32) -> Option<Duration> {
        let chance = f64::from(RandomState::new().hash_one(()) as u16) / f64::from(u16::MAX);
        let doubled = |first: Duration, times: u32| {
            (first * (1 << times.min(16))).min(LONGEST_WAIT).mul_f64(0.5 + chance / 2.0)
        };
        let short = doubled(SHORT_WAIT, self.count.saturating_sub(1));
        let wait = match fault.retry_after {
            Some(asked) => asked.max(short),
            None if self.crowded => short,
            None => doubled(FIRST_WAIT, self.retries),
        };
        (fault.kind.is_transient() && (self.retries < max_retries || self.crowded)).then_some(wait)
    }
}

#[test]
fn waits_double_up_to_a_cap_with_jitter_and_never_spin() {
    let mut fault = RequestFailure::new(ErrorKind::Unavailable, "", "");
    for (used, asked, most) in [(0, None, 500), (19, None, 30_000), (6, Some(0), 1024)] {
        fault.retry_after = asked.map(Duration::from_secs);
        let sends = RetryState { count: used + 1, retries: used, crowded: false };
        let waits = [(); 20].map(|()| sends.wait(&fault, 20).unwrap().as_millis());
        assert!(waits.iter().all(|wait| (most / 2..=most).contains(wait)));
        assert_ne!(waits, [waits[0]; 20]);
    }
}
