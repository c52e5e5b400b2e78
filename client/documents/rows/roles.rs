//! Decides for each line whether it is a row, or what else it is.
//!
//! A line with a value among its cells is a row. A line of words alone is one only among others of
//! its form, since it may as well be a header.

use std::collections::HashMap;
use std::ops::Range;

use deepseek_typed_quotes::{names_a_page, page_number};

use super::empty_values::mark_rows_with_empty_values;
use super::lines::Line;
use super::role::{Role, is_ruled_header};

/// Lines are wrapped prose if at least one in so many of their ends is inside a sentence.
const WRAPPED_ONE_IN: usize = 4;

/// So many lines of one form show a table where no value does.
const LINES_THAT_SHOW_A_TABLE: usize = 3;

/// More lines of words than this are no header of the rows below them.
const MAX_STACKED_NAMES: usize = 4;

/// A larger number that stands alone is more likely a year or an amount than a page.
const MAX_LONE_PAGE: usize = 999;

/// The role of each of `lines`.
pub(super) fn find_roles(lines: &[Line]) -> Vec<Role> {
    let mut roles: Vec<Role> = lines.iter().map(role_by_itself).collect();
    mark_rows_that_name_a_page(lines, &mut roles);
    mark_headings(lines, &mut roles);
    mark_page_numbers(lines, &mut roles);
    for paragraph in paragraphs(lines) {
        mark_list_or_prose(&lines[paragraph.clone()], &mut roles[paragraph]);
    }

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

fn paragraphs(lines: &[Line]) -> Vec<Range<usize>> {
    let mut paragraphs = Vec::new();
    let mut start = 0;
    for paragraph in lines.split(Line::is_blank) {
        if !paragraph.is_empty() {
            paragraphs.push(start..start + paragraph.len());
        }
        start += paragraph.len() + 1;
    }
    paragraphs
}

/// Settles the lines of one cell in a paragraph: they are a list, a log or wrapped prose.
fn mark_list_or_prose(lines: &[Line], roles: &mut [Role]) {
    let is_open = |role: Role| matches!(role, Role::Label | Role::Prose | Role::Row);
    let plain: Vec<usize> = (0..lines.len())
        .filter(|&index| lines[index].form.cells == 1 && is_open(roles[index]))
        .collect();
    let has_cells = lines.iter().any(|line| line.form.cells > 1 && !line.form.is_wordy());
    if plain.len() < 2 || is_title(lines) || (has_cells && 3 * plain.len() < 2 * lines.len()) {
        return;
    }

    let mut numbers: Vec<usize> = plain.iter().map(|&index| lines[index].form.numbers()).collect();
    numbers.sort_unstable();
    let usual_numbers = numbers[numbers.len() / 2];
    let is_list = start_alike(lines) && (seldom_wrap(lines) || have_one_pattern(lines, &plain));
    // Among lines with cells, those without are captions or the rest of a row.
    if is_list && has_cells && usual_numbers == 0 {
        return;
    }

    let fields = plain.iter().filter(|&&index| lines[index].field_name().is_some()).count();
    let has_fields = 3 * fields >= 2 * plain.len();
    for index in plain {
        let line = &lines[index];
        let is_label = 2 * line.form.numbers() < usual_numbers
            || line.content.ends_with(':')
            || (has_fields && line.field_name().is_none());
        if !is_list {
            let is_first_title = index == 0 && !line.form.is_wordy();
            roles[index] = if is_first_title { Role::Label } else { Role::Prose };
        } else if usual_numbers == 0 && !has_fields && has_sentence_end(line) {
            roles[index] = Role::Prose;
        } else if !is_label && (usual_numbers > 0 || is_long_list(lines)) {
            roles[index] = Role::Row;
        }
    }
}

/// Whether a paragraph is a title in a few lines of capitals, perhaps with a last one that leads to
/// a table. Capitals would pass for wrapped prose, and the 2 of `NOTE 2` for a value in a list.
fn is_title(lines: &[Line]) -> bool {
    let is_in_capitals = |line: &Line| {
        line.content.contains(char::is_uppercase) && !line.content.contains(char::is_lowercase)
    };
    let is_name =
        |line: &Line| is_in_capitals(line) && !line.form.is_sentence() && line.form.cells == 1;
    let Some((last, others)) = lines.split_last() else { return false };
    lines.len() <= MAX_STACKED_NAMES
        && others.iter().all(is_name)
        && last.form.numbers() == 0
        && (is_name(last) || last.content.ends_with(':'))
        && lines.iter().filter(|line| line.form.numbers() > 0).count() <= 1
}

/// Whether a sentence ends in the line. The full stop of a short name, `Acme Ltd.`, ends none.
fn has_sentence_end(line: &Line) -> bool {
    let is_name = line.form.words <= 3
        && line.content.split(' ').all(|word| word.starts_with(char::is_uppercase));
    !is_name && (line.content.ends_with(['.', '。']) || line.content.contains(". "))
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

/// A few lines of words alone are as likely a title, unless they have bullets.
fn is_long_list(lines: &[Line]) -> bool {
    let has_bullet = |line: &Line| line.content.starts_with(['-', '*', '•']);
    lines.len() > MAX_STACKED_NAMES || lines[1..].iter().all(has_bullet)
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

/// Whether most of the lines have their numbers in the same places, as those of a log do.
fn have_one_pattern(lines: &[Line], plain: &[usize]) -> bool {
    let repeats = plain.windows(2).filter(|pair| {
        let (upper, lower) = (&lines[pair[0]], &lines[pair[1]]);
        upper.form.numbers() > 0
            && upper.form.pattern == lower.form.pattern
            && !upper.form.is_wordy()
            && !is_wrap(upper.content, lower.content)
    });
    let has_full_stop = |index: usize| lines[index].content.ends_with('.');
    let ends_like_prose = has_full_stop(plain[plain.len() - 1]) && !has_full_stop(plain[0]);
    !ends_like_prose
        && plain.len() >= LINES_THAT_SHOW_A_TABLE
        && 3 * repeats.count() >= 2 * plain.len()
}

/// Rows start alike. Of wrapped lines, some start in lower case and some do not.
fn start_alike(lines: &[Line]) -> bool {
    let starts_lower = |line: &Line| line.content.starts_with(char::is_lowercase);
    let has_title = lines[0].form.numbers() == 0 && !lines[0].form.is_sentence();
    let rest = if has_title && lines.len() > LINES_THAT_SHOW_A_TABLE { &lines[1..] } else { lines };
    rest.iter().all(|line| starts_lower(line) == starts_lower(&rest[0]))
}

/// Whether the lines of a paragraph each stand alone, as in a log, and are not wrapped prose.
fn seldom_wrap(lines: &[Line]) -> bool {
    // Wrapped lines may all start with a name. The full stop at the end still gives them away, since
    // rows end alike.
    let ends_with_full_stop = lines[lines.len() - 1].content.ends_with('.');
    let wraps = lines.windows(2).filter(|pair| {
        let line = pair[0].content;
        is_wrap(line, pair[1].content) || (ends_with_full_stop && ends_mid_sentence(line))
    });
    wraps.count() * WRAPPED_ONE_IN < lines.len() - 1
}

/// Whether a sentence seems to run from `line` into `next`.
fn is_wrap(line: &str, next: &str) -> bool {
    // A capital says nothing in a text that is all capitals, and Chinese has none.
    let starts_anew = next.starts_with(char::is_uppercase) && next.contains(char::is_lowercase);
    ends_mid_sentence(line) && next.starts_with(char::is_alphabetic) && !starts_anew
}

pub(in crate::documents) fn ends_mid_sentence(words: &str) -> bool {
    words.ends_with(|last: char| last.is_alphabetic() || ",-，、".contains(last))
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

/// Takes back the headers that look like rows, such as `region,2024,2025`.
fn mark_headers_with_values(lines: &[Line], filled: &[usize], roles: &mut [Role]) {
    let rows: Vec<usize> = filled.iter().copied().filter(|&at| roles[at] == Role::Row).collect();
    let has_only_years = |index: usize| {
        let form = &lines[index].form;
        form.years > 0 && form.years == form.values
    };

    for (position, &index) in rows.iter().enumerate() {
        let above = position.checked_sub(1).map(|position| rows[position]);
        let follows_a_row = above.is_some_and(|above| above + 1 == index);
        let is_like_a_neighbour = above
            .is_some_and(|above| roles[above] == Role::Row && has_only_years(above))
            || rows.get(position + 1).is_none_or(|&below| has_only_years(below));
        // In `bolt,2000` under `part,count`, the one number is no year of a header.
        let has_header = index.checked_sub(1).is_some_and(|before| {
            roles[before] == Role::Label && lines[before].form.cells == lines[index].form.cells
        });
        let starts_table = (above.is_none() && !has_header) || lines[index].form.years > 1;

        let names_years = has_only_years(index) && starts_table && !is_like_a_neighbour;
        // OCR makes each page a table of its own, and its first row the header.
        let goes_on = above.is_some_and(|above| lines[above].form.resembles(&lines[index].form));
        if !follows_a_row && (names_years || (is_ruled_header(lines, index) && !goes_on)) {
            roles[index] = Role::Label;
        }
    }
}
