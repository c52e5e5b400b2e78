//! Runs the async logic for a caller that has no runtime.
//!
//! One background thread drives sockets and timers for the whole process. The future itself is
//! polled on the caller's thread, so a chat's handler runs there, and may block or extract too.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use tokio::runtime::Handle;
use tokio::task::coop;

use super::background::background_runtime;
use crate::outcome::{Error, Result};

/// Polls `future` on this thread until it is ready.
pub(crate) fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = background_runtime()?;

    // To block an async task of the caller's would hold up the other tasks on its thread.
    let is_in_callers_runtime =
        Handle::try_current().is_ok_and(|current| current.id() != runtime.id());
    if is_in_callers_runtime && is_in_async_task() {
        return Err(Error::config(
            "a blocking method was called in an async task inside a Tokio runtime; await the async \
             one, or call it in `spawn_blocking`",
        ));
    }

    let _entered = runtime.enter();
    let waker = Waker::from(Arc::new(ThreadWaker { thread: thread::current() }));
    let mut context = Context::from_waker(&waker);
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut context) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => thread::park(),
        }
    }
}

/// Whether this thread is running an async task of Tokio's, and not a closure of `spawn_blocking`
/// or `block_in_place`.
///
/// Tokio has no function for that. But it gives an async task a small budget of operations before
/// it must yield, and gives blocking code none. So this tries to use the budget up.
fn is_in_async_task() -> bool {
    /// Several times Tokio's budget, which is 128.
    const TRIES: usize = 1024;

    let mut context = Context::from_waker(Waker::noop());
    // Dropping this guard puts the budget back as it was.
    let Poll::Ready(_restore_budget) = coop::poll_proceed(&mut context) else {
        return true;
    };
    for _ in 0..TRIES {
        match coop::poll_proceed(&mut context) {
            Poll::Ready(operation) => operation.made_progress(),
            Poll::Pending => return true,
        }
    }
    false
}

struct ThreadWaker {
    thread: Thread,
}

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.thread.unpark();
    }
}
