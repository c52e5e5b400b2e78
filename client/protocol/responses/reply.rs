//! Reads the JSON of a whole Responses response into a [`Reply`].
//!
//! The response's output is a list of items. Calls become [`ToolCall`]s. Every other item is kept
//! as it came, to be replayed, and its text is added to the message's content or reasoning.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::outcome::{FinishReason, Usage};
use crate::protocol::raw_value::{parse, storable, text_of};
use crate::protocol::surrogates::replace_lone_halves;
use crate::protocol::{Assistant, Delta, Emit, MAX_CALLS, Reply, RequestFailure, ToolCall, usage};

#[derive(Deserialize)]
struct ResponseObject<'a> {
    status: Option<String>,
    error: Option<Value>,
    #[serde(default)]
    incomplete_details: Value,
    #[serde(borrow)]
    output: Option<Vec<&'a RawValue>>,
    usage: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
}

/// The fields of an output item that a call has.
#[derive(Deserialize)]
struct CallItem<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    call_id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

/// The fields of an output item that a message or a piece of reasoning has.
#[derive(Deserialize)]
struct TextItem {
    #[serde(rename = "type")]
    kind: String,
    content: Option<Vec<ContentPart>>,
}

#[derive(Deserialize)]
struct ContentPart {
    text: Option<String>,
    refusal: Option<String>,
}

/// Reads a response that came as one JSON body.
#[inline]
pub(crate) fn read_whole(json: &str, emit: Emit) -> Result<Reply, RequestFailure> {
    let reply = read_response(json)?;
    emit_whole(&reply.message, emit);
    Ok(reply)
}

/// Reports a message that came all at once, so that a caller who watches a stream still sees it.
fn emit_whole(message: &Assistant, emit: Emit) {
    if let Some(reasoning) = &message.reasoning {
        emit(Delta::Reasoning(reasoning));
    }
    emit(Delta::Text(&message.content));
    for (position, call) in message.calls.iter().enumerate() {
        emit(Delta::Arguments { call: position, name: &call.name, text: &call.arguments });
    }
}

/// Reads the response object, which the last event of a stream has too.
#[inline]
pub(super) fn read_response(json: &str) -> Result<Reply, RequestFailure> {
    let json = &*replace_lone_halves(json);
    let response: ResponseObject = parse(json)?;
    if let Some(error) = &response.error {
        return Err(RequestFailure::inside_ok(error));
    }
    let Some(output) = &response.output else {
        return Err(RequestFailure::no_answer_in(json));
    };

    let mut reply = Reply {
        usage: usage::read(response.usage, Usage::default()),
        id: response.id.and_then(text_of),
        model: response.model.and_then(text_of),
        ..Reply::default()
    };
    for raw in output {
        let item: CallItem = serde_json::from_str(raw.get())
            .map_err(|error| RequestFailure::unreadable(json, &error))?;
        if item.kind.as_deref() == Some("function_call") {
            add_call(&mut reply.message.calls, item)?;
        } else {
            add_other_item(&mut reply, raw);
        }
    }
    reply.finish = finish_reason(&response, &reply.message.calls);
    Ok(reply)
}

fn add_call(calls: &mut Vec<ToolCall>, item: CallItem) -> Result<(), RequestFailure> {
    if calls.len() == MAX_CALLS {
        return Err(RequestFailure::too_many_calls());
    }
    calls.push(ToolCall {
        id: item.call_id.unwrap_or_default(),
        name: item.name.unwrap_or_default(),
        arguments: item.arguments.and_then(text_of).unwrap_or_default(),
        ..ToolCall::default()
    });
    Ok(())
}

#[inline]
fn add_other_item(reply: &mut Reply, raw: &RawValue) {
    let message = &mut reply.message;
    if let Some(item) = storable(raw) {
        message.items.push(item);
    }

    let Ok(item) = serde_json::from_str::<TextItem>(raw.get()) else {
        return;
    };
    let parts = item.content.unwrap_or_default();
    let text: String = parts.iter().filter_map(|part| part.text.as_deref()).collect();
    match item.kind.as_str() {
        "message" => append(&mut message.content, "\n\n", &text),
        "reasoning" => append(message.reasoning.get_or_insert_default(), "\n", &text),
        _ => return,
    }
    reply.refusal.extend(parts.iter().filter_map(|part| part.refusal.as_deref()));
}

fn append(whole: &mut String, separator: &str, text: &str) {
    if !whole.is_empty() && !text.is_empty() {
        whole.push_str(separator);
    }
    whole.push_str(text);
}

/// This API has a status where the Chat API has a finish reason.
fn finish_reason(response: &ResponseObject, calls: &[ToolCall]) -> FinishReason {
    match response.status.as_deref().unwrap_or("completed") {
        "completed" if calls.is_empty() => FinishReason::Stop,
        "completed" => FinishReason::ToolCalls,
        "incomplete" => match response.incomplete_details["reason"].as_str() {
            Some("content_filter") => FinishReason::ContentFilter,
            Some("max_output_tokens") | None => FinishReason::Length,
            Some(reason) => FinishReason::Interrupted(reason.to_owned()),
        },
        status => FinishReason::Interrupted(status.to_owned()),
    }
}
