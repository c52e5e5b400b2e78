//! Tells the quote that closes a string from an unescaped one inside it.
//!
//! Models write `"say "hi" twice"` and `"a 27" screen"`. The text around such a quote goes in, and
//! what the quote does comes out. If it could be read in two ways, the string is rejected.

use super::chars::{is_quote, starts_with_comment, to_ascii_punctuation, word_len};
use super::error::{Expected, SyntaxError};

/// How far to look for the colon after something that may be a key. The limit keeps parsing linear.
const MAX_KEY_BYTES: usize = 128;

/// Where a value or a key stands, which decides what may follow it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    /// It is the whole value.
    Root,
    Key,
    /// It is the value of a key.
    Member,
    /// It is an item of a list.
    Item,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum QuoteRole {
    EndsString,
    /// The first quote of `"hi"` in `"say "hi" twice"`.
    OpensPair,
    ClosesPair,
    /// An apostrophe or an inch mark.
    StandsAlone,
}

/// A quote in a string that is of the kind which closes the string.
pub(super) struct InnerQuote<'a> {
    pub quote: char,
    /// The last character of the string so far.
    pub previous: Option<char>,
    /// All text after the quote.
    pub after: &'a str,
    pub position: Position,
    /// Whether an earlier quote has opened a pair that is not closed yet.
    pub is_in_pair: bool,
}

impl InnerQuote<'_> {
    pub(super) fn role(&self) -> Result<QuoteRole, SyntaxError> {
        if matches!(self.position, Position::Root | Position::Key) {
            return Ok(QuoteRole::EndsString);
        }
        // 'it's'
        if matches!(self.quote, '\'' | '’') && self.is_inside_word() {
            return Ok(QuoteRole::StandsAlone);
        }
        // “the “best” one”
        if matches!(self.quote, '”' | '’') && self.is_in_pair {
            return Ok(QuoteRole::ClosesPair);
        }
        if !self.is_in_pair && (self.quote != '"' || self.is_delimited() || self.ends_its_line()) {
            return Ok(QuoteRole::EndsString);
        }
        self.role_of_bare_quote().ok_or(Expected::EscapedQuote.into())
    }

    /// The role of a straight quote that does not end the string, if it has only one.
    fn role_of_bare_quote(&self) -> Option<QuoteRole> {
        // "a" "b" may be two strings, and in "3" #8 screws" a comment may follow.
        if self.has_gap_then_quote() || self.next_token() == Some('#') {
            return None;
        }
        if self.is_in_pair {
            return self.can_close_pair().then_some(QuoteRole::ClosesPair);
        }
        // "a 27" screen". In a list, an inch mark cannot be told from the end of an item.
        let follows_digit = self.previous.is_some_and(|ch| ch.is_ascii_digit());
        if follows_digit && self.position == Position::Member {
            return Some(QuoteRole::StandsAlone);
        }
        self.can_open_pair().then_some(QuoteRole::OpensPair)
    }

    fn can_open_pair(&self) -> bool {
        let Some(next) = self.next_char() else {
            return false;
        };
        // "say "hi" twice"
        let starts_word = next.is_alphanumeric();
        // "pay "$5" now"
        let starts_symbol = self.previous == Some(' ') && !next.is_whitespace() && next != '"';
        starts_word || starts_symbol
    }

    fn can_close_pair(&self) -> bool {
        let touches_content = self.previous.is_some_and(|ch| !ch.is_whitespace() && ch != ':');
        // In "say "a", "b" or "c" now" no key follows the comma, so the string goes on.
        let after_comma = self.after.trim_start().strip_prefix([',', '，']);
        let comma_is_text = self.position == Position::Member
            && after_comma.is_some_and(|text| !starts_with_key(text));
        touches_content && (!self.is_delimited() || comma_is_text)
    }

    fn next_char(&self) -> Option<char> {
        self.after.chars().next()
    }

    /// The next character that is not white space.
    fn next_token(&self) -> Option<char> {
        self.after.trim_start().chars().next().map(to_ascii_punctuation)
    }

    fn is_inside_word(&self) -> bool {
        self.previous.is_some_and(char::is_alphanumeric)
            && self.next_char().is_some_and(char::is_alphanumeric)
    }

    /// Whether what follows is something that can follow a string in JSON.
    fn is_delimited(&self) -> bool {
        matches!(self.next_token(), None | Some(',' | ':' | '}' | ']'))
            || starts_with_comment(self.after.trim_start())
    }

    fn has_gap_then_quote(&self) -> bool {
        self.next_token().is_some_and(is_quote) && self.next_char() != self.next_token()
    }

    /// Whether the next key or item starts a new line, and only the comma is missing.
    fn ends_its_line(&self) -> bool {
        let next = self.after.trim_start();
        let gap = &self.after[..self.after.len() - next.len()];
        if !gap.contains('\n') || !self.has_gap_then_quote() {
            return false;
        }
        if self.position != Position::Item {
            return starts_with_key(next);
        }
        // With a space at the join, two items may be the halves of one string, as in Python.
        self.previous != Some(' ') && !next.starts_with("\" ")
    }
}

/// Whether `text` starts with a short key and its colon.
fn starts_with_key(text: &str) -> bool {
    let text = text.trim_start();
    let text = &text[..text.floor_char_boundary(MAX_KEY_BYTES)];
    after_key(text).is_some_and(|after| after.trim_start().starts_with([':', '：']))
}

/// What follows the quoted or unquoted key that `text` starts with.
fn after_key(text: &str) -> Option<&str> {
    if let Some(quoted) = text.strip_prefix(is_quote) {
        let (_key, after) = quoted.split_once(|ch| is_quote(ch) || ch == '’')?;
        return Some(after);
    }
    match word_len(text) {
        0 => None,
        len => Some(&text[len..]),
    }
}
