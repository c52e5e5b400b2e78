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
    assert!(report.misses[1].index == 2 && report.misses[1].error.is_some());
}

#[tokio::test]
async fn items_are_paired_as_well_as_any_order_could() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let [label, answer] = [(); 2].map(|()| {
            [(); 4].map(|()| Line {
                item: rng.u8(..3),
                amount: rng.u8(..3),
                tax: Some(rng.u8(..3)),
            })
        });
        let agree = |(a, b): (&Line, &Line)| {
            [a.item == b.item, a.amount == b.amount, a.tax == b.tax]
                .map(usize::from)
                .iter()
                .sum::<usize>()
        };
        let orders = (0..256_usize)
            .map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3))
            .filter(|order| (0..4).all(|index| order.contains(&index)));
        let best = orders
            .map(|order| label.iter().zip(order.map(|index| &answer[index])).map(agree).sum())
            .max();
        let report = scored::<Vec<Line>>([(json!(answer), json!(label))]).await;
        assert_eq!(Some(report.fields.iter().map(|field| field.right).sum::<usize>()), best);
    }
}

#[tokio::test]
async fn a_change_has_an_exact_p_value_and_needs_the_same_cases() {
    let run = async |cases: u32, right: fn(u32) -> bool| {
        let answer = move |request: &Value| {
            let number = request["messages"][1]["content"].as_str().unwrap().parse().unwrap();
            if right(number) { number } else { 0 }
        };
        Mock::new()
            .respond(answer)
            .client()
            .extractor::<u32>()
            .evaluate((1..=cases).map(|number| (number.to_string(), number)), 8)
            .await
    };
    let (earlier, later) =
        (run(20, |number| number <= 4).await, run(20, |number| (2..=13).contains(&number)).await);
    let change = later.compare(&earlier).unwrap();
    assert!(
        (change.better, change.worse) == (9, 1) && (change.p_value - 22.0 / 1024.0).abs() < 1e-12
    );
    assert_eq!(later.compare(&later).unwrap().p_value, 1.0);
    let (even, odd) =
        (run(3000, |number| number % 2 == 0).await, run(3000, |number| number % 2 == 1).await);
    assert!(even.compare(&odd).unwrap().p_value > 0.99);
    assert_eq!(later.compare(&even).unwrap_err().kind(), ErrorKind::Config);
}

#[tokio::test]
async fn cases_after_the_end_of_a_batch_count_as_failed() {
    let mock = Mock::new().reply("2").error(401, "Authentication Fails");
    let report = mock.client().extractor::<u8>().evaluate((0..50).map(|_| ("two", 2)), 1).await;
    assert_eq!((report.cases, report.right, report.failed, mock.requests().len()), (50, 1, 49, 2));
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
