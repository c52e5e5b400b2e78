//! The optional part that compares models and settings.

use serde_json::{Value, json};

use super::runs::Run;
use super::server::{Request, Response, Server};
use super::services::{self, Reply};
use crate::checks::{Verdict, labelled, samples};
use crate::report::Conclusion;

const COLUMNS: [&str; 4] = ["part", "quantity", "unit_cents", "shelf"];

/// The right answer, in the form that the request asks for.
fn right_answer(request: &Request) -> Value {
    let body = request.json();
    let text = &body["messages"][1]["content"];
    let Some(case) = labelled::cases().into_iter().find(|case| text == case.text) else {
        if request.raw.contains("items[7].quantity\\\"") {
            return json!({"items[7].quantity": 26});
        }
        return json!({"items": samples::lines(16)});
    };
    if !request.raw.contains("columns") {
        return json!({"items": case.label});
    }
    let cells = |row| COLUMNS.map(|column| json!(row)[column].clone());
    json!({"columns": COLUMNS, "rows": Vec::from_iter(case.label.iter().map(cells))})
}

fn respond(request: &Request, answer: Value) -> Response {
    Reply { answer: answer.to_string(), ..services::right_reply(request) }.to(request)
}

fn always_right(request: &Request) -> Response {
    respond(request, right_answer(request))
}

#[tokio::test]
async fn right_answers_are_printed_with_their_tokens_and_cost() {
    let server = Server::recording(always_right);
    let run = Run::against(&server, &["--only", "compare"]).await;

    assert_eq!(run.other_than(Verdict::AsExpected), [""; 0], "{}", run.printed);
    assert_eq!(server.requests().len(), 32);
    assert!(run.printed.starts_with("Budget: $0.1 "), "{}", run.printed);

    let score = "17 of 17 rows right, 0 wrong; 0 texts failed, 0 retries; 1200 tokens in, 200 out";
    assert_eq!(run.printed.matches(&format!("{score}; $0.0006")).count(), 4, "{}", run.printed);
    assert_eq!(run.printed.matches(&format!("{score}; $0.0024")).count(), 3, "{}", run.printed);
    assert_eq!(run.printed.matches("15 of 15 good rows survived a patch").count(), 2);
    assert_eq!(run.printed.matches("15 of 15 good rows survived a whole answer").count(), 2);
}

#[tokio::test]
async fn each_setting_differs_from_the_default_in_its_own_way_alone() {
    let first_request = async |name| {
        let server = Server::recording(always_right);
        Run::against(&server, &["--only", name]).await;
        server.bodies().remove(0)
    };
    let default = first_request("objects").await;

    for (name, field) in
        [("rows", "messages"), ("no-format", "response_format"), ("temperature-0", "temperature")]
    {
        let mut changed = first_request(name).await;
        assert_ne!(changed[field], default[field], "{name}");

        let mut default = default.clone();
        changed[field] = Value::Null;
        default[field] = Value::Null;
        assert_eq!(changed, default, "{name}");
    }
}

#[tokio::test]
async fn wrong_rows_retries_and_failed_texts_are_counted() {
    let server = Server::recording(|request| {
        let mut answer = right_answer(request);
        if request.raw.contains("BK-204") {
            answer["items"][0]["quantity"] = json!(121);
        } else if request.raw.contains("FR-310") {
            answer = json!({"items": "many"});
        }
        respond(request, answer)
    });
    let run = Run::against(&server, &["--only", "objects"]).await;

    let score = "14 of 17 rows right, 1 wrong; 1 texts failed, 2 retries; 1800 tokens in, 300 out";
    assert_eq!(run.printed.matches(score).count(), 2, "{}", run.printed);
    assert_eq!(run.report.conclusion(), Conclusion::Held);
}

#[tokio::test]
async fn a_correction_that_loses_good_rows_is_reported() {
    let server = Server::recording(|request| respond(request, json!({"items": samples::lines(8)})));
    let run = Run::against(&server, &["--only", "mend-by-patch", "--only", "mend-by-answer"]).await;

    assert_eq!(run.other_than(Verdict::Unexpected), [""; 0], "{}", run.printed);
    assert_eq!(run.printed.matches("7 of 15 good rows survived").count(), 4, "{}", run.printed);
}

#[tokio::test]
async fn a_comparison_that_the_budget_cuts_short_has_no_score() {
    let server = Server::recording(always_right);
    let run = Run::against(&server, &["--only", "compare", "--budget", "0.005"]).await;

    assert!(run.report.spent <= 0.005, "{}", run.printed);
    assert!(run.other_than(Verdict::AsExpected).contains(&"rows/deepseek-v4-pro".to_owned()));
    assert!(!run.printed.contains("differs"), "{}", run.printed);
    assert_eq!(run.report.conclusion(), Conclusion::Incomplete);
}

#[tokio::test]
async fn saved_comparisons_replay_to_the_same_table() {
    let first = Run::against(&Server::recording(always_right), &["--only", "compare"]).await;
    let arguments = ["--only", "compare", "--replay", first.file.to_str().unwrap()];
    let replay = Run::against(&Server::script([]), &arguments).await;

    assert_eq!(replay.findings(), first.findings());
}
