//! Writes a [`Request`] as the body of a Responses request.
//!
//! DeepSeek keeps no state between requests, so each one replays the whole conversation as a list
//! of items. The order of the fields is fixed, because caches are keyed by these bytes.

use serde_json::Value;

use crate::protocol::body::{
    EncodedBody, RequestBody, write_function, write_schema_format, write_text_message,
};
use crate::protocol::content::{FileFields, ImageDetail, Part};
use crate::protocol::json_writer::JsonWriter;
use crate::protocol::{
    Assistant, Host, Input, Message, OptionalField, Purpose, Request, Thinking, ToolCall,
};

/// Stands in for reasoning that the server demands and the message lacks. This API takes an empty
/// text for a missing one.
const BLANK_REASONING: &str = " ";

pub(crate) fn encode(request: &Request, host: Host) -> EncodedBody {
    let mut body = RequestBody::new(request);
    if !request.system.is_empty() {
        body.field("instructions", request.system);
    }
    body.field_with("input", |json| write_input(json, request, host));
    if !request.functions.is_empty() {
        body.field_with("tools", |json| write_tools(json, request));
    }
    body.tool_choice(host, |name| format!(r#"{{"name":{name},"type":"function"}}"#));
    add_text_format(&mut body, request, host);
    if let Some(thinking) = request.thinking_for(host) {
        body.optional_field(
            OptionalField::Reasoning,
            "reasoning",
            &format!(r#"{{"effort":"{}"}}"#, thinking.effort()),
        );
    }
    body.output_limit("max_output_tokens");
    body.finish()
}

fn add_text_format(body: &mut RequestBody, request: &Request, host: Host) {
    match request.purpose {
        Purpose::Json => body.optional_field(
            OptionalField::JsonMode,
            "text",
            r#"{"format":{"type":"json_object"}}"#,
        ),
        Purpose::JsonSchema(format) => body.field_with("text", |json| {
            json.object(|json| {
                json.key("format").object(|json| {
                    json.member("type", "json_schema");
                    write_schema_format(json, format, request, host);
                });
            });
        }),
        _ => {}
    }
}

fn write_tools(json: &mut JsonWriter, request: &Request) {
    json.array(|json| {
        for function in request.functions {
            json.object(|json| {
                json.member("type", "function");
                write_function(json, function, request);
            });
        }
    });
}

fn write_input(json: &mut JsonWriter, request: &Request, host: Host) {
    let may_think = request.thinking() != Some(Thinking::Off);
    let demands_reasoning = may_think && request.demands_reasoning(host);
    let replay_of = |message: &Assistant| {
        if demands_reasoning && request.involves_tools(message) {
            Replay::Demanded
        } else if request.replays_reasoning(message) {
            Replay::IfPresent
        } else {
            Replay::Never
        }
    };

    json.array(|json| {
        for message in request.messages() {
            match message {
                Message::User(input) => write_message(json, "user", input),
                Message::System(input) => write_message(json, "system", input),
                // This API has no such role.
                Message::Reminder(text) => write_text_message(json, "system", text),
                Message::Correction(text) => write_text_message(json, "user", text),
                Message::Assistant(message) => write_assistant(json, message, replay_of(message)),
                Message::Result { id, content, .. } => write_result(json, id, content),
            }
        }
    });
}

fn write_message(json: &mut JsonWriter, role: &str, input: &Input) {
    json.object(|json| {
        json.member("role", role);
        write_content(json.key("content"), input);
    });
}

fn write_content(json: &mut JsonWriter, input: &Input) {
    if input.is_only_text() {
        json.value(&input.text);
        return;
    }
    json.array(|json| {
        for part in input.parts() {
            json.object(|json| write_part(json, part));
        }
    });
}

fn write_part(json: &mut JsonWriter, part: &Part) {
    match part {
        Part::Text { text } => {
            json.member("type", "input_text");
            json.member("text", text);
        }
        Part::ImageUrl { image_url } => write_image(json, &image_url.url, image_url.detail),
        Part::File(file) => match file.fields().image_data() {
            Some(url) => write_image(json, url, None),
            None => write_file(json, file.fields()),
        },
    }
}

fn write_image(json: &mut JsonWriter, url: &str, detail: Option<ImageDetail>) {
    json.member("type", "input_image");
    json.member("image_url", url);
    if let Some(detail) = detail {
        json.member("detail", detail);
    }
}

fn write_file(json: &mut JsonWriter, file: &FileFields) {
    json.member("type", "input_file");
    if let Some(id) = &file.file_id {
        json.member("file_id", id);
    }
    if let Some(data) = &file.file_data {
        json.member("file_data", data);
    }
    if let Some(name) = &file.filename {
        json.member("filename", name);
    }
}

/// Whether the reasoning of an earlier reply goes back to the server.
#[derive(Clone, Copy, PartialEq)]
enum Replay {
    Never,
    IfPresent,
    /// The server refuses the message without a reasoning item.
    Demanded,
}

/// Replays the items that a reply came with. Items are made up for a message that has none, such as
/// a worked example or a reply from the Chat API.
fn write_assistant(json: &mut JsonWriter, message: &Assistant, replay: Replay) {
    if let Some(text) = reasoning_without_item(message, replay) {
        write_reasoning(json, text);
    }
    for item in &message.items {
        if replay != Replay::Never || !is_reasoning(item) {
            json.value(item);
        }
    }

    let has_message_item = message.items.iter().any(|item| item["type"] == "message");
    let has_only_calls = message.content.is_empty() && !message.calls.is_empty();
    if !has_message_item && !has_only_calls {
        write_text_message(json, "assistant", &message.content);
    }

    // The calls go last and together, because DeepSeek refuses any item between two of them.
    for call in &message.calls {
        write_call(json, call);
    }
}

/// The reasoning to send that none of the message's own items holds.
fn reasoning_without_item(message: &Assistant, replay: Replay) -> Option<&str> {
    let text = message.reasoning.as_deref().unwrap_or_default();
    match replay {
        Replay::Demanded if text.is_empty() => Some(BLANK_REASONING),
        Replay::Never => None,
        Replay::IfPresent | Replay::Demanded => {
            let has_item = message.items.iter().any(is_reasoning);
            if has_item || text.is_empty() { None } else { Some(text) }
        }
    }
}

fn is_reasoning(item: &Value) -> bool {
    item["type"] == "reasoning"
}

fn write_reasoning(json: &mut JsonWriter, text: &str) {
    json.object(|json| {
        json.member("type", "reasoning");
        json.key("summary").raw("[]");
        json.key("content").array(|json| {
            json.object(|json| {
                json.member("type", "reasoning_text");
                json.member("text", text);
            });
        });
    });
}

fn write_call(json: &mut JsonWriter, call: &ToolCall) {
    json.object(|json| {
        json.member("type", "function_call");
        json.member("call_id", &call.id);
        json.member("name", &call.name);
        json.member("arguments", call.json());
    });
}

fn write_result(json: &mut JsonWriter, call_id: &str, output: &Input) {
    json.object(|json| {
        json.member("type", "function_call_output");
        json.member("call_id", call_id);
        write_content(json.key("output"), output);
    });
}
