//! Reads the content of a string, from just after its opening quote to just after its closing one.
//!
//! Most strings are plain, and stay where they are in the text. One with escapes, other quotes than
//! `"`, or unescaped quotes inside is written out into a buffer.

use std::ops::Range;

use super::cursor::Cursor;
use super::error::{Expected, SyntaxError};
use super::inner_quote::{InnerQuote, Position, QuoteRole};
use crate::outcome::Repair;

/// The code units that are the first half of a UTF-16 surrogate pair.
const HIGH_SURROGATES: Range<u16> = 0xD800..0xDC00;

/// The length of the `00e9` in `\u00e9`.
const HEX_DIGITS: usize = 4;

/// Reads a string in straight quotes that has no escapes and is clearly closed, and returns the
/// length of its content. For any other string, this returns `None` and does not move.
#[inline(always)]
pub(super) fn read_plain(cursor: &mut Cursor) -> Option<usize> {
    let rest = cursor.rest_bytes();
    let len = plain_len(rest);
    // A quote before a comma and a word, or before a colon, may close a curly quote in the string.
    let is_closed = matches!(
        rest[len..],
        [b'"', b'}' | b']', ..]
            | [b'"', b',', b'"' | b'\n' | b'\r', ..]
            | [b'"', b',', b' ', b'"', ..]
    );
    if !is_closed {
        return None;
    }
    cursor.at += len + 1;
    Some(len)
}

/// Reads any string that started with `opener`, and leaves its content in `content`.
#[inline(never)]
pub(super) fn read_into(
    cursor: &mut Cursor,
    opener: char,
    position: Position,
    content: &mut String,
) -> Result<(), SyntaxError> {
    content.clear();
    if opener != '"' {
        cursor.repairs.add(Repair::Quotes);
    }
    let closer = closer_for(opener);
    let mut open_pairs = 0_usize;

    loop {
        if closer == '"' {
            let len = plain_len(cursor.rest_bytes());
            content.push_str(&cursor.rest()[..len]);
            cursor.at += len;
        }

        let ch = cursor.next_char()?;
        if ch == '\\' {
            content.push(read_escape(cursor, closer)?);
            continue;
        }

        let quote = InnerQuote {
            quote: ch,
            before: content,
            after: cursor.rest(),
            position,
            is_in_pair: open_pairs > 0,
        };
        if ch == closer {
            match quote.role()? {
                QuoteRole::EndsString => return Ok(()),
                QuoteRole::OpensPair => open_pairs += 1,
                QuoteRole::ClosesPair => open_pairs -= 1,
                QuoteRole::StandsAlone => {}
            }
            cursor.repairs.add(Repair::InnerQuote);
        } else if ch == opener {
            // “the “best” one”
            open_pairs += 1;
        } else if ch == '"' && opener == '“' && quote.ends_curly_string() {
            return Ok(());
        } else if ch == '"' && closer != '\'' {
            // In “mixed", "x": "y” the string could swallow the keys that follow it.
            return Err(Expected::EscapedQuote.into());
        } else if ch == '\n' && position == Position::Root {
            // A string that is the whole answer ends on its line. Otherwise it is prose.
            return Err(SyntaxError::CutOff);
        } else if ch < ' ' {
            cursor.repairs.add(Repair::ControlCharacter);
        }
        content.push(ch);
    }
}

fn closer_for(opener: char) -> char {
    match opener {
        '“' => '”',
        '‘' => '’',
        _ => opener,
    }
}

/// Reads what follows a backslash, and returns the character that it stands for.
fn read_escape(cursor: &mut Cursor, closer: char) -> Result<char, SyntaxError> {
    match cursor.next_char()? {
        ch @ ('"' | '\\' | '/') => Ok(ch),
        'b' => Ok('\u{8}'),
        'f' => Ok('\u{c}'),
        'n' => Ok('\n'),
        'r' => Ok('\r'),
        't' => Ok('\t'),
        'u' => read_unicode_escape(cursor),
        // "it\'s"
        ch if ch == '\'' || ch == closer => {
            cursor.repairs.add(Repair::Quotes);
            Ok(ch)
        }
        _ => Err(Expected::DoubledBackslash.into()),
    }
}

/// Reads what follows `\u`: four hex digits, and the second half if they start a surrogate pair.
fn read_unicode_escape(cursor: &mut Cursor) -> Result<char, SyntaxError> {
    let rest = cursor.rest_bytes();
    let first = code_unit(rest)?;

    let decoded = if HIGH_SURROGATES.contains(&first)
        && let Some(second_digits) = rest[HEX_DIGITS..].strip_prefix(b"\\u")
    {
        let second = code_unit(second_digits)?;
        cursor.at += HEX_DIGITS + "\\u".len() + HEX_DIGITS;
        char::decode_utf16([first, second]).next().and_then(Result::ok)
    } else {
        cursor.at += HEX_DIGITS;
        char::from_u32(u32::from(first))
    };
    decoded.ok_or(Expected::UnicodeEscape.into())
}

/// The value of the four hex digits that `bytes` start with.
fn code_unit(bytes: &[u8]) -> Result<u16, SyntaxError> {
    let digits = bytes.get(..HEX_DIGITS).ok_or(SyntaxError::CutOff)?;
    let mut unit = 0;
    for digit in digits {
        let value = char::from(*digit).to_digit(16).ok_or(Expected::UnicodeEscape)?;
        unit = unit * 16 + value as u16;
    }
    Ok(unit)
}

/// How many bytes come before the first straight quote, backslash or control character.
///
/// Most of a reply is the content of strings, so this looks at eight bytes at a time.
#[inline(always)]
pub(super) fn plain_len(bytes: &[u8]) -> usize {
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let marks = mark_equal(word, b'"') | mark_equal(word, b'\\') | mark_below(word, b' ');
        if marks != 0 {
            return index * 8 + marks.trailing_zeros() as usize / 8;
        }
    }
    let is_plain = |byte: &&u8| !matches!(byte, b'"' | b'\\' | ..b' ');
    words.len() * 8 + tail.iter().take_while(is_plain).count()
}

/// Sets the top bit of the first byte of `word` that is below `limit`, and of no earlier byte.
/// Subtracting `limit` from such a byte borrows from its top bit.
fn mark_below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(in_every_byte(limit)) & !word & in_every_byte(0x80)
}

/// Sets the top bit of the first byte of `word` that equals `byte`, and of no earlier byte.
fn mark_equal(word: u64, byte: u8) -> u64 {
    mark_below(word ^ in_every_byte(byte), 1)
}

fn in_every_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

#[cfg(test)]
mod tests {
    use super::plain_len;

    #[test]
    fn the_fast_search_stops_at_the_same_byte_as_a_plain_one() {
        for byte in 0..=u8::MAX {
            for at in 0..20 {
                let mut bytes = [b'a'; 20];
                bytes[at] = byte;
                let stops = byte == b'"' || byte == b'\\' || byte < b' ';
                let expected = if stops { at } else { bytes.len() };
                assert_eq!(plain_len(&bytes), expected, "byte {byte:#x} at {at}");
            }
        }
    }
}
