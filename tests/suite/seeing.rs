//! What a caller can see of an extraction: attempts, the request, and traces.

use std::sync::{Arc, Mutex};

use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Extracted, Mode};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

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

#[tokio::test]
async fn the_request_that_is_shown_is_the_one_that_is_sent() {
    let mock = Mock::new().respond(|_| THREE);
    for mode in [Mode::Json, Mode::Tool] {
        let extractor =
            mock.client().extractor::<Count>().mode(mode).example("two", r#"{"count": 2}"#);
        extractor.extract("three").await.unwrap();
        assert_eq!(extractor.request("three").unwrap(), mock.requests().pop().unwrap());
        assert_eq!(extractor.max_tokens(0).request("three").unwrap_err().kind(), ErrorKind::Config);
    }
}

#[tokio::test]
async fn a_mock_answers_by_request_once_its_script_has_run_out() {
    let mock = Mock::new()
        .error(503, "busy")
        .respond(|request| request["messages"][1]["content"].as_str().unwrap().len());
    let texts = stream::iter(2..20).map(|len| (len, "x".repeat(len)));
    let results: Vec<_> = mock.client().extractor::<usize>().batch(texts, 8).collect().await;
    assert!(
        results.len() == 18 && results.into_iter().all(|(len, done)| done.unwrap().value == len)
    );
}

#[tokio::test]
async fn traces_have_counts_and_statuses_but_no_text() {
    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_writer(move || writer.clone());
    // With a second subscriber, tracing asks each for its interest, not only the thread that came first.
    let _other = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::default());
    let _guard = tracing::subscriber::set_default(subscriber.finish());
    let server = Server::script([
        Response::error(503, "about private text").header("retry-after", "0"),
        Response::content(r#"{"private": 1}"#),
        Response::content(r#"{"value": "private value"}"#),
    ]);
    deepseek_at(&server)
        .build()
        .unwrap()
        .extractor::<String>()
        .extract("private text")
        .await
        .unwrap();

    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    let ours: Vec<_> = log.lines().filter(|line| line.contains(" deepseek_typed:")).collect();
    let expected = [
        "error.type=Unavailable",
        "http.response.status_code=503",
        "gen_ai.usage.output_tokens=5",
        "gen_ai.response.finish_reasons=[\"stop\"]",
        "gen_ai.usage.output_tokens=10",
    ];
    assert!(
        ours.len() == 5
            && ours
                .iter()
                .zip(expected)
                .all(|(line, field)| line.contains(field) && line.contains("extract{")),
        "{log}"
    );
    assert!(!log.contains("private") && !log.contains(KEY), "{log}");
}
