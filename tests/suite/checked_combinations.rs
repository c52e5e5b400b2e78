//! `Checked<T>` and patches together with the other features, and with several faults at once.

use std::collections::BTreeMap;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{
    Checked, Cited, Event, Quote, Session, SessionBuilder, parse, parse_against, parse_exact,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, Schema)]
struct Payment {
    who: Quote,
    sum: u32,
}

fn validity<T>(parts: &[Checked<T>]) -> Vec<bool> {
    parts.iter().map(|part| part.valid().is_some()).collect()
}

/// The value after these replies, if the last is accepted or an earlier one has good parts.
fn after<T: Schema + DeserializeOwned>(
    settings: SessionBuilder<T>,
    replies: &[String],
) -> Option<T> {
    let mut session = settings.max_attempts(9).start("Acme paid. ".repeat(40)).unwrap();
    for reply in replies {
        session.request().unwrap();
        if let Some(done) = session.receive_text(reply).unwrap() {
            return Some(done.value);
        }
    }
    session.into_best().map(|done| done.value)
}

/// A list of 40 copies of `good`, with `bad` at index 3.
fn rows(good: Value, bad: Value) -> String {
    let mut rows = vec![good; 40];
    rows[3] = bad;
    json!({"items": rows}).to_string()
}

#[tokio::test]
async fn a_good_row_does_not_take_the_place_of_an_invalid_one_with_the_same_words() {
    let text = "Acme paid five.\nAcme paid lots.\nAcme paid five.";
    let good = json!({"who": "Acme", "sum": 5});
    let reply = json!({"items": [good, {"who": "Acme", "sum": "many"}, good]});
    let starts = |rows: &[Checked<Payment>]| -> Vec<usize> {
        rows.iter().filter_map(|row| Some(row.valid()?.who.span()?.start)).collect()
    };

    let parsed: Vec<Checked<Payment>> = parse_against(&reply.to_string(), text).unwrap();
    assert_eq!(starts(&parsed), [0, 32]);

    let extractor = Mock::new().reply(reply).client().extractor::<Vec<Checked<Payment>>>();
    let mut events = extractor.max_attempts(1).stream_items(text);
    let mut streamed = Vec::new();
    while let Some(event) = events.recv().await {
        match event.unwrap() {
            Event::Item(item) => streamed.push(item),
            Event::Discarded(_) => streamed.clear(),
            _ => {}
        }
    }
    assert_eq!(validity(&streamed), [true, false, true]);
    assert_eq!(starts(&streamed), [0, 32]);
}

#[derive(Debug, PartialEq, Deserialize, Schema)]
#[serde(untagged)]
enum Amount {
    Exact { cents: Checked<u8> },
    Between { low: Checked<u8>, high: u8 },
    Words(String),
}

#[test]
fn parts_work_around_and_inside_an_untagged_enum() {
    let reply = r#"{"items": [{"cents": 4}, true, "ten", {"low": 1, "high": 2}]}"#;
    let amounts: Vec<Checked<Amount>> = parse(reply).unwrap();
    assert_eq!(validity(&amounts), [true, false, true, true]);
    assert_eq!(amounts[3], Checked::Valid(Amount::Between { low: 1.into(), high: 2 }));

    let reply = r#"{"items": [{"cents": 400}, {"low": "few", "high": 2}]}"#;
    let amounts: Vec<Amount> = parse(reply).unwrap();
    assert!(matches!(amounts[0], Amount::Exact { cents: Checked::Invalid(_) }), "{amounts:?}");
    assert!(
        matches!(amounts[1], Amount::Between { low: Checked::Invalid(_), high: 2 }),
        "{amounts:?}"
    );
}

#[test]
fn constraints_that_pass_inwards_cost_only_their_part() {
    #[derive(Debug, Deserialize, JsonOutput)]
    struct Sums {
        #[deepseek(verbatim)]
        cited: Vec<Checked<Cited<u32>>>,
        #[deepseek(range(max = 9))]
        lists: Vec<Checked<Vec<u32>>>,
    }

    let cited = |quote, value| json!({"quote": quote, "value": value});
    let reply = json!({
        "cited": [cited("paid 5", 5), cited("paid 5", 6), cited("paid 7", 7)],
        "lists": [[1], [1, 10], ["x"]],
    });
    let sums: Sums = parse_against(&reply.to_string(), "Acme paid 5, and paid 5 again.").unwrap();
    assert_eq!(validity(&sums.cited), [true, false, false]);
    assert_eq!(validity(&sums.lists), [true, false, false]);
}

#[test]
fn a_json_string_may_be_invalid_and_cannot_pose_as_an_invalid_part() {
    #[derive(Debug, Deserialize, Schema)]
    struct Note {
        #[deepseek(json_string)]
        data: Value,
    }

    let pose = json!({"$invalid": {"json": "1", "problems": []}});
    let reply = json!({"items": [{"data": pose.to_string()}, {"data": "{oops"}, pose]});
    let notes: Vec<Checked<Note>> = parse(&reply.to_string()).unwrap();
    assert_eq!(validity(&notes), [true, false, false]);
    assert_eq!(notes[0].valid().unwrap().data, pose);
    assert!(!notes[2].invalid().unwrap().problems().is_empty());
}

