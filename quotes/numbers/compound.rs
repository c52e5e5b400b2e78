//! Reads an amount that is written in parts, such as `1億2,000万`, `3万5000` or `2千500万`.

use std::ops::Range;

use super::magnitude::power_of_unit;
use super::notation::{GROUP_LEN, ascii_digits, readings};
use crate::strings::char_count;
use crate::unicode::is_unspaced_letter;

/// `万` and the units above it multiply all the smaller parts before them.
const FIRST_LARGE_POWER: u32 = 4;

/// An amount of two or more parts.
pub(super) struct Compound {
    pub value: u128,
    /// How many of the text's numbers it takes.
    pub parts: usize,
}

/// One number of an amount: `2,000`, with its units `万` and the rest of the text.
struct Part<'a> {
    digits: &'a str,
    units: &'a str,
    rest: &'a str,
}

/// How a part belongs to the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Close,
    /// Its unit is left out, as the next smaller one is in speech: `1万5` is 15,000.
    Spoken,
    /// After a space. `3亿 5000万` may be two cells, unless one counter such as `円` ends them.
    Spaced,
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
    let mut whole = None;
    let mut units_end = 0;
    let mut is_spaced = false;
    for (index, digits) in numbers.enumerate() {
        let rest = text[digits.end..].trim_start_matches(is_unit);
        let units = &text[digits.end..text.len() - rest.len()];
        if index == 0 && units.is_empty() {
            break;
        }
        let part = Part { digits: &text[digits.clone()], units, rest };
        let link = match index {
            0 => Some(Link::Close),
            _ => part.link(&text[..units_end], &text[units_end..digits.start]),
        };
        let (Some(link), Some(mut count)) = (link, whole_number(part.digits)) else {
            break;
        };
        if link == Link::Spoken {
            count = count.saturating_mul(sum.count_limit / 10);
        }
        let Some(larger) = sum.with(count, units) else {
            break;
        };
        sum = larger;
        units_end = digits.end + units.len();

        is_spaced |= link == Link::Spaced;
        if index > 0 && (!is_spaced || rest.starts_with(is_unspaced_letter)) {
            whole = Some(Compound { value: sum.closed.checked_add(sum.open)?, parts: index + 1 });
        }
        if units.is_empty() {
            break;
        }
    }
    whole
}

fn is_unit(ch: char) -> bool {
    power_of_unit(ch).is_some()
}

impl Part<'_> {
    /// How it belongs to the amount at the end of `before`, from which `gap` parts it.
    fn link(&self, before: &str, gap: &str) -> Option<Link> {
        let is_korean = before.ends_with(|ch| ('가'..='힣').contains(&ch));
        let has_units = !self.units.is_empty();
        let len = char_count(self.digits);
        match gap {
            "" if has_units || len > 1 || is_korean || self.rest.starts_with('円') => {
                Some(Link::Close)
            }
            "" => Some(Link::Spoken),
            "零" | "〇" => Some(Link::Close),
            " " if is_korean && (has_units || len >= GROUP_LEN) => Some(Link::Close),
            " " | "\n" | "\r\n" if has_units => Some(Link::Spaced),
            _ => None,
        }
    }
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
