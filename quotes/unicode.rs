//! Classes of characters, for the code that finds words and numbers in a text.
//!
//! The standard library lacks three Unicode properties that are needed here: decimal digits,
//! currency symbols and invisible characters. Their tables below are complete for Unicode 18.

use unicode_normalization::char::is_combining_mark;

/// Stands in a rendered text where a mark was removed. It shows nothing, but words and numbers end
/// at it, so the cells `"12","345"` do not become 12,345. Unicode reserves it for internal use.
pub(crate) const SEAM: char = '\u{fdd0}';

pub(crate) const SOFT_HYPHEN: char = '\u{ad}';

/// The zero of each set of decimal digits (general category `Nd`). One to nine follow it.
const ZEROS: [u32; 77] = [
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66,
    0xde6, 0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
    0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    0x104a0, 0x10d30, 0x10d40, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0,
    0x11650, 0x116c0, 0x116d0, 0x116da, 0x11730, 0x118e0, 0x11950, 0x11bf0, 0x11c50, 0x11d50,
    0x11da0, 0x11de0, 0x11f50, 0x16130, 0x16a60, 0x16ac0, 0x16b50, 0x16d70, 0x1ccf0, 0x1d7ce,
    0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e4f0, 0x1e5f1, 0x1e950, 0x1fbf0,
];

/// The ASCII form of a decimal digit of any script: `7` for `٧` and for `７`.
pub(crate) fn ascii_digit(ch: char) -> Option<char> {
    if ch.is_ascii() {
        return ch.is_ascii_digit().then_some(ch);
    }
    digit_of_other_script(ch)
}

#[inline(never)]
fn digit_of_other_script(ch: char) -> Option<char> {
    let code = u32::from(ch);
    let zero = ZEROS[ZEROS.partition_point(|zero| *zero <= code) - 1];
    char::from_digit(code - zero, 10)
}

/// Whether `ch` is a decimal digit of any script. `①`, `²` and `三` are not.
pub(crate) fn is_digit(ch: char) -> bool {
    ascii_digit(ch).is_some()
}

/// Whether `ch` is a currency symbol (general category `Sc`).
#[inline(never)]
pub(crate) fn is_currency(ch: char) -> bool {
    matches!(ch, '\u{24}' | '\u{a2}'..='\u{a5}' | '\u{58f}' | '\u{60b}' | '\u{7fe}'..='\u{7ff}' | '\u{9f2}'..='\u{9f3}' | '\u{9fb}' | '\u{af1}' | '\u{bf9}' | '\u{e3f}' | '\u{17db}' | '\u{20a0}'..='\u{20c4}' | '\u{a838}' | '\u{fdfc}' | '\u{fe69}' | '\u{ff04}' | '\u{ffe0}'..='\u{ffe1}' | '\u{ffe5}'..='\u{ffe6}' | '\u{11fdd}'..='\u{11fe0}' | '\u{1e2ff}' | '\u{1ecb0}')
}

/// Whether `ch` shows nothing (the property `Default_Ignorable_Code_Point`).
#[inline(never)]
pub fn is_invisible(ch: char) -> bool {
    matches!(ch, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether `ch` is a hyphen, a dash or a minus sign.
#[inline(never)]
pub(crate) fn is_dash(ch: char) -> bool {
    matches!(ch, '-' | '‐'..='―' | '−' | '﹘' | '﹣' | '－')
}

/// Whether `ch` is a dash that people use as a minus sign. The long ones only part clauses.
pub(crate) fn is_minus(ch: char) -> bool {
    is_dash(ch) && !matches!(ch, '—' | '―' | '﹘')
}

/// Whether `ch` is a hyphen with which a typesetter breaks a word.
pub(crate) fn is_hyphen(ch: char) -> bool {
    matches!(ch, '-' | '‐' | SOFT_HYPHEN)
}

/// Whether `ch` is a quotation mark, an apostrophe or a backtick.
#[inline(never)]
pub(crate) fn is_quotation_mark(ch: char) -> bool {
    matches!(ch, '"' | '\'' | '`' | 'ʼ' | '‘'..='‟' | '«' | '»' | '‹' | '›' | '「'..='』' | '〝'..='〟' | '＂' | '＇')
}

/// Whether `ch` is an accent or another mark that is drawn on the character before it.
pub(crate) fn is_accent(ch: char) -> bool {
    !ch.is_ascii() && is_combining_mark(ch) && !is_invisible(ch)
}

/// Whether `ch` is a letter of a script that puts no space between its words.
#[inline(never)]
pub(crate) fn is_unspaced_letter(ch: char) -> bool {
    is_in_unspaced_script(ch) && ch.is_alphabetic()
}

/// Whether `ch` is part of a word, in a script that puts a space after each word.
pub(crate) fn is_word_char(ch: char) -> bool {
    if ch.is_ascii() {
        return ch.is_ascii_alphanumeric();
    }
    is_word_char_beyond_ascii(ch)
}

#[inline(never)]
fn is_word_char_beyond_ascii(ch: char) -> bool {
    // The 2 of `H₂O` is part of the word. A raised digit is more often the mark of a footnote.
    let is_subscript = matches!(ch, '₀'..='₉');
    !is_in_unspaced_script(ch)
        && (ch.is_alphabetic() || is_digit(ch) || is_accent(ch) || is_subscript)
}

/// Whether `ch` is a Chinese, Japanese or Korean character, which a terminal gives two columns.
pub fn is_wide(ch: char) -> bool {
    matches!(u32::from(ch), 0x2e80..0xd7a4 | 0xf900..0xfb00 | 0xff01..0xff61 | 0x20000..0x40000)
}

/// Whether `ch` is a syllable of Korean.
pub(crate) fn is_hangul(ch: char) -> bool {
    ('가'..='힣').contains(&ch)
}

fn is_in_unspaced_script(ch: char) -> bool {
    matches!(
        u32::from(ch),
        0xe00..0x10a0 // Thai, Lao, Tibetan and Myanmar
        | 0x1100..0x1200 // the letters of Hangul
        | 0x1780..0x1800 // Khmer
        | 0x2e80..0xd800 // Chinese, Japanese and Korean
        | 0xf900..0xfb00 // compatibility ideographs
        | 0xff61..0xffe0 // half-width kana and Hangul
        | 0x20000.. // rare ideographs
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_of_every_script_have_their_values() {
        let digits: String = "7٧७７𝟕".chars().filter_map(ascii_digit).collect();
        assert_eq!(digits, "77777");
    }

    #[test]
    fn other_numerals_are_not_digits() {
        assert!(!"①²½三Ⅳ:".contains(is_digit));
    }

    #[test]
    fn a_variation_selector_is_no_part_of_a_word() {
        assert!(is_word_char('\u{301}'));
        assert!(!is_word_char('\u{fe0f}'));
    }
}
