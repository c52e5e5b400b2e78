//! Runs the async logic for a caller that has no runtime.
//!
//! One background thread drives sockets and timers for the whole process. The future itself is
//! polled on the caller's thread, so a chat's handler runs there, and may block or extract too.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use tokio::runtime::{Builder, Handle};

use crate::lock::lock;
use crate::outcome::{Error, Result};

/// Polls `future` on this thread until it is ready.
pub(crate) fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = background_runtime().map_err(|error| {
        Error::config(format!("cannot start the thread for blocking calls: {error}"))
    })?;

    // Blocking inside the caller's runtime would hold up its other tasks.
    if Handle::try_current().is_ok_and(|current| current.id() != runtime.id()) {
        return Err(Error::config(
            "a blocking method was called inside a Tokio runtime; await the async one",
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

struct ThreadWaker {
    thread: Thread,
}

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.thread.unpark();
    }
}

/// The runtime of the background thread, which is started on first use. A start that fails is
/// tried again by the next call.
fn background_runtime() -> std::io::Result<Handle> {
    static RUNNING: Mutex<Option<Handle>> = Mutex::new(None);

    let mut running = lock(&RUNNING);
    if let Some(handle) = &*running {
        return Ok(handle.clone());
    }

    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let run_forever = move || runtime.block_on(std::future::pending::<()>());
    thread::Builder::new().name("deepseek-typed".to_owned()).spawn(run_forever)?;

    *running = Some(handle.clone());
    Ok(handle)
}
