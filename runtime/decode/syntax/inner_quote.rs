//! Tells the quote that closes a string from an unescaped one inside it.
//!
//! Models write `"say "hi" twice"` and `"a 27" screen"`. The text around such a quote goes in, and
//! what the quote does comes out. If it could be read in two ways, the string is rejected.

use super::chars::{is_literal, is_quote, starts_with_comment, to_ascii_punctuation, word_len};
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
    /// An apostrophe, an inch mark, or the partner of a curly quote.
    StandsAlone,
}

/// A quote in a string that may close the string.
pub(super) struct InnerQuote<'a> {
    pub quote: char,
    /// The content of the string so far.
    pub before: &'a str,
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
        // "das Modell „Nordlicht" ist neu"
        if self.quote == '"' && !self.is_in_pair && self.closes_curly_quote() {
            return Ok(QuoteRole::StandsAlone);
        }
        if !self.is_in_pair && (self.quote != '"' || self.is_delimited() || self.ends_its_line()) {
            return Ok(QuoteRole::EndsString);
        }
        self.role_of_bare_quote().ok_or(Expected::EscapedQuote.into())
    }

    /// Whether this straight quote ends a string that a curly one opened, as in `{“a”: “b"}`.
    pub(super) fn ends_curly_string(&self) -> bool {
        if self.is_in_pair || self.curly_closer_follows() {
            return false;
        }
        match (self.position, self.next_token()) {
            (Position::Root, _) => false,
            (Position::Key, next) => next == Some(':'),
            (_, Some('}' | ']')) => true,
            (Position::Member, Some(',')) => self.after_next_token().is_some_and(starts_with_key),
            (_, Some(',')) => {
                self.after_next_token().is_some_and(|text| text.starts_with(is_quote))
            }
            _ => false,
        }
    }

    /// Whether this straight quote is the partner of a curly one in the string. It never is where
    /// JSON could go on after it.
    fn closes_curly_quote(&self) -> bool {
        let text_goes_on = match self.next_token() {
            Some(',' | ':') => self.after_next_token().is_some_and(starts_with_prose),
            _ => {
                !self.is_delimited() && !self.has_gap_then_quote() && self.next_token() != Some('#')
            }
        };
        text_goes_on
            && self.previous().is_some_and(|ch| !ch.is_whitespace())
            && has_open_curly_quote(self.before)
            && !self.curly_closer_follows()
    }

    /// Whether the open curly quote has a partner of its own, as in `“他说"你好"了”`.
    fn curly_closer_follows(&self) -> bool {
        let near = &self.after[..self.after.floor_char_boundary(MAX_KEY_BYTES)];
        near.chars().find(|ch| matches!(ch, '„' | '“' | '”')) == Some('”')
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
        let follows_digit = self.previous().is_some_and(|ch| ch.is_ascii_digit());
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
        let starts_symbol = self.previous() == Some(' ') && !next.is_whitespace() && next != '"';
        starts_word || starts_symbol
    }

    fn can_close_pair(&self) -> bool {
        let touches_content = self.previous().is_some_and(|ch| !ch.is_whitespace() && ch != ':');
        // In "say "a", "b" or "c" now" no key follows the comma, so the string goes on.
        let after_comma = self.after.trim_start().strip_prefix([',', '，']);
        let comma_is_text = self.position == Position::Member
            && after_comma.is_some_and(|text| !starts_with_key(text));
        touches_content && (!self.is_delimited() || comma_is_text)
    }

    fn previous(&self) -> Option<char> {
        self.before.chars().next_back()
    }

    /// The text after [`Self::next_token`], from its first character that is not white space.
    fn after_next_token(&self) -> Option<&str> {
        let mut chars = self.after.trim_start().chars();
        chars.next()?;
        Some(chars.as_str().trim_start())
    }

    fn next_char(&self) -> Option<char> {
        self.after.chars().next()
    }

    /// The next character that is not white space.
    fn next_token(&self) -> Option<char> {
        self.after.trim_start().chars().next().map(to_ascii_punctuation)
    }

    fn is_inside_word(&self) -> bool {
        self.previous().is_some_and(char::is_alphanumeric)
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
        self.previous() != Some(' ') && !next.starts_with("\" ")
    }
}

/// Whether the last double quote in `text` is a curly one that opens. `“` opens in English and
/// Chinese, and closes a German `„`.
fn has_open_curly_quote(text: &str) -> bool {
    let mut quotes = text.chars().rev().filter(|ch| matches!(ch, '„' | '“' | '”' | '"'));
    match quotes.next() {
        Some('„') => true,
        Some('“') => quotes.next() != Some('„'),
        _ => false,
    }
}

/// Whether `text` starts with words, and so with neither a key nor a value.
fn starts_with_prose(text: &str) -> bool {
    let near = &text[..text.floor_char_boundary(MAX_KEY_BYTES)];
    near.starts_with(|ch: char| ch.is_alphabetic() || ch == '„')
        && !is_literal(&near[..word_len(near)])
        && !starts_with_key(near)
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
