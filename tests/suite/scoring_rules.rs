//! Scoring by the user's rules, and what reports say of rules and misses.

use std::collections::BTreeMap;

use deepseek_typed::eval::{Report, Scoring};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Cited, ErrorKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Default, Deserialize, Serialize, Schema)]
#[serde(default, rename_all = "camelCase")]
struct Invoice {
    customer_name: Option<String>,
    summary: Option<String>,
    lines: Vec<Line>,
    total: Option<Cited<u32>>,
    #[deepseek(entries)]
    taxes: BTreeMap<String, Line>,
    #[deepseek(entries)]
    by_unit: BTreeMap<Unit, u8>,
    unit: Option<Unit>,
    payment: Option<Payment>,
    parts: Vec<Invoice>,
    #[deepseek(skip)]
    id: u64,
}

#[derive(Deserialize, Serialize, Schema)]
struct Line {
    item: Option<String>,
    amount: Option<f64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, Schema)]
enum Unit {
    #[serde(rename = "mW")]
    Milliwatt,
    #[serde(rename = "MW")]
    Megawatt,
}

#[derive(Deserialize, Serialize, Schema)]
enum Payment {
    Cash,
    Card { number: String },
}

fn invoice(json: Value) -> Invoice {
    Invoice::deserialize(json).unwrap()
}

fn differences(scoring: &Scoring, left: Value, right: Value) -> Vec<String> {
    let differences = scoring.differences(&invoice(left), &invoice(right)).unwrap();
    differences.iter().map(ToString::to_string).collect()
}

fn within_one(label: &Value, answer: &Value) -> bool {
    (label.as_f64().unwrap() - answer.as_f64().unwrap()).abs() <= 1.0
}

fn amounts(amounts: &[u32]) -> Value {
    let lines: Vec<_> = amounts.iter().map(|amount| json!({"amount": amount})).collect();
    json!({"lines": lines})
}

/// Scores one run. Case `n` has the text `n`, the label `labels[n]` and the reply `replies[n]`.
async fn run(scoring: &Scoring, labels: &[Value], replies: &[Value]) -> Report {
    let replies = replies.to_vec();
    let mock = Mock::new().respond(move |request| {
        let text = request["messages"][1]["content"].as_str().unwrap();
        replies[text.parse::<usize>().unwrap()].clone()
    });
    let cases = labels.iter().enumerate().map(|(n, label)| (n.to_string(), invoice(label.clone())));
    mock.client().extractor().max_attempts(1).evaluate_with(cases, 4, scoring).await
}

#[tokio::test]
async fn an_ignored_field_is_neither_counted_nor_a_miss() {
    let label = json!({"customerName": "Ada", "summary": "One."});
    let reply = json!({"customerName": "Ada", "summary": "Two."});
    let report = run(&Scoring::new().ignore("summary"), &[label], &[reply]).await;

    assert_eq!(report.right, 1);
    assert_eq!(Vec::from_iter(report.fields.iter().map(|field| &field.path)), ["customerName"]);
}

