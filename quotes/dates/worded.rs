//! Reads dates whose month is a word: `7. Mai 2014`, `September 5, 2016` and `07-MAY-14`.
//!
//! Two dates may share a part, as in `July 1 - July 31, 2014` and `May 31, 2024 and 2023`. Parts
//! are shared in no other way, so `1 May 2020 to 9 June 2021` has no 9 May.

use super::atoms::{Atoms, Number};
use super::date::{Reading, dates};
use super::months::month_named;
use crate::layout::LINE_ENDS;
use crate::unicode::{SEAM, is_dash};

const ORDINAL_ENDINGS: [&str; 12] =
    ["st", "nd", "rd", "th", "er", "e", "º", "o", "ste", "de", "ten", "го"];
/// Words inside a date: `5th day of May`, `7 de mayo de 2014`, `7 tháng 5 năm 2014`.
const FILLERS: [&str; 7] = ["day", "of", "the", "de", "del", "di", "năm"];
const MAX_FILLERS: usize = 2;
const RANGE_WORDS: [&str; 15] = [
    "to", "through", "thru", "until", "till", "and", "bis", "zum", "und", "au", "et", "al", "a",
    "tot", "по",
];
/// More spaces than this part two cells of a table.
const MAX_SPACES: usize = 3;

/// A day that may still lack its month and its year.
#[derive(Clone, Copy)]
struct Day {
    day: u32,
    month: Option<u32>,
    /// The first atom after it.
    next: usize,
}

/// The date, or the two, that start with the atom `index`.
pub(super) fn read(atoms: &Atoms, index: usize) -> Option<Reading> {
    // Of its first two atoms, one is a number.
    atoms
        .number(index)
        .or_else(|| atoms.number(index + 1))
        .or_else(|| atoms.is_any(index + 1, &["the"]).then(|| atoms.number(index + 2)).flatten())?;
    let reading = match day_and_month(atoms, index) {
        Some(day) => with_whole_year(atoms, day)
            .or_else(|| range(atoms, day))
            .or_else(|| with_short_year(atoms, day))?,
        None => year_first(atoms, index)?,
    };
    (!reading.dates.is_empty()).then_some(reading)
}

/// `7 May`, `May 7`, or only `7`.
fn day_and_month(atoms: &Atoms, index: usize) -> Option<Day> {
    if let Some(month) = month_named(atoms.text(index)) {
        let day = bare_day(atoms, next_part(atoms, index + 1)?)?;
        return Some(Day { month: Some(month), ..day });
    }
    let day = bare_day(atoms, index)?;
    let Some(part) = next_part(atoms, day.next) else {
        return Some(day);
    };
    if atoms.is_any(part, &["tháng"]) {
        return Some(Day { month: atoms.small_number(part + 1), next: part + 2, ..day });
    }
    match month_named(atoms.text(part)) {
        Some(month) => Some(Day { month: Some(month), next: part + 1, ..day }),
        None => Some(day),
    }
}

/// `7` or `7th`, but not the end of `4.07` or `10:07`.
fn bare_day(atoms: &Atoms, index: usize) -> Option<Day> {
    let day = atoms.small_number(index)?;
    if atoms.continues_number(index, &[".", ":"]) {
        return None;
    }
    let has_ending = atoms.gap(index + 1).is_empty() && atoms.is_any(index + 1, &ORDINAL_ENDINGS);
    Some(Day { day, month: None, next: index + 1 + usize::from(has_ending) })
}

/// The atom at `index` or after the fillers there, if it can belong to the date before it.
fn next_part(atoms: &Atoms, index: usize) -> Option<usize> {
    let mut joined = (index..=index + MAX_FILLERS).take_while(|part| joins(atoms.gap(*part)));
    joined.find(|part| !atoms.is_any(*part, &FILLERS))
}

/// Whether `gap` can stand inside a date. A line may end there.
fn joins(gap: &str) -> bool {
    let is_mark = |ch: char| matches!(ch, ',' | '.' | '/' | '\'' | '’' | '°' | SEAM) || is_dash(ch);
    let spaces = gap.matches(char::is_whitespace).count();
    let is_near = spaces <= MAX_SPACES || gap.contains(LINE_ENDS);
    is_near && !gap.contains('\t') && gap.chars().all(|ch| ch.is_whitespace() || is_mark(ch))
}

