//! The formats of strings: what the model is told about each, and which strings have it.
//!
//! A format comes from `#[deepseek(format = "..")]`, or from a type that is parsed from a string.

use std::borrow::Cow;

use super::{grammar, loose_date};
use crate::json::number;
use crate::source::{Literal, NewSearch};

/// What stands for free text in an example. The decoder rejects an answer that echoes it.
pub const PLACEHOLDER: &str = "<string>";

/// The syntax of a type that is parsed from a string, such as a date.
pub struct Syntax {
    /// The format that the model is asked for.
    pub format: Format,
    /// Checks a string from the model.
    pub read: fn(&str) -> Reading<'_>,
    /// The search of the input text, if the string is a quote.
    pub search: Option<NewSearch>,
    /// Whether the type reads a string that it is given as bytes. Without this, it is taken to.
    pub reads_bytes: Option<fn(&str) -> bool>,
}

/// The string as the type's `Deserialize` wants it.
pub type Reading<'a> = Result<Cow<'a, str>, ReadError>;

/// Why a string is no value of a type.
pub enum ReadError {
    /// It does not have the format, and the type would not read it either.
    WrongFormat,
    /// The type rejects it, with this message.
    Rejected(String),
    /// The type would read it, by a guess or with a loss. Chrono takes `05-03-24` for the year 5.
    Misread(Option<String>),
}

impl ReadError {
    /// What there is to say beside the name of the format.
    pub(crate) fn reason(&self) -> Option<&str> {
        match self {
            Self::WrongFormat => None,
            Self::Rejected(reason) => Some(reason),
            Self::Misread(reason) => reason.as_deref(),
        }
    }
}

/// A kind of string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `name@example.com`
    Email,
    /// `example.com`
    Hostname,
    /// `192.0.2.1`
    Ipv4,
    /// `2001:db8::1`
    Ipv6,
    /// A UUID with hyphens.
    Uuid,
    /// An absolute URL.
    Uri,
    /// `2000-01-31`
    Date,
    /// `13:30:00`, with an optional fraction.
    Time,
    /// A date and time with an offset.
    DateTime,
    /// A date and time without an offset.
    LocalDateTime,
    /// A date and time with an offset and a time zone.
    ZonedDateTime,
    /// An IP address of either version.
    Ip,
    /// An IP address of either version, and a port.
    Socket,
    /// `192.0.2.1:80`
    SocketV4,
    /// `[2001:db8::1]:80`
    SocketV6,
    /// One character.
    Char,
    /// A decimal number that must not be rounded.
    Decimal,
    /// A passage of the input. Only the decoder, which has the input, can check it.
    Quote,
    /// JSON text, for `json_string`. Only the decoder can check it, as const code has no parser.
    Json,
}

impl Format {
    const ALL: [Self; 19] = [
        Self::Email,
        Self::Hostname,
        Self::Ipv4,
        Self::Ipv6,
        Self::Uuid,
        Self::Uri,
        Self::Date,
        Self::Time,
        Self::DateTime,
        Self::LocalDateTime,
        Self::ZonedDateTime,
        Self::Ip,
        Self::Socket,
        Self::SocketV4,
        Self::SocketV6,
        Self::Char,
        Self::Decimal,
        Self::Quote,
        Self::Json,
    ];

