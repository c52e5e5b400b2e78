//! Reads dates whose month is a word: `7. Mai 2014`, `September 5, 2016` and `07-MAY-14`.
//!
//! Two dates may share a part, as in `July 1 - July 31, 2014` and `May 31, 2024 and 2023`. Parts
//! are shared in no other way, so `1 May 2020 to 9 June 2021` has no 9 May.

use super::atoms::Atoms;
use super::date::{Reading, dates};
use super::day::{Day, RANGE_WORDS, day_and_month, joins, next_part, range_end, whole_year};
use super::stacked;
use crate::unicode::is_dash;

/// The most letters of a time zone's name, such as `CEST`.
const MAX_ZONE_LEN: usize = 4;

/// The date, or the two, that start with the atom `index`.
pub(super) fn read(atoms: &Atoms, index: usize) -> Option<Reading> {
    // Of its first two atoms, one is a number.
    atoms
        .number(index)
        .or_else(|| atoms.number(index + 1))
        .or_else(|| atoms.is_any(index + 1, &["the"]).then(|| atoms.number(index + 2)).flatten())?;
    let day = day_and_month(atoms, index);
    if let Some(header) = day.and_then(|day| stacked::read(atoms, day)) {
        return Some(header);
    }
    let reading = match day {
        Some(day) => with_whole_year(atoms, day)
            .or_else(|| range(atoms, day))
            .or_else(|| with_year_after_time(atoms, day))
            .or_else(|| with_short_year(atoms, day))?,
        None => year_first(atoms, index)?,
    };
    (!reading.dates.is_empty()).then_some(reading)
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

/// `Mar 14 10:22:01 2021` and `Mar 14 10:22:01 UTC 2021`, as Unix writes a date.
fn with_year_after_time(atoms: &Atoms, day: Day) -> Option<Reading> {
    let has_time = atoms.gap(day.next) == " "
        && (day.next + 1..day.next + 3).all(|part| atoms.continues_number(part, &[":"]));
    if !has_time {
        return None;
    }
    let zone = atoms.text(day.next + 3);
    let is_named = zone.len() <= MAX_ZONE_LEN && zone.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_offset = matches!(atoms.gap(day.next + 3), " +" | " -");

    let index = day.next + 3 + usize::from(is_named || is_offset);
    let year = whole_year(atoms, index).filter(|_| atoms.gap(index) == " ")?;
    Some(Reading { dates: dates(year, day.month?, day.day), next: index + 1 })
}

/// The 14 of `7 May 14`, but not of `7 May 14:30`, `7 May 14.50` or `7 May 14, 2016`.
fn with_short_year(atoms: &Atoms, day: Day) -> Option<Reading> {
    let index = next_part(atoms, day.next)?;
    let year = atoms.number(index).filter(|year| year.digits == 2)?;
    let is_day = joins(atoms.gap(index + 1))
        && atoms.gap(index + 1).starts_with([',', ' '])
        && whole_year(atoms, index + 1).is_some()
        && !atoms.gap(index).starts_with(is_dash);
    let is_other_cell = atoms.starts_line(index) || atoms.gap(index).contains("  ");
    if is_day
        || is_other_cell
        || is_count(atoms, index)
        || atoms.continues_number(index + 1, &[".", ":"])
    {
        return None;
    }
    Some(Reading { dates: dates(year, day.month?, day.day), next: index + 1 })
}

/// Whether the number `index` goes on with a sentence, as in `On May 7, 20 people came` and
/// `Rule 7 may 20 times apply`.
fn is_count(atoms: &Atoms, index: usize) -> bool {
    let is_before_word = atoms.gap(index + 1) == " "
        && atoms.text(index + 1).starts_with(char::is_lowercase)
        && !atoms.is_any(index + 1, &RANGE_WORDS)
        && !atoms.is_any(index + 1, &["at"]);
    is_before_word && (atoms.gap(index) == ", " || atoms.text(index - 1) == "may")
}

/// `1-5 May 2020`, `May 1-5, 2020` and `28 December to 3 January 2021`.
fn range(atoms: &Atoms, from: Day) -> Option<Reading> {
    let to = range_end(atoms, from)?;
    let year_index = next_part(atoms, to.next)?;
    let year = whole_year(atoms, year_index)?;

    let last = dates(year, to.month.or(from.month)?, to.day).pop()?;
    let first = last.start_of_range(from.month, from.day)?;
    Some(Reading { dates: vec![first, last], next: year_index + 1 })
}

/// `2014. május 7.` and `2014-May-07`, but not the start of `2014 May 7, 2015`.
fn year_first(atoms: &Atoms, index: usize) -> Option<Reading> {
    let year = whole_year(atoms, index)?;
    let day = day_and_month(atoms, index + 1)?;
    let has_month_first = atoms.number(index + 1).is_none();
    if !has_month_first
        || !joins(atoms.gap(index + 1))
        || atoms.starts_line(index + 1)
        || read(atoms, index + 1).is_some()
    {
        return None;
    }
    Some(Reading { dates: dates(year, day.month?, day.day), next: day.next })
}
