//! Reads a day with the name of its month, `7th of May`, and finds the part of the date after it.

use super::atoms::{Atoms, Number};
use super::months::month_named;
use crate::layout::LINE_ENDS;
use crate::unicode::{SEAM, is_dash, is_hyphen};

const ORDINAL_ENDINGS: [&str; 17] = [
    "st", "nd", "rd", "th", "er", "e", "º", "o", "ste", "de", "ten", "го", "ˢᵗ", "ⁿᵈ", "ʳᵈ", "ᵗʰ",
    "ᵉʳ",
];
/// Words inside a date: `5th day of May`, `7 días del mes de mayo del año 2014`, `7 tháng 5 năm 2014`.
const FILLERS: [&str; 14] = [
    "day", "of", "the", "de", "del", "di", "năm", "días", "mes", "año", "dias", "do", "mês", "ano",
];
const MAX_FILLERS: usize = 4;
pub(super) const RANGE_WORDS: [&str; 15] = [
    "to", "through", "thru", "until", "till", "and", "bis", "zum", "und", "au", "et", "al", "a",
    "tot", "по",
];
const ROMAN_MONTHS: [&str; 12] =
    ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
/// More spaces than this part two cells of a table.
const MAX_SPACES: usize = 3;

/// A day that may still lack its month and its year.
#[derive(Clone, Copy)]
pub(super) struct Day {
    pub day: u32,
    pub month: Option<u32>,
    /// The first atom after it.
    pub next: usize,
}

struct Month {
    number: u32,
    /// The first atom after it.
    next: usize,
}

/// `7 May`, `May 7`, or only `7`.
pub(super) fn day_and_month(atoms: &Atoms, index: usize) -> Option<Day> {
    if let Some(month) = named_month(atoms, index) {
        let day = bare_day(atoms, next_part(atoms, month.next)?)?;
        return Some(Day { month: Some(month.number), ..day });
    }
    let day = bare_day(atoms, index)?;
    let Some(part) = next_part(atoms, day.next) else {
        return Some(day);
    };
    if atoms.is_any(part, &["tháng"]) {
        return Some(Day { month: atoms.small_number(part + 1), next: part + 2, ..day });
    }
    match named_month(atoms, part).or_else(|| roman_month(atoms, part)) {
        Some(month) if !stands_apart(atoms, index, &month) => {
            Some(Day { month: Some(month.number), next: month.next, ..day })
        }
        _ => Some(day),
    }
}

/// `September`, or `Sep-⏎tember`.
fn named_month(atoms: &Atoms, index: usize) -> Option<Month> {
    if atoms.gap(index + 1).starts_with(is_hyphen)
        && atoms.starts_line(index + 1)
        && let Some(number) = month_named(&[atoms.text(index), atoms.text(index + 1)].concat())
    {
        return Some(Month { number, next: index + 2 });
    }
    Some(Month { number: month_named(atoms.text(index))?, next: index + 1 })
}

/// The `III` of `14.III.2021`, but not the `X` of the size `12 X 2000`.
fn roman_month(atoms: &Atoms, index: usize) -> Option<Month> {
    let numeral = atoms.text(index);
    let (number, _) = (1..).zip(ROMAN_MONTHS).find(|(_, known)| *known == numeral)?;
    let is_marked = !atoms.gap(index).trim().is_empty();
    let has_year = whole_year(atoms, index + 1).is_some();
    (has_year && (is_marked || numeral.len() > 1)).then_some(Month { number, next: index + 1 })
}

/// Whether the number `index` is in another cell or row than `month`, as in `12   March 2021` and
/// `Total 12⏎March 2021`. The spaces of a justified line differ by one at most.
fn stands_apart(atoms: &Atoms, index: usize, month: &Month) -> bool {
    if atoms.starts_line(index + 1) {
        return atoms.is_labelled(index);
    }
    let spaces = |index: usize| atoms.gap(index).matches(char::is_whitespace).count();
    let (before, after) = (spaces(index + 1), spaces(month.next).max(1));
    before > after + 1 || (before > after && atoms.is_labelled(index))
}

/// `7` or `7th`, but not the end of `4.07` or `10:07`.
fn bare_day(atoms: &Atoms, index: usize) -> Option<Day> {
    let day = atoms.small_number(index)?;
    if atoms.continues_number(index, &[".", ":"]) {
        return None;
    }
    // A raised ending is rendered as `7^th`.
    let has_ending =
        matches!(atoms.gap(index + 1), "" | "^") && atoms.is_any(index + 1, &ORDINAL_ENDINGS);
    Some(Day { day, month: None, next: index + 1 + usize::from(has_ending) })
}

/// The day to which a dash or a word such as `to` leads from the day `from`.
pub(super) fn range_end(atoms: &Atoms, from: Day) -> Option<Day> {
    let words = (from.next..from.next + 2).take_while(|word| atoms.is_any(*word, &RANGE_WORDS));
    let second = from.next + words.count();
    let gap = atoms.gap(second);
    if !joins(gap) || (second == from.next && !gap.contains(is_dash)) {
        return None;
    }
    day_and_month(atoms, second)
}

/// The atom at `index` or after the fillers there, if it can belong to the date before it.
pub(super) fn next_part(atoms: &Atoms, index: usize) -> Option<usize> {
    let mut joined = (index..=index + MAX_FILLERS).take_while(|part| joins(atoms.gap(*part)));
    joined.find(|part| !atoms.is_any(*part, &FILLERS))
}

/// Whether `gap` can stand inside a date. A line may end there.
pub(super) fn joins(gap: &str) -> bool {
    let is_mark = |ch: char| matches!(ch, ',' | '.' | '/' | '\'' | '’' | '°' | SEAM) || is_dash(ch);
    let spaces = gap.matches(char::is_whitespace).count();
    let is_near = spaces <= MAX_SPACES || gap.contains(LINE_ENDS);
    is_near && !gap.contains('\t') && gap.chars().all(|ch| ch.is_whitespace() || is_mark(ch))
}

/// A year of four digits, which the `2000` of `5 May 2000.00` is not.
pub(super) fn whole_year(atoms: &Atoms, index: usize) -> Option<Number> {
    let year = atoms.number(index)?;
    (year.digits == 4 && !atoms.continues_number(index + 1, &["."])).then_some(year)
}
