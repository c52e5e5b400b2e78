//! One request over HTTP.

use std::error::Error as _;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION, RETRY_AFTER};
use tokio::runtime::{Handle, Id};
use tokio::time::timeout;

use super::pools::Pools;
use super::{Carried, Sink};
use crate::protocol::hosts::TRACE_HEADERS;
use crate::protocol::{BodyNeeded, Outgoing, RequestFailure, ResponseHead};
use crate::{ErrorKind, outcome::Cause};

/// How long to wait for the end of a body whose reply is whole, so as to keep the connection.
const LINGER: Duration = Duration::from_millis(50);
const STALLED: &str = "the reply was silent for the client's `stall_timeout`";

pub(crate) struct Http {
    pub pools: Pools,
    pub headers: HeaderMap,
    pub stall_timeout: Duration,
}

impl Http {
    pub(super) async fn send(&self, what: Outgoing<'_>, time: Duration, sink: Sink<'_>) -> Carried {
        let why = "this future needs a Tokio runtime; without one, use the feature `blocking`";
        let runtime =
            Handle::try_current().map_err(|_| RequestFailure::new(ErrorKind::Config, why, ""))?;
        // A queued request gets keep-alive lines and is never idle, so only a deadline ends it.
        let carried = timeout(time, self.carry(runtime.id(), what, sink)).await;
        carried.map_err(|_| late("no reply within the client's `deadline`"))?
    }

    async fn carry(
        &self,
        runtime: Id,
        what: Outgoing<'_>,
        sink: Sink<'_>,
    ) -> Result<(), RequestFailure> {
        let (pool, Outgoing { url, body, upload, .. }) = (self.pools.of(runtime)?, what);
        let broken = |why: reqwest::Error| {
            let kind = if why.is_timeout() { ErrorKind::Timeout } else { ErrorKind::Transport };
            let what = format!("the connection to {} failed", url.origin().ascii_serialization());
            failure(kind, what, why)
        };
        let mut headers = self.headers.clone();
        upload.and_then(|kind| headers.insert(CONTENT_TYPE, kind.parse().ok()?));
        let request = pool.post(url.clone()).headers(headers).body(body);
        let mut response = request.send().await.map_err(broken)?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let trace_id = TRACE_HEADERS.iter().copied().find_map(header);
        let head = ResponseHead {
            status: response.status().as_u16(),
            trace_id: trace_id.map(str::to_owned),
            retry_after: header(RETRY_AFTER.as_str()).and_then(retry_after),
            location: header(LOCATION.as_str()).map(str::to_owned),
        };
        let mut wanted = sink(Some(head), &[])?;
        loop {
            let patience = if wanted == BodyNeeded::Nothing { LINGER } else { self.stall_timeout };
            match (timeout(patience, response.chunk()).await, wanted) {
                (Ok(Ok(Some(bytes))), BodyNeeded::All | BodyNeeded::Optional) => {
                    wanted = sink(None, &bytes)?
                }
                (Ok(Err(why)), BodyNeeded::All) => return Err(broken(why)),
                (Err(_), BodyNeeded::All) => return Err(late(STALLED)),
                _ => return Ok(()),
            }
        }
    }
}

fn late(what: &str) -> RequestFailure {
    RequestFailure::new(ErrorKind::Timeout, what, "")
}

fn retry_after(value: &str) -> Option<Duration> {
    let Ok(date) = httpdate::parse_http_date(value) else {
        return Duration::try_from_secs_f64(value.trim().parse().ok()?).ok();
    };
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

/// A fault with an error and its sources, but without the URL, which may hold a secret.
pub(super) fn failure(kind: ErrorKind, what: String, error: reqwest::Error) -> RequestFailure {
    let error = error.without_url();
    let sources = std::iter::successors(error.source(), |source| (*source).source());
    let words = sources.fold(error.to_string(), |words, source| format!("{words}: {source}"));
    let cause: Cause = Arc::new(AssertUnwindSafe(Box::new(error)));
    RequestFailure { cause: Some(cause), ..RequestFailure::new(kind, what, &words) }
}
