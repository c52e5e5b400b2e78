//! Finds the values in a text: inside fences, prose and call markup, and past reasoning.
//!
//! Anything that looks like data and does not parse fails the whole text, since it may be a
//! different answer, and since a part of it must not be taken for the whole.

use super::markup::{self, Family, Tag};
use super::syntax::{self, Fault, Parser, Stored, is_quote, narrow, starts_with_key};
use crate::Repair;
use crate::attempt::Repairs;
use crate::tree::{Node, Tree};

pub(super) struct Candidate<'a> {
    pub node: Node,
    /// The tool that the markup before the value names.
    pub tool: Option<&'a str>,
}

pub(super) struct Damage {
    pub fault: Fault,
    pub at: usize,
}

const STRAY: Fault = Fault::Expected("every key inside the one JSON object");

struct Scan<'a, 'b, 'r> {
    text: &'a str,
    stored: Stored<'a>,
    at: usize,
    /// Where the text since the last value or tag began.
    prose: usize,
    tree: &'b mut Tree<'r>,
    is_field: &'b dyn Fn(&str) -> bool,
    repairs: Repairs,
    tool: Option<&'a str>,
    found: Vec<Candidate<'a>>,
}

/// `is_field` tells the keys of the wanted type from words in prose.
pub(super) fn values<'a>(
    text: &'a str,
    tree: &mut Tree,
    is_field: &dyn Fn(&str) -> bool,
) -> Result<(Vec<Candidate<'a>>, Repairs), Damage> {
    let start = text.len() - text.trim_start().len();
    let opens_with_json = text[start..].starts_with(['{', '[', '"']);
    if let Some((node, repairs)) = lone_scalar(text.trim(), tree) {
        return Ok((vec![Candidate { node, tool: None }], repairs));
    }
    let (stored, repairs) = (Stored::new(text, tree), Repairs::default());
    let mut scan = Scan {
        text,
        stored,
        at: start,
        prose: start,
        tree,
        is_field,
        repairs,
        tool: None,
        found: Vec::new(),
    };
    let mut outcome = scan.run();
    // A broken draft does not count if reasoning ends after it. In a reply that opens with JSON,
    // the same tag before the fault is part of a string.
    if let Err(damage) = &outcome
        && damage.fault != Fault::Deep
        && let Some(end) = text.rfind("</think>")
        && end >= if opens_with_json { damage.at } else { scan.prose }
    {
        (scan.at, scan.prose) = (end, end);
        outcome = scan.run();
    }
    outcome.map(|()| (scan.found, scan.repairs))
}

/// A text that is one string, number or literal, or the inside of a string that holds JSON.
fn lone_scalar(text: &str, tree: &mut Tree) -> Option<(Node, Repairs)> {
    match text.as_bytes() {
        [b'{', b'\\', b'"' | b'n', ..] => syntax::whole(&format!("\"{text}\""), tree, 0).ok(),
        [b'{' | b'[', ..] => None,
        _ => syntax::whole(text, tree, 0).ok(),
    }
}

/// Whether what follows a value goes on as the inside of an object or a list would.
fn continues(after: &str) -> bool {
    let after = after
        .trim_start_matches(|letter: char| letter.is_whitespace() || matches!(letter, '}' | ']'));
    match after.strip_prefix([',', '，']).map(str::trim_start) {
        Some(next) => {
            starts_with_key(next)
                || next.starts_with(|letter: char| is_quote(letter) || letter.is_ascii_digit())
        }
        None => after.starts_with(is_quote) && starts_with_key(after),
    }
}

fn is_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

impl<'a> Scan<'a, '_, '_> {
    fn run(&mut self) -> Result<(), Damage> {
        while let Some(letter) = self.text[self.at..].chars().next() {
            match narrow(letter) {
                '{' | '[' => self.bracket(narrow(letter))?,
                '<' => self.tag()?,
                '"' | '\'' | '”' => self.quote(letter)?,
                _ => self.at += letter.len_utf8(),
            }
        }
        self.end_prose(self.at);
        if self.tool.is_some() { Err(self.damage(Fault::Cut)) } else { Ok(()) }
    }

    fn damage(&self, fault: Fault) -> Damage {
        Damage { fault, at: self.at }
    }

    /// Records what kind of text lies between the last value or tag and `end`.
    fn end_prose(&mut self, end: usize) {
        for word in self.text[self.prose..end].split_whitespace() {
            self.repairs.add(match word.trim_matches(['}', ']']) {
                "" => Repair::SurplusCloser,
                fence if fence.starts_with("```") || fence.starts_with("~~~") => Repair::Fence,
                _ => Repair::Prose,
            });
        }
    }

    fn bracket(&mut self, opener: char) -> Result<(), Damage> {
        let start = self.at;
        let mut parser = Parser::new(self.stored, start, self.tree);
        let parsed = parser.root();
        let (end, values, repairs) = (parser.at, parser.values, parser.repairs);
        let node = match parsed {
            Ok(node) => node,
            Err(fault) => {
                let damage = Damage { fault, at: end };
                self.at = self.past_prose_bracket(opener, values, &damage).ok_or(damage)?;
                return Ok(());
            }
        };
        self.at = end;
        if self.tool.is_none() && self.is_aside(node, start) {
            return Ok(());
        }
        let tool = self.tool.take().or_else(|| self.plain_call(start));
        if tool.is_some() {
            self.repairs.add(Repair::LeakedCall);
        }
        self.repairs.join(repairs);
        self.end_prose(start);
        self.prose = end;
        self.found.push(Candidate { node, tool });
        if continues(&self.text[end..]) { Err(self.damage(STRAY)) } else { Ok(()) }
    }

