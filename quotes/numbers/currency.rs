//! Recognises the currency before an amount, which may stand between the amount and its sign.

use super::notation::Separator;
use crate::unicode::{is_currency, is_word_char};

/// Currencies that are written in letters. Any three capitals would also take in `SKU1 250`.
const CODES: [&str; 48] = [
    "AED", "ARS", "AUD", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP", "EUR",
    "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "JPY", "KES", "KRW", "MXN", "MYR", "NGN", "NOK",
    "NZD", "PHP", "PKR", "PLN", "RMB", "RON", "RUB", "SAR", "SEK", "SGD", "THB", "TRY", "TWD",
    "UAH", "USD", "VND", "ZAR", "RM", "Rp", "Rs", "Rs.", "kr",
];

/// The most capitals that qualify a symbol, as in `R$`, `US$` and `MOP$`.
const MAX_COUNTRY_LETTERS: usize = 3;

/// `text` without the currency at its end, if it ends in one.
pub(super) fn strip_currency(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_suffix(is_currency) {
        let capitals =
            rest.bytes().rev().take(MAX_COUNTRY_LETTERS).take_while(u8::is_ascii_uppercase);
        return Some(&rest[..rest.len() - capitals.count()]);
    }
    if !text.ends_with(|ch: char| ch.is_ascii_alphabetic() || ch == '.') {
        return None;
    }
    let mut without_code = CODES.iter().filter_map(|code| text.strip_suffix(code));
    without_code.find(|rest| !rest.ends_with(is_word_char))
}

/// Whether `word` is a currency in letters, such as `EUR`.
pub(crate) fn is_currency_code(word: &str) -> bool {
    CODES.contains(&word)
}

/// The symbol or the code on either side of a number that stands between `before` and `after`.
pub(super) fn currency_around<'a>(before: &'a str, after: &'a str) -> Option<&'a str> {
    let is_space = |ch: char| Separator::Space.is(ch);
    let before = before.trim_end_matches(is_space);
    if let Some(rest) = strip_currency(before) {
        let written = &before[rest.len()..];
        return Some(written.find(is_currency).map_or(written, |symbol| &written[symbol..]));
    }

    let after = after.strip_prefix(is_space).unwrap_or(after);
    if let Some(rest) = after.strip_prefix(is_currency) {
        return Some(&after[..after.len() - rest.len()]);
    }
    if !after.starts_with(|ch: char| ch.is_ascii_alphabetic()) {
        return None;
    }
    let starts_after =
        |code: &&str| after.strip_prefix(code).is_some_and(|rest| !rest.starts_with(is_word_char));
    CODES.iter().copied().find(starts_after)
}
