//! The loop of one extraction, whether plain, streamed, blocking or in a batch.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Extractor;
use crate::client::Gate;
use crate::decode::Source;
use crate::schema::Schema;
use crate::trace::Span;
use crate::tree::Node;
use crate::turn::{self, Feed, Next, Signal, Turn};
use crate::verdict::Verdict;
use crate::wire::{Message, Reply};
use crate::{Error, Extracted, Input, Problem};

impl<T: Schema + DeserializeOwned> Extractor<T> {
    pub(super) async fn run(
        self,
        input: Input,
        gate: Option<Arc<Gate>>,
        feed: Option<Feed>,
    ) -> Result<Extracted<T>, Error> {
        let span = Span::extraction(self.setup.root.name, self.setup.model());
        let mut turn = Turn::new(&self.setup.client, self.setup.max_attempts, span);
        (turn.gate, turn.feed) = (gate, feed);
        let first = [Message::User(input.clone())];
        let (source, mut messages) = (turn::source(&first), first.to_vec());
        loop {
            let mut reply = turn.ask(self.setup.request(&messages)?).await?;
            let verdict =
                turn::screen(&reply).unwrap_or_else(|| self.judge(&reply, &input, &source, &turn));
            match turn.record(&reply, verdict)? {
                Next::Accept(value) => return Ok(turn.finish(value)),
                Next::Resend => {}
                Next::AskAgain(correction) => {
                    let earlier = self.setup.prefix().examples.iter().chain(&messages);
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

    fn judge(&self, reply: &Reply, input: &Input, source: &Source, turn: &Turn) -> Verdict<T> {
        let decoded =
            self.setup.refuse_echo(self.setup.read(reply, source), &input.text, &turn.attempts);
        let verdict = decoded.build(|value| T::deserialize(value)).and_then(|value| {
            let objections = self.checks.iter().filter_map(|check| check(&value).err());
            let problems: Vec<_> = objections.map(|why| Problem::whole(&why)).collect();
            if problems.is_empty() { Ok(value) } else { Err(problems) }
        });
        let feed = turn.feed.as_ref().filter(|feed| feed.wants_items && verdict.value.is_some());
        if let (Some(feed), Some(Node::Array(items))) = (feed, decoded.verdict.value) {
            let tree = &decoded.tree;
            feed.push(Signal::Items(
                tree.items(items).iter().map(|item| tree.json(*item)).collect(),
            ));
        }
        verdict
    }
}
