//! Reads a Chat reply. A whole one is read as a stream of one chunk.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, from_str};

use super::calls::{Calls, Piece};
use crate::FinishReason;
use crate::protocol::receive::{Emit, storable, text_of};
use crate::protocol::{Delta, Reply, RequestFailure, usage};

/// An object whose values are parsed only once their key is known. Arguments that come as an
/// object so keep their digits and their repeated keys for the decoder.
type Object<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    message: Option<Object<'a>>,
    delta: Option<Object<'a>>,
    index: Option<u64>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Default)]
pub(in crate::protocol) struct Collector {
    reply: Reply,
    calls: Calls,
    /// Whether the reasoning came as `reasoning` alone.
    own_name: bool,
    pub has_choice: bool,
    pub has_finish: bool,
    /// How many bytes are held.
    pub size: usize,
}

impl Collector {
    pub(in crate::protocol) fn add(
        &mut self,
        json: &str,
        emit: Emit,
    ) -> Result<(), RequestFailure> {
        let chunk: Chunk = from_str(json).map_err(|why| RequestFailure::unreadable(json, &why))?;
        if let Some(error) = chunk.error {
            return Err(RequestFailure::inside_ok(&error));
        }
        self.reply.usage = usage::read(chunk.usage, self.reply.usage);
        let named = || text_of(chunk.model?).filter(|name| !name.is_empty());
        self.reply.model = self.reply.model.take().or_else(named);
        let mut choices = chunk.choices.into_iter().flatten();
        let Some(choice) = choices.find(|choice| choice.index.unwrap_or(0) == 0) else {
            return Ok(());
        };
        if let Some(error) = choice.error {
            return Err(RequestFailure::inside_ok(&error));
        }
        self.has_choice = true;
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            (self.reply.finish, self.has_finish) = (finish_reason(reason), true);
        }
        match (choice.delta, choice.message) {
            (Some(delta), _) if !delta.is_empty() => self.add_message(delta, true, emit),
            (_, Some(message)) => self.add_message(message, false, emit),
            _ => Ok(()),
        }
    }

    pub(in crate::protocol) fn finish(mut self) -> Result<Reply, RequestFailure> {
        let message = &mut self.reply.message;
        message.calls = self.calls.finish()?;
        if self.own_name {
            message.extra.insert("reasoning".to_owned(), message.reasoning.clone().into());
        }
        Ok(self.reply)
    }

    fn add_message(
        &mut self,
        mut fields: Object,
        partial: bool,
        emit: Emit,
    ) -> Result<(), RequestFailure> {
        let message = &mut self.reply.message;
        let mut take_text = |key| fields.remove(key).and_then(text_of);
        let (reasoning, own_name) = match (take_text("reasoning_content"), take_text("reasoning")) {
            (Some(usual), other) if !usual.is_empty() || other.is_none() => (Some(usual), false),
            (_, other) => (other, true),
        };
        if let Some(text) = reasoning {
            self.own_name |= own_name && !text.is_empty();
            self.size += text.len();
            message.reasoning.get_or_insert_default().push_str(&text);
            emit(Delta::Reasoning(&text));
        }
        if let Some(text) = fields.remove("content").and_then(content_of) {
            self.size += text.len();
            message.content.push_str(&text);
            emit(Delta::Text(&text));
        }
        if let Some(Ok(text)) = fields.get("refusal").map(|it| from_str::<String>(it.get())) {
            self.size += text.len();
            self.reply.refusal.push_str(&text);
        }
        fields.remove("role");
        let legacy = fields.remove("function_call").filter(|call| call.get().starts_with('{'));
        let calls = fields.remove("tool_calls").filter(|calls| calls.get() != "null").or(legacy);
        self.size += merge(&mut message.extra, fields);

        let Some(calls) = calls.map(RawValue::get) else { return Ok(()) };
        let parsed = match calls.starts_with('{') {
            true => from_str(calls).map(|call| vec![call]),
            false => from_str::<Vec<Object>>(calls),
        };
        let calls = parsed.map_err(|why| RequestFailure::unreadable(calls, &why))?;
        calls.into_iter().try_for_each(|call| self.add_call(call, partial, emit))
    }

    fn add_call(
        &mut self,
        mut fields: Object,
        partial: bool,
        emit: Emit,
    ) -> Result<(), RequestFailure> {
        let function = fields.remove("function").and_then(|it| from_str(it.get()).ok());
        let mut function: Object = function.unwrap_or_default();
        let mut take =
            |key| function.remove(key).or(fields.remove(key)).and_then(text_of).unwrap_or_default();
        let [index, id, name, arguments] = ["index", "id", "name", "arguments"].map(&mut take);
        let piece = Piece { index: index.parse().ok(), id, name, arguments };
        fields.remove("type");
        let (position, call) = self.calls.add(&piece, partial)?;
        self.size += piece.id.len() + piece.name.len() + piece.arguments.len();
        self.size += merge(&mut call.extra, fields);
        emit(Delta::Arguments { call: position, name: &call.name, text: &piece.arguments });
        Ok(())
    }
}

