//! Reads a recorded body in the plainest way, apart from the code under test.

use deepseek_typed::Usage;
use serde_json::Value;

#[derive(Debug, Default, PartialEq)]
pub struct Expected {
    pub content: String,
    pub reasoning: String,
    /// The id, the name and the arguments of each call.
    pub calls: Vec<(String, String, String)>,
    pub cut: bool,
    pub usage: Usage,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn usage(input: &Value, cached: &Value, output: &Value, reasoning: &Value) -> Usage {
    let [input, cache_hit, output, reasoning] =
        [input, cached, output, reasoning].map(|count| count.as_u64().unwrap_or(0));
    Usage { cache_hit, cache_miss: input - cache_hit, output, reasoning }
}

impl Expected {
    pub fn of(body: &str) -> Self {
        let events = || {
            body.lines()
                .filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok())
                .collect()
        };
        let chunks: Vec<Value> =
            serde_json::from_str(body).map_or_else(|_| events(), |whole| vec![whole]);
        let last = chunks.last().unwrap();
        let response = last.get("response").unwrap_or(last);
        let mut expected = Self::default();
        match response.get("output") {
            Some(_) => expected.add_response(response),
            None => chunks.iter().for_each(|chunk| expected.add_chunk(chunk)),
        }
        expected
    }

    /// The same facts, from an assistant's entry in a stored history.
    pub fn of_stored(entry: &Value, usage: Usage) -> Self {
        let call = |call: &Value| {
            (text(&call["id"]).into(), text(&call["name"]).into(), text(&call["arguments"]).into())
        };
        let calls = list(&entry["tool_calls"]).iter().map(call).collect();
        Self {
            content: text(&entry["content"]).into(),
            reasoning: text(&entry["reasoning_content"]).into(),
            calls,
            cut: false,
            usage,
        }
    }

    pub fn raw(&self) -> String {
        let arguments: Vec<_> = self.calls.iter().map(|call| call.2.as_str()).collect();
        if arguments.is_empty() { self.content.clone() } else { arguments.join("\n") }
    }

    fn add_chunk(&mut self, chunk: &Value) {
        let (choice, counts) = (&chunk["choices"][0], &chunk["usage"]);
        let message = choice.get("message").unwrap_or(&choice["delta"]);
        self.content += text(&message["content"]);
        self.reasoning += text(message.get("reasoning_content").unwrap_or(&message["reasoning"]));
        for (position, call) in list(&message["tool_calls"]).iter().enumerate() {
            let index = call["index"].as_u64().map_or(position, |index| index as usize);
            self.calls.resize(self.calls.len().max(index + 1), Default::default());
            self.calls[index].0 += text(&call["id"]);
            self.calls[index].1 += text(&call["function"]["name"]);
            self.calls[index].2 += text(&call["function"]["arguments"]);
        }
        self.cut |= choice["finish_reason"] == "length";
        if counts.is_object() {
            let (cached, reasoning) = (
                &counts["prompt_tokens_details"]["cached_tokens"],
                &counts["completion_tokens_details"]["reasoning_tokens"],
            );
            self.usage =
                usage(&counts["prompt_tokens"], cached, &counts["completion_tokens"], reasoning);
        }
    }

    fn add_response(&mut self, response: &Value) {
        let (output, counts) = (list(&response["output"]), &response["usage"]);
        let items = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
        let texts =
            |kind| items(kind).map(|item| text(&item["content"][0]["text"])).collect::<Vec<_>>();
        (self.content, self.reasoning) =
            (texts("message").join("\n\n"), texts("reasoning").join("\n"));
        let call = |item: &Value| {
            (
                text(&item["call_id"]).into(),
                text(&item["name"]).into(),
                text(&item["arguments"]).into(),
            )
        };
        self.calls = items("function_call").map(call).collect();
        self.cut = response["status"] == "incomplete";
        let (cached, reasoning) = (
            &counts["input_tokens_details"]["cached_tokens"],
            &counts["output_tokens_details"]["reasoning_tokens"],
        );
        self.usage = usage(&counts["input_tokens"], cached, &counts["output_tokens"], reasoning);
    }
}
