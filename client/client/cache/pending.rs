//! Answers a task's requests from the cache, and holds new replies until their worth is known.
//!
//! Replies are stored for reruns once they have led to a value, the rejected ones on the way
//! included. So they are if the task was only interrupted, say by an outage, or was dropped. If
//! the replies themselves led to a failure, they are stored for `replay` alone, and a rerun asks
//! again.

use std::sync::Arc;
use std::time::Duration;

use deepseek_typed_runtime::{Problem, excerpt};
use serde::{Deserialize, Serialize};

use super::key::{CacheKey, RequestKeys};
use super::store::{Cache, EntryKind};
use crate::client::events::{EventQueue, Signal};
use crate::client::handle::Client;
use crate::client::incoming::Incoming;
use crate::client::received::Received;
use crate::client::trace::TraceSpan;
use crate::outcome::{Error, ErrorKind, Result};
use crate::protocol::{Assistant, Reply, Request, RequestFailure, ResponseHead};
use crate::session::{AskLoop, Conversation, Delivery, Secrets};

/// How much of the input an error shows, to say which request has no recording.
const SHOWN_INPUT_LENGTH: usize = 60;

/// What the cache has for a request.
pub(crate) enum Lookup {
    Hit(Box<Received>),
    /// Send the request, and give its outcome to [`PendingWrites::hold`] with this key.
    Miss(CacheKey),
    NoCache,
}

/// The replies since the last one that was accepted.
pub(crate) struct PendingWrites {
    client: Client,
    /// Those that came from the cache.
    hits: Vec<CacheKey>,
    /// Those that came from the server.
    fresh: Vec<FreshReply>,
    /// Whether the caller halves a text that proves too long.
    expects_halving: bool,
    /// Says why a reply was not stored.
    warning: Option<Problem>,
}

struct FreshReply {
    key: CacheKey,
    body: String,
}

/// The error of a request that got no reply, as an [`EntryKind::Error`] holds it.
#[derive(Serialize, Deserialize)]
struct StoredError {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
    retry_after: Option<Duration>,
}

impl PendingWrites {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, hits: Vec::new(), fresh: Vec::new(), expects_halving: false, warning: None }
    }

    pub(crate) fn expect_halving(&mut self) {
        self.expects_halving = true;
    }

    pub(crate) fn take_warning(&mut self) -> Option<Problem> {
        self.warning.take()
    }

    /// Looks for the reply to the loop's next request.
    ///
    /// # Errors
    ///
    /// If the client only replays: the error that the request was recorded with, or `Config` if
    /// there is no recording. Otherwise only a stored error that leads to halving.
    pub(crate) fn look_up(
        &mut self,
        span: &TraceSpan,
        events: Option<&EventQueue>,
        ask_loop: &AskLoop,
        task: &dyn Conversation,
    ) -> Result<Lookup> {
        let shared = Arc::clone(&self.client.shared);
        let Some(cache) = &shared.cache else {
            return Ok(Lookup::NoCache);
        };

        // The key is that of the request with every optional field. A replay is never refused
        // one, so it could not know which to leave out. Neither does the key have the room for a
        // long input, which follows from that input and may be refused too.
        let mut request = ask_loop.request(task)?;
        request.overrides.refused = &[];
        request.overrides.growth_cap = Some(0);
        let keys = RequestKeys::new(&request, &shared.endpoint, &cache.headers)?;

        let reason = match self.find_reply(cache, &keys, events) {
            Ok(reply) => {
                span.request(&shared.endpoint, request.model).answered_from_cache(&reply);
                let delivery = Delivery { cached: true, ..Delivery::default() };
                return Ok(Lookup::Hit(Box::new(Received { reply, delivery, body: None })));
            }
            Err(reason) => reason,
        };
        if !cache.only_replays() {
            if self.expects_halving
                && let Some(error) = find_error(cache, &keys.canonical)
                && error.is_too_long()
            {
                return Err(error);
            }
            return Ok(Lookup::Miss(keys.canonical));
        }

        Err(find_error(cache, &keys.canonical).unwrap_or_else(|| {
            Error::config(format!(
                "`replay` has no reply to {}: {}: {reason}; record it with `cache`",
                describe(&request, ask_loop.attempts().len() + 1, &shared.secrets),
                cache.path(&keys.canonical, EntryKind::Reply).display(),
            ))
        }))
    }

    /// The stored reply to a request, or why its usual file gives none.
    fn find_reply(
        &mut self,
        cache: &Cache,
        keys: &RequestKeys,
        events: Option<&EventQueue>,
    ) -> Result<Reply, String> {
        let mut key = &keys.canonical;
        let mut body = cache.get(key, EntryKind::Reply);
        if body.is_err()
            && keys.literal != keys.canonical
            && let Ok(older) = cache.get(&keys.literal, EntryKind::Reply)
        {
            key = &keys.literal;
            body = Ok(older);
        }
        if body.is_err() && cache.only_replays() {
            let failed = |key| cache.get(key, EntryKind::FailedReply);
            body = failed(&keys.canonical).or_else(|_| failed(&keys.literal)).or(body);
        }

        let body = body.map_err(|error| error.to_string())?;
        let reply = replay(&body, &self.client, events).map_err(|failure| failure.to_string())?;
        self.hits.push(key.clone());
        Ok(reply)
    }

    /// Takes the outcome of the request that `key` stands for. An error is stored at once, and a
    /// reply later.
    pub(crate) fn hold(&mut self, key: CacheKey, outcome: &mut Result<Received>) {
        match outcome {
            Ok(received) => self.hold_reply(key, &received.reply, received.body.take()),
            Err(error) => store_error(&key, error, &self.client),
        }
    }

    /// Takes the reply to the request that `key` stands for, and the `body` that it came in.
    pub(crate) fn hold_reply(&mut self, key: CacheKey, reply: &Reply, body: Option<Vec<u8>>) {
        let Some(body) = body else { return };
        match without_secrets(&body, reply, &self.client) {
            Some(body) => self.fresh.push(FreshReply { key, body }),
            None => {
                let reason = "it repeats the API key or a secret header's value";
                self.warning = Some(not_stored(reason));
            }
        }
    }

    /// Stores the fresh replies for reruns.
    pub(crate) fn store(&mut self) {
        self.hits.clear();
        self.write_fresh(EntryKind::Reply);
    }

    /// Stores the replies of a task that has ended in `error`.
    pub(crate) fn store_after(&mut self, error: &Error) {
        if is_interruption(error) || (self.expects_halving && error.is_too_long()) {
            return self.store();
        }
        if let Some(cache) = writable_cache(&self.client) {
            for key in self.hits.drain(..) {
                cache.mark_failed(&key);
            }
        }
        self.write_fresh(EntryKind::FailedReply);
    }

    /// A write that fails must not cost the answer, so it is only a warning.
    fn write_fresh(&mut self, kind: EntryKind) {
        let Some(cache) = writable_cache(&self.client) else {
            return;
        };
        for reply in self.fresh.drain(..) {
            if let Err(error) = cache.put(&reply.key, kind, reply.body) {
                let folder = cache.folder().display();
                self.warning = Some(not_stored(&format!("{error}, in {folder}")));
            }
        }
    }
}

