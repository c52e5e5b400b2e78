//! Reads the parts of a response whose JSON type differs from host to host.
//!
//! Such parts stay raw text until their key is known. Arguments that come as an object instead of a
//! string therefore reach the decoder with all their digits and their repeated keys.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::RequestFailure;
use crate::protocol::surrogates::{TextPiece, replace_lone_halves};

/// The deepest nesting of a value that is kept to be sent back. A stored history holds such values,
/// and serde_json could not read it again if it nested deeper than 128.
const MAX_KEPT_DEPTH: usize = 32;

/// An object whose values have not been parsed. Of a key that it has twice, the last value counts.
#[derive(Default)]
pub(super) struct RawObject<'a> {
    pub members: Vec<(String, &'a RawValue)>,
}

impl<'a> RawObject<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.members.iter().rfind(|(own, _)| own == key).map(|(_, value)| *value)
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<&'a RawValue> {
        let value = self.get(key)?;
        self.members.retain(|(own, _)| own != key);
        Some(value)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for RawObject<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

/// An empty object is filled by visiting.
impl<'de: 'a, 'a> Visitor<'de> for RawObject<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.members.push(member);
        }
        Ok(self)
    }
}

/// Parses a response, or a part of one that has to be in the API's format.
pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, RequestFailure> {
    serde_json::from_str(json).map_err(|error| RequestFailure::unreadable(json, &error))
}

/// A string's text, or the JSON of any other value but null.
pub(super) fn text_of(value: &RawValue) -> Option<String> {
    piece_of(value).map(TextPiece::into_whole)
}

/// As [`text_of`], for a text that may come in several pieces.
pub(super) fn piece_of(value: &RawValue) -> Option<TextPiece> {
    let json = value.get();
    if json == "null" {
        return None;
    }
    Some(TextPiece::of_string(json).unwrap_or_else(|| json.to_owned().into()))
}

/// A value that we keep only to send it back, unless it nests too deeply to be stored.
pub(super) fn storable(raw: &RawValue) -> Option<Value> {
    let value = serde_json::from_str(&replace_lone_halves(raw.get())).ok()?;
    if depth(&value) <= MAX_KEPT_DEPTH { Some(value) } else { None }
}

fn depth(value: &Value) -> usize {
    let deepest_child = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(members) => members.values().map(depth).max(),
        _ => None,
    };
    deepest_child.map_or(0, |depth| depth + 1)
}
