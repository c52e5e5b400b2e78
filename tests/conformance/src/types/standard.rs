//! The standard library's types and other crates'.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet, LinkedList, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::{NonZeroI8, NonZeroI64, NonZeroU8, NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

const MOST: u8 = 9;
const SHARE: f32 = 0.7;
const BLOCK: &str = "As in:\n\t\"a\"";

type Names = Vec<Option<String>>;

contracts! {
    unsigned: Unsigned => { struct Unsigned { a: u8, b: u16, c: u32, d: u64, e: u128, f: usize } }
    signed: Signed => { struct Signed { a: i8, b: i16, c: i32, d: i64, e: i128, f: isize } }
    non_zero: NotZero => { struct NotZero { a: NonZeroU8, b: NonZeroI8, c: NonZeroU32, d: NonZeroI64, e: NonZeroUsize } }
    floats: Floats => { struct Floats { a: f32, b: f64, c: Option<f64> } }
    texts: Texts => { struct Texts { a: String, b: char, c: Box<str>, d: Cow<'static, str>, e: Arc<str> } }
    lifetime: Lifetime<'static> => { struct Lifetime<'a> { text: Cow<'a, str>, flag: bool } }
    pointers: Pointers => { struct Pointers { a: Box<u8>, b: Rc<String>, c: Arc<Vec<bool>>, d: Box<[u8]> } }
    lists: Lists => { struct Lists { a: Vec<u8>, b: VecDeque<String>, c: LinkedList<bool>, d: Vec<Vec<i32>> } }
    sets: Sets => { struct Sets { a: BTreeSet<u16>, b: HashSet<String> } }
    arrays: Arrays => { struct Arrays { a: [u8; 3], b: [[f64; 2]; 2], c: [bool; 0] } }
    tuples: Tuples => { struct Tuples { a: (f64, f64), b: (String,), c: Vec<(u8, u8, u8)> } }
    addresses: Addresses => { struct Addresses { a: IpAddr, b: Ipv4Addr, c: Ipv6Addr } }
    sockets: Sockets => { struct Sockets { a: std::net::SocketAddr, b: std::net::SocketAddrV4, c: Option<std::net::SocketAddrV6> } }
    times: Times => { struct Times { a: std::time::Duration, b: Option<std::time::Duration>, c: std::time::SystemTime } }
    ranges: Ranges => { struct Ranges { a: std::ops::Range<u8>, b: std::ops::RangeInclusive<f64>, c: std::ops::RangeFrom<i32>, d: std::ops::RangeTo<u8>, e: std::ops::Range<char> } }
    constant_bounds: Bounded => {
        struct Bounded {
            #[deepseek(range(min = i8::MIN, max = MOST), description = BLOCK)]
            a: i32,
            #[deepseek(range(exclusive_min = f64::EPSILON, max = SHARE))]
            b: f64,
            #[deepseek(length(min = MOST - 1, max = MOST))]
            c: String,
            #[schemars(inner(length(min = 2, max = MOST)))]
            d: Vec<String>,
        }
    }
    declared: Declared => {
        struct Declared { host: Host, #[deepseek(as = String)] label: Option<Box<str>> }
        #[deepseek(as = String, format = "hostname")]
        struct Host(String);
    }
    paths: Paths => { struct Paths { a: PathBuf, b: Box<Path> } }
    options: Options => { struct Options { a: Option<u8>, b: Option<Option<String>>, c: Option<Vec<Option<bool>>>, d: Option<()> } }
    unit_field: UnitField => { struct UnitField { a: (), b: u8 } }
    alias: Aliased => { struct Aliased { names: Names } }
    nested: Outer => {
        /// The "outer" one.
        struct Outer {
            /// Has a `\` in it.
            ///
            /// - and a list
            inner: Inner,
            maybe: Option<Inner>,
            many: Vec<Inner>,
        }
        /// The inner one.
        struct Inner { id: u32 }
    }
    newtypes: Wrapped => {
        struct Wrapped { id: Id, point: Point, maybe: Option<Id> }
        /// An id.
        struct Id(u64);
        struct Point(f64, f64);
    }
    scalar_root: Score => { struct Score(u8); }
    list_root: Words => { struct Words(Vec<String>); }
    optional_root: Maybe => { struct Maybe(Option<Inner>); }
    no_arguments: Ping => { struct Ping {} }
    unit_struct: Pong => { struct Pong; }
    non_ascii: 订单 => {
        /// 一个订单
        #[deepseek(name = "order")]
        struct 订单 { 客户: String, preço: f64, 子: Vec<订单> }
    }
    odd_keys: OddKeys => {
        struct OddKeys { r#type: u8, #[serde(rename = "a\"b\\c\t")] odd: u8, #[serde(rename = "$ref")] reference: u8 }
    }
    generic: Page<Inner> => { struct Page<T> { items: Vec<T>, first: Option<T>, total: u32 } }
    generic_twice: Pair<Page<u8>, Page<String>> => { struct Pair<A, B> where A: PartialEq { left: A, right: B } }
    chrono_types: Chrono => {
        struct Chrono { a: chrono::NaiveDate, b: chrono::NaiveTime, c: chrono::NaiveDateTime, d: chrono::DateTime<chrono::Utc>, e: chrono::DateTime<chrono::FixedOffset> }
    }
    jiff_types: Jiff => {
        struct Jiff { a: jiff::civil::Date, b: jiff::civil::Time, c: jiff::civil::DateTime, d: jiff::Timestamp, e: jiff::ZonedDateTime }
    }
    time_types: Time => {
        struct Time {
            a: time::Date,
            b: time::Time,
            c: time::PrimitiveDateTime,
            d: time::OffsetDateTime,
            #[serde(with = "time::serde::rfc3339")]
            #[deepseek(as = String, format = "date-time")]
            e: time::OffsetDateTime,
        }
    }
    ids_and_money: Foreign => { struct Foreign { a: uuid::Uuid, b: url::Url, c: rust_decimal::Decimal, d: Option<uuid::Uuid> } }
}

#[test]
fn a_decimal_loses_no_digit() {
    let read = |json: &str| {
        deepseek_typed::parse::<rust_decimal::Decimal>(json).map(|decimal| decimal.to_string())
    };
    assert_eq!(
        read(r#"{"value": 0.1234567890123456789012345670}"#).unwrap(),
        "0.1234567890123456789012345670"
    );
    assert_eq!(read(r#"{"value": "19.90"}"#).unwrap(), "19.90");
    assert!(read(r#"{"value": "0.12345678901234567890123456789012"}"#).is_err());
}

#[test]
fn a_bound_may_be_a_decimal_constant() {
    use rust_decimal::Decimal;

    #[derive(serde::Deserialize, deepseek_typed::Schema)]
    struct Price(#[deepseek(range(max = Decimal::TEN))] Decimal);

    let read = deepseek_typed::parse::<Price>;
    assert_eq!(read(r#"{"value": "10.00"}"#).unwrap().0, Decimal::TEN);
    assert!(read(r#"{"value": "10.0000000000000000000001"}"#).is_err());
}

#[test]
fn a_date_or_time_is_never_completed_or_cut() {
    assert!(
        deepseek_typed::parse::<jiff::civil::Date>(r#"{"value": "2024-01-05T10:00:00"}"#).is_err()
    );
    assert!(deepseek_typed::parse::<jiff::civil::DateTime>(r#"{"value": "2024-01-05"}"#).is_err());
    assert!(
        deepseek_typed::parse::<jiff::civil::DateTime>(r#"{"value": "2024-01-05T10:00:00+02:00"}"#)
            .is_err()
    );
    let moment: time::OffsetDateTime =
        deepseek_typed::parse(r#"{"value": "1970-01-01T02:00:01+02:00"}"#).unwrap();
    assert_eq!((moment.unix_timestamp(), moment.offset().whole_hours()), (1, 2));
}

#[test]
fn a_correction_has_the_types_own_words() {
    fn why<T: deepseek_typed::Schema + serde::de::DeserializeOwned>(text: &str) -> String {
        deepseek_typed::parse::<T>(&format!("{{\"value\": \"{text}\"}}")).err().unwrap().to_string()
    }
    assert!(why::<chrono::NaiveDate>("2023-02-30").ends_with("(input is out of range)"));
    assert!(why::<url::Url>("https://a:99999/").contains("invalid port number"));
    assert!(why::<url::Url>("localhost:8080/x").contains("expected an absolute URL"));
}
