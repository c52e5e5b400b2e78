//! Finds the stretches of digits and separators that each form one number.
//!
//! A comma or a space between digits may group thousands, start a fraction, or part two numbers.
//! This module decides which, from the digits themselves and from what touches them.

use std::ops::Range;

use super::currency::strip_currency;
use super::notation::{GROUP_LEN, Separator, ascii_digits, is_first_group, readings};
use crate::strings::{char_count, count};
use crate::unicode::{SEAM, is_digit, is_unspaced_letter, is_word_char};

const YEAR_LEN: usize = 4;
/// The longest word that is searched for its start, in characters. It keeps the scan linear.
const MAX_WORD_LEN: usize = 32;

/// The byte range of each number's digits and separators, in order.
pub(super) fn digit_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut numeric_rows = NumericRows::default();
    let mut position = 0;
    while let Some(offset) = text[position..].find(is_digit) {
        let run = punctuated_run(text, position + offset);
        position = run.end;

        if commas_separate_cells(text, &run) || numeric_rows.accepts(text, &run) {
            for cell in split(text, run, Separator::Comma) {
                push_numbers(text, cell, &mut spans);
            }
        } else {
            push_numbers(text, run, &mut spans);
        }
    }
    join_spaced_groups(text, &spans)
}

/// The digits from `start` on, with any single punctuation marks between them.
fn punctuated_run(text: &str, start: usize) -> Range<usize> {
    let mut end = end_of_digits(text, start);
    let is_date = ends_date(text, &(start..end));

    while let Some(ch) = text[end..].chars().next() {
        let next = end + ch.len_utf8();
        let continues = match Separator::of(ch) {
            None | Some(Separator::Space) => false,
            Some(Separator::Point) => true,
            // Neither `2024-01-15,250` nor `250,2024-01-15` has a fraction.
            Some(_) => !is_date && !starts_date(&text[next..]),
        };
        if !continues || !text[next..].starts_with(is_digit) {
            break;
        }
        end = end_of_digits(text, next);
    }
    start..end
}

fn end_of_digits(text: &str, start: usize) -> usize {
    text.len() - text[start..].trim_start_matches(is_digit).len()
}

/// Whether `digits` are the last part of a date, such as `2024-01-15`, `15/01/2024` or `2024-12`.
fn ends_date(text: &str, digits: &Range<usize>) -> bool {
    let len = char_count(&text[digits.clone()]);
    let Some(before) = text[..digits.start].strip_suffix(['-', '/']) else {
        return false;
    };
    let before_previous = before.trim_end_matches(is_digit);
    let previous_len = char_count(&before[before_previous.len()..]);
    let has_third_part =
        before_previous.strip_suffix(['-', '/']).is_some_and(|rest| rest.ends_with(is_digit));

    match previous_len {
        1 | 2 => has_third_part && len != GROUP_LEN,
        YEAR_LEN => len == 2,
        _ => false,
    }
}

/// Whether `text` starts with three groups of digits joined by hyphens or slashes.
fn starts_date(text: &str) -> bool {
    let mut rest = text;
    for _ in 0..2 {
        match rest.trim_start_matches(is_digit).strip_prefix(['-', '/']) {
            Some(next) if next.starts_with(is_digit) => rest = next,
            _ => return false,
        }
    }
    true
}

/// Whether `run` is part of a row of comma-separated cells, as in `bolt,12,40` and `12,40,bolt`.
fn commas_separate_cells(text: &str, run: &Range<usize>) -> bool {
    let before = &text[..run.start];
    if !text[run.clone()].contains(',') {
        return false;
    }
    if ends_with_cell_comma(before) || first_cell_is_a_code(before) {
        return true;
    }

    // In `$1,200,and` and in `金额为1,200,已付`, the last comma is that of a sentence.
    let is_amount = strip_currency(before).is_some() || before.ends_with(is_unspaced_letter);
    if is_amount && !readings(&text[run.clone()]).is_empty() {
        return false;
    }
    let next_cell = text[run.end..].strip_prefix(',');
    next_cell.is_some_and(|cell| cell.starts_with(|ch: char| ch.is_alphanumeric() || ch == ','))
}

/// Recognises the rows of a CSV file that have nothing but digits, such as `1,36` under `id,age`.
#[derive(Default)]
struct NumericRows {
    /// Where the last such row ended.
    last_end: Option<usize>,
}

impl NumericRows {
    /// Whether `run` fills its line, and the line above is a row with as many cells.
    fn accepts(&mut self, text: &str, run: &Range<usize>) -> bool {
        let Some(above) = text[..run.start].strip_suffix('\n') else {
            return false;
        };
        if !matches!(text[run.end..].chars().next(), None | Some('\n' | '\r')) {
            return false;
        }
        let above = above.trim_end_matches('\r');
        let line = above.rsplit('\n').next().unwrap_or(above);

        let has_named_cell =
            line.split(',').skip(1).any(|cell| cell.starts_with(char::is_alphabetic));
        let is_row = has_named_cell || self.last_end == Some(above.len());
        if !is_row || count(line, b',') != count(&text[run.clone()], b',') {
            return false;
        }
        self.last_end = Some(run.end);
        true
    }
}

