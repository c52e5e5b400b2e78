//! Reads a number's sign from the text around its digits.
//!
//! The hard part is the dash. It is a minus sign in `at -5`, `-₹500` and `50.00-`, and it is none in
//! `10-20`, `B-52` and `5元-10元`.

use std::ops::Range;

use super::currency::strip_currency;
use super::magnitude::power_of_unit;
use super::notation::Separator;
use crate::strings::{char_count, contains};
use crate::unicode::{
    SEAM, is_currency, is_dash, is_digit, is_minus, is_unspaced_letter, is_word_char,
};

/// The longest unit between the first number of a range and its dash, as in `5平方公里-10平方公里`.
const MAX_UNIT_LEN: usize = 4;
/// How many characters after the second number of a range may repeat the unit, as in `5日-2月3日`.
const UNIT_LOOK_AHEAD: usize = 6;

/// The sign that a number is written with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Positive,
    Negative,
    /// Accounts write a loss as `(5)`, `△5` or `500-`, and other texts mean no sign by these.
    Either,
}

/// A number's sign, and its span with that sign.
pub(super) struct Signed {
    pub sign: Sign,
    pub span: Range<usize>,
}

pub(super) fn read_sign(text: &str, digits: Range<usize>) -> Signed {
    let before = without_currency(&text[..digits.start]);
    let after = &text[digits.end..];

    if let Some(rest) = before.strip_suffix(|ch| is_minus(ch) || matches!(ch, '+' | '＋'))
        && !joins_two_things(rest, after)
    {
        let sign = if before.ends_with(is_minus) { Sign::Negative } else { Sign::Positive };
        return Signed { sign, span: rest.len()..digits.end };
    }

    // Japanese accounts mark a loss with a triangle. Elsewhere it is a bullet, or shows a rise.
    if let Some(rest) = before.strip_suffix(' ').unwrap_or(before).strip_suffix(['△', '▲']) {
        if after.trim_start_matches(|ch| power_of_unit(ch).is_some()).starts_with('円') {
            return Signed { sign: Sign::Negative, span: rest.len()..digits.end };
        }
        return Signed { sign: Sign::Either, span: digits };
    }

    if let Some(rest) = after.strip_prefix(is_minus) {
        if is_trailing_minus(&text[digits.clone()], rest) {
            return Signed { sign: Sign::Negative, span: digits.start..text.len() - rest.len() };
        }
        if ends_cell(rest) {
            return Signed { sign: Sign::Either, span: digits };
        }
    }

    let is_in_parentheses =
        before.ends_with(['(', '（']) && after.trim_start_matches(SEAM).starts_with([')', '）']);
    let sign = if is_in_parentheses { Sign::Either } else { Sign::Positive };
    Signed { sign, span: digits }
}

/// `before` without what may stand between a sign and its digits: removed marks, and a currency
/// with perhaps a space after it.
fn without_currency(before: &str) -> &str {
    let before = before.trim_end_matches(SEAM);
    let unspaced = before.strip_suffix(|ch| Separator::Space.is(ch)).unwrap_or(before);
    match strip_currency(unspaced.trim_end_matches(SEAM)) {
        Some(rest) => rest.trim_end_matches(SEAM),
        None => before,
    }
}

/// Whether a dash after `before` joins that to the number, and so is no sign.
fn joins_two_things(before: &str, after_number: &str) -> bool {
    let before = before.trim_end_matches(SEAM);
    let Some(previous) = before.chars().next_back() else {
        return false;
    };
    if is_word_char(previous)
        || is_digit(previous)
        || is_dash(previous)
        || matches!(previous, '%' | '％' | ')')
    {
        return true;
    }
    if is_currency(previous) || matches!(previous, '°' | '℃' | '℉' | '‰' | '′' | '″') {
        let rest = &before[..before.len() - previous.len_utf8()];
        return rest.strip_suffix(' ').unwrap_or(rest).ends_with(is_digit)
            && !is_next_amount(rest, previous, after_number);
    }
    is_range_with_unit(before, after_number)
}

/// Whether the symbol of `2 $-5` belongs to the number after it. In `5 €-10 €` it does not.
fn is_next_amount(before_symbol: &str, symbol: char, after_number: &str) -> bool {
    before_symbol.ends_with(' ') && !after_number.trim_start_matches(' ').starts_with(symbol)
}

/// Whether `before` ends in a number and a Chinese unit that make the dash a range: `5元-10元` and
/// `5万-1亿`. In `温度-5度` and `2023年利润-500万` it is a sign.
fn is_range_with_unit(before: &str, after_number: &str) -> bool {
    let unit_chars =
        before.chars().rev().take(MAX_UNIT_LEN).take_while(|ch| is_unspaced_letter(*ch));
    let unit_bytes: usize = unit_chars.map(char::len_utf8).sum();
    let (first_number, unit) = before.split_at(before.len() - unit_bytes);
    if unit.is_empty() || !first_number.trim_end_matches(' ').ends_with(is_digit) {
        return false;
    }

    let look_ahead = after_number.char_indices().nth(UNIT_LOOK_AHEAD);
    let following = look_ahead.map_or(after_number, |(end, _)| &after_number[..end]);
    // A year or a month is often the label of an amount: `2023年-500万`.
    let is_short_unit = char_count(unit) == 1 && !unit.starts_with(['年', '月']);
    is_short_unit || contains(following, unit)
}

/// Whether a dash between `digits` and `rest` is the minus of a bank statement, as in `50.00-`.
fn is_trailing_minus(digits: &str, rest: &str) -> bool {
    let has_cents = matches!(digits.as_bytes(), [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
    let touches_next = rest
        .trim_start_matches(SEAM)
        .starts_with(|ch: char| ch.is_alphanumeric() || is_currency(ch) || is_dash(ch));
    has_cents && !touches_next
}

/// Whether nothing that `rest` starts with could continue a dash, as `5- and 10-year` and `10-⏎20` do.
fn ends_cell(rest: &str) -> bool {
    let next_word = rest.trim_start();
    let space = &rest[..rest.len() - next_word.len()];
    if space.contains('\t') || next_word.is_empty() || next_word.starts_with(['|', ';']) {
        return true;
    }
    space.contains(['\n', '\r'])
        && !next_word.starts_with(|ch: char| ch.is_lowercase() || is_digit(ch))
}
