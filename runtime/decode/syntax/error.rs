//! Why a text could not be parsed.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::decode) enum SyntaxError {
    /// The text ends inside the value.
    CutOff,
    /// Lists and objects nest past the limit.
    TooDeep,
    Expected(Expected),
}

/// What should have come where the parser stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::decode) enum Expected {
    Value,
    Number,
    Key,
    Colon,
    CommaOrBrace,
    CommaOrBracket,
    ClosingBrace,
    End,
    NoComment,
    EscapedQuote,
    DoubledBackslash,
    UnicodeEscape,
}

impl Expected {
    /// The words that follow "expected" in a message.
    pub(in crate::decode) fn words(self) -> &'static str {
        match self {
            Self::Value => "a value",
            Self::Number => "a number",
            Self::Key => "a key in quotes and `:`",
            Self::Colon => "`:` after the key",
            Self::CommaOrBrace => "`,` or `}`",
            Self::CommaOrBracket => "`,` or `]`",
            Self::ClosingBrace => "`}`",
            Self::End => "the end of the value",
            Self::NoComment => "no comment, and all of the data",
            Self::EscapedQuote => "quotes inside a string to be escaped",
            Self::DoubledBackslash => "a backslash inside a string to be doubled",
            Self::UnicodeEscape => "a valid `\\u` escape",
        }
    }
}

impl From<Expected> for SyntaxError {
    fn from(expected: Expected) -> Self {
        Self::Expected(expected)
    }
}
