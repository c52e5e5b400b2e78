//! Sends one request over HTTP, and reads as much of the response as is needed.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Response, Url};
use tokio::runtime::Handle;
use tokio::time::timeout;

use super::failure::from_reqwest;
use super::pools::Pools;
use crate::client::credentials::public_origin;
use crate::client::deadline::Deadline;
use crate::client::incoming::Incoming;
use crate::outcome::ErrorKind;
use crate::protocol::hosts::TRACE_HEADERS;
use crate::protocol::{BodyNeeded, RequestFailure, ResponseHead};

/// How long to wait for the end of a body whose reply is already whole. A connection can be used
/// again only if its body was read to the end.
const LINGER: Duration = Duration::from_millis(50);

/// A `POST`, ready to be sent.
pub(crate) struct HttpRequest<'a> {
    pub url: &'a Url,
    pub body: Vec<u8>,
    /// The media type of a body that is not JSON. The response to it is not read as a chat reply.
    pub upload_type: Option<String>,
}

pub(crate) struct Http {
    pub pools: Pools,
    pub headers: HeaderMap,
    pub stall_timeout: Duration,
    pub deadline: Deadline,
}

impl Http {
    pub(super) async fn send(
        &self,
        request: HttpRequest<'_>,
        mut time_left: Duration,
        incoming: &mut Incoming<'_>,
    ) -> Result<(), RequestFailure> {
        let Ok(runtime) = Handle::try_current() else {
            let summary =
                "this future needs a Tokio runtime; without one, use the feature `blocking`";
            return Err(RequestFailure::new(ErrorKind::Config, summary, ""));
        };
        let pool = self.pools.for_runtime(runtime.id())?;

        // DeepSeek sends keep-alive lines while it queues a request. The connection is then never
        // idle, so only the deadline ends the wait.
        let has_written = AtomicBool::new(false);
        let mut exchange = pin!(self.exchange(&pool, request, incoming, &has_written));
        loop {
            if let Ok(outcome) = timeout(time_left, &mut exchange).await {
                return outcome;
            }
            if self.deadline != Deadline::Default || !has_written.swap(false, Ordering::Relaxed) {
                return Err(timed_out("no reply within the client's `deadline`"));
            }
            time_left = self.stall_timeout;
        }
    }

    /// Sets `has_written` whenever more of a streamed reply arrives.
    async fn exchange(
        &self,
        pool: &reqwest::Client,
        request: HttpRequest<'_>,
        incoming: &mut Incoming<'_>,
        has_written: &AtomicBool,
    ) -> Result<(), RequestFailure> {
        let url = request.url;
        let mut headers = self.headers.clone();
        if let Some(Ok(media_type)) = request.upload_type.map(HeaderValue::try_from) {
            headers.insert(CONTENT_TYPE, media_type);
        }

        let sending = pool.post(url.clone()).headers(headers).body(request.body).send();
        let mut response = sending.await.map_err(|error| connection_failed(url, error))?;

        let mut needed = incoming.take_head(read_head(&response))?;
        while needed != BodyNeeded::Nothing {
            let failure = match timeout(self.stall_timeout, response.chunk()).await {
                Ok(Ok(Some(bytes))) => {
                    let pieces_before = incoming.pieces();
                    needed = incoming.take_bytes(&bytes)?;
                    has_written.fetch_or(incoming.pieces() > pieces_before, Ordering::Relaxed);
                    continue;
                }
                Ok(Ok(None)) => return Ok(()),
                Ok(Err(error)) => connection_failed(url, error),
                Err(_) => timed_out("the reply was silent for the client's `stall_timeout`"),
            };
            // If the outcome is already known, it stands although the rest is lost.
            return if needed == BodyNeeded::All { Err(failure) } else { Ok(()) };
        }

        timeout(LINGER, response.chunk()).await.ok();
        Ok(())
    }
}

fn read_head(response: &Response) -> ResponseHead {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    ResponseHead {
        status: response.status().as_u16(),
        trace_id: TRACE_HEADERS.iter().copied().find_map(header).map(str::to_owned),
        retry_after: header(RETRY_AFTER.as_str()).and_then(parse_retry_after),
        location: header(LOCATION.as_str()).map(str::to_owned),
    }
}

/// Reads a `Retry-After` header, which is a date or a number of seconds.
fn parse_retry_after(value: &str) -> Option<Duration> {
    if let Ok(date) = httpdate::parse_http_date(value) {
        return Some(date.duration_since(SystemTime::now()).unwrap_or_default());
    }
    let seconds = value.trim().parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

fn timed_out(summary: &str) -> RequestFailure {
    RequestFailure::new(ErrorKind::Timeout, summary, "")
}

fn connection_failed(url: &Url, error: reqwest::Error) -> RequestFailure {
    let kind = if error.is_timeout() { ErrorKind::Timeout } else { ErrorKind::Transport };
    let summary = format!("the connection to {} failed", public_origin(url));
    let is_unsent = error.is_connect();
    RequestFailure { is_unsent, ..from_reqwest(kind, &summary, error) }
}
