//! The loop that reads a reply from start to end, and decides what each piece of it is.

use super::prose::{self, placeholder_len};
use super::reasoning::ReasoningReader;
use super::reply_shape::ReplyShape;
use super::scan::{Candidate, Content, Scan, ScanError};
use super::tags::{Tag, TagRole};
use super::{brackets, dsml, frames};
use crate::decode::format_echo::{self, Remainder};
use crate::decode::syntax::{self, Parsed, SyntaxError, TreeText, is_quote, to_ascii_punctuation};
use crate::json::{Node, Tree};
use crate::outcome::{Repair, Repairs};
use crate::schema::Root;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The values in a text, and the repairs that it took to get at them.
pub(in crate::decode) struct Located<'a> {
    pub candidates: Vec<Candidate<'a>>,
    pub repairs: Repairs,
}

pub(in crate::decode) struct LocateError {
    pub cause: ScanError,
    /// The offset at which the scan stopped.
    pub at: usize,
    /// Where the piece that has the error starts.
    pub piece_start: usize,
    /// The values that were complete by then.
    pub values_before: Vec<Node>,
}

/// Parses every value in `text` into `tree`. The type of `root` decides what could be a value.
pub(in crate::decode) fn locate<'a>(
    text: &'a str,
    root: &Root,
    tree: &mut Tree,
) -> Result<Located<'a>, LocateError> {
    scan_text(text, root, tree, LoneEcho::Skip)
}

/// As [`locate`], for a reply in which `{"type": "json_object"}` may be the answer.
pub(in crate::decode) fn locate_with_echo<'a>(
    text: &'a str,
    root: &Root,
    tree: &mut Tree,
) -> Result<Located<'a>, LocateError> {
    scan_text(text, root, tree, LoneEcho::IsValue)
}

/// What a scan makes of `{"type": "json_object"}`.
#[derive(Clone, Copy, PartialEq)]
enum LoneEcho {
    Skip,
    IsValue,
}

fn scan_text<'a>(
    text: &'a str,
    root: &Root,
    tree: &mut Tree,
    lone_echo: LoneEcho,
) -> Result<Located<'a>, LocateError> {
    if let Some(string) = parse_as_inside_of_string(text, tree) {
        let candidates = vec![Candidate { node: string.node, tool: None }];
        return Ok(Located { candidates, repairs: string.repairs });
    }

    let mut scanner = Scanner::new(text, root, tree, lone_echo);
    match scanner.run_past_reasoning() {
        Ok(()) => {
            Ok(Located { candidates: scanner.scan.candidates, repairs: scanner.scan.repairs })
        }
        Err(cause) => {
            let values_before = scanner.scan.candidates.iter().map(|found| found.node).collect();
            let piece_start = scanner.piece_start;
            Err(LocateError { cause, at: scanner.scan.at, piece_start, values_before })
        }
    }
}

/// Reads `{\"a\": 1}`, which is JSON that was encoded as a string and then lost its outer quotes.
fn parse_as_inside_of_string(text: &str, tree: &mut Tree) -> Option<Parsed> {
    let text = text.trim_start();
    if !text.starts_with("{\\\"") && !text.starts_with("{\\n") {
        return None;
    }
    syntax::parse_whole(&format!("\"{}\"", text.trim_end()), tree, 0).ok()
}

/// A string, number, literal or name that the scan has looked ahead to.
struct Scalar {
    value: Parsed,
    end: usize,
}

struct Scanner<'a, 's, 'reply> {
    scan: Scan<'a>,
    /// Where the piece that is being read starts.
    piece_start: usize,
    root: &'s Root,
    lone_echo: LoneEcho,
    shape: ReplyShape,
    reasoning: ReasoningReader,
    /// For each kind of opening quote, how far the last look ahead for its closing one went.
    quote_searches: Vec<(char, usize)>,
    tree: &'s mut Tree<'reply>,
    tree_text: TreeText<'a>,
}

impl<'a, 's, 'reply> Scanner<'a, 's, 'reply> {
    fn new(text: &'a str, root: &'s Root, tree: &'s mut Tree<'reply>, lone_echo: LoneEcho) -> Self {
        Self {
            scan: Scan::new(text, 0),
            piece_start: 0,
            root,
            lone_echo,
            shape: ReplyShape::new(root),
            reasoning: ReasoningReader::default(),
            quote_searches: Vec::new(),
            tree_text: TreeText::new(text, tree),
            tree,
        }
    }

