//! `Checked<T>` in `extract_long`, and on the page of items.

use deepseek_typed::documents::{Chunks, Found, ItemsPage};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, Quote};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Cut into two chunks, which share the second sentence.
const TEXT: &str = "Eve paid 3 for it. Ada Byron paid Bob 5. Max paid 9 for all.";

#[derive(Debug, Deserialize, Serialize, Schema)]
#[deepseek(validate = Payment::is_sensible)]
struct Payment {
    who: Quote,
    sum: u32,
    fee: Option<u32>,
    tip: Option<u32>,
}

impl Payment {
    fn is_sensible(&self) -> Result<(), &'static str> {
        if self.fee.is_some() && self.tip.is_some() { Err("has a fee and a tip") } else { Ok(()) }
    }
}

#[derive(Debug, Deserialize, Serialize, Schema)]
struct Account {
    who: Quote,
    due: Checked<Option<Quote>>,
    #[serde(default)]
    sums: Vec<Checked<u32>>,
}

/// Extracts from the two chunks of [`TEXT`], which give these lists.
async fn from_two_chunks<I: Schema + DeserializeOwned>(first: &Value, second: &Value) -> Found<I> {
    let mock = Mock::new().reply(json!({"items": first})).reply(json!({"items": second}));
    let chunks = Chunks::new(48).overlap(22).concurrency(1);
    let found = mock.client().extractor().max_attempts(1).extract_long(TEXT, chunks).await;
    assert!(found.failures().is_empty(), "{:?}", found.failures());
    found
}

/// A value in short: its words and numbers in the order of the keys, and `!` with the path of the
/// first problem for an invalid part.
fn brief(value: &Value) -> String {
    let joined = |parts: Vec<&Value>| {
        let parts = parts.into_iter().map(brief).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(" ")
    };
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => joined(items.iter().collect()),
        Value::Object(object) => match object.get("$invalid") {
            Some(part) => format!("!{}", brief(&part["problems"][0]["path"])),
            None => {
                let keys = ["text", "who", "sum", "fee", "tip", "due", "sums"];
                joined(keys.iter().filter_map(|key| object.get(*key)).collect())
            }
        },
        _ => value.to_string(),
    }
}

