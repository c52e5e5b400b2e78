//! Follows what one request has used, from the moment it is sent.
//!
//! The service reports usage only at the end of a reply, but bills a request that is cancelled or
//! breaks off before that. So the meter holds an estimate at all times, and the report replaces it.

use std::sync::{Arc, Mutex};

use super::spending::{Charge, tokens_in};
use crate::lock::lock;
use crate::outcome::{ErrorKind, Usage};
use crate::protocol::{Assistant, Delta, Reply, RequestFailure};

/// The estimated usage of the requests that ended without a reply. No `Attempt` records those.
/// Clones share the count.
#[derive(Clone, Default)]
pub(crate) struct LostUsage {
    usage: Arc<Mutex<Usage>>,
}

impl LostUsage {
    pub(crate) fn take(&self) -> Usage {
        std::mem::take(&mut lock(&self.usage))
    }
}

pub(super) struct Meter<'a> {
    charge: Charge<'a>,
    output_bytes: usize,
    /// Is told of the usage, unless a reply takes it along.
    lost_usage: Option<&'a LostUsage>,
}

impl<'a> Meter<'a> {
    /// Starts with the estimated `input_tokens` of a request that is going out.
    pub(super) fn start(
        mut charge: Charge<'a>,
        input_tokens: u64,
        lost_usage: Option<&'a LostUsage>,
    ) -> Self {
        charge.usage.cache_miss = input_tokens;
        Self { charge, output_bytes: 0, lost_usage }
    }

    /// Counts a piece of the reply.
    pub(super) fn count(&mut self, delta: &Delta) {
        let (Delta::Reasoning(text) | Delta::Text(text) | Delta::Arguments { text, .. }) = delta;
        self.output_bytes += text.len();
        self.charge.usage.output = tokens_in(self.output_bytes);
    }

    pub(super) fn finish_with_reply(mut self, reply: &Reply) {
        self.lost_usage = None;
        if reply.usage == Usage::default() {
            self.charge.usage.output = tokens_in(written_bytes(&reply.message));
        } else {
            self.charge.usage = reply.usage;
        }
    }

    /// `status` is that of the response, or 0 if none came.
    pub(super) fn finish_with_failure(mut self, failure: &RequestFailure, status: u16) {
        let was_taken = (200..300).contains(&status);
        let may_be_billed = match failure.kind {
            // The server may have been at work, even if it had not answered yet.
            ErrorKind::Timeout => was_taken || status == 0,
            ErrorKind::Transport | ErrorKind::TooLarge => was_taken,
            _ => self.output_bytes > 0,
        };
        if !may_be_billed {
            self.charge.usage = Usage::default();
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if let Some(lost) = self.lost_usage {
            *lock(&lost.usage) += self.charge.usage;
        }
    }
}

fn written_bytes(message: &Assistant) -> usize {
    let reasoning = message.reasoning.as_ref().map_or(0, String::len);
    let arguments: usize = message.calls.iter().map(|call| call.arguments.len()).sum();
    message.content.len() + reasoning + arguments
}
