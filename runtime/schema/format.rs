//! String formats. The checks are const so that the compiler can hold an `example` to them.
#![allow(missing_docs, reason = "reachable only through the hidden module that derives use")]

use super::render::PLACEHOLDER;
use super::shape::{Reading, count, each};
use crate::json::number::{after_digits, after_fraction};

macro_rules! formats {
    ($($name:ident: $keyword:literal, $words:literal, $sample:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Format { $($name),* }

        const FORMATS: &[[&str; 3]] = &[$([$keyword, $words, $sample]),*];
    };
}

// The value of `format` for the five that DeepSeek accepts, what the model is told, and an example.
formats! {
    Email: "email", "an email address", "name@example.com";
    Hostname: "hostname", "a hostname", "example.com";
    Ipv4: "ipv4", "an IPv4 address", "192.0.2.1";
    Ipv6: "ipv6", "an IPv6 address", "2001:db8::1";
    Uuid: "uuid", "a UUID", "00000000-0000-4000-8000-000000000000";
    Uri: "", "an absolute URL", "https://example.com/";
    Date: "", "a date, YYYY-MM-DD", "2000-01-31";
    Time: "", "a time, HH:MM:SS", "13:30:00";
    DateTime: "", "an RFC 3339 date and time with offset", "2000-01-31T13:30:00Z";
    LocalDateTime: "", "a date and time, YYYY-MM-DDTHH:MM:SS", "2000-01-31T13:30:00";
    ZonedDateTime: "", "a date and time with offset and [zone]", "2000-01-31T13:30:00+00:00[UTC]";
    Ip: "", "an IP address", "192.0.2.1";
    Char: "", "one character", "x";
    Decimal: "", "a decimal number: any minus sign, digits and a point, no grouping", "1.5";
    Quote: "", "copied verbatim from the text", PLACEHOLDER;
}

impl Format {
    pub(crate) const fn keyword(self) -> &'static str {
        FORMATS[self as usize][0]
    }

    pub(crate) const fn words(self) -> &'static str {
        FORMATS[self as usize][1]
    }

    pub(crate) const fn sample(self) -> &'static str {
        FORMATS[self as usize][2]
    }

    /// Whether `EXAMPLE` makes up this text for some format.
    pub(crate) fn is_sample(text: &str) -> bool {
        text != PLACEHOLDER && FORMATS.iter().any(|[.., sample]| *sample == text)
    }

    pub(crate) fn read(self, text: &str) -> Reading<'_> {
        self.accepts(text).then_some(text.into()).ok_or(None)
    }

    pub(crate) const fn accepts(self, text: &str) -> bool {
        let bytes = text.as_bytes();
        match self {
            Self::Email => email(bytes),
            Self::Hostname => hostname(bytes),
            Self::Ipv4 => ipv4(bytes),
            Self::Ipv6 => ipv6(bytes),
            Self::Uuid => matches!(fixed(bytes, b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), Some([])),
            Self::Uri => uri(bytes),
            Self::Date => matches!(date(bytes), Some([])),
            Self::Time => matches!(time(bytes), Some([])),
            Self::DateTime => matches!(offset(date_time(bytes)), Some([])),
            Self::LocalDateTime => matches!(date_time(bytes), Some([])),
            Self::ZonedDateTime => matches!(offset(date_time(bytes)), Some([b'[', _, .., b']'])),
            Self::Ip => ipv4(bytes) || ipv6(bytes),
            Self::Char => !text.is_empty() && text.ceil_char_boundary(1) == text.len(),
            Self::Decimal => decimal(bytes),
            Self::Quote => true,
        }
    }
}

/// What follows a start of the form `model`, in which `9` is a digit and `x` a hex digit.
const fn fixed<'a>(mut bytes: &'a [u8], model: &[u8]) -> Option<&'a [u8]> {
    each!(wanted in model => match (*wanted, bytes) {
        (b'9', [b'0'..=b'9', rest @ ..]) => bytes = rest,
        (b'x', [byte, rest @ ..]) if byte.is_ascii_hexdigit() => bytes = rest,
        (b'-' | b':', [byte, rest @ ..]) if *byte == *wanted => bytes = rest,
        _ => return None,
    });
    Some(bytes)
}

/// The part before the first `separator`, and the part after it if there is one.
const fn split(bytes: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    count!(at in 0, bytes.len() => if bytes[at] == separator {
        return (bytes.split_at(at).0, Some(bytes.split_at(at + 1).1));
    });
    (bytes, None)
}

const fn two_digits(bytes: &[u8], at: usize) -> u32 {
    ((bytes[at] - b'0') * 10 + bytes[at + 1] - b'0') as u32
}

const fn email(bytes: &[u8]) -> bool {
    let (local, Some(host)) = split(bytes, b'@') else { return false };
    let mut previous = b'.';
    each!(byte in local => {
        let special = matches!(*byte, b'(' | b')' | b'<' | b'>' | b'['..=b']' | b':' | b';' | b',' | b'"');
        if !byte.is_ascii_graphic() || special || (*byte == b'.' && previous == b'.') {
            return false;
        }
        previous = *byte;
    });
    previous != b'.' && local.len() <= 64 && hostname(host)
}

