//! One response while it arrives. A transport, or the cache, hands it the head and the bytes.

use super::events::EventQueue;
use crate::protocol::{
    Api, BodyNeeded, Delta, Reply, RequestFailure, ResponseHead, ResponseReader,
};

pub(super) struct Incoming<'a> {
    reader: ResponseReader,
    /// Gets each piece of the reply, if a stream is watching.
    events: Option<&'a EventQueue>,
    /// A copy of the body so far, if the cache may want it.
    pub copy: Option<Vec<u8>>,
}

impl<'a> Incoming<'a> {
    pub(super) fn new(api: Api, events: Option<&'a EventQueue>) -> Self {
        Self { reader: ResponseReader::new(api), events, copy: None }
    }

    /// Takes the whole body as the reply's content, for a service that is no chat API.
    pub(super) fn leave_unparsed(&mut self) {
        self.reader.unparsed = true;
    }

    pub(super) fn head(&self) -> &ResponseHead {
        &self.reader.head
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
        self.reader.feed(bytes, &mut forward_to(self.events))
    }

    pub(super) fn finish(self) -> Result<Reply, RequestFailure> {
        self.reader.finish(&mut forward_to(self.events))
    }
}

fn forward_to(events: Option<&EventQueue>) -> impl FnMut(Delta) + Send {
    move |delta| {
        if let Some(events) = events {
            events.push_delta(&delta);
        }
    }
}
