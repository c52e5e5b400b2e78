//! Finds the model's reasoning in the text of a reply, where a server has not set it apart.
//!
//! Reasoning is a block such as `<think>..</think>`. Some chat templates put the opening tag into
//! the prompt, and then the reply has only the closing one. Reasoning often holds drafts of the
//! answer, so nothing in it counts.
//!
//! That makes a lone closing tag dangerous: one that the reply merely quotes would hide the real
//! answer before it. So the more a tag would hide, the more clearly it must be the end of reasoning.

use std::ops::Range;

use super::scan::{Scan, ScanError};
use super::tags::{FoundTag, Tag, TagRole, tags_in};
use crate::decode::syntax::{SyntaxError, is_quote};
use crate::lean::replace;
use crate::outcome::Repair;

/// How many lone closing tags are examined. Each one costs a pass over the text before it, and any
/// further ones count as prose.
const MAX_LONE_CLOSERS: usize = 8;

/// Follows the reasoning tags of one reply.
#[derive(Default)]
pub(super) struct ReasoningReader {
    /// Whether reasoning has ended once. What comes after that is the model's answer.
    has_ended: bool,
    lone_closers: usize,
}

impl ReasoningReader {
    /// Moves past the reasoning `tag` that the scan is at, and past its block if it opens one.
    pub(super) fn skip(&mut self, scan: &mut Scan, tag: &Tag) -> Result<(), ScanError> {
        if tag.is_closing {
            self.skip_lone_closer(scan, scan.at..scan.at + tag.len);
            return Ok(());
        }

        let block = scan.rest();
        scan.skip(tag.len, Repair::Think);
        if !scan.candidates.is_empty() {
            return Err(ScanError::ReasoningAfterAnswer);
        }
        scan.at += block_len(block, tag).ok_or(SyntaxError::CutOff)? - tag.len;
        self.has_ended = true;
        Ok(())
    }

    fn skip_lone_closer(&mut self, scan: &mut Scan, tag: Range<usize>) {
        self.lone_closers += 1;
        if self.lone_closers > MAX_LONE_CLOSERS || is_mentioned(scan.text, &tag) {
            scan.skip_prose(tag.len());
        } else if scan.candidates.is_empty() || self.may_hide_values(scan.text, &tag) {
            self.restart_after(scan, &tag);
        } else {
            // The values so far still count, so any that follow must equal them.
            scan.skip(tag.len(), Repair::Think);
            scan.last_in_line = None;
        }
    }

    /// Restarts a scan that has failed in the piece which starts at `piece_start`, if a later
    /// closing tag shows that this piece was only reasoning. Says whether it did.
    pub(super) fn recover(&mut self, scan: &mut Scan, piece_start: usize) -> bool {
        let Some(found) = unopened_closer(&scan.text[piece_start..]) else {
            return false;
        };
        let tag = piece_start + found.start..piece_start + found.end();

        let ends_reasoning = is_outside_json(scan.text, piece_start..scan.at, tag.start)
            && !is_mentioned(scan.text, &tag)
            && self.may_hide_values(scan.text, &tag);
        if ends_reasoning {
            self.restart_after(scan, &tag);
        }
        ends_reasoning
    }

    /// Whether a closing tag is clear enough for all values before it to be dropped as drafts.
    fn may_hide_values(&self, text: &str, tag: &Range<usize>) -> bool {
        let line = last_line(&text[..tag.start]);
        // The mail ends with </think>
        let is_word_of_sentence =
            line.ends_with(' ') && !line.trim().is_empty() && !ends_thought(line);
        // The mail says "stop</think>
        let is_in_quotation = line.matches('"').count() % 2 == 1;

        !self.has_ended && !is_word_of_sentence && !is_in_quotation
    }

    /// Forgets all that the scan has seen, as it was reasoning.
    fn restart_after(&mut self, scan: &mut Scan, tag: &Range<usize>) {
        *scan = Scan::new(scan.text, tag.end);
        scan.repairs.add(Repair::Think);
        self.has_ended = true;
    }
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
pub(super) fn is_mentioned(text: &str, tag: &Range<usize>) -> bool {
    let before = &text[..tag.start];
    let after = &text[tag.end..];

    // Use the `</think>` tag.
    let is_in_code = replace(last_line(before), "```", "").matches('`').count() % 2 == 1;
    let is_in_fence = before.matches("```").count() % 2 == 1;
    // Use the "</think>" tag.
    let is_in_quotes = before.ends_with(is_quote) && after.starts_with(is_quote);
    // A </think> ends it.
    let is_in_sentence = before.ends_with(' ') && !starts_afresh(before, after);

    is_in_code || is_in_fence || is_in_quotes || is_in_sentence
}

/// Whether the text `after` a tag is a new line, a new sentence, or JSON after a finished thought.
fn starts_afresh(before: &str, after: &str) -> bool {
    let after = after.trim_start_matches(' ');
    after.starts_with(['\n', '\r'])
        || after.trim_start().starts_with(char::is_uppercase)
        || (after.starts_with(['{', '[', '`']) && ends_thought(before))
}

/// Whether `text` ends in a full stop or the like, or in a draft of the answer.
fn ends_thought(text: &str) -> bool {
    text.trim_end().ends_with(['.', '!', '?', '…', '。', '！', '？', '}', ']', '`'])
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

/// Whether the tag at `tag_start` is surely no part of a string in the `failed_piece` of `text`,
/// as it is in `{"name": "a\q </think>`.
fn is_outside_json(text: &str, failed_piece: Range<usize>, tag_start: usize) -> bool {
    // Inside a JSON string a line break is escaped.
    if text[..tag_start].ends_with('\n') {
        return true;
    }
    let before_tag = &text[failed_piece.start..tag_start];
    let opened = before_tag.matches(['{', '[']).count();
    let closed = before_tag.matches(['}', ']']).count();
    let starts_as_json = text.trim_start().starts_with(['{', '[', '"', '`']);
    tag_start >= failed_piece.end && opened <= closed && !starts_as_json
}
