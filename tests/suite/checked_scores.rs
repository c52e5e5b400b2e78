//! `Checked<T>` in scores and differences.

use deepseek_typed::eval::{Report, Scoring};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, parse};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Deserialize, Serialize, JsonOutput)]
struct Invoice {
    tax: Checked<Option<u32>>,
    lines: Vec<Checked<Line>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, Schema)]
struct Line {
    part: String,
    count: u32,
}

fn line(part: &str, count: impl Serialize) -> Value {
    json!({"part": part, "count": count})
}

fn invoice(json: Value) -> Invoice {
    parse(&json.to_string()).unwrap()
}

/// Scores `answer` against an invoice with no tax, of 1 bolt and 2 nuts.
async fn score(answer: Value, scoring: Scoring) -> Report {
    let label = invoice(json!({"lines": [line("bolt", 1), line("nut", 2)]}));
    let extractor = Mock::new().reply(answer).client().extractor::<Invoice>().max_attempts(1);
    extractor.evaluate_with([("text", label)], 1, &scoring).await
}

/// Each field with its counts of right, wrong, omitted and invented.
fn counts(report: &Report) -> Vec<String> {
    let mut rows = Vec::new();
    for field in &report.fields {
        let counts = [field.right, field.wrong, field.omitted, field.invented];
        rows.push(format!("{} {counts:?}", field.path));
    }
    rows.sort();
    rows
}

#[tokio::test]
async fn the_fields_of_an_invalid_row_are_omitted_and_the_good_row_counts() {
    let report = score(json!({"lines": [line("nut", 0.5), line("bolt", 1)]}), Scoring::new()).await;
    assert_eq!([report.right, report.failed], [0, 0]);
    assert_eq!(counts(&report), ["lines[].count [1, 0, 1, 0]", "lines[].part [1, 0, 1, 0]"]);
}

#[tokio::test]
async fn an_invalid_part_where_the_label_has_nothing_is_neither_right_nor_invented() {
    let answer = json!({"tax": "none?", "lines": [line("bolt", 1), 7, line("nut", 2)]});
    let report = score(answer, Scoring::new()).await;
    assert_eq!(report.misses[0].paths, ["lines[]", "tax"]);
    assert!(report.fields.iter().all(|field| field.invented == 0 && field.wrong == 0));
}

#[tokio::test]
async fn rules_look_through_the_wrapper_and_never_pass_an_invalid_part() {
    let valid = json!({"tax": -1, "lines": [line("bolt", 9), line("nut", 9)]});
    let scoring = Scoring::new().ignore("tax").rule("lines[].count", |_, _| true);
    assert_eq!(score(valid, scoring).await.right, 1);

    for path in ["lines", "lines[]", "lines[].count"] {
        let answer = json!({"lines": [line("bolt", 1), line("nut", 0.5)]});
        assert_eq!(score(answer, Scoring::new().rule(path, |_, _| true)).await.right, 0, "{path}");
    }
}

#[test]
fn an_invalid_part_differs_even_from_itself() {
    let value = invoice(json!({"tax": -1, "lines": [line("bolt", 1), line("nut", 0.5)]}));
    let differences = Scoring::new().differences(&value, &value).unwrap();
    let paths: Vec<_> = differences.iter().map(|difference| &difference.path).collect();
    assert_eq!(paths, ["lines[1]", "tax"]);
}

#[tokio::test]
async fn a_valid_part_has_the_scores_and_the_case_id_of_its_value() {
    let label = Line { part: "bolt".to_owned(), count: 1 };
    let client = Mock::new().respond(|_| json!({"items": [line("bolt", 2)]})).client();

    let plain = client.extractor().evaluate([("text", vec![label.clone()])], 1).await;
    let checked = client.extractor().evaluate([("text", vec![Checked::Valid(label)])], 1).await;
    assert_eq!(checked, plain);
}
