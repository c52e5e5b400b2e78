//! Reads the header of a table that has its days on one line, and their years on the next:
//!
//! ```text
//! June 30,   December 31,
//! 2024       2023
//! ```
//!
//! Read like a sentence, it would have December 31, 2024. The years go to the days in order, and
//! not by their columns, which the text of a PDF may have lost.

use std::ops::Range;

use super::atoms::{Atoms, Number};
use super::date::{Reading, dates};
use super::day::{Day, day_and_month, range_end, whole_year};

/// The most atoms of each line, which keeps the cost of each day constant.
const MAX_LINE_ATOMS: usize = 32;
/// The most digits or letters of a footnote's mark.
const MAX_FOOTNOTE_LEN: usize = 2;

/// The header whose first day is `first`, if there is one.
///
/// If its days cannot share its years evenly, the reading has no dates. It still takes the header's
/// atoms, so that they are not read like a sentence.
pub(super) fn read(atoms: &Atoms, first: Day) -> Option<Reading> {
    let DayLine { days, next_line } = day_line(atoms, first)?;
    let years = years_from(atoms, next_line);

    // In a sentence, `on June 30, December 31,⏎2024`, the one year is the last day's.
    let gap = atoms.gap(after_footnote(atoms, first.next));
    let has_cells = days.len() > 1 && (gap.contains("  ") || gap.contains(['\t', '|']));
    if years.is_empty() || (years.len() == 1 && !has_cells) {
        return None;
    }

    let mut found = Vec::new();
    if years.len().is_multiple_of(days.len()) {
        let years_per_day = years.len() / days.len();
        for (position, year) in years.iter().enumerate() {
            let day = days[position / years_per_day];
            found.extend(dates(*year, day.month?, day.day));
        }
    }
    Some(Reading { dates: found, next: next_line + years.len() })
}

/// The first line of a header.
struct DayLine {
    days: Vec<Day>,
    /// The first atom of the line below.
    next_line: usize,
}

/// `first` and the later days of its line, if each has a month, only words stand between them, and
/// the last one ends the line.
fn day_line(atoms: &Atoms, first: Day) -> Option<DayLine> {
    let mut days = Vec::new();
    let mut day = first;
    while day.month.is_some() {
        days.push(day);
        let next = after_footnote(atoms, day.next);
        if atoms.starts_line(next) {
            let ends_sentence = atoms.gap(next).starts_with('.');
            return (!ends_sentence).then_some(DayLine { days, next_line: next });
        }
        if range_end(atoms, day).is_some() {
            return None;
        }
        day = next_day(atoms, next..first.next + MAX_LINE_ATOMS)?;
    }
    None
}

/// `index`, or the next one if that atom is the mark of a footnote, such as `(1)` or `[a]`.
fn after_footnote(atoms: &Atoms, index: usize) -> usize {
    let is_mark = atoms.text(index).len() <= MAX_FOOTNOTE_LEN
        && atoms.gap(index).ends_with(['(', '['])
        && atoms.gap(index + 1).starts_with([')', ']'])
        && !atoms.starts_line(index);
    index + usize::from(is_mark)
}

/// The first day among the atoms `indices`, unless another number or a line end comes first.
fn next_day(atoms: &Atoms, indices: Range<usize>) -> Option<Day> {
    for index in indices.take_while(|index| !atoms.starts_line(*index)) {
        if let Some(day) = day_and_month(atoms, index) {
            return Some(day);
        }
        if atoms.number(index).is_some() {
            return None;
        }
    }
    None
}

/// The years that follow each other on one line, from the atom `start` on.
fn years_from(atoms: &Atoms, start: usize) -> Vec<Number> {
    let is_next = |index: &usize| {
        *index == start || (atoms.gap(*index).trim().is_empty() && !atoms.starts_line(*index))
    };
    let is_year = |year: &Number| (1900..2100).contains(&year.value);
    let indices = (start..start + MAX_LINE_ATOMS).take_while(is_next);
    indices.map_while(|index| whole_year(atoms, index).filter(is_year)).collect()
}