#[test]
fn a_list_that_came_inside_a_string_keeps_its_good_rows() {
    let counts: Vec<Checked<u8>> = parse(r#"{"items": "[4, 300, \"5\"]"}"#).unwrap();
    assert_eq!(validity(&counts), [true, false, true]);
}

#[test]
fn without_repairs_a_coerced_value_is_invalid_and_damaged_json_is_rejected_whole() {
    let counts: Vec<Checked<u8>> = parse_exact(r#"{"items": [4, "5"]}"#).unwrap();
    assert_eq!(validity(&counts), [true, false]);
    assert!(parse_exact::<Vec<Checked<u8>>>(r#"{"items": [4, "5",]}"#).is_err());

    let first = rows(json!({"who": "Acme", "sum": 1}), json!({"who": "Acme", "sum": "1"}));
    let mended = |patch: &str| {
        let settings = Session::<Vec<Checked<Payment>>>::builder().repairs(false);
        validity(&after(settings, &[first.clone(), patch.to_owned()]).unwrap())[3]
    };
    assert!(mended(r#"{"items[3].sum": 1}"#));
    assert!(!mended(r#"{"items[3].sum": 1,}"#));
    assert!(!mended(r#"{"items[3].sum": "1"}"#));
}

#[test]
fn a_patch_of_a_bare_list_leaves_repeated_quotes_in_their_rows() {
    let first = rows(json!({"who": "Acme", "sum": 1}), json!({"who": "Apex", "sum": 1}));
    let bare = serde_json::from_str::<Value>(&first).unwrap()["items"].to_string();

    let patch = r#"{"items[3].who": "Acme"}"#.to_owned();
    let payments: Vec<Payment> = after(Session::builder(), &[bare, patch]).unwrap();
    let starts: Vec<_> = payments.iter().map(|row| row.who.span().unwrap().start).collect();
    assert_eq!(starts, Vec::from_iter((0..40).map(|row| row * 11)));
    assert!(payments.iter().all(|row| row.sum == 1));
}

#[derive(Debug, Deserialize, Schema)]
struct Folder {
    size: u8,
    folders: Vec<Checked<Folder>>,
}

#[test]
fn a_recursive_type_loses_only_its_innermost_bad_part_and_takes_a_patch() {
    let leaf = |size: u32| json!({"size": size, "folders": []});
    let first = rows(leaf(1), json!({"size": 1, "folders": [leaf(2), leaf(300)]}));

    let kept: Vec<Folder> = after(Session::builder(), std::slice::from_ref(&first)).unwrap();
    assert_eq!(validity(&kept[3].folders), [true, false]);

    let patch = r#"{"items[3].folders[1].size": 30}"#.to_owned();
    let mended: Vec<Folder> = after(Session::builder(), &[first, patch]).unwrap();
    assert_eq!(mended[3].folders[1].valid().unwrap().size, 30);
}

#[derive(Debug, Deserialize, JsonOutput)]
struct Stock {
    #[deepseek(entries)]
    counts: BTreeMap<String, Checked<u8>>,
}

#[test]
fn a_map_takes_a_patch_and_loses_no_good_entry_in_either_spelling() {
    let count = |index| if index == 3 { 300 } else { 1 };
    let entry = |index: u32| json!({"key": format!("part {index}"), "value": count(index)});
    let as_entries = json!({"counts": Vec::from_iter((0..40).map(entry))});
    let as_object = json!({"counts": BTreeMap::from_iter((0..40).map(|index| (format!("part {index}"), count(index))))});
    let stock = |first: &Value, second: Value| {
        after::<Stock>(Session::builder(), &[first.to_string(), second.to_string()]).unwrap().counts
    };

    assert_eq!(stock(&as_entries, json!({"counts[3].value": 30}))["part 3"], Checked::Valid(30));
    for first in [&as_entries, &as_object] {
        assert_eq!(stock(first, json!({"counts": [{"key": "part 3", "value": 30}]})).len(), 40);
        assert_eq!(stock(first, json!({"counts": {"part 3": 30}})).len(), 40);
    }
}

#[test]
fn a_later_reply_may_not_turn_a_list_of_good_rows_into_one_invalid_part() {
    #[derive(Debug, Deserialize, JsonOutput)]
    struct Order {
        counts: Checked<Vec<Checked<u8>>>,
    }

    let replies = [r#"{"counts": [4, 5, 300]}"#, r#"{"counts": "see above"}"#].map(str::to_owned);
    let order: Order = after(Session::builder(), &replies).unwrap();
    assert_eq!(validity(order.counts.valid().unwrap()), [true, true, false]);
}

#[test]
fn a_list_that_came_inside_a_string_is_not_replaced_by_its_corrected_row() {
    let replies = [r#"{"items": "[4, 5, 300]"}"#, r#"{"items": [30]}"#].map(str::to_owned);
    let counts: Vec<Checked<u8>> = after(Session::builder(), &replies).unwrap();
    assert_eq!(validity(&counts), [true, true, false]);
}
