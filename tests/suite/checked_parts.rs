//! `Checked<T>` in `parse`: which problems cost one part, and which the whole reply.

use std::collections::BTreeMap;
use std::fmt::Debug;

use deepseek_typed::prelude::*;
use deepseek_typed::{Checked, Cited, Quote, parse, parse_against};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonOutput)]
struct Invoice {
    customer: String,
    lines: Vec<Checked<Line>>,
}

/// One line of an invoice.
#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Line {
    part: String,
    #[deepseek(range(max = 99))]
    quantity: u32,
}

const ONE_BAD_LINE: &str = r#"{"customer": "Ada", "lines": [
    {"part": "bolt", "quantity": 4}, {"part": "nut", "quantity": 2.5}]}"#;

/// The path of the first problem of each part, or `None` for a valid part.
fn bad_paths<T>(parts: &[Checked<T>]) -> Vec<Option<&str>> {
    parts.iter().map(|part| Some(part.invalid()?.problems()[0].path.as_str())).collect()
}

/// The same types twice: once with `Checked` around their parts, and once without.
macro_rules! twin_types {
    ($module:ident, $($wrapper:tt)*) => {
        mod $module {
            use super::*;
            $($wrapper)*

            /// A report.
            #[derive(Deserialize, DeepSeekTool)]
            #[allow(dead_code, reason = "only the schema is used")]
            pub struct Report {
                /// The lines.
                lines: Vec<Part<Line>>,
                first: Part<Line>,
                due: Part<Option<Quote>>,
                paid: Option<Part<Cited<u32>>>,
                #[deepseek(range(min = 3))]
                counts: Part<Vec<Part<u8>>>,
                #[serde(default)]
                note: Part<String>,
                /// Those before it.
                earlier: Vec<Part<Report>>,
            }
        }
    };
}

twin_types!(with_checked, pub type Part<T> = Checked<T>;);
twin_types!(without_checked, pub type Part<T> = T;);

#[test]
fn the_model_sees_the_schema_of_the_inner_type() {
    use with_checked::Report as With;
    use without_checked::Report as Without;

    assert_eq!(With::SCHEMA, Without::SCHEMA);
    assert_eq!(With::PROMPT, Without::PROMPT);
    assert_eq!(With::DEFINITION, Without::DEFINITION);
    assert_eq!(<Checked<Line>>::PROMPT, Line::PROMPT);
    assert_eq!(<Checked<Option<Line>>>::PROMPT, <Option<Line>>::PROMPT);
    assert_eq!(<Vec<Checked<Line>>>::PROMPT, <Vec<Line>>::PROMPT);
}

#[test]
fn a_bad_item_keeps_its_json_and_its_problems() {
    let invoice: Invoice = parse(ONE_BAD_LINE).unwrap();
    assert_eq!(invoice.lines[0], Checked::Valid(Line { part: "bolt".to_owned(), quantity: 4 }));

    let part = invoice.lines[1].invalid().unwrap();
    assert_eq!(part.json(), r#"{"part":"nut","quantity":2.5}"#);
    assert_eq!(
        part.problems()[0].to_string(),
        "lines[1].quantity: expected a whole number, got 2.5"
    );
}

#[test]
fn every_kind_of_bad_item_costs_only_itself() {
    let reply = r#"{"items": [
        null, 7, {"part": "a"}, {"part": "a", "quantity": 100}, {"part": "a", "quantity": 1, "x": 1},
        {"part": "a", "quantity": 1, "quantity": 2}, {"$invalid": {"json": "1", "problems": []}},
        {"Part": "a", "quantity": "1"}]}"#;
    let lines: Vec<Checked<Line>> = parse(reply).unwrap();

    let expected = [
        Some("items[0]"),
        Some("items[1]"),
        Some("items[2].quantity"),
        Some("items[3].quantity"),
        Some("items[4].x"),
        Some("items[5].quantity"),
        Some("items[6].$invalid"),
        None,
    ];
    assert_eq!(bad_paths(&lines), expected);
}

