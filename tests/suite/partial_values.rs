//! Typed views of a reply that is still arriving, with `#[derive(Partial)]`.

use std::collections::BTreeMap;

use deepseek_typed::prelude::*;
use deepseek_typed::{Cited, Event, Partial, Snapshot};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::{Status, deepseek_at};

#[derive(Debug, Deserialize, JsonOutput, Partial)]
#[serde(rename_all = "camelCase")]
struct Invoice {
    customer_name: String,
    lines: Vec<Line<u32>>,
    #[deepseek(entries)]
    taxes: BTreeMap<u8, String>,
    #[deepseek(choices = "queues")]
    queue: String,
    payment: Option<Payment>,
    due: Cited<Code>,
    parent: Option<Box<Invoice>>,
}

#[derive(Debug, Deserialize, Schema, Partial)]
struct Line<N> {
    count: N,
    status: Status,
}

#[derive(Debug, Deserialize, Schema, Partial)]
struct Code(String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Schema, Partial)]
#[serde(tag = "by")]
enum Payment {
    Card { holder: String },
}

const REPLY: &str = r#"{
    "customerName": "Ada",
    "lines": [{"count": "125", "status": "Shipped"}],
    "taxes": [{"key": 19, "value": "VAT"}],
    "queue": "LEGAL",
    "payment": {"by": "Card", "holder": "Ada L"},
    "due": {"quote": "in May", "value": "05"},
    "parent": null
}"#;

/// What a stream gives for `REPLY` when it arrives one character at a time.
struct Streamed {
    snapshots: Vec<Snapshot>,
    invoice: Invoice,
}

impl Streamed {
    async fn run() -> Self {
        let deltas = REPLY.chars().map(|ch| json!({"content": ch}));
        let server = Server::script([Response::deltas(deltas, "stop")]);
        let client = deepseek_at(&server).build().unwrap();
        let extractor = client.extractor::<Invoice>().choices("queues", ["legal"]);
        let mut events: Vec<_> =
            extractor.stream("Due in May.").map(Result::unwrap).collect().await;

        let Some(Event::Done(done)) = events.pop() else {
            panic!("the last event is not `Done`");
        };
        let mut snapshots = Vec::new();
        for event in events {
            if let Event::Snapshot(so_far) = event {
                snapshots.push(so_far);
            }
        }
        Self { snapshots, invoice: done.value }
    }

    /// The values that the partial invoice had at a JSON pointer, in order and without repeats.
    fn history_of(&self, pointer: &str) -> Value {
        let mut values = Vec::new();
        for so_far in &self.snapshots {
            let partial = json!(so_far.partial::<Invoice>());
            if let Some(value) = partial.pointer(pointer) {
                values.push(value.clone());
            }
        }
        values.dedup();
        json!(values)
    }
}

#[tokio::test]
async fn no_snapshot_equals_the_one_before() {
    let snapshots = Streamed::run().await.snapshots;
    assert!(snapshots.windows(2).all(|pair| pair[0].json() != pair[1].json()));
}

#[tokio::test]
async fn a_snapshot_shows_entries_as_a_map() {
    let snapshots = Streamed::run().await.snapshots;
    assert_eq!(snapshots.last().unwrap().json()["taxes"], json!({"19": "VAT"}));
}

#[tokio::test]
async fn free_text_grows_in_a_field_a_map_and_a_cited_value() {
    let streamed = Streamed::run().await;
    assert_eq!(streamed.history_of("/customerName"), json!([null, "", "A", "Ad", "Ada"]));
    assert_eq!(streamed.history_of("/taxes/19"), json!(["", "V", "VA", "VAT"]));
    assert_eq!(streamed.history_of("/due/value"), json!([null, "", "0", "05"]));
}

#[tokio::test]
async fn numbers_names_and_variants_appear_only_whole() {
    let streamed = Streamed::run().await;
    assert_eq!(streamed.history_of("/lines/0/count"), json!([null, 125]));
    assert_eq!(streamed.history_of("/lines/0/status"), json!([null, "shipped"]));
    assert_eq!(streamed.history_of("/queue"), json!([null, "legal"]));
    assert_eq!(streamed.history_of("/payment/holder"), json!(["Ada L"]));
}

#[tokio::test]
async fn a_partial_value_starts_empty_and_ends_as_the_final_value() {
    let Streamed { snapshots, invoice } = Streamed::run().await;

    let first: PartialInvoice = snapshots[0].partial::<Invoice>();
    assert_eq!(first.clone(), PartialInvoice::default());

    let last = snapshots.last().unwrap().partial::<Invoice>();
    assert_eq!(last.customer_name, Some(invoice.customer_name));
    assert_eq!(last.queue, Some(invoice.queue));
    assert_eq!(last.taxes, invoice.taxes);
    assert_eq!(last.payment, invoice.payment);
    let line = &invoice.lines[0];
    assert_eq!(last.lines, [PartialLine { count: Some(line.count), status: Some(line.status) }]);

    let Code(due) = invoice.due.value;
    assert_eq!(due, "05");
    assert!(invoice.parent.is_none());
}
