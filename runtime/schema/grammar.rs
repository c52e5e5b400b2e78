//! The grammar of each string format, as const functions over bytes.
//!
//! An `is_*` function judges the whole input. An `after_*` function reads one thing from the start
//! of the input and returns what follows it, or `None` if the input does not start with that thing.

use super::const_eval::{count, each};
use crate::json::number::{after_digits, after_fraction};

/// The limit of RFC 5321 on the part of an address before the `@`.
const MAX_EMAIL_USER: usize = 64;
/// The limits of RFC 1035 on a domain name and on each of its labels.
const MAX_HOSTNAME: usize = 253;
const MAX_LABEL: usize = 63;

const IPV4_OCTETS: usize = 4;
const IPV6_GROUPS: usize = 8;
const IPV6_GROUP_DIGITS: usize = 4;

/// An address without quotes or comments.
pub(super) const fn is_email(bytes: &[u8]) -> bool {
    let (user, Some(host)) = split_once(bytes, b'@') else { return false };

    // Starting from a dot rejects an empty name, and one that begins with a dot.
    let mut previous = b'.';
    each!(byte in user => {
        let needs_quotes = matches!(
            *byte,
            b'(' | b')' | b'<' | b'>' | b'[' | b'\\' | b']' | b':' | b';' | b',' | b'"'
        );
        let repeats_dot = *byte == b'.' && previous == b'.';
        if !byte.is_ascii_graphic() || needs_quotes || repeats_dot {
            return false;
        }
        previous = *byte;
    });

    previous != b'.' && user.len() <= MAX_EMAIL_USER && is_hostname(host)
}

pub(super) const fn is_hostname(bytes: &[u8]) -> bool {
    let mut unread = Some(bytes);
    while let Some(labels) = unread {
        let (label, rest) = split_once(labels, b'.');
        if !is_label(label) {
            return false;
        }
        unread = rest;
    }
    bytes.len() <= MAX_HOSTNAME
}

const fn is_label(label: &[u8]) -> bool {
    if matches!(label, [] | [b'-', ..] | [.., b'-']) || label.len() > MAX_LABEL {
        return false;
    }
    each!(byte in label => {
        if !byte.is_ascii_alphanumeric() && *byte != b'-' {
            return false;
        }
    });
    true
}

pub(super) const fn is_ipv4(bytes: &[u8]) -> bool {
    let mut unread = Some(bytes);
    let mut octets = 0;
    while let Some(address) = unread {
        let (octet, rest) = split_once(address, b'.');
        if !is_octet(octet) {
            return false;
        }
        octets += 1;
        unread = rest;
    }
    octets == IPV4_OCTETS
}

/// A number from 0 to 255, with no leading zero.
const fn is_octet(digits: &[u8]) -> bool {
    matches!(
        digits,
        [b'0'..=b'9']
            | [b'1'..=b'9', b'0'..=b'9']
            | [b'1', b'0'..=b'9', b'0'..=b'9']
            | [b'2', b'0'..=b'4', b'0'..=b'9']
            | [b'2', b'5', b'0'..=b'5']
    )
}

/// Eight groups of hex digits. One `::` may stand for some of them, and an IPv4 address for the
/// last two.
pub(super) const fn is_ipv6(bytes: &[u8]) -> bool {
    let mut unread = bytes;
    let mut groups = 0;
    let mut has_gap = false;
    if let [b':', b':', rest @ ..] = unread {
        has_gap = true;
        unread = rest;
    }

    while !unread.is_empty() {
        let (group, after_colon) = split_once(unread, b':');
        if after_colon.is_none() && is_ipv4(group) {
            groups += 2;
            break;
        }
        if !is_ipv6_group(group) {
            return false;
        }
        groups += 1;

        match after_colon {
            None => break,
            Some([]) => return false,
            Some([b':', rest @ ..]) if !has_gap => {
                has_gap = true;
                unread = rest;
            }
            Some(rest) => unread = rest,
        }
    }

    if has_gap { groups < IPV6_GROUPS } else { groups == IPV6_GROUPS }
}

const fn is_ipv6_group(group: &[u8]) -> bool {
    if group.is_empty() || group.len() > IPV6_GROUP_DIGITS {
        return false;
    }
    each!(byte in group => {
        if !byte.is_ascii_hexdigit() {
            return false;
        }
    });
    true
}

pub(super) const fn is_socket_v4(bytes: &[u8]) -> bool {
    let (address, Some(port @ [_, ..])) = split_once(bytes, b':') else { return false };
    is_ipv4(address) && is_port(port)
}

