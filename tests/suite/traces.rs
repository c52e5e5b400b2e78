//! What the `tracing` feature logs, and what it must never log.

use std::sync::{Arc, Mutex};

use tracing_subscriber::fmt::format::FmtSpan;

use crate::server::{Response, Server};
use crate::{KEY, deepseek_at};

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
