//! The [`Checked`] enum, and its place in a schema.

use serde::de::DeserializeOwned;

use super::invalid::InvalidPart;
use crate::schema::Schema;
use crate::schema::hook::probe;
use crate::schema::hook::{Inside, Validated};
use crate::schema::shape::Shape;

/// A part of a value that may be invalid without costing the rest: a list item, or one field.
///
/// The model sees the schema of `T`, unchanged. A part that fails validation is first asked for
/// again. Only when the attempts run out does it become [`Invalid`](Self::Invalid), and you get the
/// value with all its good parts. [`parse`](fn.parse.html) cannot ask again, so there a bad part is
/// `Invalid` at once.
///
/// ```
/// use deepseek_typed::{Checked, JsonOutput, Schema};
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct Invoice {
///     lines: Vec<Checked<Line>>,
/// }
///
/// #[derive(Debug, PartialEq, serde::Deserialize, Schema)]
/// struct Line {
///     quantity: u32,
/// }
///
/// let reply = r#"{"lines": [{"quantity": 4}, {"quantity": "a few"}]}"#;
/// let invoice: Invoice = deepseek_typed::parse(reply)?;
///
/// assert_eq!(invoice.lines[0], Checked::Valid(Line { quantity: 4 }));
/// let Checked::Invalid(part) = &invoice.lines[1] else { panic!("the line is invalid") };
/// assert_eq!(part.json(), r#"{"quantity":"a few"}"#);
/// assert_eq!(part.problems()[0].path, "lines[1].quantity");
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
///
/// # What is still rejected whole
///
/// - A reply that is cut off or unreadable.
/// - A reply with a problem outside every `Checked`, or with over 10,000 problems.
/// - A value that fails one of your own `check`s. They see the invalid parts as `Invalid`.
/// - The arguments of a tool, and a typed answer in a chat. There the model is always asked again.
///
/// # Stored form
///
/// A valid part serialises as `T` does. An invalid one serialises as
/// `{"$invalid": {"json": "..", "problems": [..]}}`. Both read back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Checked<T> {
    /// The part passed every check.
    Valid(T),
    /// It did not, and this is what the model wrote.
    Invalid(InvalidPart),
}

impl<T> Checked<T> {
    /// The value, if it is valid.
    #[must_use]
    pub fn valid(&self) -> Option<&T> {
        match self {
            Self::Valid(value) => Some(value),
            Self::Invalid(_) => None,
        }
    }

    /// What the model wrote, if it is invalid.
    #[must_use]
    pub fn invalid(&self) -> Option<&InvalidPart> {
        match self {
            Self::Valid(_) => None,
            Self::Invalid(part) => Some(part),
        }
    }

    /// The value, or the invalid part as the error.
    ///
    /// ```
    /// use deepseek_typed::Checked;
    ///
    /// let counts: Vec<Checked<u32>> = deepseek_typed::parse(r#"{"items": [4, 2.5, 7]}"#)?;
    /// let good: Vec<u32> = counts.into_iter().flat_map(Checked::into_result).collect();
    /// assert_eq!(good, [4, 7]);
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the part is invalid.
    pub fn into_result(self) -> Result<T, InvalidPart> {
        match self {
            Self::Valid(value) => Ok(value),
            Self::Invalid(part) => Err(part),
        }
    }
}

impl<T> From<T> for Checked<T> {
    fn from(value: T) -> Self {
        Self::Valid(value)
    }
}

/// This serves `#[serde(default)]`, for a field that the model left empty. A bad part never becomes
/// the default.
impl<T: Default> Default for Checked<T> {
    fn default() -> Self {
        Self::Valid(T::default())
    }
}

/// Lets the `validate` of a field take what is inside. An invalid part has nothing to validate.
#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<Part: ?Sized, Route, T: Validated<Part, Route>> Validated<Part, Inside<Route>> for Checked<T> {
    fn part(&self) -> Option<&Part> {
        self.valid()?.part()
    }
}

impl<T: Schema + DeserializeOwned> Schema for Checked<T> {
    const __SHAPE: &'static Shape =
        &Shape::Checked { inner: T::__SHAPE, probe: |value| probe::<T>(value).map(drop) };
    const __ID: u64 = T::__ID;
}
