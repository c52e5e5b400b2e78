//! The loop of one extraction, whether plain, streamed, blocking or in a batch.

use std::collections::HashSet;

use serde::de::DeserializeOwned;

use super::{Extractor, judge};
use crate::decode::Decoder;
use crate::schema::Schema;
use crate::tree::Node;
use crate::turn::{self, Feed, Next, Signal, Turn, Verdict};
use crate::wire::{Assistant, Message, Reply};
use crate::{Error, Extracted, Input, Problem};

impl<T: Schema + DeserializeOwned> Extractor<T> {
    pub(super) async fn run(self, input: Input, mut turn: Turn) -> Result<Extracted<T>, Error> {
        if self.plan.max_attempts == 0 {
            return Err(Error::config("`max_attempts` is 0; it must be 1 or more"));
        }
        let (mut messages, feed) = (vec![Message::User(input)], turn.feed.clone());
        loop {
            let reply = turn.ask(self.plan.request(&messages)).await?;
            let mut value = None;
            let next = turn
                .settle(&reply, || self.judge(&reply, &messages[..1], feed.as_ref(), &mut value))?;
            match (value, next) {
                (Some(value), _) => return Ok(turn.finish(value)),
                (None, Next::AskAgain(correction)) => ask_again(
                    &mut messages,
                    &self.plan.prefix().examples,
                    reply.message,
                    correction,
                ),
                (None, _) => {}
            }
        }
    }

    fn judge(
        &self,
        reply: &Reply,
        input: &[Message],
        feed: Option<&Feed>,
        accepted: &mut Option<T>,
    ) -> Verdict {
        let (plan, source) = (&*self.plan, turn::source(input));
        let mut decoder = Decoder::new(plan.root, &source, !plan.options.exact);
        let node = judge::read(&mut decoder, plan.root, plan.format, reply);
        let value = node.and_then(|node| decoder.build(node, |value| T::deserialize(value)));
        if let Some(value) = &value {
            let objections = self.checks.iter().filter_map(|check| check(value).err());
            decoder.problems.extend(objections.map(|why| Problem::whole(&why)));
        }
        *accepted = value.filter(|_| decoder.problems.is_empty());
        if let (Some(feed), Some(Node::Array(items)), true) =
            (feed.filter(|feed| feed.wants_items), node, accepted.is_some())
        {
            feed.push(Signal::Items(
                decoder.tree.items(items).iter().map(|item| decoder.tree.json(*item)).collect(),
            ));
        }
        Verdict::of(decoder)
    }
}

/// Appends the reply and the correction, so that the server's cache of all before them holds.
fn ask_again(
    messages: &mut Vec<Message>,
    examples: &[Message],
    mut reply: Assistant,
    correction: String,
) {
    let ids = examples.iter().chain(&*messages).filter_map(|message| match message {
        Message::Result { id, .. } => Some(id.clone()),
        _ => None,
    });
    reply.claim_ids(&mut ids.collect::<HashSet<_>>());
    reply.trim_runaway();
    let ids: Vec<_> = reply.calls.iter().map(|call| call.id.clone()).collect();
    messages.push(Message::Assistant(reply));
    if ids.is_empty() {
        return messages.push(Message::Correction(correction));
    }
    // Every call must get a result, and the problems are those of all the calls together.
    let contents =
        [correction].into_iter().chain(std::iter::repeat("Rejected too; see above.".to_owned()));
    messages
        .extend(ids.into_iter().zip(contents).map(|(id, content)| Message::Result { id, content }));
}
