//! Reads dates whose month is a number: `2024-05-07`, `03/04/23`, `20240507` and `2024年5月7日`.

use super::atoms::{Atoms, Number};
use super::date::{Reading, dates};
use crate::unicode::{is_dash, is_unspaced_letter};

/// The two characters of each era's name, and the year before its first.
const ERAS: [(&str, &str, u32); 5] = [
    ("令", "和", 2018),
    ("平", "成", 1988),
    ("昭", "和", 1925),
    ("民", "国", 1911),
    ("民", "國", 1911),
];

const MONTH_UNITS: [&str; 2] = ["月", "월"];
const DAY_UNITS: [&str; 4] = ["日", "号", "號", "일"];

/// Three numbers with one kind of mark between them.
struct Triple {
    parts: [Number; 3],
    mark: char,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    DayFirst,
    MonthFirst,
}

/// Dates that are written alike: with the same mark, and as many digits in the year.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Style {
    mark: char,
    year_digits: usize,
}

/// Reads the numeric dates of one text.
pub(super) struct NumericDates<'a> {
    atoms: &'a Atoms<'a>,
    /// The orders that dates with one reading show, as `03/20/2023` does.
    shown: Vec<(Style, Order)>,
    /// Whether the text is in a language that puts even a short year first.
    is_east_asian: bool,
}

impl<'a> NumericDates<'a> {
    pub(super) fn new(atoms: &'a Atoms<'a>) -> Self {
        let mut shown = Vec::new();
        for triple in (0..atoms.len()).filter_map(|index| Triple::at(atoms, index)) {
            if let [order] = triple.possible_orders()[..]
                && !shown.contains(&(triple.style(), order))
            {
                shown.push((triple.style(), order));
            }
        }
        let is_east_asian =
            (0..atoms.len()).any(|index| atoms.text(index).starts_with(is_unspaced_letter));
        Self { atoms, shown, is_east_asian }
    }

    /// The date that starts with the atom `index`.
    pub(super) fn read(&self, index: usize) -> Option<Reading> {
        let first = self.atoms.number(index)?;
        if let Some(range) = self.read_range(index) {
            return Some(range);
        }
        let reading = match Triple::at(self.atoms, index) {
            Some(triple) => self.read_triple(&triple, index + 3),
            None if first.digits == 8 => read_compact(first.value, index + 1),
            None => self.read_with_units(first, index)?,
        };
        (!reading.dates.is_empty()).then_some(reading)
    }

    /// `14.03.-20.04.2021` and `14.-20.04.2021`, where the start lacks the parts that the end has.
    fn read_range(&self, index: usize) -> Option<Reading> {
        let atoms = self.atoms;
        let day = atoms.small_number(index).filter(|_| !atoms.continues_number(index, &["."]))?;
        let has_month = atoms.continues_number(index + 1, &["."]);
        let own_month = atoms.small_number(index + 1).filter(|_| has_month);

        let link = index + 1 + usize::from(has_month);
        let after_point = atoms.gap(link).strip_prefix('.')?.trim_matches(' ');
        let has_word = after_point.is_empty() && atoms.is_any(link, &["bis"]);
        if !has_word && after_point.strip_prefix(is_dash) != Some("") {
            return None;
        }
        let end = link + usize::from(has_word);
        let triple = Triple::at(atoms, end).filter(|triple| triple.mark == '.')?;

        let [last_day, last_month, year] = triple.parts;
        let last_dates = dates(year, last_month.value, last_day.value);
        let starts = last_dates.iter().filter_map(|last| last.start_of_range(own_month, day));
        let mut both = Vec::from_iter(starts);
        if both.is_empty() {
            return None;
        }
        both.extend(last_dates);
        Some(Reading { dates: both, next: end + 3 })
    }

    fn read_triple(&self, triple: &Triple, next: usize) -> Reading {
        let [first, second, third] = triple.parts;
        let mut found = Vec::new();
        let may_start_with_year = first.digits == 4 || triple.mark == '-' || self.is_east_asian;
        if may_start_with_year && third.digits <= 2 {
            found.extend(dates(first, second.value, third.value));
        }

        let mut orders = triple.possible_orders();
        let is_shown = |order: &Order| self.shown.contains(&(triple.style(), *order));
        if orders.iter().any(is_shown) {
            orders.retain(is_shown);
        } else if triple.mark == '.' {
            // Those who write points put the day first.
            orders.truncate(1);
        }
        for order in orders {
            found.extend(match order {
                Order::DayFirst => dates(third, second.value, first.value),
                Order::MonthFirst => dates(third, first.value, second.value),
            });
        }
        Reading { dates: found, next }
    }

