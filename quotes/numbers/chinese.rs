//! Finds numbers in Chinese numerals, so that no quote makes `十五` (15) out of `三十五` (35).
//!
//! Numerals are also parts of names and words, as in `张三一直` and `统一零售`. So neighbours form
//! one number only where they are well formed. They are numbers in words, and have no value here.

use std::ops::Range;

use super::magnitude::power_of_unit;
use crate::strings::char_count;
use crate::unicode::{is_hangul, is_wide};

/// So many digits with no unit between them are a year or a code, such as `二〇二四`.
const MIN_DIGITS_WITHOUT_UNITS: usize = 3;

pub(crate) fn is_chinese_digit(ch: char) -> bool {
    is_wide(ch) && "〇零一二两兩三四五六七八九壹贰貳叁參肆伍陆陸柒捌玖".contains(ch)
}

fn is_unit(ch: char) -> bool {
    is_wide(ch) && !is_hangul(ch) && power_of_unit(ch).is_some()
}

/// The byte range of each number of two or more numerals, in order.
pub(crate) fn chinese_numerals(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut position = 0;
    while let Some(offset) = text[position..].find(|ch| is_chinese_digit(ch) || is_unit(ch)) {
        let start = position + offset;
        position = start + number_len(&text[start..]);
        if char_count(&text[start..position]) > 1 {
            spans.push(start..position);
        }
    }
    spans
}

/// The bytes of the number that `text` starts with. It starts with a numeral.
fn number_len(text: &str) -> usize {
    let digits_len = text.len() - text.trim_start_matches(is_chinese_digit).len();
    if char_count(&text[..digits_len]) >= MIN_DIGITS_WITHOUT_UNITS {
        return digits_len;
    }
    // Only ten starts a number without a digit. The `万` of `500万三年` belongs to the 500.
    if text.starts_with(is_unit) && !text.starts_with(['十', '拾']) {
        return text.len() - text.trim_start_matches(is_unit).len();
    }

    let mut len = 0;
    let mut takes_digit = true;
    for ch in text.chars() {
        if is_unit(ch) {
            takes_digit = true;
        } else if is_chinese_digit(ch) && takes_digit {
            // A zero fills a gap, as in `一百零五`.
            takes_digit = len > 0 && matches!(ch, '零' | '〇');
        } else {
            break;
        }
        len += ch.len_utf8();
    }
    len
}

#[cfg(test)]
mod tests {
    use super::chinese_numerals;

    fn numerals(text: &str) -> Vec<&str> {
        chinese_numerals(text).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn well_formed_numerals_are_one_number() {
        assert_eq!(
            numerals("三十五岁，一百零五人，二〇二四年，壹万贰仟元"),
            ["三十五", "一百零五", "二〇二四", "壹万贰仟"]
        );
    }

    #[test]
    fn numerals_in_names_and_words_stay_apart() {
        assert!(numerals("张三一直按统一零售价，500万三年").is_empty());
    }
}
