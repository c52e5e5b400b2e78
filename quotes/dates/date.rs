//! A day of the calendar, and the ways in which a text gives one.

use super::atoms::Number;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

impl Date {
    /// The first day of a range that ends with this one. It shares the parts that it lacks.
    pub(super) fn start_of_range(self, month: Option<u32>, day: u32) -> Option<Self> {
        let month = month.unwrap_or(self.month);
        let year = self.year.checked_sub(u32::from(month > self.month))?;
        (is_day(month, day) && (month != self.month || day < self.day)).then_some(Self {
            year,
            month,
            day,
        })
    }

    /// The last day of a range that starts with this one. It shares the parts that it lacks.
    pub(super) fn end_of_range(self, month: Option<u32>, day: u32) -> Option<Self> {
        let month = month.unwrap_or(self.month);
        let year = self.year + u32::from(month < self.month);
        (is_day(month, day) && (month != self.month || day > self.day)).then_some(Self {
            year,
            month,
            day,
        })
    }
}

fn is_day(month: u32, day: u32) -> bool {
    (1..=12).contains(&month) && (1..=31).contains(&day)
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
    if !is_day(month, day) {
        return Vec::new();
    }
    let centuries: &[u32] = match year.digits {
        2 => &[1900, 2000],
        4 => &[0],
        _ => &[],
    };
    centuries.iter().map(|century| Date { year: century + year.value, month, day }).collect()
}
