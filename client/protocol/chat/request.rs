//! Writes a [`Request`] as the body of a Chat Completions request.
//!
//! The order of the fields is fixed, because caches are keyed by these bytes.

use deepseek_typed_runtime::json_string;
use serde_json::Value;

use crate::protocol::body::{
    EncodedBody, RequestBody, write_function, write_schema_format, write_text_message,
};
use crate::protocol::content::{File, FileFields, Part};
use crate::protocol::json_writer::JsonWriter;
use crate::protocol::{
    Assistant, Host, Input, Message, OptionalField, Purpose, Request, Thinking, ToolCall,
};

pub(crate) fn encode(request: &Request, host: Host) -> EncodedBody {
    let mut body = RequestBody::new(request);
    body.field_with("messages", |json| write_messages(json, request, host));
    if !request.functions.is_empty() {
        body.field_with("tools", |json| write_tools(json, request));
    }
    body.tool_choice(host, |name| format!(r#"{{"function":{{"name":{name}}},"type":"function"}}"#));
    add_response_format(&mut body, request, host);
    add_thinking(&mut body, request, host);
    body.output_limit("max_tokens");
    if request.overrides.stream {
        body.optional_field(
            OptionalField::StreamOptions,
            "stream_options",
            r#"{"include_usage":true}"#,
        );
    }
    body.finish()
}

fn add_response_format(body: &mut RequestBody, request: &Request, host: Host) {
    match request.purpose {
        Purpose::Json => body.optional_field(
            OptionalField::JsonMode,
            "response_format",
            r#"{"type":"json_object"}"#,
        ),
        Purpose::JsonSchema(format) => body.field_with("response_format", |json| {
            json.object(|json| {
                json.member("type", "json_schema");
                json.key("json_schema");
                json.object(|json| write_schema_format(json, format, request, host));
            });
        }),
        _ => {}
    }
}

fn add_thinking(body: &mut RequestBody, request: &Request, host: Host) {
    match request.thinking_for(host) {
        None => {}
        Some(Thinking::Off) => turn_thinking_off(body, request, host),
        Some(level) => turn_thinking_on(body, level, host),
    }
}

/// No one switch works everywhere, and a host that ignores one goes on to bill for the reasoning.
fn turn_thinking_off(body: &mut RequestBody, request: &Request, host: Host) {
    let disabled = r#"{"type":"disabled"}"#;
    match host {
        Host::DeepSeek => body.optional_field(OptionalField::Thinking, "thinking", disabled),
        Host::Together => {
            body.optional_field(OptionalField::Reasoning, "reasoning", r#"{"enabled":false}"#);
        }
        Host::Novita | Host::DashScope => {
            body.optional_field(OptionalField::EnableThinking, "enable_thinking", "false");
        }
        Host::Compatible => {
            // Azure refuses DeepSeek's own field, so it is sent only if the caller chose the level.
            if request.options.thinking.is_some() {
                body.optional_field(OptionalField::Thinking, "thinking", disabled);
            }
            let effort = json_string(Thinking::Off.effort());
            body.optional_field(OptionalField::ReasoningEffort, "reasoning_effort", &effort);
        }
    }
}

fn turn_thinking_on(body: &mut RequestBody, level: Thinking, host: Host) {
    // Together takes no effort above "high".
    let level = match level {
        Thinking::Max if host == Host::Together => Thinking::High,
        level => level,
    };
    body.optional_field(OptionalField::Thinking, "thinking", r#"{"type":"enabled"}"#);
    let effort = json_string(level.effort());
    body.optional_field(OptionalField::ReasoningEffort, "reasoning_effort", &effort);
}

fn write_tools(json: &mut JsonWriter, request: &Request) {
    json.array(|json| {
        for function in request.functions {
            json.object(|json| {
                json.member("type", "function");
                json.key("function").object(|json| write_function(json, function, request));
            });
        }
    });
}

fn write_messages(json: &mut JsonWriter, request: &Request, host: Host) {
    let replay = ReasoningReplay::new(request, host);
    json.array(|json| {
        if !request.system.is_empty() {
            write_text_message(json, "system", request.system);
        }
        for message in request.messages() {
            match message {
                Message::User(input) => write_input(json, "user", input, host),
                Message::System(input) => write_input(json, "system", input, host),
                Message::Reminder(text) => write_text_message(json, "latest_reminder", text),
                Message::Correction(text) => write_text_message(json, "user", text),
                Message::Assistant(message) => {
                    write_assistant(json, message, replay.field(message))
                }
                Message::Result { id, content, .. } => write_result(json, id, content, host),
            }
        }
    });
}

fn write_input(json: &mut JsonWriter, role: &str, input: &Input, host: Host) {
    json.object(|json| {
        json.member("role", role);
        write_content(json.key("content"), input, host);
    });
}

fn write_result(json: &mut JsonWriter, call_id: &str, content: &Input, host: Host) {
    json.object(|json| {
        json.member("role", "tool");
        write_content(json.key("content"), content, host);
        json.member("tool_call_id", call_id);
    });
}

fn write_content(json: &mut JsonWriter, input: &Input, host: Host) {
    if input.is_only_text() {
        json.value(&input.text);
        return;
    }
    json.array(|json| {
        for part in input.parts() {
            match part {
                Part::File(file) if host == Host::DeepSeek => {
                    json.value(deepseek_file(file.fields()))
                }
                _ => json.value(part),
            }
        }
    });
}

/// DeepSeek reads only the flat form of a file, and refuses a name beside an id.
fn deepseek_file(fields: &FileFields) -> Part {
    let mut fields = fields.clone();
    if fields.file_id.is_some() {
        fields.filename = None;
    }
    Part::File(File::Flat(fields))
}

/// Decides how the reasoning of each earlier reply goes back to the server.
struct ReasoningReplay<'a> {
    request: &'a Request<'a>,
    host: Host,
    /// Whether a message without reasoning must still have the field.
    is_demanded: bool,
}

/// Where one message's reasoning goes. It is sent once, under the name that this host gave it.
#[derive(Clone, Copy, PartialEq)]
enum ReasoningField<'a> {
    /// The request does not replay this message's reasoning.
    Omitted,
    /// In `reasoning_content`, as on DeepSeek, if there is any to send.
    ReasoningContent(Option<&'a str>),
    /// In `reasoning`, as on OpenRouter, vLLM and Ollama. That is one of the message's extra fields.
    Reasoning,
}

impl<'a> ReasoningReplay<'a> {
    fn new(request: &'a Request<'a>, host: Host) -> Self {
        Self { request, host, is_demanded: request.demands_reasoning(host) }
    }

    fn field<'m>(&self, message: &'m Assistant) -> ReasoningField<'m> {
        if !self.request.replays_reasoning(message) {
            return ReasoningField::Omitted;
        }
        let came_as_reasoning = message.extra.get("reasoning").is_some_and(Value::is_string);
        if came_as_reasoning && self.host != Host::DeepSeek {
            return ReasoningField::Reasoning;
        }
        match message.reasoning.as_deref() {
            None if self.is_demanded => ReasoningField::ReasoningContent(Some("")),
            reasoning => ReasoningField::ReasoningContent(reasoning),
        }
    }
}

fn write_assistant(json: &mut JsonWriter, message: &Assistant, reasoning: ReasoningField) {
    json.object(|json| {
        json.member("role", "assistant");
        json.member("content", &message.content);
        if let ReasoningField::ReasoningContent(Some(text)) = reasoning {
            json.member("reasoning_content", text);
        }

        for (key, value) in &message.extra {
            let is_sent = match key.as_str() {
                "reasoning" => reasoning == ReasoningField::Reasoning,
                "reasoning_details" => reasoning != ReasoningField::Omitted,
                _ => true,
            };
            if is_sent {
                json.member(key, value);
            }
        }

        // DeepSeek refuses an empty list.
        if !message.calls.is_empty() {
            json.key("tool_calls").array(|json| {
                for call in &message.calls {
                    write_call(json, call);
                }
            });
        }
    });
}

fn write_call(json: &mut JsonWriter, call: &ToolCall) {
    json.object(|json| {
        json.member("id", &call.id);
        json.member("type", "function");
        json.key("function").object(|json| {
            json.member("name", &call.name);
            json.member("arguments", call.json());
        });
        for (key, value) in &call.extra {
            json.member(key, value);
        }
    });
}
