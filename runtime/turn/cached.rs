//! Answers a turn's requests from the cache, and stores its replies once they have led to a value.

use super::{Signal, Turn};
use crate::client::Shared;
use crate::client::transport::cache::Key;
use crate::outcome::excerpt;
use crate::protocol::{Delta, Reply, Request, ResponseReader};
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
        let Shared { cache: Some(cache), endpoint, secrets, .. } = &*self.client.0 else {
            return Ok(None);
        };
        let key = cache.key(&endpoint.encode(request)?);
        let reply = cache.get(&key).and_then(|body| {
            self.signal(|| Signal::Begin);
            let mut emit = |delta: Delta| self.feed.iter().for_each(|feed| feed.delta(&delta));
            let mut receiver = ResponseReader::new(endpoint.api);
            receiver.head.status = 200;
            let fed = receiver.feed(body.as_bytes(), &mut emit);
            fed.and_then(|_| receiver.finish(&mut emit)).map_err(|fault| fault.to_string())
        });
        match reply {
            Ok(_) => self.ledger.answered.push((key, None)),
            Err(why) if cache.replays => {
                let text = request.inputs().last().map(|input| secrets.redact(input.text.clone()));
                let (text, model) = (excerpt(&text.unwrap_or_default(), 60), request.model);
                let (number, path) = (self.attempts.len() + 1, cache.path(&key));
                let missed = format!("request {number} of `{model}` on \"{text}\"");
                let why = format!("{}: {why}; record it with `cache`", path.display());
                return Err(Error::config(format!("`replay` has no reply to {missed}: {why}")));
            }
            Err(_) => self.ledger.asking = Some(key),
        }
        Ok(reply.ok())
    }

    /// Notes the body of the reply to the request that `recall` missed. Striking a secret from the
    /// model's own words would change the value, so such a reply is not stored.
    pub(super) fn hold(&mut self, Reply { message, finish, .. }: &Reply, body: &[u8]) {
        let (secrets, calls) = (&self.client.0.secrets, message.calls.iter());
        let words = calls.map(|call| &call.arguments).chain(&message.reasoning);
        let tainted = || words.chain([&message.content]).any(|text| secrets.occur_in(text));
        let finished = !matches!(finish, FinishReason::Interrupted(_));
        if let Some(key) = self.ledger.asking.take_if(|_| finished && !tainted()) {
            let body = secrets.redact(String::from_utf8_lossy(body).into_owned());
            self.ledger.answered.push((key, Some(body)));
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
