//! The one retry loop: it sends a request until it is answered, within the client's deadline.
//!
//! What is sent, and what a response means, is up to an [`Operation`]: asking a model, or OCR.

use std::sync::Arc;
use std::time::Duration;

use super::backoff::RetryState;
#[cfg(feature = "cache")]
use super::cache::CacheKey;
use super::endpoint::Endpoint;
use super::events::{EventQueue, Signal};
use super::flight::Flight;
use super::handle::Client;
use super::limiter::ConcurrencyLimiter;
use super::meter::LostUsage;
use super::received::Received;
use super::spending::Estimate;
use super::trace::TraceSpan;
use super::transport::HttpRequest;
use crate::outcome::{Error, ErrorKind, Result};
use crate::protocol::RequestFailure;
use crate::session::Delivery;

const PAYMENT_REQUIRED: u16 = 402;

/// A request that may have to be sent more than once.
pub(crate) trait Operation {
    type Output;

    /// The model that is asked, for traces and for advice in errors.
    fn model(&self) -> &str;

    /// The request to send now.
    fn request<'e>(&mut self, endpoint: &'e Endpoint) -> Result<HttpRequest<'e>>;

    /// The tokens that `request` may use. `None` for a service that bills in another unit.
    fn estimate(&self, _request: &HttpRequest) -> Option<Estimate> {
        None
    }

    /// Whether the request asks for its reply as a stream.
    fn is_streamed(&self) -> bool {
        false
    }

    /// Reads a successful response, which may still turn out to be a failure.
    fn read(&mut self, received: Received) -> Result<Self::Output, RequestFailure>;

    /// Says what to do about `failure`, which it may classify anew. An error ends the operation.
    fn recover(&mut self, failure: &mut RequestFailure) -> Result<Recovery>;
}

/// What to do after a failure.
pub(crate) enum Recovery {
    /// The request has been changed to avoid the failure. Send it at once; that is no retry.
    SendChanged,
    /// Retry after a wait, if the failure is transient and retries and time are left.
    Retry,
    /// Report the failure, even if it is transient.
    #[cfg(feature = "documents")]
    GiveUp,
}

/// Sends the requests of one extraction, one turn of a chat, or one OCR.
pub(crate) struct Sender {
    pub(super) client: Client,
    /// The parent of each request's span.
    pub(super) span: Arc<TraceSpan>,
    /// Set if the caller watches a stream.
    pub events: Option<EventQueue>,
    /// Set in a batch, and for the chunks of a long text.
    pub limiter: Option<Arc<ConcurrencyLimiter>>,
    /// Set in a chat, which counts even the requests that gave no reply.
    pub lost_usage: Option<LostUsage>,
    /// Where the reply to the next request is stored if the caller is dropped before it sees it.
    #[cfg(feature = "cache")]
    pub(super) cache_key: Option<CacheKey>,
    /// Only requests and waits use it up, so the caller's own checks and tools do not.
    time_left: Duration,
    /// The server's id of the latest request.
    pub(super) trace_id: Option<String>,
}

impl Sender {
    pub(crate) fn new(client: Client, span: TraceSpan) -> Self {
        let time_left = client.shared.deadline.duration();
        Self {
            client,
            span: Arc::new(span),
            events: None,
            limiter: None,
            lost_usage: None,
            #[cfg(feature = "cache")]
            cache_key: None,
            time_left,
            trace_id: None,
        }
    }

    /// Allows the whole deadline again.
    pub(super) fn restart_clock(&mut self) {
        self.time_left = self.client.shared.deadline.duration();
    }

    /// Tells the stream, if there is one.
    pub(crate) fn signal(&self, signal: impl FnOnce() -> Signal) {
        if let Some(events) = &self.events {
            events.push(signal());
        }
    }

    /// Makes `error` the outcome of this sender's work: it gets the trace id, and marks the span.
    pub(crate) fn conclude(&mut self, error: Error) -> Error {
        self.span.failed(error.kind());
        error.with_trace_id(self.trace_id.take())
    }

