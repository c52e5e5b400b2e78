//! Accounts for every byte of a reply: as reasoning, a known frame, a value, or inert prose.
//!
//! Anything else may be another answer or a part of one, and fails the whole text. The first such
//! doubt ends the scan, which is what keeps it linear.

pub(crate) mod chat;
mod envelope;
mod frames;
mod prose;
mod tags;

use std::cell::OnceCell;
use std::collections::HashSet;

pub(super) use tags::holds_token;

use super::syntax::{self, Placed, SyntaxError, narrow};
use crate::Repair;
use crate::json::{Node, Tree};
use crate::outcome::Repairs;
use crate::schema::Root;
use crate::schema::names;
use crate::schema::shape::Shape;
use tags::Tag;

const RIVAL: SyntaxError = SyntaxError::Stray("there may be another answer, or a part of one,");
const MENTION: SyntaxError = SyntaxError::Stray("a value stands in mid-sentence");

pub(super) struct Candidate<'a> {
    pub node: Node,
    /// The tool that the markup before the value names.
    pub tool: Option<&'a str>,
}

pub(super) struct LocateError {
    pub flaw: SyntaxError,
    pub at: usize,
}

/// A thing that is no frame and no white space.
#[derive(Clone, Copy, Default, PartialEq)]
enum Seen {
    #[default]
    Nothing,
    Prose,
    Value,
}

/// What has been met since the last reasoning.
#[derive(Default)]
struct ScanState<'a> {
    values: Vec<Candidate<'a>>,
    repairs: Repairs,
    last: Seen,
    last_in_line: Seen,
    /// The tool that the next value is for, and whether a `(` came with its name.
    tool: Option<&'a str>,
    in_parentheses: bool,
    in_fence: bool,
    /// Whether nothing has followed the opening of a fence or an answer's tag yet.
    just_opened: bool,
    /// Where the open square brackets of the prose start, and how many there are.
    citation: Option<(usize, usize)>,
}

struct Scanner<'a, 'b, 'r> {
    text: &'a str,
    placed: Placed<'a>,
    at: usize,
    /// Where the thing that is being read starts.
    start: usize,
    root: &'b Root,
    /// The type's keys at every depth, folded.
    keys: OnceCell<HashSet<String>>,
    tree: &'b mut Tree<'r>,
    met: ScanState<'a>,
}

/// The values in a text, and the repairs that it took to get at them.
type Located<'a> = (Vec<Candidate<'a>>, Repairs);

pub(super) fn locate<'a>(
    text: &'a str,
    root: &Root,
    tree: &mut Tree,
) -> Result<Located<'a>, LocateError> {
    // `{\"a\": 1}`, the inside of a string that holds JSON
    if let [b'{', b'\\', b'"' | b'n', ..] = text.trim().as_bytes()
        && let Ok((node, repairs)) = syntax::whole(&format!("\"{}\"", text.trim()), tree, 0)
    {
        return Ok((vec![Candidate { node, tool: None }], repairs));
    }
    let (placed, keys, met) = (Placed::new(text, tree), OnceCell::new(), ScanState::default());
    let mut scanner = Scanner { text, placed, at: 0, start: 0, root, keys, tree, met };
    let outcome = scanner.run().or_else(|flaw| {
        scanner.at = scanner.end_of_reasoning(flaw).ok_or(flaw)?;
        scanner.run()
    });
    outcome.map_err(|flaw| LocateError { flaw, at: scanner.at })?;
    Ok((scanner.met.values, scanner.met.repairs))
}