/// A year of four digits, which the `2000` of `5 May 2000.00` is not.
fn whole_year(atoms: &Atoms, index: usize) -> Option<Number> {
    let year = atoms.number(index)?;
    (year.digits == 4 && !atoms.continues_number(index + 1, &["."])).then_some(year)
}

fn with_whole_year(atoms: &Atoms, day: Day) -> Option<Reading> {
    let month = day.month?;
    let index = next_part(atoms, day.next)?;
    let year = whole_year(atoms, index)?;
    let mut reading = Reading { dates: dates(year, month, day.day), next: index + 1 };

    // Accounts compare years: `May 31, 2024, 2023 and 2022`.
    let mut previous = year.value;
    loop {
        let has_and = atoms.is_any(reading.next, &["and"]);
        let index = reading.next + usize::from(has_and);
        let is_listed = has_and || atoms.gap(index) == ", ";
        let Some(other) = whole_year(atoms, index) else {
            return Some(reading);
        };
        let starts_date = atoms.continues_number(index + 1, &["-", "/"]);
        if !is_listed || starts_date || other.value.abs_diff(previous) != 1 {
            return Some(reading);
        }
        reading.dates.extend(dates(other, month, day.day));
        reading.next = index + 1;
        previous = other.value;
    }
}

/// The 14 of `7 May 14`, but not of `7 May 14:30`, `7 May 14.50` or `7 May 14, 2016`.
fn with_short_year(atoms: &Atoms, day: Day) -> Option<Reading> {
    let index = next_part(atoms, day.next)?;
    let year = atoms.number(index).filter(|year| year.digits == 2)?;
    let is_day = joins(atoms.gap(index + 1))
        && atoms.gap(index + 1).starts_with([',', ' '])
        && whole_year(atoms, index + 1).is_some()
        && !atoms.gap(index).starts_with(is_dash);
    if is_day
        || atoms.gap(index).contains(LINE_ENDS)
        || atoms.continues_number(index + 1, &[".", ":"])
    {
        return None;
    }
    Some(Reading { dates: dates(year, day.month?, day.day), next: index + 1 })
}

/// `1-5 May 2020`, `May 1-5, 2020` and `28 December to 3 January 2021`.
fn range(atoms: &Atoms, from: Day) -> Option<Reading> {
    let words = (from.next..from.next + 2).take_while(|word| atoms.is_any(*word, &RANGE_WORDS));
    let second = from.next + words.count();
    let gap = atoms.gap(second);
    if !joins(gap) || (second == from.next && !gap.contains(is_dash)) {
        return None;
    }
    let to = day_and_month(atoms, second)?;
    let from_month = from.month.or(to.month)?;
    let to_month = to.month.or(from.month)?;
    let year_index = next_part(atoms, to.next)?;
    let year = whole_year(atoms, year_index)?;

    let is_in_order = (from_month, from.day) < (to_month, to.day);
    let from_year = match (is_in_order, from_month == to_month) {
        (true, _) => year,
        (false, false) => Number { value: year.value.checked_sub(1)?, ..year },
        (false, true) => return None,
    };
    let mut both = dates(from_year, from_month, from.day);
    both.extend(dates(year, to_month, to.day));
    Some(Reading { dates: both, next: year_index + 1 })
}

/// `2014. május 7.` and `2014-May-07`, but not the start of `2014 May 7, 2015`.
fn year_first(atoms: &Atoms, index: usize) -> Option<Reading> {
    let year = whole_year(atoms, index)?;
    let day = day_and_month(atoms, index + 1)?;
    let has_month_first = atoms.number(index + 1).is_none();
    let gap = atoms.gap(index + 1);
    if !has_month_first
        || !joins(gap)
        || gap.contains(LINE_ENDS)
        || read(atoms, index + 1).is_some()
    {
        return None;
    }
    Some(Reading { dates: dates(year, day.month?, day.day), next: day.next })
}
