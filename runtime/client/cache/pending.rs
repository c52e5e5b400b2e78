//! Answers a task's requests from the cache, and holds new replies until their worth is known.
//!
//! Replies are stored once they have led to a value, the rejected ones on the way included. Those
//! that led to none are removed, so that a rerun asks again.

use super::store::{Cache, CacheKey};
use crate::client::events::Signal;
use crate::client::handle::Client;
use crate::client::incoming::Incoming;
use crate::client::sender::{Received, Sender};
use crate::outcome::{Error, Result, excerpt};
use crate::protocol::{Assistant, Reply, Request, RequestFailure, ResponseHead};
use crate::session::{AskLoop, Delivery, Secrets, Task};

/// How much of the input an error shows, to say which request has no recording.
const SHOWN_INPUT_LENGTH: usize = 60;

/// What the cache has for a request.
pub(crate) enum Lookup {
    Hit(Box<Received>),
    /// Send the request, and [`hold`](PendingWrites::hold) its reply under this key.
    Miss(CacheKey),
    NoCache,
}

/// The replies since the last one that was accepted.
#[derive(Default)]
pub(crate) struct PendingWrites {
    /// Those that came from the cache.
    hits: Vec<CacheKey>,
    /// Those that came from the server.
    fresh: Vec<FreshReply>,
}

struct FreshReply {
    key: CacheKey,
    body: String,
}

impl PendingWrites {
    /// Looks for the reply to the loop's next request.
    ///
    /// # Errors
    ///
    /// `Config` if the client only replays, and has no such reply.
    pub(crate) fn look_up(
        &mut self,
        sender: &Sender,
        ask_loop: &AskLoop,
        task: &impl Task,
    ) -> Result<Lookup> {
        let shared = &sender.client.shared;
        let Some(cache) = &shared.cache else {
            return Ok(Lookup::NoCache);
        };

        // The key is that of the request with every optional field. A replay is never refused
        // one, so it could not know which to leave out.
        let mut request = ask_loop.request(task)?;
        request.overrides.refused = &[];
        let encoded = shared.endpoint.dialect.encode(&request)?;
        let key = cache.key(shared.endpoint.url(encoded.route), &encoded.body);

        let stored = match cache.get(&key) {
            Ok(body) => replay(&body, sender).map_err(|failure| failure.to_string()),
            Err(error) => Err(error.to_string()),
        };
        match stored {
            Ok(reply) => {
                sender.span.request(&shared.endpoint, request.model).answered_from_cache(&reply);
                self.hits.push(key);
                let delivery = Delivery { cached: true, ..Delivery::default() };
                Ok(Lookup::Hit(Box::new(Received { reply, delivery, body: None })))
            }
            Err(reason) if cache.only_replays() => Err(Error::config(format!(
                "`replay` has no reply to {}: {}: {reason}; record it with `cache`",
                describe(&request, ask_loop.attempts().len() + 1, &shared.secrets),
                cache.path(&key).display(),
            ))),
            Err(_) => Ok(Lookup::Miss(key)),
        }
    }

    /// Takes the body of a fresh reply, to store it later.
    pub(crate) fn hold(&mut self, key: CacheKey, received: &mut Received, secrets: &Secrets) {
        // To redact the model's own words would change the value, so such a reply is not stored.
        if repeats_a_secret(&received.reply.message, secrets) {
            return;
        }
        let Some(body) = received.body.take() else {
            return;
        };
        let mut body = String::from_utf8_lossy(&body).into_owned();
        secrets.redact(&mut body);
        self.fresh.push(FreshReply { key, body });
    }

    /// Writes the fresh replies, since they have led to a value.
    pub(crate) fn store(&mut self, client: &Client) {
        let replies = std::mem::take(self);
        if let Some(cache) = writable_cache(client) {
            for reply in replies.fresh {
                cache.put(&reply.key, reply.body);
            }
        }
    }

    /// Forgets the fresh replies and removes the stored ones, since they have led to no value.
    pub(crate) fn discard(&mut self, client: &Client) {
        let replies = std::mem::take(self);
        if let Some(cache) = writable_cache(client) {
            for key in &replies.hits {
                cache.remove(key);
            }
        }
    }
}

fn writable_cache(client: &Client) -> Option<&Cache> {
    client.shared.cache.as_ref().filter(|cache| !cache.only_replays())
}

/// Reads a stored body as if the server had just sent it, so that a stream gets its events.
fn replay(body: &str, sender: &Sender) -> Result<Reply, RequestFailure> {
    sender.signal(|| Signal::Begin);
    let mut incoming = Incoming::new(sender.client.dialect().api, sender.events.as_ref());
    incoming.take_head(ResponseHead { status: 200, ..ResponseHead::default() })?;
    incoming.take_bytes(body.as_bytes())?;
    incoming.finish()
}

/// Names a request for a person, as in: request 2 of `deepseek-flash` on "Ada would like…".
fn describe(request: &Request, number: usize, secrets: &Secrets) -> String {
    let mut text = request.inputs().last().map(|input| input.text.clone()).unwrap_or_default();
    secrets.redact(&mut text);
    let text = excerpt(&text, SHOWN_INPUT_LENGTH);
    format!("request {number} of `{}` on \"{text}\"", request.model)
}

fn repeats_a_secret(message: &Assistant, secrets: &Secrets) -> bool {
    secrets.occur_in(&message.content)
        || message.reasoning.as_ref().is_some_and(|reasoning| secrets.occur_in(reasoning))
        || message.calls.iter().any(|call| secrets.occur_in(&call.arguments))
}
