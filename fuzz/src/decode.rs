//! The decoder never panics, and never disagrees with serde_json about text that both accept.
//!
//!     fuzz/run.sh [seconds]
#![no_main]

use std::collections::BTreeSet;
use std::fmt::Debug;

use deepseek_typed::{Schema, parse, parse_exact};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
#[deepseek(name = "save_order")]
struct Order {
    customer: String,
    quantity: u32,
    total: f64,
    paid: bool,
    status: String,
    note: Option<String>,
    tags: Vec<String>,
    address: Loose,
}

/// Everything is optional, so that short inputs get far.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, Schema)]
#[serde(default)]
struct Loose {
    city: Option<String>,
    zip: String,
    #[deepseek(range(max = 99))]
    n: i128,
    set: BTreeSet<u8>,
    more: Vec<Loose>,
    any: Option<Any>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
#[serde(untagged)]
enum Any {
    Whole(i64),
    Real(f64),
    Text(String),
    List(Vec<Any>),
    Flat {
        id: u8,
        #[serde(flatten)]
        kind: Kind,
    },
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
#[serde(tag = "t")]
enum Kind {
    A,
    B { ip: std::net::IpAddr },
}

fn check<T: Schema + DeserializeOwned + Serialize + PartialEq + Debug>(text: &str) {
    let mended = parse::<T>(text);
    if let Ok(exact) = parse_exact::<T>(text) {
        assert_eq!(mended.as_ref().ok(), Some(&exact));
        let json = text.trim_start_matches('\u{feff}').trim();
        assert!(
            serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok(),
            "accepted without a repair"
        );
    }
    let Ok(value) = mended else { return };
    if let (true, Ok(by_serde)) =
        (text.starts_with('{') && parse_exact::<T>(text).is_ok(), serde_json::from_str::<T>(text))
    {
        assert_eq!(value, by_serde);
    }
    let written = serde_json::to_string(&value).unwrap();
    assert_eq!(parse::<T>(&written).expect(&written), value);
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    check::<Order>(text);
    check::<Loose>(text);
    check::<Vec<Loose>>(text);
});
