//! Picks what a history keeps of a reply whose stream was dropped: the words, and no part of a call
//! or of a typed answer.

use deepseek_typed_runtime::locate::{Leak, leak, past_reasoning};

use super::goal::Goal;

/// The part of the `delivered` text to keep, if any. `tools` has the names that the model may call.
pub(super) fn words_to_keep<'a, A>(
    delivered: &'a str,
    goal: &Goal<A>,
    tools: &[&str],
) -> Option<&'a str> {
    let mut text = past_reasoning(delivered);
    if goal.typed().is_some() {
        // The answer may start here, even if a call was asked for.
        text = text.split(['{', '[']).next().unwrap_or_default();
        text = text.split("```").next().unwrap_or_default();
    }
    if !tools.is_empty() {
        text = before_leaked_call(text, tools);
    }
    if text.trim().is_empty() { None } else { Some(text) }
}

/// `text` up to the tag or the brace that opens a call, if the model has begun to write one there.
fn before_leaked_call<'a>(text: &'a str, tools: &[&str]) -> &'a str {
    let has_no_call = |text: &str| leak(text, tools) == Leak::None;
    if has_no_call(text) {
        return text;
    }
    // A text that holds a call still holds it when it is longer, so the openings can be bisected.
    let openings: Vec<usize> = text.match_indices(['<', '{']).map(|(at, _)| at).collect();
    let up_to_the_call = openings.partition_point(|&at| has_no_call(&text[..at]));
    let end = openings[..up_to_the_call].last().copied().unwrap_or(0);
    &text[..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_stay_and_calls_and_reasoning_go() {
        let cases = [
            ("If a < b, use {}. Opt", Some("If a < b, use {}. Opt")),
            ("As a < b:\n<｜DSML｜invoke name=\"save\"><｜DSML｜param", Some("As a < b:\n")),
            (r#"Now. {"name": "save", "arguments": {"a"#, Some("Now. ")),
            ("<think>Hm.</think>Yes", Some("Yes")),
            ("<think>Hm", None),
            (" \n", None),
        ];
        let kept = cases.map(|(text, _)| (text, words_to_keep(text, &Goal::TEXT, &["save"])));
        assert_eq!(kept, cases);
    }
}