    /// Scans the text. An error does not count if it turns out to lie inside reasoning.
    fn run_past_reasoning(&mut self) -> Result<(), ScanError> {
        let Err(error) = self.run() else {
            return Ok(());
        };
        let is_too_deep = error == ScanError::Syntax(SyntaxError::TooDeep);
        if is_too_deep || !self.reasoning.recover(&mut self.scan, self.piece_start) {
            return Err(error);
        }
        self.run()
    }

    fn run(&mut self) -> Result<(), ScanError> {
        while let Some(ch) = self.scan.rest().chars().next() {
            self.piece_start = self.scan.at;
            self.read_piece(ch)?;
        }
        if self.scan.pending_tool.is_some() {
            return Err(SyntaxError::CutOff.into());
        }
        if self.scan.open_brackets.is_some() {
            return Err(ScanError::PossibleSecondAnswer);
        }
        if let Some(at) = self.scan.doubtful_brackets
            && self.scan.has_prose
        {
            self.scan.at = at;
            return Err(ScanError::BracketsInProse);
        }
        Ok(())
    }

    /// Moves past the piece that starts with `ch`.
    fn read_piece(&mut self, ch: char) -> Result<(), ScanError> {
        if ch.is_whitespace() || ch == BYTE_ORDER_MARK {
            if matches!(ch, '\n' | '\r') {
                self.scan.last_in_line = None;
            }
            self.scan.at += ch.len_utf8();
            return Ok(());
        }
        if frames::skip_fence(&mut self.scan, &self.shape)
            || self.skip_punctuation_after_value(ch)?
        {
            return Ok(());
        }
        if ch == '<' {
            if let Some(tag) = Tag::at_start_of(self.scan.rest()) {
                return self.read_tag(&tag);
            }
            if frames::skip_stop_token(&mut self.scan) {
                return Ok(());
            }
        }

        // Inside the prose's own square brackets, nothing is a value.
        let may_be_value = self.scan.open_brackets.is_none();
        if may_be_value && self.opens_value(ch) {
            return self.read_bracketed_value();
        }
        if self.scan.last_in_line == Some(Content::Value) {
            return Err(ScanError::ValueInSentence);
        }
        if may_be_value && self.scan.last_in_line.is_none() {
            if frames::skip_call_name(&mut self.scan) {
                return Ok(());
            }
            if let Some(scalar) = self.scalar_on_its_own_line()? {
                self.scan.at = scalar.end;
                self.scan.add_value(scalar.value);
                return Ok(());
            }
        }
        prose::skip(&mut self.scan, &self.shape, ch)
    }

    /// Moves past `ch` if it is punctuation that may trail a value, and says whether it did.
    fn skip_punctuation_after_value(&mut self, ch: char) -> Result<bool, ScanError> {
        if self.scan.last != Some(Content::Value) {
            return Ok(false);
        }
        let on_line_of_value = self.scan.last_in_line == Some(Content::Value);
        let repair = match to_ascii_punctuation(ch) {
            closer @ ('}' | ']') => {
                self.check_surplus_closer(closer)?;
                Repair::SurplusCloser
            }
            // save({"a": 1})
            ')' if on_line_of_value && self.scan.call_has_parenthesis => Repair::LeakedCall,
            // {"a": 1};
            ';' if on_line_of_value => Repair::Prose,
            // {"a": 1}, says that more was to come.
            ',' => return Err(ScanError::PossibleSecondAnswer),
            _ => return Ok(false),
        };
        self.scan.skip(ch.len_utf8(), repair);
        Ok(true)
    }

    /// A model may miscount its closing brackets, as in `{"a": 1}}`. But `{"a": 1}]}` closes a list
    /// and an object, and a scalar has no brackets to miscount. Those are the end of a longer value.
    fn check_surplus_closer(&mut self, closer: char) -> Result<(), ScanError> {
        let last_value = self.scan.candidates.last().map(|candidate| candidate.node);
        let follows_brackets = matches!(last_value, Some(Node::Object(_) | Node::Array(_)));
        let first_closer = *self.scan.surplus_closer.get_or_insert(closer);
        if follows_brackets && closer == first_closer {
            Ok(())
        } else {
            Err(ScanError::PossibleSecondAnswer)
        }
    }

    fn read_tag(&mut self, tag: &Tag<'a>) -> Result<(), ScanError> {
        if tag.role == TagRole::Reasoning {
            return self.reasoning.skip(&mut self.scan, tag);
        }
        if tag.role == TagRole::Invoke && tag.is_special_token && !tag.is_closing {
            return dsml::read_call(&mut self.scan, tag, self.tree_text, self.tree);
        }
        frames::skip_tag(&mut self.scan, tag)
    }

