//! Joins each cell to the one below it, so that a column reads as a passage.
//!
//! Two cells are joined if each is the only one that the other meets in its columns. So a passage
//! never changes its column, and never skips words of its own column.

use super::cells::{Cell, CellLine, REACH};
use super::lines::continues_sentence;
use super::piece::Piece;
use super::sections::{RowLabel, is_row_around, starts_anew, starts_next_row};
use crate::rows::gap_between;

/// So many empty columns show that a line is in another column of the page, and not just indented.
const CLEAR_GUTTER: usize = 8;
/// A line runs on under at most so many cells, which keeps the cost of each cell constant.
const MAX_CELLS_RUN_UNDER: usize = 32;

#[derive(Clone, Copy, PartialEq)]
struct CellId {
    line: usize,
    index: usize,
}

/// Each run of two or more cells that stand under each other.
pub(super) fn columns(lines: &[CellLine]) -> Vec<Vec<Piece>> {
    let mut is_used: Vec<_> = lines.iter().map(|line| vec![false; line.cells.len()]).collect();

    let mut passages = Vec::new();
    for (line, cells) in lines.iter().map(|line| &line.cells).enumerate() {
        for index in 0..cells.len() {
            if is_used[line][index] {
                continue;
            }
            let mut passage = Vec::new();
            for id in cells_from(lines, CellId { line, index }) {
                is_used[id.line][id.index] = true;
                passage.push(piece(lines, id));
            }
            if passage.len() > 1 {
                passages.push(passage);
            }
        }
    }
    passages
}

/// A cell, with its label if it has one. So a quote may start with `Seller:`, and go on below `Ada`.
fn piece(lines: &[CellLine], id: CellId) -> Piece {
    let line = &lines[id.line];
    let cell = &line.cells[id.index];
    let label = label_of(lines, id);
    Piece {
        span: label.unwrap_or(cell).span.start..cell.span.end,
        is_own_row: line.is_whole_row || label.is_some() || has_figure(lines, id),
    }
}

/// The cell `first`, and those in which its words go on.
fn cells_from(lines: &[CellLine], first: CellId) -> Vec<CellId> {
    let mut cells = vec![first];
    let mut upper = first;
    let mut row_label = None;
    while let Some(lower) = next(lines, upper) {
        let cell = &lines[upper.line].cells[upper.index];
        // A row's figures may stand between two lines of its label.
        if lines[upper.line..lower.line].iter().any(|line| is_row_around(line, cell)) {
            let is_wrapped = upper != first && lines[upper.line - 1].cells.len() == 1;
            row_label = Some(RowLabel { cell, line: upper.line, is_wrapped });
        }
        let lower_cell = &lines[lower.line].cells[lower.index];
        let ends_row = |label: RowLabel| {
            let is_rest = upper.line > label.line && are_attached(lines, label.line, upper.line);
            starts_anew(lines, label, lower.line)
                || (is_rest && starts_next_row(cell, lower_cell, &lines[lower.line]))
        };
        if row_label.is_some_and(ends_row) {
            break;
        }
        cells.push(lower);
        upper = lower;
    }
    cells
}

/// Whether no blank line stands between the lines `upper` and `lower`.
fn are_attached(lines: &[CellLine], upper: usize, lower: usize) -> bool {
    lines[lower].number - lines[upper].number == lower - upper
}

/// The first cell of `Seller:    Ada`, if `id` is the second.
fn label_of<'a>(lines: &'a [CellLine], id: CellId) -> Option<&'a Cell<'a>> {
    let left = lines[id.line].cells[..id.index].last();
    left.filter(|label| label.words.ends_with([':', '：']))
}

/// Whether a cell is like the first of `Oak board    18.50`, with more figures above or below that
/// one. Beside an address, a date may stand between two labels.
fn has_figure(lines: &[CellLine], id: CellId) -> bool {
    let is_figure = |id: CellId| lines[id.line].cells.get(id.index).is_some_and(Cell::is_figure);
    let right = CellId { index: id.index + 1, ..id };
    is_figure(right)
        && [above(lines, right), below(lines, right)].into_iter().flatten().any(is_figure)
}

fn above(lines: &[CellLine], id: CellId) -> Option<CellId> {
    first_met(lines, id, (0..id.line).rev())
}

fn below(lines: &[CellLine], id: CellId) -> Option<CellId> {
    first_met(lines, id, id.line + 1..lines.len())
}

/// The cell in which the words of `upper` go on.
fn next(lines: &[CellLine], upper: CellId) -> Option<CellId> {
    let lower = below(lines, upper)?;
    if above(lines, lower) != Some(upper) {
        return None;
    }
    let upper_cell = &lines[upper.line].cells[upper.index];
    let lower_cells = &lines[lower.line].cells;
    let are_two_numbers = upper_cell.is_number() && lower_cells[lower.index].is_number();
    // A sentence has ended, and the next has a number of its own, as in `(3)   Fees are due.`
    let starts_item = upper.index == 0
        && upper_cell.words.ends_with('.')
        && lower.index == 1
        && lower_cells[0].is_number();
    if are_two_numbers || starts_item {
        return None;
    }

    let has_columns = lines[upper.line].cells.len() > 1 || lines[lower.line].cells.len() > 1;
    let skipped = &lines[upper.line + 1..lower.line];
    skipped.iter().all(|line| is_other_column(line, upper_cell, has_columns)).then_some(lower)
}

/// Whether a line that has nothing in the columns of `cell` belongs to other columns, and is not
/// just indented. `has_columns` says whether the lines around it have several cells.
fn is_other_column(line: &CellLine, cell: &Cell, has_columns: bool) -> bool {
    let [only] = line.cells.as_slice() else {
        return true;
    };
    if only.aligned_starts > 0 && gap_between(&only.columns, &cell.columns).len() >= CLEAR_GUTTER {
        return true;
    }
    // Lines that start at the page's left edge line up whatever they are.
    let is_aligned = only.columns.start > 0 && (only.aligned_starts > 0 || only.has_aligned_end);
    !continues_sentence(only.words) && (is_aligned || has_columns)
}

/// The first cell that `from` meets in its columns, on its way through the lines `others`. There is
/// none if it meets several at once.
fn first_met(
    lines: &[CellLine],
    from: CellId,
    others: impl Iterator<Item = usize>,
) -> Option<CellId> {
    let own_line = &lines[from.line];
    let columns = &own_line.cells[from.index].columns;
    let reach = if own_line.is_delimited { 1 } else { REACH };

    for line in others {
        let other = &lines[line];
        if other.number.abs_diff(own_line.number) > reach
            || other.is_delimited != own_line.is_delimited
        {
            return None;
        }
        let first = other.cells.partition_point(|cell| cell.columns.end <= columns.start);
        let end = other.cells.partition_point(|cell| cell.columns.start < columns.end);
        if first >= end {
            continue;
        }
        if end - first == 1 {
            return Some(CellId { line, index: first });
        }
        // The second line of a description may run on under the quantity and the price.
        let is_only_text = end - first <= MAX_CELLS_RUN_UNDER
            && !other.cells[first].is_figure()
            && other.cells[first + 1..end].iter().all(Cell::is_figure);
        return is_only_text.then_some(CellId { line, index: first });
    }
    None
}
