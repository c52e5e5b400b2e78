//! What extraction and chat share: send, resend, and decide what an answer calls for.

mod correction;
mod events;
mod next;
mod options;
mod watch;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use correction::correction;
pub use events::{Event, Events};
pub(crate) use events::{Feed, Signal};
pub(crate) use next::Verdict;
pub(crate) use options::option_setters;
pub use watch::Snapshot;
pub(crate) use watch::{Channel, Watch};

use crate::client::{Errand, Gate};
use crate::decode::Source;
use crate::wire::{Delta, Fault, Message, Reply, Request, Thinking};
use crate::{Attempt, Client, Error, ErrorKind, FinishReason, Usage};
use next::{AfterFault, AfterReply, Resends, Room};

/// A validated value, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value.
    pub value: T,
    /// The sum over `attempts`.
    pub usage: Usage,
    /// Every answer that the model gave; the last holds the value.
    pub attempts: Vec<Attempt>,
}

/// What the caller of [`Turn::settle`] is to do.
pub(crate) enum Next {
    Accept,
    /// Add the reply to the conversation, then this.
    AskAgain(String),
    /// Send the same conversation; the turn has raised `max_tokens`.
    Resend,
}

/// The requests that go into one value or one step of a chat.
pub(crate) struct Turn {
    client: Client,
    errand: Errand,
    pub attempts: Vec<Attempt>,
    answers_left: u32,
    room: Room,
    raised_limit: Option<u32>,
    unforced: bool,
    pub feed: Option<Feed>,
    pub gate: Option<Arc<Gate>>,
}

impl Turn {
    pub(crate) fn new(client: &Client, max_answers: u32) -> Self {
        Self {
            client: client.clone(),
            errand: Errand { time_left: client.0.deadline, trace_id: None },
            attempts: Vec::new(),
            answers_left: max_answers,
            room: Room::Fixed,
            raised_limit: None,
            unforced: false,
            feed: None,
            gate: None,
        }
    }

    /// Gets the model's answer to `request`, through any transient faults.
    pub(crate) async fn ask(&mut self, mut request: Request<'_>) -> Result<Reply, Error> {
        (request.raised_limit, request.stream) = (self.raised_limit, self.feed.is_some());
        let default = request.thinking().unwrap_or(Thinking::High).room();
        self.room = if request.options.limits_output() {
            Room::Fixed
        } else {
            Room::Open(request.max_tokens().unwrap_or(default))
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
            let fault = match next::after_fault(&fault, &resends, crowded, self.errand.time_left) {
                AfterFault::Unforce => {
                    self.unforced = true;
                    continue;
                }
                AfterFault::Wait(duration) => {
                    resends.used += u32::from(!crowded);
                    self.signal(|| Signal::Discarded(fault.to_string()));
                    self.client.wait(duration, &mut self.errand).await;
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
        let outcome = self.client.exchange(encoded, &mut self.errand, &mut emit).await;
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
                    self.attempts.push(Verdict::refusal(&fault.to_string()).attempt(&reply));
                    Err((fault, false))
                }
                _ => Ok(reply),
            },
            Err(fault) => Err((fault, crowded)),
        })
    }

    /// Records an answer, judging it if its finish reason allows, and decides what comes next.
    pub(crate) fn settle(
        &mut self,
        reply: &Reply,
        judge: impl FnOnce() -> Verdict,
    ) -> Result<Next, Error> {
        let verdict = next::screen(reply).unwrap_or_else(judge);
        self.answers_left = self.answers_left.saturating_sub(1);
        let after = next::after_reply(&verdict, self.room, self.answers_left);
        let repeats = self
            .attempts
            .iter()
            .rev()
            .take_while(|earlier| earlier.problems == verdict.problems)
            .count();
        self.attempts.push(verdict.attempt(reply));
        let problems = self.attempts.last().map_or(&[][..], |attempt| &attempt.problems);
        let next = match after {
            AfterReply::Accept => return Ok(Next::Accept),
            AfterReply::AskAgain => Next::AskAgain(correction(problems, repeats)),
            AfterReply::Raise(limit) => {
                self.raised_limit = Some(limit);
                Next::Resend
            }
            AfterReply::Fail(kind) => {
                let count = self.attempts.len();
                let lead = format!(
                    "reply rejected after {count} attempt{}",
                    if count == 1 { "" } else { "s" }
                );
                return Err(self.fail(kind, &lead));
            }
        };
        self.signal(|| {
            Signal::Discarded(problems.first().map(ToString::to_string).unwrap_or_default())
        });
        Ok(next)
    }

    /// An error that reads `lead`, then the problems of the last answer.
    pub(crate) fn fail(&mut self, kind: ErrorKind, lead: &str) -> Error {
        let problems =
            self.attempts.last().map(|attempt| attempt.problems.clone()).unwrap_or_default();
        self.with_record(Error::rejected(kind, lead, problems))
    }

    fn with_record(&mut self, mut error: Error) -> Error {
        if let (true, Some(last)) = (error.0.problems.is_empty(), self.attempts.last()) {
            error.0.problems.clone_from(&last.problems);
        }
        error.0.attempts.clone_from(&self.attempts);
        error.0.trace_id = self.errand.trace_id.take();
        error
    }

    /// Gives a chat's next step the whole deadline again.
    pub(crate) fn restart_clock(&mut self) {
        self.errand.time_left = self.client.0.deadline;
    }

    pub(crate) fn usage(&self) -> Usage {
        self.attempts.iter().map(|attempt| attempt.usage).sum()
    }

    pub(crate) fn finish<T>(self, value: T) -> Extracted<T> {
        Extracted { value, usage: self.usage(), attempts: self.attempts }
    }

    fn signal(&self, signal: impl FnOnce() -> Signal) {
        if let Some(feed) = &self.feed {
            feed.push(signal());
        }
    }
}

/// What the model has read in `messages`, apart from its own words and our corrections.
pub(crate) fn source(messages: &[Message]) -> Source<'_> {
    let has_images =
        |message: &Message| matches!(message, Message::User(input) if !input.images.is_empty());
    let texts = messages.iter().filter_map(|message| match message {
        Message::User(input) => Some(input.text.as_str()),
        Message::Result { content, .. } if !correction::is_ours(content) => Some(content.as_str()),
        _ => None,
    });
    Source::new(texts.map(Cow::Borrowed).collect(), !messages.iter().any(has_images))
}
