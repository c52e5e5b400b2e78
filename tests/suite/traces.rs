//! What the `tracing` feature logs, and what it must never log.

use std::io;
use std::sync::{Arc, Mutex};

use deepseek_typed::Api;
use serde_json::json;
use tracing::subscriber::NoSubscriber;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::common::other_host::streamed;
use crate::server::{Response, Server, event};
use crate::{Count, KEY, THREE, deepseek_at};

/// A log in memory. Its clones share it.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Log {
    /// A subscriber that writes every event, and the end of every span, to this log.
    fn subscriber(&self) -> impl tracing::Subscriber + Send + Sync + use<> {
        let log = self.clone();
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::TRACE)
            .with_span_events(FmtSpan::CLOSE)
            .with_writer(move || log.clone())
            .finish()
    }

    fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The line of each request's span that ended during `work`.
async fn request_lines(work: impl Future) -> Vec<String> {
    // See the note on two subscribers below.
    let _second_subscriber = tracing::Dispatch::new(NoSubscriber::default());
    let log = Log::default();
    let _guard = tracing::subscriber::set_default(log.subscriber());
    work.await;

    let log = log.text();
    let is_request = |line: &&str| line.contains("request{") && line.contains(" deepseek_typed:");
    log.lines().filter(is_request).map(str::to_owned).collect()
}

#[tokio::test]
async fn a_request_says_what_kind_of_output_it_asks_for() {
    let server = Server::recording(|_| Response::content(THREE));
    let client = deepseek_at(&server).build().unwrap();

    let extraction = request_lines(client.extractor::<Count>().extract("three")).await;
    let turn = request_lines(client.chat::<()>().say("Hi.")).await;

    assert!(extraction[0].contains(r#"gen_ai.output.type="json""#), "{extraction:?}");
    assert!(turn[0].contains(r#"gen_ai.output.type="text""#), "{turn:?}");
}

#[tokio::test]
async fn traces_have_counts_and_statuses_but_no_text() {
    // With only one subscriber alive, `tracing` asks whichever thread reaches a log statement first
    // whether it is wanted, and that may be another test's. With two, it asks both of them.
    let _second_subscriber = tracing::Dispatch::new(NoSubscriber::default());
    let log = Log::default();
    let _guard = tracing::subscriber::set_default(log.subscriber());

    let server = Server::script([
        Response::error(503, "about private text").header("retry-after", "0"),
        Response::content(r#"{"private": 1}"#),
        Response::content(r#"{"value": "private value"}"#),
    ]);
    let client = deepseek_at(&server).build().unwrap();
    client.extractor::<String>().extract("private text").await.unwrap();

    let log = log.text();
    let our_lines: Vec<_> = log.lines().filter(|line| line.contains(" deepseek_typed:")).collect();
    let one_field_of_each_line = [
        "error.type=Unavailable",
        "http.response.status_code=503",
        "gen_ai.usage.output_tokens=5",
        "gen_ai.response.finish_reasons=[\"stop\"]",
        "gen_ai.usage.output_tokens=10",
    ];
    assert_eq!(our_lines.len(), one_field_of_each_line.len(), "{log}");
    for (line, field) in our_lines.iter().zip(one_field_of_each_line) {
        assert!(line.contains(field), "{field} is missing: {log}");
        assert!(line.contains("extract{"), "a line is outside the extraction's span: {log}");
    }
    assert!(!log.contains("private"), "{log}");
    assert!(!log.contains(KEY), "{log}");
}

#[tokio::test]
async fn a_request_says_whether_it_streams_and_has_the_responses_id() {
    let choice = json!({"message": {"content": THREE}, "finish_reason": "stop"});
    let completion = |id: &str| json!({"id": id, "choices": [choice]});
    let item = json!({"type": "message", "content": [{"type": "output_text", "text": THREE}]});
    let server = Server::script([
        Response::new(200, completion("whole-1")),
        Response::pieces(vec![event(completion("stream-2")), event("[DONE]")]),
        Response::new(200, json!({"id": "resp-3", "output": [item]})),
        Response::new(200, completion(KEY)),
    ]);
    let extractor = |api| deepseek_at(&server).api(api).build().unwrap().extractor::<Count>();

    let lines = request_lines(async {
        extractor(Api::Chat).extract("three").await.unwrap();
        streamed(extractor(Api::Chat)).await.unwrap();
        extractor(Api::Responses).extract("three").await.unwrap();
        extractor(Api::Chat).extract("three").await.unwrap();
    })
    .await;

    assert_eq!(lines.len(), 4, "{lines:?}");
    let expected = [("whole-1", false), ("stream-2", true), ("resp-3", false)];
    for (line, (id, is_streamed)) in lines.iter().zip(expected) {
        assert!(line.contains(&format!("gen_ai.response.id={id:?}")), "{line}");
        assert!(line.contains(&format!("gen_ai.request.stream={is_streamed}")), "{line}");
    }
    assert!(!lines[3].contains(KEY), "{}", lines[3]);
}
