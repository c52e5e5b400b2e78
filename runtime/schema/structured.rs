//! Implements [`Schema`] for the standard library's types that serde reads as objects.
//!
//! A type that is added here also needs a `Partial` impl, in `decode/partial/standard.rs`.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo};
use std::time::{Duration, SystemTime};

use super::rules::{Bound, Example, Literal, Number, Rules};
use super::shape::{Shape, def, field, generic, hash, mix, named};
use super::traits::Schema;

/// The part of a time that is less than a second. Models copy the example, so that is 0.
const NANOSECONDS: &Shape = &Shape::Ruled {
    rules: &Rules {
        max: Some(Bound {
            at: Number { text: "999999999", float: 999_999_999.0, whole: Some(999_999_999) },
            exclusive: false,
        }),
        example: Some(Example {
            json: "0",
            value: Literal::Number(Number { text: "0", float: 0.0, whole: Some(0) }),
        }),
        ..Rules::NONE
    },
    inner: u32::__SHAPE,
};

impl Schema for Duration {
    const __SHAPE: &'static Shape = {
        const BODY: &Shape =
            &Shape::Object(&[field("secs", "", u64::__SHAPE), field("nanos", "", NANOSECONDS)]);
        &named(&const { def("Duration", "duration", "", BODY) }, "std::time::Duration", 0)
    };
}

impl Schema for SystemTime {
    const __SHAPE: &'static Shape = {
        const BODY: &Shape = &Shape::Object(&[
            field("secs_since_epoch", "Unix time", u64::__SHAPE),
            field("nanos_since_epoch", "", NANOSECONDS),
        ]);
        &named(&const { def("SystemTime", "system_time", "", BODY) }, "std::time::SystemTime", 0)
    };
}

/// Implements `Schema` for each `Type, tool name { key: description }`.
macro_rules! ranges {
    ($($type:ident, $tool:literal { $($key:literal: $doc:literal),* })*) => {$(
        impl<T: Schema> Schema for $type<T> {
            const __SHAPE: &'static Shape = &generic(
                &def(stringify!($type), $tool, "", &Shape::Object(&[$(field($key, $doc, T::__SHAPE)),*])),
                mix(hash(stringify!($type), 0), T::__ID),
            );
        }
    )*};
}

ranges! {
    Range, "range" { "start": "", "end": "exclusive" }
    RangeInclusive, "range_inclusive" { "start": "", "end": "inclusive" }
    RangeFrom, "range_from" { "start": "" }
    RangeTo, "range_to" { "end": "exclusive" }
}
