//! Turns the bytes of a response, however they are split, into a reply.

use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;

use super::sse::Splitter;
use super::{Api, Assistant, Reply, RequestFailure, chat, responses};
use crate::ErrorKind;

/// The most that a body, a collected stream or one event may take.
const MAX_BYTES: usize = 16 << 20;
/// As much of a refusal's body as is of any use.
const MAX_REFUSAL: usize = 64 << 10;
const MAX_START: usize = 1024;

/// A piece of a reply that is still arriving.
pub(crate) enum Delta<'a> {
    Reasoning(&'a str),
    Text(&'a str),
    Arguments { call: usize, name: &'a str, text: &'a str },
}

/// Takes each [`Delta`].
pub(crate) type Emit<'a> = &'a mut (dyn FnMut(Delta) + Send);

/// What matters of a response's status line and headers.
#[derive(Clone, Default)]
pub(crate) struct ResponseHead {
    pub status: u16,
    pub trace_id: Option<String>,
    pub retry_after: Option<Duration>,
    pub location: Option<String>,
}

/// How much more of a body is of use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BodyNeeded {
    All,
    /// What comes soon; the outcome is known, and stands if the rest is lost.
    Optional,
    Nothing,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    /// Only keep-alive lines so far.
    #[default]
    Unknown,
    Comment,
    Json,
    Events,
}

#[derive(Default)]
pub(crate) struct ResponseReader {
    api: Api,
    pub head: ResponseHead,
    /// Whether a JSON body is itself the reply's content.
    pub unparsed: bool,
    framing: Framing,
    body: Vec<u8>,
    events: Splitter,
    chat: chat::reply::Collector,
    responses: responses::Collector,
    done: Option<Reply>,
}

/// A string's text, or the JSON of any other value but null.
pub(super) fn text_of(value: &RawValue) -> Option<String> {
    let json = value.get();
    (json != "null").then(|| serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()))
}

/// A value that we only keep to send back, unless it nests so deeply that a history which held it
/// could not be read again.
pub(super) fn storable(raw: &RawValue) -> Option<Value> {
    fn depth(value: &Value) -> usize {
        let members = value.as_object().into_iter().flat_map(|members| members.values());
        let inner = members.chain(value.as_array().into_iter().flatten());
        inner.map(|inner| depth(inner) + 1).max().unwrap_or(0)
    }
    serde_json::from_str(raw.get()).ok().filter(|value| depth(value) <= 32)
}

fn too_large() -> RequestFailure {
    RequestFailure::new(ErrorKind::TooLarge, "the reply is over 16 MiB", "")
}

fn utf8(bytes: &[u8]) -> Result<&str, RequestFailure> {
    str::from_utf8(bytes)
        .map_err(|_| RequestFailure::new(ErrorKind::Transport, "the reply is not UTF-8", ""))
}

impl ResponseReader {
    pub(crate) fn new(api: Api) -> Self {
        Self { api, ..Self::default() }
    }

    /// Takes the next bytes, and says how many more are wanted.
    pub(crate) fn feed(
        &mut self,
        mut bytes: &[u8],
        emit: Emit,
    ) -> Result<BodyNeeded, RequestFailure> {
        if !(200..300).contains(&self.head.status) {
            self.body.extend_from_slice(bytes);
            return Ok(if self.body.len() < MAX_REFUSAL {
                BodyNeeded::Optional
            } else {
                BodyNeeded::Nothing
            });
        }
        // The first byte decides, not the request: a stream may be answered by one JSON body.
        while let ([first, rest @ ..], Framing::Unknown | Framing::Comment) = (bytes, self.framing)
        {
            (self.framing, bytes) = match (self.framing, first) {
                (_, b'\n' | b'\r') => (Framing::Unknown, rest),
                (Framing::Comment, _) | (_, b':') => (Framing::Comment, rest),
                (_, b' ' | b'\t' | 0xEF | 0xBB | 0xBF) => (Framing::Unknown, rest),
                (_, b'a'..=b'z' | b'A'..=b'Z') => (Framing::Events, bytes),
                _ => (Framing::Json, bytes),
            };
        }
        if self.framing == Framing::Json {
            if self.body.len() + bytes.len() > MAX_BYTES {
                return Err(too_large());
            }
            self.body.extend_from_slice(bytes);
            return Ok(BodyNeeded::All);
        }
        // The start is kept for the error, should this turn out to be plain text.
        self.body.extend(bytes.iter().take(MAX_START.saturating_sub(self.body.len())));
        while self.done.is_none()
            && let Some(data) = self.events.next(&mut bytes)
        {
            self.event(&data, emit)?;
        }
        match self.done {
            _ if self.events.held() > MAX_BYTES => Err(too_large()),
            Some(_) => Ok(BodyNeeded::Nothing),
            None if self.chat.has_finish => Ok(BodyNeeded::Optional),
            None => Ok(BodyNeeded::All),
        }
    }

    fn event(&mut self, data: &[u8], emit: Emit) -> Result<(), RequestFailure> {
        if data.len() > MAX_BYTES {
            return Err(too_large());
        }
        match (utf8(data)?.trim(), self.api) {
            ("[DONE]", Api::Chat) if self.chat.has_finish => {
                self.done = Some(std::mem::take(&mut self.chat).finish()?)
            }
            ("[DONE]", Api::Chat) => return Err(ended_early()),
            // A ping. No piece of a reply comes without braces.
            (data, _) if !data.contains(['{', '}']) => {}
            (json, Api::Chat) => self.chat.add(json, emit)?,
            (json, Api::Responses) => self.done = self.responses.add(json, emit)?,
        }
        if self.chat.size + self.responses.size > MAX_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// Ends the response.
    pub(crate) fn finish(mut self, emit: Emit) -> Result<Reply, RequestFailure> {
        if !(200..300).contains(&self.head.status) {
            return Err(RequestFailure::of_status(
                &self.head,
                &String::from_utf8_lossy(&self.body),
            ));
        }
        match (self.framing, self.api) {
            (Framing::Unknown | Framing::Comment, _) => Err(RequestFailure::no_answer()),
            (Framing::Events, _) => {
                // The last event may lack its blank line. After the finish reason it may be torn.
                let last = self.feed(b"\n\n", emit);
                let start = String::from_utf8_lossy(&self.body);
                match self.done {
                    Some(reply) => Ok(reply),
                    None if self.chat.has_finish => self.chat.finish(),
                    None if !start.contains("data:") => Err(RequestFailure::not_a_reply(&start)),
                    None => Err(last.err().unwrap_or_else(ended_early)),
                }
            }
            (Framing::Json, _) if self.unparsed => {
                let message =
                    Assistant { content: utf8(&self.body)?.to_owned(), ..Assistant::default() };
                Ok(Reply { message, ..Reply::default() })
            }
            (Framing::Json, Api::Responses) => responses::reply(utf8(&self.body)?),
            (Framing::Json, Api::Chat) => {
                self.chat.add(utf8(&self.body)?, emit)?;
                if self.chat.has_choice {
                    self.chat.finish()
                } else {
                    Err(RequestFailure::no_answer())
                }
            }
        }
    }
}

fn ended_early() -> RequestFailure {
    RequestFailure::new(ErrorKind::Transport, "the stream ended before the reply did", "")
}
