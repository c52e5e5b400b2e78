//! Moves a scan past the frames around a value: code fences, tags, and the name of a tool.
//!
//! A frame holds no data, but it may name the tool that the next value is for.

use super::reply_shape::ReplyShape;
use super::scan::{Content, Fence, Scan, ScanError};
use super::tags::{self, Tag, TagRole};
use crate::decode::syntax::is_literal;
use crate::json::number;
use crate::outcome::Repair;

/// Markdown's shortest code fence. Fewer backticks mark code within a line.
const MIN_FENCE_LEN: usize = 3;

/// Moves past a code fence with its language, or past backticks. Says whether there were any.
pub(super) fn skip_fence(scan: &mut Scan, shape: &ReplyShape) -> bool {
    let rest = scan.rest();
    if !rest.starts_with('`') && !rest.starts_with("~~~") {
        return false;
    }
    let len = rest.len() - rest.trim_start_matches(['`', '~']).len();
    scan.skip(len, Repair::Fence);
    if len < MIN_FENCE_LEN {
        return true;
    }

    if scan.fence == Fence::Inside {
        scan.fence = Fence::Outside;
        scan.frame_just_opened = false;
    } else {
        scan.fence = Fence::Inside;
        scan.frame_just_opened = true;
        scan.at += language_len(scan.rest(), shape);
    }
    true
}

/// The length of the name of a language at the start of `text`, which follows an opening fence.
///
/// What could be data is no language: in "```1", the 1 is the first line of the answer.
fn language_len(text: &str, shape: &ReplyShape) -> usize {
    let word = leading_name(text);
    if names_json(word) {
        let suffix = &word["json".len()..];
        let is_number = suffix != "5" && number::is_json(suffix);
        return if is_number { "json".len() } else { word.len() };
    }

    let ends_line = text[word.len()..].trim_start_matches(' ').starts_with(['\n', '\r']);
    let could_be_data =
        !word.starts_with(char::is_alphabetic) || is_literal(word) || shape.has_variant(word);
    if ends_line && !could_be_data { word.len() } else { 0 }
}

/// Moves past a token such as `<|im_end|>` after a value, which a server that has the wrong chat
/// template leaves in. Says whether there was one.
pub(super) fn skip_stop_token(scan: &mut Scan) -> bool {
    if scan.last != Some(Content::Value) {
        return false;
    }
    let Some(len) = tags::stop_token_len(scan.rest()) else {
        return false;
    };
    scan.skip(len, Repair::Fence);
    true
}

/// Moves past the name in `save{..}` or `save({..})`. Says whether there was one.
pub(super) fn skip_call_name(scan: &mut Scan) -> bool {
    let name = leading_name(scan.rest());
    let after = &scan.rest()[name.len()..];
    let has_parenthesis = after.starts_with("({");
    if !name.starts_with(char::is_alphabetic) || !(has_parenthesis || after.starts_with('{')) {
        return false;
    }

    scan.call_has_parenthesis = has_parenthesis;
    let len = name.len() + usize::from(has_parenthesis);
    if names_json(name) {
        // json{"a": 1} is a fence that has lost its backticks.
        scan.skip(len, Repair::Fence);
    } else {
        scan.skip(len, Repair::LeakedCall);
        scan.pending_tool.get_or_insert(name);
    }
    true
}

/// Moves past a tag that is neither about reasoning nor the start of a DSML call.
pub(super) fn skip_tag<'a>(scan: &mut Scan<'a>, tag: &Tag<'a>) -> Result<(), ScanError> {
    let repair = if tag.role == TagRole::Frame { Repair::Fence } else { Repair::LeakedCall };
    scan.skip(tag.len, repair);
    if tag.is_closing {
        return Ok(());
    }

    match tag.role {
        TagRole::Parameter => return Err(ScanError::ParameterOutsideCall),
        // <answer>
        TagRole::Frame if tag.tool().is_none() => scan.frame_just_opened = true,
        _ => read_tool_name(scan, tag),
    }
    Ok(())
}

/// Notes the tool that a tag names, either in itself or right after it: `<tool_call name="save">`,
/// or `<｜tool▁call▁begin｜>save` as DeepSeek V3 writes it.
fn read_tool_name<'a>(scan: &mut Scan<'a>, tag: &Tag<'a>) {
    scan.pending_tool = scan.pending_tool.or(tag.tool());
    // <｜tool▁call▁end｜>
    if tag.name.ends_with("end") {
        return;
    }
    // The arguments may follow on the same line.
    scan.last_in_line = None;

    let name = leading_name(scan.rest().trim_start());
    if name.is_empty() {
        return;
    }
    scan.skip_white_space();
    scan.at += name.len();
    // In `<｜tool▁call▁begin｜>function<｜tool▁sep｜>save`, the first word is the kind of call.
    if !matches!(name, "function" | "json") {
        scan.pending_tool.get_or_insert(name);
    }
}

/// The name of a tool or a language that `text` starts with. It may be empty.
fn leading_name(text: &str) -> &str {
    let is_in_name = |ch: char| ch.is_ascii_alphanumeric() || matches!(ch, '_' | '-' | '.');
    let len = text.find(|ch| !is_in_name(ch)).unwrap_or(text.len());
    &text[..len]
}

/// Whether `word` is `json`, or a dialect such as `JSON5`.
fn names_json(word: &str) -> bool {
    word.get(.."json".len()).is_some_and(|start| start.eq_ignore_ascii_case("json"))
}
