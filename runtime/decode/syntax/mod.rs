//! Parses one JSON value, mending syntax that has exactly one reading.
//!
//! Each repair starts where strict JSON would fail, so valid JSON is never rewritten. Text that
//! ends early is never closed.

mod string;

use super::MAX_DEPTH;
use crate::Repair;
use crate::json::{ByteRange, Member, Node, Tree, number};
use crate::outcome::Repairs;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SyntaxError {
    /// The text ends inside the value.
    Cut,
    Deep,
    Expected(&'static str),
    /// What stands beside the value is not accounted for.
    Stray(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    Key,
    Member,
    Item,
}

/// A text, and its place in the tree, into which plain strings and numbers point.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub text: &'a str,
    span: ByteRange,
}

impl<'a> Placed<'a> {
    pub(super) fn new(text: &'a str, tree: &mut Tree) -> Self {
        Self { text, span: tree.add_text(text) }
    }
}

struct Parser<'a, 'r> {
    text: &'a str,
    span: ByteRange,
    at: usize,
    tree: &'a mut Tree<'r>,
    repairs: Repairs,
    /// How many lists are open.
    lists: usize,
    items: Vec<Node>,
    members: Vec<Member>,
    scratch: String,
}

pub(super) type Parsed = Result<(Node, Repairs), SyntaxError>;

/// Parses the value that starts at `at`. Gives also where it ends, or where its flaw is.
pub(super) fn value(placed: Placed, at: usize, tree: &mut Tree) -> (Parsed, usize) {
    let mut parser = Parser::new(placed, at, tree);
    (parser.value(Place::Root, 0).map(|node| (node, parser.repairs)), parser.at)
}

/// Parses a text that is one value and nothing else, `depth` levels inside another.
pub(super) fn whole(text: &str, tree: &mut Tree, depth: usize) -> Parsed {
    let mut parser = Parser::new(Placed::new(text, tree), 0, tree);
    // Where this value will stand is not known here, and it may be in a list.
    parser.lists = usize::from(depth > 0);
    let node = parser.value(Place::Root, depth)?;
    if !text[parser.at..].trim_start().is_empty() {
        return Err(SyntaxError::Expected("the end of the value"));
    }
    Ok((node, parser.repairs))
}

/// The ASCII for a piece of JSON punctuation in its full-width form.
pub(super) fn narrow(letter: char) -> char {
    match letter {
        '｛' => '{',
        '｝' => '}',
        '［' => '[',
        '］' => ']',
        '：' => ':',
        '，' => ',',
        _ => letter,
    }
}

pub(super) fn is_quote(letter: char) -> bool {
    matches!(letter, '"' | '\'' | '“' | '”' | '‘' | '＂')
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '-')
}

/// The length of the bare key or literal that `text` starts with.
pub(super) fn word_len(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_numeric() || first == '-') {
        return 0;
    }
    text.find(|letter| !is_word(letter)).unwrap_or(text.len())
}

/// Whether `text` starts with a short key and its colon.
fn starts_with_key(text: &str) -> bool {
    let text = text.trim_start();
    let text = &text[..text.floor_char_boundary(128)];
    let after = match text.strip_prefix(is_quote) {
        Some(quoted) => {
            quoted.split_once(|letter| is_quote(letter) || letter == '’').map(|(_, after)| after)
        }
        None => Some(word_len(text)).filter(|len| *len > 0).map(|len| &text[len..]),
    };
    after.is_some_and(|after| after.trim_start().starts_with([':', '：']))
}

