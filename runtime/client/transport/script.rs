//! The transport behind `testing::Mock`: it answers from a list, and records the requests.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::translate::chat_to_responses;
use crate::client::incoming::Incoming;
use crate::lock::lock;
use crate::outcome::ErrorKind;
use crate::protocol::{RequestFailure, ResponseHead};

#[derive(Debug)]
pub(crate) struct ScriptedResponse {
    pub status: u16,
    pub body: String,
}

/// Makes the response to a request from its body.
type Responder = Arc<dyn Fn(&Value) -> ScriptedResponse + Send + Sync>;

/// Clones share the responses and the record.
#[derive(Clone, Default)]
pub(crate) struct Script {
    state: Arc<Mutex<ScriptState>>,
}

#[derive(Default)]
struct ScriptState {
    /// One for each request to come.
    responses: VecDeque<ScriptedResponse>,
    /// Answers once `responses` has run out.
    responder: Option<Responder>,
    requests: Vec<Value>,
}

impl Script {
    pub(crate) fn push(&self, response: ScriptedResponse) {
        lock(&self.state).responses.push_back(response);
    }

    pub(crate) fn set_responder(&self, responder: Responder) {
        lock(&self.state).responder = Some(responder);
    }

    pub(crate) fn responses_left(&self) -> usize {
        lock(&self.state).responses.len()
    }

    pub(crate) fn requests(&self) -> Vec<Value> {
        lock(&self.state).requests.clone()
    }

    pub(super) fn send(&self, body: &[u8], incoming: &mut Incoming) -> Result<(), RequestFailure> {
        let request = serde_json::from_slice(body).unwrap_or_default();
        let mut response = self.respond_to(&request)?;

        // Only a request of the Responses API has `input`, which `extra_body` cannot set.
        if request.get("input").is_some()
            && let Some(translated) = chat_to_responses(&response.body)
        {
            response.body = translated;
        }

        incoming.take_head(ResponseHead { status: response.status, ..ResponseHead::default() })?;
        incoming.take_bytes(response.body.as_bytes())?;
        Ok(())
    }

    fn respond_to(&self, request: &Value) -> Result<ScriptedResponse, RequestFailure> {
        let mut state = lock(&self.state);
        state.requests.push(request.clone());
        if let Some(response) = state.responses.pop_front() {
            return Ok(response);
        }
        let Some(responder) = state.responder.clone() else {
            let summary =
                format!("the mock has no reply for request number {}", state.requests.len());
            return Err(RequestFailure::new(ErrorKind::Config, summary, ""));
        };

        // The responder is the user's code, and may look at the mock.
        drop(state);
        Ok(responder(request))
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        lock(&self.state).responses.fmt(f)
    }
}
