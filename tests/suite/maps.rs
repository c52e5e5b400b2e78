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
fn a_plain_object_is_read_as_a_map() {
    let maps = parse_maps(json!({"monday": "2"}), json!({"5": {"key": true, "b": false}, "6": {}}));

    let expected = json!({
        "by_day": [{"Monday": 2}],
        "by_year": {"5": {"key": true, "b": false}, "6": {}},
    });
    assert_eq!(json!(maps.unwrap()), expected);
}

#[test]
fn a_plain_object_passes_the_same_checks_as_entries() {
    let error = parse_maps(json!({"Monday": 1, "monday": 2}), json!({"x": {}})).unwrap_err();
    let paths: Vec<_> = error.problems().iter().map(|problem| &problem.path).collect();
    assert_eq!(paths, ["by_day[0][1].key", "by_year[0].key"]);
}

#[test]
fn an_object_that_may_be_one_entry_is_rejected() {
    let error = parse_maps(json!([]), json!({"key": 5, "value": []})).unwrap_err();
    assert_eq!(error.problems()[0].path, "by_year");
}

#[test]
fn a_map_that_is_the_whole_answer_needs_its_wrapper_and_repairs_to_be_an_object() {
    #[derive(Debug, Deserialize, Schema)]
    struct Labels(#[deepseek(entries)] BTreeMap<String, String>);
    let wrapped = r#"{"items": {"team": "core"}}"#;

    assert_eq!(parse::<Labels>(&format!("Here:\n{wrapped}")).unwrap().0["team"], "core");
    assert!(deepseek_typed::parse_exact::<Labels>(wrapped).is_err());
    assert!(parse::<Labels>(r#"{"error": "no text"}"#).is_err());
}

#[test]
fn a_constraint_on_a_map_applies_to_its_values() {
    let error = parse::<Ticket>(&TICKET.replace('1', "10")).unwrap_err();
    assert_eq!(error.problems()[0].path, "labels[0].value");
}

/// A name that is read in lower case. It has `Hash` and no `Ord`.
#[derive(Debug, PartialEq, Eq, Hash, Deserialize, Schema)]
#[serde(from = "String")]
struct Login(String);

impl From<String> for Login {
    fn from(name: String) -> Self {
        Self(name.to_lowercase())
    }
}

/// A number that is rounded down to its ten. It has `Ord` and no `Hash`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Schema)]
#[serde(from = "u32")]
struct Decade(u32);

impl From<u32> for Decade {
    fn from(year: u32) -> Self {
        Self(year / 10)
    }
}

type ByLogin = HashMap<Login, u8>;

#[derive(Debug, Default, Deserialize, Schema)]
#[serde(default)]
struct Keyed {
    #[deepseek(entries)]
    hosts: BTreeMap<std::net::IpAddr, u8>,
    #[deepseek(entries)]
    teams: Vec<ByLogin>,
    #[deepseek(entries)]
    nested: HashMap<Login, Option<BTreeMap<Decade, u8>>>,
}

fn entries_with<K: Serialize>(keys: [K; 2]) -> Value {
    json!(keys.map(|key| json!({"key": key, "value": 1})))
}

#[test]
fn keys_that_are_equal_as_rust_values_are_rejected() {
    let reply = json!({
        "hosts": entries_with(["::1", "0:0:0:0:0:0:0:1"]),
        "teams": [entries_with(["Ada", "ADA"]), entries_with(["Bo", "Bo"])],
        "nested": [{"key": "ada", "value": entries_with([1991, 1999])}],
    });

    let error = parse::<Keyed>(&reply.to_string()).unwrap_err();

    let mut paths: Vec<_> = error.problems().iter().map(|problem| &problem.path).collect();
    paths.sort();
    let expected = ["hosts[1].key", "nested[0].value[1].key", "teams[0][1].key", "teams[1][1].key"];
    assert_eq!(paths, expected);
}

#[test]
fn keys_that_differ_as_rust_values_are_all_kept() {
    let reply = json!({
        "hosts": entries_with(["::1", "::2"]),
        "teams": [entries_with(["Ada", "Bo"])],
        "nested": [{"key": "ada", "value": entries_with([1989, 1991])}],
    });

    let keyed = parse::<Keyed>(&reply.to_string()).unwrap();

    assert_eq!(keyed.hosts.len(), 2);
    assert_eq!(keyed.teams[0].len(), 2);
    assert_eq!(keyed.nested[&Login("ada".into())].as_ref().unwrap().len(), 2);
}

#[test]
fn addresses_are_compared_even_where_the_key_is_a_type_parameter() {
    #[derive(Debug, Deserialize, Schema)]
    struct Counted<K: Ord>(#[deepseek(entries)] BTreeMap<K, u8>);
    let count = |keys| {
        let reply = json!({"items": entries_with(keys)}).to_string();
        parse::<Counted<std::net::IpAddr>>(&reply).ok().map(|counted| counted.0.len())
    };

    assert_eq!(count(["::1", "::2"]), Some(2));
    assert_eq!(count(["::1", "::0:1"]), None);
}
