//! Tells JSON from the brackets that prose has too, as in `Oslo [1]`, `done [ ]` and `string[]`.
//!
//! Such brackets parse as a value, so only what is in them and where they stand can tell. A value
//! that has just been parsed goes in, and whether it could be a part of the prose comes out.

use super::reply_shape::ReplyShape;
use super::scan::{Content, Scan};
use crate::decode::syntax::is_quote;

/// How a value is set off from the text before it.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// It opens a code fence, a tag such as `<answer>`, or a call.
    Framed,
    /// It starts a line that follows a colon.
    BelowColon,
    /// It follows a colon on the same line.
    AfterColon,
    /// It starts a line.
    OwnLine,
    InSentence,
}

/// Whether the value from `start` up to the scan's position could be punctuation, if the reply
/// turns out to have prose. The scan must not have recorded the value yet.
pub(super) fn may_be_punctuation(scan: &Scan, start: usize, shape: &ReplyShape) -> bool {
    let json = &scan.text[start..scan.at];
    let before = &scan.text[..start];

    // A key or a string makes it JSON, except in row["name"].
    if json.contains(|ch: char| is_quote(ch) || ch.is_alphabetic()) {
        return ends_in_identifier(before) && json.starts_with('[') && !json.contains([',', '{']);
    }

    let setting = setting_of(scan, before);
    if setting == Setting::Framed {
        return false;
    }
    // Where no numbers are wanted, [1] and [1, 2] cite sources.
    let has_digits = json.contains(|ch: char| ch.is_ascii_digit());
    if has_digits && !shape.has_list_of_numbers() {
        return true;
    }
    if is_footnote_or_checkbox(json) {
        return setting != Setting::BelowColon;
    }
    setting == Setting::InSentence
}

fn setting_of(scan: &Scan, before: &str) -> Setting {
    if scan.frame_just_opened || scan.pending_tool.is_some() {
        return Setting::Framed;
    }
    let is_markup = |ch: char| ch.is_whitespace() || matches!(ch, '`' | '*');
    let follows_colon = before.trim_end_matches(is_markup).ends_with([':', '：']);
    let starts_line = scan.last_in_line != Some(Content::Prose);
    match (starts_line, follows_colon) {
        (true, true) => Setting::BelowColon,
        (true, false) => Setting::OwnLine,
        (false, true) => Setting::AfterColon,
        (false, false) => Setting::InSentence,
    }
}

/// Whether a `[` after `text` would index something. `json[` is a fence that lost its backticks.
fn ends_in_identifier(text: &str) -> bool {
    text.ends_with(|ch: char| ch.is_ascii_alphanumeric() || matches!(ch, '_' | ')'))
        && !text.ends_with("json")
}

/// Whether `json` is like `[1]` or `[ ]`.
fn is_footnote_or_checkbox(json: &str) -> bool {
    let inside = json.trim_start_matches(['[', '［']).trim_end_matches([']', '］']);
    !inside.is_empty() && inside.trim().bytes().all(|byte| byte.is_ascii_digit())
}