/// A task that is dropped has paid for its replies so far, and a rerun can go on from them.
impl Drop for PendingWrites {
    fn drop(&mut self) {
        self.store();
    }
}

fn not_stored(reason: &str) -> Problem {
    Problem::whole(&format!(
        "a reply was not stored in the `cache`, so a rerun pays again: {reason}"
    ))
}

/// Whether `error` has a cause outside the replies, so that a rerun may get further with the same.
fn is_interruption(error: &Error) -> bool {
    use ErrorKind::{Aborted, Auth, Balance, Budget};
    error.is_transient() || matches!(error.kind(), Aborted | Auth | Balance | Budget)
}

fn store_error(key: &CacheKey, error: &Error, client: &Client) {
    // These say nothing about the request, which was never sent.
    if matches!(error.kind(), ErrorKind::Config | ErrorKind::Budget) {
        return;
    }
    let stored = StoredError {
        kind: error.kind(),
        message: error.to_string(),
        status: error.status(),
        retry_after: error.retry_after(),
    };
    if let Some(cache) = writable_cache(client)
        && let Ok(body) = serde_json::to_string(&stored)
    {
        // The caller gets `error` itself, and nothing that was paid for is lost.
        cache.put(key, EntryKind::Error, body).ok();
    }
}

fn find_error(cache: &Cache, key: &CacheKey) -> Option<Error> {
    let body = cache.get(key, EntryKind::Error).ok()?;
    let stored: StoredError = serde_json::from_str(&body).ok()?;
    let error = Error::new(stored.kind, stored.message);
    Some(error.with_status(stored.status).with_retry_after(stored.retry_after))
}

fn writable_cache(client: &Client) -> Option<&Cache> {
    client.shared.cache.as_ref().filter(|cache| !cache.only_replays())
}

/// The `body` of `reply` with its secrets redacted. `None` if that would change the reply.
fn without_secrets(body: &[u8], reply: &Reply, client: &Client) -> Option<String> {
    let secrets = client.secrets();
    if repeats_a_secret(&reply.message, secrets) {
        return None;
    }
    let mut body = String::from_utf8_lossy(body).into_owned();
    if !secrets.occur_in(&body) {
        return Some(body);
    }

    // A short secret may be part of the body's own JSON by chance, as `8765` is of a timestamp.
    secrets.redact(&mut body);
    let stored = read_body(&body, client, None).ok()?;
    let is_same = stored.message.content == reply.message.content
        && stored.message.calls == reply.message.calls
        && stored.finish == reply.finish;
    is_same.then_some(body)
}

/// Reads a stored body as if the server had just sent it, so that a stream gets its events.
fn replay(
    body: &str,
    client: &Client,
    events: Option<&EventQueue>,
) -> Result<Reply, RequestFailure> {
    if let Some(events) = events {
        events.push(Signal::Begin);
    }
    read_body(body, client, events)
}

fn read_body(
    body: &str,
    client: &Client,
    events: Option<&EventQueue>,
) -> Result<Reply, RequestFailure> {
    let mut incoming = Incoming::new(client.dialect().codec, events);
    incoming.take_head(ResponseHead { status: 200, ..ResponseHead::default() })?;
    let taken = incoming.take_bytes(body.as_bytes());
    incoming.finish(taken.map(drop))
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
