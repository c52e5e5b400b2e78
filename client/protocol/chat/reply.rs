//! Reads the JSON of a Chat Completions response into a [`Reply`].
//!
//! A whole response is read as a stream of one chunk, so there is one reader for both. It is
//! lenient, because hosts differ in which fields they leave out and in what types they give them.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::{Arrival, CallJoiner, CallPiece};
use super::unknown_fields;
use crate::outcome::FinishReason;
use crate::protocol::event_stream::Collector;
use crate::protocol::raw_value::{RawObject, parse, piece_of, text_of};
use crate::protocol::surrogates::{TextJoiner, TextPiece, replace_lone_halves};
use crate::protocol::{Delta, Emit, Reply, RequestFailure, usage};

/// One event of a stream, or a whole response.
#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<ChunkChoice<'a>>>,
    usage: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ChunkChoice<'a> {
    #[serde(borrow)]
    message: Option<RawObject<'a>>,
    delta: Option<RawObject<'a>>,
    index: Option<u64>,
    finish_reason: Option<String>,
    error: Option<&'a RawValue>,
}

/// Reads a response that came as one JSON body.
pub(crate) fn read_whole(json: &str, emit: Emit) -> Result<Reply, RequestFailure> {
    let mut collector = ChatCollector::default();
    collector.add_chunk(json, emit)?;
    if collector.progress == Progress::NoChoice {
        return Err(RequestFailure::no_answer_in(json));
    }
    collector.end_texts(emit);
    collector.finish()
}

pub(crate) fn new_collector() -> Box<dyn Collector> {
    Box::new(ChatCollector::default())
}

/// Builds a reply from its chunks.
#[derive(Default)]
struct ChatCollector {
    reply: Reply,
    reasoning: TextJoiner,
    content: TextJoiner,
    calls: CallJoiner,
    progress: Progress,
    /// Whether the host calls the reasoning `reasoning`, and so wants it back under that name.
    uses_reasoning_field: bool,
    held_bytes: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    NoChoice,
    Started,
    /// The finish reason has come. Only the usage may still follow.
    Finished,
}

impl Collector for ChatCollector {
    fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    fn add_event(&mut self, json: &str, emit: Emit) -> Result<Option<Reply>, RequestFailure> {
        self.add_chunk(json, emit).map(|()| None)
    }

    fn ends_with_done(&self) -> bool {
        true
    }

    fn is_whole(&self) -> bool {
        self.progress == Progress::Finished
    }

    fn take_reply(&mut self) -> Result<Reply, RequestFailure> {
        if !self.is_whole() {
            return Err(RequestFailure::stream_ended_early());
        }
        std::mem::take(self).finish()
    }
}

impl ChatCollector {
    fn add_chunk(&mut self, json: &str, emit: Emit) -> Result<(), RequestFailure> {
        let chunk: Chunk = parse(json)?;
        check_no_error(chunk.error)?;

        self.reply.usage = usage::read(chunk.usage, self.reply.usage);
        if self.reply.id.is_none() {
            self.reply.id = chunk.id.and_then(text_of).filter(|id| !id.is_empty());
        }
        if self.reply.model.is_none() {
            self.reply.model = chunk.model.and_then(text_of).filter(|name| !name.is_empty());
        }

        // llama.cpp and Ollama send the usage in a chunk with no choices.
        let choices = chunk.choices.unwrap_or_default();
        match choices.into_iter().find(|choice| choice.index.unwrap_or(0) == 0) {
            Some(first) => self.add_choice(first, emit),
            None => Ok(()),
        }
    }

    fn finish(mut self) -> Result<Reply, RequestFailure> {
        let message = &mut self.reply.message;
        message.calls = self.calls.finish()?;
        if self.uses_reasoning_field {
            message.extra.insert("reasoning".to_owned(), message.reasoning.clone().into());
        }
        Ok(self.reply)
    }

    fn add_choice(&mut self, choice: ChunkChoice, emit: Emit) -> Result<(), RequestFailure> {
        check_no_error(choice.error)?;

        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            self.reply.finish = finish_reason(reason);
            self.progress = Progress::Finished;
        } else if self.progress == Progress::NoChoice {
            self.progress = Progress::Started;
        }

