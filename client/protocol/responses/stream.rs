//! Follows the events of a Responses stream.
//!
//! The last event holds the whole response, and the reply is read from that alone. The events
//! before it are only passed on as [`Delta`]s, so nothing has to be joined.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::reply::read_response;
use crate::outcome::FinishReason;
use crate::protocol::event_stream::Collector;
use crate::protocol::raw_value::{parse, storable};
use crate::protocol::surrogates::{TextJoiner, TextPiece};
use crate::protocol::{Delta, Emit, Reply, RequestFailure};

#[derive(Deserialize)]
struct StreamEvent<'a> {
    #[serde(rename = "type", default)]
    kind: String,
    delta: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    output_index: Option<usize>,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    error: Option<Value>,
}

#[derive(Default)]
struct ResponsesCollector {
    /// The name of the call that is arriving. The events with its arguments do not repeat it.
    call_name: String,
    /// Joins the text of the item that is arriving.
    joiner: TextJoiner,
    emitted_bytes: usize,
}

#[inline]
pub(crate) fn new_collector() -> Box<dyn Collector> {
    Box::new(ResponsesCollector::default())
}

impl Collector for ResponsesCollector {
    fn held_bytes(&self) -> usize {
        self.emitted_bytes
    }

    #[inline]
    fn add_event(&mut self, json: &str, emit: Emit) -> Result<Option<Reply>, RequestFailure> {
        let event: StreamEvent = parse(json)?;
        if let Some(error) = &event.error {
            return Err(RequestFailure::inside_ok(error));
        }

        let piece = event.delta.and_then(|delta| TextPiece::of_string(delta.get()));
        let text = &self.joiner.push(piece.unwrap_or_default());
        self.emitted_bytes += text.len();

        let kind = event.kind.trim_start_matches("response.");
        match kind {
            "reasoning_text.delta" => emit(Delta::Reasoning(text)),
            "output_text.delta" => emit(Delta::Text(text)),
            "reasoning_text.done" if let Some(rest) = self.joiner.flush() => {
                emit(Delta::Reasoning(&rest))
            }
            "output_text.done" if let Some(rest) = self.joiner.flush() => emit(Delta::Text(&rest)),
            "output_item.added" => {
                let item = event.item.and_then(storable).unwrap_or_default();
                self.joiner = TextJoiner::default();
                self.call_name = item["name"].as_str().unwrap_or_default().to_owned();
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
#[inline]
fn read_last_event(kind: &str, response: &RawValue) -> Result<Reply, RequestFailure> {
    let mut reply = read_response(response.get())?;
    let looks_whole = matches!(reply.finish, FinishReason::Stop | FinishReason::ToolCalls);
    if looks_whole && kind != "completed" {
        reply.finish = FinishReason::Interrupted(kind.to_owned());
    }
    Ok(reply)
}
