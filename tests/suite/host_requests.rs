//! What is sent to a host that is not DeepSeek.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ClientBuilder, Extractor, Host, Mode, Session, Thinking, Usage};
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

/// The fields that set thinking in the request of `extractor`. Nothing is sent.
fn thinking_fields(extractor: &Extractor<Count>) -> Value {
    let mut body = extractor.request("three").unwrap();
    let switches = ["thinking", "reasoning", "reasoning_effort", "enable_thinking"];
    body.as_object_mut().unwrap().retain(|key, _| switches.contains(&key.as_str()));
    body
}

fn mock_extractor(settings: ClientBuilder) -> Extractor<Count> {
    Mock::new().client_with(settings).unwrap().extractor()
}

#[test]
fn thinking_is_turned_off_with_the_switch_of_the_host_in_the_url() {
    let reasoning = json!({"reasoning": {"enabled": false}});
    let enable_thinking = json!({"enable_thinking": false});
    let effort = json!({"reasoning_effort": "none"});
    let cases = [
        ("https://api.together.xyz/v1", &reasoning),
        ("https://API.Together.AI./v1/", &reasoning),
        ("https://api.novita.ai/openai", &enable_thinking),
        ("https://dashscope.aliyuncs.com/compatible-mode/v1", &enable_thinking),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", &enable_thinking),
        ("https://openrouter.ai/api/v1", &effort),
        ("https://altogether.ai/v1", &effort),
        ("https://novita.ai.example.com/together.ai", &effort),
    ];
    let mut wrong = Vec::new();
    for (url, expected) in cases {
        let settings = Client::builder().base_url(url);
        for settings in [settings.clone(), settings.host(Host::Compatible)] {
            let fields = thinking_fields(&mock_extractor(settings));
            if fields != *expected {
                wrong.push(format!("{url}: {fields}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn together_gets_only_the_efforts_that_it_takes() {
    let extractor = mock_extractor(Client::builder().host(Host::Together));

    let off = thinking_fields(&extractor.clone().thinking(Thinking::Off));
    let max = thinking_fields(&extractor.thinking(Thinking::Max));

    assert_eq!(off, json!({"reasoning": {"enabled": false}}));
    assert_eq!(max["reasoning_effort"], "high");
}

#[test]
fn the_callers_own_switch_wins_over_the_hosts() {
    let own = json!({"thinking": {"type": "enabled"}});
    let extractor = mock_extractor(Client::builder().host(Host::DashScope)).extra_body(&own);
    assert_eq!(thinking_fields(&extractor), own);
}

#[test]
fn a_session_leaves_out_each_field_that_its_host_refuses() {
    let refusals = [
        ("enable_thinking", "The value of the enable_thinking parameter is restricted to True."),
        ("response_format", "Json mode is not supported for this model."),
        (
            "max_tokens",
            "Maximum context length is 4096. However, you requested 8192 output tokens.",
        ),
    ];
    let mut session = Session::<Count>::builder().host(Host::DashScope).start("three").unwrap();

    for (field, message) in refusals {
        assert!(session.request().unwrap().body().contains(field), "{field}");
        let error = json!({"error": {"message": message}}).to_string();
        assert!(session.receive_with_status(400, &error).unwrap().is_none(), "{field}");
        assert!(!session.request().unwrap().body().contains(field), "{field}");
    }
    assert_eq!(session.receive_text(THREE).unwrap().unwrap().value.count, 3);
}

#[test]
fn a_session_without_the_status_still_leaves_out_a_refused_field() {
    let siliconflow = r#"{"code": 20024, "message": "Json mode is not supported.", "data": null}"#;
    let volcengine =
        r#"{"error": {"message": "`json_object` is not supported", "type": "BadRequest"}}"#;

    for body in [siliconflow, volcengine] {
        let mut session = Session::<Count>::builder().host(Host::Compatible).start("3").unwrap();
        session.request().unwrap();
        assert!(session.receive(body).unwrap().is_none(), "{body}");
        assert!(!session.request().unwrap().body().contains("response_format"), "{body}");
    }
}
