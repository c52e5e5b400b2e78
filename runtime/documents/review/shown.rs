//! Reads a serialized value into the form that the page of items shows.
//!
//! The JSON text of the caller's value goes in. A tree comes out in which quotes are quotes again,
//! fields keep their order and numbers keep their digits, none of which `serde_json::Value` gives.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::decode::{INVALID_KEY, InvalidPart};
use crate::quote::Quote;

/// A value, or a part of one.
pub(super) enum Shown {
    Null,
    /// A string, the digits of a number, `true` or `false`.
    Plain(String),
    Quote(Quote),
    /// A `Cited` whose value is plain, so that one row can show both.
    Cited {
        value: String,
        quote: Quote,
    },
    /// A `Checked` part that is invalid.
    Invalid(InvalidPart),
    List(Vec<Shown>),
    Object(Vec<ShownField>),
}

pub(super) struct ShownField {
    pub key: String,
    pub value: Shown,
}

impl Shown {
    pub(super) fn read(json: &RawValue) -> serde_json::Result<Self> {
        let text = json.get();
        match text.as_bytes().first() {
            Some(b'n') => Ok(Self::Null),
            Some(b'"') => Ok(Self::Plain(serde_json::from_str(text)?)),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text)?;
                Ok(Self::List(items.into_iter().map(Self::read).collect::<Result<_, _>>()?))
            }
            Some(b'{') => Self::read_object(text),
            _ => Ok(Self::Plain(text.to_owned())),
        }
    }

    fn read_object(text: &str) -> serde_json::Result<Self> {
        let Members(members) = serde_json::from_str(text)?;

        let keys = members.iter().map(|(key, _)| key.as_str());
        if keys.eq(["span", "text", "occurrences"])
            && let Ok(quote) = serde_json::from_str(text)
        {
            return Ok(Self::Quote(quote));
        }

        if let [(key, value)] = &members[..]
            && key == INVALID_KEY
            && let Ok(part) = serde_json::from_str(value.get())
        {
            return Ok(Self::Invalid(part));
        }

        let mut fields = Vec::new();
        for (key, value) in members {
            fields.push(ShownField { key, value: Self::read(value)? });
        }

        if let [first, second] = &fields[..]
            && first.key == "quote"
            && second.key == "value"
            && let Self::Quote(quote) = &first.value
            && let Self::Plain(value) = &second.value
        {
            return Ok(Self::Cited { value: value.clone(), quote: quote.clone() });
        }
        Ok(Self::Object(fields))
    }
}

/// The keys and values of an object, in the order written.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor)
    }
}

struct MembersVisitor;

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Members<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = object.next_entry()? {
            members.push(member);
        }
        Ok(Members(members))
    }
}