    /// Whether `ch` is a bracket that opens JSON. Prose has brackets too, as in `{name}` and `[1]`.
    fn opens_value(&self, ch: char) -> bool {
        let rest = self.scan.rest();
        match to_ascii_punctuation(ch) {
            '{' => placeholder_len(rest).is_none(),
            '[' => {
                let inside = rest.trim_start_matches(['[', '［']).trim_start();
                self.shape.may_be_list() || inside.starts_with(['{', '｛'])
            }
            _ => false,
        }
    }

    fn read_bracketed_value(&mut self) -> Result<(), ScanError> {
        // Some servers stream a call's arguments as `{}` first, which gives {}{"a": 1}.
        if self.scan.at == 0 && self.scan.text.starts_with("{}{") && !self.shape.may_be_list() {
            self.scan.skip("{}".len(), Repair::Prose);
            return Ok(());
        }
        let start = self.scan.at;
        let mut value = syntax::parse_at(self.tree_text, &mut self.scan.at, self.tree)?;
        match format_echo::remove(self.tree, self.root, value.node) {
            Remainder::All => {}
            Remainder::Part(node) => {
                value.node = node;
                value.repairs.add(Repair::FormatEcho);
            }
            Remainder::Nothing if self.lone_echo == LoneEcho::IsValue => {}
            Remainder::Nothing => {
                self.scan.repairs.add(Repair::FormatEcho);
                return Ok(());
            }
        }
        if brackets::may_be_punctuation(&self.scan, start, &self.shape) {
            self.scan.doubtful_brackets.get_or_insert(start);
        }
        self.scan.add_value(value);
        Ok(())
    }

    /// The scalar that starts this line, if only frames follow it there.
    fn scalar_on_its_own_line(&mut self) -> Result<Option<Scalar>, ScanError> {
        let Some(scalar) = self.peek_json_scalar().or_else(|| self.peek_variant_name()) else {
            return Ok(None);
        };
        let after = self.scan.text[scalar.end..].trim_start_matches([' ', '\t']);

        // "Porto", "Rome" are items that have lost their list.
        if let Some(next) = after.strip_prefix([',', '，'])
            && self.shape.has_list()
            && self.starts_scalar(next.trim_start())
        {
            return Err(ScanError::PossibleSecondAnswer);
        }
        let after = after.trim_start_matches([' ', '\t', ',']);

        // "remarks": "x" is a member that has lost its object.
        if self.scan.rest().starts_with(is_quote) && after.starts_with([':', '：']) {
            return Err(ScanError::PossibleSecondAnswer);
        }
        let ends_line = after.is_empty() || after.starts_with(['\n', '\r', '`', '~', '<']);
        if !ends_line {
            return Ok(None);
        }
        // A scalar has no brackets, so only a frame can set it off from the prose before it.
        if self.scan.last == Some(Content::Prose) && !self.scan.frame_just_opened {
            return Err(ScanError::PossibleSecondAnswer);
        }
        Ok(Some(scalar))
    }

    /// Whether `text` starts as a string, a number or the name of a variant does.
    fn starts_scalar(&self, text: &str) -> bool {
        text.starts_with(|ch: char| is_quote(ch) || ch.is_ascii_digit() || ch == '-')
            || self.shape.has_variant(prose::first_word(text))
    }

    /// The string, number or literal that starts here.
    fn peek_json_scalar(&mut self) -> Option<Scalar> {
        let first = self.scan.rest().chars().next()?;
        if !(first.is_alphanumeric() || first == '-' || is_quote(first)) {
            return None;
        }
        // A string that starts inside the last one of its kind would end at the same place, and
        // that one was no value. To search again for each would take quadratic time.
        let content_start = self.scan.at + first.len_utf8();
        let last_search = self.quote_searches.iter().find(|(quote, _)| *quote == first);
        if last_search.is_some_and(|(_, searched)| content_start < *searched) {
            return None;
        }

        let mut end = self.scan.at;
        let value = syntax::parse_at(self.tree_text, &mut end, self.tree);
        if is_quote(first) {
            self.quote_searches.retain(|(quote, _)| *quote != first);
            self.quote_searches.push((first, end));
        }
        Some(Scalar { value: value.ok()?, end })
    }

    /// The name of a variant without quotes, as in the reply `Very High`.
    fn peek_variant_name(&mut self) -> Option<Scalar> {
        let name = self.scan.rest().split(['\n', '\r', '`', '<']).next()?.trim_end();
        if !self.shape.may_be_variant(name) {
            return None;
        }
        let node = Node::String(self.tree.add_text(name));
        let value = Parsed { node, repairs: Repairs::of(Repair::Unquoted) };
        Some(Scalar { value, end: self.scan.at + name.len() })
    }
}
