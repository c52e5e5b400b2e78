//! Reads the text of a number without rounding it.
//!
//! Text goes in, and text or an [`Exact`] comes out. Nothing passes through `f64`, which would
//! make `9007199254740993` equal to its neighbour and `3.0000000000000001` a whole number.

use std::borrow::Cow;
use std::cmp::Ordering;

/// The most zeros that [`whole`] writes out. `u128::MAX` has 39 digits, so a number with this many
/// fits no integer type, and `1e999999999` need not fill a gigabyte to be rejected.
const MAX_WRITTEN_ZEROS: usize = 40;

/// What the model is told about a [long integer](is_long_integer) that would become a float.
pub(crate) const LONG_INTEGER: &str =
    "a whole number of over 64 bits would be rounded; give its digits as a string";

/// The exact value of a decimal number, for comparing. `1.50`, `1.5` and `15e-1` are equal.
///
/// The value is `0.digits` times ten to the power of `point`. So 12.5 has the digits `125` and
/// the point 2, and 0.05 has the digits `5` and the point -1.
#[derive(Debug, PartialEq, Eq)]
pub struct Exact {
    sign: Sign,
    point: i64,
    /// No zero is at either end, so zero itself has no digits.
    digits: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Negative,
    Zero,
    Positive,
}

impl Exact {
    /// The value of `text`, which may be a JSON number or a form such as `+1`, `.5` or `007`.
    pub fn of(text: &str) -> Option<Self> {
        let parts = Parts::of(text)?;
        let all_digits = [parts.whole, parts.fraction].concat();
        let significant = all_digits.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { sign: Sign::Zero, point: 0, digits: String::new() });
        }

        let digits_before_point = significant.len() as i64 - parts.fraction.len() as i64;
        Some(Self {
            sign: if parts.negative { Sign::Negative } else { Sign::Positive },
            point: digits_before_point + i64::from(parts.clamped_exponent()),
            digits: significant.trim_end_matches('0').to_owned(),
        })
    }
}

impl Ord for Exact {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.sign != other.sign {
            return self.sign.cmp(&other.sign);
        }

        // With the same point, the digits compare as text does: 0.125 is less than 0.13.
        let by_magnitude = self.point.cmp(&other.point).then(self.digits.cmp(&other.digits));
        match self.sign {
            Sign::Negative => by_magnitude.reverse(),
            Sign::Zero | Sign::Positive => by_magnitude,
        }
    }
}

impl PartialOrd for Exact {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The text of a number, cut at its point and at its `e`.
struct Parts<'a> {
    negative: bool,
    /// The digits before the point. Either these or the fraction may be empty.
    whole: &'a str,
    fraction: &'a str,
    /// The exponent with its sign, or `0` if none is written.
    exponent: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let unsigned = without_sign(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let power = without_sign(exponent);

        if !all_digits(whole) || !all_digits(fraction) || !all_digits(power) {
            return None;
        }
        if (whole.is_empty() && fraction.is_empty()) || power.is_empty() {
            return None;
        }
        Some(Self { negative: text.starts_with('-'), whole, fraction, exponent })
    }

    /// The exponent, or the nearest `i32` if it has too many digits for one.
    fn clamped_exponent(&self) -> i32 {
        let nearest = if self.exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        self.exponent.parse().unwrap_or(nearest)
    }

    /// The same number as JSON writes it.
    fn to_json(&self) -> String {
        let mut json = String::new();
        if self.negative {
            json.push('-');
        }
        match self.whole.trim_start_matches('0') {
            "" => json.push('0'),
            whole => json.push_str(whole),
        }
        if !self.fraction.is_empty() {
            json.push('.');
            json.push_str(self.fraction);
        }
        if self.exponent != "0" {
            json.push('e');
            json.push_str(self.exponent);
        }
        json
    }
}

