//! The Chat Completions API: requests here, replies in `reply`.

mod calls;
pub(super) mod reply;

use serde_json::{Value, json};

use super::body::Body;
use super::{Assistant, Host, Message, Purpose, Request, Thinking, ToolCall};

pub(super) fn encode(request: &Request, host: Host) -> (Vec<u8>, Vec<&'static str>) {
    let mut body = Body::new(request);
    messages(&mut body, request, host);
    body.tools(request, "{\"type\":\"function\",\"function\":{", "}}");
    body.tool_choice(request, host, |name| json!({"type": "function", "function": {"name": name}}));
    match request.purpose {
        Purpose::Json => body.raw_field("response_format", r#"{"type":"json_object"}"#),
        Purpose::JsonSchema(tool) if let Some(body) = body.open("response_format") => {
            body.raw(r#"{"type":"json_schema","json_schema":{"#);
            body.schema_format(tool, request.options.strict, host).raw("}}");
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
    if request.overrides.stream {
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
    let image = [r#"{"type":"image_url","image_url":{"url":"#, "}}"];
    for message in request.messages() {
        let open = match message {
            Message::User(input) => body.user(input, r#"{"type":"text","text":"#, image),
            Message::Correction(text) => body.text_message("user", text),
            Message::Result { id, content, .. } => {
                body.text_message("tool", content).key("tool_call_id").value(id)
            }
            Message::Assistant(message @ Assistant { content, reasoning, extra, .. }) => {
                let (body, replays) =
                    (body.text_message("assistant", content), request.replays_reasoning(message));
                // Reasoning goes back once, under the name that this host gave it.
                let own_name =
                    host != Host::DeepSeek && extra.get("reasoning").is_some_and(Value::is_string);
                let reasoning =
                    reasoning.as_deref().or(no_reasoning).filter(|_| replays && !own_name);
                reasoning.map(|reasoning| body.key("reasoning_content").value(reasoning));
                body.members(extra.iter().filter(|(key, _)| match key.as_str() {
                    "reasoning" => replays && own_name,
                    key => replays || key != "reasoning_details",
                }));
                if message.calls.is_empty() { body } else { calls(body, &message.calls) }
            }
        };
        open.raw("}");
    }
    body.raw("]");
}

fn calls<'a, 'b>(body: &'a mut Body<'b>, calls: &[ToolCall]) -> &'a mut Body<'b> {
    body.key("tool_calls").raw("[");
    for call in calls {
        body.next().raw(r#"{"id":"#).value(&call.id).raw(r#","type":"function","function":{"#);
        body.key("name").value(&call.name).key("arguments").value(call.json()).raw("}");
        body.members(call.extra.iter()).raw("}");
    }
    body.raw("]")
}
