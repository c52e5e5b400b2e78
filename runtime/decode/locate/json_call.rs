//! Recognises a tool call that is written as JSON: `{"name": "save", "arguments": {..}}`.
//!
//! Models copy this form from the API into the text of a reply, with many spellings of its keys.
//! A parsed value goes in, and the name and the arguments of each call come out.

use crate::json::{Member, Node, Tree};
use crate::schema::names::alike;

/// The keys that hold a call, or a list of calls.
pub(in crate::decode) const CALL_KEYS: &[&str] =
    &["function", "function_call", "tool_call", "tool_calls"];

/// The keys that hold the name of the tool.
pub(super) const NAME_KEYS: &[&str] = &["name", "tool", "tool_name", "function"];

/// The keys that hold the arguments.
pub(in crate::decode) const ARGUMENTS_KEYS: &[&str] =
    &["arguments", "args", "parameters", "params", "input"];

/// The keys of a call that say nothing about what it does.
const BOOKKEEPING_KEYS: &[&str] = &["id", "call_id", "index", "type"];

pub(in crate::decode) struct JsonCall<'a> {
    pub tool: &'a str,
    pub arguments: Node,
}

/// Whether `key` is one of `keys`, in any letter case.
pub(in crate::decode) fn is_among(keys: &[&str], key: &str) -> bool {
    keys.iter().any(|known| alike(known, key))
}

/// The calls in `node`, if it is one or more calls and nothing else.
pub(in crate::decode) fn calls_in<'a>(tree: &'a Tree, node: Node) -> Option<Vec<JsonCall<'a>>> {
    match node {
        Node::Array(items) => calls_in_list(tree, tree.items(items)),
        Node::Object(members) => calls_in_object(tree, tree.members(members)),
        _ => None,
    }
}

fn calls_in_list<'a>(tree: &'a Tree, items: &[Node]) -> Option<Vec<JsonCall<'a>>> {
    if items.is_empty() {
        return None;
    }
    let mut calls = Vec::new();
    for item in items {
        calls.extend(calls_in(tree, *item)?);
    }
    Some(calls)
}

fn calls_in_object<'a>(tree: &'a Tree, members: &[Member]) -> Option<Vec<JsonCall<'a>>> {
    let has_key = |member: &Member, keys| is_among(keys, tree.text(member.key));
    let call_of = |name: &Member, arguments: &Member| {
        if !has_key(name, NAME_KEYS) || !has_key(arguments, ARGUMENTS_KEYS) {
            return None;
        }
        Some(JsonCall { tool: tree.string(name.value)?, arguments: arguments.value })
    };

    let meaningful: Vec<_> =
        members.iter().filter(|member| !has_key(member, BOOKKEEPING_KEYS)).collect();
    match meaningful[..] {
        [holder] if has_key(holder, CALL_KEYS) => calls_in(tree, holder.value),
        [first, second] => {
            let call = call_of(first, second).or_else(|| call_of(second, first))?;
            Some(vec![call])
        }
        _ => None,
    }
}