        if let Some(delta) = choice.delta.filter(|delta| !delta.is_empty()) {
            self.add_message(delta, Arrival::Streamed, emit)?;
        } else if let Some(message) = choice.message {
            self.add_message(message, Arrival::Whole, emit)?;
        }
        if self.is_whole() {
            self.end_texts(emit);
        }
        Ok(())
    }

    /// Adds what was held back in case the next piece would complete it.
    fn end_texts(&mut self, emit: Emit) {
        if let Some(rest) = self.reasoning.flush() {
            self.add_reasoning(&rest, emit);
        }
        if let Some(rest) = self.content.flush() {
            self.add_content(&rest, emit);
        }
    }

    fn add_reasoning(&mut self, text: &str, emit: Emit) {
        self.held_bytes += text.len();
        self.reply.message.reasoning.get_or_insert_default().push_str(text);
        emit(Delta::Reasoning(text));
    }

    fn add_content(&mut self, text: &str, emit: Emit) {
        self.held_bytes += text.len();
        self.reply.message.content.push_str(text);
        emit(Delta::Text(text));
    }

    /// Takes the known fields out of a message or a delta, and keeps the others.
    fn add_message(
        &mut self,
        mut fields: RawObject,
        arrival: Arrival,
        emit: Emit,
    ) -> Result<(), RequestFailure> {
        fields.remove("role");

        if let Some(piece) = self.take_reasoning(&mut fields) {
            let text = self.reasoning.push(piece);
            self.add_reasoning(&text, emit);
        }
        if let Some(piece) = fields.remove("content").and_then(content_text) {
            let text = self.content.push(piece);
            self.add_content(&text, emit);
        }
        if let Some(refusal) = fields.get("refusal")
            && let Some(text) = TextPiece::of_string(refusal.get()).map(TextPiece::into_whole)
        {
            self.held_bytes += text.len();
            self.reply.refusal.push_str(&text);
        }

        let calls = take_calls(&mut fields);
        self.held_bytes += unknown_fields::merge(&mut self.reply.message.extra, fields);
        for call in calls? {
            self.add_call(call, arrival, emit)?;
        }
        Ok(())
    }

    /// DeepSeek calls it `reasoning_content`, and OpenRouter, vLLM and Ollama `reasoning`. Some
    /// hosts send both, with the same text or with one of them empty.
    fn take_reasoning(&mut self, fields: &mut RawObject) -> Option<TextPiece> {
        let reasoning_content = fields.remove("reasoning_content").and_then(piece_of);
        let Some(reasoning) = fields.remove("reasoning").and_then(piece_of) else {
            return reasoning_content;
        };
        if reasoning_content.as_ref().is_some_and(|text| !text.is_empty()) {
            return reasoning_content;
        }

        if !reasoning.is_empty() {
            self.uses_reasoning_field = true;
        }
        Some(reasoning)
    }

    fn add_call(
        &mut self,
        mut fields: RawObject,
        arrival: Arrival,
        emit: Emit,
    ) -> Result<(), RequestFailure> {
        let piece = take_call_piece(&mut fields);
        let joined = self.calls.add(&piece, arrival)?;

        self.held_bytes += piece.id.len() + piece.name.len() + joined.new_arguments.len();
        self.held_bytes += unknown_fields::merge(&mut joined.call.extra, fields);
        emit(Delta::Arguments {
            call: joined.position,
            name: &joined.call.name,
            text: &joined.new_arguments,
        });
        Ok(())
    }
}

fn check_no_error(error: Option<&RawValue>) -> Result<(), RequestFailure> {
    match error {
        Some(error) => Err(RequestFailure::inside_ok(&parse(error.get())?)),
        None => Ok(()),
    }
}

/// The entries of `tool_calls`. A single call may come without its list, or in OpenAI's older field
/// `function_call`.
fn take_calls<'a>(fields: &mut RawObject<'a>) -> Result<Vec<RawObject<'a>>, RequestFailure> {
    let tool_calls = fields.remove("tool_calls").filter(|calls| calls.get() != "null");
    let function_call = fields.remove("function_call").filter(|call| call.get().starts_with('{'));
    let Some(calls) = tool_calls.or(function_call) else {
        return Ok(Vec::new());
    };

    let json = calls.get();
    let calls: Vec<&RawValue> = if json.starts_with('{') { vec![calls] } else { parse(json)? };
    let mut objects = Vec::new();
    for call in calls {
        objects.push(parse(call.get())?);
    }
    Ok(objects)
}

/// Takes the known fields out of a call. Each may stand inside its `function` object or beside it.
fn take_call_piece(fields: &mut RawObject) -> CallPiece {
    fields.remove("type");
    let function: RawObject = match fields.remove("function") {
        Some(function) => serde_json::from_str(function.get()).unwrap_or_default(),
        None => RawObject::default(),
    };

    let mut take = |key: &str| {
        let beside = fields.remove(key);
        let inside = function.get(key);
        inside.or(beside).and_then(piece_of).unwrap_or_default()
    };
    CallPiece {
        index: take("index").into_whole().parse().ok(),
        id: take("id").into_whole(),
        name: take("name").into_whole(),
        arguments: take("arguments"),
    }
}

/// Content is a string, or on some hosts a list of parts such as `{"type": "text", "text": "Hi."}`.
fn content_text(content: &RawValue) -> Option<TextPiece> {
    if content.get().starts_with('[')
        && let Ok(Value::Array(parts)) = serde_json::from_str(&replace_lone_halves(content.get()))
    {
        return Some(parts.iter().filter_map(part_text).collect::<String>().into());
    }
    piece_of(content)
}

/// The text of a part of the type `text` or `output_text`.
fn part_text(part: &Value) -> Option<&str> {
    let kind = part["type"].as_str()?;
    if kind.ends_with("text") { part["text"].as_str() } else { None }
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
