//! Reads the digits of a number without losing any.

use std::borrow::Cow;
use std::cmp::Ordering;

/// The value of a number: `0.digits` times ten to the power of `point`, with no zero at either end.
#[derive(PartialEq, Eq)]
pub(crate) struct Exact {
    sign: i8,
    point: i64,
    digits: String,
}

/// The digits before and after the point, and the exponent.
fn parts(text: &str) -> Option<[&str; 3]> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let power = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
    let valid =
        [whole, fraction, power].iter().all(|part| after_digits(part.as_bytes()).is_empty());
    (valid && whole.len() + fraction.len() > 0 && !power.is_empty())
        .then_some([whole, fraction, exponent])
}

impl Exact {
    pub(crate) fn of(text: &str) -> Option<Self> {
        let [whole, fraction, exponent] = parts(text)?;
        let all = format!("{whole}{fraction}");
        let digits = all.trim_matches('0').to_owned();
        if digits.is_empty() {
            return Some(Self { sign: 0, point: 0, digits });
        }
        let beyond = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let point = all.trim_start_matches('0').len() as i64 - fraction.len() as i64;
        let point = point + i64::from(exponent.parse().unwrap_or(beyond));
        Some(Self { sign: if text.starts_with('-') { -1 } else { 1 }, point, digits })
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.point, &self.digits).cmp(&(other.point, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { size.reverse() } else { size })
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(crate) const fn after_digits(mut bytes: &[u8]) -> &[u8] {
    while let [b'0'..=b'9', rest @ ..] = bytes {
        bytes = rest;
    }
    bytes
}

pub(crate) const fn after_fraction(bytes: &[u8]) -> &[u8] {
    if let [b'.', b'0'..=b'9', rest @ ..] = bytes { after_digits(rest) } else { bytes }
}

/// Whether `text` is a number as JSON writes it.
pub(crate) fn is_json(text: &str) -> bool {
    let rest = match text.strip_prefix('-').unwrap_or(text).as_bytes() {
        [b'0', rest @ ..] => rest,
        [b'1'..=b'9', rest @ ..] => after_digits(rest),
        _ => return false,
    };
    match after_fraction(rest) {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', rest @ ..]
        | [b'e' | b'E', b'0'..=b'9', rest @ ..] => after_digits(rest).is_empty(),
        rest => rest.is_empty(),
    }
}

pub(crate) fn has_leading_zero(text: &str) -> bool {
    matches!(text.trim_start_matches(['-', '+']).as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// `text` as a JSON number, if it is one or a loose form with one reading: `+1`, `.5`, `5.`, `1_000`, `07`.
pub(crate) fn to_json(text: &str) -> Option<Cow<'_, str>> {
    if is_json(text) {
        return Some(Cow::Borrowed(text));
    }
    let between_digits = |pair: &[u8]| !pair.contains(&b'_') || pair.iter().any(u8::is_ascii_digit);
    if !text.as_bytes().windows(2).all(between_digits) || text.trim_matches('_') != text {
        return None;
    }
    let joined = text.replace('_', "");
    let [whole, fraction, exponent] = parts(&joined)?;
    let significant = whole.trim_start_matches('0');
    let maybe_octal = has_leading_zero(whole) && significant.len() > 1 && !joined.contains('.');
    let mut json = format!("{}{significant:0>1}", if text.starts_with('-') { "-" } else { "" });
    json.extend([".", fraction].into_iter().filter(|_| !fraction.is_empty()));
    json.extend(["e", exponent].into_iter().filter(|_| exponent != "0"));
    (!maybe_octal).then_some(Cow::Owned(json))
}

/// The plain digits of a JSON number that is exactly whole, such as `12`, `12.0` or `1.2e1`.
pub(crate) fn whole(json: &str) -> Option<Cow<'_, str>> {
    if !json.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) && json != "-0" {
        return Some(Cow::Borrowed(json));
    }
    let Exact { sign, point, digits } = Exact::of(json)?;
    // Forty zeros are too many for any integer already.
    let zeros = "0".repeat(usize::try_from(point - digits.len() as i64).ok()?.min(40));
    Some(format!("{}{digits:0>1}{zeros}", if sign < 0 { "-" } else { "" }).into())
}
