//! Shapes, constraints and paths, through `parse`.

use std::collections::BTreeSet;

use deepseek_typed::prelude::*;
use deepseek_typed::{ErrorKind, parse, parse_exact};
use serde::Deserialize;
use serde::de::DeserializeOwned;

fn problems<T: Schema + DeserializeOwned>(reply: &str) -> Vec<String> {
    parse::<T>(reply).err().expect(reply).problems().iter().map(ToString::to_string).collect()
}

#[derive(Debug, Deserialize, Schema)]
#[deepseek(validate = Self::ordered)]
struct Span {
    from: u8,
    to: u8,
}

impl Span {
    fn ordered(&self) -> Result<(), String> {
        if self.from <= self.to {
            Ok(())
        } else {
            Err(format!("{} is after {}", self.from, self.to))
        }
    }
}

#[test]
fn every_problem_is_reported_with_its_path() {
    #[derive(Deserialize, Schema)]
    #[expect(dead_code)]
    struct Form {
        #[deepseek(range(min = 1, max = 9))]
        counts: Vec<u32>,
        #[deepseek(range(exclusive_max = 1))]
        share: f32,
        #[deepseek(length(max = 2), pattern = "^[a-z]+$", example = "ab")]
        code: String,
        #[deepseek(format = "email")]
        mail: Option<String>,
        #[deepseek(length(min = 2))]
        spans: Vec<Span>,
        pair: (u8, u8),
        absent: bool,
    }
    let reply = r#"{"counts": [0, 3.7, 10], "share": 0.99999999, "code": "ÄBC", "mail": "x", "spans": [{"from": 2, "to": 1}], "pair": [256], "more": 1}"#;
    assert_eq!(
        problems::<Form>(reply),
        [
            "counts[1]: expected a whole number, got 3.7",
            "counts[0]: expected a number of at least 1, got 0",
            "counts[2]: expected a number of at most 9, got 10",
            "share: expected a number below 1, got 0.99999999",
            "code: expected 2 or fewer characters, got 3",
            "code: expected a string that matches ^[a-z]+$, got \"ÄBC\"",
            "mail: expected an email address, got \"x\"",
            "spans[0]: 2 is after 1",
            "spans: expected 2 or more items, got 1",
            "pair[0]: expected a whole number from 0 to 255, got 256",
            "pair: expected exactly 2 items, got 1",
            r#"more: unknown key; the keys are "counts", "share", "code", "mail", "spans", "pair", "absent""#,
            "absent: this key is missing",
        ]
    );
}

