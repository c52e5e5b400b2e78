//! Scores on labelled cases.

use deepseek_typed::ErrorKind;
use deepseek_typed::eval::Report;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize, Serialize, Schema)]
struct Invoice {
    due: Option<String>,
    lines: Vec<Line>,
    place: Option<(u8, u8)>,
}

#[derive(Clone, Deserialize, Serialize, Schema)]
struct Line {
    item: u8,
    amount: u8,
    tax: Option<u8>,
}

/// Each case is the model's answer, which is its text too, and its label.
async fn scored<T: Schema + Serialize + DeserializeOwned>(
    cases: impl IntoIterator<Item = (Value, Value)>,
) -> Report {
    let client = Mock::new()
        .respond(|request| request["messages"][1]["content"].as_str().unwrap().to_owned())
        .client();
    let cases = cases.into_iter().map(|(mut answer, label)| {
        // The text names the case, whether or not serde_json keeps the order of keys.
        answer.sort_all_objects();
        (answer.to_string(), T::deserialize(label).unwrap())
    });
    client.extractor::<T>().max_attempts(1).evaluate(cases, 4).await
}

async fn invoices() -> Report {
    let line = |item, amount| json!({"item": item, "amount": amount});
    scored::<Invoice>([
        (
            json!({"lines": [line(2, 20), line(1, 10)]}),
            json!({"lines": [line(1, 10), line(2, 20)]}),
        ),
        (
            json!({"due": "May", "lines": [line(9, 90), line(2, 21)], "place": [2, 1]}),
            json!({"lines": [line(2, 20)], "place": [1, 2]}),
        ),
        (json!("none"), json!({"due": "June", "lines": [line(1, 10)]})),
    ])
    .await
}

#[tokio::test]
async fn a_report_counts_each_field_and_prints_the_worst_first() {
    let report = invoices().await;
    let table = "\
1 of 3 wholly right (33.3%), 1 failed

field            right   wrong  omitted  invented    score
lines[].amount       2       1        1         1    40.0%
due                  0       0        1         1     0.0%
place[]              0       2        0         0     0.0%
lines[].item         3       0        1         1    60.0%
";
    assert!(report.to_string().starts_with(table), "{report}");
    assert_eq!(report.misses[0].paths, ["due", "lines[].amount", "lines[].item", "place[]"]);
    assert_eq!(report.misses[1].index, 2);
    assert!(report.misses[1].error.is_some());
}

/// Four lines whose fields have so few values that many are equal.
fn random_lines(rng: &mut fastrand::Rng) -> [Line; 4] {
    std::array::from_fn(|_| Line { item: rng.u8(..3), amount: rng.u8(..3), tax: Some(rng.u8(..3)) })
}

fn equal_fields(label: &Line, answer: &Line) -> usize {
    usize::from(label.item == answer.item)
        + usize::from(label.amount == answer.amount)
        + usize::from(label.tax == answer.tax)
}

/// The most equal fields that any pairing of the two lists has, found by trying every pairing.
fn best_pairing(labels: &[Line], answers: &[Line]) -> usize {
    let Some((label, other_labels)) = labels.split_first() else {
        return 0;
    };

    let mut best = 0;
    for index in 0..answers.len() {
        let mut other_answers = answers.to_vec();
        let answer = other_answers.remove(index);
        best = best.max(equal_fields(label, &answer) + best_pairing(other_labels, &other_answers));
    }
    best
}

#[tokio::test]
async fn items_are_paired_as_well_as_any_order_could() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let label = random_lines(&mut rng);
        let answer = random_lines(&mut rng);

        let report = scored::<Vec<Line>>([(json!(answer), json!(label))]).await;

        let right: usize = report.fields.iter().map(|field| field.right).sum();
        assert_eq!(right, best_pairing(&label, &answer));
    }
}

/// Scores the numbers from 1 to `cases`, with a model that gets those right that pass `is_right`.
async fn numbers_scored(cases: u32, is_right: fn(u32) -> bool) -> Report {
    let mock = Mock::new().respond(move |request| {
        let number = request["messages"][1]["content"].as_str().unwrap().parse().unwrap();
        if is_right(number) { number } else { 0 }
    });
    let labelled = (1..=cases).map(|number| (number.to_string(), number));
    mock.client().extractor::<u32>().evaluate(labelled, 8).await
}

#[tokio::test]
async fn a_change_has_an_exact_p_value() {
    let earlier = numbers_scored(20, |number| number <= 4).await;
    let later = numbers_scored(20, |number| (2..=13).contains(&number)).await;

    let change = later.compare(&earlier).unwrap();

    assert_eq!(change.better, 9);
    assert_eq!(change.worse, 1);
    // Of the 1024 ways in which ten cases can change, 22 are at least this one-sided.
    assert!((change.p_value - 22.0 / 1024.0).abs() < 1e-12);
    assert_eq!(later.compare(&later).unwrap().p_value, 1.0);
}

#[tokio::test]
async fn thousands_of_changes_that_cancel_out_have_a_p_value_near_one() {
    let even = numbers_scored(3000, |number| number % 2 == 0).await;
    let odd = numbers_scored(3000, |number| number % 2 == 1).await;
    assert!(even.compare(&odd).unwrap().p_value > 0.99);
}

#[tokio::test]
async fn reports_on_different_cases_cannot_be_compared() {
    let few = numbers_scored(20, |number| (2..=13).contains(&number)).await;
    let many = numbers_scored(3000, |number| number % 2 == 0).await;
    assert_eq!(few.compare(&many).unwrap_err().kind(), ErrorKind::Config);
}

#[tokio::test]
async fn cases_after_the_end_of_a_batch_count_as_failed() {
    let mock = Mock::new().reply("2").error(401, "Authentication Fails");
    let report = mock.client().extractor::<u8>().evaluate((0..50).map(|_| ("two", 2)), 1).await;
    assert_eq!(report.cases, 50);
    assert_eq!(report.right, 1);
    assert_eq!(report.failed, 49);
    assert_eq!(mock.requests().len(), 2);
}

#[tokio::test]
async fn a_report_of_version_1_opens_whole_and_compares() {
    // Never edit the fixture: every later release must open it.
    let mut stored: Value =
        serde_json::from_str(include_str!("../fixtures/report-v1.json")).unwrap();
    let report: Report = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(json!(report), stored);
    assert_eq!(invoices().await.compare(&report).unwrap().p_value, 1.0);
    stored["version"] = json!(9);
    assert!(
        serde_json::from_value::<Report>(stored).unwrap_err().to_string().contains("version 9")
    );
}