impl<'a, 'r> Parser<'a, 'r> {
    fn new(Placed { text, span }: Placed<'a>, at: usize, tree: &'a mut Tree<'r>) -> Self {
        let (repairs, items, members, scratch) = Default::default();
        Self { text, span, at, tree, repairs, lists: 0, items, members, scratch }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves to the next token and gives its first character.
    #[inline(always)]
    fn peek(&mut self) -> Result<char, SyntaxError> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/' | b'#' | 0x80..) | None => return self.peek_unusual(),
                Some(&byte) => return Ok(byte.into()),
            }
        }
    }

    #[cold]
    fn peek_unusual(&mut self) -> Result<char, SyntaxError> {
        loop {
            let rest = self.rest();
            let letter = rest.chars().next().ok_or(SyntaxError::Cut)?;
            if letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}') {
                if !letter.is_ascii() {
                    self.repairs.add(Repair::FullWidth);
                }
                self.at += letter.len_utf8();
            } else if rest.starts_with("/*") {
                // /* a note */
                self.comment("*/")?;
            } else if rest.starts_with("//") || rest.starts_with("# ") {
                // // a note
                self.comment("\n")?;
            } else {
                return Ok(narrow(letter));
            }
        }
    }

    fn comment(&mut self, end: &str) -> Result<(), SyntaxError> {
        let start = self.at;
        let Some((comment, _)) = self.rest()[1..].split_once(end) else {
            self.at = self.text.len();
            return Err(SyntaxError::Cut);
        };
        self.at += 1 + comment.len() + end.len();
        // It may say that items are left out, or be the end of a string or a member itself. Missing
        // keys are caught when the object is conformed.
        let before = self.text[..start].trim_end().trim_end_matches([',', '，']).trim_end();
        let by_list = self.lists > 0 || before.ends_with([']', '］']);
        if by_list || comment.contains("...") || comment.contains(['…', '"']) {
            return Err(SyntaxError::Expected("no comment, and all of the data"));
        }
        self.repairs.add(Repair::Comment);
        Ok(())
    }

    /// Moves past the punctuation that [`Self::peek`] gave.
    #[inline]
    fn bump(&mut self) {
        if self.text.as_bytes()[self.at].is_ascii() {
            self.at += 1;
        } else {
            self.repairs.add(Repair::FullWidth);
            self.at += '，'.len_utf8();
        }
    }

    fn value(&mut self, place: Place, depth: usize) -> Result<Node, SyntaxError> {
        match self.peek()? {
            '{' | '[' if depth >= MAX_DEPTH => Err(SyntaxError::Deep),
            // {{"a": 1}}
            '{' if depth == 0 && self.rest().starts_with("{{\"") => self.doubled_braces(),
            // {"a": 1}
            '{' => self.object(depth + 1),
            // [1, 2]
            '[' => self.array(depth + 1),
            // -1.5, +1, .5
            '0'..='9' | '-' | '+' | '.' => self.number(place),
            // "a", 'a', “a”
            quote if is_quote(quote) => self.string(quote, place).map(Node::String),
            // true, None
            _ => self.literal(),
        }
    }

    fn doubled_braces(&mut self) -> Result<Node, SyntaxError> {
        self.repairs.add(Repair::Wrapper);
        self.bump();
        let node = self.object(1)?;
        if self.separator('}', Node::Null)? { Err(SyntaxError::Expected("`}`")) } else { Ok(node) }
    }

    fn object(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        let start = self.members.len();
        let mut more = self.open('}')?;
        while more {
            let key = self.key()?;
            if self.peek()? != ':' {
                return Err(SyntaxError::Expected("`:` after the key"));
            }
            self.bump();
            let value = self.value(Place::Member, depth)?;
            self.members.push(Member { key, value });
            more = self.separator('}', value)?;
        }
        let node = self.tree.add_object(&self.members[start..]);
        self.members.truncate(start);
        Ok(node)
    }

    fn array(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        let start = self.items.len();
        self.lists += 1;
        let mut more = self.open(']')?;
        while more {
            let item = self.value(Place::Item, depth)?;
            self.items.push(item);
            more = self.separator(']', item)?;
        }
        let node = self.tree.add_array(&self.items[start..]);
        self.items.truncate(start);
        self.lists -= 1;
        Ok(node)
    }

    /// Moves past an opening bracket or a comma, and says whether an entry follows.
    #[inline(always)]
    fn open(&mut self, closer: char) -> Result<bool, SyntaxError> {
        self.bump();
        let closes = self.peek()? == closer;
        if closes {
            self.bump();
        }
        Ok(!closes)
    }

    /// Moves past what follows `entry`, and says whether another follows.
    #[inline(always)]
    fn separator(&mut self, closer: char, entry: Node) -> Result<bool, SyntaxError> {
        let (end, mut next) = (self.at, self.peek()?);
        // {"a": [1]]}, [{"a": 1}}]
        if next != closer && matches!((entry, next), (Node::Array(_), ']') | (Node::Object(_), '}'))
        {
            self.repairs.add(Repair::SurplusCloser);
            self.bump();
            next = self.peek()?;
        }
        if next == ',' {
            let more = self.open(closer)?;
            if !more {
                self.repairs.add(Repair::TrailingComma);
            }
            Ok(more)
        } else if next == closer {
            self.bump();
            Ok(false)
        } else if self.text[end..self.at].contains('\n')
            && !matches!(next, '+' | '-' | '.' | '}' | ']')
        {
            // The next entry starts a line. With a sign it could be a sum, or a bullet.
            self.repairs.add(Repair::MissingComma);
            Ok(true)
        } else {
            Err(SyntaxError::Expected(if closer == '}' { "`,` or `}`" } else { "`,` or `]`" }))
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<ByteRange, SyntaxError> {
        let first = self.peek()?;
        let start = self.at + usize::from(first == '"');
        if is_quote(first) {
            let key = self.string(first, Place::Key)?;
            // `"tags: ["a"]` lacks a closing quote. Only a straight one is given up on, as the
            // search for it ends at the next key, and any other could cross the whole text.
            if self.peek()? == ':' || first != '"' {
                return Ok(key);
            }
        }
        // tags:, tags":
        let end = start + word_len(&self.text[start..]);
        let after = &self.text[end..];
        if end == start || (first == '"' && !after.starts_with(':')) {
            return Err(SyntaxError::Expected("a key in quotes and `:`"));
        }
        self.repairs.add(Repair::UnquotedKey);
        self.at = end + usize::from(after.starts_with("\":"));
        Ok(self.span.part(start, end - start))
    }

    fn number(&mut self, place: Place) -> Result<Node, SyntaxError> {
        let rest = self.rest();
        let is_part = |byte: &u8| byte.is_ascii_digit() || b"-+.eE_".contains(byte);
        let len = rest.bytes().take_while(is_part).count();
        let token = &rest[..len];
        self.at += len;
        if !number::is_json(token) {
            // `[1,000]` may be one number. Elsewhere the zeros may belong to a string, such as a postcode.
            let readable = match number::has_leading_zero(token) {
                true => place != Place::Item,
                false => number::to_json(token).is_some(),
            };
            if !readable {
                return Err(if len == rest.len() {
                    SyntaxError::Cut
                } else {
                    SyntaxError::Expected("a number")
                });
            }
            self.repairs.add(Repair::LooseNumber);
        }
        Ok(Node::Number(self.span.part(self.at - len, len)))
    }

    fn literal(&mut self) -> Result<Node, SyntaxError> {
        let rest = self.rest();
        let word = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        let node = match word {
            "true" | "True" | "TRUE" => Node::True,
            "false" | "False" | "FALSE" => Node::False,
            "null" | "None" | "Null" | "NULL" => Node::Null,
            _ if word.len() == rest.len() => return Err(SyntaxError::Cut),
            _ => return Err(SyntaxError::Expected("a value")),
        };
        if word.as_bytes()[0].is_ascii_uppercase() {
            self.repairs.add(Repair::PythonLiteral);
        }
        self.at += word.len();
        Ok(node)
    }
}
