//! The Responses API.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::body::Body;
use super::message::{Assistant, MAX_CALLS, Message, Reply, ToolCall};
use super::receive::{Emit, storable, text_of};
use super::{Delta, Host, Purpose, Request, RequestFailure, Thinking, usage};
use crate::{FinishReason, Usage};

pub(super) fn encode(request: &Request, host: Host) -> (Vec<u8>, Vec<&'static str>) {
    let mut body = Body::new(request);
    if !request.system.is_empty() {
        body.field("instructions", request.system);
    }
    input(&mut body, request, host);
    body.tools(request, "{\"type\":\"function\"", "}");
    body.tool_choice(request, host, |name| json!({"type": "function", "name": name}));
    match request.purpose {
        Purpose::Json => body.raw_field("text", r#"{"format":{"type":"json_object"}}"#),
        Purpose::JsonSchema(tool) if let Some(body) = body.open("text") => {
            body.raw(r#"{"format":{"type":"json_schema""#);
            body.schema_format(tool, request.options.strict, host).raw("}}");
        }
        _ => {}
    }
    if let Some(thinking) = request.thinking_for(host) {
        body.optional("reasoning", json!({"effort": thinking.effort()}));
    }
    body.limit("max_output_tokens", request);
    body.finish(request)
}

fn input(body: &mut Body, request: &Request, host: Host) {
    let thinks = request.thinking() != Some(Thinking::Off);
    let demands_reasoning = thinks && request.demands_reasoning(host);
    body.key("input").raw("[");
    let (text, image) =
        (r#"{"type":"input_text","text":"#, r#"{"type":"input_image","image_url":"#);
    for message in request.messages() {
        match message {
            Message::User(input) => _ = body.user(input, text, [image, "}"]).raw("}"),
            Message::Correction(text) => _ = body.text_message("user", text).raw("}"),
            Message::Assistant(message) => {
                let demanded = demands_reasoning && request.involves_tools(message);
                assistant(body, message, request.replays_reasoning(message), demanded);
            }
            Message::Result { id, content, .. } => {
                body.next().raw(r#"{"type":"function_call_output","call_id":"#).value(id);
                body.key("output").value(content).raw("}");
            }
        }
    }
    body.raw("]");
}

fn assistant(body: &mut Body, message: &Assistant, replays_reasoning: bool, demanded: bool) {
    let reasoning = message.reasoning.as_deref().filter(|text| !text.is_empty());
    let is_reasoning = |item: &&Value| item["type"] == "reasoning";
    // This API takes an empty reasoning item for a missing one, so a space stands in.
    let made = match reasoning {
        Some(text) => (replays_reasoning && !message.items.iter().any(|item| is_reasoning(&item)))
            .then_some(text),
        None => demanded.then_some(" "),
    };
    if let Some(text) = made {
        body.next().raw("{\"type\":\"reasoning\",\"summary\":[],\"content\":[{\"type\":\"reasoning_text\",\"text\":").value(text).raw("}]}");
    }
    for item in message.items.iter().filter(|item| replays_reasoning || !is_reasoning(item)) {
        body.next().value(item);
    }
    let has_message = message.items.iter().any(|item| item["type"] == "message");
    if !has_message && (!message.content.is_empty() || message.calls.is_empty()) {
        body.text_message("assistant", &message.content).raw("}");
    }
    // The calls go last and together, since any item between two of them earns a 400.
    for call in &message.calls {
        body.next().raw("{\"type\":\"function_call\",\"call_id\":").value(&call.id);
        body.key("name").value(&call.name).key("arguments").value(call.json()).raw("}");
    }
}

#[derive(Deserialize)]
struct Response<'a> {
    status: Option<String>,
    error: Option<Value>,
    #[serde(default)]
    incomplete_details: Value,
    #[serde(borrow)]
    output: Option<Vec<&'a RawValue>>,
    usage: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct CallItem<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    call_id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

/// Reads a whole response.
pub(super) fn reply(json: &str) -> Result<Reply, RequestFailure> {
    let unreadable = |why| RequestFailure::unreadable(json, &why);
    let response: Response = serde_json::from_str(json).map_err(unreadable)?;
    if let Some(error) = &response.error {
        return Err(RequestFailure::inside_ok(error));
    }
    let (mut message, mut refusal) = (Assistant::default(), String::new());
    for &raw in response.output.as_ref().ok_or_else(RequestFailure::no_answer)? {
        let call: CallItem = serde_json::from_str(raw.get()).map_err(unreadable)?;
        if call.kind.as_deref() != Some("function_call") {
            refusal += &add_item(&mut message, raw);
        } else if message.calls.len() == MAX_CALLS {
            return Err(RequestFailure::too_many_calls());
        } else {
            let (id, name) = (call.call_id.unwrap_or_default(), call.name.unwrap_or_default());
            let arguments = call.arguments.and_then(text_of).unwrap_or_default();
            message.calls.push(ToolCall { id, name, arguments, ..ToolCall::default() });
        }
    }
    let finish = match response.status.as_deref() {
        Some("completed") | None if message.calls.is_empty() => FinishReason::Stop,
        Some("completed") | None => FinishReason::ToolCalls,
        Some("incomplete") => match response.incomplete_details["reason"].as_str() {
            Some("content_filter") => FinishReason::ContentFilter,
            Some("max_output_tokens") | None => FinishReason::Length,
            Some(reason) => FinishReason::Interrupted(reason.to_owned()),
        },
        Some(status) => FinishReason::Interrupted(status.to_owned()),
    };
    let (usage, model) =
        (usage::read(response.usage, Usage::default()), response.model.and_then(text_of));
    Ok(Reply { message, finish, usage, model, refusal })
}

/// Adds an item that is no call, and gives the words of any refusal in it.
fn add_item(message: &mut Assistant, raw: &RawValue) -> String {
    #[derive(Default, Deserialize)]
    struct Item {
        #[serde(rename = "type")]
        kind: String,
        content: Option<Vec<Part>>,
    }
    #[derive(Deserialize)]
    struct Part {
        text: Option<String>,
        refusal: Option<String>,
    }
    message.items.extend(storable(raw));
    let Item { kind, content } = serde_json::from_str(raw.get()).unwrap_or_default();
    let parts = || content.iter().flatten();
    let text: String = parts().filter_map(|part| part.text.as_deref()).collect();
    let (whole, joint) = match kind.as_str() {
        "message" => (&mut message.content, "\n\n"),
        "reasoning" => (message.reasoning.get_or_insert_default(), "\n"),
        _ => return String::new(),
    };
    whole.push_str(if whole.is_empty() || text.is_empty() { "" } else { joint });
    whole.push_str(&text);
    parts().filter_map(|part| part.refusal.as_deref()).collect()
}

#[derive(Deserialize)]
struct Event<'a> {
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

/// Follows a stream. Its last event holds the whole response, so the others are only passed on.
#[derive(Default)]
pub(super) struct Collector {
    /// The name of the call that is arriving.
    name: String,
    pub size: usize,
}

impl Collector {
    pub(super) fn add(&mut self, json: &str, emit: Emit) -> Result<Option<Reply>, RequestFailure> {
        let event: Event =
            serde_json::from_str(json).map_err(|why| RequestFailure::unreadable(json, &why))?;
        if let Some(error) = &event.error {
            return Err(RequestFailure::inside_ok(error));
        }
        let text = event.delta.as_str().unwrap_or_default();
        self.size += text.len();
        match (event.kind.trim_start_matches("response."), event.response) {
            ("reasoning_text.delta", _) => emit(Delta::Reasoning(text)),
            ("output_text.delta", _) => emit(Delta::Text(text)),
            ("output_item.added", _) => {
                event.item["name"].as_str().unwrap_or_default().clone_into(&mut self.name)
            }
            ("function_call_arguments.delta", _) => {
                let call = event.output_index.unwrap_or(0);
                emit(Delta::Arguments { call, name: &self.name, text });
            }
            (status @ ("completed" | "incomplete" | "failed"), Some(response)) => {
                let mut reply = reply(response.get())?;
                let looks_whole =
                    matches!(reply.finish, FinishReason::Stop | FinishReason::ToolCalls);
                if status != "completed" && looks_whole {
                    reply.finish = FinishReason::Interrupted(status.to_owned());
                }
                return Ok(Some(reply));
            }
            ("error", _) => {
                return Err(RequestFailure::inside_ok(
                    &serde_json::from_str(json).unwrap_or_default(),
                ));
            }
            _ => {}
        }
        Ok(None)
    }
}
