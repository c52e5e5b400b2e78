//! Typed views of a reply that is still arriving, with `#[derive(Partial)]`.

use std::collections::BTreeMap;

use deepseek_typed::prelude::*;
use deepseek_typed::{Cited, Event, Partial};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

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

#[tokio::test]
async fn partial_values_grow_and_show_numbers_and_variants_only_whole() {
    let reply = r#"{"customerName": "Ada", "lines": [{"count": "125", "status": "Shipped"}], "taxes": [{"key": 19, "value": "VAT"}],
        "queue": "LEGAL", "payment": {"by": "Card", "holder": "Ada L"}, "due": {"quote": "in May", "value": "05"}, "parent": null}"#;
    let server = Server::script([Response::deltas(
        reply.chars().map(|letter| json!({"content": letter.to_string()})),
        "stop",
    )]);
    let extractor =
        deepseek_at(&server).build().unwrap().extractor::<Invoice>().choices("queues", ["legal"]);
    let events: Vec<_> = extractor.stream("Due in May.").map(Result::unwrap).collect().await;
    let snapshots: Vec<_> = events
        .iter()
        .filter_map(|event| if let Event::Snapshot(so_far) = event { Some(so_far) } else { None })
        .collect();
    assert!(snapshots.windows(2).all(|pair| pair[0].json() != pair[1].json()));
    assert_eq!(snapshots.last().unwrap().json()["taxes"], json!({"19": "VAT"}));

    let partials: Vec<PartialInvoice> =
        snapshots.iter().map(|so_far| so_far.partial::<Invoice>()).collect();
    let seen = |pointer: &str| {
        let mut values: Vec<_> = partials
            .iter()
            .filter_map(|partial| json!(partial).pointer(pointer).cloned())
            .collect();
        values.dedup();
        json!(values)
    };
    assert_eq!(seen("/customerName"), json!([null, "", "A", "Ad", "Ada"]));
    assert_eq!(
        (seen("/lines/0/count"), seen("/lines/0/status")),
        (json!([null, 125]), json!([null, "shipped"]))
    );
    assert_eq!(
        (seen("/queue"), seen("/payment/holder")),
        (json!([null, "legal"]), json!(["Ada L"]))
    );
    assert_eq!(
        (seen("/taxes/19"), seen("/due/value")),
        (json!(["", "V", "VA", "VAT"]), json!([null, "", "0", "05"]))
    );
    assert_eq!(partials[0].clone(), PartialInvoice::default());

    let Some(Event::Done(done)) = events.last() else { panic!() };
    let Invoice { customer_name, lines, taxes, queue, payment, due, parent } = &done.value;
    let last = partials.last().unwrap();
    assert_eq!(
        (last.customer_name.as_ref(), last.queue.as_ref(), &last.taxes, &last.payment),
        (Some(customer_name), Some(queue), taxes, payment)
    );
    assert_eq!(
        last.lines,
        [PartialLine { count: Some(lines[0].count), status: Some(lines[0].status) }]
    );
    assert!(due.value.0 == "05" && parent.is_none());
}