    /// `2024年5月7日`, `2024년 5월 7일` and `令和6年5月7日`.
    fn read_with_units(&self, mut year: Number, index: usize) -> Option<Reading> {
        let atoms = self.atoms;
        let has_units = atoms.is_any(index + 1, &["年", "년"])
            && atoms.is_any(index + 3, &MONTH_UNITS)
            && (index + 1..index + 5).all(|part| atoms.gap(part).trim().is_empty());
        if !has_units {
            return None;
        }
        let is_in_era = |(first, second, _): &&(&str, &str, u32)| {
            index >= 2 && atoms.text(index - 2) == *first && atoms.text(index - 1) == *second
        };
        if let Some((_, _, year_before)) = ERAS.iter().find(is_in_era) {
            year = Number { value: year_before + year.value, digits: 4 };
        }
        // The 7 of `2024年5月7人` is no day.
        let has_day_unit = atoms.is_any(index + 5, &DAY_UNITS);
        if !has_day_unit && atoms.gap(index + 5).is_empty() && index + 5 < atoms.len() {
            return None;
        }
        let found = dates(year, atoms.small_number(index + 2)?, atoms.small_number(index + 4)?);
        let mut reading = Reading { dates: found, next: index + 5 + usize::from(has_day_unit) };
        if let Some(end) = self.end_of_range(&reading) {
            reading.dates.extend(end.dates);
            reading.next = end.next;
        }
        Some(reading)
    }

    /// The `至14日` or the `至4月2日` after `start`, whose other parts it shares.
    fn end_of_range(&self, start: &Reading) -> Option<Reading> {
        let atoms = self.atoms;
        let has_word = atoms.is_any(start.next, &["至", "到"]);
        let is_link = |ch: char| is_dash(ch) || matches!(ch, '~' | '～' | '〜');
        if !has_word && atoms.gap(start.next).trim().strip_prefix(is_link) != Some("") {
            return None;
        }

        let first = start.next + usize::from(has_word);
        let has_month = atoms.is_any(first + 1, &MONTH_UNITS);
        let month = atoms.small_number(first).filter(|_| has_month);
        let day_index = if has_month { first + 2 } else { first };
        let day = atoms.small_number(day_index)?;
        if !atoms.is_any(day_index + 1, &DAY_UNITS) {
            return None;
        }
        let ends = start.dates.iter().filter_map(|date| date.end_of_range(month, day));
        Some(Reading { dates: ends.collect(), next: day_index + 2 })
    }
}

fn read_compact(digits: u32, next: usize) -> Reading {
    let year = Number { value: digits / 10_000, digits: 4 };
    Reading { dates: dates(year, digits / 100 % 100, digits % 100), next }
}

impl Triple {
    fn at(atoms: &Atoms, index: usize) -> Option<Self> {
        let parts = [atoms.number(index)?, atoms.number(index + 1)?, atoms.number(index + 2)?];
        let mark = mark_of(atoms.gap(index + 1))?;
        if mark_of(atoms.gap(index + 2)) != Some(mark) || parts[1].digits > 2 {
            return None;
        }
        // `10.1.10.12` is an address, and `2024-12-05-01` has no date in the year 1.
        let gap = [atoms.gap(index + 1)];
        let has_whole_year = parts[0].digits == 4 || parts[2].digits == 4;
        let is_part =
            atoms.continues_number(index, &gap) || atoms.continues_number(index + 3, &gap);
        // `Release 01.02.10` is a date, since a version has no such zeros.
        let is_padded = (index..index + 3).any(|part| atoms.text(part).starts_with('0'));
        let is_version = mark == '.' && !is_padded && atoms.is_labelled(index);
        (has_whole_year || !(is_part || is_version)).then_some(Self { parts, mark })
    }

    fn style(&self) -> Style {
        Style { mark: self.mark, year_digits: self.parts[2].digits }
    }

    /// The orders in which it is a date that ends with its year.
    fn possible_orders(&self) -> Vec<Order> {
        let [first, second, year] = self.parts;
        let mut orders = Vec::new();
        if first.digits <= 2 && !dates(year, second.value, first.value).is_empty() {
            orders.push(Order::DayFirst);
        }
        if first.digits <= 2 && !dates(year, first.value, second.value).is_empty() {
            orders.push(Order::MonthFirst);
        }
        orders
    }
}

/// The mark that `gap` is, with perhaps a space on either side.
fn mark_of(gap: &str) -> Option<char> {
    let gap = gap.strip_prefix(' ').unwrap_or(gap);
    let gap = gap.strip_suffix(' ').unwrap_or(gap);
    match gap.parse().ok()? {
        '/' | '／' => Some('/'),
        '.' | '．' => Some('.'),
        dash => is_dash(dash).then_some('-'),
    }
}