fn without_sign(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn all_digits(text: &str) -> bool {
    after_digits(text.as_bytes()).is_empty()
}

/// What follows the ASCII digits at the start of `bytes`.
pub(crate) const fn after_digits(mut bytes: &[u8]) -> &[u8] {
    while let [b'0'..=b'9', rest @ ..] = bytes {
        bytes = rest;
    }
    bytes
}

/// What follows a point and its digits, or all of `bytes` if they do not start with those.
pub(crate) const fn after_fraction(bytes: &[u8]) -> &[u8] {
    match bytes {
        [b'.', b'0'..=b'9', rest @ ..] => after_digits(rest),
        _ => bytes,
    }
}

/// What follows an exponent such as `e-3`, or all of `bytes` if they do not start with one.
fn after_exponent(bytes: &[u8]) -> &[u8] {
    match bytes {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', rest @ ..] => after_digits(rest),
        [b'e' | b'E', b'0'..=b'9', rest @ ..] => after_digits(rest),
        _ => bytes,
    }
}

/// Whether `text` is a number as JSON writes it.
pub fn is_json(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let after_whole = match unsigned.as_bytes() {
        [b'0', rest @ ..] => rest,
        [b'1'..=b'9', rest @ ..] => after_digits(rest),
        _ => return false,
    };
    after_exponent(after_fraction(after_whole)).is_empty()
}

/// Shortens `1.50` to `1.5` and `2.0` to `2`. The zeros of `100` and `1.5e10` count, so they stay.
pub fn without_trailing_zeros(digits: &str) -> &str {
    let ends_in_fraction = digits.contains('.') && !digits.contains(['e', 'E']);
    if !ends_in_fraction {
        return digits;
    }
    digits.trim_end_matches('0').trim_end_matches('.')
}

/// Whether `text` starts with a zero that a digit follows, as `007` and `-01.5` do.
pub(crate) fn has_leading_zero(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+']);
    matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// `text` as a JSON number, if it is one or is a loose form with only one reading.
///
/// `+1`, `.5`, `5.`, `1_000` and `07` have one reading. `010` has two: it is 8 in octal.
pub(crate) fn to_json(text: &str) -> Option<Cow<'_, str>> {
    if is_json(text) {
        return Some(Cow::Borrowed(text));
    }
    if !underscores_are_between_digits(text) {
        return None;
    }

    let plain = text.replace('_', "");
    let parts = Parts::of(&plain)?;
    let has_point = plain.contains('.');
    if !has_point && differs_in_octal(parts.whole) {
        return None;
    }
    Some(Cow::Owned(parts.to_json()))
}

fn underscores_are_between_digits(text: &str) -> bool {
    let is_digit = |ch: char| ch.is_ascii_digit();
    text.match_indices('_')
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
}

/// Whether a language that reads a leading zero as octal could mean another number by `digits`.
fn differs_in_octal(digits: &str) -> bool {
    has_leading_zero(digits) && digits.trim_start_matches('0').len() > 1
}

/// The plain digits of a JSON number that is exactly whole, such as `12`, `12.0` or `1.2e1`.
///
/// The digits are exact for every number that an integer type can hold. Of a larger one, at most
/// [`MAX_WRITTEN_ZEROS`] zeros are written out.
pub(crate) fn whole(json: &str) -> Option<Cow<'_, str>> {
    let has_point_or_exponent = json.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    if !has_point_or_exponent && json != "-0" {
        return Some(Cow::Borrowed(json));
    }

    let number = Exact::of(json)?;
    let sign = match number.sign {
        Sign::Zero => return Some(Cow::Owned("0".to_owned())),
        Sign::Negative => "-",
        Sign::Positive => "",
    };

    // The count is negative if a digit lies after the point.
    let zero_count = usize::try_from(number.point - number.digits.len() as i64).ok()?;
    let zeros = "0".repeat(zero_count.min(MAX_WRITTEN_ZEROS));
    Some(Cow::Owned([sign, &number.digits, &zeros].concat()))
}

/// Whether the JSON number `json` is written as an integer, and fits neither `u64` nor `i64`.
pub(crate) fn is_long_integer(json: &str) -> bool {
    all_digits(without_sign(json)) && json.parse::<u64>().is_err() && json.parse::<i64>().is_err()
}

