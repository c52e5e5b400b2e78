//! A transport that answers from a list, for `testing::Mock`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::Sink;
use crate::ErrorKind;
use crate::lock::lock;
use crate::protocol::{Outgoing, RequestFailure, ResponseHead};

#[derive(Clone, Default)]
pub(crate) struct Script(pub Arc<Mutex<Lines>>);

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

impl Script {
    pub(super) fn send(&self, outgoing: &Outgoing, sink: Sink) -> Result<(), RequestFailure> {
        let request: Value = serde_json::from_slice(&outgoing.body).unwrap_or_default();
        let mut lines = lock(&self.0);
        lines.requests.push(request.clone());
        let (next, responder, number) =
            (lines.responses.pop_front(), lines.responder.clone(), lines.requests.len());
        // The responder is the user's code, and may look at the mock.
        drop(lines);
        let Some((status, body)) = next.or_else(|| Some((200, responder?(&request)))) else {
            let what = format!("the mock has no reply for request number {number}");
            return Err(RequestFailure::new(ErrorKind::Config, what, ""));
        };
        sink(Some(ResponseHead { status, ..ResponseHead::default() }), body.as_bytes()).map(drop)
    }
}
