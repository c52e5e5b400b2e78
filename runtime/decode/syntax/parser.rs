//! A recursive-descent parser for JSON and the loose forms of it that models write.
//!
//! Text goes in. A node in the tree comes out, with the repairs that it took.

use super::chars::{is_quote, literal_node, word_len};
use super::cursor::Cursor;
use super::error::{Expected, SyntaxError};
use super::inner_quote::Position;
use super::string;
use crate::decode::limits::MAX_DEPTH;
use crate::json::{ByteRange, Member, Node, Tree, number};
use crate::outcome::{Repair, Repairs};

/// Room for this many members spares a small reply the cost of growing the list.
const USUAL_OPEN_MEMBERS: usize = 16;

/// A text that a tree holds, so that the tree's plain strings and numbers can point into it.
#[derive(Clone, Copy)]
pub(in crate::decode) struct TreeText<'a> {
    text: &'a str,
    span: ByteRange,
}

impl<'a> TreeText<'a> {
    pub(in crate::decode) fn new(text: &'a str, tree: &mut Tree) -> Self {
        Self { text, span: tree.add_text(text) }
    }
}

/// A value, and the repairs that it took to read it.
#[derive(Clone, Copy)]
pub(in crate::decode) struct Parsed {
    pub node: Node,
    pub repairs: Repairs,
}

/// Parses the value that starts at the offset `at`, and moves `at` to its end or to the error.
pub(in crate::decode) fn parse_at(
    text: TreeText,
    at: &mut usize,
    tree: &mut Tree,
) -> Result<Parsed, SyntaxError> {
    let mut parser = Parser::new(text, *at, tree);
    let node = parser.value(Position::Root, 0);
    *at = parser.cursor.at;
    Ok(Parsed { node: node?, repairs: parser.cursor.repairs })
}

/// The lists and objects that are open at the error in the value that starts at `at`, innermost
/// first. Each holds the elements that were complete, and then the open one inside it.
pub(in crate::decode) fn parse_until_error(
    text: TreeText,
    at: usize,
    tree: &mut Tree,
) -> Vec<Node> {
    let mut parser = Parser::new(text, at, tree);
    match parser.value(Position::Root, 0) {
        Ok(_) => Vec::new(),
        Err(_) => parser.unfinished,
    }
}

/// Parses a text that is one value and nothing else. The value will stand `depth` levels inside
/// another.
pub(in crate::decode) fn parse_whole(
    text: &str,
    tree: &mut Tree,
    depth: usize,
) -> Result<Parsed, SyntaxError> {
    let mut parser = Parser::new(TreeText::new(text, tree), 0, tree);
    if depth > 0 {
        // One of the levels around this value may be a list.
        parser.cursor.open_lists = 1;
    }
    let node = parser.value(Position::Root, depth)?;
    if !parser.cursor.rest().trim_start().is_empty() {
        return Err(Expected::End.into());
    }
    Ok(Parsed { node, repairs: parser.cursor.repairs })
}

/// What follows an opening bracket, an item or a member.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Element,
    /// The closing bracket, which has been read.
    End,
}

/// An item or a member's value. After an error, `value` is as much of it as is sure.
struct Element {
    value: Option<Node>,
    next: Result<Next, SyntaxError>,
}

struct Parser<'a, 'reply> {
    cursor: Cursor<'a>,
    /// Where the tree holds the cursor's text.
    text_span: ByteRange,
    tree: &'a mut Tree<'reply>,
    /// The items so far of all open lists, outermost first.
    open_items: Vec<Node>,
    /// The members so far of all open objects, outermost first.
    open_members: Vec<Member>,
    /// The lists and objects that an error has left open so far, innermost first.
    unfinished: Vec<Node>,
    string_buffer: String,
}

// The functions marked `inline(always)` run for every token, and a call would cost as much as they do.
impl<'a, 'reply> Parser<'a, 'reply> {
    fn new(text: TreeText<'a>, at: usize, tree: &'a mut Tree<'reply>) -> Self {
        Self {
            cursor: Cursor::new(text.text, at),
            text_span: text.span,
            tree,
            open_items: Vec::new(),
            open_members: Vec::with_capacity(USUAL_OPEN_MEMBERS),
            unfinished: Vec::new(),
            string_buffer: String::new(),
        }
    }

