//! Finds out how many requests the server takes at once. A 429 is the only sign that it gives.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use tokio::sync::Semaphore;

use crate::Error;

/// Successes beyond one full round that pass before the gate tries a wider limit.
const PATIENCE: usize = 5;

pub(crate) struct Gate {
    permits: Semaphore,
    state: Mutex<State>,
    most: usize,
    /// The error that no later request could avoid.
    closed: OnceLock<Error>,
}

struct State {
    limit: usize,
    /// The permits that exist; above `limit` until enough have come back.
    issued: usize,
    in_flight: usize,
    successes: usize,
    /// The next widening, which doubles for as long as none is refused.
    step: usize,
}

/// The right to have one request in flight.
pub(crate) struct Pass<'a>(&'a Gate);

impl Gate {
    pub(crate) fn new(most: usize) -> Self {
        let most = most.clamp(1, Semaphore::MAX_PERMITS);
        let state = State { limit: most, issued: most, in_flight: 0, successes: 0, step: 1 };
        Self {
            permits: Semaphore::new(most),
            state: Mutex::new(state),
            most,
            closed: OnceLock::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn enter(&self) -> Result<Pass<'_>, Error> {
        if let Ok(permit) = self.permits.acquire().await {
            permit.forget();
        }
        if let Some(error) = self.closed.get() {
            return Err(error.clone());
        }
        self.state().in_flight += 1;
        Ok(Pass(self))
    }

    /// Fails every request that has not been sent yet with `error`.
    pub(crate) fn close(&self, error: &Error) {
        self.closed.get_or_init(|| error.clone());
        self.permits.close();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get().is_some()
    }
}

impl Pass<'_> {
    pub(crate) fn succeeded(self) {
        let mut state = self.0.state();
        state.successes += 1;
        if state.successes >= state.limit + PATIENCE && state.limit < self.0.most {
            state.limit = (state.limit + state.step).min(self.0.most);
            (state.successes, state.step) = (0, state.step * 2);
            self.0.permits.add_permits(state.limit.saturating_sub(state.issued));
            state.issued = state.issued.max(state.limit);
        }
    }

    /// Narrows the gate to the requests that are still in flight, and says whether there are any.
    /// If so, the batch's own width explains the refusal.
    pub(crate) fn refused(self) -> bool {
        let mut state = self.0.state();
        let others = state.in_flight - 1;
        (state.limit, state.successes, state.step) = (others.clamp(1, state.limit), 0, 1);
        state.issued -= self.0.permits.forget_permits(state.issued - state.limit);
        others > 0
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.in_flight -= 1;
        if state.issued > state.limit {
            state.issued -= 1;
        } else {
            self.0.permits.add_permits(1);
        }
    }
}
