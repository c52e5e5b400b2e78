//! The decoder's entry points, which check the size limits and run the stages in order.

use std::mem;

use super::answer::find_answer;
use super::decoded::Decoded;
use super::limits::{MAX_INPUT_BYTES, MAX_PROBLEMS, MAX_REPLY_BYTES};
use super::options::DecodeOptions;
use super::problem_log::Rejected;
use super::state::DecodeState;
use super::syntax;
use crate::json::{Node, Tree};
use crate::outcome::{ErrorKind, Verdict};
use crate::schema::Root;

/// Decodes the one value that `texts` hold, as the type that `root` describes.
///
/// A reply with several calls of one tool has several texts. They must all give the same value.
pub(crate) fn decode<'a>(root: &Root, texts: &[&'a str], options: &DecodeOptions) -> Decoded<'a> {
    let mut state = DecodeState::new(texts, options);
    let value = run_stages(&mut state, root, texts).ok();

    let fatal = state.problems.fatal();
    let trouble = state.problems.into_trouble();
    let mut problems = Vec::new();
    if let Some(trouble) = &trouble {
        // A value with invalid parts comes with every problem. A rejection only needs a few.
        let shown = if value.is_some() { usize::MAX } else { MAX_PROBLEMS };
        problems.extend(trouble.problems.iter().take(shown).cloned());
    }

    Decoded {
        tree: state.tree,
        verdict: Verdict { value, repairs: state.repairs.applied, fatal, problems, cause: None },
        written: state.written,
        trouble,
        wrapper: root.wrapper,
        kind: options.kind,
    }
}

fn run_stages(state: &mut DecodeState, root: &Root, texts: &[&str]) -> Result<Node, Rejected> {
    check_sizes(state, texts)?;
    let answer = find_answer(state, root, texts)?;
    if !state.repairs.allowed {
        report_repairs_as_problems(state);
    }
    if state.problems.is_empty() { Ok(answer) } else { Err(Rejected) }
}

fn check_sizes(state: &mut DecodeState, texts: &[&str]) -> Result<(), Rejected> {
    if state.options.source.text.len() > MAX_INPUT_BYTES {
        return Err(state.problems.give_up(ErrorKind::TooLarge, "the input is over 256 MiB"));
    }
    let reply_bytes: usize = texts.iter().map(|text| text.len()).sum();
    if reply_bytes > MAX_REPLY_BYTES {
        return Err(state.problems.give_up(ErrorKind::TooLarge, "the reply is over 16 MiB"));
    }
    Ok(())
}

/// With repairs off, each one that it took to find and parse the value is a problem.
fn report_repairs_as_problems(state: &mut DecodeState) {
    for repair in mem::take(&mut state.repairs.applied).iter() {
        state.problems.report(&format!("has {repair}; give plain JSON of the given form"));
    }
}

/// Parses an object that no type describes, such as the arguments of a tool given at run time.
///
/// Without a type no damage has one sure reading, so the text must be strict JSON. A repeated key
/// is rejected too, because serde_json would keep its last value and drop the others.
pub(crate) fn untyped(text: &str) -> Option<serde_json::Value> {
    let mut tree = Tree::over(text);
    let parsed = syntax::parse_whole(text, &mut tree, 0).ok()?;
    if tree.repeats_a_key(parsed.node) {
        return None;
    }
    serde_json::from_str(text).ok().filter(serde_json::Value::is_object)
}

/// `text` with the keys of every object sorted, if it is an object or a list in strict JSON.
#[cfg(feature = "cache")]
pub(crate) fn canonical_json(text: &str) -> Option<String> {
    if !text.starts_with(['{', '[']) || text.len() > MAX_REPLY_BYTES {
        return None;
    }
    let mut tree = Tree::over(text);
    let parsed = syntax::parse_whole(text, &mut tree, 0).ok()?;
    if !parsed.repairs.is_empty() {
        return None;
    }
    Some(tree.canonical(parsed.node))
}

#[cfg(test)]
mod tests {
    use super::untyped;

    #[test]
    fn an_untyped_value_must_be_a_strict_object_without_repeated_keys() {
        assert_eq!(untyped(r#"{"a": 1}"#), Some(serde_json::json!({"a": 1})));
        assert_eq!(untyped(r#"{"a": 1,}"#), None);
        assert_eq!(untyped(r#"{"a": {"b": 1, "b": 2}}"#), None);
        assert_eq!(untyped("[1]"), None);
    }
}
