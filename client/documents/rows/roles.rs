//! Decides for each line whether it is a row, or what else it is.
//!
//! A line with a value among its cells is a row. A line of words alone is one only among others of
//! its form, since it may as well be a header.

use std::collections::HashMap;

use deepseek_typed_quotes::{names_a_page, page_number};

use super::empty_values::mark_rows_with_empty_values;
use super::headers::mark_headers_with_values;
use super::lines::Line;
use super::lists::{has_sentence_end, mark_lists_and_prose};
use super::role::{LINES_THAT_SHOW_A_TABLE, MAX_STACKED_NAMES, Role, is_ruled_header};

/// A larger number that stands alone is more likely a year or an amount than a page.
const MAX_LONE_PAGE: usize = 999;

/// The role of each of `lines`.
pub(super) fn find_roles(lines: &[Line]) -> Vec<Role> {
    let mut roles: Vec<Role> = lines.iter().map(role_by_itself).collect();
    mark_rows_that_name_a_page(lines, &mut roles);
    mark_headings(lines, &mut roles);
    mark_page_numbers(lines, &mut roles);
    mark_lists_and_prose(lines, &mut roles);

    let filled: Vec<usize> = (0..lines.len()).filter(|&index| roles[index].has_text()).collect();
    mark_spaced_lists(lines, &filled, &mut roles);
    mark_ends_of_prose(lines, &mut roles);
    mark_rows_with_empty_values(lines, &filled, &mut roles);
    mark_rows_of_words(lines, &filled, &mut roles);
    mark_headers_with_values(lines, &filled, &mut roles);
    roles
}

fn role_by_itself(line: &Line) -> Role {
    let form = &line.form;
    if line.is_blank() {
        Role::Blank
    } else if form.cells == 0 {
        Role::Rule
    } else if form.is_wordy() {
        Role::Prose
    } else if form.values <= 1 && names_a_page(line.content) {
        Role::PageMark
    } else if (form.cells > 1 && form.values > 0) || ends_in_numbers(line) {
        Role::Row
    } else {
        Role::Label
    }
}

/// Whether it is like `Texas 506.6 32.1 538.7`, where single spaces part the cells.
fn ends_in_numbers(line: &Line) -> bool {
    line.form.pattern.ends_with("999") && !line.content.ends_with(['.', ','])
}

/// `Home page   1200` is no footer if it stands right beside a row of its form.
fn mark_rows_that_name_a_page(lines: &[Line], roles: &mut [Role]) {
    for index in 0..lines.len() {
        let form = &lines[index].form;
        let is_like_row = |other: usize| {
            roles.get(other) == Some(&Role::Row) && lines[other].form.pattern == form.pattern
        };
        let has_row_beside =
            is_like_row(index + 1) || index.checked_sub(1).is_some_and(is_like_row);
        if roles[index] == Role::PageMark && form.cells > 1 && has_row_beside {
            roles[index] = Role::Row;
        }
    }
}

/// A `#` in a fenced block of code starts a comment, and one before other cells names a column.
fn mark_headings(lines: &[Line], roles: &mut [Role]) {
    let mut in_code = false;
    for (index, line) in lines.iter().enumerate() {
        if line.content.starts_with("```") || line.content.starts_with("~~~") {
            in_code = !in_code;
        }
        if !in_code
            && line.form.cells == 1
            && let Some(level) = level_by_hashes(line).or_else(|| level_by_underline(lines, index))
        {
            roles[index] = Role::Heading(level);
        }
    }
}

/// The level of a heading such as `## Payments`.
fn level_by_hashes(line: &Line) -> Option<usize> {
    let title = line.content.trim_start_matches('#');
    let level = line.content.len() - title.len();
    if (1..=6).contains(&level) && title.starts_with(' ') { Some(level) } else { None }
}

/// The level of a line that starts a paragraph and has `===` or `---` under it.
fn level_by_underline(lines: &[Line], index: usize) -> Option<usize> {
    let starts_paragraph = index == 0 || lines[index - 1].is_blank();
    let underline = lines.get(index + 1)?.content;
    if !starts_paragraph || underline.len() < 3 {
        return None;
    }

    if underline.chars().all(|ch| ch == '=') {
        Some(1)
    } else if underline.chars().all(|ch| ch == '-') {
        Some(2)
    } else {
        None
    }
}

