//! Replies of any size, and the work that is measured on them.

use std::pin::pin;

use deepseek_typed::{Event, JsonOutput, Schema};
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use crate::clients::TEXT;
use crate::clients::ours::BugReport;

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

/// One kind of reply in two sizes, and how it is decoded.
pub struct Workload {
    pub name: String,
    /// A reply of 100 KB.
    pub small: String,
    /// A reply of 1 MB.
    pub large: String,
    pub decode: fn(&str),
}

impl Workload {
    fn new(name: &str, reply_of_size: impl Fn(usize) -> String, decode: fn(&str)) -> Self {
        let small = reply_of_size(100_000);
        let large = reply_of_size(1_000_000);
        Self { name: name.to_owned(), small, large, decode }
    }
}

pub fn workloads() -> Vec<Workload> {
    let mut all = vec![
        Workload::new("clean", clean, accept),
        Workload::new("repaired", damaged, accept),
        Workload::new("nested untagged enums", nested, accept_nested),
    ];
    for (lead, flood, end) in include!("../../tests/fixtures/floods.rs") {
        let flooded = |bytes| format!("{lead}{}{end}", flood.repeat(bytes / flood.len()));
        all.push(Workload::new(&format!("a flood of {flood:?}"), flooded, refuse));
    }
    all
}

/// A reply with prose, a fence, quoted numbers, Python literals and trailing commas.
fn damaged(bytes: usize) -> String {
    let json = clean(bytes).replace("12", "'12'").replace("null", "None,");
    format!("Sure:\n```json\n{json}\n```")
}

fn nested(bytes: usize) -> String {
    repeated("[[[[1, 2]]], [[3]]]", bytes)
}

fn accept_nested(text: &str) {
    assert!(deepseek_typed::parse::<Vec<Nested>>(text).is_ok());
}

fn accept(text: &str) {
    assert!(!deepseek_typed::parse::<Invoice>(text).unwrap().items.is_empty());
}

fn refuse(text: &str) {
    assert!(deepseek_typed::parse::<Invoice>(text).is_err());
}

/// Streams a clean reply of this size from `serve`, taking every item.
pub async fn stream(client: &deepseek_typed::Client, bytes: usize) {
    let mut events = client.extractor::<Vec<Line>>().stream_items(bytes.to_string());
    let mut items = 0;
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
    let keyed = stream::iter(0..texts).map(|key| (key, TEXT));
    let mut results = pin!(client.extractor::<BugReport>().batch(keyed, concurrency));

    let mut succeeded = 0;
    while let Some((_, result)) = results.next().await {
        result.unwrap();
        succeeded += 1;
    }
    assert_eq!(succeeded, texts);
}

/// A list of quotes, and the text that has them.
pub struct QuotedReply {
    pub reply: String,
    pub text: String,
}

/// A reply with `count` quotes in no order, and a text with 1 KB of common words for each.
pub fn quoted(count: usize) -> QuotedReply {
    const WORDS: &str = "the Lender shall of pay any Loan, “Agent” to in ﬁnal 1,250.00";
    let words: Vec<&str> = WORDS.split(' ').collect();

    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    let mut quotes = Vec::new();
    for _ in 0..count {
        let paragraph: Vec<&str> = (0..180).map(|_| words[rng.usize(..words.len())]).collect();
        quotes.push(paragraph[20..28].join(" ").to_uppercase());
        text += &paragraph.join(" ");
        text += ".\n";
    }

    rng.shuffle(&mut quotes);
    QuotedReply { reply: serde_json::json!({"items": quotes}).to_string(), text }
}
