//! A model that repeats itself until it is cut off gets no more tokens for it.

use deepseek_typed::documents::Chunks;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Mode, Thinking};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Deserialize, Schema)]
struct Line {
    part: String,
    quantity: u32,
}

const TEXT: &str = "part,quantity\nnut,2\nbolt,4";
const BOLT: &str = r#"{"part":"bolt","quantity":4},"#;
const RIGHT: &str = r#"{"items":[{"part":"nut","quantity":2},{"part":"bolt","quantity":4}]}"#;

fn looped() -> String {
    format!(r#"{{"items":[{{"part":"nut","quantity":2}},{}{{"par"#, BOLT.repeat(400))
}

fn call(arguments: &str) -> Value {
    json!({"id": "1", "function": {"name": "line", "arguments": arguments}})
}

#[test]
fn a_loop_is_asked_for_again_with_the_same_limit_and_is_not_sent_back() {
    let rows =
        format!(r#"{{"columns":["part","quantity"],"rows":[{}"#, r#"["bolt",4],"#.repeat(999));
    let cases = [
        ("content", Mode::Json, json!({"content": looped()})),
        ("rows", Mode::Rows, json!({"content": rows})),
        ("arguments", Mode::Tool, json!({"tool_calls": [call(&looped())]})),
        ("calls", Mode::Tool, json!({"tool_calls": vec![call(RIGHT); 200]})),
        ("reasoning", Mode::Json, json!({"reasoning_content": "Wait, a bolt. ".repeat(999)})),
    ];
    for (name, mode, message) in cases {
        let mock = Mock::new().message(message, "length").reply(RIGHT);
        let extractor = mock.client().extractor::<Vec<Line>>().mode(mode).thinking(Thinking::High);
        let done = extractor.extract_blocking(TEXT).unwrap();

        assert_eq!(done.value.len(), 2, "{name}");
        assert_eq!(done.warnings(), [], "{name}");
        assert!(done.attempts[1].correction.as_ref().unwrap().contains("loop"), "{name}");
        let requests = mock.requests();
        assert_eq!(requests[1]["max_tokens"], 65_536, "{name}");
        assert!(requests[1].to_string().len() < requests[0].to_string().len() + 1000, "{name}");
    }
}

#[test]
fn the_error_names_the_loop_and_advises_no_higher_limit() {
    let mock =
        (0..3).fold(Mock::new(), |mock, _| mock.message(json!({"content": looped()}), "length"));
    let error = mock.client().extractor::<Vec<Line>>().extract_blocking(TEXT).unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("repeated the same text"), "{error}");
    assert!(!error.to_string().contains("max_tokens"), "{error}");
    assert_eq!(error.attempts()[0].raw, looped());
    assert!(mock.requests().iter().all(|request| request["max_tokens"] == 8192));
}

#[test]
fn an_input_with_that_many_equal_rows_gets_a_higher_limit() {
    let mock = Mock::new().message(json!({"content": looped()}), "length").reply(RIGHT);
    let text = format!("{TEXT}\n{}", "bolt,4\n".repeat(500));
    mock.client().extractor::<Vec<Line>>().extract_blocking(text).unwrap();

    assert_eq!(mock.requests()[1]["max_tokens"], 4 * 8192);
}

#[test]
fn the_reply_after_a_loop_is_still_held_to_the_one_before() {
    let first = r#"{"items":[{"part":"nut","quantity":2},{"part":"bolt","quantity":"x"}]}"#;
    let mock = Mock::new().reply(first).message(json!({"content": looped()}), "length");
    let mock = mock.reply(r#"{"items":[{"part":"bolt","quantity":4}]}"#);
    let error = mock.client().extractor::<Vec<Line>>().extract_blocking(TEXT).unwrap_err();

    assert!(error.to_string().contains("was right is missing"), "{error}");
}

#[tokio::test]
async fn a_chunk_that_loops_is_asked_for_again_whole() {
    let mock = Mock::new().message(json!({"content": looped()}), "length").reply(RIGHT);
    let found = mock.client().extractor::<Vec<Line>>().extract_long(TEXT, Chunks::new(100)).await;

    assert_eq!(found.into_result().unwrap().len(), 2);
    assert_eq!(mock.requests().len(), 2);
}

#[tokio::test]
async fn a_chat_keeps_no_loop_in_its_history() {
    let mock = Mock::new().message(json!({"content": "It is so. ".repeat(999)}), "length");
    let mock = mock.reply("It is.");
    let mut chat = mock.client().chat::<()>();

    assert_eq!(chat.say("Is it?").await.unwrap(), "It is.");
    let second = &mock.requests()[1];
    assert_eq!(second["max_tokens"], Value::Null);
    assert!(second.to_string().len() < 1000);
}
