//! Made-up services: one that answers every check as expected, and one that answers none so.
//!
//! They follow DeepSeek's documentation. They are no evidence of what the real service does.

use serde::Serialize;
use serde_json::{Value, json};

use super::server::{Request, Response, delta, event};
use crate::checks::samples;
use crate::traffic::OCR_PATH;

pub fn as_expected(request: &Request) -> Response {
    let response = if request.path == OCR_PATH {
        ocr_page("# Invoice 4721 for twelve brass hinges")
    } else if let Some(message) = documented_refusal(&request.json()) {
        Response::error(400, message)
    } else {
        right_reply(request).to(request)
    };
    response.header("x-ds-trace-id", "trace-1").header("set-cookie", "session=private")
}

/// It accepts what should be refused, and gives valid replies that are wrong.
pub fn unexpected(request: &Request) -> Response {
    if request.path == OCR_PATH {
        return ocr_page("sub_title Invoice 4721 for twelve brass hinges");
    }
    if request.raw.contains("varnish") || request.raw.contains("(?=") {
        return Response::error(400, "That is not supported.").header("retry-after", "7");
    }

    if request.json()["model"] == "deepseek-chat" {
        return Response::error(400, "The supported API model names are deepseek-flash.");
    }

    let mut reply = right_reply(request);
    for (right, wrong) in [("12", "21"), ("Di", "Do"), ("26", "62"), ("HX-101", "HX-110")] {
        reply.answer = reply.answer.replace(right, wrong);
    }
    reply.answer = reply.answer.replace("purple", "red").replace("731", "137");
    reply.input_tokens = 0;
    if request.raw.contains("HX-100") {
        reply.calls *= 3;
    }
    reply.to(request)
}

/// The right replies, each counted as `input_tokens` of input and as much output as was allowed.
pub fn costly(request: &Request, input_tokens: usize) -> Response {
    if request.path == OCR_PATH {
        return as_expected(request);
    }
    let body = request.json();
    let limit = body["max_tokens"].as_u64().or(body["max_output_tokens"].as_u64());
    Reply { input_tokens, output_tokens: limit.unwrap(), ..right_reply(request) }.to(request)
}

fn ocr_page(text: &str) -> Response {
    let page = json!({"index": 0, "text": text, "finish_reason": "stop"});
    Response::new(200, format!("\n\n{}", json!({"page_count": 1, "pages": [page]})))
}

fn documented_refusal(body: &Value) -> Option<&'static str> {
    let thinks = body["thinking"]["type"] == "enabled";
    let messages = body["messages"].as_array()?;
    let lacks_reasoning =
        |message: &Value| message["role"] == "assistant" && message["reasoning_content"].is_null();

    let served = ["deepseek-flash", "deepseek-v4-pro", "deepseek-chat"];
    if !served.iter().any(|model| body["model"] == *model) {
        return Some("The supported API model names are deepseek-flash, deepseek-v4-pro.");
    }
    if body["response_format"]["type"] == "json_schema" {
        return Some("This response_format type is unavailable now");
    }
    if body["response_format"].is_object() && body["tools"].is_array() {
        return Some("response_format should not be used with tools");
    }
    if thinks && body["tool_choice"].is_object() {
        return Some("Thinking mode does not support this tool_choice");
    }
    if thinks && messages.iter().any(lacks_reasoning) {
        return Some(
            "The `reasoning_content` in the thinking mode must be passed back to the API.",
        );
    }
    None
}

/// What the model says, in a form that suits either API.
pub struct Reply {
    /// The arguments of each call, or else the content.
    pub answer: String,
    /// How often the request's first tool is called.
    pub calls: usize,
    pub reasoning_tokens: u64,
    pub input_tokens: usize,
    pub output_tokens: u64,
}

pub fn right_reply(request: &Request) -> Reply {
    let body = request.json();
    let last_message = body["messages"].as_array().and_then(|messages| messages.last());
    let last_text =
        last_message.and_then(|message| message["content"].as_str()).unwrap_or_default();
    let thinks = body["thinking"]["type"] == "enabled" || body["reasoning"]["effort"] == "low";

    let mut reply = Reply {
        answer: right_answer(&request.raw, last_text),
        calls: usize::from(body["tools"].is_array()),
        reasoning_tokens: if thinks { 20 } else { 0 },
        input_tokens: if request.raw.contains("$defs") { 100 } else { 300 },
        output_tokens: 50,
    };
    if last_message.is_some_and(|message| message["role"] == "tool") {
        reply.answer = format!("It is {last_text}.");
        reply.calls = 0;
    }
    reply
}

fn right_answer(request: &str, last_text: &str) -> String {
    if request.contains(samples::ORDER_TEXT) {
        return text(samples::order());
    }
    if request.contains(samples::TEAM_TEXT) {
        return text(samples::team());
    }
    if last_text.contains(r#""lines[7].quantity""#) {
        return text(json!({"lines[7].quantity": 26}));
    }
    if request.contains("HX-100") {
        return text(json!({"items": samples::lines(3)}));
    }
    if last_text.contains("locker") {
        let name = if last_text.contains("Ada") { "Ada" } else { "Grace" };
        return text(json!({"first_name": name}));
    }
    text(json!({"colour": "purple"}))
}

fn text(value: impl Serialize) -> String {
    serde_json::to_string(&value).unwrap()
}

impl Reply {
    /// The response in the API and the framing that `request` asked for.
    pub fn to(&self, request: &Request) -> Response {
        let body = request.json();
        if request.path == "/responses" {
            return self.responses_body(&body);
        }
        if body["stream"] == true {
            return self.chat_stream();
        }
        self.chat_body(&body)
    }

    fn chat_body(&self, request: &Value) -> Response {
        let mut message = json!({"role": "assistant", "content": self.answer});
        if self.calls > 0 {
            let name = &request["tools"][0]["function"]["name"];
            let function = json!({"name": name, "arguments": self.answer});
            let call = |index| json!({"id": format!("call_{index}"), "function": function});
            message["content"] = json!("");
            message["tool_calls"] = (0..self.calls).map(call).collect();
        }
        if self.reasoning_tokens > 0 {
            message["reasoning_content"] = json!("Let me see.");
        }

        let usage = self.chat_usage();
        let choice = json!({"message": message, "finish_reason": "stop"});
        let model = request["model"].as_str().unwrap().replace("deepseek-chat", "deepseek-flash");
        Response::new(200, json!({"model": model, "choices": [choice], "usage": usage}))
    }

    fn chat_stream(&self) -> Response {
        let mut events: Vec<_> =
            self.answer.chars().map(|ch| delta(json!({"content": ch}))).collect();
        let choice = json!({"delta": {}, "finish_reason": "stop"});
        events.push(event(json!({"choices": [choice], "usage": self.chat_usage()})));
        events.push(event("[DONE]"));
        Response::pieces(events)
    }

    fn chat_usage(&self) -> Value {
        json!({
            "prompt_tokens": self.input_tokens,
            "completion_tokens": self.output_tokens,
            "completion_tokens_details": {"reasoning_tokens": self.reasoning_tokens},
        })
    }

    fn responses_body(&self, request: &Value) -> Response {
        let item = if self.calls > 0 {
            let name = &request["tools"][0]["name"];
            json!({"type": "function_call", "call_id": "1", "name": name, "arguments": self.answer})
        } else {
            json!({"type": "message", "content": [{"type": "output_text", "text": self.answer}]})
        };
        let usage = json!({"input_tokens": self.input_tokens, "output_tokens": self.output_tokens});
        Response::new(200, json!({"status": "completed", "output": [item], "usage": usage}))
    }
}
