//! Implements `Partial` for other crates' types, each behind the feature of that crate's name.
//!
//! All of them are parsed from strings, and so arrive whole.

#[cfg(feature = "chrono")]
mod chrono_types {
    use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeZone};
    use serde::de::DeserializeOwned;

    use crate::decode::partial::traits::{Partial, whole, without_parts};
    use crate::json::Subtree;

    without_parts!(NaiveDate, NaiveTime, NaiveDateTime);

    impl<Zone: TimeZone> Partial for DateTime<Zone>
    where
        Self: DeserializeOwned,
    {
        type Begun = Self;
        type SoFar = Option<Self>;

        fn __begun(value: Subtree<'_>) -> Option<Self> {
            whole(value)
        }
    }
}

#[cfg(feature = "jiff")]
super::traits::without_parts!(
    jiff::civil::Date,
    jiff::civil::Time,
    jiff::civil::DateTime,
    jiff::Timestamp,
    jiff::ZonedDateTime,
);

#[cfg(feature = "time")]
super::traits::without_parts!(
    time::Date,
    time::Time,
    time::PrimitiveDateTime,
    time::OffsetDateTime
);

#[cfg(feature = "uuid")]
super::traits::without_parts!(uuid::Uuid);

#[cfg(feature = "url")]
super::traits::without_parts!(url::Url);

#[cfg(feature = "rust_decimal")]
super::traits::without_parts!(rust_decimal::Decimal);