    /// Where prose goes on after a bracket that opens no data, as in `{name}` or `[see below]`.
    fn past_prose_bracket(&self, opener: char, values: usize, damage: &Damage) -> Option<usize> {
        let inside = self.text[self.at..].strip_prefix(|_: char| true)?;
        let next = inside.trim_start();
        let flat_end =
            inside.find(['{', '}', '[', ']']).filter(|end| inside[*end..].starts_with(['}', ']']));
        let quoted = next.starts_with(|letter| is_quote(letter) || letter == '\\');
        let data = quoted
            || if opener == '{' { starts_with_key(next) } else { next.starts_with(['{', '[']) };
        let names_field = |entry: &str| {
            let key =
                entry.split_once([':', '：']).map(|(key, _)| key.trim().trim_matches(is_quote));
            key.is_some_and(self.is_field)
        };
        let sketch = |end: usize| {
            let inside = &inside[..end];
            // `{"id": ...}` gives no value, where a broken answer gives some.
            let valueless = values == 0 && (!quoted || inside.contains(['.', '…', '<']));
            !data || valueless || (opener == '{' && !inside.split([',', '，']).any(names_field))
        };
        match flat_end {
            _ if next.is_empty() => Some(self.text.len()),
            _ if matches!(damage.fault, Fault::Cut | Fault::Deep) => None,
            Some(end) if sketch(end) => {
                Some(damage.at.max(self.text.len() - inside.len() + end + 1))
            }
            _ if data || values > 0 => None,
            _ => Some(damage.at.max(self.text.len() - inside.len())),
        }
    }

    /// Whether a value is part of a sentence, as a citation `[1]` or a mention of `{}` is.
    fn is_aside(&self, node: Node, start: usize) -> bool {
        let trivial = match node {
            Node::Array(items) => {
                self.tree.items(items).iter().all(|item| matches!(item, Node::Number(_)))
            }
            Node::Object(members) => members.len() == 0,
            _ => false,
        };
        let before = self.text[..start].trim_end_matches([' ', '\t', '`']);
        let after = self.text[self.at..].trim_start_matches([' ', '\t', '`', '\r']);
        let starts_line =
            before.is_empty() || before.ends_with(['\n', '>']) || before.ends_with("```json");
        trivial && !(starts_line && (after.is_empty() || after.starts_with('\n')))
    }

    /// The name in a call of the form `name{..}` or `name({..})` at the start of a line.
    fn plain_call(&self, start: usize) -> Option<&'a str> {
        let before = &self.text[self.prose..start];
        let before = before.strip_suffix('(').unwrap_or(before);
        let line = before.trim_end_matches(is_name);
        let name = &before[line.len()..];
        let starts_line = line.trim_end_matches(' ').ends_with('\n') || line.trim().is_empty();
        let language = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("json"));
        (starts_line && !name.is_empty() && !language).then_some(name)
    }

    /// Refuses a quote in prose that shows a value to have lost a bracket or to have closed early.
    fn quote(&mut self, quote: char) -> Result<(), Damage> {
        let before = &self.text
            [self.text.ceil_char_boundary(self.at.saturating_sub(80)).max(self.prose)..self.at];
        self.at += quote.len_utf8();
        let stray = match self.text[self.at..].trim_start().chars().next().map(narrow) {
            Some(':') => before.rsplit_once(is_quote).is_some_and(|(_, key)| (self.is_field)(key)),
            Some('}' | ']') => !self.found.is_empty(),
            _ => false,
        };
        if stray { Err(self.damage(STRAY)) } else { Ok(()) }
    }

    fn tag(&mut self) -> Result<(), Damage> {
        let start = self.at;
        let Some(tag) = Tag::at(&self.text[start..]).filter(|tag| tag.is_think() || tag.is_call())
        else {
            self.at += 1;
            return Ok(());
        };
        let before = &self.text[self.prose..start];
        self.end_prose(start);
        self.at += tag.len;
        if tag.is_think() {
            self.think(&tag)?;
        } else {
            self.repairs.add(Repair::LeakedCall);
            self.call(&tag, before)?;
        }
        self.prose = self.at;
        Ok(())
    }

    fn think(&mut self, tag: &Tag) -> Result<(), Damage> {
        if tag.closing {
            // The opening tag was part of the prompt, so all so far was reasoning.
            (self.repairs, self.tool) = Default::default();
            self.found.clear();
        } else {
            let closer =
                markup::tags(&self.text[self.at..]).find(|(_, tag)| tag.is_think() && tag.closing);
            let (offset, closer) =
                closer.ok_or(Damage { fault: Fault::Cut, at: self.text.len() })?;
            self.at += offset + closer.len;
        }
        self.repairs.add(Repair::Think);
        Ok(())
    }

    fn call(&mut self, tag: &Tag<'a>, before: &'a str) -> Result<(), Damage> {
        match (tag.family, tag.word) {
            _ if tag.closing => {}
            (Family::Dsml, "invoke") => {
                let read = markup::invoke(self.stored, &mut self.at, self.tree, &mut self.repairs);
                let node = read.map_err(|fault| self.damage(fault))?;
                self.found.push(Candidate { node, tool: Some(tag.tool().unwrap_or_default()) });
            }
            (Family::Dsml, "parameter") => {
                return Err(self.damage(Fault::Expected("parameters inside a call")));
            }
            (Family::Token, word) if word.ends_with("sep") => {
                let after = self.text[self.at..].trim_start();
                let named_after =
                    &after[..after.find(|letter| !is_name(letter)).unwrap_or(after.len())];
                self.tool = Some(if matches!(before.trim(), "function" | "") {
                    named_after
                } else {
                    before.trim()
                });
            }
            (Family::Xml, _) => self.tool = tag.tool(),
            _ => {}
        }
        Ok(())
    }
}
