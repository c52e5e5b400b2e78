//! The one loop that sends a request until it gets a reply.

use super::next::{self, AfterFault, OutputLimit, Resends};
use super::{Signal, Turn};
use crate::verdict::Verdict;
use crate::wire::{Delta, Fault, Reply, Request, Thinking};
use crate::{Error, ErrorKind, FinishReason};

impl Turn {
    /// Gets the model's answer to `request`, through any transient faults.
    pub(crate) async fn ask(&mut self, mut request: Request<'_>) -> Result<Reply, Error> {
        (request.raised_limit, request.stream) = (self.raised_limit, self.feed.is_some());
        let default = request.thinking().unwrap_or(Thinking::High).default_limit();
        self.limit = if request.options.limits_output() {
            OutputLimit::Callers
        } else {
            OutputLimit::Ours(request.max_tokens().unwrap_or(default))
        };
        let mut resends =
            Resends { used: 0, allowed: self.client.0.max_retries, may_unforce: false };
        let mut sends = 0_u32;
        loop {
            sends = sends.saturating_add(1);
            request.unforced = self.unforced;
            let (fault, crowded) =
                match self.send(&request).await.map_err(|error| self.with_record(error))? {
                    Ok(reply) => return Ok(reply),
                    Err(fault) => fault,
                };
            resends.may_unforce = !self.unforced
                && (request.forced().is_some()
                    || request.options.extra.contains_key("tool_choice"));
            let fault = match next::after_fault(&fault, &resends, crowded, self.time_left) {
                AfterFault::Unforce => {
                    self.unforced = true;
                    continue;
                }
                AfterFault::Wait(duration) => {
                    resends.used += u32::from(!crowded);
                    self.signal(|| Signal::Discarded(fault.to_string()));
                    self.time_left = self.time_left.saturating_sub(duration);
                    self.client.wait(duration).await;
                    continue;
                }
                AfterFault::OutOfTime => fault.past_deadline(),
                AfterFault::Fail => fault,
            };
            let error = fault.into_error(request.model, sends);
            if let (Some(gate), ErrorKind::Auth | ErrorKind::Balance) = (&self.gate, error.kind()) {
                gate.close(&error);
            }
            return Err(self.with_record(error));
        }
    }

    /// Sends once. A fault comes with whether the batch's own width explains it.
    async fn send(&mut self, request: &Request<'_>) -> Result<Result<Reply, (Fault, bool)>, Error> {
        let encoded = self.client.0.endpoint.encode(request)?;
        let pass = match &self.gate {
            Some(gate) => Some(gate.enter().await?),
            None => None,
        };
        self.signal(|| Signal::Begin);
        let feed = self.feed.as_ref();
        let mut emit = |delta: Delta| feed.into_iter().for_each(|feed| feed.delta(&delta));
        let exchange = self.client.exchange(encoded, self.time_left, &mut emit).await;
        self.time_left = self.time_left.saturating_sub(exchange.elapsed);
        self.trace_id = exchange.trace_id;
        let outcome = exchange.outcome;
        let crowded = match (pass, &outcome) {
            (Some(pass), Err(Fault { kind: ErrorKind::RateLimited, .. })) => pass.refused(),
            (Some(pass), Ok(_)) => {
                pass.succeeded();
                false
            }
            _ => false,
        };
        Ok(match outcome {
            Ok(reply) => match &reply.finish {
                FinishReason::Interrupted(reason) => {
                    let fault = Fault::new(
                        ErrorKind::Unavailable,
                        "the server gave up on the reply",
                        reason,
                    );
                    self.add_attempt(&reply, &Verdict::<()>::refusal(&fault.to_string()));
                    Err((fault, false))
                }
                _ => Ok(reply),
            },
            Err(fault) => Err((fault, crowded)),
        })
    }
}