/// Marks the short sentences and the last lines of paragraphs, which are as short as labels.
fn mark_ends_of_prose(lines: &[Line], roles: &mut [Role]) {
    for (index, line) in lines.iter().enumerate() {
        let follows_prose = roles[..index].last() == Some(&Role::Prose);
        let is_end =
            line.content.ends_with(['.', '。']) && (follows_prose || has_sentence_end(line));
        let goes_on = follows_prose && line.content.starts_with(char::is_lowercase);
        if roles[index] == Role::Label && line.form.cells == 1 && (is_end || goes_on) {
            roles[index] = Role::Prose;
        }
    }
}

/// A number alone is a page's if it ends the page, or has blank lines on both sides.
fn mark_page_numbers(lines: &[Line], roles: &mut [Role]) {
    for (index, line) in lines.iter().enumerate() {
        let is_apart = index > 0
            && lines[index - 1].is_blank()
            && lines.get(index + 1).is_none_or(Line::is_blank);
        let is_small = page_number(line.content).is_some_and(|number| number <= MAX_LONE_PAGE);
        if is_small && (is_apart || line.ends_page) {
            roles[index] = Role::PageMark;
        }
    }
}

/// Marks the lists that have a blank line after each entry. `filled` are the lines with text.
fn mark_spaced_lists(lines: &[Line], filled: &[usize], roles: &mut [Role]) {
    let are_alike = |upper: &usize, lower: &usize| {
        let is_entry = |index: usize| roles[index] == Role::Label && lines[index].form.cells == 1;
        is_entry(*upper)
            && is_entry(*lower)
            && lines[*upper].form.pattern == lines[*lower].form.pattern
            && lines[*upper].form.words.abs_diff(lines[*lower].form.words) <= 2
            && !lines[*lower].content.starts_with(char::is_lowercase)
    };
    let runs: Vec<&[usize]> = filled.chunk_by(are_alike).collect();
    for run in runs {
        if run.len() >= LINES_THAT_SHOW_A_TABLE && lines[run[0]].form.numbers() > 0 {
            for &index in run {
                roles[index] = Role::Row;
            }
        }
    }
}

/// Marks the rows that have no value, such as `Ada | Oslo`.
fn mark_rows_of_words(lines: &[Line], filled: &[usize], roles: &mut [Role]) {
    let cells = |index: usize| lines[index].form.cells;
    let are_alike = |upper: &usize, lower: &usize| {
        roles[*upper] == roles[*lower]
            && (roles[*upper] != Role::Label || lines[*upper].form.is_as_wide(&lines[*lower].form))
            && (roles[*upper] != Role::Label || !is_ruled_header(lines, *lower))
    };
    let runs: Vec<&[usize]> = filled.chunk_by(are_alike).collect();

    let mut counts: HashMap<String, usize> = HashMap::new();
    for &index in filled.iter().filter(|&&index| roles[index] == Role::Label) {
        *counts.entry(lines[index].letters().collect()).or_default() += 1;
    }
    let is_repeated = |index: usize| counts[&lines[index].letters().collect::<String>()] > 1;

    let mut header: Option<usize> = None;
    let mut last_row: Option<usize> = None;
    for (position, run) in runs.iter().enumerate() {
        let (first, last) = (run[0], run[run.len() - 1]);
        if roles[first] == Role::Row {
            last_row = Some(last);
        }
        if roles[first] != Role::Label || cells(first) < 2 {
            continue;
        }

        let is_header_again = header.is_some_and(|header| lines[header].says_same(&lines[first]));
        let row_above = last_row.filter(|&row| cells(row) == cells(first));
        let is_among_rows = row_above.is_some_and(|row| match lines[row].form.values {
            0 => row + 1 == first || run.len() > 1,
            _ => row + 1 == first && !(cells(first) > 2 && is_repeated(first)),
        });
        let is_above_rows = {
            let next = runs.get(position + 1).map(|next| next[0]);
            let attached =
                roles[last..].iter().take(2 * MAX_STACKED_NAMES).take_while(|role| role.has_text());
            attached.chain(next.map(|next| &roles[next])).any(|role| *role == Role::Row)
        };
        let is_ruled = is_ruled_header(lines, first);
        let least = if is_above_rows { MAX_STACKED_NAMES + 1 } else { LINES_THAT_SHOW_A_TABLE };
        let is_even = run.iter().filter(|&&index| cells(index) == cells(first)).count() >= least;

        let rows = if is_among_rows && !is_header_again && !is_ruled {
            &run[..]
        } else {
            header = Some(first);
            let has_rows = is_even || (is_ruled && !is_above_rows) || run.len() > 2 * least;
            if has_rows { &run[1..] } else { &[] }
        };
        for &index in rows {
            if !header.is_some_and(|header| lines[header].says_same(&lines[index])) {
                roles[index] = Role::Row;
                last_row = Some(index);
            }
        }
    }
}
