//! Maps, which the model sees as lists of entries, with `#[deepseek(entries)]`.

use std::collections::{BTreeMap, HashMap};

use deepseek_typed::prelude::*;
use deepseek_typed::{Error, parse};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::common::ticket::{TICKET, Ticket};

/// Maps behind a list, an alias, an `Option`, another map, a type parameter and `flatten`.
#[derive(Debug, Serialize, Deserialize, Schema)]
struct Maps {
    #[deepseek(entries)]
    by_day: Vec<Counts>,
    #[serde(flatten)]
    inner: Inner<bool>,
}

type Counts = HashMap<Day, u8>;

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Schema)]
enum Day {
    Monday,
}

#[derive(Debug, Serialize, Deserialize, Schema)]
struct Inner<V> {
    #[deepseek(entries)]
    by_year: Option<BTreeMap<i16, BTreeMap<String, V>>>,
}

fn parse_maps(days: Value, years: Value) -> Result<Maps, Error> {
    parse(&json!({"by_day": [days], "by_year": years}).to_string())
}

fn day_entry(key: &str) -> Value {
    json!({"key": key, "value": 2})
}

fn year_entry(key: impl Serialize) -> Value {
    json!({"key": key, "value": [{"key": "", "value": true}]})
}

#[test]
fn a_key_may_be_an_enum_a_number_or_a_string() {
    let days = json!([day_entry("monday")]);
    let years = json!([year_entry(-4), year_entry("5")]);

    let maps = parse_maps(days, years).unwrap();

    let expected = json!({
        "by_day": [{"Monday": 2}],
        "by_year": {"-4": {"": true}, "5": {"": true}},
    });
    assert_eq!(json!(maps), expected);
}

#[test]
fn a_key_given_twice_is_rejected_however_it_is_spelled() {
    let days = json!([day_entry("Monday"), day_entry("monday")]);
    let error = parse_maps(days, Value::Null).unwrap_err();
    assert_eq!(error.problems()[0].path, "by_day[0][1].key");

    let years = json!([year_entry(5), year_entry("5")]);
    let error = parse_maps(json!([]), years).unwrap_err();
    assert_eq!(error.problems()[0].path, "by_year[1].key");
}

#[test]
fn an_object_in_place_of_the_entries_is_rejected() {
    let error = parse_maps(json!([]), json!({"5": []})).unwrap_err();
    assert_eq!(error.problems()[0].path, "by_year");
}

#[test]
fn a_constraint_on_a_map_applies_to_its_values() {
    let error = parse::<Ticket>(&TICKET.replace('1', "10")).unwrap_err();
    assert_eq!(error.problems()[0].path, "labels[0].value");
}
