//! Tells an answer from an echo of the prompt's example.

use serde_json::Value;

use crate::json::{Node, Tree};
use crate::schema::format::Format;

pub(super) const ECHO: &str =
    "this repeats the example, whose values are made up; give what the text says";

/// Whether the answer is the example, and holds a value that we made up and `input` does not have.
///
/// A number or a time of day may be true by chance, so it stands if the model was `warned` and
/// gives it again. Nulls, `false` and names of variants are not made up.
pub(super) fn is_echo(tree: &Tree, node: Node, example: &Value, input: &str, warned: bool) -> bool {
    same(tree, node, example) && made_up(example, &input.to_lowercase(), warned)
}

fn same(tree: &Tree, node: Node, example: &Value) -> bool {
    match (node, example) {
        (Node::Null | Node::False | Node::True, _) => tree.json(node) == *example.to_string(),
        (Node::Number(digits), Value::Number(it)) => tree.text(digits).parse().ok() == it.as_f64(),
        // The decoder respells dates and times for the `time` crate.
        (Node::String(text), Value::String(shown)) => {
            let (text, spaced) = (tree.text(text), shown.trim_end_matches('Z').replace('T', " "));
            text == shown || (Format::is_sample(shown) && text.starts_with(&(spaced + ".0")))
        }
        (Node::Array(items), Value::Array(all)) if items.len() == all.len() => {
            tree.children(node).zip(all).all(|(item, shown)| same(tree, item, shown))
        }
        (Node::Object(_), Value::Object(all)) => {
            all.iter().all(|(key, it)| same(tree, tree.get(node, key).unwrap_or(Node::Null), it))
        }
        _ => false,
    }
}

fn made_up(example: &Value, input: &str, warned: bool) -> bool {
    let says = |word: &str| {
        let words = input.split(|it: char| !it.is_ascii_alphanumeric() && !".-:".contains(it));
        words.map(|own| own.trim_end_matches(['.', ':'])).any(|own| own == word)
    };
    match example {
        Value::Number(number) => {
            let digits = number.to_string();
            !(warned || says(&digits) || (digits == "1" && says("one")))
        }
        // A true date is spelled in other ways, so its longest part is looked for: the year.
        Value::String(text) if Format::is_sample(text) => {
            let parts = text.split(|it: char| !it.is_ascii_hexdigit() && !it.is_ascii_lowercase());
            let telling = parts.rev().max_by_key(|part| part.len()).unwrap_or_default();
            let plausible = text.len() <= "13:30:00".len();
            if plausible { !(warned || says(text)) } else { !input.contains(telling) }
        }
        Value::Array(items) => items.iter().any(|item| made_up(item, input, warned)),
        Value::Object(members) => members.values().any(|value| made_up(value, input, warned)),
        _ => false,
    }
}
