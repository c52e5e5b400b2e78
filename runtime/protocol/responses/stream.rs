//! Follows the events of a Responses stream.
//!
//! The last event holds the whole response, and the reply is read from that alone. The events
//! before it are only passed on as [`Delta`]s, so nothing has to be joined.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::reply::read_whole;
use crate::outcome::FinishReason;
use crate::protocol::raw_value::parse;
use crate::protocol::{Delta, Emit, Reply, RequestFailure};

#[derive(Deserialize)]
struct StreamEvent<'a> {
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    delta: Value,
    #[serde(default)]
    item: Value,
    output_index: Option<usize>,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    error: Option<Value>,
}

#[derive(Default)]
pub(crate) struct ResponsesCollector {
    /// The name of the call that is arriving. The events with its arguments do not repeat it.
    call_name: String,
    emitted_bytes: usize,
}

impl ResponsesCollector {
    /// How much text has been passed on.
    pub(crate) fn emitted_bytes(&self) -> usize {
        self.emitted_bytes
    }

    /// Takes one event. Returns the reply if that was the last.
    pub(crate) fn add_event(
        &mut self,
        json: &str,
        emit: Emit,
    ) -> Result<Option<Reply>, RequestFailure> {
        let event: StreamEvent = parse(json)?;
        if let Some(error) = &event.error {
            return Err(RequestFailure::inside_ok(error));
        }

        let text = event.delta.as_str().unwrap_or_default();
        self.emitted_bytes += text.len();

        let kind = event.kind.trim_start_matches("response.");
        match kind {
            "reasoning_text.delta" => emit(Delta::Reasoning(text)),
            "output_text.delta" => emit(Delta::Text(text)),
            "output_item.added" => {
                self.call_name = event.item["name"].as_str().unwrap_or_default().to_owned();
            }
            "function_call_arguments.delta" => {
                let call = event.output_index.unwrap_or(0);
                emit(Delta::Arguments { call, name: &self.call_name, text });
            }
            "completed" | "incomplete" | "failed" => {
                if let Some(response) = event.response {
                    return read_last_event(kind, response).map(Some);
                }
            }
            "error" => {
                // The event itself has the error's `code` and `message`.
                let error = serde_json::from_str(json).unwrap_or_default();
                return Err(RequestFailure::inside_ok(&error));
            }
            _ => {}
        }
        Ok(None)
    }
}

/// A response that looks whole is not trusted if its event says that it failed or is incomplete.
fn read_last_event(kind: &str, response: &RawValue) -> Result<Reply, RequestFailure> {
    let mut reply = read_whole(response.get())?;
    let looks_whole = matches!(reply.finish, FinishReason::Stop | FinishReason::ToolCalls);
    if looks_whole && kind != "completed" {
        reply.finish = FinishReason::Interrupted(kind.to_owned());
    }
    Ok(reply)
}