#[test]
fn a_problem_outside_every_part_rejects_the_reply() {
    let error = parse::<Invoice>(&ONE_BAD_LINE.replace(r#""Ada""#, "[]")).unwrap_err();
    let paths: Vec<_> = error.problems().iter().map(|problem| problem.path.as_str()).collect();
    assert_eq!(paths, ["customer", "lines[1].quantity"]);
}

#[test]
fn a_reply_that_is_cut_off_is_never_kept() {
    for end in 0..ONE_BAD_LINE.len() {
        assert!(parse::<Invoice>(&ONE_BAD_LINE[..end]).is_err(), "cut at {end}");
    }
}

#[test]
fn a_bad_field_is_neither_null_nor_its_default() {
    #[derive(Debug, Deserialize, JsonOutput)]
    struct Lease {
        due: Checked<Option<Quote>>,
        #[serde(default)]
        months: Checked<u8>,
        rent: Checked<u32>,
    }

    let bad: Lease = parse_against(r#"{"due": "June", "months": 300}"#, "Due in May.").unwrap();
    assert_eq!(bad.due.invalid().unwrap().json(), r#""June""#);
    assert_eq!(bad.months.invalid().unwrap().json(), "300");
    assert_eq!(bad.rent.invalid().unwrap().problems()[0].to_string(), "rent: this key is missing");

    let empty: Lease = parse_against(r#"{"months": null, "rent": 9}"#, "Due in May.").unwrap();
    assert_eq!(empty.due, Checked::Valid(None));
    assert_eq!(empty.months, Checked::Valid(0));
}

#[test]
fn constraints_on_the_field_cost_an_item_or_else_the_reply() {
    #[derive(Debug, Deserialize, JsonOutput)]
    struct Scores {
        #[deepseek(range(max = 10), length(max = 3))]
        scores: Vec<Checked<u8>>,
        #[deepseek(verbatim)]
        judge: Checked<String>,
    }

    let scores: Scores = parse_against(r#"{"scores": [9, 11], "judge": "Bo"}"#, "Ada").unwrap();
    assert_eq!(bad_paths(&scores.scores), [None, Some("scores[1]")]);
    assert!(scores.judge.invalid().is_some());

    let too_many = parse::<Scores>(r#"{"scores": [1, 2, 3, 11], "judge": "Ada"}"#).unwrap_err();
    assert_eq!(too_many.problems()[0].path, "scores");
}

#[test]
fn the_innermost_part_is_lost_unless_the_one_around_it_objects() {
    #[derive(Debug, Deserialize, Schema)]
    #[deepseek(validate = has_a_valid_size)]
    struct Shirt {
        sizes: Vec<Checked<u8>>,
    }

    fn has_a_valid_size(shirt: &Shirt) -> Result<(), &'static str> {
        if shirt.sizes.iter().any(|size| size.valid().is_some()) { Ok(()) } else { Err("no size") }
    }

    let reply = r#"{"items": [{"sizes": [1, "big"]}, {"sizes": ["big"]}]}"#;
    let shirts: Vec<Checked<Shirt>> = parse(reply).unwrap();
    assert_eq!(bad_paths(&shirts[0].valid().unwrap().sizes), [None, Some("items[0].sizes[1]")]);

    let outer = shirts[1].invalid().unwrap();
    let paths: Vec<_> = outer.problems().iter().map(|problem| problem.path.as_str()).collect();
    assert_eq!(paths, ["items[1].sizes[0]", "items[1]"]);
    assert_eq!(outer.json(), r#"{"sizes":["big"]}"#);
}

#[test]
fn parts_work_inside_tagged_enums_flattened_structs_and_maps() {
    #[derive(Debug, Deserialize, Schema)]
    #[serde(tag = "kind")]
    enum Entry {
        Sale { seller: Checked<Quote>, buyer: Checked<Quote> },
    }

    #[derive(Debug, Deserialize, Schema)]
    struct Totals {
        net: Checked<u32>,
    }

    #[derive(Debug, Deserialize, JsonOutput)]
    struct Ledger {
        entry: Entry,
        #[serde(flatten)]
        totals: Totals,
        #[deepseek(entries)]
        taxes: BTreeMap<String, Checked<u32>>,
    }

    let reply = json!({
        "entry": {"kind": "Sale", "seller": "Acme", "buyer": "Apex"},
        "net": -1,
        "taxes": [{"key": "city", "value": 2}, {"key": "state", "value": "none"}],
    });
    let ledger: Ledger = parse_against(&reply.to_string(), "Sold by Acme.").unwrap();

    let Entry::Sale { seller, buyer } = ledger.entry;
    assert_eq!(seller.valid().unwrap().span(), Some(8..12));
    assert_eq!(buyer.invalid().unwrap().problems()[0].path, "entry.buyer");
    assert_eq!(ledger.totals.net.invalid().unwrap().json(), "-1");
    assert_eq!(ledger.taxes["city"], Checked::Valid(2));
    assert!(ledger.taxes["state"].invalid().is_some());
}

#[test]
fn far_more_bad_rows_than_a_correction_holds_are_kept_up_to_a_limit() {
    let reply = |bad_rows: usize| format!(r#"{{"items": [{}1]}}"#, "2.5,".repeat(bad_rows));

    let rows: Vec<Checked<u8>> = parse(&reply(5000)).unwrap();
    assert_eq!(rows[4999].invalid().unwrap().problems()[0].path, "items[4999]");
    assert_eq!(rows[5000], Checked::Valid(1));

    assert_eq!(parse::<Vec<Checked<u8>>>(&reply(10_000)).unwrap_err().problems().len(), 64);
}

#[test]
fn a_valid_part_keeps_all_its_digits() {
    let reply = format!(r#"{{"items": [{}]}}"#, u128::MAX);
    assert_eq!(parse::<Vec<Checked<u128>>>(&reply).unwrap(), [Checked::Valid(u128::MAX)]);
}

#[test]
fn the_stored_form_is_that_of_the_fixture() {
    let stored = include_str!("../fixtures/checked-v1.json");
    let invoice: Invoice = parse(ONE_BAD_LINE).unwrap();

    assert_eq!(serde_json::from_str::<Invoice>(stored).unwrap(), invoice);
    assert_eq!(json!(invoice), serde_json::from_str::<serde_json::Value>(stored).unwrap());
}

#[test]
fn every_kind_of_valid_part_reads_back() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Metres(f64);

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Stock {
        serial: u128,
        by_shelf: BTreeMap<u32, u32>,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Size {
        Small,
        Custom { width: u8 },
    }

    fn assert_reads_back<T: Debug + PartialEq + Serialize + DeserializeOwned>(value: T) {
        let part = Checked::Valid(value);
        let stored = serde_json::to_string(&part).unwrap();
        assert_eq!(serde_json::from_str::<Checked<T>>(&stored).unwrap(), part);
    }

    assert_reads_back(true);
    assert_reads_back(-3);
    assert_reads_back(Metres(0.1));
    assert_reads_back(Some("a\nb".to_owned()));
    assert_reads_back(None::<u8>);
    assert_reads_back([1, 2]);
    assert_reads_back(BTreeMap::<String, u8>::new());
    assert_reads_back(Size::Small);
    assert_reads_back(Size::Custom { width: 3 });
    assert_reads_back(Stock { serial: u128::MAX, by_shelf: BTreeMap::from([(1, 2)]) });
    assert_reads_back(parse_against::<Quote>(r#"{"value": "Acme"}"#, "By Acme.").unwrap());
}
