//! Extraction and chat through the Responses API.

use deepseek_typed::{Api, ErrorKind, Event, Extractor, Mode, Thinking, Usage};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, run};
use crate::server::{Response, Server, event};
use crate::{Count, THREE, deepseek_at};

/// An output item with the assistant's text.
fn text_item(text: &str) -> Value {
    json!({
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    })
}

/// The body of a response that used 9 input tokens, 2 of them cached, and 5 output tokens.
fn body(status: &str, output: &[Value]) -> Value {
    let usage = json!({
        "input_tokens": 9,
        "input_tokens_details": {"cached_tokens": 2},
        "output_tokens": 5,
        "output_tokens_details": {"reasoning_tokens": 1},
    });
    json!({"status": status, "error": null, "output": output, "usage": usage})
}

/// A response that stopped early for `reason`, although its text is a valid count of 4.
fn incomplete(reason: &str) -> Response {
    let mut body = body("incomplete", &[text_item(r#"{"count": 4}"#)]);
    body["incomplete_details"] = json!({"reason": reason});
    Response::new(200, body)
}

fn count_extractor(server: &Server) -> Extractor<Count> {
    let client = deepseek_at(server).api(Api::Responses).build().unwrap();
    client.extractor().mode(Mode::JsonSchema).thinking(Thinking::High)
}

#[tokio::test]
async fn a_cut_response_and_a_failed_one_are_asked_for_again() {
    let failed = json!({"status": "failed", "error": {"code": "server_error", "message": "oops"}});
    let completed = body("completed", &[text_item(THREE)]);
    let server = Server::script([
        incomplete("max_output_tokens"),
        Response::new(200, failed).header("retry-after", "0"),
        Response::pieces(vec![
            event(json!({"type": "response.output_text.delta", "delta": THREE})),
            event(json!({"type": "response.completed", "response": completed})),
        ]),
    ]);

    let events: Vec<_> =
        count_extractor(&server).stream("three").map(Result::unwrap).collect().await;

    let [.., Event::Text(_), Event::Snapshot(_), Event::Done(done)] = &events[..] else {
        panic!("unexpected events: {events:?}");
    };
    assert_eq!(done.value.count, 3);
    assert_eq!(done.usage, Usage { cache_hit: 4, cache_miss: 14, output: 10, reasoning: 2 });

    let requests = server.bodies();
    assert_eq!(requests[0]["text"]["format"]["type"], "json_schema");
    assert_eq!(requests[0]["reasoning"]["effort"], "high");
    assert_eq!(requests[0]["max_output_tokens"], 65_536);
    assert_eq!(requests[1]["max_output_tokens"], 262_144);
}

#[tokio::test]
async fn a_filtered_response_gives_no_value() {
    let server = Server::script([incomplete("content_filter")]);
    let error = count_extractor(&server).extract("three").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Filtered);
}

fn call_item(id: &str) -> Value {
    json!({"type": "function_call", "call_id": id, "name": "weather", "arguments": OSLO})
}

fn result_item(id: &str) -> Value {
    json!({"type": "function_call_output", "call_id": id, "output": r#"{"city":"Oslo"}"#})
}

#[tokio::test]
async fn a_chat_sends_its_items_back_in_order_with_the_calls_together() {
    let reasoning = json!({
        "type": "reasoning",
        "id": "r1",
        "summary": [],
        "content": [{"type": "reasoning_text", "text": "Hm."}],
    });
    let text_between_calls = [reasoning.clone(), call_item("a"), text_item("And:"), call_item("b")];
    let server = Server::script([
        Response::new(200, body("completed", &text_between_calls)),
        Response::new(200, body("completed", &[text_item("Cold.")])),
    ]);
    let mut chat = deepseek_at(&server).api(Api::Responses).build().unwrap().chat::<Tools>();

    assert_eq!(chat.send("Weather?", run).await.unwrap(), "Cold.");

    let expected = json!([
        {"role": "user", "content": "Weather?"},
        reasoning,
        text_item("And:"),
        call_item("a"),
        call_item("b"),
        result_item("a"),
        result_item("b"),
    ]);
    assert_eq!(server.bodies()[1]["input"], expected);
}
