//! An answer in which each value and each row is marked as good or bad.
//!
//! A *row* is an item of a list, at any depth. Its *own* values are those that are not in a list
//! inside it, since each of those belongs to an inner row.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::json;

/// One value of an answer.
pub struct Marked {
    /// What it says.
    pub content: Content,
    /// Whether it is good.
    pub mark: Mark,
    /// Whether the type takes null in its place.
    pub is_nullable: bool,
    /// The same for two values only if they are equal, whatever their marks.
    pub fingerprint: u64,
}

/// What a value says.
pub enum Content {
    /// Nothing.
    Null,
    /// The JSON of a value that has one right form: a number, a choice, a date or a quote.
    Fact(String),
    /// A string in the model's own words.
    Text(String),
    /// The fields of an object, in the type's order.
    Object(Vec<MarkedField>),
    /// The rows of a list or a map.
    List(Vec<Row>),
}

/// What is known of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// Nothing speaks against it.
    Good,
    /// A problem has the path of this very value.
    Bad,
    /// It is part of a value that was rejected as a whole, as by a `check`. It may be the cause.
    Doubtful,
}

/// One field of an object.
pub struct MarkedField {
    /// Its key, as the type spells it.
    pub key: &'static str,
    /// Its value.
    pub value: Marked,
}

/// One item of a list.
pub struct Row {
    /// The item.
    pub value: Marked,
    /// Whether it is good as a row.
    pub standing: Standing,
}

/// What is known of a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Nothing speaks against any of its own values.
    Good,
    /// One of its own values has a problem, or the row as a whole has.
    Bad,
    /// It is part of a value that was rejected as a whole.
    Doubtful,
    /// A syntax error lies inside it.
    Unfinished,
}

impl Marked {
    /// The value of the field `key`, if this is an object that has one.
    pub fn field(&self, key: &str) -> Option<&Self> {
        let field = self.fields().iter().find(|field| field.key == key)?;
        Some(&field.value)
    }

    /// The fields of an object. Other values have none.
    pub fn fields(&self) -> &[MarkedField] {
        match &self.content {
            Content::Object(fields) => fields,
            _ => &[],
        }
    }

    /// The text of a scalar.
    pub fn scalar(&self) -> Option<&str> {
        match &self.content {
            Content::Fact(text) | Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it says no more than null does.
    pub fn is_blank(&self) -> bool {
        match &self.content {
            Content::Null => true,
            Content::Fact(_) => false,
            Content::Text(text) => text.trim().is_empty(),
            Content::Object(fields) => fields.iter().all(|field| field.value.is_blank()),
            Content::List(rows) => rows.is_empty(),
        }
    }

    /// Whether any of the value's own lists passes `test`.
    pub fn has_list(&self, test: fn(&[Row]) -> bool) -> bool {
        match &self.content {
            Content::List(rows) => test(rows),
            _ => self.fields().iter().any(|field| field.value.has_list(test)),
        }
    }
}

/// Compact JSON.
impl fmt::Display for Marked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |position| if position == 0 { "" } else { "," };
        match &self.content {
            Content::Null => f.write_str("null"),
            Content::Fact(json) => f.write_str(json),
            Content::Text(text) => f.write_str(&json::quote(text)),
            Content::Object(fields) => {
                f.write_str("{")?;
                for (position, MarkedField { key, value }) in fields.iter().enumerate() {
                    write!(f, "{}{}:{value}", separator(position), json::quote(key))?;
                }
                f.write_str("}")
            }
            Content::List(rows) => {
                f.write_str("[")?;
                for (position, row) in rows.iter().enumerate() {
                    write!(f, "{}{}", separator(position), row.value)?;
                }
                f.write_str("]")
            }
        }
    }
}

/// The hash that fingerprints are made with.
#[inline(never)]
pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