    /// Sends the operation's request until it is answered, or until no retry could help.
    pub(crate) async fn send<O: Operation>(&mut self, operation: &mut O) -> Result<O::Output> {
        let mut state = RetryState::default();
        loop {
            let sent = self.send_once(operation, &mut state).await?;
            let mut failure = match sent.and_then(|received| operation.read(received)) {
                Ok(output) => return Ok(output),
                Err(failure) => failure,
            };
            self.client.shared.secrets.redact(&mut failure.detail);

            let wait = match operation.recover(&mut failure)? {
                Recovery::SendChanged => {
                    self.announce_resend(&failure, Duration::ZERO);
                    continue;
                }
                Recovery::Retry => state.wait(&failure, self.client.shared.max_retries),
                #[cfg(feature = "documents")]
                Recovery::GiveUp => None,
            };
            let Some(wait) = wait else {
                return Err(self.give_up(failure, operation.model(), state));
            };
            if wait >= self.time_left {
                let failure = self.out_of_time(failure);
                return Err(self.give_up(failure, operation.model(), state));
            }

            state.count_retry();
            self.announce_resend(&failure, wait);
            self.time_left -= wait;
            self.client.shared.transport.wait(wait).await;
        }
    }

    /// Sends the request once. The outer error means that it could not be sent at all.
    async fn send_once(
        &mut self,
        operation: &mut impl Operation,
        state: &mut RetryState,
    ) -> Result<Result<Received, RequestFailure>> {
        let request = operation.request(&self.client.shared.endpoint)?;
        let flight = Flight {
            client: self.client.clone(),
            estimate: operation.estimate(&request),
            url: request.url.clone(),
            body: request.body,
            upload_type: request.upload_type,
            model: operation.model().to_owned(),
            is_streamed: operation.is_streamed(),
            time_left: self.time_left,
            parent_span: Arc::clone(&self.span),
            events: self.events.clone(),
            limiter: self.limiter.clone(),
            lost_usage: self.lost_usage.clone(),
            #[cfg(feature = "cache")]
            cache_key: self.cache_key.clone(),
        };
        let landing = flight.run().await?;

        let delivery = Delivery {
            latency: landing.latency,
            resends: state.sends,
            trace_id: landing.trace_id.clone(),
            cached: false,
        };
        self.trace_id = landing.trace_id;
        self.time_left = self.time_left.saturating_sub(landing.time_used);
        state.sends = state.sends.saturating_add(1);
        state.crowded_out = landing.crowded_out;

        Ok(landing.outcome.map(|reply| Received {
            reply,
            delivery,
            #[cfg(feature = "cache")]
            body: landing.body,
        }))
    }

    fn announce_resend(&self, failure: &RequestFailure, wait: Duration) {
        self.span.resending(failure, wait);
        self.signal(|| Signal::Discarded(failure.to_string()));
    }

    /// The failure to report when the wait for a retry would pass the deadline. If the server
    /// itself asked for that long, its own error says more than a timeout does.
    fn out_of_time(&self, failure: RequestFailure) -> RequestFailure {
        let asked_for = failure.retry_after.unwrap_or_default();
        if asked_for < self.time_left { failure.past_deadline() } else { failure }
    }

    /// The error for the caller. If the rest of a batch would fail alike, its limiter is told.
    fn give_up(&self, failure: RequestFailure, model: &str, state: RetryState) -> Error {
        let is_lasting = failure.is_lasting();
        let retry_after = failure.retry_after;
        let error = failure.into_error(model, state.sends).with_retry_after(retry_after);

        if let Some(limiter) = &self.limiter {
            if is_lasting {
                limiter.close(&error);
            } else if error.kind() == ErrorKind::Auth || error.status() == Some(PAYMENT_REQUIRED) {
                limiter.count_denial(&error);
            }
        }
        error
    }
}