    /// The value of JSON Schema's `format`, for the five formats that DeepSeek accepts there.
    pub(crate) const fn keyword(self) -> Option<&'static str> {
        match self {
            Self::Email => Some("email"),
            Self::Hostname => Some("hostname"),
            Self::Ipv4 => Some("ipv4"),
            Self::Ipv6 => Some("ipv6"),
            Self::Uuid => Some("uuid"),
            _ => None,
        }
    }

    /// How `verbatim` compares a string of this format with the input.
    pub(crate) const fn literal(self) -> Literal {
        match self {
            Self::Decimal => Literal::Number,
            Self::Date | Self::DateTime | Self::LocalDateTime | Self::ZonedDateTime => {
                Literal::Date
            }
            _ => Literal::Words,
        }
    }

    /// The format in words, for a description or a correction.
    pub(crate) const fn words(self) -> &'static str {
        match self {
            Self::Email => "an email address",
            Self::Hostname => "a hostname",
            Self::Ipv4 => "an IPv4 address",
            Self::Ipv6 => "an IPv6 address",
            Self::Uuid => "a UUID",
            Self::Uri => "an absolute URL",
            Self::Date => "a date, YYYY-MM-DD",
            Self::Time => "a time, HH:MM:SS",
            Self::DateTime => "an RFC 3339 date and time with offset",
            Self::LocalDateTime => "a date and time, YYYY-MM-DDTHH:MM:SS",
            Self::ZonedDateTime => "a date and time with offset and [zone]",
            Self::Ip => "an IP address",
            Self::Socket => "an IP address and port, IPv4:port or [IPv6]:port",
            Self::SocketV4 => "an IPv4 address and port, IPv4:port",
            Self::SocketV6 => "an IPv6 address and port, [IPv6]:port",
            Self::Char => "one character",
            Self::Decimal => "a decimal number: any minus sign, digits and a point, no grouping",
            Self::Quote => "copied verbatim from the text",
            Self::Json => "JSON encoded as a string",
        }
    }

    /// The string that an example shows for this format. It is ASCII and needs no escapes.
    pub(crate) const fn sample(self) -> &'static str {
        match self {
            Self::Email => "name@example.com",
            Self::Hostname => "example.com",
            Self::Ipv4 | Self::Ip => "192.0.2.1",
            Self::Ipv6 => "2001:db8::1",
            Self::Uuid => "00000000-0000-4000-8000-000000000000",
            Self::Uri => "https://example.com/",
            Self::Date => "2000-01-31",
            Self::Time => "13:30:00",
            Self::DateTime => "2000-01-31T13:30:00Z",
            Self::LocalDateTime => "2000-01-31T13:30:00",
            Self::ZonedDateTime => "2000-01-31T13:30:00+00:00[UTC]",
            Self::Socket | Self::SocketV4 => "192.0.2.1:80",
            Self::SocketV6 => "[2001:db8::1]:80",
            Self::Char => "x",
            Self::Decimal => "1.5",
            Self::Quote => PLACEHOLDER,
            Self::Json => "{}",
        }
    }

    /// Whether `text` is the made-up value that an example shows for some format.
    pub fn is_sample(text: &str) -> bool {
        // The placeholder and the empty object state no fact.
        let is_empty = text == PLACEHOLDER || text == Self::Json.sample();
        !is_empty && Self::ALL.iter().any(|format| format.sample() == text)
    }

    /// [`accepts`](Self::accepts), in the form of a [`Syntax::read`].
    pub(crate) fn read(self, text: &str) -> Reading<'_> {
        if self.accepts(text) { Ok(Cow::Borrowed(text)) } else { Err(ReadError::WrongFormat) }
    }

    /// `text` in the usual form of this format, if it is in a loose one that has one reading.
    pub(crate) fn respell(self, text: &str) -> Option<String> {
        let usual = match self {
            Self::Date if !loose_date::is_padded_date(text) => loose_date::date(text),
            Self::Time if !loose_date::is_padded_time(text) => loose_date::time(text),
            Self::DateTime | Self::LocalDateTime | Self::ZonedDateTime
                if !loose_date::is_padded_date_time(text) =>
            {
                loose_date::date_time(text)
            }
            Self::Decimal => number::without_exponent(text),
            _ => None,
        };
        usual.filter(|usual| self.accepts(usual))
    }

    /// Whether `text` has this format. It is const so that the compiler can check an `example`.
    pub const fn accepts(self, text: &str) -> bool {
        let bytes = text.as_bytes();
        match self {
            Self::Email => grammar::is_email(bytes),
            Self::Hostname => grammar::is_hostname(bytes),
            Self::Ipv4 => grammar::is_ipv4(bytes),
            Self::Ipv6 => grammar::is_ipv6(bytes),
            Self::Uuid => grammar::is_uuid(bytes),
            Self::Uri => grammar::is_uri(bytes),
            Self::Date => matches!(grammar::after_date(bytes), Some([])),
            Self::Time => matches!(grammar::after_time(bytes), Some([])),
            Self::DateTime => matches!(grammar::after_offset_date_time(bytes), Some([])),
            Self::LocalDateTime => matches!(grammar::after_date_time(bytes), Some([])),
            Self::ZonedDateTime => {
                matches!(grammar::after_offset_date_time(bytes), Some([b'[', _, .., b']']))
            }
            Self::Ip => grammar::is_ipv4(bytes) || grammar::is_ipv6(bytes),
            Self::Socket => grammar::is_socket_v4(bytes) || grammar::is_socket_v6(bytes),
            Self::SocketV4 => grammar::is_socket_v4(bytes),
            Self::SocketV6 => grammar::is_socket_v6(bytes),
            Self::Char => !text.is_empty() && text.ceil_char_boundary(1) == text.len(),
            Self::Decimal => grammar::is_decimal(bytes),
            Self::Quote | Self::Json => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_accepts_its_own_sample() {
        let rejected: Vec<_> = Format::ALL
            .iter()
            .filter(|format| !format.accepts(format.sample()))
            .map(|format| format.words())
            .collect();
        assert!(rejected.is_empty(), "{rejected:?}");
    }
}