const fn hostname(bytes: &[u8]) -> bool {
    let mut rest = Some(bytes);
    while let Some(labels) = rest {
        let (label, tail) = split(labels, b'.');
        if matches!(label, [] | [b'-', ..] | [.., b'-']) || label.len() > 63 {
            return false;
        }
        each!(byte in label => if !byte.is_ascii_alphanumeric() && *byte != b'-' { return false });
        rest = tail;
    }
    bytes.len() <= 253
}

const fn ipv4(bytes: &[u8]) -> bool {
    let (mut rest, mut octets) = (Some(bytes), 0);
    while let Some(parts) = rest {
        let (octet, tail) = split(parts, b'.');
        match octet {
            [b'0'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] | [b'1', b'0'..=b'9', b'0'..=b'9'] => {}
            [b'2', b'0'..=b'4', b'0'..=b'9'] | [b'2', b'5', b'0'..=b'5'] => {}
            _ => return false,
        }
        (rest, octets) = (tail, octets + 1);
    }
    octets == 4
}

const fn ipv6(mut bytes: &[u8]) -> bool {
    let (mut groups, mut elided) = (0, false);
    if let [b':', b':', rest @ ..] = bytes {
        (bytes, elided) = (rest, true);
    }
    while !bytes.is_empty() {
        let (group, tail) = split(bytes, b':');
        if tail.is_none() && ipv4(group) {
            groups += 2;
            break;
        }
        if group.is_empty() || group.len() > 4 {
            return false;
        }
        each!(byte in group => if !byte.is_ascii_hexdigit() { return false });
        groups += 1;
        (bytes, elided) = match tail {
            None => break,
            Some([]) => return false,
            Some([b':', rest @ ..]) if !elided => (rest, true),
            Some(rest) => (rest, elided),
        };
    }
    if elided { groups < 8 } else { groups == 8 }
}

const fn uri(bytes: &[u8]) -> bool {
    let (scheme @ [b'a'..=b'z' | b'A'..=b'Z', ..], Some(rest)) = split(bytes, b':') else {
        return false;
    };
    each!(byte in scheme => if !byte.is_ascii_alphanumeric() && !matches!(*byte, b'+' | b'-' | b'.') {
        return false;
    });
    let (mut tail, mut fragments) = (rest, 0);
    while let [byte, after @ ..] = tail {
        fragments += (*byte == b'#') as usize;
        let stray = byte.is_ascii_control() || split(b" <>\"{}|\\^`", *byte).1.is_some();
        if stray || fragments > 1 || (*byte == b'%' && fixed(after, b"xx").is_none()) {
            return false;
        }
        tail = after;
    }
    match (scheme, rest) {
        // Without `//`, digits are a port, and the scheme is a host: `localhost:8080/x`.
        (b"tel" | b"sms" | b"geo", _) => !rest.is_empty(),
        (_, [b'0'..=b'9', ..]) => !matches!(after_digits(rest), [] | [b'/' | b'?' | b'#', ..]),
        (b"http" | b"https", _) => {
            matches!(rest, [b'/', b'/', host, ..] if !matches!(*host, b'/' | b'?' | b'#' | b':'))
        }
        _ => !matches!(rest, [] | [b'/', b'/']),
    }
}

const fn date(bytes: &[u8]) -> Option<&[u8]> {
    let Some(rest) = fixed(bytes, b"9999-99-99") else { return None };
    let year = two_digits(bytes, 0) * 100 + two_digits(bytes, 2);
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let days = match two_digits(bytes, 5) {
        1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
        4 | 6 | 9 | 11 => 30,
        2 => 28 + leap as u32,
        _ => 0,
    };
    let day = two_digits(bytes, 8);
    if day >= 1 && day <= days { Some(rest) } else { None }
}

/// What follows `HH:MM`.
const fn clock(bytes: &[u8]) -> Option<&[u8]> {
    let Some(rest) = fixed(bytes, b"99:99") else { return None };
    if two_digits(bytes, 0) < 24 && two_digits(bytes, 3) < 60 { Some(rest) } else { None }
}

const fn time(bytes: &[u8]) -> Option<&[u8]> {
    let Some([b':', b'0'..=b'5', b'0'..=b'9', rest @ ..]) = clock(bytes) else { return None };
    Some(after_fraction(rest))
}

const fn date_time(bytes: &[u8]) -> Option<&[u8]> {
    if let Some([b'T' | b't' | b' ', rest @ ..]) = date(bytes) { time(rest) } else { None }
}

const fn offset(bytes: Option<&[u8]>) -> Option<&[u8]> {
    match bytes {
        Some([b'Z' | b'z', rest @ ..]) => Some(rest),
        Some([b'+' | b'-', rest @ ..]) => clock(rest),
        _ => None,
    }
}

const fn decimal(bytes: &[u8]) -> bool {
    let ([b'-', b'0'..=b'9', rest @ ..] | [b'0'..=b'9', rest @ ..]) = bytes else { return false };
    after_fraction(after_digits(rest)).is_empty()
}
