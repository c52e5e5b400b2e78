//! One request over HTTP.

use std::error::Error as _;
use std::time::{Duration, SystemTime};

use reqwest::Url;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use tokio::time::{Instant, timeout};

use super::Errand;
use crate::attempt::excerpt;
use crate::wire::{Delta, Fault, Receiver, Reply};
use crate::{Api, ErrorKind};

/// How long to wait for the end of a body whose reply is whole, so as to keep the connection.
const LINGER: Duration = Duration::from_millis(50);

pub(super) struct Http {
    pub pool: reqwest::Client,
    pub headers: HeaderMap,
    pub stall_timeout: Duration,
}

impl Http {
    pub(super) async fn exchange(
        &self,
        url: &Url,
        body: Vec<u8>,
        api: Api,
        errand: &mut Errand,
        emit: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, Fault> {
        if tokio::runtime::Handle::try_current().is_err() {
            let what = "this future needs a Tokio runtime; without one, use the feature `blocking`";
            return Err(Fault::new(ErrorKind::Config, what, ""));
        }
        let start = Instant::now();
        errand.trace_id = None;
        // A queued request gets keep-alive lines and is never idle, so only a deadline ends it.
        let outcome =
            timeout(errand.time_left, self.send(url, body, api, &mut errand.trace_id, emit)).await;
        errand.time_left = errand.time_left.saturating_sub(start.elapsed());
        outcome.unwrap_or_else(|_| {
            errand.time_left = Duration::ZERO;
            Err(Fault::new(ErrorKind::Timeout, "no reply within the client's `deadline`", ""))
        })
    }

    async fn send(
        &self,
        url: &Url,
        body: Vec<u8>,
        api: Api,
        trace_id: &mut Option<String>,
        emit: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, Fault> {
        let broken = |why: reqwest::Error| {
            let kind = if why.is_timeout() { ErrorKind::Timeout } else { ErrorKind::Transport };
            Fault::new(
                kind,
                format!("the connection to {} failed", url.origin().ascii_serialization()),
                &causes(why),
            )
        };
        let request = self.pool.post(url.clone()).headers(self.headers.clone()).body(body);
        let mut response = request.send().await.map_err(broken)?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        *trace_id = ["x-ds-trace-id", "x-request-id", "x-generation-id"]
            .into_iter()
            .find_map(header)
            .map(|id| excerpt(id, 128));
        let retry_after = header(RETRY_AFTER.as_str()).and_then(retry_after);

        let refused = !response.status().is_success();
        let mut receiver = Receiver::new(api, response.status().as_u16());
        let read = async {
            loop {
                let chunk = match receiver.is_streaming() {
                    true => timeout(self.stall_timeout, response.chunk())
                        .await
                        .map_err(|_| stalled())?,
                    false => response.chunk().await,
                };
                match chunk {
                    Ok(Some(bytes)) if receiver.feed(&bytes, emit)? => {}
                    Ok(Some(_)) => {
                        let _ = timeout(LINGER, response.chunk()).await;
                        break;
                    }
                    // The status says more than the loss of the body that explains it.
                    Err(why) if !refused => return Err(broken(why)),
                    Ok(None) | Err(_) => break,
                }
            }
            receiver.finish(emit)
        };
        read.await.map_err(|mut fault| {
            fault.retry_after = retry_after;
            fault
        })
    }
}

fn stalled() -> Fault {
    Fault::new(ErrorKind::Timeout, "the stream was silent for the client's `stall_timeout`", "")
}

fn retry_after(value: &str) -> Option<Duration> {
    match value.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        ),
    }
}

/// An error and its sources, without the URL, which may hold a secret.
pub(super) fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let sources = std::iter::successors(error.source(), |source| (*source).source());
    sources.fold(error.to_string(), |words, source| format!("{words}: {source}"))
}
