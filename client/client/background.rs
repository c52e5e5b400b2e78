//! Runs work that must go on while its caller does not poll it.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::{panic, thread};

use deepseek_typed_runtime::lock;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::runtime::{Builder, Handle, RuntimeFlavor};
use tokio::task::{JoinHandle, coop};

use crate::outcome::{Error, Result};

/// The type of [`run_in_task`]. A client has the pointer only if it has a budget, and the functions
/// here are `#[inline]`. So other programs neither compile nor link the task and the thread.
pub(super) type RunInTask = fn(Work) -> BoxFuture<'static, Result<()>>;

type Work = BoxFuture<'static, ()>;

/// Runs `work` in a task of its own. Dropping the returned future drops `work` there and then.
#[inline]
pub(super) fn run_in_task(work: Work) -> BoxFuture<'static, Result<()>> {
    // A subscriber may be set for the caller's thread alone.
    #[cfg(feature = "tracing")]
    let work = tracing::instrument::WithSubscriber::with_current_subscriber(work).boxed();
    Box::pin(start_and_wait(work))
}

async fn start_and_wait(mut work: Work) -> Result<()> {
    let runtime = runtime_that_never_idles()?;
    if start_on(&runtime, &mut work).is_ready() {
        return Ok(());
    }

    let slot = Arc::new(Mutex::new(Some(work)));
    let tasks_share = SharedWork { slot: Arc::clone(&slot) };
    let handle = runtime.spawn(poll_fn(move |context| tasks_share.poll(context)));
    let mut task = OwnedTask { handle, _work: SharedWork { slot } };

    (&mut task.handle).await.map_err(|error| match error.try_into_panic() {
        Ok(payload) => panic::resume_unwind(payload),
        Err(_) => shut_down(),
    })
}

fn shut_down() -> Error {
    Error::config("the Tokio runtime that sent the request has shut down")
}

/// Takes `work` as far as it goes without waiting, on the caller's thread. So requests queue in the
/// order of their calls, and a mock answers in that order too.
#[inline]
fn start_on(runtime: &Handle, work: &mut Work) -> Poll<()> {
    let _entered = runtime.enter();
    Pin::new(&mut coop::unconstrained(work)).poll(&mut Context::from_waker(Waker::noop()))
}

/// Work that a task and its owner both hold. It is dropped as soon as either lets go.
///
/// To abort the task is not enough, since Tokio drops its future later. A request that is cancelled
/// must be in `Client::spent`, and in its chat's usage, by the time that `drop` returns.
struct SharedWork {
    slot: Arc<Mutex<Option<Work>>>,
}

impl SharedWork {
    fn poll(&self, context: &mut Context<'_>) -> Poll<()> {
        match &mut *lock(&self.slot) {
            Some(work) => work.poll_unpin(context),
            // The owner has let go, and has aborted the task.
            None => Poll::Pending,
        }
    }
}

impl Drop for SharedWork {
    fn drop(&mut self) {
        *lock(&self.slot) = None;
    }
}

/// A task that ends when it is dropped.
struct OwnedTask {
    handle: JoinHandle<()>,
    _work: SharedWork,
}

impl Drop for OwnedTask {
    fn drop(&mut self) {
        self.handle.abort();
    }
}

/// The caller's runtime if that has threads of its own, and otherwise ours. A current-thread
/// runtime stands still between two calls of its `block_on`.
#[inline]
fn runtime_that_never_idles() -> Result<Handle> {
    match Handle::try_current() {
        Ok(current) if current.runtime_flavor() == RuntimeFlavor::MultiThread => Ok(current),
        _ => background_runtime(),
    }
}

/// The runtime of the one background thread, which is started on first use. A start that fails is
/// tried again by the next call.
#[inline]
pub(super) fn background_runtime() -> Result<Handle> {
    static RUNNING: Mutex<Option<Handle>> = Mutex::new(None);

    let mut running = lock(&RUNNING);
    if let Some(handle) = &*running {
        return Ok(handle.clone());
    }
    let handle = start_thread().map_err(|error| {
        Error::config(format!("cannot start the thread for blocking calls and budgets: {error}"))
    })?;
    *running = Some(handle.clone());
    Ok(handle)
}

#[inline]
fn start_thread() -> std::io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let run_forever = move || runtime.block_on(std::future::pending::<()>());
    thread::Builder::new().name("deepseek-typed".to_owned()).spawn(run_forever)?;
    Ok(handle)
}
