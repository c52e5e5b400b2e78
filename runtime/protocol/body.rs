//! Writes a request body, into which the const schemas are pasted as they are.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Function, Host, Image, Input, Request};

type Member<'a> = (&'a String, &'a Value);

pub(super) struct Body<'a> {
    bytes: Vec<u8>,
    /// The caller's own fields, which replace ours.
    extra: &'a Map<String, Value>,
    refused: &'a [&'static str],
    /// The optional fields that were written.
    added: Vec<&'static str>,
}

impl<'a> Body<'a> {
    pub(super) fn new(request: &Request<'a>) -> Self {
        let (extra, refused) = (&request.options.extra, request.overrides.refused);
        let mut body = Self { bytes: Vec::with_capacity(2048), extra, refused, added: Vec::new() };
        body.raw("{");
        body.field("model", request.model);
        body
    }

    /// The bytes, and the optional fields among them.
    pub(super) fn finish(mut self, request: &Request) -> (Vec<u8>, Vec<&'static str>) {
        match request.options.temperature {
            // An `f32` was widened on its way here, and would be written as 0.699999988079071.
            Some(wide) if f64::from(wide as f32) == wide => self.field("temperature", wide as f32),
            Some(temperature) => self.field("temperature", temperature),
            None => {}
        }
        if request.overrides.stream {
            self.field("stream", true);
        }
        self.members(self.extra.iter().filter(|(_, value)| !value.is_null()));
        self.raw("}");
        (self.bytes, self.added)
    }

    pub(super) fn raw(&mut self, json: &str) -> &mut Self {
        self.bytes.extend_from_slice(json.as_bytes());
        self
    }

    pub(super) fn value(&mut self, value: impl Serialize) -> &mut Self {
        // Strings, numbers and `Value`s always serialise, and a `Vec` takes any write.
        let _ = serde_json::to_writer(&mut self.bytes, &value);
        self
    }

    /// Starts an item of a list or a member of an object.
    pub(super) fn next(&mut self) -> &mut Self {
        let first = matches!(self.bytes.last(), Some(b'{' | b'['));
        self.raw(if first { "" } else { "," })
    }

    pub(super) fn key(&mut self, key: &str) -> &mut Self {
        self.next().value(key).raw(":")
    }

    pub(super) fn members<'b>(&mut self, all: impl Iterator<Item = Member<'b>>) -> &mut Self {
        all.fold(self, |body, (key, value)| body.key(key).value(value))
    }

    /// Starts a field of the request, unless the caller has one of that name.
    pub(super) fn open(&mut self, key: &str) -> Option<&mut Self> {
        (!self.extra.contains_key(key)).then(|| self.key(key))
    }

    pub(super) fn field(&mut self, key: &str, value: impl Serialize) {
        self.open(key).map(|body| body.value(value));
    }

    /// Writes a field that the request can do without, unless the server has refused it.
    pub(super) fn optional(&mut self, key: &'static str, value: impl Serialize) {
        if !self.refused.contains(&key) && self.open(key).map(|body| body.value(value)).is_some() {
            self.added.push(key);
        }
    }

    /// Writes the limit on output, which is optional unless the caller set it.
    pub(super) fn limit(&mut self, key: &'static str, request: &Request) {
        match request.max_tokens() {
            Some(tokens) if request.options.max_tokens.is_some() => self.field(key, tokens),
            Some(tokens) => self.optional(key, tokens),
            None => {}
        }
    }

    pub(super) fn raw_field(&mut self, key: &str, json: &str) {
        self.open(key).map(|body| body.raw(json));
    }

    /// Starts a message of plain text, and leaves it open.
    pub(super) fn text_message(&mut self, role: &str, content: &str) -> &mut Self {
        self.next().raw("{\"role\":").value(role).raw(",\"content\":").value(content)
    }

    /// Starts a user's message. `text` and `image` are each API's spelling of the parts.
    pub(super) fn user(&mut self, input: &Input, text: &str, image: [&str; 2]) -> &mut Self {
        if input.images.is_empty() {
            return self.text_message("user", &input.text);
        }
        self.next().raw(r#"{"role":"user","content":["#);
        if !input.text.is_empty() {
            self.raw(text).value(&input.text).raw("}");
        }
        for Image { url } in &input.images {
            self.next().raw(image[0]).value(url).raw(image[1]);
        }
        self.raw("]")
    }

    /// Writes the `tools` field, with each function's members between `before` and `after`.
    pub(super) fn tools(&mut self, request: &Request, before: &str, after: &str) {
        if request.functions.is_empty() {
            return;
        }
        let strict = request.strict();
        self.key("tools").raw("[");
        for Function { name, description, schema, parameters } in request.functions {
            self.next().raw(before).key("name").value(name);
            if !description.is_empty() {
                self.key("description").value(description);
            }
            let parameters = parameters.as_ref().filter(|_| strict).unwrap_or(schema);
            self.key("parameters").raw(parameters).key("strict").value(strict).raw(after);
        }
        self.raw("]");
    }

    /// Forces the call, if there is one to force. `named` is each API's spelling of that.
    pub(super) fn tool_choice(&mut self, request: &Request, host: Host, named: fn(&str) -> Value) {
        // llama.cpp, for one, ignores a choice by name.
        let choice = |name| if host == Host::DeepSeek { named(name) } else { "required".into() };
        request.forced().into_iter().for_each(|name| self.optional("tool_choice", choice(name)));
    }

    /// Writes the members of a `json_schema` format.
    pub(super) fn schema_format(&mut self, tool: &Function, strict: bool, host: Host) -> &mut Self {
        // DeepSeek takes a strict tool with no arguments, but no strict format with no keys.
        let strict = strict && !tool.schema.starts_with(r#"{"type":"object","properties":{}"#);
        let schema = tool.parameters.as_ref().filter(|_| strict && host == Host::DeepSeek);
        let schema = schema.unwrap_or(&tool.schema);
        self.key("name").value(&tool.name).key("schema").raw(schema).key("strict").value(strict)
    }
}
