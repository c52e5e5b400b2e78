//! Groups the lines with text into blocks. A row is one block, with the lines that it wraps onto.

use std::ops::Range;

use super::lines::Line;
use super::role::{Role, is_ruled_header};

/// The most lines that a row takes in by their indentation or their wording.
const MAX_WRAPPED_LINES: usize = 12;

/// No label starts or ends with one of these.
const LINKING_WORDS: [&str; 7] = ["AND", "&", "BEFORE", "FOR", "FROM", "OF", "TO"];

/// A row, or one line that is no part of a row.
#[derive(Clone)]
pub(in crate::documents) struct Block {
    /// Its bytes in the text, with the last line end.
    pub span: Range<usize>,
    /// The indices of its lines.
    pub lines: Range<usize>,
    /// The index of the line that shows its form.
    pub(super) main_line: usize,
    pub(super) role: Role,
}

impl Block {
    pub(in crate::documents) fn is_row(&self) -> bool {
        self.role == Role::Row
    }
}

pub(super) fn find_blocks(lines: &[Line], roles: &[Role]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut start = 0;
    while start < lines.len() {
        let main_line = start + usize::from(starts_wrapped_label(lines, roles, start));
        let role = roles[main_line];
        let end = match role {
            Role::Row => end_of_row(lines, roles, main_line),
            Role::Label
                if roles.get(start + 1) == Some(&Role::Rule) && is_ruled_header(lines, start) =>
            {
                start + 2
            }
            _ => start + 1,
        };

        if role.has_text() {
            let span = lines[start].span.start..lines[end - 1].span.end;
            blocks.push(Block { span, lines: start..end, main_line, role });
        }
        start = end;
    }
    blocks
}

/// Whether the line is like `Issuance of shares, net of shares` above `withheld for taxes  3  53`.
fn starts_wrapped_label(lines: &[Line], roles: &[Role], index: usize) -> bool {
    let [upper, lower, ..] = &lines[index..] else { return false };
    matches!(roles[index], Role::Label | Role::Prose)
        && roles[index + 1] == Role::Row
        && upper.form.cells == 1
        && !upper.content.ends_with([':', '.'])
        && upper.content.starts_with(char::is_uppercase)
        && (wraps_in_small_letters(upper, lower) || wraps_in_capitals(upper, lower))
}

fn wraps_in_small_letters(upper: &Line, lower: &Line) -> bool {
    upper.form.words > 3 && lower.content.starts_with(char::is_lowercase) && lower.form.words > 1
}

/// Whether they are like `EARNINGS BEFORE INTEREST` and `AND TAXES  831  927`. The name of a section
/// may be in capitals too, so only the words can show it.
fn wraps_in_capitals(upper: &Line, lower: &Line) -> bool {
    if upper.content.contains(char::is_lowercase) || upper.form.words < 3 {
        return false;
    }
    let neighbours = [upper.content.rsplit(' ').next(), lower.content.split(' ').next()];
    let is_total =
        upper.content.starts_with("TOTAL ") && !lower.content.contains(char::is_lowercase);
    is_total || neighbours.into_iter().flatten().any(|word| LINKING_WORDS.contains(&word))
}

/// The index of the line after the row whose main line is at `main_line`.
fn end_of_row(lines: &[Line], roles: &[Role], main_line: usize) -> usize {
    let row = &lines[main_line];
    let mut end = main_line + 1;
    for index in (main_line + 1..lines.len()).take(MAX_WRAPPED_LINES) {
        let line = &lines[index];
        if line.is_blank() && index == end {
            continue;
        }
        // After a blank line, only a remark such as `Note: ..` still belongs to the row.
        let is_remark = line.field_name().is_some() && is_indented(row, line);
        if !goes_on(row, line, roles[index]) || (index > end && !is_remark) {
            break;
        }
        end = index + 1;
    }
    end
}

/// Whether `line` is the rest of `row`.
fn goes_on(row: &Line, line: &Line, role: Role) -> bool {
    let starts_lower = |line: &Line| line.content.starts_with(char::is_lowercase);
    let has_lower = |line: &Line| line.content.contains(char::is_lowercase);

    match role {
        _ if line.field_name().is_some() && line.form.is_sentence() && row.form.cells > 2 => {
            role.has_text() && line.form.cells < row.form.cells
        }
        Role::Label | Role::Prose => {
            let is_in_capitals = line.form.numbers() == 0 && !has_lower(line) && has_lower(row);
            let is_title = line.form.cells == 1 && (line.content.ends_with(':') || is_in_capitals);
            let is_mid_sentence = starts_lower(line) && !starts_lower(row) && line.form.cells == 1;
            !is_title && (is_indented(row, line) || is_mid_sentence)
        }
        Role::Row => {
            let is_narrow = 2 * line.form.cells <= row.form.cells && line.form.values == 0;
            let is_remark = line.form.numbers() == 0 && row.form.numbers() > 0;
            is_indented(row, line) && (is_narrow || is_remark)
        }
        _ => false,
    }
}

fn is_indented(row: &Line, line: &Line) -> bool {
    line.indent >= row.indent + 2 || (line.form.lacks_first_cell && !row.form.lacks_first_cell)
}
