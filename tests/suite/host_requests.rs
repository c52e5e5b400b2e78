//! What is sent to a host that is not DeepSeek.

use deepseek_typed::prelude::*;
use deepseek_typed::{Mode, Thinking, Usage};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::chats::{Tools, run};
use crate::common::other_host::client;
use crate::server::{Response, Server};
use crate::{Count, THREE};

fn keys(body: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = body.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

#[tokio::test]
async fn another_host_gets_only_what_it_knows_or_what_the_caller_set() {
    #[derive(serde::Deserialize, Schema)]
    #[expect(dead_code)]
    struct Tree {
        more: Vec<Tree>,
    }
    let server = Server::recording(|_| {
        Response::new(200, json!({"choices": [{"message": {"content": r#"{"more": []}"#}}]}))
    });
    let client = Client::builder()
        .base_url(&server.url)
        .model("any/model")
        .header("X-Title", "demo\n")
        .build()
        .unwrap();
    let extractor = client.extractor::<Tree>();
    assert_eq!(
        extractor.clone().mode(Mode::Tool).extract("text").await.unwrap().usage,
        Usage::default()
    );
    extractor
        .mode(Mode::JsonSchema)
        .thinking(Thinking::Off)
        .extra_body(json!({"model": "other", "seed": 1}))
        .extract("text")
        .await
        .unwrap();

    let (request, bodies) = (&server.requests()[0], server.bodies());
    assert_eq!(
        (&*request.path, request.header("authorization"), request.header("x-title")),
        ("/chat/completions", None, Some("demo"))
    );
    assert_eq!(
        (keys(&bodies[0]), &bodies[0]["tool_choice"]),
        (
            vec!["max_tokens", "messages", "model", "reasoning_effort", "tool_choice", "tools"],
            &json!("required")
        )
    );
    assert_eq!(
        keys(&bodies[1]),
        [
            "max_tokens",
            "messages",
            "model",
            "reasoning_effort",
            "response_format",
            "seed",
            "thinking"
        ]
    );
    assert_eq!(server.requests()[1].raw.matches("\"model\"").count(), 1);
    let format = json!({"name": "tree", "schema": serde_json::from_str::<Value>(Tree::SCHEMA).unwrap(), "strict": true});
    assert_eq!(bodies[1]["response_format"], json!({"type": "json_schema", "json_schema": format}));
    assert_eq!(bodies[1]["messages"][0]["content"], Tree::PROMPT);
}

#[tokio::test]
async fn a_request_says_what_the_caller_meant() {
    let server = Server::recording(|_| Response::content(THREE));
    let extractor = client(&server).extractor::<Count>();
    extractor.clone().temperature(0.7_f32).extract("three").await.unwrap();
    let extra = json!({"response_format": null, "max_tokens": null, "temperature": 1, "enable_thinking": true});
    extractor.temperature(0.1).extra_body(extra).extract("three").await.unwrap();
    let (first, bodies) = (&server.requests()[0], server.bodies());
    assert!(first.raw.contains(r#""temperature":0.7}"#) && bodies[0]["reasoning_effort"] == "none");
    assert_eq!(
        first.header("user-agent"),
        Some(concat!("deepseek-typed/", env!("CARGO_PKG_VERSION")))
    );
    assert!(
        ["response_format", "max_tokens", "reasoning_effort"]
            .iter()
            .all(|key| bodies[1].get(key).is_none())
    );
    assert_eq!(bodies[1]["temperature"], 1);
}

#[tokio::test]
async fn reasoning_goes_back_once_under_its_own_name_with_its_details() {
    let details = |text| json!([{"type": "reasoning.text", "index": 0, "text": text}]);
    let server = Server::script([
        Response::message(json!({"content": "A", "reasoning": "one", "reasoning_details": details("one")}), "stop"),
        Response::message(json!({"content": "B", "reasoning": "two", "reasoning_content": "two"}), "stop"),
        Response::deltas(["th", "ree"].map(|text| json!({"content": "C", "reasoning": text, "reasoning_details": details(text)})), "stop"),
        Response::content("D"),
    ]);
    let mut chat = Client::builder().base_url(&server.url).build().unwrap().chat::<Tools>();
    for _ in 0..4 {
        chat.stream("Go on.", run).for_each(async |event| drop(event.unwrap())).await;
    }
    let messages = &server.bodies()[3]["messages"];
    assert_eq!(
        messages[1],
        json!({"role": "assistant", "content": "A", "reasoning": "one", "reasoning_details": details("one")})
    );
    assert_eq!(
        messages[3],
        json!({"role": "assistant", "content": "B", "reasoning_content": "two"})
    );
    assert_eq!(
        messages[5],
        json!({"role": "assistant", "content": "CC", "reasoning": "three", "reasoning_details": details("three")})
    );
}
