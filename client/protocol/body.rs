//! The body of a request, and the parts of it that both APIs write alike.
//!
//! Every top-level field goes through [`RequestBody`], which applies two rules in one place. A field
//! in the caller's `extra_body` replaces ours. An optional field is left out once the server has
//! refused it.

use deepseek_typed_runtime::json_string;
use serde::Serialize;

use super::json_writer::JsonWriter;
use super::{Function, Host, OptionalField, Request};

/// A request's finished body.
pub(crate) struct EncodedBody {
    pub bytes: Vec<u8>,
    /// The fields in it that the request can do without.
    pub optional_fields: Vec<OptionalField>,
}

/// A request's JSON object while its fields are written.
pub(super) struct RequestBody<'a> {
    json: JsonWriter,
    request: &'a Request<'a>,
    /// The optional fields written so far.
    optional_fields: Vec<OptionalField>,
}

impl<'a> RequestBody<'a> {
    /// Starts the body with its `model`.
    pub(super) fn new(request: &'a Request<'a>) -> Self {
        let mut body =
            Self { json: JsonWriter::start_root(), request, optional_fields: Vec::new() };
        body.field("model", request.model);
        body
    }

    /// Writes a field, unless the caller has one of that name.
    pub(super) fn field(&mut self, key: &str, value: impl Serialize) {
        self.field_with(key, |json| json.value(value));
    }

    /// As [`field`](Self::field), for a value that is written step by step.
    pub(super) fn field_with(&mut self, key: &str, write_value: impl FnOnce(&mut JsonWriter)) {
        if !self.is_set_by_caller(key) {
            write_value(self.json.key(key));
        }
    }

    /// Writes a field that the request can do without, unless the server has refused it. `json` is
    /// its value as JSON text.
    pub(super) fn optional_field(&mut self, field: OptionalField, key: &str, json: &str) {
        if self.is_set_by_caller(key) || self.request.overrides.refused.contains(&field) {
            return;
        }
        self.json.key(key).raw(json);
        self.optional_fields.push(field);
    }

    /// Writes the limit on output under `key`. It is optional unless the caller chose it.
    pub(super) fn output_limit(&mut self, key: &str) {
        let Some(tokens) = self.request.max_tokens() else {
            return;
        };
        if self.request.options.max_tokens.is_some() {
            self.field(key, tokens);
        } else {
            self.optional_field(OptionalField::OutputLimit, key, &tokens.to_string());
        }
    }

    /// Forces the call of a tool, if the request has one to force. `by_name` takes that tool's name
    /// as a JSON string, and gives the API's way to choose it.
    pub(super) fn tool_choice(&mut self, host: Host, by_name: fn(&str) -> String) {
        let Some(name) = self.request.forced() else {
            return;
        };
        if host == Host::DeepSeek {
            self.optional_field(
                OptionalField::ToolChoice,
                "tool_choice",
                &by_name(&json_string(name)),
            );
        } else {
            // llama.cpp, for one, ignores a choice by name.
            self.optional_field(OptionalField::ToolChoice, "tool_choice", r#""required""#);
        }
    }

    /// Writes the last fields, which both APIs share.
    pub(super) fn finish(mut self) -> EncodedBody {
        if let Some(temperature) = self.request.options.temperature {
            self.temperature(temperature);
        }
        if self.request.overrides.stream {
            self.field("stream", true);
        }
        for (key, value) in &self.request.options.extra {
            // A null only removes our field of that name.
            if !value.is_null() {
                self.json.member(key, value);
            }
        }
        EncodedBody { bytes: self.json.finish(), optional_fields: self.optional_fields }
    }

    fn temperature(&mut self, temperature: f64) {
        // A `0.7_f32` was widened on its way here, and would be written as 0.699999988079071.
        let narrowed = temperature as f32;
        if f64::from(narrowed) == temperature {
            self.field("temperature", narrowed);
        } else {
            self.field("temperature", temperature);
        }
    }

    #[inline(never)]
    fn is_set_by_caller(&self, key: &str) -> bool {
        self.request.options.extra.contains_key(key)
    }
}

/// Writes a message that holds only text.
pub(super) fn write_text_message(json: &mut JsonWriter, role: &str, content: &str) {
    json.object(|json| {
        json.member("role", role);
        json.member("content", content);
    });
}

/// Writes the members that define one of the request's tools.
pub(super) fn write_function(json: &mut JsonWriter, function: &Function, request: &Request) {
    let strict = request.strict();
    let parameters = match &function.parameters {
        Some(strict_schema) if strict => strict_schema,
        _ => &function.schema,
    };

    json.member("name", &function.name);
    if !function.description.is_empty() {
        json.member("description", &function.description);
    }
    json.key("parameters").raw(parameters);
    json.member("strict", strict);
}

/// Writes the members of a `json_schema` output format.
pub(super) fn write_schema_format(
    json: &mut JsonWriter,
    format: &Function,
    request: &Request,
    host: Host,
) {
    // DeepSeek takes a strict tool with no arguments, but no strict format with no keys.
    let has_keys = !format.schema.starts_with(r#"{"type":"object","properties":{}"#);
    let strict = request.options.strict && has_keys;
    let schema = match &format.parameters {
        Some(strict_schema) if strict && host == Host::DeepSeek => strict_schema,
        _ => &format.schema,
    };

    json.member("name", &format.name);
    json.key("schema").raw(schema);
    json.member("strict", strict);
}
