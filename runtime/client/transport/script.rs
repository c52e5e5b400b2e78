//! A transport that answers from a list, for `testing::Mock`.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::{Part, Sink};
use crate::ErrorKind;
use crate::wire::{Fault, Head, Outgoing};

#[derive(Clone, Debug, Default)]
pub(crate) struct Script(Arc<Mutex<Lines>>);

/// Gives the body of the response to a request.
pub(crate) type Responder = Arc<dyn Fn(&Value) -> String + Send + Sync>;

#[derive(Default)]
pub(crate) struct Lines {
    /// A status and a body for each request to come.
    pub responses: VecDeque<(u16, String)>,
    /// Answers once those have run out.
    pub responder: Option<Responder>,
    pub requests: Vec<Value>,
}

impl fmt::Debug for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lines").field("responses", &self.responses).finish_non_exhaustive()
    }
}

impl Script {
    pub(crate) fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn send(&self, outgoing: &Outgoing, sink: Sink) -> Result<(), Fault> {
        let (request, mut lines) =
            (serde_json::from_slice::<Value>(&outgoing.body).unwrap_or_default(), self.lines());
        lines.requests.push(request.clone());
        let (next, responder, number) =
            (lines.responses.pop_front(), lines.responder.clone(), lines.requests.len());
        // The responder is the user's code, and may look at the mock.
        drop(lines);
        let Some((status, body)) = next.or_else(|| Some((200, responder?(&request)))) else {
            let what = format!("the mock has no reply for request number {number}");
            return Err(Fault::new(ErrorKind::Config, what, ""));
        };
        sink(Part::Head(Head { status, ..Head::default() }))?;
        sink(Part::Bytes(body.as_bytes())).map(drop)
    }
}