fn finish_reason(reason: String) -> FinishReason {
    match reason.to_ascii_lowercase().as_str() {
        "stop" => FinishReason::Stop,
        "tool_calls" | "function_call" => FinishReason::ToolCalls,
        "length" | "max_tokens" | "model_length" => FinishReason::Length,
        "content_filter" => FinishReason::ContentFilter,
        "insufficient_system_resource" | "aborted" | "abort" | "error" => {
            FinishReason::Interrupted(reason)
        }
        _ => FinishReason::Other(reason),
    }
}

/// Content is a string, or on some hosts a list of parts.
fn content_of(content: &RawValue) -> Option<String> {
    let parts = content.get().starts_with('[').then(|| from_str::<Vec<Value>>(content.get()));
    let Some(Ok(parts)) = parts else { return text_of(content) };
    let is_text = |kind: &str| kind.ends_with("text");
    let texts = parts.iter().filter(|it| it["type"].as_str().is_some_and(is_text));
    Some(texts.filter_map(|part| part["text"].as_str()).collect())
}

/// Keeps the fields that we do not know, to send them back. Returns roughly the bytes added.
fn merge(kept: &mut Map<String, Value>, fields: Object) -> usize {
    let mut added = 0;
    for (key, raw) in fields {
        let Some(value) = storable(raw) else { continue };
        match (kept.get_mut(key.as_ref()), value) {
            (Some(_), Value::Null) => {}
            (Some(Value::Array(list)), Value::Array(more)) => {
                added += more.into_iter().map(|item| append(list, item)).sum::<usize>()
            }
            (Some(known), value) if *known == value => {}
            (_, value) => {
                added += key.len() + raw.get().len();
                kept.insert(key.into_owned(), value);
            }
        }
    }
    added
}

/// Adds an item to a streamed list. The pieces of one of `reasoning_details` are joined into the
/// item that a whole reply would have had.
fn append(list: &mut Vec<Value>, item: Value) -> usize {
    let same = |last: &&mut Value| {
        let texts = item["text"].is_string() && last["text"].is_string();
        texts && ["index", "type"].iter().all(|key| last[key] == item[key])
    };
    let (Some(Value::Object(last)), Value::Object(piece)) = (list.last_mut().filter(same), &item)
    else {
        let size = item.to_string().len();
        list.push(item);
        return size;
    };
    let mut added = 0;
    for (key, value) in piece {
        match (last.get_mut(key), value) {
            (Some(Value::String(text)), Value::String(more)) if key == "text" => {
                added += more.len();
                text.push_str(more);
            }
            (Some(known), value) if value.is_null() || known == value => {}
            _ => {
                added += key.len() + value.to_string().len();
                last.insert(key.clone(), value.clone());
            }
        }
    }
    added
}
