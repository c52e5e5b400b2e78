//! The warnings that name the items which a person should look at.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Extracted, Quote, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Deserialize, Schema)]
#[expect(dead_code, reason = "the tests read the warnings")]
struct Dose {
    drug: Quote,
    dose: Quote,
}

fn dose(drug: &str, dose: &str) -> Value {
    json!({"drug": drug, "dose": dose})
}

/// The warnings about `items`, after checking that they caused no retry.
async fn warnings<T: Schema + DeserializeOwned + 'static>(
    items: &[Value],
    text: &str,
) -> Vec<String> {
    let mock = Mock::new().reply(json!({"items": items}));
    let done = mock.client().extractor::<Vec<T>>().extract(text).await.unwrap();
    assert_eq!(mock.requests().len(), 1);
    done.warnings().iter().map(ToString::to_string).collect()
}

const TEXT: &str = "Stop aspirin 10 mg. Start lisinopril 20 mg.";

#[tokio::test]
async fn right_items_get_no_warning() {
    let items = [dose("aspirin", "10 mg"), dose("lisinopril", "20 mg")];
    for text in [
        TEXT,
        "Take aspirin 10 mg and lisinopril 20 mg.",
        "Drug: aspirin\nDose: 10 mg\nDrug: lisinopril\nDose: 20 mg",
    ] {
        assert_eq!(warnings::<Dose>(&items, text).await, [""; 0], "{text}");
    }
}

#[tokio::test]
async fn items_that_share_a_heading_get_no_warning() {
    let items = [dose("aspirin", "10 mg"), dose("aspirin", "20 mg")];
    assert_eq!(warnings::<Dose>(&items, "# Aspirin\n- 10 mg\n- 20 mg").await, [""; 0]);
}

#[tokio::test]
async fn a_repeated_item_is_named_and_takes_no_other_row() {
    let items = [dose("lisinopril", "10 mg"), dose("lisinopril", "10 mg")];
    let found = warnings::<Dose>(&items, "Stop aspirin 10 mg. Start lisinopril 10 mg.").await;
    assert_eq!(found, ["items[1]: repeats every span of `items[0]`"]);
}

#[tokio::test]
async fn an_item_with_a_quote_in_another_row_is_named() {
    let items = [dose("lisinopril", "10 mg"), dose("aspirin", "10 mg")];
    let found = warnings::<Dose>(&items, TEXT).await;
    assert_eq!(found, ["items[0]: `items[0].dose` lies in the row of `items[1]`"]);
}

#[tokio::test]
async fn both_items_are_named_if_their_values_are_swapped() {
    let items = [dose("aspirin", "20 mg"), dose("lisinopril", "10 mg")];
    let expected = [
        "items[0]: `items[0].dose` lies in the row of `items[1]`",
        "items[1]: `items[1].dose` lies in the row of `items[0]`",
    ];
    assert_eq!(warnings::<Dose>(&items, TEXT).await, expected);
}

#[tokio::test]
async fn the_items_of_an_inner_list_are_compared_with_each_other() {
    let items = [json!(["aspirin"]), json!(["aspirin", "lisinopril", "lisinopril"])];
    let found = warnings::<Vec<Quote>>(&items, TEXT).await;
    assert_eq!(found, ["items[1][2]: repeats every span of `items[1][1]`"]);
}

#[test]
fn stored_warnings_open_whole() {
    // Never edit the fixture: every later release must open it.
    let stored: Value =
        serde_json::from_str(include_str!("../fixtures/extracted-v2.json")).unwrap();

    let done: Extracted<Vec<Quote>> = serde_json::from_value(stored.clone()).unwrap();

    assert_eq!(done.warnings()[0].path, "items[1]");
    assert_eq!(json!(done), stored);
}
