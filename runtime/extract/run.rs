//! The loop of one extraction, whether plain, streamed, blocking or in a batch.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Extractor;
use crate::client::ConcurrencyLimiter;
use crate::client::EventQueue;
use crate::client::trace::TraceSpan;
use crate::decode::Decoded;
use crate::outcome::Verdict;
use crate::protocol::Message;
use crate::quote::{Source, SourceCoverage};
use crate::schema::Schema;
use crate::turn::{self, Next, Turn};
use crate::{Error, Extracted, Input};

/// What sets one extraction apart from a plain one.
#[derive(Default)]
pub(crate) struct Job {
    pub gate: Option<Arc<ConcurrencyLimiter>>,
    pub feed: Option<EventQueue>,
    /// Where the input starts in a longer text. The limit on output is then not raised, as the
    /// caller has a cheaper remedy: a shorter piece.
    pub piece: Option<usize>,
}

pub(super) fn reach(input: &Input, offset: usize) -> SourceCoverage {
    if input.images.is_empty() { SourceCoverage::Whole(offset) } else { SourceCoverage::Part }
}

impl<T: Schema + DeserializeOwned> Extractor<T> {
    pub(crate) async fn run(self, input: Input, job: Job) -> Result<Extracted<T>, Error> {
        let span = TraceSpan::extraction(self.setup.root.name, self.setup.model());
        let mut turn = Turn::new(&self.setup.client, self.max_attempts, span);
        (turn.gate, turn.feed, turn.raises) = (job.gate, job.feed, job.piece.is_none());
        let source = Source::new(&input.text, reach(&input, job.piece.unwrap_or(0)));
        let mut messages = vec![Message::User(input.clone())];
        loop {
            let mut reply = turn.ask(self.setup.request(&messages, self.max_attempts)?).await?;
            let decoded = match turn::screen(&reply) {
                Some(verdict) => Decoded::unread(verdict),
                None => self.setup.unless_echo(self.setup.read(&reply, &source), &source, &turn),
            };
            let verdict = match &self.async_check {
                Some(check) => {
                    let checking = check(self.build(&decoded));
                    checking.await
                }
                None => self.build(&decoded),
            };
            match turn.record(&reply, verdict)? {
                Next::Accept(value) => {
                    turn.feed.iter().for_each(|feed| feed.accept_items(&decoded));
                    return Ok(Extracted { quotes: decoded.quotes(), ..turn.finish(value) });
                }
                Next::Resend => {}
                Next::AskAgain(correction) => {
                    let earlier = self.setup.prefix()?.examples.iter().chain(&messages);
                    let mut taken: HashSet<_> =
                        earlier.filter_map(Message::call_id).map(str::to_owned).collect();
                    let ids = reply.message.claim_ids(&mut taken);
                    reply.message.trim_runaway();
                    messages.push(Message::Assistant(reply.message));
                    messages.extend(turn::rejection(ids, correction));
                }
            }
        }
    }

    fn build(&self, decoded: &Decoded) -> Verdict<T> {
        let objections = |value: &T| self.checks.iter().filter_map(|it| it(value).err()).collect();
        decoded.build(|value| T::deserialize(value)).unless(objections)
    }
}
