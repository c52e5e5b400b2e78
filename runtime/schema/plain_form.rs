//! Brings a name to the form in which it is compared with another.
//!
//! Composing accents takes Unicode's tables, which are large. So there are two functions, and only
//! a descriptor with a name outside ASCII, or a run-time list of choices, points to the one that
//! needs them.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

/// [`for_ascii_names`] or [`for_any_names`].
pub type PlainForm = fn(&str) -> Cow<'_, str>;

/// How far the full-width forms of ASCII lie above it.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// `name` with each character that only looks other than one of ASCII's replaced by that one.
pub(crate) fn for_ascii_names(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        return Cow::Borrowed(name);
    }
    Cow::Owned(name.chars().map(ascii_twin).collect())
}

/// As [`for_ascii_names`], with accents composed and all half-width and full-width forms at their
/// usual width. Other compatibility forms stay, since `10²` is not `102`.
#[inline]
pub(crate) fn for_any_names(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        return Cow::Borrowed(name);
    }
    let mut plain = String::with_capacity(name.len());
    for ch in name.chars().map(ascii_twin) {
        match ch {
            // Unicode's block of half-width and full-width forms.
            '\u{ff00}'..='\u{ffef}' => decompose_compatible(ch, |part| plain.push(part)),
            _ => plain.push(ch),
        }
    }
    Cow::Owned(plain.nfc().collect())
}

fn ascii_twin(ch: char) -> char {
    match ch {
        '‘' | '’' | '‚' | '‛' | 'ʼ' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        '\u{a0}' | '\u{3000}' => ' ',
        '！'..='～' => char::from_u32(u32::from(ch) - FULL_WIDTH_OFFSET).unwrap_or(ch),
        // The kelvin sign, and Greek's question mark and grave accent.
        '\u{212a}' => 'K',
        '\u{37e}' => ';',
        '\u{1fef}' => '`',
        _ => ch,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_turn_no_further_character_into_ascii() {
        for ch in '\0'..='\u{ffff}' {
            let name = ch.to_string();
            if for_any_names(&name).is_ascii() {
                assert_eq!(for_ascii_names(&name), for_any_names(&name), "{ch:?}");
            }
        }
    }
}
