//! One sending of a request: it waits for its turn and for the budget, goes out, and is booked.
//!
//! A flight owns all that it needs, and gives back its permit and its reservation before it ends.
//! With a budget it runs in a task, so nothing that others wait for depends on its caller.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deepseek_typed_runtime::{excerpt, lock};
use reqwest::Url;
use tokio::runtime::Handle;

#[cfg(feature = "cache")]
use super::cache::{CacheKey, PendingWrites};
use super::events::{EventQueue, Signal};
use super::handle::Client;
use super::incoming::Incoming;
use super::limiter::{ConcurrencyLimiter, Permit};
use super::meter::{LostUsage, Meter};
use super::spending::{Charge, Estimate};
use super::trace::TraceSpan;
use super::transport::{HttpRequest, Transport};
use crate::outcome::{ErrorKind, FinishReason, Result};
use crate::protocol::{Reply, RequestFailure};
use crate::session::Secrets;

const MAX_TRACE_ID_LENGTH: usize = 128;

/// A request with its surroundings. `Sender` and `HttpRequest` describe the fields.
pub(super) struct Flight {
    pub client: Client,
    pub url: Url,
    pub body: Vec<u8>,
    pub upload_type: Option<String>,
    pub model: String,
    pub is_streamed: bool,
    /// `None` for a service that does not bill by the token.
    pub estimate: Option<Estimate>,
    pub time_left: Duration,
    pub parent_span: Arc<TraceSpan>,
    pub events: Option<EventQueue>,
    pub limiter: Option<Arc<ConcurrencyLimiter>>,
    pub lost_usage: Option<LostUsage>,
    #[cfg(feature = "cache")]
    pub cache_key: Option<CacheKey>,
}

/// What came of a request that was sent.
pub(super) struct Landing {
    pub outcome: Result<Reply, RequestFailure>,
    pub latency: Duration,
    /// The part of `latency` that counts against the deadline.
    pub time_used: Duration,
    pub trace_id: Option<String>,
    /// Whether it got a 429 while others of its batch were in flight.
    pub crowded_out: bool,
    /// The response's body as it came, if the client has a cache.
    #[cfg(feature = "cache")]
    pub body: Option<Vec<u8>>,
}

/// A landing that its caller has not picked up yet.
///
/// A flight in a task may end while its caller is busy, and the caller may then drop it. The reply
/// has been paid for all the same, so it goes to the chat's usage and into the cache.
struct Unclaimed {
    flight: Flight,
    landing: Option<Landing>,
}

impl Unclaimed {
    fn claim(mut self) -> Landing {
        self.landing.take().expect("only `claim` and `drop` take the landing")
    }
}

impl Drop for Unclaimed {
    fn drop(&mut self) {
        let Some(landing) = self.landing.take() else { return };
        let Ok(reply) = landing.outcome else { return };

        if let Some(lost_usage) = &self.flight.lost_usage {
            lost_usage.add(reply.usage);
        }
        #[cfg(feature = "cache")]
        if let Some(key) = self.flight.cache_key.take()
            && !matches!(reply.finish, FinishReason::Interrupted(_))
        {
            let mut writes = PendingWrites::new(self.flight.client.clone());
            writes.hold_reply(key, &reply, landing.body);
            writes.store();
        }
    }
}

impl Flight {
    /// Sends the request once. An error means that it could not be sent at all.
    pub(super) async fn run(mut self) -> Result<Landing> {
        let Some(run_in_task) = self.client.shared.run_in_task.filter(|_| self.needs_a_task())
        else {
            return self.fly().await;
        };

        // An outcome that the task returned could be dropped later, on another thread.
        let outcome = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&outcome);
        let work = async move {
            let landed = self.fly().await;
            let unclaimed =
                landed.map(|landing| Unclaimed { flight: self, landing: Some(landing) });
            *lock(&slot) = Some(unclaimed);
        };
        run_in_task(Box::pin(work)).await?;

