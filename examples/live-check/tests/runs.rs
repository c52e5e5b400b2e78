//! What a person sees who runs the command, for each kind of server.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::server::{Piece, Request, Response, Server, bytes};
use super::services;
use crate::checks::{Finding, Verdict, samples};
use crate::options::Options;
use crate::report::{Conclusion, Report};
use crate::run::run;
use crate::traffic;

const KEY: &str = "sk-live/check0123456789";

/// The part of the key that no spelling in these tests changes.
const KEY_DIGITS: &str = "0123456789";

/// A finished run. Its file is removed when it is dropped.
pub struct Run {
    pub report: Report,
    pub printed: String,
    pub file: PathBuf,
}

impl Run {
    pub async fn against(server: &Server, arguments: &[&str]) -> Self {
        Self::with_key(Some(KEY), server, arguments).await
    }

    async fn with_key(key: Option<&str>, server: &Server, arguments: &[&str]) -> Self {
        let mut options = options(key, server, arguments);
        options.save = std::env::temp_dir().join(format!("live-check-{}.jsonl", fastrand::u64(..)));

        let mut printed = Vec::new();
        let report = run(&options, &mut printed).await.unwrap();
        Self { report, printed: String::from_utf8(printed).unwrap(), file: options.save }
    }

    fn saved(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }

    /// The checks whose verdict is another than `verdict`.
    pub fn other_than(&self, verdict: Verdict) -> Vec<String> {
        let others = self.report.rows.iter().filter(|row| row.finding.verdict != verdict);
        others.map(|row| row.check.source()).collect()
    }

    pub fn findings(&self) -> Vec<&Finding> {
        self.report.rows.iter().map(|row| &row.finding).collect()
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        fs::remove_file(&self.file).ok();
    }
}

fn options(key: Option<&str>, server: &Server, arguments: &[&str]) -> Options {
    let arguments: Vec<String> = arguments.iter().map(|word| (*word).to_owned()).collect();
    let variable = |name: &str| match name {
        "DEEPSEEK_API_KEY" => key.map(str::to_owned),
        "DEEPSEEK_BASE_URL" => Some(format!("{}/v1/", server.url)),
        _ => None,
    };
    Options::parse(&arguments, variable).unwrap()
}

#[tokio::test]
async fn the_expected_answers_pass_every_check() {
    let server = Server::recording(services::as_expected);
    let run = Run::against(&server, &[]).await;

    assert_eq!(run.other_than(Verdict::AsExpected), ["retry-after"], "{}", run.printed);
    assert_eq!(run.report.conclusion(), Conclusion::Held);
    assert!(run.printed.starts_with("Budget: $0.1 "), "{}", run.printed);
    for request in server.requests() {
        assert_eq!(request.header("authorization").unwrap(), format!("Bearer {KEY}"));
    }
}

#[tokio::test]
async fn every_request_is_saved_as_it_was_sent() {
    let server = Server::recording(services::as_expected);
    let run = Run::against(&server, &[]).await;

    let saved = traffic::read(&run.file).unwrap();
    assert_eq!(saved.len(), server.requests().len());
    for (exchange, request) in saved.iter().zip(server.requests()) {
        assert_eq!(exchange.path, request.path);
        match &exchange.request {
            Some(json) => assert_eq!(json.get(), request.raw),
            None => assert!(request.raw.contains("%PDF")),
        }
    }
    assert!(!run.saved().contains("session=private"));
}

