//! The warnings that name the items which a person should look at.

use deepseek_typed::documents::{Chunks, ItemsPage};
use deepseek_typed::testing::Mock;
use deepseek_typed::{Cited, Extracted, Quote, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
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

#[derive(Deserialize, Serialize, Schema)]
struct Line<Name> {
    name: Name,
    #[deepseek(verbatim)]
    price: f64,
}

const PRICES: &str =
    "Item     Price\nBolt      4.90\nNut       1.20\nWasher    1.20\n\nPostage is 3.00.";

fn lines(prices: [f64; 3]) -> Vec<Value> {
    let names = ["Bolt", "Nut", "Washer"].into_iter();
    names.zip(prices).map(|(name, price)| json!({"name": name, "price": price})).collect()
}

#[tokio::test]
async fn a_verbatim_number_from_another_row_is_named_with_or_without_a_quote() {
    let slipped = lines([1.2, 1.2, 1.2]);
    let expected = ["items[0]: `items[0].price` stands only in the row of `items[1]`"];
    assert_eq!(warnings::<Line<Quote>>(&slipped, PRICES).await, expected);
    assert_eq!(warnings::<Line<String>>(&slipped, PRICES).await, expected);
}

#[tokio::test]
async fn the_row_that_is_named_is_the_nearest_however_long_its_line() {
    let text = "Bolt  4.90\nNut   1.20\nPin   0.30\nWasher of the widest kind there is   4.90\n";
    let items = [("Bolt", 4.9), ("Nut", 1.2), ("Pin", 4.9), ("Washer", 4.9)]
        .map(|(name, price)| json!({"name": name, "price": price}));
    let expected = ["items[2]: `items[2].price` stands only in the row of `items[3]`"];
    assert_eq!(warnings::<Line<Quote>>(&items, text).await, expected);
}

#[tokio::test]
async fn a_number_from_another_record_of_several_lines_is_named() {
    let records = [
        "Name: NAME\nPrice: PRICE\n",
        "Name: NAME\nState: new\nPrice: PRICE\n\n",
        "Price: PRICE\nName: NAME\n\n",
        "<tr>\n<td>NAME</td>\n<td>PRICE</td>\n</tr>\n",
        "NAME\n  zinc plated      PRICE\n",
    ];
    for record in records {
        let text = [("Bolt", "4.90"), ("Nut", "1.20"), ("Washer", "0.10")]
            .map(|(name, price)| record.replace("NAME", name).replace("PRICE", price))
            .concat();
        let (right, slipped) = (lines([4.9, 1.2, 0.1]), lines([4.9, 4.9, 0.1]));
        let expected = ["items[1]: `items[1].price` stands only in the row of `items[0]`"];

        assert_eq!(warnings::<Line<Quote>>(&right, &text).await, [""; 0], "{text}");
        assert_eq!(warnings::<Line<Quote>>(&slipped, &text).await, expected, "{text}");
        assert_eq!(warnings::<Line<String>>(&slipped, &text).await, expected, "{text}");
    }
}

#[tokio::test]
async fn a_number_in_a_heading_between_two_items_gets_no_warning() {
    let text = "At 4.90\nBolt\nAt 1.20\nNut\nWasher\n";
    assert_eq!(warnings::<Line<Quote>>(&lines([4.9, 1.2, 1.2]), text).await, [""; 0]);
}

#[tokio::test]
async fn a_number_from_its_own_row_or_from_no_row_gets_no_warning() {
    for items in [lines([4.9, 1.2, 1.2]), lines([3.0, 1.2, 1.2])] {
        assert_eq!(warnings::<Line<Quote>>(&items, PRICES).await, [""; 0]);
        assert_eq!(warnings::<Line<String>>(&items, PRICES).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_long_text_and_the_review_page_have_the_warning_about_a_number_too() {
    let client = Mock::new().respond(|_| json!({"items": lines([4.9, 4.9, 1.2])})).client();
    let extractor = client.extractor::<Vec<Line<Quote>>>();
    let message = "`items[1].price` stands only in the row of `items[0]`";

    let found = extractor.extract_long(PRICES, Chunks::new(1_000)).await;
    assert_eq!(found.warnings()[0].message, message);

    let done = extractor.extract(PRICES).await.unwrap();
    assert!(ItemsPage::new(PRICES).render_extracted(&done).unwrap().contains(message));
}

#[tokio::test]
async fn items_that_share_a_label_and_differ_in_their_values_are_no_repeats() {
    let text = "           2024     2023\nRevenues   12.3     13.4\nCosts       6.9      7.4";
    let cell = |name: &str, price: f64| json!({"name": name, "price": price});
    let mut items = vec![
        cell("Revenues", 12.3),
        cell("Revenues", 13.4),
        cell("Costs", 6.9),
        cell("Costs", 7.4),
    ];
    assert_eq!(warnings::<Line<Quote>>(&items, text).await, [""; 0]);

    items.push(cell("Costs", 6.9));
    let found = warnings::<Line<Quote>>(&items, text).await;
    assert_eq!(found, ["items[4]: repeats every span of `items[2]`"]);
}

#[derive(Deserialize, Schema)]
#[expect(dead_code, reason = "the tests read the warnings")]
struct Contract {
    buyer: Quote,
    law: Cited<String>,
}

async fn contract_warnings(law: &str, text: &str) -> Vec<String> {
    let reply = json!({"buyer": "Acme", "law": {"quote": law, "value": "New York"}});
    let done = Mock::new().reply(reply).client().extractor::<Contract>().extract(text).await;
    done.unwrap().warnings().iter().map(ToString::to_string).collect()
}

#[tokio::test]
async fn a_quote_whose_place_is_a_guess_is_named() {
    let filler = "It is agreed.\n\n".repeat(5);
    let text =
        format!("Acme buys.\n\n{filler}Banks in New York.\n\n{filler}The law of New York applies.");

    let expected =
        "law.quote: the text has these words in 2 places, and nothing shows which is meant";
    assert_eq!(contract_warnings("New York", &text).await, [expected]);
    assert_eq!(contract_warnings("law of New York", &text).await, [""; 0]);

    let beside_buyer = format!("Banks in New York.\n\n{filler}Acme submits to New York law.");
    assert_eq!(contract_warnings("New York", &beside_buyer).await, [""; 0]);
}

#[tokio::test]
async fn a_list_shows_the_place_by_its_order_or_by_taking_every_place() {
    let text = "Oslo is cold. Rome is warm. Oslo is dark. Bern is small.";
    for items in [["Rome", "Oslo", "Bern"], ["Oslo", "Rome", "Oslo"]] {
        assert_eq!(warnings::<Quote>(&items.map(|city| json!(city)), text).await, [""; 0]);
    }
    assert_eq!(warnings::<Quote>(&[json!("Oslo")], text).await.len(), 1);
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
