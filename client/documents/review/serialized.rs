//! Reads the caller's value from the JSON that it serializes as.
//!
//! In the result quotes are quotes again, fields keep their order and numbers keep their digits,
//! none of which `serde_json::Value` gives.

use std::fmt;

use deepseek_typed_runtime::INVALID_KEY;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::documents::value::{Field, InvalidValue, ItemValue};
use deepseek_typed_runtime::Path;

pub(super) fn read(json: &RawValue) -> serde_json::Result<ItemValue> {
    let text = json.get();
    match text.as_bytes().first() {
        Some(b'n') => Ok(ItemValue::Null),
        Some(b't' | b'f') => Ok(ItemValue::Bool(text == "true")),
        Some(b'"') => Ok(ItemValue::String(serde_json::from_str(text)?)),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            Ok(ItemValue::List(items.into_iter().map(read).collect::<Result<_, _>>()?))
        }
        Some(b'{') => read_object(text),
        _ => Ok(ItemValue::Number(text.to_owned())),
    }
}

fn read_object(text: &str) -> serde_json::Result<ItemValue> {
    let Members(members) = serde_json::from_str(text)?;

    let keys = members.iter().map(|(key, _)| key.as_str());
    if keys.eq(["span", "text", "occurrences"])
        && let Ok(quote) = serde_json::from_str(text)
    {
        return Ok(ItemValue::Quote(quote));
    }

    if let [(key, value)] = &members[..]
        && key == INVALID_KEY
        && let Ok(part) = serde_json::from_str(value.get())
    {
        // The stored form has only what the caller gets, and the page shows no more.
        let invalid = InvalidValue { part, path: Path::default(), read: ItemValue::Null };
        return Ok(ItemValue::Invalid(Box::new(invalid)));
    }

    let mut fields = Vec::new();
    for (key, value) in members {
        fields.push(Field { key, value: read(value)? });
    }
    Ok(ItemValue::Object(fields))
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
