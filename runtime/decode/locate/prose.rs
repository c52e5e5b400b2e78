//! Moves a scan past prose, as long as that could be neither another answer nor a part of one.
//!
//! Prose is not read for its meaning. `Sure!` is ignored, while `count: 5` is not if the type has
//! a `count`, and neither is a bracket that could belong to JSON.

use super::reply_shape::{Container, ReplyShape};
use super::scan::{Content, OpenBrackets, Scan, ScanError};
use super::tags::{Tag, TagRole};
use crate::decode::syntax::{is_quote, to_ascii_punctuation, word_len};
use crate::schema::names;

/// The most bytes before a colon that are tried as a key. The limit keeps the scan linear.
const MAX_KEY_BYTES: usize = 64;

/// Right after a value, these say that it goes on or that something is left out.
const CONTINUATIONS: &[&str] = &["//", "/*", "..", "…", "+"];

/// The length of the one word in braces that `text` starts with, as in `{name}`.
pub(super) fn placeholder_len(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('{')?;
    let len = word_len(inside);
    let is_placeholder = len > 0 && inside[len..].starts_with('}');
    is_placeholder.then_some(len + "{}".len())
}

/// The unquoted word that `text` starts with. It may be empty.
pub(super) fn first_word(text: &str) -> &str {
    &text[..word_len(text)]
}

/// Moves past `ch`, or past the whole placeholder that it opens.
pub(super) fn skip(scan: &mut Scan, shape: &ReplyShape, ch: char) -> Result<(), ScanError> {
    if scan.last == Some(Content::Value) && may_change_value(scan.rest(), shape) {
        return Err(ScanError::PossibleSecondAnswer);
    }

    let mut len = ch.len_utf8();
    match to_ascii_punctuation(ch) {
        '{' if scan.open_brackets.is_none() => {
            len = placeholder_len(scan.rest()).ok_or(ScanError::PossibleSecondAnswer)?;
        }
        '{' | '}' => return Err(ScanError::PossibleSecondAnswer),
        // [1], or [the notes](url)
        '[' => {
            let outermost = OpenBrackets { start: scan.at, depth: 0 };
            scan.open_brackets.get_or_insert(outermost).depth += 1;
        }
        ']' => close_bracket(scan, shape)?,
        // count: 5
        ':' | '=' if gives_value_for_key(scan, shape, len) => {
            return Err(ScanError::PossibleSecondAnswer);
        }
        _ => {}
    }
    scan.skip_prose(len);
    Ok(())
}

/// Whether `prose`, which comes right after a value, may add to that value or take it back.
fn may_change_value(prose: &str, shape: &ReplyShape) -> bool {
    CONTINUATIONS.iter().any(|start| prose.starts_with(start))
        // No bracket would show a second thought about a scalar, or that there is none after all.
        || shape.may_be_scalar()
        || (shape.may_be_list() && may_start_with_item(prose, shape))
}

/// Whether `prose` starts with something that could be one more item of a list that closed early.
fn may_start_with_item(prose: &str, shape: &ReplyShape) -> bool {
    let item = prose.trim_start_matches(['-', '*', '•', ' ']);
    item.starts_with(is_quote)
        || (item.starts_with(|ch: char| ch.is_ascii_digit()) && shape.has_list_of_numbers())
        || shape.has_variant(first_word(item))
}

fn close_bracket(scan: &mut Scan, shape: &ReplyShape) -> Result<(), ScanError> {
    let brackets = scan.open_brackets.as_mut().ok_or(ScanError::PossibleSecondAnswer)?;
    if brackets.depth > 1 {
        brackets.depth -= 1;
        return Ok(());
    }

    // {"tags": ["a"]} Rather: ["a", "b"]
    let bracketed = &scan.text[brackets.start..scan.at];
    if !scan.candidates.is_empty() && could_be_list_field(bracketed, shape) {
        return Err(ScanError::PossibleSecondAnswer);
    }
    scan.open_brackets = None;
    Ok(())
}

/// Whether the text from a `[` up to its `]` could be one of the lists that the type holds.
fn could_be_list_field(bracketed: &str, shape: &ReplyShape) -> bool {
    let inside = bracketed.trim_start_matches(['[', '［']).trim();
    let looks_like_list = inside.is_empty() || inside.contains([',', '，', '"']);
    shape.has_list_of_numbers() || (looks_like_list && shape.has_list())
}

/// Whether the colon that the scan is at may stand between a key of the type and a value for it.
fn gives_value_for_key(scan: &Scan, shape: &ReplyShape, colon_len: usize) -> bool {
    let mut keys = last_words(label_before(scan.text, scan.at)).map(names::letters);
    if !scan.candidates.is_empty() {
        return keys.any(|key| shape.has_key(&key) || shape.is_wrapper(&key));
    }

    // "Here is what I found in the text:" ends in a key too, but it introduces the whole answer.
    let after_colon = &scan.rest()[colon_len..];
    keys.filter(|key| shape.has_key(key)).any(|key| match next_container(after_colon, shape) {
        Some(container) => shape.could_be_value_of(&key, container),
        None => true,
    })
}

/// The kind of JSON that `text` starts with, once white space and frames are passed.
fn next_container(text: &str, shape: &ReplyShape) -> Option<Container> {
    let is_markup = |ch: char| ch.is_whitespace() || matches!(ch, '`' | '~' | '*');
    let mut text = text.trim_start_matches(is_markup);
    if let Some(tag) = Tag::at_start_of(text)
        && tag.role == TagRole::Frame
    {
        text = text[tag.len..].trim_start_matches(is_markup);
    }
    if first_word(text).eq_ignore_ascii_case("json") {
        text = text["json".len()..].trim_start();
    }

    match to_ascii_punctuation(text.chars().next()?) {
        '{' if placeholder_len(text).is_none() => Some(Container::Object),
        '[' if shape.may_be_list() => Some(Container::List),
        _ => None,
    }
}

/// The words that lead up to the colon at `colon`, without the markup in `**Unit price**:`.
fn label_before(text: &str, colon: usize) -> &str {
    let start = text.ceil_char_boundary(colon.saturating_sub(MAX_KEY_BYTES));
    let label = text[start..colon].rsplit([':', '：', '=', '\n']).next().unwrap_or_default();
    label.trim_end_matches(|ch: char| !ch.is_alphanumeric())
}

/// Each ending of `label` that starts at a word: `the unit price`, `unit price` and `price`.
/// Chinese has no spaces, so there a word may start at any character.
fn last_words(label: &str) -> impl Iterator<Item = &str> {
    label.char_indices().filter_map(|(at, ch)| {
        let is_inside_word = label[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
        (ch.is_alphanumeric() && !is_inside_word).then_some(&label[at..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_may_be_a_key_from_any_of_its_words_on() {
        let text = "Note: the **unit price**:";
        let label = label_before(text, text.len() - 1);

        let endings: Vec<_> = last_words(label).map(names::letters).collect();
        assert_eq!(endings, ["theunitprice", "unitprice", "price"]);
    }

    #[test]
    fn only_one_bare_word_in_braces_is_a_placeholder() {
        assert_eq!(placeholder_len("{name} here"), Some(6));
        assert_eq!(placeholder_len("{}"), None);
        assert_eq!(placeholder_len("{name: 1}"), None);
    }
}
