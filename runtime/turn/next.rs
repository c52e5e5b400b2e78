//! What to do after a reply or a fault, as plain functions.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::verdict::Verdict;
use crate::wire::{Assistant, Fault, MAX_OUTPUT, Reply};
use crate::{ErrorKind, FinishReason};

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The first wait where the server is at work for us, or has asked for none.
const SHORT_WAIT: Duration = Duration::from_millis(16);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The verdict on a reply whose finish reason or refusal rules it out, whatever it says.
pub(crate) fn screen<V>(reply: &Reply) -> Option<Verdict<V>> {
    if !reply.refusal.trim().is_empty() {
        return Some(Verdict::failure(
            ErrorKind::Filtered,
            &format!("the model refused: {}", reply.refusal.trim()),
        ));
    }
    let (kind, message) = match reply.finish {
        FinishReason::ContentFilter => {
            (ErrorKind::Filtered, "the service's content filter stopped the reply")
        }
        FinishReason::Length if !wasted(&reply.message) => (
            ErrorKind::Truncated,
            "the reply was cut off at `max_tokens`; raise it, or ask for less",
        ),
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

/// Whose limit on output a request had.
#[derive(Clone, Copy)]
pub(super) enum OutputLimit {
    /// The caller's or the server's, which is never raised.
    Fixed,
    Ours(u32),
}

#[derive(Debug, PartialEq)]
pub(super) enum AfterReply {
    AskAgain,
    Raise(u32),
    Fail(ErrorKind),
}

/// What follows a reply that gave no value.
pub(super) fn after_reply(
    fatal: Option<ErrorKind>,
    limit: OutputLimit,
    answers_left: u32,
) -> AfterReply {
    match (fatal, limit) {
        (Some(ErrorKind::Truncated), OutputLimit::Ours(limit))
            if limit < MAX_OUTPUT && answers_left > 0 =>
        {
            AfterReply::Raise((limit * 4).min(MAX_OUTPUT))
        }
        (Some(kind), _) => AfterReply::Fail(kind),
        _ if answers_left == 0 => AfterReply::Fail(ErrorKind::Invalid),
        _ => AfterReply::AskAgain,
    }
}

/// The history of one request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sends {
    pub count: u32,
    /// The resends that count against `max_retries`.
    pub retries: u32,
    /// Whether the last was refused while others of its batch were in flight, which uses up none.
    pub crowded: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum AfterFault {
    Wait(Duration),
    OutOfTime,
    Fail,
}

pub(super) fn after_fault(
    fault: &Fault,
    sends: Sends,
    max_retries: u32,
    time_left: Duration,
) -> AfterFault {
    if !fault.kind.is_transient()
        || (sends.retries >= max_retries && !sends.crowded)
        || time_left.is_zero()
    {
        return AfterFault::Fail;
    }
    let jitter =
        0.5 + f64::from(RandomState::new().hash_one(()) as u16) / f64::from(u16::MAX) / 2.0;
    let doubled = |first: Duration, times: u32| {
        (first * (1 << times.min(16))).min(LONGEST_WAIT).mul_f64(jitter)
    };
    let short = doubled(SHORT_WAIT, sends.count.saturating_sub(1));
    let wait = match fault.retry_after {
        Some(asked) if asked >= time_left => return AfterFault::Fail,
        Some(asked) => asked.max(short),
        None if sends.crowded => short,
        None => doubled(FIRST_WAIT, sends.retries),
    };
    if wait < time_left { AfterFault::Wait(wait) } else { AfterFault::OutOfTime }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn after(
        kind: ErrorKind,
        used: u32,
        retry_after: Option<Duration>,
        time_left: Duration,
    ) -> AfterFault {
        let mut fault = Fault::new(kind, "", "");
        fault.retry_after = retry_after;
        after_fault(&fault, Sends { count: used + 1, retries: used, crowded: false }, 20, time_left)
    }

    #[test]
    fn waits_double_up_to_a_cap_and_differ() {
        for (used, most) in [(0, 500), (1, 1000), (3, 4000), (19, 30_000)] {
            let waits: Vec<_> =
                (0..20).map(|_| after(ErrorKind::Unavailable, used, None, HOUR)).collect();
            let range = Duration::from_millis(most / 2)..=Duration::from_millis(most);
            assert!(
                waits
                    .iter()
                    .all(|wait| matches!(wait, AfterFault::Wait(wait) if range.contains(wait)))
            );
            assert!(waits.iter().any(|wait| *wait != waits[0]));
        }
    }

    #[test]
    fn the_servers_wait_is_kept_unless_it_outlasts_the_deadline() {
        let minute = Duration::from_secs(60);
        assert_eq!(after(ErrorKind::RateLimited, 0, Some(minute), HOUR), AfterFault::Wait(minute));
        assert_eq!(after(ErrorKind::RateLimited, 0, Some(HOUR), minute), AfterFault::Fail);
        assert_eq!(
            after(ErrorKind::RateLimited, 0, None, Duration::from_millis(9)),
            AfterFault::OutOfTime
        );
    }

    #[test]
    fn a_wait_of_nothing_still_grows() {
        let wait = after(ErrorKind::RateLimited, 6, Some(Duration::ZERO), HOUR);
        assert!(matches!(wait, AfterFault::Wait(wait) if wait >= Duration::from_millis(500)));
    }

    #[test]
    fn lasting_faults_and_spent_resends_fail() {
        assert_eq!(after(ErrorKind::Auth, 0, None, HOUR), AfterFault::Fail);
        assert_eq!(after(ErrorKind::Transport, 20, None, HOUR), AfterFault::Fail);
    }

    #[test]
    fn a_cut_reply_raises_only_a_limit_of_our_own() {
        let cut = Some(ErrorKind::Truncated);
        let truncated = AfterReply::Fail(ErrorKind::Truncated);
        assert_eq!(after_reply(cut, OutputLimit::Ours(8192), 1), AfterReply::Raise(32_768));
        assert_eq!(after_reply(cut, OutputLimit::Ours(131_072), 1), AfterReply::Raise(MAX_OUTPUT));
        assert_eq!(after_reply(cut, OutputLimit::Ours(MAX_OUTPUT), 1), truncated);
        assert_eq!(after_reply(cut, OutputLimit::Ours(8192), 0), truncated);
        assert_eq!(after_reply(cut, OutputLimit::Fixed, 1), truncated);
    }
}
