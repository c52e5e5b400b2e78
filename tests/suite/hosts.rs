//! Other hosts, the Responses API and images.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind, Event, Image, Input, Mode, Thinking, Usage};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, run};
use crate::server::{Response, Server, event};
use crate::{Count, THREE, deepseek_at};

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

#[tokio::test]
async fn odd_call_envelopes_are_read_without_losing_a_conflict() {
    let extract = async |message: &str| {
        let server = Server::script([Response::new(
            200,
            format!(r#"{{"choices": [{{"message": {message}}}]}}"#),
        )]);
        let extractor = deepseek_at(&server)
            .build()
            .unwrap()
            .extractor::<Count>()
            .mode(Mode::Tool)
            .max_attempts(1);
        extractor.extract("three").await.map(|done| done.value.count).ok()
    };
    for message in [
        r#"{"tool_calls": [{"id": 7, "function": {"name": "count", "arguments": {"count": 3}}}]}"#,
        r#"{"tool_calls": {"name": "count", "arguments": "{\"count\": 3}"}}"#,
        r#"{"function_call": {"name": "functions.count", "arguments": "{\"count\": 3}"}, "tool_calls": null}"#,
        r#"{"content": [{"type": "text", "text": "{\"count\":"}, {"type": "text", "text": "3}"}]}"#,
    ] {
        assert_eq!(extract(message).await, Some(3), "{message}");
    }
    assert_eq!(extract(r#"{"tool_calls": [{"function": {"name": "count", "arguments": {"count": 3, "count": 4}}}]}"#).await, None);
}

fn text_item(text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
}

fn response(status: &str, output: &[Value]) -> Value {
    let usage = json!({"input_tokens": 9, "input_tokens_details": {"cached_tokens": 2}, "output_tokens": 5, "output_tokens_details": {"reasoning_tokens": 1}});
    json!({"status": status, "error": null, "output": output, "usage": usage})
}

#[tokio::test]
async fn responses_that_are_incomplete_or_failed_give_no_value() {
    let incomplete = |reason| {
        let mut body = response("incomplete", &[text_item(r#"{"count": 4}"#)]);
        body["incomplete_details"] = json!({"reason": reason});
        Response::new(200, body)
    };
    let failed = Response::new(
        200,
        json!({"status": "failed", "error": {"code": "server_error", "message": "oops"}}),
    )
    .header("retry-after", "0");
    let streamed = Response::pieces(vec![
        event(json!({"type": "response.output_text.delta", "delta": THREE})),
        event(
            json!({"type": "response.completed", "response": response("completed", &[text_item(THREE)])}),
        ),
    ]);
    let server = Server::script([
        incomplete("max_output_tokens"),
        failed,
        streamed,
        incomplete("content_filter"),
    ]);
    let extractor = deepseek_at(&server)
        .api(Api::Responses)
        .build()
        .unwrap()
        .extractor::<Count>()
        .mode(Mode::JsonSchema)
        .thinking(Thinking::High);

    let events: Vec<_> = extractor.stream("three").map(Result::unwrap).collect().await;
    let [.., Event::Text(_), Event::Snapshot(_), Event::Done(done)] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(
        (done.value.count, done.usage),
        (3, Usage { cache_hit: 4, cache_miss: 14, output: 10, reasoning: 2 })
    );
    assert_eq!(extractor.extract("three").await.unwrap_err().kind(), ErrorKind::Filtered);

    let bodies = server.bodies();
    assert_eq!(
        [&bodies[0]["max_output_tokens"], &bodies[1]["max_output_tokens"]],
        [65_536, 262_144]
    );
    assert_eq!(
        [&bodies[0]["text"]["format"]["type"], &bodies[0]["reasoning"]["effort"]],
        ["json_schema", "high"]
    );
}

#[tokio::test]
async fn a_responses_chat_replays_its_items_in_order_with_the_calls_together() {
    let reasoning = json!({"type": "reasoning", "id": "r1", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm."}]});
    let call =
        |id| json!({"type": "function_call", "call_id": id, "name": "weather", "arguments": OSLO});
    let first =
        response("completed", &[reasoning.clone(), call("a"), text_item("And:"), call("b")]);
    let server = Server::script([
        Response::new(200, first),
        Response::new(200, response("completed", &[text_item("Cold.")])),
    ]);
    let mut chat = deepseek_at(&server).api(Api::Responses).build().unwrap().chat::<Tools>();
    assert_eq!(chat.send("Weather?", run).await.unwrap(), "Cold.");
    let result =
        |id| json!({"type": "function_call_output", "call_id": id, "output": r#"{"city":"Oslo"}"#});
    let user = json!({"role": "user", "content": "Weather?"});
    assert_eq!(
        server.bodies()[1]["input"],
        json!([user, reasoning, text_item("And:"), call("a"), call("b"), result("a"), result("b")])
    );
}

#[tokio::test]
async fn images_are_parts_of_the_users_message() {
    let server = Server::recording(|_| Response::error(400, "enough"));
    let input = Input::new("How many?").image(Image::bytes(b"abc", " Image/JPG\n"));
    for api in [Api::Chat, Api::Responses] {
        Count::extract(
            &deepseek_at(&server).api(api).model("deepseek-flash").build().unwrap(),
            input.clone(),
        )
        .await
        .unwrap_err();
    }
    let (bodies, url) = (server.bodies(), "data:image/jpeg;base64,YWJj");
    assert_eq!(
        bodies[0]["messages"][1]["content"],
        json!([{"type": "text", "text": "How many?"}, {"type": "image_url", "image_url": {"url": url}}])
    );
    assert_eq!(
        bodies[1]["input"][0]["content"],
        json!([{"type": "input_text", "text": "How many?"}, {"type": "input_image", "image_url": url}])
    );

    let mut chat = deepseek_at(&server).build().unwrap().chat::<()>();
    assert!(chat.user(input).is_err() && chat.history().turns() == 0);
}
