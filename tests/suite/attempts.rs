//! The record that an extraction keeps of its attempts, and that record's stored form.

use deepseek_typed::Extracted;
use serde_json::{Value, json};

use crate::deepseek_at;
use crate::server::{Response, Server};

#[tokio::test]
async fn an_attempt_says_how_its_request_went() {
    let reply =
        json!({"model": "served", "choices": [{"message": {"content": r#"{"value": 3}"#}}]});
    let server = Server::script([
        Response::error(503, "busy").header("retry-after", "0"),
        Response::content("no").header("x-ds-trace-id", "t-1"),
        Response::new(200, reply),
    ]);
    let done =
        deepseek_at(&server).build().unwrap().extractor::<u8>().extract("three").await.unwrap();
    let seen: Vec<_> = done
        .attempts
        .iter()
        .map(|attempt| {
            (&*attempt.model, attempt.resends, attempt.trace_id.as_deref(), attempt.cached)
        })
        .collect();
    assert_eq!(seen, [("deepseek-v4-pro", 1, Some("t-1"), false), ("served", 0, None, false)]);
    assert!(done.attempts.iter().all(|attempt| !attempt.latency.is_zero()));
}

#[test]
fn a_stored_extraction_opens_whole() {
    // Never edit the fixture: every later release must open it.
    let stored: Value =
        serde_json::from_str(include_str!("../fixtures/extracted-v1.json")).unwrap();
    let done: Extracted<Value> = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!((done.attempts[0].latency.as_millis(), json!(done)), (1500, stored));
}
