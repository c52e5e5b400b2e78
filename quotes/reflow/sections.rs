//! Tells the rest of a row's label from a line that belongs to the rows below it.
//!
//! Both stand under the label, and have no figures:
//!
//! ```text
//! Steel shelf bracket,     2   42.00        Total current assets   980   1,020
//! Zinc Plated                               Non-current assets:
//! Oak board                1   18.50          Land                 310     310
//! ```
//!
//! A line is the rest of the label unless something shows otherwise.

use super::cells::{Cell, CellLine};
use super::lines::continues_sentence;
use crate::strings::{is_one_of, split};

/// The most lines between one section's last row and the next one's first.
const MAX_HEADING_LINES: usize = 4;
/// A section's rows are indented by at most so many columns. A total may stand further right.
const MAX_INDENT: usize = 4;
/// No label ends with one of these.
const LINKING_WORDS: [&str; 14] = [
    "and", "at", "by", "for", "from", "of", "the", "to", "with", "und", "für", "mit", "de", "pour",
];

/// Whether `line` is a row with figures that `cell` could be the label of. `Invoice no   1234`
/// beside an address is none.
pub(super) fn is_row_around(line: &CellLine, cell: &Cell) -> bool {
    let [first, .., last] = line.cells.as_slice() else {
        return false;
    };
    let is_label_with_figures = line.ends_in_figures && first.columns.start < cell.columns.end;
    last.columns.start > cell.columns.start && (line.is_whole_row || is_label_with_figures)
}

/// The label of a row, or the part of it that is nearest to the row's figures.
#[derive(Clone, Copy)]
pub(super) struct RowLabel<'a> {
    pub cell: &'a Cell<'a>,
    /// The index of its line.
    pub line: usize,
    /// Whether it goes on from a line above it.
    pub is_wrapped: bool,
}

/// Whether the line `index`, which stands under a row's `label`, starts a section or the next row.
pub(super) fn starts_anew(lines: &[CellLine], label: RowLabel, index: usize) -> bool {
    let RowLabel { cell: label, is_wrapped, .. } = label;
    let [cell] = lines[index].cells.as_slice() else {
        return false;
    };
    if continues_sentence(cell.words) {
        return false;
    }
    let blank_lines_above = lines[index].number - lines[index - 1].number - 1;
    if blank_lines_above > 1 || (is_total(label) && !cell.words.contains(char::is_numeric)) {
        return true;
    }

    let mut later = lines[index + 1..].iter().take(MAX_HEADING_LINES);
    let Some(skipped) = later.position(|line| is_row_around(line, cell)) else {
        return false;
    };
    let heading = &lines[index..=index + skipped];
    let next_row = &lines[index + skipped + 1];
    let next_label = &next_row.cells[0];

    let is_nearer_to_next_row =
        blank_lines_above > 0 && next_row.number == lines[index].number + heading.len();
    let is_outdented = cell.columns.start < label.columns.start && !label.has_aligned_end;
    let is_above_indented_rows = !next_row.is_delimited
        && !next_label.is_figure()
        && cell.columns.start == label.columns.start
        && (1..=MAX_INDENT).contains(&next_label.columns.start.saturating_sub(cell.columns.start));
    // In a table of `bolt` and `nut`, a small letter shows nothing.
    let has_capitals = is_wrapped || !continues_sentence(label.words);
    let runs_into_next_row = heading.len() == 1
        && ((has_capitals && continues_sentence(next_label.words)) || is_total(cell));

    is_nearer_to_next_row
        || is_outdented
        || is_above_indented_rows
        || runs_into_next_row
        || introduces_rows(heading)
}

/// Whether `cell` of `line` is the label of a new row, below the `rest` of another row's label.
pub(super) fn starts_next_row(rest: &Cell, cell: &Cell, line: &CellLine) -> bool {
    let last_word = rest.words.rsplit(' ').next().unwrap_or_default();
    let is_unfinished =
        last_word.ends_with([',', '-', '&']) || is_one_of(last_word, &LINKING_WORDS);
    line.is_whole_row && !continues_sentence(cell.words) && !is_unfinished
}

/// Whether each name in `heading` ends in a colon. After `Includes:` come more words, and no row.
fn introduces_rows(heading: &[CellLine]) -> bool {
    let mut is_open = false;
    for cell in heading.iter().filter_map(|line| line.cells.first()) {
        if is_open && !continues_sentence(cell.words) {
            return false;
        }
        is_open = !cell.words.ends_with([':', '：']);
    }
    !is_open
}

/// A total is a row of its own, and ends its section.
fn is_total(label: &Cell) -> bool {
    let first_word = split(label.words, " ").next().unwrap_or_default();
    is_one_of(first_word, &["total", "subtotal", "summe"]) || label.words.ends_with("合计")
}
