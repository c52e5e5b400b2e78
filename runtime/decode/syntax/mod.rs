//! Parses one JSON value, mending syntax that has exactly one reading.
//!
//! Each repair starts where strict JSON would fail, so valid JSON is never rewritten. Text that
//! ends early is never closed.

mod string;

use super::{MAX_DEPTH, number};
use crate::Repair;
use crate::attempt::Repairs;
use crate::tree::{Member, Node, Span, Tree};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    /// The text ends inside the value.
    Cut,
    Deep,
    Expected(&'static str),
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
pub(super) struct Stored<'a> {
    pub text: &'a str,
    span: Span,
}

impl<'a> Stored<'a> {
    pub(super) fn new(text: &'a str, tree: &mut Tree) -> Self {
        Self { text, span: tree.add_text(text) }
    }
}

pub(super) struct Parser<'a, 'r> {
    text: &'a str,
    span: Span,
    /// After a fault, where it is.
    pub at: usize,
    tree: &'a mut Tree<'r>,
    pub repairs: Repairs,
    /// How many values were read whole.
    pub values: usize,
    items: Vec<Node>,
    members: Vec<Member>,
    scratch: String,
}

/// Parses a text that is one value and nothing else, `depth` levels inside another.
pub(super) fn whole(text: &str, tree: &mut Tree, depth: usize) -> Result<(Node, Repairs), Fault> {
    let mut parser = Parser::new(Stored::new(text, tree), 0, tree);
    let node = parser.value(Place::Root, depth)?;
    if !text[parser.at..].trim_start().is_empty() {
        return Err(Fault::Expected("the end of the value"));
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
fn word_len(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_numeric() || first == '-') {
        return 0;
    }
    text.find(|letter| !is_word(letter)).unwrap_or(text.len())
}

/// Whether `text` starts with a short key and its colon.
pub(super) fn starts_with_key(text: &str) -> bool {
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
    pub(super) fn new(
        Stored { text, span }: Stored<'a>,
        at: usize,
        tree: &'a mut Tree<'r>,
    ) -> Self {
        let (items, members, scratch) = Default::default();
        Self {
            text,
            span,
            at,
            tree,
            repairs: Repairs::default(),
            values: 0,
            items,
            members,
            scratch,
        }
    }

    pub(super) fn root(&mut self) -> Result<Node, Fault> {
        self.value(Place::Root, 0)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves to the next token and gives its first character.
    #[inline(always)]
    fn peek(&mut self) -> Result<char, Fault> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/' | b'#' | 0x80..) | None => return self.peek_unusual(),
                Some(&byte) => return Ok(byte.into()),
            }
        }
    }

    #[cold]
    fn peek_unusual(&mut self) -> Result<char, Fault> {
        loop {
            let rest = self.rest();
            let letter = rest.chars().next().ok_or(Fault::Cut)?;
            let hash_comment = letter == '#' && self.text[..self.at].ends_with(char::is_whitespace);
            if letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}') {
                if !letter.is_ascii() {
                    self.repairs.add(Repair::FullWidth);
                }
                self.at += letter.len_utf8();
            } else if rest.starts_with("/*") {
                self.comment("*/")?;
            } else if rest.starts_with("//") || hash_comment {
                self.comment("\n")?;
            } else {
                return Ok(narrow(letter));
            }
        }
    }

    fn comment(&mut self, end: &str) -> Result<(), Fault> {
        let Some((comment, _)) = self.rest()[1..].split_once(end) else {
            self.at = self.text.len();
            return Err(Fault::Cut);
        };
        self.at += 1 + comment.len() + end.len();
        if comment.contains("...") || comment.contains('…') {
            return Err(Fault::Expected("the data that this comment leaves out"));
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

    fn value(&mut self, place: Place, depth: usize) -> Result<Node, Fault> {
        let node = match self.peek()? {
            '{' | '[' if depth >= MAX_DEPTH => return Err(Fault::Deep),
            '{' => self.object(depth + 1)?,
            '[' => self.array(depth + 1)?,
            '0'..='9' | '-' | '+' | '.' => self.number(place)?,
            quote if is_quote(quote) => Node::String(self.string(quote, place)?),
            _ => self.literal()?,
        };
        self.values += 1;
        Ok(node)
    }

    fn object(&mut self, depth: usize) -> Result<Node, Fault> {
        let start = self.members.len();
        let mut more = self.open('}')?;
        while more {
            let key = self.key()?;
            if self.peek()? != ':' {
                return Err(Fault::Expected("`:` after the key"));
            }
            self.bump();
            let value = self.value(Place::Member, depth)?;
            self.members.push(Member { key, value });
            more = self.separator('}', matches!(value, Node::Array(_)).then_some(']'))?;
        }
        let node = self.tree.add_object(&self.members[start..]);
        self.members.truncate(start);
        Ok(node)
    }

    fn array(&mut self, depth: usize) -> Result<Node, Fault> {
        let start = self.items.len();
        let mut more = self.open(']')?;
        while more {
            let item = self.value(Place::Item, depth)?;
            self.items.push(item);
            more = self.separator(']', matches!(item, Node::Object(_)).then_some('}'))?;
        }
        let node = self.tree.add_array(&self.items[start..]);
        self.items.truncate(start);
        Ok(node)
    }

    /// Moves past an opening bracket or a comma, and says whether an entry follows.
    #[inline(always)]
    fn open(&mut self, closer: char) -> Result<bool, Fault> {
        self.bump();
        let closes = self.peek()? == closer;
        if closes {
            self.bump();
        }
        Ok(!closes)
    }

    /// Moves past what follows an entry, and says whether another follows. `doubled` is the
    /// entry's own closer, which closes nothing here if it comes again.
    #[inline(always)]
    fn separator(&mut self, closer: char, doubled: Option<char>) -> Result<bool, Fault> {
        let mut next = self.peek()?;
        if Some(next) == doubled {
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
        } else {
            Err(Fault::Expected(if closer == '}' { "`,` or `}`" } else { "`,` or `]`" }))
        }
    }

    fn key(&mut self) -> Result<Span, Fault> {
        let first = self.peek()?;
        let mut start = self.at;
        if is_quote(first) {
            let key = self.string(first, Place::Key)?;
            if self.peek()? == ':' {
                return Ok(key);
            }
            // Perhaps the closing quote is missing, as in `"tags: ["a"]`.
            start += first.len_utf8();
        }
        let end = start + word_len(&self.text[start..]);
        let after = &self.text[end..];
        if end == start || (is_quote(first) && !after.starts_with(':')) {
            return Err(Fault::Expected("a key in quotes and `:`"));
        }
        self.repairs.add(Repair::UnquotedKey);
        self.at = end + usize::from(after.starts_with("\":"));
        Ok(self.span.part(start, end - start))
    }

    fn number(&mut self, place: Place) -> Result<Node, Fault> {
        let rest = self.rest();
        let len = rest
            .bytes()
            .take_while(|byte| {
                matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E' | b'_')
            })
            .count();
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
                    Fault::Cut
                } else {
                    Fault::Expected("a number")
                });
            }
            self.repairs.add(Repair::LooseNumber);
        }
        Ok(Node::Number(self.span.part(self.at - len, len)))
    }

    fn literal(&mut self) -> Result<Node, Fault> {
        let rest = self.rest();
        let word = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        let node = match word {
            "true" | "True" | "TRUE" => Node::Bool(true),
            "false" | "False" | "FALSE" => Node::Bool(false),
            "null" | "None" | "Null" | "NULL" => Node::Null,
            _ if word.len() == rest.len() => return Err(Fault::Cut),
            _ => return Err(Fault::Expected("a value")),
        };
        if word.as_bytes()[0].is_ascii_uppercase() {
            self.repairs.add(Repair::PythonLiteral);
        }
        self.at += word.len();
        Ok(node)
    }
}
