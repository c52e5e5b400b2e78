//! Finds reasoning and tool calls in the text of a chat's reply.
//!
//! A server should set both apart from the text, but some leave them in. A chat must not show such
//! text to its user as the model's answer.

use super::json_call::{self, ARGUMENTS_KEYS, JsonCall, NAME_KEYS, is_among};
use super::reasoning;
use super::scanner::locate;
use super::tags::{Tag, TagRole, holds_special_token, tags_in};
use crate::decode::syntax::is_quote;
use crate::decode::tool_name::names_tool;
use crate::json::Tree;
use crate::schema::Root;
use crate::schema::shape::{Shape, Text};

/// A text with more calls than this is a model stuck in a loop.
const MAX_LEAKED_CALLS: usize = 128;

/// No reasoning tag is longer than this.
const MAX_REASONING_TAG_BYTES: usize = 32;

/// What a text holds in the way of calls.
#[derive(Debug, PartialEq)]
pub enum Leak {
    /// The text has no markup of a call.
    None,
    /// A call that is damaged or incomplete, or stands beside text that leaves doubt about it.
    Torn,
    /// Whole calls, and nothing that leaves doubt about them.
    Calls(Vec<LeakedCall>),
}

/// A call that the model wrote as text.
#[derive(Debug, PartialEq)]
pub struct LeakedCall {
    /// The name of the tool.
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

/// Looks for calls in `text`. Without the markup of a call, only the names of `tools` count.
pub fn leak(text: &str, tools: &[&str]) -> Leak {
    let has_markup = has_call_markup(text);
    if !has_markup && !has_name_before_brace(text, tools) && !has_keys_of_call(text, tools) {
        return Leak::None;
    }

    let Some(calls) = whole_calls(text) else {
        return Leak::Torn;
    };
    let is_plausible_count = (1..=MAX_LEAKED_CALLS).contains(&calls.len());
    let are_surely_calls = has_markup || calls.iter().all(|call| is_tool(&call.name, tools));
    if is_plausible_count && are_surely_calls { Leak::Calls(calls) } else { Leak::Torn }
}

fn is_tool(name: &str, tools: &[&str]) -> bool {
    tools.iter().any(|tool| names_tool(name, tool))
}

fn has_call_markup(text: &str) -> bool {
    let starts_call = |tag: &Tag| match tag.role {
        TagRole::Call => true,
        TagRole::Invoke => tag.tool().is_some(),
        _ => false,
    };
    holds_special_token(text) || tags_in(text).any(|found| starts_call(&found.tag))
}

/// Whether `text` has `save{` or `save({`, where `save` is one of `tools`.
fn has_name_before_brace(text: &str, tools: &[&str]) -> bool {
    text.match_indices('{').any(|(brace, _)| {
        let before = &text[..brace];
        let before = before.strip_suffix('(').unwrap_or(before);
        is_tool(last_name(before), tools)
    })
}

/// Whether `text` has `"name": "save"` and a key for arguments. It is not parsed, because the call
/// may be damaged in any way.
fn has_keys_of_call(text: &str, tools: &[&str]) -> bool {
    if !text.contains('{') {
        return false;
    }
    let is_gap = |ch: char| ch.is_whitespace() || is_quote(ch) || ch == '\\';
    let mut names_a_tool = false;
    let mut has_arguments = false;

    for (colon, _) in text.match_indices(':') {
        let key = last_name(text[..colon].trim_end_matches(is_gap));
        let value = first_name(text[colon + 1..].trim_start_matches(is_gap));
        names_a_tool |= is_among(NAME_KEYS, key) && is_tool(value, tools);
        has_arguments |= is_among(ARGUMENTS_KEYS, key);
    }
    names_a_tool && has_arguments
}

fn is_outside_name(ch: char) -> bool {
    !ch.is_alphanumeric() && !matches!(ch, '_' | '-' | '.')
}

fn first_name(text: &str) -> &str {
    text.split(is_outside_name).next().unwrap_or_default()
}

fn last_name(text: &str) -> &str {
    text.rsplit(is_outside_name).next().unwrap_or_default()
}

/// The calls in `text`, if every byte of it is accounted for and every value is a call.
fn whole_calls(text: &str) -> Option<Vec<LeakedCall>> {
    let shape = &Shape::Object(&[]);
    let any_object = Root {
        shape,
        object: shape,
        wrapper: None,
        name: "",
        tool: "",
        doc: Text::NONE,
        subject_doc: "",
    };
    let mut tree = Tree::over(text);
    let located = locate(text, &any_object, &mut tree).ok()?;

    let mut calls = Vec::new();
    for candidate in located.candidates {
        match candidate.tool {
            Some(tool) => calls.push(JsonCall { tool, arguments: candidate.node }),
            None => calls.extend(json_call::calls_in(&tree, candidate.node)?),
        }
    }
    let leaked = calls.iter().map(|call| LeakedCall {
        name: call.tool.to_owned(),
        arguments: arguments_text(&tree, call),
    });
    Some(leaked.collect())
}

/// The arguments as JSON text. In the API's own form they already are a string that holds JSON.
fn arguments_text(tree: &Tree, call: &JsonCall) -> String {
    match tree.string(call.arguments) {
        Some(json) => json.to_owned(),
        None => tree.json(call.arguments),
    }
}

/// `text` without the reasoning that some servers leave at its start.
pub fn past_reasoning(mut text: &str) -> &str {
    if let Some(closer) = reasoning::unopened_closer(text)
        && !reasoning::is_mentioned(text, &(closer.start..closer.end()))
    {
        text = text[closer.end()..].trim_start();
    }

    loop {
        let block = text.trim_start();
        let Some(opener) = Tag::at_start_of(block) else {
            return text;
        };
        if opener.role != TagRole::Reasoning || opener.is_closing {
            return text;
        }
        let Some(len) = reasoning::block_len(block, &opener) else {
            return "";
        };
        text = block[len..].trim_start();
    }
}

/// How the depth of reasoning changes at the end of `text`: by 1 if it ends in an opening tag, by
/// -1 if it ends in a closing one, and otherwise by 0.
pub fn reasoning_change(text: &str) -> isize {
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_REASONING_TAG_BYTES))..];
    let last_tag = tags_in(tail).find(|found| found.end() == tail.len());
    match last_tag.map(|found| found.tag) {
        Some(Tag { role: TagRole::Reasoning, is_closing: false, .. }) => 1,
        Some(Tag { role: TagRole::Reasoning, is_closing: true, .. }) => -1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_call_in_the_text_is_read() {
        let call = LeakedCall { name: "save".to_owned(), arguments: r#"{"a":1}"#.to_owned() };
        assert_eq!(leak(r#"save({"a": 1})"#, &["save"]), Leak::Calls(vec![call]));
    }

    #[test]
    fn a_call_that_is_cut_off_is_torn() {
        assert_eq!(leak(r#"{"name": "save", "arguments": {"a"#, &["save"]), Leak::Torn);
    }

    #[test]
    fn code_that_names_no_tool_is_no_call() {
        assert_eq!(leak(r#"print({"a": 1})"#, &["save"]), Leak::None);
    }

    #[test]
    fn reasoning_is_removed_but_talk_about_its_tag_is_not() {
        assert_eq!(past_reasoning("Hm.</think> <think>More.</think>\nHi"), "Hi");
        assert_eq!(past_reasoning("Use the `</think>` tag."), "Use the `</think>` tag.");
    }

    #[test]
    fn only_a_tag_at_the_very_end_changes_the_depth_of_reasoning() {
        let changes = ["a <think>", "a </think>", "<think> a", "a <answer>"].map(reasoning_change);
        assert_eq!(changes, [1, -1, 0, 0]);
    }
}