#[test]
fn case_is_ignored_in_text_and_map_keys_but_not_in_variants() {
    let left = json!({"customerName": "Åsa", "taxes": {"VAT": {"item": "a"}}, "unit": "mW"});
    let right = json!({"customerName": "åSA", "taxes": {"vat": {"item": "A"}}, "unit": "MW"});
    let found = differences(&Scoring::new().ignore_case(), left, right);
    assert_eq!(found, [r#"unit: "mW" against "MW""#]);
}

#[test]
fn two_map_keys_that_differ_only_in_case_are_both_scored() {
    let left = json!({"taxes": {"VAT": {"amount": 1}, "vat": {"amount": 2}}});
    let right = json!({"taxes": {"VAT": {"amount": 1}}});
    let found = differences(&Scoring::new().ignore_case(), left, right);
    assert_eq!(found, ["taxes.vat.amount: 2.0 against null"]);
}

#[test]
fn a_function_decides_the_pairing_even_where_items_are_equal() {
    let scoring = Scoring::new().rule("lines[].amount", within_one);
    assert_eq!(differences(&scoring, amounts(&[10, 11]), amounts(&[11, 12])), [""; 0]);
}

#[test]
fn an_ignored_field_does_not_sway_the_pairing() {
    let left = json!({"lines": [{"item": "a", "amount": 1}, {"item": "b", "amount": 2}]});
    let right = json!({"lines": [{"item": "a", "amount": 2}, {"item": "b", "amount": 1}]});
    assert_eq!(differences(&Scoring::new().ignore("lines[].item"), left, right), [""; 0]);
}

#[test]
fn a_function_is_not_asked_about_a_field_that_one_side_lacks() {
    let scoring = Scoring::new().rule("lines[].amount", within_one);
    let found = differences(&scoring, amounts(&[5]), amounts(&[90, 5]));
    assert_eq!(found, ["lines[1].amount: null against 90.0"]);
}

#[test]
fn a_function_gets_the_label_first_and_its_case_unchanged() {
    let scoring = Scoring::new()
        .ignore_case()
        .rule("summary", |label, answer| label == "Label" && answer == "Answer");
    let found = differences(&scoring, json!({"summary": "Label"}), json!({"summary": "Answer"}));
    assert_eq!(found, [""; 0]);
}

#[test]
fn a_function_can_judge_a_whole_list() {
    let len = |list: &Value| list.as_array().unwrap().len();
    let scoring = Scoring::new().rule("lines", move |label, answer| len(label) == len(answer));

    assert_eq!(differences(&scoring, amounts(&[1]), amounts(&[2])), [""; 0]);
    let found = differences(&scoring, amounts(&[1]), amounts(&[]));
    assert_eq!(found, [r#"lines: [{"amount":1.0}] against []"#]);
}

#[test]
fn a_rule_for_one_key_goes_before_one_for_every_key() {
    let scoring =
        Scoring::new().rule("taxes.vat.amount", |_, _| false).rule("taxes.*.amount", within_one);
    let taxes = |amount| json!({"taxes": {"vat": {"amount": amount}, "duty": {"amount": amount}}});
    assert_eq!(differences(&scoring, taxes(1), taxes(2)), ["taxes.vat.amount: 1.0 against 2.0"]);
}

#[test]
fn a_cited_value_can_be_scored_without_its_quote() {
    let total = |quote, value| json!({"total": {"quote": quote, "value": value}});
    for scoring in [Scoring::new().cited_by_value(), Scoring::new().ignore("total.quote")] {
        assert_eq!(differences(&scoring, total("a dozen", 12), total("12", 12)), [""; 0]);
        let found = differences(&scoring, total("12", 12), total("12", 13));
        assert_eq!(found, ["total.value: 12 against 13"]);
    }
}

#[test]
fn every_path_of_the_type_is_accepted() {
    let paths = [
        "customerName",
        "lines",
        "lines[]",
        "total.value",
        "taxes.*.item",
        "taxes.vat",
        "byUnit.mW",
        "payment.Card.number",
        "parts[].parts[].parts[].lines[].amount",
    ];
    let is_refused = |path: &&str| Scoring::new().ignore(*path).check::<Invoice>().is_err();
    assert_eq!(Vec::from_iter(paths.into_iter().filter(is_refused)), [""; 0]);
}

#[test]
fn an_unknown_path_is_an_error_that_names_the_nearest() {
    let nearest_paths = [
        ("sumary", "summary"),
        (" summary", "summary"),
        ("customer_name", "customerName"),
        ("lines.amount", "lines[].amount"),
        ("lines[0].amount", "lines[].amount"),
        ("amount", "lines[].amount"),
        ("summary[]", "summary"),
        ("total.quote.text", "total.quote"),
        ("taxes.*.amont", "taxes.*.amount"),
        ("byUnit.mWh", "byUnit.MW"),
        ("payment.number", "payment.Card.number"),
        ("parts[].parts[].sumary", "parts[].parts[].summary"),
    ];

    let mut failures = Vec::new();
    for (path, nearest) in nearest_paths {
        let error = Scoring::new().rule(path, within_one).check::<Invoice>().unwrap_err();
        if !error.to_string().ends_with(&format!("`{nearest}`")) {
            failures.push(error);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn an_empty_hidden_or_huge_path_is_an_error_too() {
    for path in ["", ".", "[", "id", "value", "lines.", &"é[]".repeat(100_000)] {
        let scoring = Scoring::new().ignore(path);
        let error = scoring.differences(&Invoice::default(), &Invoice::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().len() < 400, "{error}");
    }
}

#[tokio::test]
async fn with_an_unknown_path_nothing_is_sent_and_the_report_says_why() {
    let mock = Mock::new();
    let scoring = Scoring::new().ignore("sumary");
    let cases = [("text", Invoice::default())];
    let report = mock.client().extractor().evaluate_with(cases, 4, &scoring).await;

    assert!(mock.requests().is_empty());
    assert_eq!((report.cases, report.right, report.failed), (1, 0, 1));
    assert_eq!(report.misses[0].error, report.error);

    let messages = [
        report.to_string(),
        report.compare(&report).unwrap_err().to_string(),
        report.compare_fields(&report).unwrap_err().to_string(),
    ];
    for message in messages {
        assert!(message.ends_with("the nearest path is `summary`"), "{message}");
    }
}

#[tokio::test]
async fn fields_are_compared_on_the_cases_that_both_runs_have() {
    let label = json!({"customerName": "Ada", "summary": "s", "lines": [{"amount": 1}]});
    let bad_name = json!({"customerName": "Bo", "summary": "s", "lines": [{"amount": 1}]});
    let mut bad_lines = amounts(&[2, 3, 4]);
    bad_lines["customerName"] = json!("Ada");
    bad_lines["summary"] = json!("s");

    let mut replies = vec![label.clone(); 8];
    replies[0] = bad_lines.clone();
    replies[7] = bad_lines;
    let earlier = run(&Scoring::new(), &vec![label.clone(); 7], &vec![bad_name; 7]).await;
    let later = run(&Scoring::new(), &vec![label; 8], &replies).await;

    let changes = later.compare_fields(&earlier).unwrap();
    assert_eq!(
        Vec::from_iter(changes.iter().map(ToString::to_string)),
        [
            "customerName: 7 better, 0 worse, p = 0.0156",
            "lines[].amount: 0 better, 1 worse, p = 1.0000"
        ]
    );
}

#[tokio::test]
async fn a_failed_extraction_makes_no_field_better() {
    let labels = [json!({"customerName": "Ada"})];
    let invents = json!({"customerName": "Ada", "summary": "s"});
    let earlier = run(&Scoring::new(), &labels, &[invents]).await;
    let later = run(&Scoring::new(), &labels, &[json!("no")]).await;

    let changes = later.compare_fields(&earlier).unwrap();
    assert_eq!(changes.len(), 1);
    assert_eq!(changes[0].to_string(), "customerName: 0 better, 1 worse, p = 1.0000");
}

#[tokio::test]
async fn reports_with_no_case_in_common_are_not_compared() {
    let first = run(&Scoring::new(), &[amounts(&[1])], &[amounts(&[1])]).await;
    let second = run(&Scoring::new(), &[amounts(&[2])], &[amounts(&[1])]).await;
    assert!(first.compare_fields(&second).unwrap_err().to_string().contains("no case in common"));
}

#[tokio::test]
async fn comparing_runs_with_different_rules_says_so() {
    let cases = [amounts(&[1])];
    let exact = run(&Scoring::new(), &cases, &cases).await;
    let lenient = run(&Scoring::new().ignore("lines").ignore("summary"), &cases, &cases).await;
    let reordered = run(&Scoring::new().ignore("summary").ignore("lines"), &cases, &cases).await;

    assert_eq!(lenient.outcomes, exact.outcomes);
    assert!(lenient.compare(&reordered).is_ok());

    let errors =
        [lenient.compare(&exact).unwrap_err(), lenient.compare_fields(&exact).unwrap_err()];
    for error in errors {
        let rules = r#"this one: ignore("lines"), ignore("summary"); the earlier one: none"#;
        assert!(error.to_string().contains(rules), "{error}");
    }
}

async fn run_with_every_kind_of_rule() -> Report {
    let scoring = Scoring::new()
        .ignore("summary")
        .ignore_case()
        .cited_by_value()
        .rule("lines[].amount", within_one);
    let labels =
        [amounts(&[1]), json!({"customerName": "Ada", "lines": [{"amount": 10}, {"amount": 20}]})];
    run(&scoring, &labels, &[amounts(&[2]), amounts(&[25, 11])]).await
}

#[tokio::test]
async fn a_miss_is_shown_field_by_field() {
    let report = run_with_every_kind_of_rule().await;
    let miss = "\
case 1: 1
  customerName: label \"Ada\", answer null
  lines[1].amount: label 20.0, answer 25.0";

    assert_eq!(report.misses[0].to_string(), miss);
    assert!(report.to_string().ends_with(miss), "{report}");
}

#[tokio::test]
async fn a_report_of_version_2_opens_whole_and_compares() {
    // Never edit the fixture: every later release must open it.
    let stored: Value = serde_json::from_str(include_str!("../fixtures/report-v2.json")).unwrap();
    let report = Report::deserialize(&stored).unwrap();
    assert_eq!(json!(report), stored);

    let today = run_with_every_kind_of_rule().await;
    assert_eq!(today.misses, report.misses);
    assert_eq!(today.compare_fields(&report).unwrap(), []);
}

#[test]
fn a_miss_of_version_1_names_its_fields() {
    let report: Report = serde_json::from_str(include_str!("../fixtures/report-v1.json")).unwrap();
    let shown = report.misses[0].to_string();
    assert!(shown.ends_with("not right: due, lines[].amount, lines[].item, place[]"), "{shown}");
}

#[test]
fn an_evaluation_can_move_between_threads() {
    fn assert_send(_: impl Send) {}

    let extractor = Mock::new().client().extractor::<Invoice>();
    let scoring = Scoring::new().rule("lines[].amount", within_one);
    assert_send(extractor.evaluate([("text", Invoice::default())], 1));
    assert_send(extractor.evaluate_with([("text", Invoice::default())], 1, &scoring));
}
