//! Cuts JSON that is still arriving into tokens. It knows nothing of nesting or of the user's type.
//!
//! The text may end anywhere, even inside a token. The lexer then remembers where that token began,
//! and goes on with it when it is called with a longer text.

use std::ops::Range;

use deepseek_typed_runtime::number;

/// The length of an escape such as `\n`.
const SHORT_ESCAPE_LEN: usize = 2;
/// The length of an escape such as `\u00e9`.
const UNICODE_ESCAPE_LEN: usize = 6;

#[derive(Debug, PartialEq)]
pub(super) struct Token {
    pub kind: TokenKind,
    /// Where it is in the text. The range of a string includes its quotation marks.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind {
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    String,
    /// The start of a string, up to the last whole character or escape. The same string comes again
    /// each time that it has grown, and at last as a `String`.
    UnfinishedString,
    Null,
    NumberOrBool,
    /// Something that JSON does not have, such as `'a'`, `+1` or `None`.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Bracket {
    Curly,
    Square,
}

impl Bracket {
    pub(super) fn closer(self) -> char {
        match self {
            Self::Curly => '}',
            Self::Square => ']',
        }
    }
}

pub(super) struct Lexer {
    /// The first byte that has not been read.
    at: usize,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    BetweenTokens,
    InString {
        start: usize,
    },
    /// In a run without quotation marks, which should turn out to be a number or a literal.
    InWord {
        start: usize,
    },
}

impl Lexer {
    pub(super) fn starting_at(at: usize) -> Self {
        Self { at, state: State::BetweenTokens }
    }

    /// The next token, or `None` if there is nothing to report until `text` has grown.
    pub(super) fn next_token(&mut self, text: &str) -> Option<Token> {
        match self.state {
            State::BetweenTokens => self.begin_token(text),
            State::InWord { start } => self.read_word(text, start),
            State::InString { start } => {
                let reported_end = self.at;
                let token = self.read_string(text, start);
                if token.range.end == reported_end {
                    return None;
                }
                Some(token)
            }
        }
    }

    fn begin_token(&mut self, text: &str) -> Option<Token> {
        let bytes = text.as_bytes();
        while is_white_space(*bytes.get(self.at)?) {
            self.at += 1;
        }

        let start = self.at;
        self.at += 1;
        let kind = match bytes[start] {
            b'{' => TokenKind::Open(Bracket::Curly),
            b'[' => TokenKind::Open(Bracket::Square),
            b'}' => TokenKind::Close(Bracket::Curly),
            b']' => TokenKind::Close(Bracket::Square),
            b',' => TokenKind::Comma,
            b':' => TokenKind::Colon,
            b'"' => return Some(self.read_string(text, start)),
            _ => return self.read_word(text, start),
        };
        Some(Token { kind, range: start..self.at })
    }

    /// Reads on in the string that opened at `start`, as far as the text allows.
    fn read_string(&mut self, text: &str, start: usize) -> Token {
        let bytes = text.as_bytes();
        while let Some(byte) = bytes.get(self.at) {
            match byte {
                b'"' => {
                    self.at += 1;
                    self.state = State::BetweenTokens;
                    return Token { kind: TokenKind::String, range: start..self.at };
                }
                b'\\' => match escape_len(&bytes[self.at..]) {
                    Some(len) => self.at += len,
                    None => break,
                },
                _ => self.at += 1,
            }
        }

        self.state = State::InString { start };
        Token { kind: TokenKind::UnfinishedString, range: start..self.at }
    }

    /// Reads on in the word that began at `start`. It is whole only once something follows it,
    /// since `12` may be the start of `125`.
    fn read_word(&mut self, text: &str, start: usize) -> Option<Token> {
        self.state = State::InWord { start };
        while !ends_word(*text.as_bytes().get(self.at)?) {
            self.at += 1;
        }
        self.state = State::BetweenTokens;

        let kind = match &text[start..self.at] {
            "null" => TokenKind::Null,
            "true" | "false" => TokenKind::NumberOrBool,
            word if number::is_json(word) => TokenKind::NumberOrBool,
            _ => TokenKind::Invalid,
        };
        Some(Token { kind, range: start..self.at })
    }
}

fn is_white_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

fn ends_word(byte: u8) -> bool {
    is_white_space(byte) || matches!(byte, b',' | b'}' | b']')
}

/// The length of the escape that `bytes` start with, or `None` if it has not all arrived.
///
/// The two halves of a surrogate pair, such as `\ud83e\udd80`, count as one escape, because the
/// first half alone is no character.
fn escape_len(bytes: &[u8]) -> Option<usize> {
    let len = single_escape_len(bytes)?;
    if len != UNICODE_ESCAPE_LEN || !is_high_surrogate(bytes) {
        return Some(len);
    }

    let rest = &bytes[len..];
    if *rest.first()? != b'\\' {
        return Some(len);
    }
    Some(len + single_escape_len(rest)?)
}

fn single_escape_len(bytes: &[u8]) -> Option<usize> {
    if *bytes.get(1)? != b'u' {
        return Some(SHORT_ESCAPE_LEN);
    }

    for at in SHORT_ESCAPE_LEN..UNICODE_ESCAPE_LEN {
        if !bytes.get(at)?.is_ascii_hexdigit() {
            // As in "C:\usr". What follows is plain text, and may be the closing quotation mark.
            return Some(SHORT_ESCAPE_LEN);
        }
    }
    Some(UNICODE_ESCAPE_LEN)
}

/// Whether `escape` is one of `\ud800` to `\udbff`.
fn is_high_surrogate(escape: &[u8]) -> bool {
    matches!(escape, [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text of each token, as `pieces` arrive one after another.
    fn tokens(pieces: &[&str]) -> Vec<String> {
        let mut lexer = Lexer::starting_at(0);
        let mut text = String::new();
        let mut tokens = Vec::new();
        for piece in pieces {
            text.push_str(piece);
            while let Some(token) = lexer.next_token(&text) {
                tokens.push(text[token.range].to_owned());
            }
        }
        tokens
    }

    #[test]
    fn a_number_is_reported_only_once_something_follows_it() {
        assert_eq!(tokens(&["[ 1", "2", "5"]), ["["]);
        assert_eq!(tokens(&["[ 1", "2", "5]"]), ["[", "125", "]"]);
    }

    #[test]
    fn a_string_is_reported_each_time_that_it_grows() {
        assert_eq!(tokens(&["\"", "a", "", "b\""]), ["\"", "\"a", "\"ab\""]);
    }

    #[test]
    fn half_an_escape_is_held_back() {
        let pieces = [r#""a\"#, "u00", r"e9\ud83e", r"\udd8", "0"];
        assert_eq!(tokens(&pieces), [r#""a"#, r#""a\u00e9"#, r#""a\u00e9\ud83e\udd80"#]);
    }

    #[test]
    fn an_escaped_quotation_mark_does_not_end_a_string() {
        assert_eq!(tokens(&[r#""a\"b\\","#]), [r#""a\"b\\""#, ","]);
    }

    #[test]
    fn a_broken_escape_does_not_swallow_the_end_of_its_string() {
        let strings = [r#""\u""#, r#""C:\usr""#, r#""\ud83e""#, r#""\ud83e\"""#, r#""\é""#];
        assert_eq!(tokens(&strings), strings);
    }
}
