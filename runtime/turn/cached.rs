//! Answers a turn's requests from the cache, and stores its replies once they have led to a value.

use super::{Signal, Turn};
use crate::attempt::excerpt;
use crate::client::transport::cache::Key;
use crate::wire::{Delta, Reply, Request};
use crate::{Error, FinishReason};

/// The request that is under way, and those answered since the last value: each with the body to
/// store, or with none if it came from the cache.
#[derive(Default)]
pub(super) struct Ledger {
    asking: Option<Key>,
    answered: Vec<(Key, Option<String>)>,
}

impl Turn {
    /// The key is that of the request with every optional field, as a replay learns of no refusal.
    pub(super) fn recall(&mut self, request: &Request) -> Result<Option<Reply>, Error> {
        let Some(cache) = &self.client.0.cache else { return Ok(None) };
        let key = cache.key(&self.client.0.endpoint.encode(request)?);
        let reply = cache.get(&key).and_then(|body| {
            self.signal(|| Signal::Begin);
            let mut emit = |delta: Delta| self.feed.iter().for_each(|feed| feed.delta(&delta));
            self.client.read_stored(&body, &mut emit).map_err(|fault| fault.to_string())
        });
        match reply {
            Ok(_) => self.ledger.answered.push((key, None)),
            Err(why) if cache.replays => {
                let text = request
                    .inputs()
                    .last()
                    .map(|input| self.client.0.secrets.strike(input.text.clone()));
                return Err(Error::config(format!(
                    "`replay` has no reply to request {} of `{}` on \"{}\": {}: {why}; record it with `cache`",
                    self.attempts.len() + 1,
                    request.model,
                    excerpt(&text.unwrap_or_default(), 60),
                    cache.path(&key).display(),
                )));
            }
            Err(_) => self.ledger.asking = Some(key),
        }
        Ok(reply.ok())
    }

    /// Notes the body of the reply to the request that `recall` missed. Striking a secret from the
    /// model's own words would change the value, so such a reply is not stored.
    pub(super) fn hold(&mut self, reply: &Reply, body: &[u8]) {
        let (secrets, message) = (&self.client.0.secrets, &reply.message);
        let arguments = message.calls.iter().map(|call| &call.arguments);
        let tainted = arguments
            .chain(&message.reasoning)
            .chain([&message.content])
            .any(|text| secrets.occur_in(text));
        let finished = !matches!(reply.finish, FinishReason::Interrupted(_));
        if let Some(key) = self.ledger.asking.take_if(|_| finished && !tainted) {
            self.ledger
                .answered
                .push((key, Some(secrets.strike(String::from_utf8_lossy(body).into_owned()))));
        }
    }

    /// Stores the replies that led to a value. Those that led to none go, so that a rerun asks again.
    pub(super) fn settle_cache(&mut self, succeeded: bool) {
        let Some(cache) = self.client.0.cache.as_ref().filter(|cache| !cache.replays) else {
            return;
        };
        for (key, body) in self.ledger.answered.drain(..) {
            match (body, succeeded) {
                (Some(body), true) => cache.put(&key, body),
                (None, false) => cache.remove(&key),
                _ => {}
            }
        }
    }
}
