//! Implements [`Schema`] for other crates' types, each behind the feature of that crate's name.
//!
//! All of them are parsed from strings. A type that is added here also needs a `Partial` impl, in
//! `decode/partial/foreign.rs`.

use super::format::{Format, ReadError, Reading, Syntax};
use super::shape::Shape;
use super::traits::Schema;

/// Implements `Schema` for each `type => format, reader;`.
macro_rules! parsed_strings {
    ($($type:ty => $format:expr, $read:expr;)*) => {$(
        impl Schema for $type {
            const __SHAPE: &'static Shape = &Shape::String(Some(&Syntax {
                format: $format,
                read: |text| $read(text, $format),
                search: None,
                reads_bytes: Some(reads_bytes::<Self>),
            }));
        }
    )*};
}

#[cfg(feature = "chrono")]
parsed_strings! {
    chrono::NaiveDate => Format::Date, read::<Self>;
    chrono::NaiveTime => Format::Time, read::<Self>;
    chrono::NaiveDateTime => Format::LocalDateTime, read::<Self>;
}

#[cfg(feature = "chrono")]
impl<Zone: chrono::TimeZone> Schema for chrono::DateTime<Zone> {
    const __SHAPE: &'static Shape = &Shape::String(Some(&Syntax {
        format: Format::DateTime,
        read: |text| read::<chrono::DateTime<chrono::FixedOffset>>(text, Format::DateTime),
        search: None,
        reads_bytes: Some(reads_bytes::<chrono::DateTime<chrono::FixedOffset>>),
    }));
}

#[cfg(feature = "jiff")]
parsed_strings! {
    jiff::civil::Date => Format::Date, read::<Self>;
    jiff::civil::Time => Format::Time, read::<Self>;
    jiff::civil::DateTime => Format::LocalDateTime, read::<Self>;
    jiff::Timestamp => Format::DateTime, read::<Self>;
    jiff::ZonedDateTime => Format::ZonedDateTime, read::<Self>;
}

#[cfg(feature = "time")]
parsed_strings! {
    time::Date => Format::Date, read::<Self>;
    time::Time => Format::Time, read_for_time::<Self>;
    time::PrimitiveDateTime => Format::LocalDateTime, read_for_time::<Self>;
    time::OffsetDateTime => Format::DateTime, read_for_time::<Self>;
}

#[cfg(feature = "uuid")]
parsed_strings! {
    uuid::Uuid => Format::Uuid, read::<Self>;
}

#[cfg(feature = "url")]
parsed_strings! {
    url::Url => Format::Uri, read::<Self>;
}

#[cfg(feature = "rust_decimal")]
parsed_strings! {
    rust_decimal::Decimal => Format::Decimal, read_exact_decimal;
}

/// Accepts a string that `T` parses and that has the format. The format counts too, because some
/// parsers would drop an offset or make up a time of day.
#[cfg(any(
    feature = "chrono",
    feature = "jiff",
    feature = "rust_decimal",
    feature = "time",
    feature = "url",
    feature = "uuid"
))]
fn read<T: serde::de::DeserializeOwned>(text: &str, format: Format) -> Reading<'_> {
    let deserializer = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(text);
    T::deserialize(deserializer).map_err(|error| ReadError::Rejected(error.to_string()))?;
    format.read(text).map_err(|_| ReadError::Misread(None))
}

fn reads_bytes<T: serde::de::DeserializeOwned>(text: &str) -> bool {
    use serde::de::value::{BytesDeserializer, Error};

    T::deserialize(BytesDeserializer::<Error>::new(text.as_bytes())).is_ok()
}

/// Accepts a decimal that fits the type exactly. `Deserialize` would round one with too many digits.
#[cfg(feature = "rust_decimal")]
fn read_exact_decimal(text: &str, format: Format) -> Reading<'_> {
    use rust_decimal::Decimal;

    let Err(error) = Decimal::from_str_exact(text) else {
        return read::<Decimal>(text, format);
    };
    match read::<Decimal>(text, format) {
        Err(ReadError::Rejected(_)) => Err(ReadError::Rejected(error.to_string())),
        _ => Err(ReadError::Misread(Some(error.to_string()))),
    }
}

/// The `time` crate reads only a spelling of its own. So the model is asked for the usual one, and
/// its answer is respelled.
#[cfg(feature = "time")]
fn read_for_time<T: serde::de::DeserializeOwned>(text: &str, format: Format) -> Reading<'_> {
    use serde::de::value::{Error, StrDeserializer};

    let parse = |text: &str| T::deserialize(StrDeserializer::<Error>::new(text));
    if parse(text).is_ok() {
        return Ok(text.into());
    }

    format.read(text)?;
    let respelled = respell_for_time(text, format);
    parse(&respelled).map_err(|error| ReadError::Rejected(error.to_string()))?;
    Ok(respelled.into())
}

/// Turns `2000-01-31T13:30:00Z` into `2000-01-31 13:30:00.0 +00:00:00`. `text` must have `format`.
#[cfg(feature = "time")]
fn respell_for_time(text: &str, format: Format) -> String {
    let text = text.replace(['T', 't'], " ").replace(['Z', 'z'], "+00:00");
    let offset_len = if format == Format::DateTime { "+00:00".len() } else { 0 };
    let (local, offset) = text.split_at(text.len() - offset_len);

    let fraction = if local.contains('.') { "" } else { ".0" };
    if offset.is_empty() {
        return format!("{local}{fraction}");
    }
    format!("{local}{fraction} {offset}:00")
}
