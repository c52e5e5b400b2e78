//! Splits lines into cells, and says which columns of the page each cell takes.
//!
//! The hard part is to tell a gutter from a wide space in a sentence. Justified text has those,
//! and so does text with two spaces after each full stop.

use std::ops::Range;

use super::lines::{Line, continues_sentence};
use crate::delimiters::BARS;
use crate::numbers::is_currency_code;
use crate::strings::count;
use crate::unicode::{is_accent, is_invisible, is_wide};

/// A cell is compared with those up to so many lines above and below, blank lines included.
pub(super) const REACH: usize = 4;
/// So many spaces are a gutter even where no other line confirms it.
const WIDE_GAP: usize = 4;
const TAB_WIDTH: usize = 8;
/// A delimited line with so many cells, and none empty, is a whole row. Two may be two addresses.
const FULL_ROW_CELLS: usize = 3;

/// One line, as cells.
#[derive(Default)]
pub(super) struct CellLine<'a> {
    /// Counts blank lines too.
    pub number: usize,
    /// Whether tabs or bars count its columns, so that each cell takes one.
    pub is_delimited: bool,
    has_empty_cell: bool,
    /// Whether it is a row of a table, whatever stands above and below it.
    pub is_whole_row: bool,
    /// Whether it has several cells, and no word after the first.
    pub ends_in_figures: bool,
    /// From left to right. None is empty.
    pub cells: Vec<Cell<'a>>,
}

#[derive(Clone)]
pub(super) struct Cell<'a> {
    pub words: &'a str,
    pub span: Range<usize>,
    pub columns: Range<usize>,
    /// How many lines nearby have a cell that starts in the same column.
    pub aligned_starts: usize,
    /// Whether a line nearby has a cell that ends in the same column.
    pub has_aligned_end: bool,
}

impl Cell<'_> {
    /// Whether it has no word, as an amount, a date in digits or the dash of an empty cell.
    #[inline(never)]
    pub(super) fn is_figure(&self) -> bool {
        let is_word = |word: &str| word.contains(char::is_alphabetic) && !is_currency_code(word);
        !self.words.split_whitespace().any(is_word)
    }

    #[inline(never)]
    pub(super) fn is_number(&self) -> bool {
        self.is_figure() && self.words.contains(char::is_numeric)
    }
}

/// How many columns a Chinese character takes: one for `pdftotext`, and two for a terminal.
#[derive(Clone, Copy)]
enum WideChars {
    OneColumn,
    TwoColumns,
}

pub(super) fn cell_lines<'a>(text: &'a str, lines: &[Line<'a>]) -> Vec<CellLine<'a>> {
    let mut split = split_at_gaps(text, lines, WideChars::OneColumn);
    if text.contains(is_wide) {
        let other = split_at_gaps(text, lines, WideChars::TwoColumns);
        if alignment(&other) > alignment(&split) {
            split = other;
        }
    }
    for line in &mut split {
        if !line.is_delimited {
            line.cells = join_across_spaces(text, &line.cells);
        }
        note_figures(line);
    }
    split
}

fn note_figures(line: &mut CellLine) {
    let cells = &line.cells;
    let is_full = line.is_delimited && !line.has_empty_cell && cells.len() >= FULL_ROW_CELLS;
    line.is_whole_row = is_full || cells.iter().filter(|cell| cell.is_number()).count() > 1;
    line.ends_in_figures = cells.len() > 1 && cells[1..].iter().all(Cell::is_figure);
}

fn alignment(lines: &[CellLine]) -> usize {
    lines.iter().flat_map(|line| &line.cells).map(|cell| cell.aligned_starts).sum()
}

/// Splits at everything that may be a gutter.
fn split_at_gaps<'a>(text: &'a str, lines: &[Line<'a>], wide: WideChars) -> Vec<CellLine<'a>> {
    let mut split: Vec<CellLine> = Vec::new();
    let mut number = 0;
    for line in lines {
        number += 1 + line.blank_lines_above;
        let is_delimited = line.words.starts_with(BARS) || line.words.contains('\t');
        let cells =
            if is_delimited { delimited_cells(line) } else { spaced_cells(text, line, wide) };
        let has_empty_cell = cells.iter().any(|cell| cell.words.is_empty());
        let cells = cells.into_iter().filter(|cell| !cell.words.is_empty()).collect();
        split.push(CellLine { number, is_delimited, has_empty_cell, cells, ..CellLine::default() });
    }
    for index in 0..split.len() {
        note_alignment(&mut split, index);
    }
    split
}

fn new_cell(words: &str, start: usize, columns: Range<usize>) -> Cell<'_> {
    let span = start..start + words.len();
    Cell { words, span, columns, aligned_starts: 0, has_aligned_end: false }
}

fn delimited_cells<'a>(line: &Line<'a>) -> Vec<Cell<'a>> {
    let is_delimiter = |ch: char| ch == '\t' || BARS.contains(&ch);
    let inner = line.words.strip_prefix(BARS).unwrap_or(line.words);
    let mut start = line.span.end - inner.len();
    let first_column = count(line.indent, b'\t');

    let mut cells = Vec::new();
    for (column, part) in (first_column..).zip(inner.split_inclusive(is_delimiter)) {
        let padding = part.len() - part.trim_start().len();
        let words = part.trim_end_matches(is_delimiter).trim();
        cells.push(new_cell(words, start + padding, column..column + 1));
        start += part.len();
    }
    cells
}

