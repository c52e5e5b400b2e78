//! A position in the text that is being parsed, which moves over white space and comments.

use super::chars::{starts_with_comment, to_ascii_punctuation};
use super::error::{Expected, SyntaxError};
use crate::lean::contains;
use crate::outcome::{Repair, Repairs};

const BYTE_ORDER_MARK: char = '\u{feff}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';

pub(super) struct Cursor<'a> {
    pub text: &'a str,
    /// The offset of the next byte to read.
    pub at: usize,
    /// The repairs that the text so far has needed.
    pub repairs: Repairs,
    /// How many lists are open here. A comment inside one is rejected.
    pub open_lists: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, repairs: Repairs::default(), open_lists: 0 }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn rest_bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Reads the very next character.
    pub(super) fn next_char(&mut self) -> Result<char, SyntaxError> {
        let ch = self.rest().chars().next().ok_or(SyntaxError::CutOff)?;
        self.at += ch.len_utf8();
        Ok(ch)
    }

    /// Moves to the next token and returns its first character, with punctuation as ASCII.
    #[inline(always)]
    pub(super) fn peek_token(&mut self) -> Result<char, SyntaxError> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/' | b'#' | 0x80..) | None => return self.peek_unusual_token(),
                Some(&byte) => return Ok(char::from(byte)),
            }
        }
    }

    /// Moves past the punctuation that [`Self::peek_token`] returned.
    #[inline]
    pub(super) fn skip_punctuation(&mut self) {
        if self.text.as_bytes()[self.at].is_ascii() {
            self.at += 1;
        } else {
            self.repairs.add(Repair::FullWidth);
            // All full-width punctuation has this length.
            self.at += '，'.len_utf8();
        }
    }

    /// The part of [`Self::peek_token`] that strict JSON never needs.
    #[cold]
    fn peek_unusual_token(&mut self) -> Result<char, SyntaxError> {
        loop {
            let ch = self.rest().chars().next().ok_or(SyntaxError::CutOff)?;
            if ch.is_whitespace() || ch == BYTE_ORDER_MARK || ch == ZERO_WIDTH_SPACE {
                if !ch.is_ascii() {
                    self.repairs.add(Repair::FullWidth);
                }
                self.at += ch.len_utf8();
            } else if starts_with_comment(self.rest()) {
                self.skip_comment()?;
            } else {
                return Ok(to_ascii_punctuation(ch));
            }
        }
    }

    /// Moves past a comment, unless it may stand for data. Whether it stands for a missing key is
    /// checked when the object is conformed.
    fn skip_comment(&mut self) -> Result<(), SyntaxError> {
        let before = &self.text[..self.at];
        let terminator = if self.rest().starts_with("/*") { "*/" } else { "\n" };
        let Some((comment, after)) = self.rest()[1..].split_once(terminator) else {
            self.at = self.text.len();
            return Err(SyntaxError::CutOff);
        };
        self.at = self.text.len() - after.len();

        // ["a" /* and 20 more */], or ["a"], // and 20 more
        let last_token = before.trim_end().trim_end_matches([',', '，']).trim_end();
        let may_stand_for_items = self.open_lists > 0 || last_token.ends_with([']', '］']);
        // /* ... */
        let has_ellipsis = contains(comment, "...") || comment.contains('…');
        // // "limit": 2, or the end of a string such as "see "x" //example.com"
        let may_be_json = comment.contains('"');
        if may_stand_for_items || has_ellipsis || may_be_json {
            return Err(Expected::NoComment.into());
        }
        self.repairs.add(Repair::Comment);
        Ok(())
    }
}
