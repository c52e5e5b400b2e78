//! The loop that reads a reply from start to end, and decides what each piece of it is.

use super::prose::{ProseReader, placeholder_len};
use super::scan::{Candidate, Content, Scan, ScanError};
use super::tags::{Tag, TagRole};
use super::{dsml, frames, reasoning};
use crate::decode::syntax::{self, Parsed, SyntaxError, TreeText, is_quote, to_ascii_punctuation};
use crate::json::{Node, Tree};
use crate::outcome::{Repair, Repairs};
use crate::schema::Root;
use crate::schema::names;
use crate::schema::shape::Shape;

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
}

/// Parses every value in `text` into `tree`. The type of `root` decides what could be a value.
pub(in crate::decode) fn locate<'a>(
    text: &'a str,
    root: &Root,
    tree: &mut Tree,
) -> Result<Located<'a>, LocateError> {
    if let Some(string) = parse_as_inside_of_string(text, tree) {
        let candidates = vec![Candidate { node: string.node, tool: None }];
        return Ok(Located { candidates, repairs: string.repairs });
    }

    let mut scanner = Scanner::new(text, root, tree);
    match scanner.run_past_reasoning() {
        Ok(()) => {
            Ok(Located { candidates: scanner.scan.candidates, repairs: scanner.scan.repairs })
        }
        Err(cause) => Err(LocateError { cause, at: scanner.scan.at }),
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
    prose: ProseReader<'s>,
    tree: &'s mut Tree<'reply>,
    tree_text: TreeText<'a>,
}

impl<'a, 's, 'reply> Scanner<'a, 's, 'reply> {
    fn new(text: &'a str, root: &'s Root, tree: &'s mut Tree<'reply>) -> Self {
        Self {
            scan: Scan::new(text, 0),
            piece_start: 0,
            root,
            prose: ProseReader::new(root),
            tree_text: TreeText::new(text, tree),
            tree,
        }
    }

    /// Scans the text. An error does not count if it turns out to lie inside reasoning.
    fn run_past_reasoning(&mut self) -> Result<(), ScanError> {
        let Err(error) = self.run() else {
            return Ok(());
        };
        if error == ScanError::Syntax(SyntaxError::TooDeep) {
            return Err(error);
        }
        let failed_piece = self.piece_start..self.scan.at;
        self.scan.at = reasoning::closer_after_error(self.scan.text, failed_piece).ok_or(error)?;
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
        if frames::skip_fence(&mut self.scan) || self.skip_punctuation_after_value(ch) {
            return Ok(());
        }
        if ch == '<'
            && let Some(tag) = Tag::at_start_of(self.scan.rest())
        {
            return self.read_tag(&tag);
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
        self.prose.skip(&mut self.scan, ch)
    }

    /// Moves past `ch` if it is punctuation that may trail a value, and says whether it did.
    fn skip_punctuation_after_value(&mut self, ch: char) -> bool {
        let scan = &mut self.scan;
        let on_line_of_value = scan.last_in_line == Some(Content::Value);
        let repair = match to_ascii_punctuation(ch) {
            // {"a": 1}}
            '}' | ']' if scan.last == Some(Content::Value) => Repair::SurplusCloser,
            // save({"a": 1})
            ')' if on_line_of_value && scan.call_has_parenthesis => Repair::LeakedCall,
            // {"a": 1};
            ',' | ';' if on_line_of_value => Repair::Prose,
            _ => return false,
        };
        scan.skip(ch.len_utf8(), repair);
        true
    }

    fn read_tag(&mut self, tag: &Tag<'a>) -> Result<(), ScanError> {
        if tag.role == TagRole::Reasoning {
            return reasoning::skip(&mut self.scan, tag);
        }
        if tag.role == TagRole::Invoke && tag.is_special_token && !tag.is_closing {
            return dsml::read_call(&mut self.scan, tag, self.tree_text, self.tree);
        }
        frames::skip_tag(&mut self.scan, tag)
    }

    fn wants_list(&self) -> bool {
        self.root.shape.may_be(&|shape| matches!(shape, Shape::List { .. }))
    }

    /// Whether `ch` is a bracket that opens JSON. Prose has brackets too, as in `{name}` and `[1]`.
    fn opens_value(&self, ch: char) -> bool {
        let rest = self.scan.rest();
        match to_ascii_punctuation(ch) {
            '{' => placeholder_len(rest).is_none(),
            '[' => {
                let inside = rest.trim_start_matches(['[', '［']).trim_start();
                self.wants_list() || inside.starts_with(['{', '｛'])
            }
            _ => false,
        }
    }

    fn read_bracketed_value(&mut self) -> Result<(), ScanError> {
        // Some servers stream a call's arguments as `{}` first, which gives {}{"a": 1}.
        if self.scan.at == 0 && self.scan.text.starts_with("{}{") && !self.wants_list() {
            self.scan.skip("{}".len(), Repair::Prose);
            return Ok(());
        }
        let value = syntax::parse_at(self.tree_text, &mut self.scan.at, self.tree)?;
        self.scan.add_value(value);
        Ok(())
    }

    /// The scalar that starts this line, if only frames follow it there.
    fn scalar_on_its_own_line(&mut self) -> Result<Option<Scalar>, ScanError> {
        let Some(scalar) = self.peek_json_scalar().or_else(|| self.peek_variant_name()) else {
            return Ok(None);
        };
        let after = self.scan.text[scalar.end..].trim_start_matches([' ', '\t', ',']);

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

    /// The string, number or literal that starts here.
    fn peek_json_scalar(&mut self) -> Option<Scalar> {
        let can_start_scalar = |ch: char| ch.is_alphanumeric() || ch == '-' || is_quote(ch);
        if !self.scan.rest().starts_with(can_start_scalar) {
            return None;
        }
        let mut end = self.scan.at;
        let value = syntax::parse_at(self.tree_text, &mut end, self.tree).ok()?;
        Some(Scalar { value, end })
    }

    /// The name of a variant without quotes, as in the reply `Very High`.
    fn peek_variant_name(&mut self) -> Option<Scalar> {
        let name = self.scan.rest().split(['\n', '\r', '`', '<']).next()?.trim_end();
        let has_variant = |shape: &Shape| match shape {
            Shape::Choice { names, .. } => names::find_variant(names, name).is_some(),
            _ => false,
        };
        if !self.root.shape.may_be(&has_variant) {
            return None;
        }
        let node = Node::String(self.tree.add_text(name));
        let value = Parsed { node, repairs: Repairs::of(Repair::Unquoted) };
        Some(Scalar { value, end: self.scan.at + name.len() })
    }
}
