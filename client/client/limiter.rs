//! Finds out how many requests of a batch the server takes at once.
//!
//! A 429 is the only sign that the server gives. Some come at random, and must not narrow a batch.
//! A real limit shows in the order of sending: once it is reached, one request after another is
//! refused. The limiter then narrows to what is in flight, and widens again while all goes well.

use std::sync::{Mutex, OnceLock};

use deepseek_typed_runtime::lock;
use tokio::sync::Semaphore;

use crate::outcome::{Error, Result};

/// How many successes beyond one full round pass before a wider limit is tried.
const SUCCESSES_BEFORE_WIDENING: usize = 5;

/// So many 429s among so many requests in a row show a real limit.
struct RefusalPattern {
    refusals: usize,
    among: u64,
}

/// If one request in ten is refused at random, chance gives one of these about once in 500.
const SIGNS_OF_A_LIMIT: [RefusalPattern; 2] =
    [RefusalPattern { refusals: 4, among: 5 }, RefusalPattern { refusals: 7, among: 20 }];

/// How many of the latest 429s are remembered.
const REMEMBERED_REFUSALS: usize = 64;

/// A batch ends when a full round of requests, and this many more, are denied in a row. Denials
/// come back faster than answers, so one round may pass without a success by chance.
const DENIALS_BEYOND_A_ROUND: usize = 8;

pub(crate) struct ConcurrencyLimiter {
    semaphore: Semaphore,
    /// The caller's concurrency, which the limit never exceeds.
    max_limit: usize,
    state: Mutex<LimiterState>,
    /// The error that no later request could avoid.
    closed_by: OnceLock<Error>,
}

struct LimiterState {
    /// How many requests may be in flight.
    limit: usize,
    /// How many permits exist. After narrowing, it is above `limit` until enough have come back.
    permits: usize,
    in_flight: usize,
    successes_since_change: usize,
    /// By how much to widen next. It doubles for as long as no request is refused.
    widening_step: usize,
    /// The most requests in flight that the server is known to take, once a limit has shown.
    proven_limit: Option<usize>,
    /// How many requests were sent. Each is numbered by this count.
    sent: u64,
    /// The numbers of the latest requests that got a 429, in ascending order.
    refused: Vec<u64>,
    denials_in_a_row: usize,
}

/// The right to send one request. Dropping it gives the right back.
pub(super) struct Turn<'a> {
    limiter: &'a ConcurrencyLimiter,
}

/// A turn whose request is in flight. One that still waits for the budget says nothing about what
/// the server takes, so it is not counted.
pub(super) struct Permit<'a> {
    turn: Turn<'a>,
    /// The request's place in the order of sending.
    number: u64,
    /// How many requests were in flight when it was sent, itself included.
    in_flight_when_sent: usize,
}

impl ConcurrencyLimiter {
    pub(crate) fn new(concurrency: usize) -> Self {
        let max_limit = concurrency.clamp(1, Semaphore::MAX_PERMITS);
        let state = LimiterState {
            limit: max_limit,
            permits: max_limit,
            in_flight: 0,
            successes_since_change: 0,
            widening_step: 1,
            proven_limit: None,
            sent: 0,
            refused: Vec::new(),
            denials_in_a_row: 0,
        };
        Self {
            semaphore: Semaphore::new(max_limit),
            max_limit,
            state: Mutex::new(state),
            closed_by: OnceLock::new(),
        }
    }

    /// Waits until a request may be sent. Once the limiter is closed, it gives that error instead.
    pub(super) async fn wait_for_turn(&self) -> Result<Turn<'_>> {
        if let Ok(permit) = self.semaphore.acquire().await {
            // Our own `Turn` decides whether to give it back.
            permit.forget();
        }
        self.check_open()?;
        Ok(Turn { limiter: self })
    }

    fn check_open(&self) -> Result<()> {
        match self.closed_by() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    /// Makes every request that has not been sent yet fail with `error`.
    pub(super) fn close(&self, error: &Error) {
        self.closed_by.get_or_init(|| error.clone());
        self.semaphore.close();
    }

    /// Notes a 402 or a 403 that may be about one request alone. A long run of them closes the
    /// limiter.
    pub(super) fn count_denial(&self, error: &Error) {
        let mut state = lock(&self.state);
        state.denials_in_a_row += 1;
        if state.denials_in_a_row >= self.max_limit.saturating_add(DENIALS_BEYOND_A_ROUND) {
            self.close(error);
        }
    }

    /// The error that every further request would fail with, if there is one.
    pub(crate) fn closed_by(&self) -> Option<&Error> {
        self.closed_by.get()
    }

    fn widen(&self, state: &mut LimiterState) {
        state.limit = state.limit.saturating_add(state.widening_step).min(self.max_limit);
        state.widening_step = state.widening_step.saturating_mul(2);
        state.successes_since_change = 0;
        if state.limit > state.permits {
            self.semaphore.add_permits(state.limit - state.permits);
            state.permits = state.limit;
        }
    }

    fn narrow(&self, state: &mut LimiterState, limit: usize) {
        state.limit = limit.clamp(1, state.limit);
        state.proven_limit = Some(state.limit);
        state.widening_step = 1;
        state.successes_since_change = 0;
        // Only idle permits can be taken now. The others are dropped as they come back.
        state.permits -= self.semaphore.forget_permits(state.permits - state.limit);
    }
}

