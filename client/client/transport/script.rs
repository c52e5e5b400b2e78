//! The transport behind `testing::Mock`: it answers from a list, and records the requests.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use deepseek_typed_runtime::lock;
use serde_json::{Value, json};

use super::translate::chat_to_responses;
use crate::client::incoming::Incoming;
use crate::outcome::{ErrorKind, Usage};
use crate::protocol::{RequestFailure, ResponseHead};

#[derive(Debug)]
pub(crate) enum ScriptedResponse {
    /// A Chat Completions response, to which the script adds its usage.
    Completion(Value),
    /// A response that is sent as it is.
    Raw { status: u16, body: String },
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
    /// What each completion reports.
    usage: Option<Usage>,
    requests: Vec<Value>,
}

impl Script {
    pub(crate) fn push(&self, response: ScriptedResponse) {
        lock(&self.state).responses.push_back(response);
    }

    pub(crate) fn set_responder(&self, responder: Responder) {
        lock(&self.state).responder = Some(responder);
    }

    pub(crate) fn set_usage(&self, usage: Usage) {
        lock(&self.state).usage = Some(usage);
    }

    pub(crate) fn responses_left(&self) -> usize {
        lock(&self.state).responses.len()
    }

    pub(crate) fn requests(&self) -> Vec<Value> {
        lock(&self.state).requests.clone()
    }

    pub(super) fn send(&self, body: &[u8], incoming: &mut Incoming) -> Result<(), RequestFailure> {
        let request = serde_json::from_slice(body).unwrap_or_default();
        let (status, mut body) = match self.respond_to(&request)? {
            ScriptedResponse::Completion(completion) => {
                (200, self.with_usage(completion).to_string())
            }
            ScriptedResponse::Raw { status, body } => (status, body),
        };

        // Only a request of the Responses API has `input`, which `extra_body` cannot set.
        if request.get("input").is_some()
            && let Some(translated) = chat_to_responses(&body)
        {
            body = translated;
        }

        incoming.take_head(ResponseHead { status, ..ResponseHead::default() })?;
        incoming.take_bytes(body.as_bytes())?;
        Ok(())
    }

    fn with_usage(&self, mut completion: Value) -> Value {
        if let Some(usage) = lock(&self.state).usage {
            completion["usage"] = json!({
                "prompt_cache_hit_tokens": usage.cache_hit,
                "prompt_cache_miss_tokens": usage.cache_miss,
                "completion_tokens": usage.output,
                "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
            });
        }
        completion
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
