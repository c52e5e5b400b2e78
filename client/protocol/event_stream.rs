//! Reads a body that is a stream of server-sent events into a [`Reply`].
//!
//! The collector of each API understands the events. This module decides when the stream is over,
//! and keeps what is held in memory within bounds.

use super::chat::ChatCollector;
use super::reply::MAX_REPLY_BYTES;
use super::responses::ResponsesCollector;
use super::sse::EventSplitter;
use super::{Api, BodyNeeded, Emit, Reply, RequestFailure};

/// How much of the start of a body is kept to be shown in an error.
const MAX_START_BYTES: usize = 1024;

pub(super) struct EventStream {
    splitter: EventSplitter,
    state: StreamState,
    /// The first bytes, in case the body turns out to be plain text such as `Bad Gateway`.
    start: Vec<u8>,
}

enum StreamState {
    Chat(ChatCollector),
    Responses(ResponsesCollector),
    /// The last event has come. Anything after it is ignored.
    Done(Reply),
}

impl EventStream {
    pub(super) fn new(api: Api) -> Self {
        let state = match api {
            Api::Chat => StreamState::Chat(ChatCollector::default()),
            Api::Responses => StreamState::Responses(ResponsesCollector::default()),
        };
        Self { splitter: EventSplitter::default(), state, start: Vec::new() }
    }

    /// Takes the next bytes, and says how many more are wanted.
    pub(super) fn feed(
        &mut self,
        mut bytes: &[u8],
        emit: Emit,
    ) -> Result<BodyNeeded, RequestFailure> {
        let room = MAX_START_BYTES - self.start.len();
        self.start.extend(bytes.iter().take(room));

        while self.needed() != BodyNeeded::Nothing
            && let Some(data) = self.splitter.next_event(&mut bytes)
        {
            self.add_event(&data, emit)?;
        }
        check_size(self.splitter.held_bytes())?;
        Ok(self.needed())
    }

    pub(super) fn finish(mut self, emit: Emit) -> Result<Reply, RequestFailure> {
        // The last event may lack its blank line.
        let last_event = self.feed(b"\n\n", emit);

        match self.state {
            StreamState::Done(reply) => return Ok(reply),
            // After the finish reason the reply is whole, even if the last event was torn.
            StreamState::Chat(chat) if chat.has_finish_reason() => return chat.finish(),
            StreamState::Chat(_) | StreamState::Responses(_) => {}
        }

        let start = String::from_utf8_lossy(&self.start);
        if !start.contains("data:") {
            return Err(RequestFailure::not_a_reply(&start));
        }
        last_event?;
        Err(RequestFailure::stream_ended_early())
    }

    fn needed(&self) -> BodyNeeded {
        match &self.state {
            StreamState::Done(_) => BodyNeeded::Nothing,
            StreamState::Chat(chat) if chat.has_finish_reason() => BodyNeeded::Optional,
            StreamState::Chat(_) | StreamState::Responses(_) => BodyNeeded::All,
        }
    }

    fn add_event(&mut self, data: &[u8], emit: Emit) -> Result<(), RequestFailure> {
        check_size(data.len())?;
        let data = str::from_utf8(data).map_err(|_| RequestFailure::not_utf8())?.trim();

        // Gateways send pings such as `data: keep-alive`. No piece of a reply is without braces.
        let is_json = data.contains(['{', '}']);
        match &mut self.state {
            StreamState::Chat(chat) if data == "[DONE]" => {
                if !chat.has_finish_reason() {
                    return Err(RequestFailure::stream_ended_early());
                }
                let reply = std::mem::take(chat).finish()?;
                self.state = StreamState::Done(reply);
            }
            StreamState::Chat(chat) if is_json => {
                chat.add_chunk(data, emit)?;
                check_size(chat.held_bytes())?;
            }
            StreamState::Responses(responses) if is_json => {
                let reply = responses.add_event(data, emit)?;
                check_size(responses.emitted_bytes())?;
                if let Some(reply) = reply {
                    self.state = StreamState::Done(reply);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_size(bytes: usize) -> Result<(), RequestFailure> {
    if bytes > MAX_REPLY_BYTES {
        return Err(RequestFailure::too_large());
    }
    Ok(())
}
