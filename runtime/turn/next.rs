//! What to do after a reply or a fault, as plain functions.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::verdict::Verdict;
use crate::wire::{Assistant, Fault, MAX_OUTPUT, Reply};
use crate::{ErrorKind, FinishReason};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The verdict on a reply whose finish reason rules it out, whatever it says.
pub(crate) fn screen<V>(reply: &Reply) -> Option<Verdict<V>> {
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
    /// It is never raised.
    Callers,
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

pub(super) struct Resends {
    pub used: u32,
    pub allowed: u32,
    /// Whether the request had a `tool_choice` that can be left out.
    pub may_unforce: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum AfterFault {
    Wait(Duration),
    Unforce,
    OutOfTime,
    Fail,
}

/// A `crowded` request was refused because of its own batch, which uses up no resend.
pub(super) fn after_fault(
    fault: &Fault,
    resends: &Resends,
    crowded: bool,
    time_left: Duration,
) -> AfterFault {
    if resends.may_unforce && fault.is_about_tool_choice() {
        return AfterFault::Unforce;
    }
    if !fault.kind.is_transient()
        || (resends.used >= resends.allowed && !crowded)
        || time_left.is_zero()
    {
        return AfterFault::Fail;
    }
    let jitter =
        0.5 + f64::from(RandomState::new().hash_one(()) as u16) / f64::from(u16::MAX) / 2.0;
    let back_off = (FIRST_WAIT * (1 << resends.used.min(16))).min(LONGEST_WAIT).mul_f64(jitter);
    match fault.retry_after {
        Some(asked) if asked >= time_left => AfterFault::Fail,
        Some(asked) => AfterFault::Wait(asked),
        None if back_off >= time_left => AfterFault::OutOfTime,
        None => AfterFault::Wait(back_off),
    }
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
        after_fault(&fault, &Resends { used, allowed: 20, may_unforce: true }, false, time_left)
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
        assert_eq!(after_reply(cut, OutputLimit::Callers, 1), truncated);
    }
}
