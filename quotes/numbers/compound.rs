//! Reads an amount that is written in parts, such as `1億2,000万`, `3万5000` or `2千500万`.

use std::ops::Range;

use super::magnitude::power_of_unit;
use super::notation::{ascii_digits, readings};
use crate::strings::char_count;

/// `万` and the units above it multiply all the smaller parts before them.
const FIRST_LARGE_POWER: u32 = 4;

/// An amount of two or more parts.
pub(super) struct Compound {
    pub value: u128,
    /// How many of the text's numbers it takes.
    pub parts: usize,
}

/// The sum so far.
#[derive(Clone, Copy)]
struct Sum {
    closed: u128,
    /// What the next large unit will multiply.
    open: u128,
    /// What `open` must stay below, and what the next count must, so that the parts descend.
    open_limit: u128,
    count_limit: u128,
}

/// The amount that starts with the first of `numbers`, which are the digits of `text`'s numbers.
pub(super) fn compound(
    text: &str,
    numbers: impl Iterator<Item = Range<usize>>,
) -> Option<Compound> {
    let mut sum = Sum { closed: 0, open: 0, open_limit: u128::MAX, count_limit: u128::MAX };
    let mut parts = 0;
    let mut units_end = 0;
    for digits in numbers {
        let after = &text[digits.end..];
        let units = &after[..after.len() - after.trim_start_matches(is_unit).len()];
        let written = &text[digits.clone()];
        if parts > 0
            && !is_next_part(&text[..units_end], &text[units_end..digits.start], written, units)
        {
            break;
        }
        if parts == 0 && units.is_empty() {
            return None;
        }
        let Some(larger) = whole_number(written).and_then(|count| sum.with(count, units)) else {
            break;
        };
        sum = larger;
        parts += 1;
        units_end = digits.end + units.len();
        if units.is_empty() {
            break;
        }
    }
    let value = sum.closed.checked_add(sum.open)?;
    (parts > 1).then_some(Compound { value, parts })
}

fn is_unit(ch: char) -> bool {
    power_of_unit(ch).is_some()
}

/// Only Korean puts a space between parts. `1万5` is speech for 15,000, and not 10,005.
fn is_next_part(before: &str, gap: &str, digits: &str, units: &str) -> bool {
    let is_korean = before.ends_with(|ch| ('가'..='힣').contains(&ch));
    let min_digits = match gap {
        "" => 2,
        " " if is_korean => 3,
        _ => return false,
    };
    !units.is_empty() || char_count(digits) >= min_digits
}

fn whole_number(written: &str) -> Option<u128> {
    if written.contains('.') {
        return None;
    }
    readings(written).iter().find_map(|reading| ascii_digits(reading)?.parse().ok())
}

impl Sum {
    /// The sum with one more part, if that is smaller than the unit before it.
    fn with(mut self, count: u128, units: &str) -> Option<Self> {
        let mut part = count;
        let mut powers = units.chars().filter_map(power_of_unit).peekable();
        let mut small_unit: u128 = 1;
        while let Some(power) = powers.next_if(|power| *power < FIRST_LARGE_POWER) {
            small_unit = small_unit.checked_mul(10_u128.pow(power))?;
        }
        part = part.checked_mul(small_unit)?;
        if part >= self.count_limit {
            return None;
        }
        self.open = self.open.checked_add(part)?;
        self.count_limit = small_unit;

        let large_unit =
            powers.try_fold(1, |unit: u128, power| unit.checked_mul(10_u128.pow(power)))?;
        let amount = self.open.checked_mul(large_unit)?;
        if amount >= self.open_limit || large_unit >= self.open_limit {
            return None;
        }
        if large_unit > 1 {
            let closed = self.closed.checked_add(amount)?;
            return Some(Self { closed, open: 0, open_limit: large_unit, count_limit: large_unit });
        }
        Some(self)
    }
}
