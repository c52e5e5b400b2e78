//! Finds the model's reasoning in the text of a reply, where a server has not set it apart.
//!
//! Reasoning is a block such as `<think>..</think>`. Some chat templates put the opening tag into
//! the prompt, and then the reply has only the closing one. Reasoning often holds drafts of the
//! answer, so nothing in it counts.

use std::ops::Range;

use super::scan::{Scan, ScanError};
use super::tags::{FoundTag, Tag, TagRole, tags_in};
use crate::decode::syntax::{SyntaxError, is_quote};
use crate::outcome::Repair;

/// Moves past the reasoning `tag` that the scan is at, and past its block if it opens one.
pub(super) fn skip(scan: &mut Scan, tag: &Tag) -> Result<(), ScanError> {
    let block_start = scan.at;
    scan.at += tag.len;

    if tag.is_closing {
        // All that the scan has seen was reasoning.
        *scan = Scan::new(scan.text, scan.at);
    } else if scan.candidates.is_empty() {
        let len = block_len(&scan.text[block_start..], tag).ok_or(SyntaxError::CutOff)?;
        scan.at = block_start + len;
    } else {
        return Err(ScanError::ReasoningAfterAnswer);
    }
    scan.repairs.add(Repair::Think);
    Ok(())
}

/// The length of the block that `text` starts with, if it is closed. Only a tag with the same name
/// as `opener` closes it.
pub(super) fn block_len(text: &str, opener: &Tag) -> Option<usize> {
    let mut depth = 0_isize;
    for found in tags_in(text) {
        if !found.tag.name.eq_ignore_ascii_case(opener.name) {
            continue;
        }
        depth += if found.tag.is_closing { -1 } else { 1 };
        if depth == 0 {
            return Some(found.end());
        }
    }
    None
}

/// The first reasoning tag in `text`, if it is a closing one.
pub(super) fn unopened_closer(text: &str) -> Option<FoundTag<'_>> {
    let first = tags_in(text).find(|found| found.tag.role == TagRole::Reasoning)?;
    first.tag.is_closing.then_some(first)
}

/// Whether the text talks about the closing tag at `tag`, and does not use it.
pub(super) fn is_mentioned(text: &str, tag: Range<usize>) -> bool {
    let before = &text[..tag.start];
    let after = &text[tag.end..];

    // Use the `</think>` tag.
    let is_in_code = before.matches('`').count() % 2 == 1;
    // Use the "</think>" tag.
    let is_in_quotes = before.ends_with(is_quote) && after.starts_with(is_quote);
    // A </think> ends it.
    let is_in_sentence = before.ends_with(' ')
        && !after.trim_start_matches(' ').starts_with(['\n', '\r'])
        && !after.trim_start().starts_with(char::is_uppercase);

    is_in_code || is_in_quotes || is_in_sentence
}

/// The offset of a closing tag which shows that the `failed_piece` of `text` was only reasoning.
pub(super) fn closer_after_error(text: &str, failed_piece: Range<usize>) -> Option<usize> {
    let closer = failed_piece.start + unopened_closer(&text[failed_piece.start..])?.start;

    // Inside a JSON string a line break is escaped, so a tag that starts a line is outside one.
    if text[..closer].ends_with('\n') {
        return Some(closer);
    }

    // Otherwise it may be part of a string in a damaged answer: {"name": "a\q </think>
    let before_closer = &text[failed_piece.start..closer];
    let opened = before_closer.matches(['{', '[']).count();
    let closed = before_closer.matches(['}', ']']).count();
    let starts_as_json = text.trim_start().starts_with(['{', '[', '"', '`']);
    let is_outside_json = closer >= failed_piece.end && opened <= closed && !starts_as_json;
    is_outside_json.then_some(closer)
}
