//! Calls that a chat's reply has as text, where the server should have sent them as calls.

use super::{envelope, markup, names, scan};
use crate::tree::{Node, Tree};

const MAX_LEAKED: usize = 128;

/// What a text holds in the way of calls.
pub(crate) enum Leak {
    None,
    /// A call that is damaged or incomplete.
    Torn,
    /// The name and the arguments of each call.
    Calls(Vec<(String, String)>),
}

pub(crate) fn find(text: &str, tools: &[&str]) -> Leak {
    let is_tool = |name: &str| tools.iter().any(|tool| names::alike(tool, name));
    let marked = markup::holds_protocol(text) || markup::tags(text).any(|(_, tag)| tag.is_call());
    let mut tree = Tree::default();
    let found =
        scan::values(text, &mut tree, &|_| false).map(|(found, _)| found).unwrap_or_default();
    let mut calls = Vec::new();
    for candidate in found {
        let several = tree.get(candidate.node, "tool_calls").unwrap_or(candidate.node);
        let spelled_out =
            if let Node::Array(items) = several { tree.items(items) } else { &[several] };
        let named = spelled_out.iter().filter_map(|node| envelope::as_call(&tree, *node));
        let these: Vec<_> =
            candidate.tool.map_or_else(|| named.collect(), |name| vec![(name, candidate.node)]);
        for (name, arguments) in these.into_iter().filter(|(name, _)| marked || is_tool(name)) {
            let arguments =
                tree.string(arguments).map_or_else(|| tree.json(arguments), str::to_owned);
            calls.push((name.to_owned(), arguments));
        }
    }
    let opens_call = |tool: &&str| {
        text.match_indices(tool).any(|(at, name)| {
            let after = &text[at + name.len()..];
            !text[..at].ends_with(char::is_alphanumeric)
                && (after.starts_with('{') || after.starts_with("({"))
        })
    };
    if calls.len() > MAX_LEAKED {
        Leak::Torn
    } else if !calls.is_empty() {
        Leak::Calls(calls)
    } else if marked || tools.iter().any(opens_call) {
        Leak::Torn
    } else {
        Leak::None
    }
}

/// `text` without the block of reasoning that some servers leave at its start.
pub(crate) fn past_reasoning(text: &str) -> &str {
    match text.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>").map_or("", |(_, answer)| answer.trim_start()),
        None => text,
    }
}
