//! Runs the async logic for a caller that has no runtime.
//!
//! One background thread drives sockets and timers for the whole process. The future itself is
//! polled on the caller's thread, so a chat's handler runs there, and may block or extract too.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use tokio::runtime::{Builder, Handle};

use crate::Error;
use crate::lock::lock;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Starts the runtime if it is not running. A start that fails is tried again by the next call.
fn runtime() -> std::io::Result<Handle> {
    static RUNNING: Mutex<Option<Handle>> = Mutex::new(None);
    let mut running = lock(&RUNNING);
    if let Some(handle) = &*running {
        return Ok(handle.clone());
    }
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let drive = move || runtime.block_on(std::future::pending::<()>());
    thread::Builder::new().name("deepseek-typed".to_owned()).spawn(drive)?;
    Ok(running.insert(handle).clone())
}

pub(crate) fn block_on<T>(future: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let failed = |why| Error::config(format!("cannot start the thread for blocking calls: {why}"));
    let runtime = runtime().map_err(failed)?;
    // Blocking here would hold up every other task of that runtime.
    if Handle::try_current().is_ok_and(|current| current.id() != runtime.id()) {
        let why = "a blocking method was called inside a Tokio runtime; await the async one";
        return Err(Error::config(why));
    }
    let _context = runtime.enter();
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => thread::park(),
        }
    }
}
