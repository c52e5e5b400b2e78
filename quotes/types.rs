//! The public types [`Quote`] and [`Cited`], with their schemas and their stored form.

use std::fmt;
use std::ops::Range;

use deepseek_typed_runtime::{
    Format, Partial, QuoteRecord, Schema, Shape, Subtree, Syntax, field, so_far, whole,
};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::text_search::new_search;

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
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Quote(pub(crate) QuoteRecord);

/// Each quote of a value, with the text of its path, as users get them.
pub type Quotes = Vec<(String, Quote)>;

#[doc(hidden)]
impl From<QuoteRecord> for Quote {
    fn from(record: QuoteRecord) -> Self {
        Self(record)
    }
}

impl Quote {
    /// The input's own characters. With no input, or with images, it may be the model's copy.
    ///
    /// Where another column or a page's footer interrupts the words, a line break stands for that.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Where it stands in the input, in bytes. `None` with no input, with images, and in a chat.
    ///
    /// It runs from the first character to the last, so it includes what interrupts them.
    #[must_use]
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span()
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
        self.0.occurrences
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
    const __SHAPE: &'static Shape = &Shape::String(Some(&Syntax {
        format: Format::Quote,
        read: |text| Ok(text.into()),
        search: Some(new_search),
        reads_bytes: None,
    }));
}

impl<T: Schema> Schema for Cited<T> {
    const __SHAPE: &'static Shape = &Shape::Object(&[
        field("quote", "", Quote::__SHAPE),
        field("value", "", T::__SHAPE).inherits_rules(),
    ]);
}

impl Partial for Quote {
    type Begun = Self;
    type SoFar = Option<Self>;

    // Inline, so that only a program that streams quotes compiles the deserializer for them.
    #[inline]
    fn __begun(value: Subtree<'_>) -> Option<Self> {
        whole(value)
    }
}

/// It begins with its quote, and its value may follow.
impl<T: Partial> Partial for Cited<T> {
    type Begun = Cited<T::SoFar>;
    type SoFar = Option<Self::Begun>;

    fn __begun(cited: Subtree<'_>) -> Option<Self::Begun> {
        let quote = whole(cited.get("quote")?)?;
        let value = so_far::<T>(cited.get("value"));
        Some(Cited { quote, value })
    }
}

impl fmt::Debug for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quote")
            .field("span", &self.span().map(|span| (span.start, span.end)))
            .field("text", &self.text())
            .field("occurrences", &self.occurrences())
            .finish()
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.text)
    }
}

impl AsRef<str> for Quote {
    fn as_ref(&self) -> &str {
        &self.0.text
    }
}

impl<'de> Deserialize<'de> for Quote {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A binary format cannot say which form comes next, and only ever holds the stored one.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(AnyForm)
        } else {
            QuoteRecord::deserialize(deserializer).map(Quote)
        }
    }
}

/// Reads a quote in any of its forms.
struct AnyForm;

impl<'de> de::Visitor<'de> for AnyForm {
    type Value = Quote;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, or a stored quote")
    }

    fn visit_str<E>(self, text: &str) -> Result<Quote, E> {
        Ok(Quote(QuoteRecord::unchecked(text)))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Quote, A::Error> {
        QuoteRecord::deserialize(de::value::MapAccessDeserializer::new(fields)).map(Quote)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, fields: A) -> Result<Quote, A::Error> {
        QuoteRecord::deserialize(de::value::SeqAccessDeserializer::new(fields)).map(Quote)
    }

    /// The decoder hands over a placed quote as bytes, which no JSON reply can forge: one byte that
    /// keeps them from reading as a string, and then the stored form.
    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Quote, E> {
        let stored = bytes.get(1..).unwrap_or_default();
        serde_json::from_slice(stored).map_err(E::custom)
    }
}
