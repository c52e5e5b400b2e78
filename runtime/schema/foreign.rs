//! Shapes of other crates' types, each behind the feature of that crate's name.
#![allow(unused, reason = "what is used depends on the features")]

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::Schema;
use super::format::Format;
use super::shape::{Shape, Syntax};
use super::standard::shapes;

fn reads<T: DeserializeOwned>(text: &str) -> bool {
    T::deserialize(StrDeserializer::<Error>::new(text)).is_ok()
}

/// The shape of a string that has the format and that the type reads. The format comes first
/// because some parsers would drop an offset or make up a time of day.
macro_rules! parsed {
    ($format:ident, $type:ty) => {
        parsed!($format => |text| {
            (Format::$format.accepts(text) && reads::<$type>(text)).then_some(Cow::Borrowed(text))
        })
    };
    ($format:ident => $read:expr) => {
        &Shape::String(Some(&Syntax { format: Format::$format, read: $read }))
    };
}

#[cfg(feature = "chrono")]
shapes! {
chrono::NaiveDate => parsed!(Date, chrono::NaiveDate);
chrono::NaiveTime => parsed!(Time, chrono::NaiveTime);
chrono::NaiveDateTime => parsed!(LocalDateTime, chrono::NaiveDateTime);
}

#[cfg(feature = "chrono")]
impl<Zone: chrono::TimeZone> Schema for chrono::DateTime<Zone> {
    const __SHAPE: &'static Shape = parsed!(DateTime, chrono::DateTime<chrono::FixedOffset>);
}

#[cfg(feature = "jiff")]
shapes! {
    jiff::civil::Date => parsed!(Date, jiff::civil::Date);
    jiff::civil::Time => parsed!(Time, jiff::civil::Time);
    jiff::civil::DateTime => parsed!(LocalDateTime, jiff::civil::DateTime);
    jiff::Timestamp => parsed!(DateTime, jiff::Timestamp);
    jiff::ZonedDateTime => parsed!(ZonedDateTime, jiff::ZonedDateTime);
}

#[cfg(feature = "time")]
shapes! {
    time::Date => parsed!(Date, time::Date);
    time::Time => parsed!(Time => |text| for_time::<time::Time>(text, Format::Time));
    time::PrimitiveDateTime => parsed!(LocalDateTime => |text| {
        for_time::<time::PrimitiveDateTime>(text, Format::LocalDateTime)
    });
    time::OffsetDateTime => parsed!(DateTime => |text| {
        for_time::<time::OffsetDateTime>(text, Format::DateTime)
    });
}

/// The `time` crate reads only a spelling of its own, `2000-01-31 13:30:00.0 +00:00:00`, so the
/// model is asked for the usual one and the answer is respelled.
#[cfg(feature = "time")]
fn for_time<T: DeserializeOwned>(text: &str, format: Format) -> Option<Cow<'_, str>> {
    if reads::<T>(text) {
        return Some(Cow::Borrowed(text));
    }
    if !format.accepts(text) {
        return None;
    }
    let (local, offset) = match text.strip_suffix(['Z', 'z']) {
        Some(local) => (local, " +00:00:00".to_owned()),
        None if format == Format::DateTime => {
            let (local, offset) = text.split_at(text.len() - "+00:00".len());
            (local, format!(" {offset}:00"))
        }
        None => (text, String::new()),
    };
    let fraction = if local.contains('.') { "" } else { ".0" };
    let respelled = format!("{}{fraction}{offset}", local.replace(['T', 't'], " "));
    reads::<T>(&respelled).then_some(Cow::Owned(respelled))
}

#[cfg(feature = "uuid")]
shapes! { uuid::Uuid => parsed!(Uuid, uuid::Uuid); }

#[cfg(feature = "url")]
shapes! { url::Url => parsed!(Uri, url::Url); }

// `Deserialize` would round a number with too many digits.
#[cfg(feature = "rust_decimal")]
shapes! {
    rust_decimal::Decimal => parsed!(Decimal => |text| {
        let exact = Format::Decimal.accepts(text) && rust_decimal::Decimal::from_str_exact(text).is_ok();
        exact.then_some(Cow::Borrowed(text))
    });
}
