//! Shapes of other crates' types, each behind the feature of that crate's name.
#![allow(unused, reason = "what is used depends on the features")]

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::Schema;
use super::format::Format;
use super::shape::{Reading, Shape, Syntax};
use super::standard::shapes;

fn read<T: DeserializeOwned>(text: &str) -> Result<(), Option<String>> {
    let value = T::deserialize(StrDeserializer::<Error>::new(text));
    value.map(drop).map_err(|why| Some(why.to_string()))
}

/// The shape of a string that has the format and that the type reads. The format counts too,
/// because some parsers would drop an offset or make up a time of day.
macro_rules! parsed {
    ($format:ident, $type:ty) => {
        parsed!($format => |text| read::<$type>(text).and_then(|()| Format::$format.read(text)))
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

#[cfg(feature = "chrono")]
impl<Zone: chrono::TimeZone> crate::Partial for chrono::DateTime<Zone>
where
    Self: DeserializeOwned,
{
    type Begun = Self;
    type SoFar = Option<Self>;

    fn __begun(value: crate::json::Subtree<'_>) -> Option<Self> {
        crate::decode::partial::whole(value)
    }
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
fn for_time<T: DeserializeOwned>(text: &str, format: Format) -> Reading<'_> {
    if read::<T>(text).is_ok() {
        return Ok(Cow::Borrowed(text));
    }
    format.read(text)?;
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
    read::<T>(&respelled).map(|()| Cow::Owned(respelled))
}

#[cfg(feature = "uuid")]
shapes! { uuid::Uuid => parsed!(Uuid, uuid::Uuid); }

#[cfg(feature = "url")]
shapes! { url::Url => parsed!(Uri, url::Url); }

// `Deserialize` would round a number with too many digits.
#[cfg(feature = "rust_decimal")]
shapes! {
    rust_decimal::Decimal => parsed!(Decimal => |text| {
        rust_decimal::Decimal::from_str_exact(text).map_err(|why| Some(why.to_string()))?;
        Format::Decimal.read(text)
    });
}
