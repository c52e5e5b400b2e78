//! A loopback server that passes each request through DeepSeek's validator before it answers.

use std::sync::{Arc, Mutex};

use deepseek_recipe::openai::{ChatCompletionRequest, ResponsesRequest};
use deepseek_recipe::request::{
    ConversionOptions, ModelVersion, OutputConstraint, ProtocolRequest, ReasoningContentBehavior,
};
use deepseek_typed::{Api, Client, ClientBuilder, Host};
use serde_json::{Value, json};

use crate::server::{Response, Server, event};

/// Why the hosted service would refuse this request, or show the model less than it says.
pub fn verdict(path: &str, body: &Value) -> Result<(), String> {
    let options = ConversionOptions::new()
        .with_model_alias("deepseek-v4-pro", ModelVersion::DeepseekV4Pro)
        .with_model_alias("deepseek-flash", ModelVersion::DeepseekV41Flash)
        .with_reasoning_content_behavior(ReasoningContentBehavior::Reject);
    let tools = body["tools"].as_array().cloned().unwrap_or_default();
    let functions: Vec<_> = tools.iter().map(|tool| tool.get("function").unwrap_or(tool)).collect();
    let strict = functions.iter().any(|function| function["strict"] == true);

    // The first three are where the hosted service is known to differ from the validator.
    let converted = match path {
        "/chat/completions" | "/v1/chat/completions" if strict => {
            return Err("strict tools need /beta".into());
        }
        _ if body["response_format"]["type"] == "json_schema" => {
            return Err("This response_format type is unavailable now".into());
        }
        _ if body["model"] == "deepseek-v4-pro" && body.to_string().contains("image_url") => {
            return Err("the image would be replaced".into());
        }
        "/chat/completions" | "/v1/chat/completions" | "/beta/chat/completions" => {
            serde_json::from_value::<ChatCompletionRequest>(body.clone())
                .map_err(|why| why.to_string())?
                .convert(options)
        }
        "/responses" => serde_json::from_value::<ResponsesRequest>(body.clone())
            .map_err(|why| why.to_string())?
            .convert(options),
        _ => return Err(format!("there is no {path}")),
    };
    let converted = converted.map_err(|why| why.to_string())?;

    let unchanged = |sent: &Value, seen: &Value| {
        if sent == seen {
            Ok(())
        } else {
            Err(format!("the schema was changed\nsent: {sent}\nseen: {seen}"))
        }
    };
    for function in functions {
        let seen = converted.conversation.tools.iter().find(|tool| function["name"] == *tool.name);
        unchanged(&function["parameters"], &seen.ok_or("a tool was dropped")?.parameters)?;
    }
    match converted.inference_options.output_constraint {
        Some(OutputConstraint::Json { schema: Some(seen) }) => {
            unchanged(&body["text"]["format"]["schema"], &seen)
        }
        _ => Ok(()),
    }
}

/// What the model says, in a form that suits either API.
#[derive(Clone, Default)]
pub struct Answer {
    pub reasoning: Option<String>,
    pub content: String,
    /// The id, the name and the arguments of each call.
    pub calls: Vec<(String, String, String)>,
    /// In Chat's words; empty for a normal end.
    pub finish: &'static str,
}

impl Answer {
    pub fn text(content: &str) -> Self {
        Self { content: content.to_owned(), ..Self::default() }
    }

    pub fn call(name: &str, arguments: &str) -> Self {
        Self {
            calls: vec![("call_0".to_owned(), name.to_owned(), arguments.to_owned())],
            ..Self::default()
        }
    }

    /// The response in the API and the framing that `request` asked for.
    pub fn to(&self, request: &Value) -> Response {
        let streamed = request["stream"] == true;
        if request.get("input").is_some() {
            let response = self.response();
            let kind = format!("response.{}", response["status"].as_str().unwrap());
            let last =
                || Response::pieces(vec![event(json!({"type": kind, "response": response}))]);
            return if streamed { last() } else { Response::new(200, &response) };
        }
        let mut message = json!({"role": "assistant", "content": self.content});
        if let Some(reasoning) = &self.reasoning {
            message["reasoning_content"] = json!(reasoning);
        }
        let call = |(index, (id, name, arguments)): (usize, &(_, _, _))| json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
        message["tool_calls"] = self.calls.iter().enumerate().map(call).collect();
        let finish = match self.finish {
            "" if self.calls.is_empty() => "stop",
            "" => "tool_calls",
            finish => finish,
        };
        if streamed {
            Response::deltas([message], finish)
        } else {
            Response::message(message, finish)
        }
    }

