//! Other crates' dates and decimals, whose own parsers are the judges of what we hand them.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use deepseek_typed::prelude::*;
use deepseek_typed::{ErrorKind, parse};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn read<T: Schema + DeserializeOwned>(value: impl Into<Value>) -> Result<T, ErrorKind> {
    parse(&json!({"value": value.into()}).to_string()).map_err(|error| error.kind())
}

#[track_caller]
fn assert_same<T: Schema + DeserializeOwned + PartialEq + std::fmt::Debug>(
    loose: &str,
    usual: &str,
) {
    assert_eq!(read::<T>(loose), Ok(read::<T>(usual).unwrap()), "{loose}");
}

#[test]
fn loose_forms_with_one_reading_are_read() {
    assert_same::<NaiveDate>("2024-3-5", "2024-03-05");
    assert_same::<jiff::civil::Date>("2024-3-5", "2024-03-05");
    assert_same::<time::Date>("2024-3-5", "2024-03-05");
    assert_same::<NaiveTime>("19:00", "19:00:00");
    assert_same::<jiff::civil::Time>("19:00", "19:00:00");
    assert_same::<time::Time>("19:00", "19:00:00");
    assert_same::<NaiveDateTime>("2026-03-05 19:00:00", "2026-03-05T19:00:00");
    assert_same::<time::PrimitiveDateTime>("2026-03-05 19:00", "2026-03-05T19:00:00");
    assert_same::<DateTime<Utc>>("2026-03-05T19:00Z", "2026-03-05T19:00:00Z");
    assert_same::<jiff::Timestamp>("2026-03-05T19:00Z", "2026-03-05T19:00:00Z");
    assert_same::<time::OffsetDateTime>("2026-03-05T19:00Z", "2026-03-05T19:00:00Z");
    assert_same::<Decimal>("1e-7", "0.0000001");

    assert_eq!(parse::<Decimal>(r#"{"value": 1e-7}"#).unwrap(), Decimal::new(1, 7));
    assert_eq!(read::<Decimal>("1e-30"), Err(ErrorKind::Invalid));
    assert_eq!(read::<Option<NaiveDate>>(""), Ok(None));
}

#[derive(Debug, PartialEq, Deserialize, Schema)]
#[serde(untagged)]
enum OrText<T> {
    Parsed(T),
    Text(String),
}

#[test]
fn an_untagged_union_never_guesses_a_date() {
    let day = NaiveDate::from_ymd_opt(2024, 3, 5).unwrap();
    assert_eq!(read("2024-03-05"), Ok(OrText::Parsed(day)));
    assert_eq!(read("2024-3-5"), Ok(OrText::Parsed(day)));
    assert_same::<OrText<DateTime<Utc>>>("2026-03-05T19:00Z", "2026-03-05T19:00:00Z");
    assert_eq!(read("in spring"), Ok(OrText::<NaiveDate>::Text("in spring".to_owned())));
    assert_eq!(read("05-03-24"), Ok(OrText::<NaiveDate>::Text("05-03-24".to_owned())));

    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Due {
        Exact { day: NaiveDate },
        Vague { day: String },
    }
    assert_eq!(read(json!({"day": "05-03-24"})), Ok(Due::Vague { day: "05-03-24".to_owned() }));
    assert_eq!(read(json!({"day": "soon"})), Ok(Due::Vague { day: "soon".to_owned() }));
}

#[test]
fn an_untagged_union_never_rounds_a_decimal() {
    const LONG: &str = "0.123456789012345678901234567890123";
    assert_eq!(read("1.50"), Ok(OrText::Parsed(Decimal::new(150, 2))));
    assert_eq!(read(LONG), Ok(OrText::<Decimal>::Text(LONG.to_owned())));

    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Amount {
        Exact(Decimal),
        Rough(f64),
    }
    let amount = parse::<Amount>(r#"{"value": 0.12345678901234567890123}"#).unwrap();
    assert_eq!(amount, Amount::Exact("0.12345678901234567890123".parse().unwrap()));
}

#[test]
fn text_is_asked_for_again_if_an_earlier_variant_would_misread_its_bytes_too() {
    assert_eq!(read::<OrText<jiff::civil::Date>>("2024-03-05T19:00"), Err(ErrorKind::Invalid));

    fn lenient<'de, D: serde::Deserializer<'de>>(from: D) -> Result<NaiveDate, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    struct Day(
        #[serde(deserialize_with = "lenient")]
        #[deepseek(as = NaiveDate)]
        NaiveDate,
    );
    assert_eq!(read::<OrText<Day>>("05-03-24"), Err(ErrorKind::Invalid));

    // `Uuid` reads any 16 bytes.
    assert_eq!(
        read::<OrText<uuid::Uuid>>("sixteen letters!"),
        Ok(OrText::Text("sixteen letters!".into()))
    );
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Reference {
        Id(uuid::Uuid),
        Start(NaiveDateTime),
        Text(String),
    }
    assert_eq!(read::<Reference>("5-03-24T10:00:00"), Err(ErrorKind::Invalid));
}

#[test]
fn free_text_stays_text_in_lists_parts_and_nested_unions() {
    use deepseek_typed::Checked;

    let text = || OrText::<NaiveDate>::Text("05-03-24".to_owned());
    let parts: Vec<Checked<OrText<NaiveDate>>> = parse(r#"{"items": ["05-03-24"]}"#).unwrap();
    assert_eq!(parts, [Checked::Valid(text())]);
    assert_eq!(read("05-03-24"), Ok(OrText::Parsed(text())));

    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Days {
        Exact(Vec<NaiveDate>),
        Vague(Vec<String>),
    }
    let days = ["2024-03-05", "05-03-24"].map(String::from);
    assert_eq!(read(json!(days)), Ok(Days::Vague(days.to_vec())));
}
