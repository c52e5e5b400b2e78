//! The one retry loop: it sends a request until it is answered, within the client's deadline.
//!
//! What is sent, and what a response means, is up to an [`Operation`]: asking a model, or OCR.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::backoff::RetryState;
use super::endpoint::Endpoint;
use super::events::{EventQueue, Signal};
use super::handle::Client;
use super::incoming::Incoming;
use super::limiter::{ConcurrencyLimiter, Permit};
use super::meter::{LostUsage, Meter};
use super::spending::{Account, Charge, Lane};
use super::trace::TraceSpan;
use super::transport::HttpRequest;
use crate::outcome::{Error, ErrorKind, FinishReason, Result, Usage, excerpt};
use crate::protocol::{Reply, RequestFailure};
use crate::session::{Delivery, Secrets};

const MAX_TRACE_ID_LENGTH: usize = 128;
const PAYMENT_REQUIRED: u16 = 402;

/// A request that may have to be sent more than once.
pub(crate) trait Operation {
    type Output;

    /// The model that is asked, for traces and for advice in errors.
    fn model(&self) -> &str;

    /// The request to send now.
    fn request<'e>(&mut self, endpoint: &'e Endpoint) -> Result<HttpRequest<'e>>;

    /// The most tokens that `request` should use. `None` for a service that bills in another unit.
    fn worst_case(&self, _request: &HttpRequest) -> Option<Usage> {
        None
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

/// A response that holds a reply.
pub(crate) struct Received {
    pub reply: Reply,
    pub delivery: Delivery,
    /// The body as it came, if the client has a cache to store it in.
    #[cfg(feature = "cache")]
    pub body: Option<Vec<u8>>,
}

/// Sends the requests of one extraction, one turn of a chat, or one OCR.
pub(crate) struct Sender {
    pub(super) client: Client,
    /// The parent of each request's span.
    pub(super) span: TraceSpan,
    /// Set if the caller watches a stream.
    pub events: Option<EventQueue>,
    /// Set in a batch, and for the chunks of a long text.
    pub limiter: Option<Arc<ConcurrencyLimiter>>,
    /// Set in a batch, whose requests wait for the budget apart from all others.
    pub batch_lane: Option<Arc<Lane>>,
    /// Set in a chat, which counts even the requests that gave no reply.
    pub lost_usage: Option<LostUsage>,
    /// Only requests and waits use it up, so the caller's own checks and tools do not.
    time_left: Duration,
    /// The server's id of the latest request.
    pub(super) trace_id: Option<String>,
}

impl Sender {
    pub(crate) fn new(client: Client, span: TraceSpan) -> Self {
        let time_left = client.shared.deadline;
        Self {
            client,
            span,
            events: None,
            limiter: None,
            batch_lane: None,
            lost_usage: None,
            time_left,
            trace_id: None,
        }
    }

    /// Allows the whole deadline again.
    pub(super) fn restart_clock(&mut self) {
        self.time_left = self.client.shared.deadline;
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
        let shared = &*self.client.shared;
        let request = operation.request(&shared.endpoint)?;
        let worst_case = operation.worst_case(&request);
        let lane = match &self.batch_lane {
            Some(lane) => lane,
            None if self.events.is_some() => &shared.account.stream_lane,
            None => &shared.account.awaited_lane,
        };
        let charge = wait_for_budget(
            &shared.account,
            lane,
            worst_case.unwrap_or_default(),
            self.limiter.as_deref(),
        )
        .await?;
        let permit = match &self.limiter {
            Some(limiter) => Some(limiter.acquire().await?),
            None => None,
        };

        let mut incoming = Incoming::new(shared.endpoint.dialect.api, self.events.as_ref());
        if let Some(worst_case) = worst_case {
            incoming.measure_with(Meter::start(
                charge,
                worst_case.input(),
                self.lost_usage.as_ref(),
            ));
        }
        if request.upload_type.is_some() {
            incoming.leave_unparsed();
        }
        #[cfg(feature = "cache")]
        if shared.cache.is_some() {
            incoming.copy = Some(Vec::new());
        }

        self.signal(|| Signal::Begin);
        let span = self.span.request(&shared.endpoint, operation.model());
        let started = Instant::now();
        let carried = shared.transport.send(request, self.time_left, &mut incoming).await;

        let retry_after = incoming.head().retry_after;
        self.trace_id = incoming.head().trace_id.clone().map(|id| shown_id(id, &shared.secrets));
        #[cfg(feature = "cache")]
        let body = incoming.copy.take();
        let outcome = incoming.finish(carried);

        let latency = started.elapsed();
        self.time_left = self.time_left.saturating_sub(latency);
        let resends = state.sends;
        state.sends = state.sends.saturating_add(1);
        state.crowded_out = permit.is_some_and(|permit| report_to_limiter(permit, &outcome));

        Ok(match outcome {
            Ok(mut reply) => {
                redact_metadata(&mut reply, &shared.secrets);
                span.answered(&reply);
                let trace_id = self.trace_id.clone();
                Ok(Received {
                    reply,
                    delivery: Delivery { latency, resends, trace_id, cached: false },
                    #[cfg(feature = "cache")]
                    body,
                })
            }
            Err(mut failure) => {
                span.failed(failure.kind);
                failure.retry_after = retry_after;
                Err(failure)
            }
        })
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

/// Waits until the budget has room for a request. A budget that is spent ends the whole batch.
async fn wait_for_budget<'a>(
    account: &'a Account,
    lane: &'a Lane,
    worst_case: Usage,
    limiter: Option<&ConcurrencyLimiter>,
) -> Result<Charge<'a>> {
    let admitted = account.admit(lane, worst_case).await;
    if let Err(error) = &admitted
        && let Some(limiter) = limiter
    {
        limiter.close(error);
    }
    admitted
}

/// Tells the limiter how a request went. Says whether its own batch may have crowded it out.
fn report_to_limiter(permit: Permit, outcome: &Result<Reply, RequestFailure>) -> bool {
    match outcome {
        Ok(_) => {
            permit.succeeded();
            false
        }
        Err(failure) if failure.kind == ErrorKind::RateLimited => {
            let others_in_flight = permit.rate_limited();
            others_in_flight > 0
        }
        Err(_) => false,
    }
}

/// A trace id in a form that may be shown.
fn shown_id(mut id: String, secrets: &Secrets) -> String {
    secrets.redact(&mut id);
    excerpt(&id, MAX_TRACE_ID_LENGTH)
}

/// Removes secrets from what the server added to a reply. The model's own words stay as they are,
/// since the value comes from them.
fn redact_metadata(reply: &mut Reply, secrets: &Secrets) {
    reply.message.extra.retain(|_, value| value.is_null() || !secrets.occur_in(&value.to_string()));
    if let FinishReason::Interrupted(reason) | FinishReason::Other(reason) = &mut reply.finish {
        secrets.redact(reason);
    }
    if let Some(model) = &mut reply.model {
        secrets.redact(model);
    }
    secrets.redact(&mut reply.refusal);
}
