//! Passes over prose that is inert: it could not be another answer, or a part of one.

use std::collections::HashSet;

use super::{RIVAL, Scanner, Seen};
use crate::Repair;
use crate::decode::syntax::{self, SyntaxError, narrow};
use crate::schema::names;
use crate::schema::shape::{Field, Shape};

/// The most bytes before a colon that are tried as a key.
const MAX_KEY: usize = 64;

/// The length of the bare word in braces that `text` starts with, as in `{name}`.
pub(super) fn placeholder_len(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('{')?;
    let len = syntax::word_len(inside);
    (len > 0 && inside[len..].starts_with('}')).then_some(len + 2)
}

impl Scanner<'_, '_, '_> {
    pub(super) fn prose(&mut self, letter: char) -> Result<(), SyntaxError> {
        let (rest, follows_value) = (self.rest(), !self.met.values.is_empty());
        let mut len = letter.len_utf8();
        // , "more": 1    // the rest is left out    ...
        let goes_on = self.met.last == Seen::Value
            && [",", "，", "//", "/*", "..", "…", "+"].iter().any(|start| rest.starts_with(start));
        // No bracket would show a second thought about a scalar, or that there is none after all.
        let scalar = |shape: &Shape| !matches!(shape, Shape::Object(_) | Shape::List { .. });
        let unbracketed = || self.root.shape.takes_null() || self.root.shape.may_be(&scalar);
        if goes_on || (self.met.last == Seen::Value && unbracketed()) {
            return Err(RIVAL);
        }
        match (narrow(letter), self.met.citation) {
            // {name}
            ('{', None) => len = placeholder_len(rest).ok_or(RIVAL)?,
            // [1], [the notes](url)
            ('[', None) => self.met.citation = Some((self.at, 1)),
            ('[', Some((start, depth))) => self.met.citation = Some((start, depth + 1)),
            (']', Some((start, depth @ 2..))) => self.met.citation = Some((start, depth - 1)),
            (']', Some((start, _))) if !(follows_value && self.could_be_field(start)) => {
                self.met.citation = None;
            }
            ('{' | '}' | ']', _) => return Err(RIVAL),
            // count: 5
            (':' | '=', _) if self.follows_key(follows_value) => return Err(RIVAL),
            _ => {}
        }
        self.at += len;
        self.met.repairs.add(Repair::Prose);
        (self.met.last, self.met.last_in_line, self.met.just_opened) =
            (Seen::Prose, Seen::Prose, false);
        Ok(())
    }

    /// Whether the square brackets from `start` to here could be a list that the type holds.
    fn could_be_field(&self, start: usize) -> bool {
        let inside = self.text[start..self.at].trim_start_matches(['[', '［']).trim();
        let like_a_list = inside.is_empty() || inside.contains([',', '，', '"']);
        let mut could = false;
        self.root.shape.visit(&mut |shape| {
            if let Shape::List { item, .. } = shape {
                could |= like_a_list
                    || matches!(item.present(), Shape::Integer(_) | Shape::Float { .. });
            }
        });
        could
    }

    /// Whether the prose up to here ends in a key of the type, or after a value in its wrapper's.
    fn follows_key(&self, follows_value: bool) -> bool {
        let before =
            &self.text[self.text.ceil_char_boundary(self.at.saturating_sub(MAX_KEY))..self.at];
        let before = before.rsplit([':', '：', '=', '\n']).next().unwrap_or_default();
        let before = before.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let keys = self.keys.get_or_init(|| {
            let mut keys = HashSet::new();
            self.root.shape.visit(&mut |shape| {
                let Shape::Object(fields) = shape else { return };
                let named = fields.iter().filter(|field| !field.flattened);
                keys.extend(named.flat_map(Field::names).map(names::letters));
            });
            keys
        });
        let wrapper = self.root.wrapper.filter(|_| follows_value);
        let starts_word = |(at, letter): &(usize, char)| {
            letter.is_alphanumeric()
                && !before[..*at].ends_with(|last: char| last.is_ascii_alphanumeric())
        };
        let mut endings =
            before.char_indices().filter(starts_word).map(|(at, _)| names::letters(&before[at..]));
        endings.any(|key| keys.contains(&key) || wrapper == Some(&key))
    }
}
