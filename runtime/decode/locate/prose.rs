//! Moves a scan past prose, as long as that could be neither another answer nor a part of one.
//!
//! Prose is not read for its meaning. `Sure!` is ignored, while `count: 5` is not if the type has
//! a `count`, and neither is a bracket that could belong to JSON.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::scan::{Content, OpenBrackets, Scan, ScanError};
use crate::decode::syntax::{to_ascii_punctuation, word_len};
use crate::schema::Root;
use crate::schema::names;
use crate::schema::shape::{Field, Shape};

/// The most bytes before a colon that are tried as a key. The limit keeps the scan linear.
const MAX_KEY_BYTES: usize = 64;

/// Right after a value, these say that it goes on or that something is left out.
const CONTINUATIONS: &[&str] = &[",", "，", "//", "/*", "..", "…", "+"];

/// The length of the one word in braces that `text` starts with, as in `{name}`.
pub(super) fn placeholder_len(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('{')?;
    let len = word_len(inside);
    let is_placeholder = len > 0 && inside[len..].starts_with('}');
    is_placeholder.then_some(len + "{}".len())
}

/// Judges prose against the type that the reply should hold.
pub(super) struct ProseReader<'a> {
    root: &'a Root,
    /// The letters of each key of the type, at any depth. Most replies never need them.
    keys: OnceCell<HashSet<String>>,
}

impl<'a> ProseReader<'a> {
    pub(super) fn new(root: &'a Root) -> Self {
        Self { root, keys: OnceCell::new() }
    }

    /// Moves past `ch`, or past the whole placeholder that it opens.
    pub(super) fn skip(&self, scan: &mut Scan, ch: char) -> Result<(), ScanError> {
        if scan.last == Some(Content::Value) && self.may_change_value(scan.rest()) {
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
            ']' => self.close_bracket(scan)?,
            // count: 5
            ':' | '=' if self.follows_key(scan) => return Err(ScanError::PossibleSecondAnswer),
            _ => {}
        }
        scan.skip_prose(len);
        Ok(())
    }

    /// Whether `prose`, which comes right after a value, may add to that value or take it back.
    fn may_change_value(&self, prose: &str) -> bool {
        if CONTINUATIONS.iter().any(|start| prose.starts_with(start)) {
            return true;
        }
        // No bracket would show a second thought about a scalar, or that there is none after all.
        let is_scalar = |shape: &Shape| !matches!(shape, Shape::Object(_) | Shape::List { .. });
        self.root.shape.takes_null() || self.root.shape.may_be(&is_scalar)
    }

    fn close_bracket(&self, scan: &mut Scan) -> Result<(), ScanError> {
        let brackets = scan.open_brackets.as_mut().ok_or(ScanError::PossibleSecondAnswer)?;
        if brackets.depth > 1 {
            brackets.depth -= 1;
            return Ok(());
        }

        // {"tags": ["a"]} Rather: ["a", "b"]
        let bracketed = &scan.text[brackets.start..scan.at];
        if !scan.candidates.is_empty() && self.could_be_list_field(bracketed) {
            return Err(ScanError::PossibleSecondAnswer);
        }
        scan.open_brackets = None;
        Ok(())
    }

    /// Whether the text from a `[` up to its `]` could be one of the lists that the type holds.
    fn could_be_list_field(&self, bracketed: &str) -> bool {
        let inside = bracketed.trim_start_matches(['[', '［']).trim();
        let looks_like_list = inside.is_empty() || inside.contains([',', '，', '"']);

        let mut could_be = false;
        self.root.shape.visit(&mut |shape| {
            if let Shape::List { item, .. } = shape {
                let holds_numbers =
                    matches!(item.present(), Shape::Integer(_) | Shape::Float { .. });
                could_be |= looks_like_list || holds_numbers;
            }
        });
        could_be
    }

    /// Whether the prose so far ends in a key of the type. The wrapper's key counts only after a
    /// value, since "Here are the items:" is a common way to introduce one.
    fn follows_key(&self, scan: &Scan) -> bool {
        let keys = self.keys.get_or_init(|| keys_of(self.root.shape));
        let wrapper = if scan.candidates.is_empty() { None } else { self.root.wrapper };

        let label = label_before(scan.text, scan.at);
        last_words(label).any(|words| {
            let letters = names::letters(words);
            keys.contains(&letters) || wrapper == Some(&letters)
        })
    }
}

/// The letters of every key in `shape`, at any depth.
fn keys_of(shape: &'static Shape) -> HashSet<String> {
    let mut keys = HashSet::new();
    shape.visit(&mut |shape| {
        if let Shape::Object(fields) = shape {
            let named = fields.iter().filter(|field| !field.flattened);
            keys.extend(named.flat_map(Field::names).map(names::letters));
        }
    });
    keys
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
