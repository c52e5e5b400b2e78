//! The Chat Completions API: requests here, replies in `reply`.

mod calls;
pub(super) mod reply;

use serde_json::json;

use super::body::Body;
use super::{Assistant, Host, Message, Purpose, Request, Thinking};

pub(super) fn encode(request: &Request, host: Host) -> (Vec<u8>, Vec<&'static str>) {
    let mut body = Body::new(request);
    messages(&mut body, request, host);
    body.tools(request, "{\"type\":\"function\",\"function\":{", "}}");
    match request.forced() {
        // llama.cpp, for one, ignores a choice by name.
        Some(_) if host != Host::DeepSeek => body.optional("tool_choice", "required"),
        Some(name) => {
            body.optional("tool_choice", json!({"type": "function", "function": {"name": name}}))
        }
        None => {}
    }
    match request.purpose {
        Purpose::Json => body.raw_field("response_format", "{\"type\":\"json_object\"}"),
        Purpose::JsonSchema(tool) => {
            if let Some(body) = body.open("response_format") {
                body.raw("{\"type\":\"json_schema\",\"json_schema\":{")
                    .schema_format(tool, request, host)
                    .raw("}}");
            }
        }
        _ => {}
    }
    if let Some(thinking) = request.thinking_for(host) {
        let off = thinking == Thinking::Off;
        // Only DeepSeek knows `thinking`, and only others need an effort to turn it off.
        if host == Host::DeepSeek || request.options.thinking.is_some() {
            body.optional("thinking", json!({"type": if off { "disabled" } else { "enabled" }}));
        }
        if host != Host::DeepSeek || !off {
            body.optional("reasoning_effort", thinking.effort());
        }
    }
    body.limit("max_tokens", request);
    if request.course.stream {
        body.optional("stream_options", json!({"include_usage": true}));
    }
    body.finish(request)
}

fn messages(body: &mut Body, request: &Request, host: Host) {
    body.key("messages").raw("[");
    if !request.system.is_empty() {
        body.text_message("system", request.system).raw("}");
    }
    let no_reasoning = request.demands_reasoning(host).then_some("");
    for message in request.messages() {
        match message {
            Message::User(input) => {
                body.user_message(
                    input,
                    "{\"type\":\"text\",\"text\":",
                    ("{\"type\":\"image_url\",\"image_url\":{\"url\":", "}}"),
                );
            }
            Message::Correction(text) => _ = body.text_message("user", text).raw("}"),
            Message::Result { id, content, .. } => {
                _ = body.text_message("tool", content).key("tool_call_id").value(id).raw("}")
            }
            Message::Assistant(message) => {
                body.text_message("assistant", &message.content);
                let replays = request.replays_reasoning(message);
                // Reasoning goes back once, under the name that this host gave it.
                let own_name = host != Host::DeepSeek
                    && message.extra.get("reasoning").is_some_and(|text| text.is_string());
                if let Some(reasoning) =
                    message.reasoning.as_deref().or(no_reasoning).filter(|_| replays && !own_name)
                {
                    body.key("reasoning_content").value(reasoning);
                }
                body.members(message.extra.iter().filter(|(key, _)| match key.as_str() {
                    "reasoning" => replays && own_name,
                    key => replays || key != "reasoning_details",
                }));
                calls(body, message);
                body.raw("}");
            }
        }
    }
    body.raw("]");
}

fn calls(body: &mut Body, message: &Assistant) {
    if message.calls.is_empty() {
        return;
    }
    body.key("tool_calls").raw("[");
    for call in &message.calls {
        body.next()
            .raw("{\"id\":")
            .value(&call.id)
            .raw(",\"type\":\"function\",\"function\":{\"name\":")
            .value(&call.name);
        body.key("arguments").value(call.json()).raw("}").members(&call.extra).raw("}");
    }
    body.raw("]");
}
