//! Reads a body that is a stream of server-sent events into a [`Reply`].
//!
//! The collector of each API understands the events. This module decides when the stream is over,
//! and keeps what is held in memory within bounds.

use deepseek_typed_runtime::lean::contains;

use super::reply::MAX_REPLY_BYTES;
use super::sse::EventSplitter;
use super::{BodyNeeded, Emit, Reply, RequestFailure};

/// How much of the start of a body is kept to be shown in an error.
const MAX_START_BYTES: usize = 1024;

/// Builds a reply from the events of one API.
pub(crate) trait Collector: Send + Sync {
    /// Takes one event. Gives the reply if that was the last.
    fn add_event(&mut self, json: &str, emit: Emit) -> Result<Option<Reply>, RequestFailure>;

    /// Roughly the memory that the reply takes so far.
    fn held_bytes(&self) -> usize;

    /// Whether the last event is `[DONE]`, and not one that holds the reply.
    fn ends_with_done(&self) -> bool {
        false
    }

    /// Whether the reply is whole before the last event. Only its usage may then still come.
    fn is_whole(&self) -> bool {
        false
    }

    /// The reply so far, if it is whole.
    fn take_reply(&mut self) -> Result<Reply, RequestFailure> {
        Err(RequestFailure::stream_ended_early())
    }
}

pub(super) struct EventStream {
    splitter: EventSplitter,
    state: StreamState,
    /// The first bytes, in case the body turns out to be plain text such as `Bad Gateway`.
    start: Vec<u8>,
}

enum StreamState {
    Open(Box<dyn Collector>),
    /// The last event has come. Anything after it is ignored.
    Done(Box<Reply>),
}

impl EventStream {
    pub(super) fn new(collector: Box<dyn Collector>) -> Self {
        let state = StreamState::Open(collector);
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
            StreamState::Done(reply) => return Ok(*reply),
            // After the finish reason the reply is whole, even if the last event was torn.
            StreamState::Open(mut collector) if collector.is_whole() => {
                return collector.take_reply();
            }
            StreamState::Open(_) => {}
        }

        let start = String::from_utf8_lossy(&self.start);
        if !contains(&start, "data:") {
            return Err(RequestFailure::not_a_reply(&start));
        }
        last_event?;
        Err(RequestFailure::stream_ended_early())
    }

    fn needed(&self) -> BodyNeeded {
        match &self.state {
            StreamState::Done(_) => BodyNeeded::Nothing,
            StreamState::Open(collector) if collector.is_whole() => BodyNeeded::Optional,
            StreamState::Open(_) => BodyNeeded::All,
        }
    }

    fn add_event(&mut self, data: &[u8], emit: Emit) -> Result<(), RequestFailure> {
        check_size(data.len())?;
        let data = str::from_utf8(data).map_err(|_| RequestFailure::not_utf8())?.trim();

        let StreamState::Open(collector) = &mut self.state else { return Ok(()) };

        if data == "[DONE]" && collector.ends_with_done() {
            self.state = StreamState::Done(Box::new(collector.take_reply()?));
            return Ok(());
        }
        // Gateways send pings such as `data: keep-alive`. No piece of a reply is without braces.
        if !data.contains(['{', '}']) {
            return Ok(());
        }
        let reply = collector.add_event(data, emit)?;
        check_size(collector.held_bytes())?;
        if let Some(reply) = reply {
            self.state = StreamState::Done(Box::new(reply));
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
