//! What a cursor reports as a reply arrives.
#![expect(dead_code, reason = "the sample types are there for their shapes")]

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use deepseek_typed_macros::Schema;
use deepseek_typed_runtime::{MAX_DEPTH, Root, Schema};
use serde::Deserialize;

use super::Cursor;

#[derive(Deserialize, Schema)]
#[deepseek(crate = crate)]
struct Ticket {
    title: String,
    count: u32,
    note: Option<String>,
    #[serde(default)]
    urgent: bool,
    address: Ipv4Addr,
    #[deepseek(choices = "queues")]
    queues: Vec<String>,
    other_queues: Vec<Queue>,
    #[deepseek(entries)]
    labels: BTreeMap<String, u8>,
    payment: Payment,
    #[serde(flatten)]
    author: Author,
}

#[derive(Deserialize, Schema)]
#[deepseek(crate = crate)]
struct Queue(#[deepseek(choices = "queues")] String);

#[derive(Deserialize, Schema)]
#[deepseek(crate = crate)]
struct Author {
    name: String,
}

#[derive(Deserialize, Schema)]
#[deepseek(crate = crate)]
#[serde(tag = "by")]
enum Payment {
    Card { holder: String },
    Split { parts: Vec<Payment> },
    Retried { parts: Vec<Payment> },
}

/// Everything that a cursor reported for one reply, as text.
#[derive(Default)]
struct Reports {
    values: Vec<String>,
    values_without_open_variant: Vec<String>,
    items: Vec<String>,
}

/// Follows `reply` as it arrives in pieces of `piece_len` characters.
fn follow_in_pieces<T: Schema>(reply: &str, piece_len: usize) -> Reports {
    let mut cursor = Cursor::new(&const { Root::of::<T>() });
    let mut text = String::new();
    let mut reports = Reports::default();
    for piece in Vec::from_iter(reply.chars()).chunks(piece_len) {
        text.extend(piece);
        let progress = cursor.advance(&text);
        for item in progress.items {
            reports.items.push(text[item].to_owned());
        }
        if let Some(value) = progress.value {
            reports.values.push(value.all().to_json(&text));
            reports.values_without_open_variant.push(value.without_open_variant().to_json(&text));
        }
    }
    reports
}

/// Follows `reply` as it arrives one character at a time.
fn follow<T: Schema>(reply: &str) -> Reports {
    follow_in_pieces::<T>(reply, 1)
}

#[test]
fn free_text_is_shown_as_it_grows() {
    let values = follow::<Ticket>(r#"{"title": "é\n"}"#).values;
    assert_eq!(values, ["{}", r#"{"title": ""}"#, r#"{"title": "é"}"#, r#"{"title": "é\n"}"#]);
}

#[test]
fn a_number_is_shown_only_whole() {
    assert_eq!(follow::<Ticket>(r#"{"count": 125}"#).values, ["{}", r#"{"count": 125}"#]);
}

#[test]
fn a_string_with_a_syntax_is_shown_only_whole() {
    let reply = r#"{"address": "127.0.0.12"}"#;
    assert_eq!(follow::<Ticket>(reply).values, ["{}", reply]);
}

#[test]
fn a_choice_in_a_list_is_shown_only_whole() {
    let reply = r#"{"queues": ["legal"]}"#;
    assert_eq!(follow::<Ticket>(reply).values, ["{}", r#"{"queues": []}"#, reply]);
}

#[test]
fn a_choice_in_a_newtype_in_a_list_is_shown_only_whole() {
    let reply = r#"{"other_queues": ["legal"]}"#;
    assert_eq!(follow::<Ticket>(reply).values, ["{}", r#"{"other_queues": []}"#, reply]);
}

#[test]
fn a_key_is_found_in_a_flattened_struct_and_in_any_case() {
    let values = follow::<Ticket>(r#"{"Name": "A"}"#).values;
    assert_eq!(values, ["{}", r#"{"Name": ""}"#, r#"{"Name": "A"}"#]);
}

#[test]
fn a_value_under_an_unknown_key_changes_nothing() {
    assert_eq!(follow::<Ticket>(r#"{"extra": {"title": ["a", 1]}}"#).values, ["{}"]);
}

#[test]
fn a_null_changes_an_option_but_not_a_field_with_a_default() {
    let reply = r#"{"urgent": null, "note": null}"#;
    assert_eq!(follow::<Ticket>(reply).values, ["{}", reply]);
}

#[test]
fn an_entry_of_a_map_is_shown_once_it_has_a_value() {
    let reply = r#"{"labels": [{"key": "ab", "value": 1}]}"#;
    assert_eq!(follow::<Ticket>(reply).values, ["{}", r#"{"labels": []}"#, reply]);
}

#[test]
fn an_enum_with_data_can_be_left_out_while_it_is_open() {
    let reply = r#"{"count": 1, "payment": {"by": "Split", "parts": [{"by": "Card", "holder": "A"#;
    let reports = follow::<Ticket>(reply);
    assert_eq!(*reports.values.last().unwrap(), [reply, r#""}]}}"#].concat());
    assert_eq!(reports.values_without_open_variant.last().unwrap(), r#"{"count": 1}"#);
}

#[test]
fn an_enum_with_data_is_no_longer_left_out_once_it_has_closed() {
    let reply = r#"{"payment": {"by": "Card", "holder": "A"}, "count": 1}"#;
    assert_eq!(follow::<Ticket>(reply).values_without_open_variant.last().unwrap(), reply);
}

#[test]
fn a_wrapper_alone_is_no_value() {
    let values = follow::<Vec<u8>>(r#"{"items": [1]}"#).values;
    assert_eq!(values, [r#"{"items": []}"#, r#"{"items": [1]}"#]);
}

#[test]
fn the_items_of_the_root_are_reported_with_or_without_its_wrapper() {
    let expected = ["[1, 2]", "[]"];
    assert_eq!(follow::<Vec<Vec<u8>>>("[[1, 2] , []]").items, expected);
    assert_eq!(follow::<Vec<Vec<u8>>>(r#"{"items": [[1, 2] , []]}"#).items, expected);
}

#[test]
fn the_items_of_other_lists_are_not_reported() {
    let reply = r#"{"draft": [7], "items": [1], "more": {"items": [8]}, "last": [9]}"#;
    assert_eq!(follow::<Vec<u8>>(reply).items, ["1"]);
}

#[test]
fn prose_and_reasoning_before_the_json_are_skipped() {
    let reply = "<think>Is it [9]?</think>Here, 1 > 0:\n```json\n[1]\n```";
    assert_eq!(follow::<Vec<u8>>(reply).values, ["[]", "[1]"]);
}

#[test]
fn text_after_the_json_is_not_read() {
    assert_eq!(follow::<Vec<u8>>("[1], [2]").items, ["1"]);
}

#[test]
fn a_trailing_comma_and_a_raw_line_break_are_passed_over() {
    let items = follow::<Vec<Vec<String>>>("[[\"a\nb\",], []]").items;
    assert_eq!(items, ["[\"a\nb\",]", "[]"]);
}

#[test]
fn the_cursor_stops_for_good_at_text_that_is_not_json() {
    let cases = [
        ("single quotes", "[1, '2', 3]"),
        ("a plus sign", "[1, +2, 3]"),
        ("a unit", "[1, 2kg, 3]"),
        ("a bare word", "[1, two, 3]"),
        ("a comment", "[1, /* 2 */ 3]"),
        ("a missing comma", "[1 2, 3]"),
        ("a doubled comma", "[1,, 3]"),
        ("a colon in a list", "[1 : 2, 3]"),
        ("the wrong bracket", "[1}, 3]"),
    ];
    let mut failures = Vec::new();
    for (name, reply) in cases {
        let reports = follow::<Vec<u8>>(reply);
        if reports.values != ["[]", "[1]"] || reports.items != ["1"] {
            failures.push(format!("{name}: {:?}, {:?}", reports.values, reports.items));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_key_after_a_missing_comma_is_not_shown_as_text() {
    let values = follow::<Ticket>(r#"{"title": "A" "note": "B"}"#).values;
    assert_eq!(values.last().unwrap(), r#"{"title": "A"}"#);
}

#[test]
fn the_cursor_stops_at_the_decoders_depth_even_in_a_recursive_enum() {
    let reply = r#"{"parts": ["#.repeat(MAX_DEPTH);
    let deepest = follow::<Payment>(&reply).values.pop().unwrap();
    assert_eq!(deepest.matches(['{', '[']).count(), MAX_DEPTH);
}

#[test]
fn every_value_is_valid_json_however_the_reply_is_cut() {
    let item = r#"{"title": "北\"\\\u00e9\ud83e\udd80]}", "count": -1.5e2, "note": null,
        "labels": [{"key": "{", "value": 1}], "payment": {"by": "Card", "holder": ""}}"#;
    let reply = format!(r#"{{"items": [{item}, {item}]}}"#);
    for piece_len in 1..=reply.len() {
        let reports = follow_in_pieces::<Vec<Ticket>>(&reply, piece_len);
        assert_eq!(reports.items, [item, item], "in pieces of {piece_len}");
        for json in reports.values.iter().chain(&reports.values_without_open_variant) {
            let parsed = serde_json::from_str::<serde_json::Value>(json);
            assert!(parsed.is_ok(), "in pieces of {piece_len}: {json}");
        }
    }
}

#[test]
fn any_run_of_fragments_gives_values_that_can_be_cut_out_of_it() {
    let fragments =
        ["[", "]", "{", "}", ",", ":", " ", "\"", "\\", "\\u", "\\ud83e", "é", "1", "\"items\""];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut reply = String::from(rng.choice(["[", "[\""]).unwrap());
        for _ in 0..12 {
            reply.push_str(rng.choice(fragments).unwrap());
        }
        for json in follow_in_pieces::<Vec<String>>(&reply, rng.usize(1..4)).values {
            assert!(json.starts_with('[') && json.ends_with(']'), "{reply}: {json}");
        }
    }
}
