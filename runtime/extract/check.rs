//! The caller's own tests of a finished value.

use std::fmt::Display;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::Extractor;
use crate::outcome::Cause;
use crate::outcome::Verdict;
use crate::{ErrorKind, Problem};

/// Why [`Extractor::check_async`] turns a value down.
#[derive(Debug)]
pub struct Reject(Result<String, Cause>);

impl Reject {
    /// The value is wrong. The model is told `message`, and is asked again.
    pub fn ask_again(message: impl Display) -> Self {
        Self(Ok(message.to_string()))
    }

    /// The check could not be made. The extraction ends with [`Aborted`](ErrorKind::Aborted), whose
    /// `source` is `error`. The model never sees it.
    pub fn abort(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(Err(Arc::new(AssertUnwindSafe(error.into()))))
    }
}

pub(super) type Check<T> = Arc<dyn Fn(&T) -> Result<(), String> + Send + Sync>;

/// It holds the value while it waits, so that only an extractor with such a check needs `T: Send`.
pub(super) type AsyncCheck<T> =
    Arc<dyn Fn(Verdict<T>) -> BoxFuture<'static, Verdict<T>> + Send + Sync>;

impl<T> Extractor<T> {
    /// Adds a test of the finished value. Its error goes to the model, which is asked again.
    pub fn check<E: Display>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(Arc::new(move |value| check(value).map_err(|why| why.to_string())));
        self
    }

    /// Adds a test that waits, such as a lookup. It runs once for each value that has passed all
    /// other checks, and its time does not count against the client's `deadline`.
    pub fn check_async<F>(mut self, check: impl Fn(&T) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), Reject>> + Send + 'static,
        T: Send + 'static,
    {
        let (earlier, check) = (self.async_check.take(), Arc::new(check));
        self.async_check = Some(Arc::new(move |mut verdict| {
            let (earlier, check) = (earlier.clone(), check.clone());
            Box::pin(async move {
                if let Some(earlier) = earlier {
                    verdict = earlier(verdict).await;
                }
                let Some(checking) = verdict.value.as_ref().map(&*check) else { return verdict };
                let aborted = || Verdict::failure(ErrorKind::Aborted, "a check aborted");
                match checking.await {
                    Ok(()) => verdict,
                    Err(Reject(Ok(why))) => verdict.and_then(|_| Err(vec![Problem::whole(&why)])),
                    Err(Reject(Err(cause))) => Verdict { cause: Some(cause), ..aborted() },
                }
            })
        }));
        self
    }
}
