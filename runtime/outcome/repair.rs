//! The kinds of damage that the decoder repairs, and a cheap set of them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Declares [`Repair`] from one table, so that a variant, its documentation and its `Display` text
/// cannot drift apart. Each description completes the sentence "The reply had ...".
macro_rules! declare_repairs {
    ($($name:ident: $description:literal,)*) => {
        /// A kind of damage that has exactly one reading, and was repaired without asking again.
        ///
        /// [`Attempt::repairs`](struct.Attempt.html#structfield.repairs) lists those that a reply needed.
        ///
        /// ```
        /// use deepseek_typed::{Repair, Session};
        ///
        /// let mut session = Session::<u8>::builder().start("a dozen")?;
        /// session.request()?;
        /// let done = session.receive_text(r#"{"value": 12,}"#)?.expect("the reply is valid");
        ///
        /// assert_eq!(done.attempts[0].repairs, [Repair::TrailingComma]);
        /// assert_eq!(Repair::TrailingComma.to_string(), "a trailing comma");
        /// # Ok::<(), deepseek_typed::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Repair {
            $(#[doc = concat!("The reply had ", $description, ".")] $name,)*
        }

        impl Repair {
            const ALL: &[Self] = &[$(Self::$name,)*];

            fn description(self) -> &'static str {
                match self {
                    $(Self::$name => $description,)*
                }
            }
        }
    };
}

declare_repairs! {
    Fence: "a code fence or a tag around the value",
    Prose: "text around the value",
    Think: "a block of reasoning in its content",
    InReasoning: "the answer in its reasoning field",
    InContent: "the answer in its content, not in a call",
    LeakedCall: "a call written as text",
    Wrapper: "a wrapper too many or too few",
    DoubleEncoded: "JSON inside a string",
    Stringified: "a number, a boolean or null as a string",
    Unquoted: "digits or a variant's name without quotes",
    LoneItem: "one item without its list",
    Case: "a name in another letter case",
    OtherVariant: "an unknown name, for the `other` variant",
    Repeated: "the same value more than once",
    TrailingComma: "a trailing comma",
    Comment: "a comment",
    UnquotedKey: "a key without both quotes",
    Quotes: "single or curly quotes",
    PythonLiteral: "`True`, `False` or `None`",
    ControlCharacter: "a raw control character in a string",
    SurplusCloser: "a closing bracket too many",
    FullWidth: "full-width punctuation or white space",
    InnerQuote: "an unescaped quote in a string",
    LooseNumber: "a number in a loose form",
    MissingComma: "a comma missing at a line break",
    MapAsObject: "a map as a plain object, not as a list of entries",
    FormatEcho: "a copy of the request's response format",
    Escapes: "a backslash too many or too few in a string",
    EmptyString: "an empty string in place of null",
    LooseDate: "a date or a time in a loose form",
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.description())
    }
}

/// A set of [`Repair`]s, with one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Repairs {
    bits: u32,
}

const _: () = assert!(Repair::ALL.len() <= u32::BITS as usize, "each repair needs a bit");

impl Repairs {
    /// The set that holds `repair` alone.
    pub(crate) fn of(repair: Repair) -> Self {
        Self { bits: 1 << repair as u32 }
    }

    /// Adds `repair` to the set.
    pub fn add(&mut self, repair: Repair) {
        self.join(Self::of(repair));
    }

    /// Adds every repair in `other`.
    pub fn join(&mut self, other: Self) {
        self.bits |= other.bits;
    }

    /// Whether `repair` is in the set.
    pub fn has(self, repair: Repair) -> bool {
        self.bits & Self::of(repair).bits != 0
    }

    /// Whether nothing was repaired.
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// The repairs in the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = Repair> {
        Repair::ALL.iter().copied().filter(move |repair| self.has(*repair))
    }
}
