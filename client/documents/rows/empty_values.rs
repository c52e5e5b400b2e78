//! Finds the rows whose values are empty, such as `Bob,cash,` or `Bob,cash,n/a` beside `Ada,card,5`.
//!
//! Such a line has only words, as a header has. Its place among the rows tells the two apart.

use std::collections::HashMap;

use deepseek_typed_quotes::BARS;

use super::cells::with_tabs;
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
    mark_rows_with_placeholders(lines, filled, roles);
    mark_rows_after_breaks(lines, filled, &label_counts, roles);
}

/// No header has `n/a` for each value of the row before or after it, so such a row may stand anywhere.
fn mark_rows_with_placeholders(lines: &[Line], filled: &[usize], roles: &mut [Role]) {
    let has_values = |index: &usize| roles[*index] == Role::Row && lines[*index].form.values > 0;
    let rows: Vec<usize> = filled.iter().copied().filter(has_values).collect();

    for &index in filled {
        let form = &lines[index].form;
        let fits = |row: &usize| {
            let row = &lines[*row].form;
            form.cells == row.cells && form.cells > 1 && form.lacks_values_of(row)
        };
        let next = rows.partition_point(|row| *row < index);
        let mut neighbours = rows[next.saturating_sub(1)..].iter().take(2);
        if roles[index] == Role::Label && !form.lacks_first_cell && neighbours.any(fits) {
            roles[index] = Role::Row;
        }
    }
}

/// After a blank line or a page's end, a line of words between two like rows may be the header of
/// another table. It is a row if its words are no names, or if blank lines part all the rows.
fn mark_rows_after_breaks(
    lines: &[Line],
    filled: &[usize],
    label_counts: &HashMap<&str, usize>,
    roles: &mut [Role],
) {
    let mut unmarked = filled.to_vec();
    unmarked.retain(|index| roles[*index] != Role::PageMark);

    for &[before, above, index, below] in unmarked.array_windows() {
        let (row, line) = (&lines[above], &lines[index]);
        let is_between_rows = [roles[above], roles[index], roles[below]]
            == [Role::Row, Role::Label, Role::Row]
            && row.form.resembles(&lines[below].form)
            && line.form.cells == row.form.cells;
        if !is_between_rows || !may_be_row(lines, index, row) || label_counts[line.content] > 1 {
            continue;
        }
        let is_double_spaced = roles[before] == Role::Row
            && lines[above - 1].is_blank()
            && lines[index + 1].is_blank();
        if is_double_spaced || has_no_names(line) {
            roles[index] = Role::Row;
        }
    }
}

/// Whether the cells after the first are all the same, or lack the capital that the first has.
fn has_no_names(line: &Line) -> bool {
    let cells = with_tabs(line.content);
    let cells: Vec<&str> = cells.split('\t').map(str::trim).filter(|it| !it.is_empty()).collect();
    let Some((first, others)) = cells.split_first() else { return false };

    let are_same = others.len() > 1 && others.iter().all(|cell| *cell == others[0]);
    let are_small = others.iter().all(|cell| cell.starts_with(char::is_lowercase));
    are_same || (are_small && first.starts_with(char::is_uppercase))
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
