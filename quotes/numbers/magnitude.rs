//! Reads the word after a number that multiplies it, as in `2.5 million` and `500万`.

use super::currency::{currency_around, strip_currency};
use crate::strings::is_same_word;
use crate::unicode::{SEAM, is_dash, is_word_char};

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
const MONEY_LETTERS: [(&str, u32); 5] = [("m", 6), ("mm", 6), ("b", 9), ("t", 12), ("tn", 12)];

/// What stands between the two numbers of a range, apart from a dash.
const RANGE_WORDS: [&str; 11] = ["to", "and", "or", "bis", "à", "a", "~", "～", "〜", "至", "到"];

/// The longest of the words above, in bytes.
const MAX_WORD_LEN: usize = 10;

/// The most characters of a Chinese magnitude, as in `千万亿`.
const MAX_CHINESE_LEN: usize = 3;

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
    let is_money = currency_around(before, rest).is_some();
    let letters = if is_money { MONEY_LETTERS.as_slice() } else { &[] };
    let (_, power) = WORDS
        .iter()
        .chain(letters)
        .find(|(name, _)| name.len() == len && is_same_word(name, word))?;
    Some(*power)
}

/// Whether `between` makes a range of the numbers around it. A currency may be repeated in it.
pub(super) fn is_range(between: &str) -> bool {
    let link = strip_currency(between.trim_end()).unwrap_or(between).trim_matches(' ');
    link.strip_prefix(is_dash) == Some("") || RANGE_WORDS.contains(&link)
}

fn chinese_magnitude(after: &str) -> Option<u32> {
    let power: u32 = leading_units(after).chars().filter_map(power_of_unit).sum();
    // `十` and `百` alone start a word, as in `2024百度`.
    (power >= 3).then_some(power)
}

/// The Chinese, Japanese or Korean units at the start of `text`: the `千万` of `千万元`.
pub(super) fn leading_units(text: &str) -> &str {
    let mut len = 0;
    for ch in text.chars().take(MAX_CHINESE_LEN) {
        if power_of_unit(ch).is_none() || starts_with_metric_prefix(&text[len..]) {
            break;
        }
        len += ch.len_utf8();
    }
    &text[..len]
}

/// In `70千克`, `千` is the kilo of the unit, and in `5兆瓦`, `兆` is its mega.
fn starts_with_metric_prefix(text: &str) -> bool {
    let measure = text.strip_prefix(['千', '兆']);
    measure.is_some_and(|it| it.starts_with(['克', '米', '瓦', '卡', '焦', '帕', '伏', '赫']))
}

/// The power of ten that a Chinese, Japanese or Korean unit stands for.
#[inline(never)]
pub(super) fn power_of_unit(ch: char) -> Option<u32> {
    match ch {
        '十' | '拾' => Some(1),
        '百' | '佰' | '백' => Some(2),
        '千' | '仟' | '천' => Some(3),
        '万' | '萬' | '만' => Some(4),
        '亿' | '億' | '억' => Some(8),
        '兆' | '조' => Some(12),
        _ => None,
    }
}
