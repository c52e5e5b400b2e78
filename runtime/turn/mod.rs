//! What extraction and chat share: send, resend, and decide what an answer calls for.

#[cfg(feature = "cache")]
mod cached;
mod correction;
mod next;
mod options;
mod send;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::client::{EventQueue, Signal};
pub(crate) use correction::{correction, rejection};
#[cfg(feature = "documents")]
pub(crate) use next::RetryState;
pub(crate) use next::screen;
pub(crate) use options::option_setters;

use crate::client::ConcurrencyLimiter;
use crate::client::trace::TraceSpan;
use crate::outcome::Verdict;
use crate::protocol::Reply;
use crate::quote::{Quote, Quotes};
use crate::{Attempt, Client, Error, ErrorKind, Problem, Result, Usage};

/// A validated value, and what it took.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value.
    pub value: T,
    /// The sum over `attempts`.
    pub usage: Usage,
    /// Every answer that the model gave; the last holds the value.
    pub attempts: Vec<Attempt>,
    #[serde(default)]
    pub(crate) quotes: Quotes,
}

impl<T> Extracted<T> {
    /// Each [`Quote`] in the value, with its path, such as `lines[2].total.quote`. Empty in a chat.
    #[must_use]
    pub fn quotes(&self) -> &[(String, Quote)] {
        &self.quotes
    }
}

/// What the caller of [`Turn::record`] is to do.
pub(crate) enum Next<V> {
    Accept(V),
    /// Add the reply to the conversation, then this.
    AskAgain(String),
    /// Send the same conversation; the turn has raised `max_tokens`.
    Resend,
}

/// The requests that go into one value or one step of a chat.
pub(crate) struct Turn {
    client: Client,
    time_left: Duration,
    /// How the last request went, as far as that is known before its reply is judged.
    last: Attempt,
    span: TraceSpan,
    #[cfg(feature = "cache")]
    ledger: cached::Ledger,
    pub attempts: Vec<Attempt>,
    answers_left: u32,
    /// The last request's limit on output, if it was ours.
    limit: Option<u32>,
    raised_limit: Option<u32>,
    /// Whether a reply that was cut off is asked for again with a higher limit.
    pub raises: bool,
    pub feed: Option<EventQueue>,
    pub gate: Option<Arc<ConcurrencyLimiter>>,
}

impl Turn {
    pub(crate) fn new(client: &Client, max_answers: u32, span: TraceSpan) -> Self {
        Self {
            client: client.clone(),
            time_left: client.0.deadline,
            last: Attempt::default(),
            span,
            #[cfg(feature = "cache")]
            ledger: cached::Ledger::default(),
            attempts: Vec::new(),
            answers_left: max_answers,
            limit: None,
            raised_limit: None,
            raises: true,
            feed: None,
            gate: None,
        }
    }

    /// Records an answer with its verdict, and decides what comes next.
    pub(crate) fn record<V>(&mut self, reply: &Reply, mut verdict: Verdict<V>) -> Result<Next<V>> {
        self.answers_left = self.answers_left.saturating_sub(1);
        for text in verdict.problems.iter_mut().flat_map(|it| [&mut it.path, &mut it.message]) {
            *text = self.client.0.secrets.redact(std::mem::take(text));
        }
        let same = |earlier: &&Attempt| earlier.problems == verdict.problems;
        let repeats = self.attempts.iter().rev().take_while(same).count();
        self.add_attempt(reply, &verdict);
        let Verdict { value, problems, fatal, cause, .. } = verdict;
        if let Some(value) = value {
            #[cfg(feature = "cache")]
            self.settle_cache(true);
            return Ok(Next::Accept(value));
        }
        let raised = self.limit.and_then(next::raised).filter(|_| self.raises);
        let next = match (fatal, self.answers_left) {
            (None, 1..) => Next::AskAgain(correction(&problems, repeats)),
            (Some(ErrorKind::Truncated), 1..) if raised.is_some() => {
                self.raised_limit = raised;
                Next::Resend
            }
            _ => {
                let lead = match (fatal, self.attempts.len()) {
                    (Some(ErrorKind::Config), _) => "the type cannot read a valid reply",
                    (_, 1) => "reply rejected after 1 attempt",
                    (_, count) => &format!("reply rejected after {count} attempts"),
                };
                let mut error = self.fail(fatal.unwrap_or(ErrorKind::Invalid), lead);
                error.0.cause = cause;
                return Err(error);
            }
        };
        let first = problems.iter().take(1).map(Problem::to_string);
        self.signal(|| Signal::Discarded(first.collect()));
        Ok(next)
    }

    fn add_attempt<V>(&mut self, reply: &Reply, verdict: &Verdict<V>) {
        let message = &reply.message;
        let arguments: Vec<_> = message.calls.iter().map(|call| call.arguments.as_str()).collect();
        let raw = if arguments.is_empty() { message.content.clone() } else { arguments.join("\n") };
        let secrets = &self.client.0.secrets;
        self.attempts.push(Attempt {
            raw: secrets.redact(raw),
            reasoning: message.reasoning.clone().map(|reasoning| secrets.redact(reasoning)),
            finish_reason: reply.finish.clone(),
            repairs: verdict.repairs.iter().collect(),
            problems: verdict.problems.clone(),
            usage: reply.usage,
            model: reply.model.clone().unwrap_or_else(|| self.last.model.clone()),
            ..self.last.clone()
        });
        self.span.ended(self.attempts.len(), self.usage());
    }

    /// An error that reads `lead`, then the problems of the last answer.
    pub(crate) fn fail(&mut self, kind: ErrorKind, lead: &str) -> Error {
        #[cfg(feature = "cache")]
        self.settle_cache(false);
        let problems =
            self.attempts.last().map(|attempt| attempt.problems.clone()).unwrap_or_default();
        self.with_record(Error::rejected(kind, lead, problems))
    }

    pub(crate) fn with_record(&mut self, mut error: Error) -> Error {
        if let (true, Some(last)) = (error.0.problems.is_empty(), self.attempts.last()) {
            error.0.problems.clone_from(&last.problems);
        }
        error.0.attempts.clone_from(&self.attempts);
        error.0.trace_id = self.last.trace_id.take();
        self.span.failed(error.kind());
        error
    }

    /// Gives a chat's next step the whole deadline again.
    pub(crate) fn restart_clock(&mut self) {
        self.time_left = self.client.0.deadline;
    }

    pub(crate) fn usage(&self) -> Usage {
        self.attempts.iter().map(|attempt| attempt.usage).sum()
    }

    pub(crate) fn finish<T>(self, value: T) -> Extracted<T> {
        Extracted { value, usage: self.usage(), attempts: self.attempts, quotes: Vec::new() }
    }

    pub(crate) fn signal(&self, signal: impl FnOnce() -> Signal) {
        if let Some(feed) = &self.feed {
            feed.push(signal());
        }
    }
}