    /// Parses a value that has `depth` lists and objects around it.
    #[inline(always)]
    fn value(&mut self, position: Position, depth: usize) -> Result<Node, SyntaxError> {
        match self.cursor.peek_token()? {
            '{' | '[' if depth >= MAX_DEPTH => Err(SyntaxError::TooDeep),
            '{' if depth == 0 && self.cursor.rest().starts_with("{{\"") => self.doubled_braces(),
            '{' => self.object(depth + 1),
            '[' => self.list(depth + 1),
            '0'..='9' | '-' | '+' | '.' => self.number(position),
            quote if is_quote(quote) => self.string(quote, position).map(Node::String),
            _ => self.literal(),
        }
    }

    /// Parses `{{"a": 1}}`, which models learn from Python's format strings.
    #[cold]
    fn doubled_braces(&mut self) -> Result<Node, SyntaxError> {
        self.cursor.repairs.add(Repair::Wrapper);
        self.cursor.skip_punctuation();
        let object = self.object(1)?;
        match self.separator('}')? {
            Next::End => Ok(object),
            Next::Element => Err(Expected::ClosingBrace.into()),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        let first = self.open_members.len();
        let outcome = self.members(depth);

        let object = self.tree.add_object(&self.open_members[first..]);
        self.open_members.truncate(first);
        self.close(object, outcome)
    }

    #[inline(always)]
    fn members(&mut self, depth: usize) -> Result<(), SyntaxError> {
        let mut next = self.skip_opener_or_comma('}')?;
        while next == Next::Element {
            let key = match self.plain_key_and_colon() {
                Some(key) => key,
                None => self.any_key_and_colon()?,
            };
            let element = self.element(Position::Member, depth, '}');
            if let Some(value) = element.value {
                self.open_members.push(Member { key, value });
            }
            next = element.next?;
        }
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        let first = self.open_items.len();
        self.cursor.open_lists += 1;
        let outcome = self.items(depth);
        self.cursor.open_lists -= 1;

        let list = self.tree.add_array(&self.open_items[first..]);
        self.open_items.truncate(first);
        self.close(list, outcome)
    }

    #[inline(always)]
    fn items(&mut self, depth: usize) -> Result<(), SyntaxError> {
        let mut next = self.skip_opener_or_comma(']')?;
        while next == Next::Element {
            let element = self.element(Position::Item, depth, ']');
            if let Some(item) = element.value {
                self.open_items.push(item);
            }
            next = element.next?;
        }
        Ok(())
    }

    /// Parses a value in a list or an object that ends with `closer`, and moves past what follows.
    #[inline(always)]
    fn element(&mut self, position: Position, depth: usize, closer: char) -> Element {
        let value = match self.value(position, depth) {
            Ok(value) => value,
            Err(error) => {
                return Element { value: self.unfinished.last().copied(), next: Err(error) };
            }
        };
        let next = self.after_element(value, closer);
        // In `[4, 12 000]`, the 12 is only the start of a value.
        let is_complete = next.is_ok() || matches!(value, Node::Array(_) | Node::Object(_));
        Element { value: is_complete.then_some(value), next }
    }

    #[inline(always)]
    fn close(&mut self, node: Node, outcome: Result<(), SyntaxError>) -> Result<Node, SyntaxError> {
        if outcome.is_err() {
            self.unfinished.push(node);
        }
        outcome.map(|()| node)
    }

    /// Moves past an opening bracket or a comma, and past `closer` if that comes next.
    #[inline(always)]
    fn skip_opener_or_comma(&mut self, closer: char) -> Result<Next, SyntaxError> {
        self.cursor.skip_punctuation();
        if self.cursor.peek_token()? != closer {
            return Ok(Next::Element);
        }
        self.cursor.skip_punctuation();
        Ok(Next::End)
    }

    /// Moves past what follows `element` in a list or an object that ends with `closer`.
    #[inline(always)]
    fn after_element(&mut self, element: Node, closer: char) -> Result<Next, SyntaxError> {
        // A shortcut for the usual case: a comma, and then the next key or string.
        if self.cursor.rest_bytes().starts_with(b", \"") {
            self.cursor.at += ", ".len();
            return Ok(Next::Element);
        }

        let element_end = self.cursor.at;
        let mut token = self.cursor.peek_token()?;

        // {"a": [1]]} and [{"a": 1}}] close the element twice.
        let closes_element =
            matches!((element, token), (Node::Array(_), ']') | (Node::Object(_), '}'));
        if closes_element && token != closer {
            self.cursor.repairs.add(Repair::SurplusCloser);
            self.cursor.skip_punctuation();
            token = self.cursor.peek_token()?;
        }
        self.separator_at(token, closer, element_end)
    }

    /// Moves past a comma or `closer`.
    fn separator(&mut self, closer: char) -> Result<Next, SyntaxError> {
        let element_end = self.cursor.at;
        let token = self.cursor.peek_token()?;
        self.separator_at(token, closer, element_end)
    }

    /// Moves past `token`, which is the first one after the element that ended at `element_end`.
    #[inline(always)]
    fn separator_at(
        &mut self,
        token: char,
        closer: char,
        element_end: usize,
    ) -> Result<Next, SyntaxError> {
        if token == ',' {
            let next = self.skip_opener_or_comma(closer)?;
            if next == Next::End {
                self.cursor.repairs.add(Repair::TrailingComma);
            }
            return Ok(next);
        }
        if token == closer {
            self.cursor.skip_punctuation();
            return Ok(Next::End);
        }

        // A comma may be missing at a line break. But a line that starts with a sign could be the
        // rest of a sum, or a bullet.
        let starts_line = self.cursor.text[element_end..self.cursor.at].contains('\n');
        if starts_line && !matches!(token, '+' | '-' | '.' | '}' | ']') {
            self.cursor.repairs.add(Repair::MissingComma);
            return Ok(Next::Element);
        }
        let expected =
            if closer == '}' { Expected::CommaOrBrace } else { Expected::CommaOrBracket };
        Err(expected.into())
    }

    /// A shortcut for `"key":` with no escape in it, which is nearly every key.
    #[inline(always)]
    fn plain_key_and_colon(&mut self) -> Option<ByteRange> {
        let after_quote = self.cursor.rest_bytes().strip_prefix(b"\"")?;
        let len = string::plain_len(after_quote);
        if !after_quote[len..].starts_with(b"\":") {
            return None;
        }
        let start = self.cursor.at + "\"".len();
        self.cursor.at = start + len + "\":".len();
        Some(self.text_span.part(start, len))
    }

    #[inline(never)]
    fn any_key_and_colon(&mut self) -> Result<ByteRange, SyntaxError> {
        let key = self.key()?;
        if self.cursor.peek_token()? != ':' {
            return Err(Expected::Colon.into());
        }
        self.cursor.skip_punctuation();
        Ok(key)
    }

    fn key(&mut self) -> Result<ByteRange, SyntaxError> {
        let first = self.cursor.peek_token()?;
        let start = self.cursor.at;
        if !is_quote(first) {
            return self.loose_key(start);
        }

        let key = self.string(first, Position::Key)?;
        // Only a straight quote gets a second reading. The search for its partner ends at the next
        // key, whereas the search for any other could cross the whole text each time.
        if self.cursor.peek_token()? == ':' || first != '"' {
            return Ok(key);
        }
        self.loose_key(start)
    }

    /// Parses a key at `start` that lacks one quote or both: `tags:`, `tags":` or `"tags:`.
    fn loose_key(&mut self, start: usize) -> Result<ByteRange, SyntaxError> {
        let text = self.cursor.text;
        let has_opening_quote = text[start..].starts_with('"');
        let word_start = start + usize::from(has_opening_quote);
        let len = word_len(&text[word_start..]);
        let after = &text[word_start + len..];
        if len == 0 || (has_opening_quote && !after.starts_with(':')) {
            return Err(Expected::Key.into());
        }

        let has_closing_quote = after.starts_with("\":");
        self.cursor.at = word_start + len + usize::from(has_closing_quote);
        self.cursor.repairs.add(Repair::UnquotedKey);
        Ok(self.text_span.part(word_start, len))
    }

    #[inline(always)]
    fn string(&mut self, opener: char, position: Position) -> Result<ByteRange, SyntaxError> {
        self.cursor.at += opener.len_utf8();
        let start = self.cursor.at;
        if opener == '"'
            && let Some(len) = string::read_plain(&mut self.cursor)
        {
            return Ok(self.text_span.part(start, len));
        }
        string::read_into(&mut self.cursor, opener, position, &mut self.string_buffer)?;
        Ok(self.tree.add_text(&self.string_buffer))
    }

    /// Parses a number, and keeps it as written. Only its target type can say what `007` means.
    fn number(&mut self, position: Position) -> Result<Node, SyntaxError> {
        let start = self.cursor.at;
        let rest = self.cursor.rest();
        let is_in_number =
            |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E' | b'_');
        let len = rest.bytes().take_while(is_in_number).count();
        let token = &rest[..len];
        self.cursor.at += len;

        if !number::is_json(token) {
            if !is_loose_number(token, position) {
                let is_cut_off = len == rest.len();
                return Err(if is_cut_off { SyntaxError::CutOff } else { Expected::Number.into() });
            }
            self.cursor.repairs.add(Repair::LooseNumber);
        }
        Ok(Node::Number(self.text_span.part(start, len)))
    }

    /// Parses `true`, `false` or `null`.
    fn literal(&mut self) -> Result<Node, SyntaxError> {
        let rest = self.cursor.rest_bytes();
        for (word, node) in [("true", Node::True), ("false", Node::False), ("null", Node::Null)] {
            if let Some([b',' | b'}' | b']', ..]) = rest.strip_prefix(word.as_bytes()) {
                self.cursor.at += word.len();
                return Ok(node);
            }
        }
        self.any_literal()
    }

    /// Parses a literal whatever follows it, and also as Python and SQL spell it.
    #[inline(never)]
    fn any_literal(&mut self) -> Result<Node, SyntaxError> {
        let rest = self.cursor.rest_bytes();
        let len = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let word = &rest[..len];
        let Some(node) = literal_node(word) else {
            let is_cut_off = len == rest.len();
            return Err(if is_cut_off { SyntaxError::CutOff } else { Expected::Value.into() });
        };
        if word[0].is_ascii_uppercase() {
            self.cursor.repairs.add(Repair::PythonLiteral);
        }
        self.cursor.at += len;
        Ok(node)
    }
}

/// Whether `token`, which is no JSON number, still has one reading, as `+1` and `.5` have.
fn is_loose_number(token: &str, position: Position) -> bool {
    if number::has_leading_zero(token) {
        // `[1,000]` may be one number. Elsewhere the zeros may belong to a string, such as a postcode.
        return position != Position::Item;
    }
    number::to_json(token).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<(String, Vec<Repair>), SyntaxError> {
        let mut tree = Tree::over(text);
        let parsed = parse_whole(text, &mut tree, 0)?;
        Ok((tree.json(parsed.node), parsed.repairs.iter().collect()))
    }

    #[test]
    fn strict_json_needs_no_repair() {
        let json = r#"{"a":[1,-2.5e3,true,null],"b":"say \"hi\"\n"}"#;
        assert_eq!(parse(json), Ok((json.to_owned(), Vec::new())));
    }

    #[test]
    fn each_kind_of_damage_is_recorded_as_its_own_repair() {
        let cases = [
            (r#"{"a": true,}"#, Repair::TrailingComma),
            (r#"{a: true}"#, Repair::UnquotedKey),
            (r#"{'a': true}"#, Repair::Quotes),
            (r#"{"a": True}"#, Repair::PythonLiteral),
            (r#"{"a"：true}"#, Repair::FullWidth),
            (r#"{"a": /* sure */ true}"#, Repair::Comment),
            (r#"{{"a": true}}"#, Repair::Wrapper),
        ];
        let is_wrong = |(text, repair): &(&str, Repair)| {
            parse(text) != Ok((r#"{"a":true}"#.to_owned(), vec![*repair]))
        };
        let wrong: Vec<_> = cases.into_iter().filter(is_wrong).collect();
        assert_eq!(wrong, []);
    }

    #[test]
    fn a_value_that_is_cut_anywhere_is_never_closed() {
        let json = r#"{"a": [12, true, "caf\u00e9"], "b": {"c": null}}"#;
        let accepted: Vec<_> = (0..json.len()).filter(|len| parse(&json[..*len]).is_ok()).collect();
        assert_eq!(accepted, [0_usize; 0]);
    }

    #[test]
    fn nesting_stops_at_the_limit() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(parse(&nested(MAX_DEPTH)).is_ok());
        assert_eq!(parse(&nested(MAX_DEPTH + 1)), Err(SyntaxError::TooDeep));
    }
}