    fn response(&self) -> Value {
        let reasoning = self.reasoning.iter().map(|text| json!({"type": "reasoning", "content": [{"type": "reasoning_text", "text": text}]}));
        let text = Some(&self.content).filter(|text| !text.is_empty());
        let text = text.map(|text| json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}));
        let calls = self.calls.iter().map(|(id, name, arguments)| json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}));
        let mut output: Vec<_> = reasoning.chain(calls).collect();
        // Between two calls if there are two, which is the order that must not be replayed.
        let place = output.len() - self.calls.len().saturating_sub(1);
        output.splice(place..place, text);
        let (status, reason) = match self.finish {
            "" => ("completed", None),
            "length" => ("incomplete", Some("max_output_tokens")),
            "content_filter" => ("incomplete", Some("content_filter")),
            _ => ("failed", None),
        };
        json!({"status": status, "incomplete_details": {"reason": reason}, "output": output, "usage": {"input_tokens": 10, "output_tokens": 5}})
    }
}

/// Fails the test when it is dropped, if it refused any request or saw none.
pub struct Judge {
    server: Server,
    verdicts: Arc<Mutex<Vec<Result<(), String>>>>,
}

impl Judge {
    pub fn start(model: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Self {
        let verdicts = Arc::<Mutex<Vec<_>>>::default();
        let record = Arc::clone(&verdicts);
        let server = Server::start(move |request| {
            let body = request.json();
            let verdict = verdict(&request.path, &body);
            record.lock().unwrap().push(verdict.clone().map_err(|why| format!("{why}\n{body}")));
            verdict.map_or_else(|why| Response::error(400, &why), |()| model(&body))
        });
        Self { server, verdicts }
    }

    pub fn client(&self, api: Api) -> ClientBuilder {
        Client::builder().base_url(&self.server.url).host(Host::DeepSeek).api_key("test").api(api)
    }

    pub fn requests(&self) -> usize {
        self.verdicts.lock().unwrap().len()
    }
}

impl Drop for Judge {
    fn drop(&mut self) {
        let verdicts = self.verdicts.lock().unwrap();
        if let Some(Err(refusal)) = verdicts.iter().find(|verdict| verdict.is_err()) {
            eprintln!("refused: {refusal}");
        }
        assert!(
            std::thread::panicking()
                || (!verdicts.is_empty() && verdicts.iter().all(Result::is_ok))
        );
    }
}

#[test]
fn the_judge_refuses_what_the_service_would() {
    let user = json!({"role": "user", "content": "hi"});
    let with_tool = |schema: Value, messages: Value| {
        let parameters = json!({"type": "object", "properties": {"a": schema}, "required": ["a"], "additionalProperties": false});
        let tool = json!({"type": "function", "function": {"name": "f", "strict": true, "parameters": parameters}});
        json!({"model": "deepseek-v4-pro", "messages": messages, "tools": [tool]})
    };
    let refusal = |path, body| verdict(path, &body).unwrap_err();
    let string = json!({"type": "string"});
    let beta = "/beta/chat/completions";
    assert_eq!(verdict(beta, &with_tool(string.clone(), json!([user]))), Ok(()));
    assert!(
        refusal("/chat/completions", with_tool(string.clone(), json!([user]))).contains("/beta")
    );
    assert!(
        refusal(beta, with_tool(json!({"type": "string", "minLength": 1}), json!([user])))
            .contains("changed")
    );
    assert!(
        refusal(beta, with_tool(json!({"oneOf": []}), json!([user])))
            .contains("Invalid tool parameters")
    );

    let call = json!({"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}});
    let lost = json!([user, {"role": "assistant", "content": "", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "1", "content": "x"}]);
    assert!(refusal(beta, with_tool(string, lost)).contains("reasoning_content"));
}