/// The address may have the number of a zone, as in `[fe80::1%2]:80`.
pub(super) const fn is_socket_v6(bytes: &[u8]) -> bool {
    let ([b'[', inside @ ..], Some([b':', port @ ..])) = split_once(bytes, b']') else {
        return false;
    };
    let (address, zone) = split_once(inside, b'%');
    if let Some(zone) = zone
        && (zone.is_empty() || !after_digits(zone).is_empty())
    {
        return false;
    }
    is_ipv6(address) && !port.is_empty() && is_port(port)
}

pub(super) const fn is_uuid(bytes: &[u8]) -> bool {
    matches!(after_template(bytes, b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), Some([]))
}

/// An absolute URL. Characters outside ASCII are allowed, as in an address bar.
pub(super) const fn is_uri(bytes: &[u8]) -> bool {
    let (scheme, Some(rest)) = split_once(bytes, b':') else { return false };
    if !is_scheme(scheme) || !has_only_uri_characters(rest) {
        return false;
    }

    // These schemes are followed by a number, as in `tel:112`.
    if matches!(scheme, b"tel" | b"sms" | b"geo") {
        return !rest.is_empty();
    }
    // After any other, a number alone is a port, and the "scheme" is a host: `localhost:8080/x`.
    if let [b'0'..=b'9', ..] = rest {
        return !matches!(after_digits(rest), [] | [b'/' | b'?' | b'#', ..]);
    }

    let is_web = scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https");
    match rest {
        [] | [b'/', b'/'] => false,
        [b'/', b'/', after_slashes @ ..] => {
            let Some(host) = host_of(before_path(after_slashes)) else { return false };
            !is_web || is_web_host(host)
        }
        _ => !is_web,
    }
}

/// The `user@host:port` that `bytes` start with.
const fn before_path(bytes: &[u8]) -> &[u8] {
    count!(index in 0, bytes.len() => {
        if matches!(bytes[index], b'/' | b'?' | b'#') {
            return bytes.split_at(index).0;
        }
    });
    bytes
}

/// The host in `user@host:port`, if that is well formed. The user and the port may be left out.
const fn host_of(authority: &[u8]) -> Option<&[u8]> {
    let host_and_port = match split_once(authority, b'@') {
        (_user, Some(rest)) => rest,
        (whole, None) => whole,
    };

    let host_len = if let [b'[', inside @ ..] = host_and_port {
        let (address, Some(_)) = split_once(inside, b']') else { return None };
        if !is_ipv6(address) {
            return None;
        }
        address.len() + "[]".len()
    } else {
        let (name, _) = split_once(host_and_port, b':');
        each!(byte in name => {
            if matches!(*byte, b'@' | b'[' | b']') {
                return None;
            }
        });
        name.len()
    };

    match host_and_port.split_at(host_len) {
        (host, []) => Some(host),
        (host, [b':', port @ ..]) if is_port(port) => Some(host),
        _ => None,
    }
}

/// A number up to 65535. RFC 3986 also allows an empty port.
const fn is_port(digits: &[u8]) -> bool {
    let mut port = 0;
    each!(digit in digits => {
        if !digit.is_ascii_digit() {
            return false;
        }
        port = port * 10 + (*digit - b'0') as u32;
        if port > u16::MAX as u32 {
            return false;
        }
    });
    true
}

/// An IP address, or a name that a browser could look up. Unlike in [`is_hostname`], a name may
/// have underscores, letters of any script, and a dot at its end.
const fn is_web_host(host: &[u8]) -> bool {
    let mut unread = match host {
        // `host_of` has checked the IPv6 address.
        [b'[', ..] => return true,
        [name @ .., b'.'] => name,
        name => name,
    };
    loop {
        let (label, rest) = split_once(unread, b'.');
        if label.is_empty() {
            return false;
        }
        each!(byte in label => {
            if !byte.is_ascii_alphanumeric() && !matches!(*byte, b'-' | b'_' | b'%' | 0x80..) {
                return false;
            }
        });
        match rest {
            Some(rest) => unread = rest,
            // No top-level domain is a number.
            None => return !after_digits(label).is_empty() || is_ipv4(host),
        }
    }
}

const fn is_scheme(scheme: &[u8]) -> bool {
    each!(byte in scheme => {
        if !byte.is_ascii_alphanumeric() && !matches!(*byte, b'+' | b'-' | b'.') {
            return false;
        }
    });
    matches!(scheme, [b'a'..=b'z' | b'A'..=b'Z', ..])
}

