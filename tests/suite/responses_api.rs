//! Extraction and chat through the Responses API.

use deepseek_typed::{Api, ErrorKind, Event, Mode, Thinking, Usage};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, run};
use crate::server::{Response, Server, event};
use crate::{Count, THREE, deepseek_at};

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