impl<'a> Scanner<'a, '_, '_> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn run(&mut self) -> Result<(), SyntaxError> {
        while let Some(letter) = self.rest().chars().next() {
            self.start = self.at;
            let (ends_value, in_prose) =
                (self.met.last_in_line == Seen::Value, self.met.citation.is_some());
            match narrow(letter) {
                '\n' | '\r' => (self.met.last_in_line, self.at) = (Seen::Nothing, self.at + 1),
                blank if blank.is_whitespace() || blank == '\u{feff}' => {
                    self.at += letter.len_utf8()
                }
                // ```json
                '`' | '~' if self.fence() => {}
                // <think>, <｜DSML｜invoke name="f">
                '<' if let Some(tag) = Tag::at(self.rest()) => self.tag(&tag)?,
                // {"a": 1}}
                '}' | ']' if self.met.last == Seen::Value => {
                    self.pass(letter, Repair::SurplusCloser)
                }
                // f({"a": 1})
                ')' if ends_value && self.met.in_parentheses => {
                    self.pass(letter, Repair::LeakedCall)
                }
                // {"a": 1},
                ',' | ';' if ends_value => self.pass(letter, Repair::Prose),
                // {}{"a": 1}, where a stream put empty arguments ahead of the real ones
                '{' if self.at == 0 && self.text.starts_with("{}{") && !self.wants_list() => {
                    self.met.repairs.add(Repair::Prose);
                    self.at = 2;
                }
                // {"a": 1}, [{"a": 1}], and [1] where a list is wanted
                opener @ ('{' | '[') if !in_prose && self.opens_value(opener) => self.value()?,
                // I cannot write {"a": 1} here.
                _ if ends_value => return Err(MENTION),
                // f{"a": 1}, 12, "Oslo", high
                _ if self.met.last_in_line == Seen::Nothing
                    && !in_prose
                    && self.line_start()? => {}
                _ => self.prose(letter)?,
            }
        }
        match self.met {
            ScanState { tool: Some(_), .. } => Err(SyntaxError::Cut),
            ScanState { citation: Some(_), .. } => Err(RIVAL),
            _ => Ok(()),
        }
    }

    fn pass(&mut self, letter: char, repair: Repair) {
        self.met.repairs.add(repair);
        self.at += letter.len_utf8();
    }

    fn wants_list(&self) -> bool {
        self.root.shape.may_be(&|shape| matches!(shape, Shape::List { .. }))
    }

    fn opens_value(&self, opener: char) -> bool {
        let inside = self.rest().trim_start_matches(['[', '［']).trim_start();
        match opener {
            '[' => self.wants_list() || inside.starts_with(['{', '｛']),
            _ => prose::placeholder_len(self.rest()).is_none(),
        }
    }

    fn value(&mut self) -> Result<(), SyntaxError> {
        let parsed;
        (parsed, self.at) = syntax::value(self.placed, self.at, self.tree);
        let (node, repairs) = parsed?;
        self.add_value(node, repairs);
        Ok(())
    }

    fn add_value(&mut self, node: Node, repairs: Repairs) {
        let met = &mut self.met;
        met.repairs.join(repairs);
        met.values.push(Candidate { node, tool: met.tool.take() });
        (met.last, met.last_in_line, met.just_opened) = (Seen::Value, Seen::Value, false);
    }

    /// Reads what has a meaning only at the start of a line, and says whether there was any.
    fn line_start(&mut self) -> Result<bool, SyntaxError> {
        if self.plain_call() {
            return Ok(true);
        }
        let Some((node, repairs, end)) = self.scalar() else { return Ok(false) };
        let after = self.text[end..].trim_start_matches([' ', '\t', ',']);
        // "remarks": "x"
        if self.rest().starts_with(syntax::is_quote) && after.starts_with([':', '：']) {
            return Err(RIVAL);
        }
        if !(after.is_empty() || after.starts_with(['\n', '\r', '`', '~', '<'])) {
            return Ok(false);
        }
        // A scalar has no bracket to set it off from the prose before it.
        if self.met.last == Seen::Prose && !self.met.just_opened {
            return Err(RIVAL);
        }
        self.at = end;
        self.add_value(node, repairs);
        Ok(true)
    }

    /// The string, number, literal or bare name of a variant that starts here, and its end.
    fn scalar(&mut self) -> Option<(Node, Repairs, usize)> {
        let rest = self.rest();
        let word = rest.split(['\n', '\r', '`', '<']).next()?.trim_end();
        let is_name = |shape: &Shape| matches!(shape, Shape::Choice { names, .. } if names::find_variant(names, word).is_some());
        let opens =
            |first: char| first.is_alphanumeric() || first == '-' || syntax::is_quote(first);
        if rest.starts_with(opens)
            && let (Ok((node, repairs)), end) = syntax::value(self.placed, self.at, self.tree)
        {
            return Some((node, repairs, end));
        }
        let name = self.root.shape.may_be(&is_name).then(|| self.tree.add_text(word))?;
        Some((Node::String(name), Repairs::of(Repair::Unquoted), self.at + word.len()))
    }

    /// Where reasoning ends that the prompt opened, if `flaw` was inside it and so does not count.
    fn end_of_reasoning(&self, flaw: SyntaxError) -> Option<usize> {
        let at = self.start + tags::unopened_closer(&self.text[self.start..])?.0;
        // Otherwise the tag may be part of a string in the damaged answer.
        let count = |brackets: [char; 2]| self.text[self.start..at].matches(brackets).count();
        let closed = at >= self.at && count(['{', '[']) <= count(['}', ']']);
        let opens_with_json = self.text.trim_start().starts_with(['{', '[', '"', '`']);
        let outside = self.text[..at].ends_with('\n') || (closed && !opens_with_json);
        (outside && flaw != SyntaxError::Deep).then_some(at)
    }
}
