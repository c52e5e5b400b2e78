//! Words that stand in the input, and where. Both sides are folded and then matched exactly: a
//! match by edit distance would accept a changed digit and an added "not".

mod edges;
mod fold;
mod source;

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, de};

#[cfg(feature = "documents")]
pub(crate) use edges::{inside_number, inside_word};
pub(crate) use source::{Source, SourceCoverage};

use crate::Schema;
use crate::schema::format::Format;
use crate::schema::shape::{Shape, Syntax, field};

/// Words of the input. The model writes a string, and is asked again if the input does not have it.
///
/// White space, letter case, compatibility forms and the kinds of quotes and dashes may differ. A
/// quote may not begin or end inside a word or a number. It proves that the words are there, and
/// not that they answer the question.
///
/// It serialises as `text`, `span` and `occurrences`, and reads that back, or a plain string.
///
/// ```
/// let quote: deepseek_typed::Quote =
///     deepseek_typed::parse_against(r#"{"value": "acme ltd"}"#, "Sold by ACME\nLtd.")?;
/// assert_eq!((quote.text(), quote.span()), ("ACME\nLtd", Some(8..16)));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Quote {
    span: Option<(usize, usize)>,
    text: String,
    occurrences: usize,
}

impl Quote {
    /// The input's own characters. With no input, or with images, it may be the model's copy.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it stands in the input, in bytes. `None` with no input, with images, and in a chat.
    #[must_use]
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.map(|(start, end)| start..end)
    }

    /// How often the input has these words. Over 1, the span is one of several; 0 means unchecked.
    #[must_use]
    pub fn occurrences(&self) -> usize {
        self.occurrences
    }
}

/// Each quote of a value, with its path.
pub(crate) type Quotes = Vec<(String, Quote)>;

/// A value, and the words of the input that it comes from. The model writes the quote first.
///
/// Constraints on the field apply to `value`, and `verbatim` says that it must stand in `quote`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cited<T> {
    /// The evidence.
    pub quote: Quote,
    /// What the model made of it.
    pub value: T,
}

impl Schema for Quote {
    const __SHAPE: &'static Shape =
        &Shape::String(Some(&Syntax { format: Format::Quote, read: |text| Ok(text.into()) }));
}

impl<T: Schema> Schema for Cited<T> {
    const __SHAPE: &'static Shape = &Shape::Object(&[
        field("quote", "", Quote::__SHAPE),
        field("value", "", T::__SHAPE).inherits_rules(),
    ]);
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl AsRef<str> for Quote {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Serialize for Quote {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Quote {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(AnyForm),
            false => Self::deserialize(deserializer),
        }
    }
}

struct AnyForm;

impl<'de> de::Visitor<'de> for AnyForm {
    type Value = Quote;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, or a stored quote")
    }

    fn visit_str<E>(self, text: &str) -> Result<Quote, E> {
        Ok(Quote { text: text.to_owned(), ..Quote::default() })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, stored: A) -> Result<Quote, A::Error> {
        Quote::deserialize(de::value::MapAccessDeserializer::new(stored))
    }

    // What a `Node::Quote` gives.
    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Quote, E> {
        serde_json::from_slice(bytes.get(1..).unwrap_or_default()).map_err(E::custom)
    }
}
