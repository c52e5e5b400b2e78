//! One response while it arrives. A transport, or the cache, hands it the head and the bytes.

use super::events::EventQueue;
use super::meter::Meter;
use crate::protocol::{
    BodyNeeded, Codec, Delta, Reply, RequestFailure, ResponseHead, ResponseReader,
};

pub(super) struct Incoming<'a> {
    reader: ResponseReader,
    listeners: Listeners<'a>,
    /// A copy of the body so far, if the cache may want it.
    pub copy: Option<Vec<u8>>,
}

/// Those who are told of each piece of the reply.
struct Listeners<'a> {
    /// Set if a stream is watching.
    events: Option<&'a EventQueue>,
    /// Set unless the reply comes from the cache, or is not billed by the token.
    meter: Option<Meter<'a>>,
    /// How many pieces they have been told of.
    pieces: usize,
}

impl Listeners<'_> {
    fn tell(&mut self, delta: &Delta) {
        self.pieces += 1;
        if let Some(meter) = &mut self.meter {
            meter.count(delta);
        }
        if let Some(events) = self.events {
            events.push_delta(delta);
        }
    }
}

impl<'a> Incoming<'a> {
    pub(super) fn new(codec: &'static Codec, events: Option<&'a EventQueue>) -> Self {
        Self {
            reader: ResponseReader::new(codec),
            listeners: Listeners { events, meter: None, pieces: 0 },
            copy: None,
        }
    }

    /// Counts what the request uses, however it ends.
    pub(super) fn measure_with(&mut self, meter: Meter<'a>) {
        self.listeners.meter = Some(meter);
    }

    /// Takes the whole body as the reply's content, for a service that is no chat API.
    pub(super) fn leave_unparsed(&mut self) {
        self.reader.unparsed = true;
    }

    pub(super) fn head(&self) -> &ResponseHead {
        &self.reader.head
    }

    /// How many pieces of the model's own writing have arrived. A keep-alive line is none.
    pub(super) fn pieces(&self) -> usize {
        self.listeners.pieces
    }

    /// Takes the status and the headers, and says how much of the body is needed.
    pub(super) fn take_head(&mut self, head: ResponseHead) -> Result<BodyNeeded, RequestFailure> {
        self.reader.head = head;
        self.take_bytes(&[])
    }

    /// Takes the next piece of the body, and says how much more is needed.
    pub(super) fn take_bytes(&mut self, bytes: &[u8]) -> Result<BodyNeeded, RequestFailure> {
        if let Some(copy) = &mut self.copy {
            copy.extend_from_slice(bytes);
        }
        self.reader.feed(bytes, &mut |delta| self.listeners.tell(&delta))
    }

    /// Ends the response. `carried` says whether all that was needed of it has arrived.
    pub(super) fn finish(
        self,
        carried: Result<(), RequestFailure>,
    ) -> Result<Reply, RequestFailure> {
        let Self { reader, mut listeners, .. } = self;
        let status = reader.head.status;
        let outcome = carried.and_then(|()| reader.finish(&mut |delta| listeners.tell(&delta)));

        if let Some(meter) = listeners.meter {
            match &outcome {
                Ok(reply) => meter.finish_with_reply(reply),
                Err(failure) => meter.finish_with_failure(failure, status),
            }
        }
        outcome
    }
}
