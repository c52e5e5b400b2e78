//! Maps, which the model sees as lists of entries, with `#[deepseek(entries)]`.

use std::collections::{BTreeMap, HashMap};

use deepseek_typed::parse;
use deepseek_typed::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::common::ticket::{TICKET, Ticket};

#[test]
fn maps_take_each_kind_of_key_once() {
    #[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Schema)]
    enum Day {
        Monday,
    }
    type Counts = HashMap<Day, u8>;
    #[derive(Debug, Serialize, Deserialize, Schema)]
    struct Inner<V> {
        #[deepseek(entries)]
        by_year: Option<BTreeMap<i16, BTreeMap<String, V>>>,
    }
    #[derive(Debug, Serialize, Deserialize, Schema)]
    struct Maps {
        #[deepseek(entries)]
        by_day: Vec<Counts>,
        #[serde(flatten)]
        inner: Inner<bool>,
    }
    let reply = |days: Value, years: Value| {
        parse::<Maps>(&json!({"by_day": [days], "by_year": years}).to_string())
    };
    let (day, year) = (
        |key| json!({"key": key, "value": 2}),
        |key| json!({"key": key, "value": [{"key": "", "value": true}]}),
    );
    let maps = reply(json!([day("monday")]), json!([year(json!(-4)), year(json!("5"))])).unwrap();
    assert_eq!(
        json!(maps),
        json!({"by_day": [{"Monday": 2}], "by_year": {"-4": {"": true}, "5": {"": true}}})
    );
    for (error, path) in [
        (reply(json!([day("Monday"), day("monday")]), json!(null)), "by_day[0][1].key"),
        (reply(json!([]), json!([year(json!(5)), year(json!("5"))])), "by_year[1].key"),
        (reply(json!([]), json!({"5": []})), "by_year"),
    ] {
        assert_eq!(error.unwrap_err().problems()[0].path, path);
    }
    assert_eq!(
        parse::<Ticket>(&TICKET.replace('1', "10")).unwrap_err().problems()[0].path,
        "labels[0].value"
    );
}