impl LimiterState {
    /// Whether the 429s up to the request `number` lie too close together for chance.
    fn shows_a_limit(&self, number: u64) -> bool {
        SIGNS_OF_A_LIMIT.iter().any(|pattern| {
            let first = number.saturating_sub(pattern.among - 1);
            let close = self.refused.iter().filter(|refused| (first..=number).contains(refused));
            close.count() >= pattern.refusals
        })
    }
}

impl<'a> Turn<'a> {
    /// Counts the request as sent, unless the limiter has been closed meanwhile.
    pub(super) fn start(self) -> Result<Permit<'a>> {
        self.limiter.check_open()?;
        let mut state = lock(&self.limiter.state);
        state.in_flight += 1;
        state.sent += 1;
        Ok(Permit { turn: self, number: state.sent, in_flight_when_sent: state.in_flight })
    }
}

impl Permit<'_> {
    /// Reports that the request was answered.
    pub(super) fn succeeded(self) {
        let mut state = lock(&self.turn.limiter.state);
        state.denials_in_a_row = 0;
        state.successes_since_change += 1;
        if let Some(proven) = &mut state.proven_limit {
            *proven = self.in_flight_when_sent.max(*proven);
        }

        let has_been_calm = state.successes_since_change >= state.limit + SUCCESSES_BEFORE_WIDENING;
        if has_been_calm && state.limit < self.turn.limiter.max_limit {
            self.turn.limiter.widen(&mut state);
        }
    }

    /// Reports that the request got a 429. Gives the number of other requests still in flight.
    pub(super) fn rate_limited(self) -> usize {
        let mut state = lock(&self.turn.limiter.state);
        let others_in_flight = state.in_flight - 1;

        let place = state.refused.partition_point(|earlier| *earlier < self.number);
        state.refused.insert(place, self.number);
        if state.shows_a_limit(self.number) {
            self.turn.limiter.narrow(&mut state, others_in_flight);
        } else if let Some(proven) = state.proven_limit
            && self.in_flight_when_sent > proven
        {
            // A try at a wider limit has failed.
            self.turn.limiter.narrow(&mut state, proven);
        }
        if state.refused.len() > REMEMBERED_REFUSALS {
            state.refused.remove(0);
        }
        others_in_flight
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        lock(&self.turn.limiter.state).in_flight -= 1;
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.limiter.state);
        if state.permits > state.limit {
            state.permits -= 1;
        } else {
            self.limiter.semaphore.add_permits(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::outcome::ErrorKind;

    /// Every permit that can be had without waiting.
    fn take_all(limiter: &ConcurrencyLimiter) -> Vec<Permit<'_>> {
        std::iter::from_fn(|| limiter.wait_for_turn().now_or_never()?.ok()?.start().ok()).collect()
    }

    /// A limiter of 10 whose server took only 6 of the first round.
    fn narrowed_to_six() -> ConcurrencyLimiter {
        let limiter = ConcurrencyLimiter::new(10);
        let mut answered = take_all(&limiter);
        for permit in answered.split_off(6) {
            permit.rate_limited();
        }
        drop(answered);
        limiter
    }

    #[test]
    fn a_lone_429_does_not_narrow_the_limit() {
        let limiter = ConcurrencyLimiter::new(10);
        take_all(&limiter).remove(4).rate_limited();
        assert_eq!(take_all(&limiter).len(), 10);
    }

    #[test]
    fn a_run_of_429s_narrows_the_limit_to_what_is_in_flight() {
        assert_eq!(take_all(&narrowed_to_six()).len(), 6);
    }

    #[test]
    fn successes_widen_the_limit_up_to_the_callers_concurrency() {
        let limiter = narrowed_to_six();
        for _round in 0..20 {
            for permit in take_all(&limiter) {
                permit.succeeded();
            }
        }
        assert_eq!(take_all(&limiter).len(), 10);
    }

    #[test]
    fn only_a_long_run_of_denials_closes_the_limiter() {
        let limiter = ConcurrencyLimiter::new(2);
        let denied = Error::new(ErrorKind::Auth, "HTTP 403");
        for _ in 0..2 + DENIALS_BEYOND_A_ROUND {
            assert!(limiter.closed_by().is_none());
            limiter.count_denial(&denied);
        }

        let error = limiter.wait_for_turn().now_or_never().unwrap().err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Auth);
    }
}
