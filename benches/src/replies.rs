//! Replies of any size, and the work that is measured on them.

use deepseek_typed::{Event, JsonOutput, Schema};
use serde::Deserialize;

#[derive(Deserialize, JsonOutput)]
pub struct Invoice {
    pub items: Vec<Line>,
}

#[derive(Deserialize, Schema)]
#[expect(dead_code)]
pub struct Line {
    description: String,
    #[deepseek(range(min = 1))]
    quantity: u32,
    price: f64,
    taxed: bool,
    unit: Unit,
    note: Option<String>,
}

#[derive(Deserialize, Schema)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Piece,
    Box,
}

#[derive(Deserialize, Schema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Nested {
    Number(u32),
    List(Vec<Nested>),
}

fn repeated(item: &str, bytes: usize) -> String {
    format!("{{\"items\": [{}]}}", vec![item; bytes / (item.len() + 2)].join(", "))
}

pub fn clean(bytes: usize) -> String {
    repeated(
        r#"{"description": "Brass hinge, 40 mm, left-handed", "quantity": 12, "price": 148.5, "taxed": true, "unit": "piece", "note": null}"#,
        bytes,
    )
}

pub struct Workload {
    pub name: String,
    /// A reply of 100 KB and one of 1 MB.
    pub replies: [String; 2],
    pub decode: fn(&str),
}

/// Each kind of reply, and how it is decoded.
pub fn workloads() -> Vec<Workload> {
    let workload = |name: &str, make: &dyn Fn(usize) -> String, decode| Workload {
        name: name.to_owned(),
        replies: [100_000, 1_000_000].map(make),
        decode,
    };
    let repaired = |bytes| {
        format!(
            "Sure:\n```json\n{}\n```",
            clean(bytes).replace("12", "'12'").replace("null", "None,")
        )
    };
    let mut all = vec![
        workload("clean", &clean, accept as fn(&str)),
        workload("repaired", &repaired, accept),
        workload(
            "nested untagged enums",
            &|bytes| repeated("[[[[1, 2]]], [[3]]]", bytes),
            |text| assert!(deepseek_typed::parse::<Vec<Nested>>(text).is_ok()),
        ),
    ];
    for (lead, flood, end) in include!("../../tests/fixtures/floods.rs") {
        let make = |bytes| format!("{lead}{}{end}", flood.repeat(bytes / flood.len()));
        all.push(workload(&format!("a flood of {flood:?}"), &make, refuse));
    }
    all
}

fn accept(text: &str) {
    assert!(!deepseek_typed::parse::<Invoice>(text).unwrap().items.is_empty());
}

fn refuse(text: &str) {
    assert!(deepseek_typed::parse::<Invoice>(text).is_err());
}

/// Streams a clean reply of this size from `serve`, taking every item.
pub async fn stream(client: &deepseek_typed::Client, bytes: usize) {
    let (mut events, mut items) =
        (client.extractor::<Vec<Line>>().stream_items(bytes.to_string()), 0);
    while let Some(event) = events.recv().await {
        match event.unwrap() {
            Event::Item(_) => items += 1,
            Event::Done(done) => assert_eq!(done.value.len(), items),
            _ => {}
        }
    }
}

/// Runs the job on this many texts.
pub async fn batch(client: &deepseek_typed::Client, texts: usize, concurrency: usize) {
    use futures_util::{StreamExt, stream};
    let keyed = stream::iter(0..texts).map(|key| (key, crate::clients::TEXT));
    let results = client.extractor::<crate::clients::ours::BugReport>().batch(keyed, concurrency);
    assert_eq!(
        results.fold(0, async |count, (_, done)| count + usize::from(done.is_ok())).await,
        texts
    );
}

/// A reply with `count` quotes in no order, and a text with 1 KB of common words for each.
pub fn quoted(count: usize) -> (String, String) {
    let words = [
        "the",
        "Lender",
        "shall",
        "of",
        "pay",
        "any",
        "Loan,",
        "“Agent”",
        "to",
        "in",
        "ﬁnal",
        "1,250.00",
    ];
    let (mut rng, mut text, mut quotes) = (fastrand::Rng::with_seed(1), String::new(), Vec::new());
    while quotes.len() < count {
        let paragraph: Vec<_> = (0..180).map(|_| words[rng.usize(..words.len())]).collect();
        quotes.push(paragraph[20..28].join(" ").to_uppercase());
        text += &(paragraph.join(" ") + ".\n");
    }
    rng.shuffle(&mut quotes);
    (serde_json::json!({"items": quotes}).to_string(), text)
}