/// A number that has an exponent, written out without one: `1e-7` becomes `0.0000001`.
///
/// Gives `None` if that takes more than [`MAX_WRITTEN_ZEROS`] zeros.
pub(crate) fn without_exponent(text: &str) -> Option<String> {
    if !text.contains(['e', 'E']) {
        return None;
    }
    let Exact { sign, point, digits } = Exact::of(text)?;
    let zeros =
        |count: u64| (count <= MAX_WRITTEN_ZEROS as u64).then(|| "0".repeat(count as usize));

    let digits_after_point = digits.len() as i64 - point;
    let unsigned = if sign == Sign::Zero {
        "0".to_owned()
    } else if point <= 0 {
        format!("0.{}{digits}", zeros(point.unsigned_abs())?)
    } else if digits_after_point <= 0 {
        digits + &zeros(digits_after_point.unsigned_abs())?
    } else {
        let (whole, fraction) = digits.split_at(point as usize);
        format!("{whole}.{fraction}")
    };
    Some(if sign == Sign::Negative { format!("-{unsigned}") } else { unsigned })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(text: &str) -> Exact {
        Exact::of(text).unwrap()
    }

    /// Fails with every input for which `convert` does not give the expected text.
    #[track_caller]
    fn assert_converts(convert: fn(&str) -> Option<Cow<'_, str>>, cases: &[(&str, Option<&str>)]) {
        let mut failures = Vec::new();
        for &(input, expected) in cases {
            let actual = convert(input);
            if actual.as_deref() != expected {
                failures.push(format!("{input:?}: expected {expected:?}, got {actual:?}"));
            }
        }
        assert!(failures.is_empty(), "{failures:#?}");
    }

    #[test]
    fn is_json_agrees_with_serde_json_on_every_short_text() {
        let mut texts = vec![String::new()];
        let mut disagreements = Vec::new();
        for _length in 1..=5 {
            texts = texts
                .iter()
                .flat_map(|text| "01-+.eE".chars().map(move |ch| format!("{text}{ch}")))
                .collect();
            for text in &texts {
                let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
                if is_json(text) != is_valid {
                    disagreements.push(text.clone());
                }
            }
        }
        assert_eq!(disagreements, Vec::<String>::new());
    }

    #[test]
    fn the_same_value_is_equal_however_it_is_written() {
        let forms = ["1.50", "+01.5", "15e-1", "0.015E+2"];
        assert_eq!(forms.map(exact), ["1.5"; 4].map(exact));
        assert_eq!(exact("-0.0e7"), exact("0"));
    }

    #[test]
    fn numbers_are_ordered_by_value_beyond_the_precision_of_a_float() {
        let ascending = [
            "-1e99999999999",
            "-10",
            "-9.5",
            "-0.001",
            "0",
            "1e-99999999999",
            "0.125",
            "0.13",
            "9007199254740992",
            "9007199254740993",
            "1e99999999999",
        ];
        let out_of_order: Vec<_> =
            ascending.windows(2).filter(|pair| exact(pair[0]) >= exact(pair[1])).collect();
        assert!(out_of_order.is_empty(), "{out_of_order:?}");
    }

    #[test]
    fn a_loose_form_with_one_reading_becomes_json() {
        assert_converts(
            to_json,
            &[
                ("1.50", Some("1.50")),
                ("+1", Some("1")),
                ("-.5", Some("-0.5")),
                ("5.", Some("5")),
                ("1_000_000", Some("1000000")),
                ("07", Some("7")),
                ("010.5", Some("10.5")),
                ("+1E-3", Some("1e-3")),
            ],
        );
    }

    #[test]
    fn a_doubtful_or_malformed_form_is_no_number() {
        let texts =
            ["010", "_1", "1_", "1__0", "1_.5", "1,000", "", ".", "-", "1e", "--1", "0x1f", "١"];
        assert_converts(to_json, &texts.map(|text| (text, None)));
    }

    #[test]
    fn only_an_exactly_whole_number_has_plain_digits() {
        assert_converts(
            whole,
            &[
                ("12", Some("12")),
                ("12.0", Some("12")),
                ("1.2e1", Some("12")),
                ("-12e2", Some("-1200")),
                ("-0", Some("0")),
                ("0.0e9", Some("0")),
                ("1.25e1", None),
                ("3.0000000000000001", None),
            ],
        );
    }

    #[test]
    fn an_exponent_is_written_out_unless_it_is_huge() {
        assert_converts(
            |text| without_exponent(text).map(Cow::Owned),
            &[
                ("1e-7", Some("0.0000001")),
                ("-1.25E+1", Some("-12.5")),
                ("1.5e3", Some("1500")),
                ("5e-1", Some("0.5")),
                ("0e9", Some("0")),
                ("1e-999999999", None),
                ("1e41", None),
                ("e5", None),
            ],
        );
    }

    #[test]
    fn zeros_that_count_are_kept() {
        let shortened = ["100", "100.0", "0.0", "1.5e10"].map(without_trailing_zeros);
        assert_eq!(shortened, ["100", "100", "0", "1.5e10"]);
    }

    #[test]
    fn a_huge_exponent_gives_a_short_text_that_fits_no_integer() {
        let digits = whole("1e999999999").unwrap();
        assert_eq!(digits.len(), 1 + MAX_WRITTEN_ZEROS);
        assert!(digits.parse::<u128>().is_err());
    }
}
