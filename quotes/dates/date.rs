//! A day of the calendar, and the ways in which a text gives one.

use super::atoms::Number;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

/// The dates that some atoms can stand for.
pub(super) struct Reading {
    pub dates: Vec<Date>,
    /// The first atom after them.
    pub next: usize,
}

/// The dates with these parts. There are none if a part is out of range, and two if the year has
/// only two digits, which leave the century open.
#[inline(never)]
pub(super) fn dates(year: Number, month: u32, day: u32) -> Vec<Date> {
    if !(1..=12).contains(&month) || !(1..=31).contains(&day) {
        return Vec::new();
    }
    let centuries: &[u32] = match year.digits {
        2 => &[1900, 2000],
        4 => &[0],
        _ => &[],
    };
    centuries.iter().map(|century| Date { year: century + year.value, month, day }).collect()
}
