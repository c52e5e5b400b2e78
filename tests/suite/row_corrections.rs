//! Corrections and patches in `Mode::Rows` keep the same rules as for objects.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, Error, Extracted, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::rows::{Line, extractor, line, table};

fn corrected<T: Schema + DeserializeOwned>(
    first: &str,
    second: &str,
) -> Result<Extracted<T>, Error> {
    extractor(&Mock::new().reply(first).reply(second)).max_attempts(2).extract_blocking("an order")
}

fn lines(first: &str, second: &str) -> Result<Extracted<Vec<Line>>, Error> {
    corrected(first, second)
}

/// 30 rows under a header that is not in the type's order. The fourth is `bad_row`.
fn long_table(bad_row: &str) -> String {
    let mut rows = Vec::from_iter((0..30).map(|row| format!(r#"[null,{row},"part {row}"]"#)));
    rows[3] = bad_row.to_owned();
    format!(r#"{{"columns":["note","quantity","part"],"rows":[{}]}}"#, rows.join(","))
}

#[test]
fn a_correction_explains_its_paths_and_asks_for_a_table() {
    let done = lines(&table(r#"["bolt",2.5,null]"#), &table(r#"["bolt",2,null]"#)).unwrap();
    let correction = done.attempts[1].correction.as_deref().unwrap();
    assert!(correction.contains("- items[0].quantity: expected a whole number"), "{correction}");
    assert!(correction.contains(r#""columns" and "rows"; items[0] means the first row"#));
}

#[test]
fn good_rows_must_be_kept_whatever_was_wrong_with_the_table() {
    let firsts = [
        table(r#"["bolt",4,null],["nut","x",null]"#),
        table(r#"["bolt",4,null],["nut"]"#),
        table(r#"["bolt",4,null],["nut",2 2,null]"#),
        table(r#"["bolt",4,null],["nut",2,null;]"#),
        table(r#"["bolt",4,null]"#).replace("]}", r#"],"count":2}"#),
        r#"{"columns":["part","quantity"],"rows":[["bolt",4],["nu"#.to_owned(),
    ];
    let as_objects = json!({"items": [line("nut", 2), line("bolt", 4)]}).to_string();
    for first in &firsts {
        let error = lines(first, &table(r#"["nut",2,null]"#)).expect_err(first);
        assert!(error.to_string().contains(r#"missing or changed: {"part":"bolt""#), "{error}");
        assert!(lines(first, &table(r#"["bolt",5,null],["nut",2,null]"#)).is_err(), "{first}");

        assert!(lines(first, &table(r#"["bolt",4,null],["nut",3,null]"#)).is_ok(), "{first}");
        assert!(lines(first, &as_objects).is_ok(), "{first}");
    }
}

#[test]
fn the_good_rows_inside_a_row_with_a_syntax_error_must_be_kept() {
    #[derive(Debug, Deserialize, Schema)]
    struct Order {
        lines: Vec<Line>,
        paid: bool,
    }
    let orders =
        |lines: &str| format!(r#"{{"columns":["lines","paid"],"rows":[[[{lines}],true]]}}"#);
    let bolt = json!(line("bolt", 4)).to_string();
    let first = orders(&format!("{bolt},{{?"));

    assert!(corrected::<Vec<Order>>(&first, &orders("")).is_err());
    let order = &corrected::<Vec<Order>>(&first, &orders(&bolt)).unwrap().value[0];
    assert_eq!((order.lines.len(), order.paid), (1, true));
}

#[test]
fn a_row_that_is_withdrawn_gets_a_warning() {
    let done = lines(&table(r#"["bolt",4,null],["nut"]"#), &table(r#"["bolt",4,null]"#)).unwrap();
    assert_eq!(done.warnings()[0].to_string(), r#"items: a correction removed the item ["nut"]"#);

    let wrong_header = r#"{"columns":["part","count"],"rows":[["bolt",4],["nut",2]]}"#;
    let done = lines(wrong_header, &table(r#"["bolt",4,null]"#)).unwrap();
    assert!(done.warnings()[0].to_string().contains("nut"), "{:?}", done.warnings());
}

#[test]
fn a_patch_may_give_a_cell_or_a_row_in_either_form() {
    let cases = [
        (r#"[null,2.5,"pin"]"#, r#"{"items[3].quantity":2}"#),
        (r#"[null,2.5,"pin"]"#, r#"{"items[3]":[null,2,"pin"]}"#),
        (r#"[2,"pin"]"#, r#"{"items[3]":[null,2,"pin"]}"#),
        (r#"[2,"pin"]"#, r#"{"items[3]":{"part":"pin","quantity":2,"note":null}}"#),
    ];
    for (bad_row, patch) in cases {
        let done = lines(&long_table(bad_row), patch).expect(patch);
        assert_eq!((done.value.len(), &done.value[3]), (30, &line("pin", 2)), "{patch}");
        assert_eq!(done.attempts[1].repairs, []);
        assert!(done.attempts[1].correction.as_ref().unwrap().contains("items[3] is "));
    }
}

#[test]
fn a_patch_keeps_the_rules_of_patches() {
    let first = long_table(r#"[2,"pin"]"#);
    assert_eq!(lines(&first, r#"{"items[3]":null}"#).unwrap().value.len(), 29);

    let spoilt = [
        r#"{"items[3]":[2,"pin"]}"#,
        r#"{"items[3]":[null,4,"part 4"]}"#,
        r#"{"items[3]":null,"items[4]":null}"#,
        r#"{"items[3]":null,"columns":["part","quantity","note"]}"#,
        r#"{"columns":["part","quantity"],"rows":[["pin",2]]}"#,
    ];
    for patch in spoilt {
        assert!(lines(&first, patch).is_err(), "{patch}");
    }
}

#[test]
fn the_best_table_is_given_when_the_attempts_run_out() {
    let done = corrected::<Vec<Checked<Line>>>(&long_table(r#"[2,"pin"]"#), "I give up.").unwrap();

    assert_eq!(done.value.iter().filter_map(Checked::valid).count(), 29);
    assert!(done.problems()[0].to_string().starts_with("items[3]: expected 3 cells"));
}
