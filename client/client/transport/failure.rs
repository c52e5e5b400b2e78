//! Turns an error of reqwest's into a failure of ours.

use std::error::Error as _;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::outcome::ErrorKind;
use crate::protocol::RequestFailure;

/// A failure whose detail is `error` with all its sources. The URL is left out, as it may hold a
/// secret.
pub(super) fn from_reqwest(
    kind: ErrorKind,
    summary: &str,
    error: reqwest::Error,
) -> RequestFailure {
    let error = error.without_url();
    let mut detail = error.to_string();
    let mut next_source = error.source();
    while let Some(source) = next_source {
        detail += &format!(": {source}");
        next_source = source.source();
    }

    let mut failure = RequestFailure::new(kind, summary, &detail);
    failure.cause = Some(Arc::new(AssertUnwindSafe(Box::new(error))));
    failure
}
