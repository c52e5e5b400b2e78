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

/// Whether a number between `before` and `after` has a currency on either side.
pub(super) fn is_money(before: &str, after: &str) -> bool {
    let is_space = |ch: char| Separator::Space.is(ch);
    let after = after.strip_prefix(is_space).unwrap_or(after);
    let starts_with_code =
        |code: &&str| after.strip_prefix(code).is_some_and(|rest| !rest.starts_with(is_word_char));
    strip_currency(before.trim_end_matches(is_space)).is_some()
        || after.starts_with(is_currency)
        || (after.starts_with(|ch: char| ch.is_ascii_alphabetic())
            && CODES.iter().any(starts_with_code))
}
