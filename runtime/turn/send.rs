//! The one loop that sends a request until it gets a reply.

use std::time::Duration;

use super::next::RetryState;
use super::{Signal, Turn};
use crate::outcome::Verdict;
use crate::protocol::{
    Delta, Outgoing, Reply, Request, RequestFailure, RetryOverrides, Thinking, hosts,
};
use crate::{Attempt, ErrorKind, FinishReason, Result};

type Sent = Result<Reply, RequestFailure>;

impl Turn {
    /// Gets the model's answer to `request`, through any faults that can be got round.
    pub(crate) async fn ask(&mut self, mut request: Request<'_>) -> Result<Reply> {
        request.overrides = RetryOverrides {
            raised_limit: self.raised_limit,
            refused: &[],
            stream: self.feed.is_some(),
        };
        let (client, mut sends) = (self.client.clone(), RetryState::default());
        let (endpoint, mut refused) = (&client.0.endpoint, client.refused_fields(request.model));
        let known = refused.len();
        self.last = Attempt { model: request.model.to_owned(), ..Attempt::default() };
        #[cfg(feature = "cache")]
        if let Some(reply) = self.recall(&request).map_err(|error| self.with_record(error))? {
            self.span.request(endpoint, request.model).answered(&reply, true);
            (self.last.cached, self.limit) = (true, own_limit(&request, &refused));
            return Ok(reply);
        }
        loop {
            let overrides = RetryOverrides { refused: &refused, ..request.overrides };
            let outgoing = endpoint.encode(&Request { overrides, ..request });
            let mut outgoing = outgoing.map_err(|error| self.with_record(error))?;
            let optional = std::mem::take(&mut outgoing.optional);
            let outcome = self.send(outgoing, &mut sends).await?;
            let fault = match outcome.and_then(|reply| self.finished(reply)) {
                Ok(reply) => {
                    // Only an answer shows that these fields were what the server minded.
                    if refused.len() > known {
                        client.remember_refused(request.model, &refused);
                    }
                    self.limit = own_limit(&request, &refused);
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            match fault.refused_field(&optional, endpoint.host) {
                field if self.refuses_raise(&fault, field) => {
                    let lead = format!("the server refused a higher `max_tokens` ({fault})");
                    return Err(self.fail(ErrorKind::Truncated, &lead));
                }
                Some(field) => {
                    refused.push(field);
                    self.resending(&fault, Duration::ZERO);
                }
                None if fault.garbled && request.overrides.stream => {
                    request.overrides.stream = false;
                    self.resending(&fault, Duration::ZERO);
                }
                None => self.recover(fault, &mut sends).await?,
            }
        }
    }

    /// Whether the request differs from one that was answered only by a limit that we raised.
    fn refuses_raise(&self, fault: &RequestFailure, field: Option<&str>) -> bool {
        let just_cut =
            self.attempts.last().is_some_and(|last| last.finish_reason == FinishReason::Length);
        let refusal = matches!(fault.kind, ErrorKind::BadRequest | ErrorKind::ContextTooLong);
        self.raised_limit.is_some() && field.map_or(just_cut && refusal, hosts::is_limit)
    }

    /// Sends once. The outer error is that of a batch which has ended.
    pub(crate) async fn send(
        &mut self,
        what: Outgoing<'_>,
        sends: &mut RetryState,
    ) -> Result<Sent> {
        let gate = self.gate.clone();
        let pass = match &gate {
            Some(gate) => Some(gate.enter().await.map_err(|error| self.with_record(error))?),
            None => None,
        };
        self.signal(|| Signal::Begin);
        let feed = self.feed.as_ref();
        let mut emit = |delta: Delta| feed.into_iter().for_each(|feed| feed.delta(&delta));
        let span = self.span.request(&self.client.0.endpoint, &self.last.model);
        let exchange = self.client.exchange(what, self.time_left, &mut emit).await;
        self.time_left = self.time_left.saturating_sub(exchange.elapsed);
        (self.last.latency, self.last.resends) = (exchange.elapsed, sends.count);
        self.last.trace_id = exchange.trace_id;
        match &exchange.outcome {
            Ok(reply) => span.answered(reply, false),
            Err(fault) => span.failed(fault.kind),
        }
        #[cfg(feature = "cache")]
        exchange.outcome.iter().for_each(|reply| self.hold(reply, &exchange.body));
        (sends.count, sends.crowded) = (sends.count.saturating_add(1), false);
        match (pass, &exchange.outcome) {
            (Some(pass), Err(RequestFailure { kind: ErrorKind::RateLimited, .. })) => {
                sends.crowded = pass.refused()
            }
            (Some(pass), Ok(_)) => pass.succeeded(),
            _ => {}
        }
        Ok(exchange.outcome)
    }

    /// A reply that the server gave up on is paid for, so it is recorded before it counts as a fault.
    fn finished(&mut self, reply: Reply) -> Result<Reply, RequestFailure> {
        let FinishReason::Interrupted(reason) = &reply.finish else { return Ok(reply) };
        let fault =
            RequestFailure::new(ErrorKind::Unavailable, "the server gave up on the reply", reason);
        self.add_attempt(&reply, &Verdict::<()>::refusal(&fault.to_string()));
        Err(fault)
    }

    fn resending(&self, fault: &RequestFailure, wait: Duration) {
        self.span.resent(fault, wait);
        self.signal(|| Signal::Discarded(fault.to_string()));
    }

    /// Waits until the request may be sent again, or gives the error that ends the turn.
    pub(crate) async fn recover(
        &mut self,
        fault: RequestFailure,
        sends: &mut RetryState,
    ) -> Result<()> {
        let fault = match sends.wait(&fault, self.client.0.max_retries) {
            Some(wait) if wait < self.time_left => {
                sends.retries += u32::from(!sends.crowded);
                self.resending(&fault, wait);
                self.time_left -= wait;
                self.client.0.transport.wait(wait).await;
                return Ok(());
            }
            // The server's own wait says more than our deadline does.
            Some(_) if fault.retry_after.unwrap_or_default() < self.time_left => {
                fault.past_deadline()
            }
            _ => fault,
        };
        let (lasting, error) =
            (fault.is_lasting(), fault.into_error(&self.last.model, sends.count));
        let denied = error.kind() == ErrorKind::Auth || error.status() == Some(402);
        if let Some(gate) = self.gate.as_ref().filter(|_| lasting || denied) {
            gate.denied(&error, lasting);
        }
        Err(self.with_record(error))
    }
}

/// The limit on output, unless it is the caller's or the server's, which is never raised.
fn own_limit(request: &Request, refused: &[&str]) -> Option<u32> {
    let fixed = request.options.limits_output() || refused.iter().any(|it| hosts::is_limit(it));
    let default = request.thinking().unwrap_or(Thinking::High).default_limit();
    (!fixed).then(|| request.max_tokens().unwrap_or(default))
}