/// Whether `before` ends in a comma that touches the cell before it, and perhaps a minus sign.
fn ends_with_cell_comma(before: &str) -> bool {
    let before = before.strip_suffix('-').unwrap_or(before);
    let cell = before.strip_suffix(',');
    cell.is_some_and(|cell| cell.ends_with(|ch: char| !ch.is_whitespace()))
}

/// Whether the digits after `before` end a word that fills its cell, as in the row `Q1,250`.
fn first_cell_is_a_code(before: &str) -> bool {
    if !ends_in_word(before) {
        return false;
    }
    let mut previous_chars = before.chars().rev().take(MAX_WORD_LEN);
    let before_word = previous_chars.find(|ch| !is_word_char(*ch));
    matches!(before_word, None | Some('\n' | '\r' | ','))
}

/// Whether digits after `before` would end a word. Those of `USD1,250` do not.
fn ends_in_word(before: &str) -> bool {
    before.ends_with(is_word_char) && strip_currency(before).is_none()
}

/// Adds `run` if it is one number, and otherwise the numbers that it lists.
fn push_numbers(text: &str, run: Range<usize>, spans: &mut Vec<Range<usize>>) {
    let written = &text[run.clone()];
    let list_marks = [Separator::GroupComma, Separator::Comma, Separator::Apostrophe];
    let list_mark = list_marks.into_iter().find(|mark| written.contains(|ch| mark.is(ch)));

    // Points alone make no list: `4.2.1` stays whole, so that no quote makes `4.2` of it.
    match list_mark {
        Some(mark) if readings(written).is_empty() => {
            for part in split(text, run, mark) {
                push_numbers(text, part, spans);
            }
        }
        _ => spans.push(run),
    }
}

fn split(text: &str, run: Range<usize>, separator: Separator) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = run.start;
    for (offset, mark) in text[run.clone()].match_indices(|ch| separator.is(ch)) {
        parts.push(start..run.start + offset);
        start = run.start + offset + mark.len();
    }
    parts.push(start..run.end);
    parts
}

/// Joins the numbers that are really groups of one, as in `1 234 567.89`.
fn join_spaced_groups(text: &str, spans: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut joined = Vec::with_capacity(spans.len());
    let mut rest = spans;
    while let Some(first) = rest.first() {
        let count = spaced_group_count(text, rest);
        joined.push(first.start..rest[count - 1].end);
        rest = &rest[count..];
    }
    joined
}

/// How many of `spans`, from the first on, form one number.
fn spaced_group_count(text: &str, spans: &[Range<usize>]) -> usize {
    let continues = |pair: &&[Range<usize>]| is_next_group(text, &pair[0], &pair[1]);
    if spans.windows(2).next().filter(continues).is_none() || !can_start_groups(text, &spans[0]) {
        return 1;
    }
    let count = 1 + spans.windows(2).take_while(continues).count();
    if count == 2 && are_two_cells(text, &spans[0], &spans[1]) {
        return 1;
    }
    count
}

/// Digits that end a word, a date or a time start no groups: `Q1 250`, `10:30 250`.
fn can_start_groups(text: &str, first: &Range<usize>) -> bool {
    let before = &text[..first.start];
    let ends_other_number =
        before.strip_suffix([',', ':', '/']).is_some_and(|rest| rest.ends_with(is_digit));
    let is_fraction = before.ends_with('.') && strip_currency(before).is_none();
    if ends_other_number || is_fraction || ends_in_word(before) || ends_date(text, first) {
        return false;
    }
    ascii_digits(&text[first.clone()]).is_some_and(|digits| is_first_group(&digits))
}

/// Whether `next` is one space after `previous`, and has three digits and perhaps a fraction.
fn is_next_group(text: &str, previous: &Range<usize>, next: &Range<usize>) -> bool {
    let between = &text[previous.end..next.start];
    if between.strip_prefix(|ch| Separator::Space.is(ch)) != Some("") {
        return false;
    }
    let written = &text[next.clone()];
    let after_group = written.trim_start_matches(is_digit);
    let group = &written[..written.len() - after_group.len()];
    let fraction = after_group.strip_prefix(['.', ',']).unwrap_or(after_group);

    text[previous.clone()].chars().all(is_digit)
        && char_count(group) == GROUP_LEN
        && fraction.chars().all(is_digit)
}

/// Whether two groups with an ordinary space between them are more likely two numbers:
/// `Bolt 2 100.00`, `2 100,000` and `iPhone 15 128GB`, but not `1 234,50` or `10 000km`.
fn are_two_cells(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let written = &text[second.clone()];
    if &text[first.end..second.start] != " " || written.starts_with('0') {
        return false;
    }
    let has_own_groups = written.split_once(',').is_some_and(|(_, rest)| rest.len() == GROUP_LEN);
    written.contains('.') || has_own_groups || text[second.end..].starts_with(is_word_char)
}

/// Whether the point at the end of `before` starts a fraction, as in `take .5 mg`. That of
/// `Fig.5` ends a word.
pub(super) fn ends_with_bare_point(before: &str) -> bool {
    let closes_something =
        |ch: char| ch.is_alphanumeric() || matches!(ch, '.' | ')' | ']' | '"' | '”' | '%');
    let Some(rest) = before.strip_suffix('.') else {
        return false;
    };
    // A seam after a word is a closing mark, as in `**Fig**.5`.
    !rest.trim_end_matches(SEAM).ends_with(closes_something)
}
