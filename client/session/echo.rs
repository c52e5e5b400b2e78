//! Tells an answer from an echo of the prompt's example.
//!
//! A model that finds nothing in the text may repeat the example that it was shown. That reply is
//! valid, and wrong. But the example can also be the right answer, as `{"urgent": false}` often is.
//! So a reply is an echo only if it equals the example and has a value that we made up.

use deepseek_typed_runtime::lean::contains;
use deepseek_typed_runtime::{Format, Node, PLACEHOLDER, Root, Tree};
use serde_json::Value;

/// What the model is told about an echo.
pub(super) const ECHO: &str =
    "this repeats the example, whose values are made up; give what the text says";

/// The longest sample that could be true by chance: a time of day.
const PLAUSIBLE_SAMPLE_BYTES: usize = "13:30:00".len();

/// The example that a system message shows, without its wrapper.
#[derive(Clone)]
pub(super) struct ShownExample {
    value: Value,
}

/// The reasons to believe that a value of the example is true after all.
pub(super) struct Evidence<'a> {
    /// The text that the model read.
    pub input: &'a str,
    /// Whether the model was told that it had echoed the example, and gives the same again.
    pub insists: bool,
}

impl ShownExample {
    /// Reads the example. It is `None` for one with a placeholder string, since the decoder
    /// rejects the placeholder wherever it stands.
    pub(super) fn new(json: &str, root: &Root) -> Option<Self> {
        if contains(json, PLACEHOLDER) {
            return None;
        }
        let mut value: Value = serde_json::from_str(json).ok()?;
        if let Some(key) = root.wrapper {
            value = value.get_mut(key)?.take();
        }
        Some(Self { value })
    }

    /// Whether `answer` is this example, and nothing speaks for one of its made-up values.
    pub(super) fn is_echoed_by(&self, tree: &Tree, answer: Node, evidence: &Evidence) -> bool {
        if !equals(tree, answer, &self.value) {
            return false;
        }
        let input = evidence.input.to_lowercase();
        has_made_up_value(&self.value, &Evidence { input: &input, insists: evidence.insists })
    }
}

fn equals(tree: &Tree, answer: Node, example: &Value) -> bool {
    match (answer, example) {
        (Node::Null, Value::Null) => true,
        (Node::False, Value::Bool(false)) | (Node::True, Value::Bool(true)) => true,
        (Node::Number(digits), Value::Number(shown)) => {
            tree.text(digits).parse().ok() == shown.as_f64()
        }
        (Node::String(text), Value::String(shown)) => equals_string(tree.text(text), shown),
        (Node::Embedded(_), Value::String(shown)) => tree.string(answer) == Some(shown),
        (Node::Array(items), Value::Array(shown)) => {
            let mut pairs = tree.children(answer).zip(shown);
            items.len() == shown.len() && pairs.all(|(item, shown)| equals(tree, item, shown))
        }
        (Node::Object(_), Value::Object(members)) => members.iter().all(|(key, shown)| {
            let member = tree.get(answer, key).unwrap_or(Node::Null);
            equals(tree, member, shown)
        }),
        _ => false,
    }
}

fn equals_string(text: &str, shown: &str) -> bool {
    if text == shown {
        return true;
    }
    // For the `time` crate, the decoder respells `..-15T13:30:00Z` as `..-15 13:30:00.0 +00:00:00`.
    let respelled = shown.trim_end_matches('Z').replace('T', " ") + ".0";
    Format::is_sample(shown) && text.starts_with(&respelled)
}

/// Nulls, booleans and the names of variants are not made up. `evidence.input` is in lower case.
fn has_made_up_value(example: &Value, evidence: &Evidence) -> bool {
    match example {
        Value::Number(number) => !supports_number(&number.to_string(), evidence),
        Value::String(text) => Format::is_sample(text) && !supports_sample(text, evidence),
        Value::Array(items) => items.iter().any(|item| has_made_up_value(item, evidence)),
        Value::Object(members) => members.values().any(|value| has_made_up_value(value, evidence)),
        Value::Null | Value::Bool(_) => false,
    }
}

fn supports_number(digits: &str, evidence: &Evidence) -> bool {
    evidence.insists
        || has_word(evidence.input, digits)
        || (digits == "1" && has_word(evidence.input, "one"))
}

/// `sample` is our example of a format, such as a date, a time or a UUID.
fn supports_sample(sample: &str, evidence: &Evidence) -> bool {
    if sample.len() <= PLAUSIBLE_SAMPLE_BYTES {
        return evidence.insists || has_word(evidence.input, sample);
    }
    // A true date is spelled in other ways, so only its longest part is looked for: the year.
    let parts = sample.split(|ch: char| !ch.is_ascii_hexdigit() && !ch.is_ascii_lowercase());
    let first_longest = parts.rev().max_by_key(|part| part.len()).unwrap_or_default();
    contains(evidence.input, first_longest)
}

/// Whether `word` stands alone in `text`. So `1` is in `take 1.`, but not in `1.5` or `1-2`.
fn has_word(text: &str, word: &str) -> bool {
    let is_separator = |ch: char| !ch.is_ascii_alphanumeric() && !matches!(ch, '.' | '-' | ':');
    text.split(is_separator).any(|own| own.trim_end_matches(['.', ':']) == word)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_number_is_made_up_unless_the_input_has_it_or_the_model_insists() {
        let example = json!({"count": 1});
        let made_up = |input, insists| has_made_up_value(&example, &Evidence { input, insists });

        assert!(made_up("about 1.5 litres", false));
        assert!(!made_up("take 1.", false));
        assert!(!made_up("just one", false));
        assert!(!made_up("a single hinge", true));
    }

    #[test]
    fn booleans_nulls_and_variants_are_never_made_up() {
        let example = json!({"urgent": false, "note": null, "status": "open"});
        assert!(!has_made_up_value(&example, &Evidence { input: "", insists: false }));
    }
}