/// Each case has a name, the lists of the two chunks, and the merged list in short.
async fn assert_merges<I: Schema + DeserializeOwned + Serialize>(cases: Value) {
    let mut failures = Vec::new();
    for case in cases.as_array().unwrap() {
        let found = from_two_chunks::<I>(&case[1], &case[2]).await;
        let items: Vec<String> = found.items().iter().map(|item| brief(&json!(item))).collect();
        let merged = items.join(", ");

        let has_every_problem = merged.matches('!').count() == found.problems().len()
            && found.problems().iter().all(|problem| merged.contains(&problem.path));
        if case[3] != merged || !has_every_problem {
            failures.push(format!("{}: {merged}; {:?}", case[0], found.problems()));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[tokio::test]
async fn an_invalid_item_gives_way_only_to_its_valid_twin() {
    let eve = json!({"who": "Eve", "sum": 3});
    let ada = json!({"who": "Ada Byron", "sum": 5});
    let max = json!({"who": "Max", "sum": 9});
    let lots = json!({"who": "Ada Byron", "sum": "lots"});
    let zed = json!({"who": "Zed", "sum": 5});

    assert_merges::<Checked<Payment>>(json!([
        ["cut short", [eve, {"who": "Ada"}], [ada, max], "Eve 3, Ada Byron 5, Max 9"],
        ["invalid later", [eve, ada], [lots, max], "Eve 3, Ada Byron 5, Max 9"],
        ["misquoted", [eve, {"who": "Ada Biron", "sum": 5}], [ada], "Eve 3, Ada Byron 5"],
        ["misquoted later", [ada], [{"who": "Ada Biron", "sum": 5}, max], "Ada Byron 5, Max 9"],
        ["its good values fill", [{"who": "Ada Byron", "fee": 1}], [ada], "Ada Byron 5 1"],
        ["unless they spoil", [{"who": "Ada Byron", "fee": 1}], [{"who": "Ada Byron", "sum": 5, "tip": 2}], "Ada Byron 5 2"],
        ["the same twice", [eve, lots], [lots, max], "Eve 3, !items[1].sum, Max 9"],
        ["the same after one neighbour", [ada, zed], [ada, zed, max], "Ada Byron 5, !items[1].who, Max 9"],
        ["the same, but anywhere", [zed], [zed], "!items[0].who, !items[1].who"],
        ["another row", [eve, zed], [ada], "Eve 3, !items[1].who, Ada Byron 5"],
        ["after a fuller twin", [{"who": "Ada", "sum": 5}, zed], [ada], "Ada Byron 5, !items[1].who"],
        ["other good values", [{"who": "Ada Byron", "fee": 1}], [{"who": "Ada Byron", "sum": 5, "fee": 2}], "!items[0].sum, Ada Byron 5 2"],
        ["null mends nothing", [{"who": "Ada Byron", "sum": 5, "fee": -1}], [ada], "!items[0].fee"],
        ["halves that fail a check", [{"who": "Ada Byron", "sum": 5, "fee": 1}], [{"who": "Ada Byron", "sum": 5, "tip": 2}], "Ada Byron 5 1, Ada Byron 5 2"],
    ]))
    .await;
}

#[tokio::test]
async fn an_invalid_field_gives_way_to_a_value_and_never_to_null() {
    let eve = json!({"who": "Eve"});
    let due = |words: Value| json!({"who": "Ada Byron", "due": words});
    let sums = |sums: Value| json!({"who": "Ada Byron", "sums": sums});

    assert_merges::<Account>(json!([
        ["a value", [due(json!("Rob"))], [due(json!("Bob"))], "Ada Byron Bob"],
        ["null", [eve, due(json!(null))], [due(json!("Rob"))], "Eve, Ada Byron !items[1].due"],
        ["the same twice", [due(json!("Rob"))], [due(json!("Rob"))], "Ada Byron !items[0].due"],
        ["in a list", [sums(json!([1, "x"]))], [sums(json!([1, 2, 3]))], "Ada Byron 1 2 3"],
        [
            "lists that do not meet",
            [sums(json!([1, "x"]))],
            [sums(json!([5]))],
            "Ada Byron 1 !items[0].sums[1], Ada Byron 5"
        ],
        [
            "in a joined item",
            [eve, due(json!("Bob"))],
            [sums(json!([1, "x"]))],
            "Eve, Ada Byron Bob 1 !items[1].sums[1]"
        ],
    ]))
    .await;
}

#[tokio::test]
async fn an_invalid_part_has_no_quotes_and_names_no_path_of_its_chunk() {
    let second = json!([{"who": "Max", "due": "Rob"}]);
    let found: Found<Account> = from_two_chunks(&json!([{"who": "Eve"}]), &second).await;
    assert!(!found.problems()[0].to_string().contains("items[0]"), "{:?}", found.problems());

    let found: Found<Checked<Payment>> =
        from_two_chunks(&json!([{"who": "Eve"}]), &json!([])).await;
    assert_eq!(found.quotes(), []);
}

#[tokio::test]
async fn the_page_shows_invalid_parts_as_text() {
    let rows = json!([
        {"who": "Eve", "due": "<img src=x>", "sums": [3, "a few"]},
        {"who": "Ada Byron", "due": "Bob"},
        {"who": "Zed & Co", "sums": [5]},
    ]);
    let found: Found<Checked<Account>> = from_two_chunks(&rows, &json!([])).await;
    let client = Mock::new().reply(json!({"items": rows})).client();
    let extractor = client.extractor::<Vec<Checked<Account>>>().max_attempts(1);
    let done = extractor.extract(TEXT).await.unwrap();

    let page = ItemsPage::new(TEXT);
    for html in [page.render_found(&found).unwrap(), page.render_extracted(&done).unwrap()] {
        assert!(html.contains("3 items · 3 invalid parts"));
        assert!(html.contains("&lt;img src=x") && !html.contains("<img"));
        assert!(html.contains("<p>sums[1]: expected"));
        assert!(html.contains("Zed &amp; Co") && !html.contains("$invalid"));
        assert_eq!(html.matches(r#"<li class="warned""#).count(), 2);
    }
}

#[tokio::test]
async fn a_problem_whose_path_is_too_long_to_show_still_finds_its_value() {
    #[derive(Debug, Deserialize, Schema)]
    struct Wide {
        payee: Quote,
        #[serde(
            rename = "sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_sum_"
        )]
        amount: u32,
    }
    let reply =
        |amount: f64| json!({"items": [{"payee": "Ada", "sum_".repeat(55): amount}]}).to_string();
    let client = Mock::new().reply(reply(0.5)).reply(reply(5.0)).client();
    let extractor = client.extractor::<Vec<Checked<Wide>>>().max_attempts(1);

    // Both chunks have Ada's sentence. The first reads it wrongly, and the second mends it.
    let found = extractor.extract_long(TEXT, Chunks::new(48).overlap(22).concurrency(1)).await;

    let [Checked::Valid(item)] = found.items() else { panic!("{found:?}") };
    assert_eq!((item.payee.text(), item.amount), ("Ada", 5));
}
