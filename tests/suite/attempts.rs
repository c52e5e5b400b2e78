//! The record that an extraction keeps of its attempts, and that record's stored form.

use deepseek_typed::Extracted;
use serde_json::{Value, json};

use crate::deepseek_at;
use crate::server::{Response, Server};

#[tokio::test]
async fn an_attempt_says_how_its_request_went() {
    let message = json!({"content": r#"{"value": 3}"#});
    let server = Server::script([
        Response::error(503, "busy").header("retry-after", "0"),
        Response::content("no").header("x-ds-trace-id", "t-1"),
        Response::new(200, json!({"model": "served", "choices": [{"message": message}]})),
    ]);
    let client = deepseek_at(&server).build().unwrap();

    let done = client.extractor::<u8>().extract("three").await.unwrap();

    assert_eq!(done.attempts.len(), 2);
    let rejected = &done.attempts[0];
    assert_eq!(rejected.model, "deepseek-v4-pro");
    assert_eq!(rejected.resends, 1);
    assert_eq!(rejected.trace_id.as_deref(), Some("t-1"));

    let accepted = &done.attempts[1];
    assert_eq!(accepted.model, "served");
    assert_eq!(accepted.resends, 0);
    assert_eq!(accepted.trace_id, None);

    for attempt in &done.attempts {
        assert!(!attempt.cached);
        assert!(!attempt.latency.is_zero());
    }
}

#[test]
fn a_stored_extraction_opens_whole() {
    // Never edit the fixture: every later release must open it.
    let stored: Value =
        serde_json::from_str(include_str!("../fixtures/extracted-v1.json")).unwrap();

    let done: Extracted<Value> = serde_json::from_value(stored.clone()).unwrap();

    assert_eq!(done.attempts[0].latency.as_millis(), 1500);
    assert_eq!(json!(done), stored);
}
