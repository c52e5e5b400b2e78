//! Decides whether a request that failed is retried, and after how long.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::protocol::RequestFailure;

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The first wait where the server is busy with our own batch, or has asked for no wait at all.
const SHORT_WAIT: Duration = Duration::from_millis(16);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// So many doublings take either first wait past the longest.
const MAX_DOUBLINGS: u32 = 16;

/// What has happened to one request so far.
#[derive(Clone, Copy, Default)]
pub(super) struct RetryState {
    /// How often it has been sent.
    pub sends: u32,
    /// The retries that count against `max_retries`.
    pub retries: u32,
    /// Whether it was last refused with a 429 while others of its batch were in flight. The batch
    /// itself may be the cause, so such a retry is not counted.
    pub crowded_out: bool,
}

impl RetryState {
    /// How long to wait before the request is sent again. `None` if it is not to be retried.
    pub(super) fn wait(self, failure: &RequestFailure, max_retries: u32) -> Option<Duration> {
        if !failure.kind.is_transient() {
            return None;
        }
        if self.retries >= max_retries && !self.crowded_out {
            return None;
        }

        let short_wait = doubled_with_jitter(SHORT_WAIT, self.sends.saturating_sub(1));
        Some(match failure.retry_after {
            // A server that always says `Retry-After: 0` must not make us spin.
            Some(asked) => asked.max(short_wait),
            None if self.crowded_out => short_wait,
            None => doubled_with_jitter(FIRST_WAIT, self.retries),
        })
    }

    pub(super) fn count_retry(&mut self) {
        if !self.crowded_out {
            self.retries += 1;
        }
    }
}

/// `first`, doubled `times` times up to the longest wait, and then cut by up to half at random so
/// that the requests of a batch do not all return at once.
fn doubled_with_jitter(first: Duration, times: u32) -> Duration {
    let doubled = first * 2_u32.pow(times.min(MAX_DOUBLINGS));
    // Each `RandomState` has new keys, which is random enough and needs no dependency.
    let random = RandomState::new().hash_one(()) as u16;
    let fraction = f64::from(random) / f64::from(u16::MAX);
    doubled.min(LONGEST_WAIT).mul_f64(0.5 + fraction / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::ErrorKind;

    /// Checks that the waits after `retries` retries vary, between half of `most_ms` and all of it.
    fn assert_waits_up_to(most_ms: u128, retries: u32, retry_after: Option<Duration>) {
        let mut failure = RequestFailure::new(ErrorKind::Unavailable, "", "");
        failure.retry_after = retry_after;
        let state = RetryState { sends: retries + 1, retries, crowded_out: false };

        let waits = [(); 20].map(|()| state.wait(&failure, 20).unwrap().as_millis());
        assert!(waits.iter().all(|wait| (most_ms / 2..=most_ms).contains(wait)), "{waits:?}");
        assert_ne!(waits, [waits[0]; 20]);
    }

    #[test]
    fn the_first_wait_is_up_to_half_a_second() {
        assert_waits_up_to(500, 0, None);
    }

    #[test]
    fn waits_double_up_to_a_cap() {
        assert_waits_up_to(30_000, 19, None);
    }

    #[test]
    fn a_server_that_asks_for_no_wait_does_not_make_us_spin() {
        assert_waits_up_to(1024, 6, Some(Duration::ZERO));
    }

    #[test]
    fn a_request_that_its_own_batch_crowded_out_is_retried_past_the_limit() {
        let failure = RequestFailure::new(ErrorKind::RateLimited, "", "");
        let used_up = RetryState { sends: 5, retries: 4, crowded_out: false };

        assert!(used_up.wait(&failure, 4).is_none());
        assert!(RetryState { crowded_out: true, ..used_up }.wait(&failure, 4).is_some());
    }
}
