//! The one mechanism for bounded concurrency, shared by batches and long documents.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use crate::client::ConcurrencyLimiter;
use crate::outcome::Error;

/// The extractions that have been started and have not ended yet.
///
/// There are two bounds. At most `concurrency` jobs run, which bounds the memory. They share one
/// limiter, which may let fewer than that have a request in flight.
pub(crate) struct RunningJobs<F> {
    jobs: FuturesUnordered<F>,
    concurrency: usize,
    limiter: Arc<ConcurrencyLimiter>,
}

impl<F: Future> RunningJobs<F> {
    /// A `concurrency` of 0 counts as 1.
    pub(crate) fn new(concurrency: usize) -> Self {
        Self {
            jobs: FuturesUnordered::new(),
            concurrency: concurrency.max(1),
            limiter: Arc::new(ConcurrencyLimiter::new(concurrency)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.jobs.len()
    }

    pub(crate) fn has_room(&self) -> bool {
        self.len() < self.concurrency
    }

    /// The failure, such as a bad key, which has shown that every further request would fail.
    pub(crate) fn closed_by(&self) -> Option<&Error> {
        self.limiter.closed_by()
    }

    /// Starts the job that `make_job` makes. It must send its requests through the limiter.
    pub(crate) fn start(&mut self, make_job: impl FnOnce(Arc<ConcurrencyLimiter>) -> F) {
        self.jobs.push(make_job(Arc::clone(&self.limiter)));
    }

    /// The outcome of the next job that ends, or `None` if none is running.
    pub(crate) fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<F::Output>> {
        self.jobs.poll_next_unpin(context)
    }

    /// [`poll_next`](Self::poll_next) as a future.
    #[cfg(feature = "documents")]
    pub(crate) async fn next(&mut self) -> Option<F::Output> {
        self.jobs.next().await
    }
}
