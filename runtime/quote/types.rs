//! The public types [`Quote`] and [`Cited`], with their schemas and their stored form.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::schema::Schema;
use crate::schema::format::Format;
use crate::schema::shape::{Shape, Syntax, field};

/// Words of the input, with their place in it.
///
/// The model writes a string, and is asked again if the input does not have it. White space, letter
/// case, Markdown's marks and the kinds of quotation marks and dashes may differ. A quote may not
/// begin or end inside a word or a number.
///
/// A quote proves that the words are there. It does not prove that they answer the question.
///
/// It serialises as `span`, `text` and `occurrences`. It reads that back, and also a plain string.
///
/// ```
/// use deepseek_typed::{Quote, parse_against};
///
/// let quote: Quote = parse_against(r#"{"value": "acme ltd"}"#, "Sold by ACME\nLtd.")?;
/// assert_eq!(quote.text(), "ACME\nLtd");
/// assert_eq!(quote.span(), Some(8..16));
///
/// assert!(parse_against::<Quote>(r#"{"value": "Acme Inc"}"#, "Sold by ACME\nLtd.").is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Quote {
    /// The start and the end. A `Range` has no order, and would be stored in another form.
    span: Option<(usize, usize)>,
    text: String,
    occurrences: usize,
}

/// Each quote of a value, with its path.
pub(crate) type Quotes = Vec<(String, Quote)>;

impl Quote {
    /// Words that the input has in `occurrences` places.
    pub(crate) fn found(text: &str, span: Option<Range<usize>>, occurrences: usize) -> Self {
        Self { span: span.map(|span| (span.start, span.end)), text: text.to_owned(), occurrences }
    }

    /// The model's own words, for when there is no complete input to check them against.
    pub(super) fn unchecked(text: &str) -> Self {
        Self::found(text, None, 0)
    }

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
    ///
    /// ```
    /// let quote: deepseek_typed::Quote =
    ///     deepseek_typed::parse_against(r#"{"value": "Oslo"}"#, "From Oslo to Oslo.")?;
    /// assert_eq!(quote.occurrences(), 2);
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    #[must_use]
    pub fn occurrences(&self) -> usize {
        self.occurrences
    }
}

/// A value, and the words of the input that it comes from. The model writes the quote first.
///
/// Constraints on the field apply to `value`, and `verbatim` says that it must stand in `quote`.
///
/// ```
/// use deepseek_typed::{Cited, parse_against};
///
/// let reply = r#"{"quote": "a dozen", "value": 12}"#;
/// let count: Cited<u32> = parse_against(reply, "Send a dozen hinges.")?;
/// assert_eq!(count.value, 12);
/// assert_eq!(count.quote.span(), Some(5..12));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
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

impl<'de> Deserialize<'de> for Quote {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A binary format cannot say which form comes next, and only ever holds the stored one.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(AnyForm)
        } else {
            StoredQuote::deserialize(deserializer)
        }
    }
}

/// Reads the fields that a [`Quote`] serialises.
#[derive(Deserialize)]
#[serde(remote = "Quote", rename = "Quote")]
struct StoredQuote {
    span: Option<(usize, usize)>,
    text: String,
    occurrences: usize,
}

/// Reads a quote in any of its forms.
struct AnyForm;

impl<'de> de::Visitor<'de> for AnyForm {
    type Value = Quote;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, or a stored quote")
    }

    fn visit_str<E>(self, text: &str) -> Result<Quote, E> {
        Ok(Quote::unchecked(text))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Quote, A::Error> {
        StoredQuote::deserialize(de::value::MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, fields: A) -> Result<Quote, A::Error> {
        StoredQuote::deserialize(de::value::SeqAccessDeserializer::new(fields))
    }

    /// The decoder hands over a placed quote as bytes, which no JSON reply can forge: one byte that
    /// keeps them from reading as a string, and then the stored form.
    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Quote, E> {
        let stored = bytes.get(1..).unwrap_or_default();
        serde_json::from_slice(stored).map_err(E::custom)
    }
}