#[tokio::test]
async fn the_checks_send_what_they_are_about() {
    let server = Server::recording(services::as_expected);
    let run = Run::against(&server, &[]).await;

    let saved = traffic::read(&run.file).unwrap();
    let subjects = [
        ("recursive", r#""$def""#),
        ("made-up-calls", "call_example_0"),
        ("blank-reasoning", r#""text":" ""#),
        ("blank-reply", "the reply is empty"),
    ];
    for (name, subject) in subjects {
        let exchange = saved.iter().find(|exchange| exchange.source.starts_with(name)).unwrap();
        let request = exchange.request.as_ref().unwrap().get();
        assert!(request.contains(subject), "{name}: {request}");
    }
}

#[tokio::test]
async fn every_check_notices_an_unexpected_answer() {
    let server = Server::recording(services::unexpected);
    // Its replies have no counts, so each is charged its worst case.
    let run = Run::against(&server, &["--budget", "1"]).await;

    assert_eq!(run.other_than(Verdict::Unexpected), [""; 0], "{}", run.printed);
    assert_eq!(run.report.conclusion(), Conclusion::Failed);
    assert!(run.printed.contains("FAILED"), "{}", run.printed);
}

#[tokio::test]
async fn a_question_with_another_answer_fails_nothing() {
    let server = Server::recording(services::unexpected);
    let run = Run::against(&server, &["--only", "Old-Name"]).await;

    assert_eq!(run.printed.matches("differs").count(), 2, "{}", run.printed);
    assert_eq!(run.report.conclusion(), Conclusion::Held);
}

#[tokio::test]
async fn a_refusal_that_the_library_works_around_is_still_reported() {
    let server = Server::recording(|request| {
        if request.raw.contains("response_format") {
            return Response::error(400, "response_format json_object is not supported");
        }
        services::as_expected(request)
    });
    let run = Run::against(&server, &["--only", "json"]).await;

    assert_eq!(run.report.conclusion(), Conclusion::Failed, "{}", run.printed);
    assert!(run.printed.contains("HTTP 400: response_format"), "{}", run.printed);
}

#[tokio::test]
async fn a_whole_answer_is_not_taken_for_a_patch() {
    let server = Server::recording(|_| Response::content(json!({"lines": samples::lines(16)})));
    let run = Run::against(&server, &["--only", "patch"]).await;

    assert_eq!(run.printed.matches("as a whole answer").count(), 2, "{}", run.printed);
}

#[tokio::test]
async fn a_plain_reply_is_not_taken_for_a_stream() {
    let server = Server::recording(|_| Response::content(json!({"items": samples::lines(3)})));
    let run = Run::against(&server, &["--only", "stream"]).await;

    assert_eq!(run.printed.matches("not come from a stream").count(), 2, "{}", run.printed);
}

/// Repeats the key in an error, a header and the model's words, plainly and with escapes.
fn echo_the_key(request: &Request) -> Response {
    let key = request.header("authorization").unwrap().trim_start_matches("Bearer ");
    let escaped = key.replace('/', r"\/").replacen('s', r"\u0073", 1);

    let response = if request.raw.contains(r#""stream":true"#) {
        Response::deltas(key.chars().map(|ch| json!({"content": ch.to_string()})), "stop")
    } else if request.raw.contains("deepseek-flash") {
        Response::new(400, format!(r#"{{"error": {{"message": "{key} or {escaped}"}}}}"#))
    } else {
        Response::content(format!(r#"{{"reference": "{escaped}", "{key}": 1}}"#))
    };
    response.header("x-ds-trace-id", key)
}

#[tokio::test]
async fn a_key_that_the_server_echoes_is_neither_printed_nor_saved() {
    let server = Server::recording(echo_the_key);
    let run = Run::against(&server, &[]).await;

    for text in [&run.printed, &run.saved()] {
        assert!(text.contains("[redacted] or [redacted]"), "{text}");
        assert!(text.contains("spelled the key in pieces"), "{text}");
        assert!(!text.contains(KEY_DIGITS), "{text}");
    }
}

/// The bill of a server that counts the worst case of each request, worked out apart from the
/// command's own sums.
fn worst_bill(server: &Server) -> f64 {
    let mut dollars = 0.0;
    for request in server.requests() {
        if request.path == traffic::OCR_PATH {
            dollars += 0.002;
            continue;
        }
        let body = request.json();
        let output = body["max_tokens"].as_f64().or(body["max_output_tokens"].as_f64()).unwrap();
        let input = request.raw.len() as f64;
        let millionths = match body["model"].as_str() {
            Some("deepseek-flash") => input * 0.30 + output * 1.20,
            _ => input * 1.32 + output * 3.96,
        };
        dollars += millionths / 1e6;
    }
    dollars
}

#[tokio::test]
async fn a_server_that_bills_all_it_may_cannot_pass_the_budget() {
    for budget in [0.0, 0.001, 0.003, 0.03, 0.1] {
        let server = Server::recording(|request| services::costly(request, request.raw.len()));
        let run = Run::against(&server, &["--budget", &budget.to_string()]).await;

        assert!(worst_bill(&server) <= budget, "{}", run.printed);
        assert!(run.report.spent <= budget, "{}", run.printed);
        assert!(run.printed.contains("not sent: it could cost"), "{}", run.printed);
        assert_ne!(run.report.conclusion(), Conclusion::Held);
    }
}

#[tokio::test]
async fn an_ocr_page_has_to_fit_the_budget() {
    let server = Server::recording(services::as_expected);
    let run = Run::against(&server, &["--only", "ocr", "--budget", "0.001"]).await;

    assert!(server.requests().is_empty());
    assert_eq!(run.report.conclusion(), Conclusion::Incomplete);
}

#[tokio::test]
async fn a_bill_over_the_worst_case_stops_the_run() {
    let server = Server::recording(|request| services::costly(request, 50_000));
    let run = Run::against(&server, &[]).await;

    assert_eq!(server.requests().len(), 1);
    assert_eq!(run.report.conclusion(), Conclusion::Failed);
    assert!(run.printed.contains("json/deepseek-flash cost $0.0157"), "{}", run.printed);
}

#[tokio::test]
async fn a_refused_key_or_a_broken_connection_stops_the_run_and_fails_no_assumption() {
    let broken = Response::pieces(vec![bytes("{"), Piece::Break]);
    for response in [Response::error(401, "Authentication Fails"), broken] {
        let server = Server::script([response]);
        let run = Run::against(&server, &[]).await;

        assert_eq!(server.requests().len(), 1);
        assert_eq!(run.other_than(Verdict::NotChecked), [""; 0], "{}", run.printed);
        assert_eq!(run.report.conclusion(), Conclusion::Incomplete);
    }
}

#[tokio::test]
async fn an_outage_is_not_taken_for_a_refusal() {
    let server = Server::recording(|_| Response::error(503, "This model is too busy."));
    let run = Run::against(&server, &["--only", "old-name", "--only", "retry-after"]).await;

    assert_eq!(run.other_than(Verdict::NotChecked), ["retry-after"], "{}", run.printed);
    assert!(run.printed.contains("not sent with HTTP 503"), "{}", run.printed);
}

#[tokio::test]
async fn saved_traffic_replays_to_the_same_table_without_a_request() {
    for service in [services::as_expected, services::unexpected] {
        let first = Run::against(&Server::recording(service), &["--budget", "1"]).await;

        let server = Server::script([]);
        let arguments = ["--replay", first.file.to_str().unwrap()];
        let replay = Run::with_key(None, &server, &arguments).await;

        assert_eq!(replay.findings(), first.findings());
        assert_eq!(server.connections(), 0);
    }
}

#[tokio::test]
async fn without_a_key_it_lists_the_checks_and_sends_nothing() {
    let server = Server::script([]);
    let run = Run::with_key(None, &server, &[]).await;

    assert_eq!(server.connections(), 0);
    assert!(!run.file.exists());
    assert!(run.printed.contains("nothing is sent"), "{}", run.printed);
    assert!(run.printed.contains("tool-thinking"), "{}", run.printed);
    assert_eq!(run.report.conclusion(), Conclusion::Incomplete);
}

#[tokio::test]
async fn saved_traffic_is_never_overwritten() {
    let first = Run::against(&Server::recording(services::as_expected), &["--only", "ocr"]).await;
    let saved = first.saved();

    let server = Server::script([]);
    let again = options(Some(KEY), &server, &["--save", first.file.to_str().unwrap()]);
    let error = run(&again, &mut Vec::new()).await.err().unwrap();

    assert!(error.to_string().contains("name a new file with --save"), "{error}");
    assert_eq!(first.saved(), saved);
    assert_eq!(server.connections(), 0);
}
