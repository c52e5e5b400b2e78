//! Follows what one request has used, from the moment it is sent.
//!
//! The service reports usage only at the end of a reply, but bills a request that is cancelled or
//! breaks off before that. The meter then books an estimate, which errs on the high side.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use deepseek_typed_runtime::lock;

use super::spending::{Charge, Estimate};
use crate::outcome::{ErrorKind, Usage};
use crate::protocol::{Assistant, Delta, Reply, RequestFailure, TextSize};

/// A generous pace for a model, by which output that was never seen is counted.
const TOKENS_PER_SECOND: f64 = 500.0;

/// The usage of the requests that gave their caller no reply. No `Attempt` records those. Clones
/// share the count.
#[derive(Clone, Default)]
pub(crate) struct LostUsage {
    usage: Arc<Mutex<Usage>>,
}

impl LostUsage {
    pub(super) fn add(&self, usage: Usage) {
        *lock(&self.usage) += usage;
    }

    pub(crate) fn take(&self) -> Usage {
        std::mem::take(&mut lock(&self.usage))
    }
}

pub(super) struct Meter<'a> {
    charge: Charge<'a>,
    estimate: Estimate,
    started: Instant,
    /// The part of the reply that has arrived in pieces.
    output: TextSize,
    ending: Ending,
    /// Is told of the usage, unless a reply takes it along.
    lost_usage: Option<&'a LostUsage>,
}

/// How a request ended, as far as that decides its bill.
enum Ending {
    Answered(Usage),
    /// It was cancelled or broke off. This holds until another ending is known.
    CutShort,
    /// We stopped waiting, and the server may have written all that it was allowed to.
    TimedOut,
    /// The server refused it, or never got it.
    NotTaken,
}

impl<'a> Meter<'a> {
    /// Starts for a request that is going out.
    pub(super) fn start(
        charge: Charge<'a>,
        estimate: Estimate,
        lost_usage: Option<&'a LostUsage>,
    ) -> Self {
        Self {
            charge,
            estimate,
            started: Instant::now(),
            output: TextSize::default(),
            ending: Ending::CutShort,
            lost_usage,
        }
    }

    /// Counts a piece of the reply.
    pub(super) fn count(&mut self, delta: &Delta) {
        let (Delta::Reasoning(text) | Delta::Text(text) | Delta::Arguments { text, .. }) = delta;
        self.output.add(text);
    }

    pub(super) fn finish_with_reply(mut self, reply: &Reply) {
        let usage = if reply.usage == Usage::default() {
            self.with_input(size_of_message(&reply.message).tokens())
        } else {
            reply.usage
        };
        self.ending = Ending::Answered(usage);
    }

    /// `status` is that of the response, or 0 if none came.
    pub(super) fn finish_with_failure(mut self, failure: &RequestFailure, status: u16) {
        // The server may have been at work, even if it had not answered yet.
        let may_be_taken = (200..300).contains(&status) || (status == 0 && !failure.is_unsent);
        self.ending = match failure.kind {
            ErrorKind::Timeout if may_be_taken => Ending::TimedOut,
            ErrorKind::Transport | ErrorKind::TooLarge if may_be_taken => Ending::CutShort,
            _ if !self.output.is_empty() => Ending::CutShort,
            _ => Ending::NotTaken,
        };
    }

    fn usage(&self) -> Usage {
        let output_limit = self.estimate.worst_case.output;
        match self.ending {
            Ending::Answered(usage) => usage,
            Ending::NotTaken => Usage::default(),
            Ending::TimedOut => self.with_input(output_limit),
            Ending::CutShort if self.output.is_empty() => {
                let unseen = self.started.elapsed().as_secs_f64() * TOKENS_PER_SECOND;
                self.with_input(output_limit.min(unseen as u64))
            }
            Ending::CutShort => self.with_input(output_limit.min(self.output.tokens())),
        }
    }

    /// The usage of `output` tokens, and of the estimated input.
    fn with_input(&self, output: u64) -> Usage {
        Usage { cache_miss: self.estimate.input_tokens, output, ..Usage::default() }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.charge.usage = self.usage();
        self.charge.is_answered = matches!(self.ending, Ending::Answered(_));
        if !self.charge.is_answered
            && let Some(lost) = self.lost_usage
        {
            lost.add(self.charge.usage);
        }
    }
}

fn size_of_message(message: &Assistant) -> TextSize {
    let mut size = TextSize::default();
    size.add(&message.content);
    size.add(message.reasoning.as_deref().unwrap_or_default());
    for call in &message.calls {
        size.add(&call.arguments);
    }
    size
}
