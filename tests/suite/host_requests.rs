//! What is sent to a host that is not DeepSeek.

use deepseek_typed::prelude::*;
use deepseek_typed::{Extractor, Mode, Thinking, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::chats::{Tools, run};
use crate::common::other_host::client;
use crate::server::{Response, Server};
use crate::{Count, THREE};

#[derive(Deserialize, Schema)]
#[expect(dead_code)]
struct Tree {
    more: Vec<Tree>,
}

/// A server whose replies have a `Tree` and nothing else: no finish reason and no usage.
fn minimal_server() -> Server {
    let reply = json!({"choices": [{"message": {"content": r#"{"more": []}"#}}]});
    Server::recording(move |_| Response::new(200, &reply))
}

/// An extractor whose client has no key, and a header of the caller's with a stray line end.
fn tree_extractor(server: &Server) -> Extractor<Tree> {
    let builder = Client::builder().base_url(&server.url).model("any/model");
    builder.header("X-Title", "demo\n").build().unwrap().extractor()
}

fn sorted_keys(body: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = body.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

#[tokio::test]
async fn by_default_another_host_gets_only_standard_fields() {
    let server = minimal_server();

    let done = tree_extractor(&server).mode(Mode::Tool).extract("text").await.unwrap();

    assert_eq!(done.usage, Usage::default());
    let request = &server.requests()[0];
    assert_eq!(request.path, "/chat/completions");
    assert_eq!(request.header("authorization"), None);
    assert_eq!(request.header("x-title"), Some("demo"));

    let body = request.json();
    let expected = ["max_tokens", "messages", "model", "reasoning_effort", "tool_choice", "tools"];
    assert_eq!(sorted_keys(&body), expected);
    assert_eq!(body["tool_choice"], "required");
}

#[tokio::test]
async fn another_host_also_gets_what_the_caller_set() {
    let server = minimal_server();
    let extractor = tree_extractor(&server)
        .mode(Mode::JsonSchema)
        .thinking(Thinking::Off)
        .extra_body(json!({"model": "other", "seed": 1}));

    extractor.extract("text").await.unwrap();

    let request = &server.requests()[0];
    assert_eq!(request.raw.matches("\"model\"").count(), 1);

    let body = request.json();
    let expected = [
        "max_tokens",
        "messages",
        "model",
        "reasoning_effort",
        "response_format",
        "seed",
        "thinking",
    ];
    assert_eq!(sorted_keys(&body), expected);

    let schema: Value = serde_json::from_str(Tree::SCHEMA).unwrap();
    let format = json!({"name": "tree", "schema": schema, "strict": true});
    assert_eq!(body["response_format"], json!({"type": "json_schema", "json_schema": format}));
    assert_eq!(body["messages"][0]["content"], Tree::PROMPT);
}

#[tokio::test]
async fn an_f32_temperature_is_sent_with_the_digits_that_the_caller_wrote() {
    let server = Server::script([Response::content(THREE)]);

    client(&server).extractor::<Count>().temperature(0.7_f32).extract("three").await.unwrap();

    assert!(server.requests()[0].raw.contains(r#""temperature":0.7}"#));
}

#[tokio::test]
async fn an_extraction_turns_reasoning_off_and_names_the_library() {
    let server = Server::script([Response::content(THREE)]);

    Count::extract(&client(&server), "three").await.unwrap();

    let request = &server.requests()[0];
    assert_eq!(request.json()["reasoning_effort"], "none");
    let user_agent = concat!("deepseek-typed/", env!("CARGO_PKG_VERSION"));
    assert_eq!(request.header("user-agent"), Some(user_agent));
}

#[tokio::test]
async fn extra_body_replaces_our_fields_and_a_null_removes_one() {
    let server = Server::script([Response::content(THREE)]);
    let extra = json!({
        "response_format": null,
        "max_tokens": null,
        "temperature": 1,
        // The caller's own switch for reasoning takes the place of `reasoning_effort`.
        "enable_thinking": true,
    });
    let extractor = client(&server).extractor::<Count>().temperature(0.1).extra_body(extra);

    extractor.extract("three").await.unwrap();

    let body = &server.bodies()[0];
    assert_eq!(body["temperature"], 1);
    for removed in ["response_format", "max_tokens", "reasoning_effort"] {
        assert_eq!(body.get(removed), None, "{removed}");
    }
}

/// A message or a delta with its reasoning both as text and as a list of details.
fn with_details(content: &str, reasoning: &str) -> Value {
    json!({
        "content": content,
        "reasoning": reasoning,
        "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": reasoning}],
    })
}

fn from_assistant(mut message: Value) -> Value {
    message["role"] = json!("assistant");
    message
}

#[tokio::test]
async fn reasoning_goes_back_once_under_its_own_name_with_its_details() {
    let under_two_names = json!({"content": "B", "reasoning": "two", "reasoning_content": "two"});
    let server = Server::script([
        Response::message(with_details("A", "one"), "stop"),
        Response::message(under_two_names, "stop"),
        Response::deltas([with_details("C", "th"), with_details("C", "ree")], "stop"),
        Response::content("D"),
    ]);
    let mut chat = Client::builder().base_url(&server.url).build().unwrap().chat::<Tools>();

    for _turn in 0..4 {
        let mut events = chat.stream("Go on.", run);
        while let Some(event) = events.recv().await {
            event.unwrap();
        }
    }

    let messages = &server.bodies()[3]["messages"];
    assert_eq!(messages[1], from_assistant(with_details("A", "one")));
    assert_eq!(messages[3], from_assistant(json!({"content": "B", "reasoning_content": "two"})));
    assert_eq!(messages[5], from_assistant(with_details("CC", "three")));
}
