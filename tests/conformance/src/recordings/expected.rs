//! Reads a recorded body in the plainest way, apart from the code under test.

use deepseek_typed::Usage;
use serde_json::Value;

/// What a reply says.
#[derive(Debug, Default, PartialEq)]
pub struct Expected {
    pub content: String,
    pub reasoning: String,
    pub calls: Vec<ExpectedCall>,
    /// Whether the reply ran into the limit on output.
    pub cut: bool,
    pub usage: Usage,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExpectedCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl ExpectedCall {
    /// Reads an object with `name` and `arguments`, whose id is under `id_key`.
    fn read(call: &Value, id_key: &str) -> Self {
        Self {
            id: text(&call[id_key]).to_owned(),
            name: text(&call["name"]).to_owned(),
            arguments: text(&call["arguments"]).to_owned(),
        }
    }
}

impl Expected {
    /// Reads a body of either API, streamed or not.
    pub fn of(body: &str) -> Self {
        let chunks = match serde_json::from_str(body) {
            Ok(whole) => vec![whole],
            Err(_) => events(body),
        };

        // The last event of a Responses stream repeats the whole response.
        let last = chunks.last().unwrap();
        let response = last.get("response").unwrap_or(last);
        if response.get("output").is_some() {
            return Self::of_response(response);
        }

        let mut expected = Self::default();
        for chunk in &chunks {
            expected.add_chat_chunk(chunk);
        }
        expected
    }

    /// The same facts, from an assistant's entry in a stored history.
    pub fn of_stored(entry: &Value, usage: Usage) -> Self {
        let calls = list(&entry["tool_calls"]).iter().map(|call| ExpectedCall::read(call, "id"));
        Self {
            content: text(&entry["content"]).to_owned(),
            reasoning: text(&entry["reasoning_content"]).to_owned(),
            calls: calls.collect(),
            cut: false,
            usage,
        }
    }

    /// What `Attempt::raw` should hold.
    pub fn raw(&self) -> String {
        if self.calls.is_empty() {
            return self.content.clone();
        }
        let arguments: Vec<_> = self.calls.iter().map(|call| call.arguments.as_str()).collect();
        arguments.join("\n")
    }

    fn add_chat_chunk(&mut self, chunk: &Value) {
        let choice = &chunk["choices"][0];
        let message = choice.get("message").unwrap_or(&choice["delta"]);
        self.content += text(&message["content"]);
        self.reasoning += text(message.get("reasoning_content").unwrap_or(&message["reasoning"]));
        self.cut |= choice["finish_reason"] == "length";

        for (position, piece) in list(&message["tool_calls"]).iter().enumerate() {
            let index = piece["index"].as_u64().map_or(position, |index| index as usize);
            if index >= self.calls.len() {
                self.calls.resize(index + 1, ExpectedCall::default());
            }
            let call = &mut self.calls[index];
            call.id += text(&piece["id"]);
            call.name += text(&piece["function"]["name"]);
            call.arguments += text(&piece["function"]["arguments"]);
        }

        if chunk["usage"].is_object() {
            self.usage = usage(&chunk["usage"], "prompt_tokens", "completion_tokens");
        }
    }

    fn of_response(response: &Value) -> Self {
        let mut messages = Vec::new();
        let mut thoughts = Vec::new();
        let mut calls = Vec::new();
        for item in list(&response["output"]) {
            let first_text = text(&item["content"][0]["text"]);
            match text(&item["type"]) {
                "message" => messages.push(first_text),
                "reasoning" => thoughts.push(first_text),
                "function_call" => calls.push(ExpectedCall::read(item, "call_id")),
                _ => {}
            }
        }

        Self {
            content: messages.join("\n\n"),
            reasoning: thoughts.join("\n"),
            calls,
            cut: response["status"] == "incomplete",
            usage: usage(&response["usage"], "input_tokens", "output_tokens"),
        }
    }
}

/// The JSON of each event of a stream.
fn events(body: &str) -> Vec<Value> {
    let data = body.lines().filter_map(|line| line.strip_prefix("data:"));
    data.filter_map(|json| serde_json::from_str(json).ok()).collect()
}

/// The two APIs differ only in their keys for the input and the output.
fn usage(counts: &Value, input_key: &str, output_key: &str) -> Usage {
    let cache_hit = count(&counts[format!("{input_key}_details")]["cached_tokens"]);
    Usage {
        cache_hit,
        cache_miss: count(&counts[input_key]) - cache_hit,
        output: count(&counts[output_key]),
        reasoning: count(&counts[format!("{output_key}_details")]["reasoning_tokens"]),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}
