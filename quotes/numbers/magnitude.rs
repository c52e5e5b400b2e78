//! Reads the word after a number that multiplies it, as in `2.5 million` and `500万`.

use super::currency::strip_currency;
use super::notation::ascii_digits;
use crate::unicode::{SEAM, is_digit, is_word_char};

/// Each word with its power of ten. Letter case does not matter.
const WORDS: [(&str, u32); 22] = [
    ("hundred", 2),
    ("k", 3),
    ("thousand", 3),
    ("lakh", 5),
    ("lakhs", 5),
    ("million", 6),
    ("millions", 6),
    ("millionen", 6),
    ("millones", 6),
    ("mio", 6),
    ("mln", 6),
    ("mn", 6),
    ("crore", 7),
    ("crores", 7),
    ("billion", 9),
    ("billions", 9),
    ("bn", 9),
    ("milliard", 9),
    ("milliards", 9),
    ("milliarden", 9),
    ("mrd", 9),
    ("trillion", 12),
];

/// Letters that are a magnitude only in an amount of money: `$5m` is millions, and `5m` is metres.
const MONEY_LETTERS: [(&str, u32); 4] = [("m", 6), ("mm", 6), ("b", 9), ("tn", 12)];

/// The longest of the words above, in bytes.
const MAX_WORD_LEN: usize = 10;

/// The most characters of a Chinese magnitude, as in `千万亿`.
const MAX_CHINESE_LEN: usize = 3;

/// The smallest part of an amount in several parts.
const MIN_PART: u128 = 100;

/// The power of ten of the magnitude at the start of `after`, for a number that follows `before`.
pub(super) fn magnitude(before: &str, after: &str) -> Option<u32> {
    let after =
        after.trim_start_matches(|ch: char| ch == SEAM || (ch.is_whitespace() && ch != '\t'));
    if let Some(power) = chinese_magnitude(after) {
        return Some(power);
    }

    let len = after.bytes().take(MAX_WORD_LEN).take_while(u8::is_ascii_alphabetic).count();
    let (word, rest) = after.split_at(len);
    if rest.starts_with(is_word_char) {
        return None;
    }
    let is_money = strip_currency(before.trim_end_matches(' ')).is_some();
    let letters = if is_money { MONEY_LETTERS.as_slice() } else { &[] };
    let (_, power) =
        WORDS.iter().chain(letters).find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    Some(*power)
}

/// The sum of the amount in several parts that `text` starts with, such as `1亿2000万` or `3万5000`.
pub(super) fn sum_of_parts(text: &str) -> Option<u128> {
    let mut sum: u128 = 0;
    let mut parts = 0;
    let mut previous_unit = u128::MAX;
    let mut rest = text;
    while rest.starts_with(is_digit) && previous_unit > 1 {
        let after_digits = rest.trim_start_matches(is_digit);
        let count: u128 = ascii_digits(&rest[..rest.len() - after_digits.len()])?.parse().ok()?;
        let unit = 10_u128.pow(chinese_magnitude(after_digits).unwrap_or(0));
        let part = count.checked_mul(unit)?;
        // Each part is smaller than the unit before it. `1万5` is speech for 15,000, and not 10,005.
        if part >= previous_unit || unit >= previous_unit || part < MIN_PART {
            return None;
        }

        sum = sum.checked_add(part)?;
        parts += 1;
        previous_unit = unit;
        rest = after_digits.trim_start_matches(|ch| power_of_unit(ch).is_some());
    }
    (parts > 1).then_some(sum)
}

fn chinese_magnitude(after: &str) -> Option<u32> {
    // In `70千克`, `千` is the kilo of the unit.
    if after
        .strip_prefix('千')
        .is_some_and(|unit| unit.starts_with(['克', '米', '瓦', '卡', '焦', '帕', '伏', '赫']))
    {
        return None;
    }
    let power: u32 = after.chars().take(MAX_CHINESE_LEN).map_while(power_of_unit).sum();
    // `十` and `百` alone start a word, as in `2024百度`.
    (power >= 3).then_some(power)
}

/// The power of ten that a Chinese, Japanese or Korean unit stands for.
pub(super) fn power_of_unit(ch: char) -> Option<u32> {
    match ch {
        '十' | '拾' => Some(1),
        '百' | '佰' | '백' => Some(2),
        '千' | '仟' | '천' => Some(3),
        '万' | '萬' | '만' => Some(4),
        '亿' | '億' | '억' => Some(8),
        _ => None,
    }
}
