//! Finds the rows whose values are empty, such as `Bob,cash,` beside `Ada,card,5`.
//!
//! Such a line has only words, as a header has. Its place among the rows tells the two apart.

use std::collections::HashMap;

use deepseek_typed_quotes::BARS;

use super::lines::Line;
use super::role::{Role, is_ruled_header};

/// `filled` are the lines with text.
pub(super) fn mark_rows_with_empty_values(lines: &[Line], filled: &[usize], roles: &mut [Role]) {
    let mut label_counts: HashMap<&str, usize> = HashMap::new();
    for &index in filled.iter().filter(|&&index| roles[index] == Role::Label) {
        *label_counts.entry(lines[index].content).or_default() += 1;
    }

    let is_attached =
        |upper: &usize, lower: &usize| !lines[*upper..*lower].iter().any(Line::is_blank);
    for table in filled.chunk_by(is_attached) {
        if let Some(first_row) = table.iter().position(|index| roles[*index] == Role::Row) {
            mark_below_first_row(lines, &table[first_row..], &label_counts, roles);
            mark_above_first_row(lines, &table[..first_row], &lines[table[first_row]], roles);
        }
    }
}

/// Below a row, it is enough to have fewer cells than the rows have. But a line that recurs, or
/// that stands on a wide line of names, is a part of a header.
fn mark_below_first_row(
    lines: &[Line],
    table: &[usize],
    label_counts: &HashMap<&str, usize>,
    roles: &mut [Role],
) {
    let rows = table.iter().filter(|index| roles[**index] == Role::Row);
    let widest = rows.map(|index| lines[*index].form.cells).max().unwrap_or_default();

    let mut row = &lines[table[0]];
    for (position, &index) in table.iter().enumerate().skip(1) {
        let (above, line) = (table[position - 1], &lines[index]);
        if roles[above] != Role::Row {
            continue;
        }
        if lines[above].form.values > 0 {
            row = &lines[above];
        }
        if roles[index] != Role::Label || !may_be_row(lines, index, row) {
            continue;
        }

        let is_header =
            |below: &usize| roles[*below] == Role::Label && lines[*below].form.cells >= widest;
        let is_narrow = line.form.cells < widest
            && label_counts[line.content] == 1
            && !table.get(position + 1).is_some_and(is_header);
        if is_narrow || line.form.lacks_values_of(&row.form) {
            roles[index] = Role::Row;
        }
    }
}

/// Between the first line of `head` and the first `row`, a line must leave the columns of values
/// empty, as no header does.
fn mark_above_first_row(lines: &[Line], head: &[usize], row: &Line, roles: &mut [Role]) {
    // Where spaces part the cells, only a line's length shows that its last column is empty.
    let last_cell = row.content.rfind("  ").unwrap_or(usize::MAX);
    for &index in head.iter().skip(1).rev() {
        let line = &lines[index];
        let is_empty_there = line.form.lacks_values_of(&row.form)
            && (line.content.len() <= last_cell || line.content.ends_with(BARS));
        if roles[index] != Role::Label || !may_be_row(lines, index, row) || !is_empty_there {
            return;
        }
        roles[index] = Role::Row;
    }
}

/// Whether the line has several cells of words, and starts where `row` does.
fn may_be_row(lines: &[Line], index: usize, row: &Line) -> bool {
    let line = &lines[index];
    line.form.cells > 1
        && line.form.numbers() == 0
        && !line.form.lacks_first_cell
        && line.indent.abs_diff(row.indent) < 2
        && !is_ruled_header(lines, index)
}