#[test]
fn validate_runs_behind_flatten_from_and_enums() {
    #[derive(Deserialize, Schema)]
    #[serde(from = "Span")]
    struct Length;
    impl From<Span> for Length {
        fn from(_: Span) -> Self {
            Self
        }
    }
    #[derive(Deserialize, Schema)]
    #[expect(dead_code)]
    enum Holder {
        Flat {
            id: u8,
            #[serde(flatten)]
            span: Span,
        },
        From(Option<Length>),
    }
    assert_eq!(
        problems::<Holder>(r#"{"value": {"Flat": {"id": 1, "from": 2, "to": 1}}}"#),
        ["value.Flat: 2 is after 1"]
    );
    assert_eq!(
        problems::<Holder>(r#"{"value": {"From": {"from": 2, "to": 1}}}"#),
        ["value.From: 2 is after 1"]
    );
}

#[test]
fn a_failure_inside_serde_has_a_path_too() {
    fn even<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
        let number = Option::<u8>::deserialize(deserializer)?;
        if number.is_none_or(|number| number % 2 == 0) {
            Ok(number)
        } else {
            Err(serde::de::Error::custom("odd"))
        }
    }
    #[derive(Deserialize, Schema)]
    struct Even {
        #[serde(deserialize_with = "even")]
        #[deepseek(as = Option<u8>)]
        number: Option<u8>,
    }
    assert_eq!(
        problems::<Vec<Even>>(r#"{"items": [{"number": 2}, {"number": 3}]}"#),
        ["items[1].number: odd"]
    );
    assert_eq!(parse::<Even>("{}").unwrap().number, None);
}

#[test]
fn numbers_keep_every_digit() {
    assert_eq!(parse::<u128>(&format!("{{\"value\": {}}}", u128::MAX)).unwrap(), u128::MAX);
    assert_eq!(parse::<i128>(&format!("{{\"value\": \"{}\"}}", i128::MIN)).unwrap(), i128::MIN);
    assert_eq!(parse::<u64>(r#"{"value": 9007199254740993.0}"#).unwrap(), 9_007_199_254_740_993);
    assert_eq!(parse::<String>(r#"{"value": +351912345678}"#).unwrap(), "+351912345678");
    assert_eq!(parse::<u8>(r#"{"value": -0}"#).unwrap(), 0);
    for too_much in
        ["1.0000000000000000000001", "1e99999999999", "1e-99999999999", "18446744073709551616"]
    {
        assert!(parse::<u64>(&format!("{{\"value\": {too_much}}}")).is_err(), "{too_much}");
    }
    assert!(parse::<f32>(r#"{"value": 1e39}"#).is_err());
}

#[test]
fn null_and_absence_mean_the_default() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    struct Settings {
        #[serde(default = "seven", alias = "old")]
        size: u8,
        limit: Option<u8>,
    }
    fn seven() -> u8 {
        7
    }
    for reply in ["{}", r#"{"size": null, "limit": null}"#, r#"{"old": 7}"#] {
        assert_eq!(parse_exact::<Settings>(reply).unwrap(), Settings { size: 7, limit: None });
    }
    assert_eq!(
        parse::<Settings>(r#"{"size": "null", "limit": "null"}"#).unwrap(),
        Settings { size: 7, limit: None }
    );
    assert_eq!(
        problems::<Settings>(r#"{"limit": "many"}"#),
        ["limit: expected a whole number, got \"many\""]
    );
    assert_eq!(
        problems::<Settings>(r#"{"size": 1, "old": 2}"#),
        ["size: this key is given twice; give it once"]
    );
}

#[test]
fn names_match_up_to_case_but_never_by_nearness() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    enum Name {
        InProgress,
        A,
        #[serde(rename = "mB")]
        Millibyte,
        #[serde(rename = "MB")]
        Megabyte,
    }
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    enum Open {
        Known,
        Data(u8),
        #[serde(other)]
        Other,
    }
    assert_eq!(parse::<Name>("\"in_progress\"").unwrap(), Name::InProgress);
    assert_eq!(parse::<Name>("\"MB\"").unwrap(), Name::Megabyte);
    assert!(parse::<Name>("\"mb\"").is_err());
    assert!(parse::<Name>("\"A-\"").is_err());
    assert_eq!(
        parse::<Vec<Open>>(r#"["KNOWN", "new", {"data": 1}]"#).unwrap(),
        [Open::Known, Open::Other, Open::Data(1)]
    );
    assert!(parse::<Open>("\"Data\"").is_err());
}

#[test]
fn a_set_is_counted_without_its_duplicates() {
    #[derive(Debug, Deserialize, Schema)]
    struct Two(#[deepseek(length(min = 2), example = [1, 2])] BTreeSet<u8>);
    assert_eq!(parse::<Two>("[1, 2, 1]").unwrap().0, BTreeSet::from([1, 2]));
    assert_eq!(problems::<Two>("[1, 1]"), ["items: expected 2 or more items, got 1"]);
}

#[test]
fn an_untagged_variant_that_serde_would_misread_is_refused() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Shadowed {
        Short { x: u8 },
        Long { x: u8, y: u8 },
        Pair(Point),
        List(Vec<u8>),
        Real(f64),
    }
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    struct Point {
        a: u8,
        b: u8,
    }
    assert_eq!(parse::<Shadowed>(r#"{"X": "1"}"#).unwrap(), Shadowed::Short { x: 1 });
    assert_eq!(parse::<Shadowed>(r#"{"value": "1.5"}"#).unwrap(), Shadowed::Real(1.5));
    assert_eq!(parse::<Shadowed>("[1, 2, 3]").unwrap(), Shadowed::List(vec![1, 2, 3]));
    for (reply, remedy) in
        [(r#"{"x": 1, "y": 2}"#, "list `Long` first"), ("[1, 2]", "list `List` first")]
    {
        let error = parse::<Shadowed>(reply).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(remedy), "{error}");
    }
    assert_eq!(
        problems::<Shadowed>(r#"{"x": 1, "y": -2}"#),
        ["value.y: expected a whole number from 0 to 255, got -2"]
    );
}

#[test]
fn a_wrapped_root_is_read_with_a_listed_wrapper_or_none() {
    for reply in [
        r#"{"items": [§]}"#,
        r#"{"spans": [§]}"#,
        r#"{"results": [§]}"#,
        "[§]",
        "§",
        r#"{"data": {"items": [§]}}"#,
    ] {
        let spans =
            parse::<Vec<Span>>(&reply.replace('§', r#"{"from": 1, "to": 2}"#)).expect(reply);
        assert!(matches!(spans[..], [Span { from: 1, to: 2 }]));
    }
    assert!(parse::<Vec<Span>>(r#"{"spans": []}"#).unwrap().is_empty());
    assert!(parse::<Option<Span>>("null").unwrap().is_none());
    assert_eq!(
        problems::<Vec<Span>>(r#"{"items": [], "count": 0}"#),
        ["expected an object with the one key \"items\""]
    );
    #[derive(Deserialize, Schema)]
    #[expect(dead_code)]
    struct Sparse {
        note: Option<String>,
    }
    assert!(parse::<Option<Sparse>>("{}").is_err(), "none, or one that says nothing");
    assert!(parse::<Vec<Span>>(r#"{"errors": []}"#).is_err());
    assert!(parse::<Vec<Span>>("{}").is_err());
}

#[test]
fn case_has_a_meaning_in_a_symbol_and_a_near_miss_is_not_other() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    enum Unit {
        MW,
        MHz,
        High,
        #[serde(other)]
        Other,
    }
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(tag = "kind")]
    enum Tagged {
        High,
        #[serde(other)]
        Other,
    }
    for near in ["mW", "mw", "mHz", "High.", "very high", "**High**", "Highest"] {
        assert!(parse::<Unit>(&format!("{{\"value\": \"{near}\"}}")).is_err(), "{near}");
    }
    assert_eq!(
        parse::<Vec<Unit>>(r#"["MW", "HIGH", "volt"]"#).unwrap(),
        [Unit::MW, Unit::High, Unit::Other]
    );
    assert!(parse::<Tagged>(r#"{"kind": "High."}"#).is_err());
    assert_eq!(parse::<Tagged>(r#"{"kind": "Low"}"#).unwrap(), Tagged::Other);
}

#[test]
fn an_untagged_enum_goes_on_past_a_variant_that_refuses() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    struct Raw {
        n: u8,
    }
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(try_from = "Raw")]
    struct Even(u8);
    impl TryFrom<Raw> for Even {
        type Error = &'static str;
        fn try_from(raw: Raw) -> Result<Self, Self::Error> {
            if raw.n.is_multiple_of(2) { Ok(Self(raw.n)) } else { Err("odd") }
        }
    }
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Any {
        Even(Even),
        Raw(Raw),
        Small(#[deepseek(range(max = 9))] u8),
        Real(f64),
    }
    assert_eq!(
        parse::<Vec<Any>>(r#"[{"n": 2}, {"n": 3}, 5, 50]"#).unwrap(),
        [Any::Even(Even(2)), Any::Raw(Raw { n: 3 }), Any::Small(5), Any::Real(50.0)]
    );

    // No spelling gets 50 past serde's first variant, and that is not the model's fault.
    #[derive(Debug, Deserialize, Schema)]
    #[serde(untagged)]
    #[expect(dead_code)]
    enum Whole {
        Small(#[deepseek(range(max = 9))] u8),
        Large(u32),
    }
    let error = parse::<Whole>("50").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config, "{error}");
    assert!(error.to_string().contains("`try_from`"), "{error}");
}
