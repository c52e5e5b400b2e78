//! Finds out how many requests the server takes at once. A 429 is the only sign that it gives.
//!
//! Some 429s come at random, and must not narrow a batch. A real limit shows in the order of
//! sending: once it is reached, one request after another is refused.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use tokio::sync::Semaphore;

use crate::Error;
use crate::lock::lock;

/// Successes beyond one full round that pass before the gate tries a wider limit.
const PATIENCE: usize = 5;
/// So many refusals among so many requests in a row show a limit. At one refusal in ten, chance
/// gives that about once in 500 requests.
const EVIDENCE: [(usize, u64); 2] = [(4, 5), (7, 20)];
/// How many more requests than are sent at once must be denied in a row to end the batch.
const DENIALS: usize = 8;

pub(crate) struct ConcurrencyLimiter {
    permits: Semaphore,
    state: Mutex<State>,
    most: usize,
    /// The error that no later request could avoid.
    closed: OnceLock<Error>,
}

#[derive(Default)]
struct State {
    limit: usize,
    /// The permits that exist; above `limit` until enough have come back.
    issued: usize,
    in_flight: usize,
    successes: usize,
    /// The next widening, which doubles for as long as none is refused.
    step: usize,
    /// The most requests in flight that the server is known to take, once a limit has shown.
    proven: Option<usize>,
    /// How many requests were sent, and the numbers of the last that were refused.
    sent: u64,
    refused: BTreeSet<u64>,
    denials: usize,
}

/// The right to have one request in flight.
pub(crate) struct Permit<'a> {
    gate: &'a ConcurrencyLimiter,
    number: u64,
    /// How many were in flight with it, itself included.
    level: usize,
}

impl ConcurrencyLimiter {
    pub(crate) fn new(most: usize) -> Self {
        let most = most.clamp(1, Semaphore::MAX_PERMITS);
        let state = Mutex::new(State { limit: most, issued: most, step: 1, ..State::default() });
        Self { permits: Semaphore::new(most), state, most, closed: OnceLock::new() }
    }

    pub(crate) async fn enter(&self) -> Result<Permit<'_>, Error> {
        if let Ok(permit) = self.permits.acquire().await {
            permit.forget();
        }
        if let Some(error) = self.closed.get() {
            return Err(error.clone());
        }
        let mut state = lock(&self.state);
        (state.in_flight, state.sent) = (state.in_flight + 1, state.sent + 1);
        Ok(Permit { gate: self, number: state.sent, level: state.in_flight })
    }

    /// Notes that a request was denied access. If that is `lasting` or ends a long run, every
    /// request that has not been sent yet fails with `error`.
    pub(crate) fn denied(&self, error: &Error, lasting: bool) {
        let mut state = lock(&self.state);
        state.denials += 1;
        // Denials come back faster than answers, so a whole round may pass without a success.
        if lasting || state.denials >= self.most.saturating_add(DENIALS) {
            self.closed.get_or_init(|| error.clone());
            self.permits.close();
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get().is_some()
    }
}

impl Permit<'_> {
    pub(crate) fn succeeded(self) {
        let mut state = lock(&self.gate.state);
        (state.successes, state.denials) = (state.successes + 1, 0);
        state.proven = state.proven.map(|proven| proven.max(self.level));
        if state.successes >= state.limit + PATIENCE && state.limit < self.gate.most {
            state.limit = state.limit.saturating_add(state.step).min(self.gate.most);
            (state.successes, state.step) = (0, state.step.saturating_mul(2));
            self.gate.permits.add_permits(state.limit.saturating_sub(state.issued));
            state.issued = state.issued.max(state.limit);
        }
    }

    /// Narrows the gate to the requests that are still in flight, if the refusal shows a limit.
    /// Says whether there are any, and so whether the batch's own width may explain it.
    pub(crate) fn refused(self) -> bool {
        let mut state = lock(&self.gate.state);
        state.refused.insert(self.number);
        let among_last = |requests: u64| {
            state.refused.range(self.number.saturating_sub(requests - 1)..=self.number).count()
        };
        let shown = EVIDENCE.iter().any(|(refusals, requests)| among_last(*requests) >= *refusals);
        let others = state.in_flight - 1;
        let narrower =
            if shown { Some(others) } else { state.proven.filter(|proven| self.level > *proven) };
        if let Some(narrower) = narrower {
            (state.limit, state.successes, state.step) = (narrower.clamp(1, state.limit), 0, 1);
            state.proven = Some(state.limit);
            state.issued -= self.gate.permits.forget_permits(state.issued - state.limit);
        }
        if state.refused.len() > 64 {
            state.refused.pop_first();
        }
        others > 0
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.gate.state);
        state.in_flight -= 1;
        if state.issued > state.limit {
            state.issued -= 1;
        } else {
            self.gate.permits.add_permits(1);
        }
    }
}
