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

/// The header whose first day is `first`. It has no dates if the days cannot share the years evenly.
pub(super) fn read(atoms: &Atoms, first: Day) -> Option<Reading> {
    first.month?;
    let days = days_to_line_end(atoms, first)?;
    let last = days[days.len() - 1];
    let years = years_from(atoms, last.next);

    // In a sentence, `on June 30, December 31,⏎2024`, the one year is the last day's.
    let has_cells = days.len() > 1 && atoms.gap(first.next).contains("  ");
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
    Some(Reading { dates: found, next: last.next + years.len() })
}

/// `first` and the later days of its line, if one of them ends the line, and only words stand
/// between them.
fn days_to_line_end(atoms: &Atoms, first: Day) -> Option<Vec<Day>> {
    let mut days = Vec::new();
    let mut day = first;
    loop {
        days.push(day);
        if atoms.starts_line(day.next) {
            return Some(days);
        }
        if range_end(atoms, day).is_some() {
            return None;
        }
        day = next_day(atoms, day.next..first.next + MAX_LINE_ATOMS)?;
    }
}

/// The first day with a month among the atoms `indices`, unless a number or a line end comes first.
fn next_day(atoms: &Atoms, indices: Range<usize>) -> Option<Day> {
    for index in indices.take_while(|index| !atoms.starts_line(*index)) {
        if let Some(day) = day_and_month(atoms, index) {
            return day.month.is_some().then_some(day);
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
