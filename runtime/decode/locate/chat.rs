//! Reasoning and calls that a chat's reply has as text, where the server should have set them apart.

use super::envelope::{self, ARGUMENTS, NAME, among};
use super::tags::{self, Role, Tag};
use super::{holds_token, locate};
use crate::decode::syntax::is_quote;
use crate::json::Tree;
use crate::schema::Root;
use crate::schema::names::alike;
use crate::schema::shape::{Shape, Text};

const MAX_LEAKED: usize = 128;

/// What a text holds in the way of calls.
pub(crate) enum Leak {
    None,
    /// A call that is damaged or incomplete, or beside text that leaves doubt.
    Torn,
    /// The name and the arguments of each call.
    Calls(Vec<(String, String)>),
}

pub(crate) fn leak(text: &str, tools: &[&str]) -> Leak {
    let is_tool =
        |name: &str| tools.iter().any(|tool| alike(tool, name.trim_start_matches("functions.")));
    let is_call =
        |it: Tag| it.role == Role::Call || (it.role == Role::Invoke && it.tool().is_some());
    let marked = holds_token(text) || tags::tags(text).any(|(_, tag)| is_call(tag));
    if !marked && !spells_call(text, &is_tool) {
        return Leak::None;
    }
    let calls = whole_calls(text).filter(|calls| (1..=MAX_LEAKED).contains(&calls.len()));
    let calls = calls.filter(|calls| marked || calls.iter().all(|(name, _)| is_tool(name)));
    calls.map_or(Leak::Torn, Leak::Calls)
}

/// Whether `text` has `f{`, `f({`, or `"name": "f"` and a key for arguments, however damaged.
fn spells_call(text: &str, is_tool: &dyn Fn(&str) -> bool) -> bool {
    let is_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.');
    let is_gap = |letter: char| letter.is_whitespace() || is_quote(letter) || letter == '\\';
    let word_before =
        |at: usize| text[..at].rsplit(|letter| !is_name(letter)).next().unwrap_or_default();
    let opened = |(at, _): (usize, _)| {
        is_tool(word_before(text[..at].strip_suffix('(').map_or(at, str::len)))
    };
    let pairs = text.match_indices(':').map(|(at, _)| {
        let value =
            text[at + 1..].trim_start_matches(is_gap).split(|letter| !is_name(letter)).next();
        (word_before(text[..at].trim_end_matches(is_gap).len()), value.unwrap_or_default())
    });
    text.match_indices('{').any(opened)
        || (text.contains('{')
            && pairs.clone().any(|(key, value)| among(NAME, key) && is_tool(value))
            && pairs.clone().any(|(key, _)| among(ARGUMENTS, key)))
}

/// The calls in `text`, if every byte of it is accounted for and every value is a call.
fn whole_calls(text: &str) -> Option<Vec<(String, String)>> {
    let shape = &Shape::Object(&[]);
    let any = Root { shape, object: shape, wrapper: None, name: "", tool: "", doc: Text::NONE };
    let (mut tree, mut all) = (Tree::over(text), Vec::new());
    for candidate in locate(text, &any, &mut tree).ok()?.0 {
        let named = candidate.tool.map(|name| vec![(name, candidate.node)]);
        for (name, arguments) in named.or_else(|| envelope::calls(&tree, candidate.node))? {
            let arguments =
                tree.string(arguments).map_or_else(|| tree.json(arguments), str::to_owned);
            all.push((name.to_owned(), arguments));
        }
    }
    Some(all)
}

/// `text` without the reasoning that some servers leave at its start.
pub(crate) fn past_reasoning(mut text: &str) -> &str {
    if let Some((at, closer)) = tags::unopened_closer(text) {
        let (before, after) = (&text[..at], &text[at + closer.len..]);
        // The `</think>` tag, or: A </think> ends it.
        let mentioned = before.matches('`').count() % 2 == 1
            || before.ends_with(is_quote) && after.starts_with(is_quote)
            || (before.ends_with(' ')
                && !after.trim_start_matches(' ').starts_with(['\n', '\r'])
                && !after.trim_start().starts_with(char::is_uppercase));
        if !mentioned {
            text = after.trim_start();
        }
    }
    while let Some(opener) =
        Tag::at(text.trim_start()).filter(|tag| tag.role == Role::Reasoning && !tag.closing)
    {
        let block = text.trim_start();
        text = tags::block_len(block, &opener).map_or("", |len| block[len..].trim_start());
    }
    text
}

/// 1 if `text` ends in a tag that opens reasoning, -1 if in one that closes it, and else 0.
pub(crate) fn reasoning_change(text: &str) -> isize {
    let last = &text[text.ceil_char_boundary(text.len().saturating_sub(32))..];
    let tail = &last[last.rfind('<').unwrap_or(0)..];
    let tag = Tag::at(tail).filter(|tag| tag.len == tail.len());
    tag.filter(|tag| tag.role == Role::Reasoning).map_or(0, |tag| if tag.closing { -1 } else { 1 })
}
