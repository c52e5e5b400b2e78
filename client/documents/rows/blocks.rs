//! Groups the lines with text into blocks. A row is one block, with the lines that it wraps onto.

use std::ops::Range;

use super::indented::indented_record;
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

    pub(in crate::documents) fn is_heading(&self) -> bool {
        matches!(self.role, Role::Heading(_))
    }
}

pub(super) fn find_blocks(lines: &[Line], roles: &[Role]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut start = 0;
    while start < lines.len() {
        let block = block_at(lines, roles, start, &blocks);
        start = block.lines.end;
        if block.role.has_text() {
            blocks.push(block);
        }
    }
    blocks
}

/// The block that starts with the line `start`, below the blocks `above`.
fn block_at(lines: &[Line], roles: &[Role], start: usize, above: &[Block]) -> Block {
    let block = |end: usize, main_line: usize, role: Role| {
        let span = lines[start].span.start..lines[end - 1].span.end;
        Block { span, lines: start..end, main_line, role }
    };

    let row_above = above.last().filter(|block| block.is_row()).map(|block| &block.lines);
    if let Some(record) = indented_record(lines, roles, start, row_above) {
        let first_with_text = record.clone().find(|&index| roles[index].has_text());
        return block(record.end, first_with_text.unwrap_or(start), Role::Row);
    }

    let main_line = start + usize::from(starts_wrapped_label(lines, roles, start));
    let is_underlined = roles.get(start + 1) == Some(&Role::Rule);
    let end = match roles[main_line] {
        Role::Row => {
            let last_line = parted_rest(lines, roles, main_line, above).unwrap_or(main_line);
            end_of_row(lines, roles, main_line, last_line)
        }
        Role::Label if is_underlined && is_ruled_header(lines, start) => start + 2,
        _ => start + 1,
    };
    block(end, main_line, roles[main_line])
}

/// The second line of a row, if a page ends before it. The rows `above` show what such a line is like.
fn parted_rest(lines: &[Line], roles: &[Role], main_line: usize, above: &[Block]) -> Option<usize> {
    let second_line = |block: &Block| {
        let line = lines[block.main_line + 1..block.lines.end].last()?;
        (block.is_row() && line.is_indented_from(&lines[block.main_line])).then_some(line)
    };
    let [one, other] = above.last_chunk()?;
    let samples = [second_line(one)?, second_line(other)?];
    let is_rest = |line: &Line| {
        samples.iter().all(|it| it.indent == line.indent && it.form.pattern == line.form.pattern)
    };

    let later = (main_line + 1..lines.len()).take(MAX_WRAPPED_LINES);
    let mut before_next_row = later.take_while(|&index| roles[index] != Role::Row);
    let rest =
        before_next_row.find(|&index| roles[index] != Role::PageMark && is_rest(&lines[index]))?;

    let between = main_line + 1..rest;
    let ends_page = |index: usize| lines[index].ends_page || roles[index] == Role::PageMark;
    let is_parted = between.clone().any(ends_page) || lines[between].iter().all(Line::is_blank);
    is_parted.then_some(rest)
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

/// The index of the line after the row that has the lines from `main_line` to `last_line`.
fn end_of_row(lines: &[Line], roles: &[Role], main_line: usize, last_line: usize) -> usize {
    let row = &lines[main_line];
    let mut end = last_line + 1;
    for index in (last_line + 1..lines.len()).take(MAX_WRAPPED_LINES) {
        let line = &lines[index];
        if line.is_blank() && index == end {
            continue;
        }
        // After a blank line, only a remark such as `Note: ..` still belongs to the row.
        let is_remark = line.field_name().is_some() && line.is_indented_from(row);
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
            !is_title && (line.is_indented_from(row) || is_mid_sentence)
        }
        Role::Row => {
            let is_narrow = 2 * line.form.cells <= row.form.cells && line.form.values == 0;
            let is_remark = line.form.numbers() == 0 && row.form.numbers() > 0;
            line.is_indented_from(row) && (is_narrow || is_remark)
        }
        _ => false,
    }
}
