//! Reads the digits of a number without losing any.

use std::borrow::Cow;

struct Parts<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: &'a str,
}

fn digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn parts(text: &str) -> Option<Parts<'_>> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let power = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
    let valid = digits(whole) && digits(fraction) && digits(power);
    (valid && whole.len() + fraction.len() > 0 && !power.is_empty()).then_some(Parts {
        negative: text.starts_with('-'),
        whole,
        fraction,
        exponent,
    })
}

/// Whether `text` is a number as JSON writes it.
pub(in crate::decode) fn is_json(text: &str) -> bool {
    fn after_digits(bytes: &[u8]) -> &[u8] {
        &bytes[bytes.iter().take_while(|byte| byte.is_ascii_digit()).count()..]
    }
    let rest = match text.strip_prefix('-').unwrap_or(text).as_bytes() {
        [b'0', rest @ ..] => rest,
        [b'1'..=b'9', rest @ ..] => after_digits(rest),
        _ => return false,
    };
    let rest = if let [b'.', b'0'..=b'9', rest @ ..] = rest { after_digits(rest) } else { rest };
    match rest {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', rest @ ..]
        | [b'e' | b'E', b'0'..=b'9', rest @ ..] => after_digits(rest).is_empty(),
        _ => rest.is_empty(),
    }
}

pub(in crate::decode) fn has_leading_zero(text: &str) -> bool {
    matches!(text.trim_start_matches(['-', '+']).as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// `text` as a JSON number, if it is one or a loose form with one reading: `+1`, `.5`, `5.`, `1_000`, `07`.
pub(in crate::decode) fn to_json(text: &str) -> Option<Cow<'_, str>> {
    if is_json(text) {
        return Some(Cow::Borrowed(text));
    }
    let between_digits = |pair: &[u8]| !pair.contains(&b'_') || pair.iter().any(u8::is_ascii_digit);
    if !text.as_bytes().windows(2).all(between_digits) || text.trim_matches('_') != text {
        return None;
    }
    let joined = text.replace('_', "");
    let Parts { negative, whole, fraction, exponent } = parts(&joined)?;
    let significant = whole.trim_start_matches('0');
    let maybe_octal = has_leading_zero(whole) && significant.len() > 1 && !joined.contains('.');
    let mut json = format!("{}{significant:0>1}", if negative { "-" } else { "" });
    if !fraction.is_empty() {
        json = format!("{json}.{fraction}");
    }
    if exponent != "0" {
        json = format!("{json}e{exponent}");
    }
    (!maybe_octal).then_some(Cow::Owned(json))
}

/// A whole number of up to 128 bits and a sign.
#[derive(Clone, Copy)]
pub(in crate::decode) struct Whole {
    pub negative: bool,
    pub magnitude: u128,
}

pub(in crate::decode) enum NotWhole {
    Fraction,
    TooBig,
}

/// The value of a JSON number that is exactly whole, such as `12`, `12.0` or `1.2e1`.
pub(in crate::decode) fn whole(json: &str) -> Result<Whole, NotWhole> {
    if let Ok(small) = json.parse::<i64>() {
        return Ok(Whole { negative: small < 0, magnitude: small.unsigned_abs().into() });
    }
    let Parts { negative, whole, fraction, exponent } = parts(json).ok_or(NotWhole::Fraction)?;
    let all = format!("{whole}{fraction}");
    let significant = all.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(Whole { negative: false, magnitude: 0 });
    }
    let exponent = exponent.parse::<i32>().unwrap_or(if exponent.starts_with('-') {
        i32::MIN
    } else {
        i32::MAX
    });
    let zeros = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    if zeros < 0 {
        return Err(NotWhole::Fraction);
    }
    let scale = u32::try_from(zeros).ok().and_then(|zeros| 10_u128.checked_pow(zeros));
    let magnitude = significant
        .parse::<u128>()
        .ok()
        .zip(scale)
        .and_then(|(digits, scale)| digits.checked_mul(scale));
    Ok(Whole { negative, magnitude: magnitude.ok_or(NotWhole::TooBig)? })
}

impl Whole {
    pub(in crate::decode) fn fits(self, integer: &crate::schema::shape::Integer) -> bool {
        match self {
            Self { magnitude: 0, .. } => !integer.nonzero,
            Self { negative: true, magnitude } => {
                integer.min < 0 && magnitude <= integer.min.unsigned_abs()
            }
            Self { magnitude, .. } => magnitude <= integer.max,
        }
    }
}
