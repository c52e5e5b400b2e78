//! The caller's checks that wait, such as a lookup in a database.
//!
//! They run after the decoder and the plain checks have accepted a value, one after another, until
//! one rejects it.

use std::fmt::Display;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use deepseek_typed_runtime::Problem;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::client::AsyncCheck;
use crate::outcome::{Cause, ErrorKind, FatalError, Verdict};
use crate::session::Answer;

/// Why a check of [`Extractor::check_async`](crate::Extractor::check_async) does not pass a value.
///
/// ```
/// use deepseek_typed::testing::Mock;
/// use deepseek_typed::{ErrorKind, Reject};
///
/// # #[tokio::main] async fn main() {
/// let client = Mock::new().reply(r#"{"value": 7}"#).reply(r#"{"value": 8}"#).client();
/// let extractor = client.extractor::<u8>().check_async(|&id| async move {
///     match id {
///         7 => Err(Reject::ask_again("there is no order 7")),
///         _ => Err(Reject::abort("the database is down")),
///     }
/// });
///
/// let error = extractor.extract("Where is my order?").await.unwrap_err();
/// assert_eq!(error.attempts()[0].problems[0].message, "there is no order 7");
/// assert_eq!(error.kind(), ErrorKind::Aborted);
/// # }
/// ```
#[derive(Debug)]
pub struct Reject {
    reason: RejectReason,
}

#[derive(Debug)]
enum RejectReason {
    /// The value is wrong, and the model is told so in these words.
    WrongValue(String),
    /// The check itself has failed.
    CheckFailed(Cause),
}

impl Reject {
    /// The value is wrong. The model is told `message`, and is asked again.
    pub fn ask_again(message: impl Display) -> Self {
        Self { reason: RejectReason::WrongValue(message.to_string()) }
    }

    /// The check could not be made. The extraction ends with [`Aborted`](ErrorKind::Aborted), whose
    /// `source` is `error`. The model never sees it.
    pub fn abort(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let cause = Arc::new(AssertUnwindSafe(error.into()));
        Self { reason: RejectReason::CheckFailed(cause) }
    }

    /// Turns a verdict that had accepted a value into this rejection.
    fn overrule<V>(self, accepted: Verdict<V>) -> Verdict<V> {
        match self.reason {
            RejectReason::WrongValue(message) => accepted.check(|_| vec![Problem::whole(&message)]),
            RejectReason::CheckFailed(cause) => {
                let fatal = FatalError { kind: ErrorKind::Aborted, cause: Some(cause) };
                Verdict::fail(fatal, "a check aborted")
            }
        }
    }
}

/// One of the caller's checks, with the type of its future erased.
type BoxedCheck<T> = Arc<dyn Fn(&T) -> BoxFuture<'static, Result<(), Reject>> + Send + Sync>;

/// The future of a verdict that is being checked.
type Checking<T> = BoxFuture<'static, Verdict<Answer<T>>>;

/// Starts to run checks on a verdict.
type Runner<T> = fn(Vec<BoxedCheck<T>>, Verdict<Answer<T>>) -> Checking<T>;

/// The async checks of one extractor, in order.
pub(super) struct AsyncChecks<T> {
    checks: Vec<BoxedCheck<T>>,
    /// Always [`run_all`], which needs `T: Send`. That bound is known where a check is added, but
    /// not where an extraction runs, so the function is kept here.
    run: Runner<T>,
}

impl<T: Send + 'static> AsyncChecks<T> {
    pub(super) fn new() -> Self {
        Self { checks: Vec::new(), run: |checks, verdict| run_all(checks, verdict).boxed() }
    }

    pub(super) fn push<F>(&mut self, check: impl Fn(&T) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<(), Reject>> + Send + 'static,
    {
        self.checks.push(Arc::new(move |value| check(value).boxed()));
    }
}

impl<T> AsyncCheck<Answer<T>> for AsyncChecks<T> {
    fn check(&self, verdict: Verdict<Answer<T>>) -> Checking<T> {
        (self.run)(self.checks.clone(), verdict)
    }
}

impl<T> Clone for AsyncChecks<T> {
    fn clone(&self) -> Self {
        Self { checks: self.checks.clone(), run: self.run }
    }
}

async fn run_all<T>(checks: Vec<BoxedCheck<T>>, verdict: Verdict<Answer<T>>) -> Verdict<Answer<T>> {
    for check in checks {
        let checking = match &verdict.value {
            Some(answer) if !answer.notes.skips_checks => check(&answer.value),
            _ => break,
        };
        if let Err(reject) = checking.await {
            return reject.overrule(verdict);
        }
    }
    verdict
}