        let unclaimed = lock(&outcome).take().expect("work that has ended has left its outcome");
        unclaimed.map(Unclaimed::claim)
    }

    fn needs_a_task(&self) -> bool {
        // The transport then fails at once, and names the remedy.
        let lacks_a_runtime = matches!(self.client.shared.transport, Transport::Http(_))
            && Handle::try_current().is_err();
        self.estimate.is_some() && !lacks_a_runtime
    }

    async fn fly(&mut self) -> Result<Landing> {
        let body = std::mem::take(&mut self.body);
        let request = HttpRequest { url: &self.url, body, upload_type: self.upload_type.take() };
        let shared = &*self.client.shared;

        // The turn comes first, because only this batch needs it, while every request needs money.
        let turn = match &self.limiter {
            Some(limiter) => Some(limiter.wait_for_turn().await?),
            None => None,
        };
        let charge = self.wait_for_budget().await?;
        let permit = turn.map(|turn| turn.start()).transpose()?;

        let mut incoming = Incoming::new(shared.endpoint.dialect.codec, self.events.as_ref());
        if let (Some(charge), Some(estimate)) = (charge, self.estimate) {
            incoming.measure_with(Meter::start(charge, estimate, self.lost_usage.as_ref()));
        }
        if request.upload_type.is_some() {
            incoming.leave_unparsed();
        }
        #[cfg(feature = "cache")]
        if shared.cache.is_some() {
            incoming.copy = Some(Vec::new());
        }

        if let Some(events) = &self.events {
            events.push(Signal::Begin);
        }
        let span = self.parent_span.request(&shared.endpoint, &self.model);
        span.sending(self.is_streamed);
        let output_limit = self.estimate.map_or(0, |estimate| estimate.worst_case.output);
        let time_to_write = shared.deadline.time_to_write(output_limit);
        let started = Instant::now();
        let carried =
            shared.transport.send(request, self.time_left + time_to_write, &mut incoming).await;

        let retry_after = incoming.head().retry_after;
        let trace_id = incoming.head().trace_id.clone().map(|id| shown_id(id, &shared.secrets));
        #[cfg(feature = "cache")]
        let body = incoming.copy.take();
        let mut outcome = incoming.finish(carried);
        let latency = started.elapsed();
        let crowded_out = permit.is_some_and(|permit| report_to_limiter(permit, &outcome));

        match &mut outcome {
            Ok(reply) => {
                redact_metadata(reply, &shared.secrets);
                span.answered(reply);
            }
            Err(failure) => {
                span.failed(failure.kind);
                failure.retry_after = retry_after;
            }
        }
        Ok(Landing {
            outcome,
            latency,
            time_used: latency.saturating_sub(time_to_write),
            trace_id,
            crowded_out,
            #[cfg(feature = "cache")]
            body,
        })
    }

    /// Waits until the budget has room. A budget that is spent closes the batch's limiter.
    async fn wait_for_budget(&self) -> Result<Option<Charge<'_>>> {
        let account = &self.client.shared.account;
        let admitted = match self.estimate {
            Some(estimate) => account.admit(estimate.worst_case).await.map(Some),
            None => account.check_not_spent().map(|()| None),
        };
        if let Err(error) = &admitted
            && let Some(limiter) = &self.limiter
        {
            limiter.close(error);
        }
        admitted
    }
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
    for (key, value) in std::mem::take(&mut reply.message.extra) {
        if value.is_null() || !secrets.occur_in(&value.to_string()) {
            reply.message.extra.insert(key, value);
        }
    }
    if let FinishReason::Interrupted(reason) | FinishReason::Other(reason) = &mut reply.finish {
        secrets.redact(reason);
    }
    if let Some(id) = &mut reply.id {
        secrets.redact(id);
    }
    if let Some(model) = &mut reply.model {
        secrets.redact(model);
    }
    secrets.redact(&mut reply.refusal);
}