fn spaced_cells<'a>(text: &'a str, line: &Line, wide: WideChars) -> Vec<Cell<'a>> {
    let width = |ch: char| match wide {
        _ if ch == '\t' => TAB_WIDTH,
        _ if is_accent(ch) || is_invisible(ch) => 0,
        WideChars::TwoColumns if is_wide(ch) => 2,
        _ => 1,
    };

    let mut cells: Vec<Cell> = Vec::new();
    let mut column: usize = line.indent.chars().map(width).sum();
    for (offset, ch) in line.words.char_indices() {
        let start = line.span.start + offset;
        let end = start + ch.len_utf8();
        let columns = column..column + width(ch);
        column = columns.end;
        if ch.is_whitespace() || BARS.contains(&ch) {
            continue;
        }
        let cell = new_cell(&text[start..end], start, columns);
        match cells.last_mut() {
            Some(last) if matches!(&text[last.span.end..start], "" | " " | "\u{a0}") => {
                extend(text, last, &cell);
            }
            _ => cells.push(cell),
        }
    }
    cells
}

fn extend<'a>(text: &'a str, cell: &mut Cell<'a>, next: &Cell) {
    cell.span.end = next.span.end;
    cell.columns.end = next.columns.end;
    cell.words = &text[cell.span.clone()];
}

fn note_alignment(lines: &mut [CellLine], index: usize) {
    let mut cells = std::mem::take(&mut lines[index].cells);
    let number = lines[index].number;
    let nearby = lines.iter().skip(index.saturating_sub(REACH)).take(2 * REACH + 1);
    for other in
        nearby.filter(|other| !other.is_delimited && other.number.abs_diff(number) <= REACH)
    {
        for cell in &mut cells {
            let Range { start, end } = cell.columns;
            let same_start = other.cells.binary_search_by_key(&start, |other| other.columns.start);
            let same_end = other.cells.binary_search_by_key(&end, |other| other.columns.end);
            cell.aligned_starts += usize::from(same_start.is_ok());
            cell.has_aligned_end |= start > 0 && same_end.is_ok();
        }
    }
    lines[index].cells = cells;
}

/// Joins the `parts` of a line that have no gutter between them.
fn join_across_spaces<'a>(text: &'a str, parts: &[Cell<'a>]) -> Vec<Cell<'a>> {
    let closing_figures = parts.iter().rev().take_while(|part| part.is_figure()).count();
    let mut cells: Vec<Cell> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        // One figure may be the `30` of `within  30⏎days`. Two are a quantity and a price.
        let is_amount = closing_figures > 1 && index >= parts.len() - closing_figures;
        match cells.last_mut() {
            Some(last) if !is_amount && !is_gutter(text, last, part) => extend(text, last, part),
            _ => cells.push(part.clone()),
        }
    }
    cells
}

fn is_gutter(text: &str, left: &Cell, right: &Cell) -> bool {
    if text[left.span.end..right.span.start].contains(BARS) {
        return true;
    }
    let gap = right.columns.start - left.columns.end;
    let reads_on =
        continues_sentence(right.words) || (gap == 2 && left.words.ends_with(['.', '!', '?']));
    if reads_on {
        // Two lines of prose line up by chance, and justified ones all end in one column.
        let lines_needed = if gap > 2 { 1 } else { 2 };
        let is_flush_right = right.has_aligned_end && gap >= 2 * WIDE_GAP;
        return right.aligned_starts >= lines_needed || is_flush_right;
    }
    let ends_in_column = right.has_aligned_end && (gap > 2 || right.is_figure());
    gap >= WIDE_GAP || right.aligned_starts > 0 || ends_in_column
}
