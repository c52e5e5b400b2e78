//! A transport that answers from a list, for `testing::Mock`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::{Part, Sink};
use crate::ErrorKind;
use crate::wire::{Fault, Head, Outgoing};

#[derive(Clone, Debug, Default)]
pub(crate) struct Script(Arc<Mutex<Lines>>);

#[derive(Debug, Default)]
pub(crate) struct Lines {
    /// A status and a body for each request to come.
    pub responses: VecDeque<(u16, String)>,
    pub requests: Vec<Value>,
}

impl Script {
    pub(crate) fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn send(&self, outgoing: &Outgoing, sink: Sink) -> Result<(), Fault> {
        let mut lines = self.lines();
        lines.requests.push(serde_json::from_slice(&outgoing.body).unwrap_or_default());
        let Some((status, body)) = lines.responses.pop_front() else {
            let what = format!("the mock has no reply for request number {}", lines.requests.len());
            return Err(Fault::new(ErrorKind::Config, what, ""));
        };
        sink(Part::Head(Head { status, ..Head::default() }))?;
        sink(Part::Bytes(body.as_bytes())).map(drop)
    }
}
