//! How serde writes and reads a [`Checked`]. `tests/fixtures/checked-v1.json` pins the form.
//!
//! A valid part is written as plain `T`, so a reader has to look at a value before it knows which
//! variant it has. `#[serde(untagged)]` would do that by buffering, which loses `u128`s and maps
//! with integer keys. This file looks at no more than the first key of an object.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::invalid::INVALID_KEY;
use super::rewound::{Rewound, RewoundMap};
use super::value::Checked;
use crate::json::UNLESS_OBJECT;

/// With its feature `arbitrary_precision`, serde_json presents a number as an object with this key.
const SERDE_JSON_NUMBER: &str = "$serde_json::private::Number";

/// The form for a format that cannot describe itself, such as bincode.
#[derive(Serialize, Deserialize)]
enum Tagged<V, I> {
    Valid(V),
    Invalid(I),
}

impl<T: Serialize> Serialize for Checked<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            let tagged = match self {
                Self::Valid(value) => Tagged::Valid(value),
                Self::Invalid(part) => Tagged::Invalid(part),
            };
            return tagged.serialize(serializer);
        }

        match self {
            Self::Valid(value) => value.serialize(serializer),
            Self::Invalid(part) => {
                let mut object = serializer.serialize_map(Some(1))?;
                object.serialize_entry(INVALID_KEY, part)?;
                object.end()
            }
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            // Serde lets a key be missing only for a type that asks for an option.
            return deserializer.deserialize_option(NullOrValue(PhantomData));
        }
        Ok(match Tagged::deserialize(deserializer)? {
            Tagged::Valid(value) => Self::Valid(value),
            Tagged::Invalid(part) => Self::Invalid(part),
        })
    }
}

/// Reads a valid part from a value that a visitor has already been handed.
fn valid<'de, T: Deserialize<'de>, D: Deserializer<'de>>(value: D) -> Result<Checked<T>, D::Error> {
    T::deserialize(Rewound(value)).map(Checked::Valid)
}

/// The first look, which sets null and a missing key apart.
struct NullOrValue<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NullOrValue<T> {
    type Value = Checked<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or an invalid part")
    }

    fn visit_none<E: de::Error>(self) -> Result<Checked<T>, E> {
        self.visit_unit()
    }

    fn visit_unit<E: de::Error>(self) -> Result<Checked<T>, E> {
        T::deserialize(().into_deserializer()).map(Checked::Valid)
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<Checked<T>, D::Error> {
        value.deserialize_newtype_struct(UNLESS_OBJECT, AnyValue(PhantomData))
    }
}

/// The second look, which sets an invalid part apart from every other value.
struct AnyValue<T>(PhantomData<T>);

/// Writes the methods for values that can only be valid.
macro_rules! visit_valid {
    ($($method:ident: $type:ty,)*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Checked<T>, E> {
            valid(value.into_deserializer())
        }
    )*};
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for AnyValue<T> {
    type Value = Checked<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or an invalid part")
    }

    /// The decoder's tree answers so for a value that cannot be an invalid part. `T` then reads it
    /// untouched, with all its digits.
    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<Checked<T>, D::Error> {
        T::deserialize(value).map(Checked::Valid)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<Checked<T>, D::Error> {
        value.deserialize_any(self)
    }

    visit_valid! {
        visit_bool: bool,
        visit_i64: i64,
        visit_i128: i128,
        visit_u64: u64,
        visit_u128: u128,
        visit_f64: f64,
        visit_str: &str,
        visit_bytes: &[u8],
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Checked<T>, A::Error> {
        valid(SeqAccessDeserializer::new(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Checked<T>, A::Error> {
        let first_key: Option<String> = members.next_key()?;
        match first_key.as_deref() {
            Some(INVALID_KEY) => members.next_value().map(Checked::Invalid),
            Some(SERDE_JSON_NUMBER) => {
                let digits: String = members.next_value()?;
                let number: serde_json::Number = digits.parse().map_err(de::Error::custom)?;
                let value = T::deserialize(serde_json::Value::Number(number));
                value.map(Checked::Valid).map_err(de::Error::custom)
            }
            _ => valid(MapAccessDeserializer::new(RewoundMap::new(first_key, members))),
        }
    }
}
