//! Recognises the markup in which a model writes a call, when it leaks into text.

use super::syntax::{self, Fault, Parser, Stored};
use crate::attempt::Repairs;
use crate::tree::{Member, Node, Tree};

const MAX_TAG: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    /// `<｜DSML｜invoke name="f">`, with any kind and number of bars.
    Dsml,
    /// `<｜tool▁sep｜>`
    Token,
    /// `<tool_call name="f">`, `<think>`
    Xml,
}

pub(super) struct Tag<'a> {
    pub family: Family,
    pub closing: bool,
    pub word: &'a str,
    attributes: &'a str,
    pub len: usize,
}

fn is_bar(letter: char) -> bool {
    matches!(letter, '｜' | '|' | '‖' | '¦' | '│' | '∣' | '丨')
}

fn is_padding(letter: char) -> bool {
    is_bar(letter) || letter == ' '
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    pub(super) fn at(text: &'a str) -> Option<Self> {
        let inside = text[..text.floor_char_boundary(MAX_TAG)].strip_prefix('<')?;
        let inside =
            &inside[..inside.find(['<', '>']).filter(|end| inside[*end..].starts_with('>'))?];
        let (closing, body) =
            inside.trim_start().strip_prefix('/').map_or((false, inside), |body| (true, body));
        let barred = body.trim_start().starts_with(is_bar);
        let body = body.trim_matches(is_padding);
        let (family, body) = match body.strip_prefix("DSML") {
            Some(body) if barred => (Family::Dsml, body.trim_start_matches(is_padding)),
            _ => (if barred { Family::Token } else { Family::Xml }, body),
        };
        let (word, attributes) = body.split_once(char::is_whitespace).unwrap_or((body, ""));
        Some(Self { family, closing, word, attributes, len: inside.len() + 2 })
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        loop {
            let (key, value) = rest.split_once('=')?;
            let quote =
                value.trim_start().chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
            let (value, after) = value.trim_start()[1..].split_once(quote)?;
            if key.trim() == name {
                return Some(value);
            }
            rest = after;
        }
    }

    pub(super) fn is_think(&self) -> bool {
        let words = ["think", "thinking", "thought", "reasoning"];
        self.family == Family::Xml && words.iter().any(|word| word.eq_ignore_ascii_case(self.word))
    }

    /// The tool that `<invoke name="f">` or `<function=f>` names.
    pub(super) fn tool(&self) -> Option<&'a str> {
        self.word.strip_prefix("function=").or_else(|| self.attribute("name"))
    }

    /// Whether this is part of a call.
    pub(super) fn is_call(&self) -> bool {
        match self.family {
            Family::Dsml => true,
            Family::Token => self.word.starts_with("tool▁") || self.word.starts_with("tool_"),
            Family::Xml if self.word == "invoke" => self.tool().is_some(),
            Family::Xml => {
                matches!(self.word, "tool_call" | "tool_use" | "function_call")
                    || self.word.starts_with("function=")
            }
        }
    }
}

/// Every tag in `text`, with its offset.
pub(super) fn tags(text: &str) -> impl Iterator<Item = (usize, Tag<'_>)> {
    text.match_indices('<').filter_map(|(at, _)| Some((at, Tag::at(&text[at..])?)))
}

/// Whether `text` holds the model's own markup, whole or torn.
pub(super) fn holds_protocol(text: &str) -> bool {
    text.match_indices('<').any(|(at, _)| {
        let body = text[at + 1..].trim_start_matches(['/', ' ']);
        let word = body.trim_start_matches(is_padding);
        body.starts_with(is_bar)
            && ["DSML", "tool▁", "end▁of▁", "begin▁of▁"].iter().any(|start| word.starts_with(start))
    })
}

/// Reads the parameters of a DSML call, from just after its `invoke` tag to past the closing one.
pub(super) fn invoke(
    stored: Stored,
    at: &mut usize,
    tree: &mut Tree,
    repairs: &mut Repairs,
) -> Result<Node, Fault> {
    const MALFORMED: Fault = Fault::Expected("a call with every parameter closed");
    let (text, mut members) = (stored.text, Vec::new());
    let mut body = None;
    loop {
        *at = text.len() - text[*at..].trim_start().len();
        if members.is_empty() && body.is_none() && text[*at..].starts_with('{') {
            let mut parser = Parser::new(stored, *at, tree);
            body = Some(parser.root()?);
            *at = parser.at;
            repairs.join(parser.repairs);
            continue;
        }
        let tag = Tag::at(&text[*at..]).ok_or(MALFORMED)?;
        *at += tag.len;
        let name = match (tag.word, tag.closing, tag.attribute("name")) {
            ("invoke", true, _) => return Ok(body.unwrap_or_else(|| tree.add_object(&members))),
            ("parameter", false, Some(name)) if body.is_none() => name,
            _ => return Err(MALFORMED),
        };
        let rest = &text[*at..];
        let (len, closer) =
            tags(rest).find(|(_, tag)| tag.family == Family::Dsml).ok_or(MALFORMED)?;
        if !(closer.closing && closer.word == "parameter") {
            return Err(MALFORMED);
        }
        *at += len + closer.len;
        let raw = &rest[..len];
        let value =
            match (tag.attribute("string") == Some("false")).then(|| syntax::whole(raw, tree, 1)) {
                Some(Ok((value, mended))) => {
                    repairs.join(mended);
                    value
                }
                Some(Err(fault))
                    if raw.trim_start().starts_with(['{', '[', '"']) || raw.trim().is_empty() =>
                {
                    return Err(fault);
                }
                // Plain words under the wrong flag can only be a string.
                _ => Node::String(tree.add_text(raw)),
            };
        members.push(Member { key: tree.add_text(name), value });
    }
}
