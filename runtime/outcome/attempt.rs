//! The record of one answer from the model.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use super::usage::Usage;

/// One answer from the model, and what was made of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The reply as received: the arguments of its calls, one to a line, or else its content.
    pub raw: String,
    /// The model's reasoning, if it gave any.
    pub reasoning: Option<String>,
    /// Why the model stopped.
    pub finish_reason: FinishReason,
    /// Each kind of damage that was mended.
    pub repairs: Vec<Repair>,
    /// Why the answer was refused; empty if it was accepted.
    pub problems: Vec<Problem>,
    /// The tokens of this request.
    pub usage: Usage,
    /// The model that the server says answered, or else the one that was asked for.
    pub model: String,
    /// From sending the request that was answered to the end of its reply.
    pub latency: Duration,
    /// How often the request was sent before that.
    pub resends: u32,
    /// The server's id of the request.
    pub trace_id: Option<String>,
    /// Whether the reply came from the client's `cache` or `replay`. Its `usage` was paid earlier.
    pub cached: bool,
}

/// Why the model stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FinishReason {
    /// It had finished.
    #[default]
    Stop,
    /// It had finished, with calls.
    ToolCalls,
    /// It reached `max_tokens`.
    Length,
    /// The service's filter stopped it.
    ContentFilter,
    /// The service gave up, with this reason, such as `insufficient_system_resource` or `aborted`.
    Interrupted(String),
    /// A reason that this crate does not know, and treats as `Stop`.
    Other(String),
}

macro_rules! repairs {
    ($($name:ident: $what:literal,)*) => {
        /// A kind of damage that has exactly one reading, and was mended without asking again.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Repair {
            $(#[doc = concat!("The reply had ", $what, ".")] $name,)*
        }

        impl Repair {
            const ALL: &[(Self, &str)] = &[$((Self::$name, $what),)*];
        }
    };
}

repairs! {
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
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}

/// A set of [`Repair`]s.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Repairs(u32);

impl Repairs {
    pub(crate) fn of(repair: Repair) -> Self {
        Self(1 << repair as u32)
    }

    pub(crate) fn add(&mut self, repair: Repair) {
        self.join(Self::of(repair));
    }

    pub(crate) fn join(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(crate) fn has(self, repair: Repair) -> bool {
        self.0 & 1 << repair as u32 != 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Repair> {
        Repair::ALL.iter().map(|(repair, _)| *repair).filter(move |repair| self.has(*repair))
    }
}