/// Whether nothing lacks its percent escape, every `%` starts one, and there is at most one `#`.
const fn has_only_uri_characters(bytes: &[u8]) -> bool {
    let mut unread = bytes;
    let mut in_fragment = false;
    while let [byte, rest @ ..] = unread {
        match *byte {
            b' ' | b'<' | b'>' | b'"' | b'{' | b'}' | b'|' | b'\\' | b'^' | b'`' => return false,
            b'%' if after_template(rest, b"xx").is_none() => return false,
            b'#' if in_fragment => return false,
            b'#' => in_fragment = true,
            other if other.is_ascii_control() => return false,
            _ => {}
        }
        unread = rest;
    }
    true
}

/// Digits, with an optional minus sign and an optional fraction.
pub(super) const fn is_decimal(bytes: &[u8]) -> bool {
    let unsigned = match bytes {
        [b'-', rest @ ..] => rest,
        _ => bytes,
    };
    matches!(unsigned, [b'0'..=b'9', ..]) && after_fraction(after_digits(unsigned)).is_empty()
}

/// `YYYY-MM-DD`, for a day that exists.
pub(super) const fn after_date(bytes: &[u8]) -> Option<&[u8]> {
    let Some(rest) = after_template(bytes, b"9999-99-99") else { return None };
    let year = two_digits(bytes, 0) * 100 + two_digits(bytes, 2);
    let month = two_digits(bytes, 5);
    let day = two_digits(bytes, 8);
    if day >= 1 && day <= days_in_month(year, month) { Some(rest) } else { None }
}

/// A month that does not exist has no days.
const fn days_in_month(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
        4 | 6 | 9 | 11 => 30,
        2 if is_leap => 29,
        2 => 28,
        _ => 0,
    }
}

/// `HH:MM:SS`, with an optional fraction.
pub(super) const fn after_time(bytes: &[u8]) -> Option<&[u8]> {
    match after_hours_and_minutes(bytes) {
        Some([b':', b'0'..=b'5', b'0'..=b'9', rest @ ..]) => Some(after_fraction(rest)),
        _ => None,
    }
}

const fn after_hours_and_minutes(bytes: &[u8]) -> Option<&[u8]> {
    let Some(rest) = after_template(bytes, b"99:99") else { return None };
    let hours = two_digits(bytes, 0);
    let minutes = two_digits(bytes, 3);
    if hours < 24 && minutes < 60 { Some(rest) } else { None }
}

/// A date and a time, with `T` or a space between them.
pub(super) const fn after_date_time(bytes: &[u8]) -> Option<&[u8]> {
    match after_date(bytes) {
        Some([b'T' | b't' | b' ', rest @ ..]) => after_time(rest),
        _ => None,
    }
}

/// A date and a time, then `Z` or an offset such as `+01:00`.
pub(super) const fn after_offset_date_time(bytes: &[u8]) -> Option<&[u8]> {
    match after_date_time(bytes) {
        Some([b'Z' | b'z', rest @ ..]) => Some(rest),
        Some([b'+' | b'-', rest @ ..]) => after_hours_and_minutes(rest),
        _ => None,
    }
}

/// Bytes of the form `template`, in which `9` is any digit and `x` is any hex digit.
const fn after_template<'a>(bytes: &'a [u8], template: &[u8]) -> Option<&'a [u8]> {
    let mut unread = bytes;
    each!(wanted in template => {
        let [byte, rest @ ..] = unread else { return None };
        let fits = match *wanted {
            b'9' => byte.is_ascii_digit(),
            b'x' => byte.is_ascii_hexdigit(),
            literal => *byte == literal,
        };
        if !fits {
            return None;
        }
        unread = rest;
    });
    Some(unread)
}

/// The number at `index`, where the caller has already found two digits.
const fn two_digits(bytes: &[u8], index: usize) -> u32 {
    let tens = (bytes[index] - b'0') as u32;
    let ones = (bytes[index + 1] - b'0') as u32;
    tens * 10 + ones
}

/// The part before the first `separator`, and the part after it if there is a separator.
const fn split_once(bytes: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    count!(index in 0, bytes.len() => {
        if bytes[index] == separator {
            let before = bytes.split_at(index).0;
            let after = bytes.split_at(index + 1).1;
            return (before, Some(after));
        }
    });
    (bytes, None)
}
