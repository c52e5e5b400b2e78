//! Operations on strings that the standard library would compile anew at each call.
//!
//! A search for a `&str` alone takes 1 KB where it is inlined. Each of these has several callers,
//! and is compiled once.

pub(crate) use deepseek_typed_runtime::lean::contains;

/// As [`str::split`].
pub(crate) fn split<'a>(text: &'a str, separator: &str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || next_part(&mut rest, separator))
}

#[inline(never)]
fn next_part<'a>(rest: &mut Option<&'a str>, separator: &str) -> Option<&'a str> {
    let text = rest.take()?;
    let Some((part, after)) = text.split_once(separator) else {
        return Some(text);
    };
    *rest = Some(after);
    Some(part)
}

/// How often `text` has the ASCII character `byte`.
#[inline(never)]
pub(crate) fn count(text: &str, byte: u8) -> usize {
    text.bytes().filter(|other| *other == byte).count()
}

#[inline(never)]
pub(crate) fn char_count(text: &str) -> usize {
    text.chars().count()
}

/// As [`str::eq_ignore_ascii_case`].
#[inline(never)]
pub(crate) fn is_same_word(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other)
}

/// Whether `word` is one of `words`, apart from the case of ASCII letters.
pub(crate) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.len() == word.len() && is_same_word(known, word))
}

/// Adds `ch` to `text` in lower case.
#[inline(never)]
pub(crate) fn push_lowercase(text: &mut String, ch: char) {
    for lower in ch.to_lowercase() {
        text.push(lower);
    }
}
