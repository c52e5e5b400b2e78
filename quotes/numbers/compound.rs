//! Reads an amount that is written in parts, such as `1億2,000万`, `3万5000` or `2千500万`.

use std::ops::Range;

use super::magnitude::{leading_units, power_of_unit};
use super::notation::{GROUP_LEN, Separator, ascii_digits, readings};
use crate::strings::char_count;
use crate::unicode::is_hangul;

/// `万` and the units above it multiply all the smaller parts before them.
const TEN_THOUSAND: u128 = 10_000;
const HUNDRED_MILLION: u128 = 100_000_000;

/// The words after an amount that say what it counts: currencies, people, pieces and shares.
const COUNTERS: [&str; 20] = [
    "円",
    "元",
    "圆",
    "圓",
    "원",
    "美元",
    "日元",
    "港元",
    "欧元",
    "ドル",
    "ユーロ",
    "人",
    "名",
    "件",
    "个",
    "個",
    "台",
    "股",
    "株",
    "户",
];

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
    Adjacent,
    /// Its unit is left out, as the next smaller one is in speech: `1万5` is 15,000.
    Spoken,
    /// After a space. `3亿 5000万` may be two cells, unless one counter such as `円` ends them.
    Spaced,
}

/// What the units of one part stand for: 1,000 and 10,000 for `千万`. Each is 1 if it is absent.
struct Multipliers {
    small: u128,
    large: u128,
}

/// The sum so far.
#[derive(Clone, Copy)]
struct Sum {
    /// The parts up to the last large unit.
    total: u128,
    /// The parts after that, which the next large unit will multiply.
    pending: u128,
    /// The parts descend, so each stays below these two.
    last_large_unit: u128,
    last_unit: u128,
}

/// The amount that starts with the first of `numbers`, which are the digits of `text`'s numbers.
pub(super) fn compound(
    text: &str,
    numbers: impl Iterator<Item = Range<usize>>,
) -> Option<Compound> {
    let mut sum = Sum::ZERO;
    let mut longest = None;
    let mut units_end = 0;
    let mut is_spaced = false;
    for (index, digits) in numbers.enumerate() {
        let units = leading_units(&text[digits.end..]);
        let rest = &text[digits.end + units.len()..];
        if index == 0 && units.is_empty() {
            break;
        }
        let part = Part { digits: &text[digits.clone()], units, rest };
        let link = match index {
            0 => Some(Link::Adjacent),
            _ => part.link(&text[..units_end], &text[units_end..digits.start]),
        };
        let (Some(link), Some(mut count)) = (link, whole_number(part.digits)) else {
            break;
        };
        if link == Link::Spoken {
            count = count.saturating_mul(sum.last_unit / 10);
        }
        let Some(larger) = sum.with(count, units, link) else {
            break;
        };
        sum = larger;
        units_end = digits.end + units.len();

        is_spaced |= link == Link::Spaced;
        if index > 0 && (!is_spaced || COUNTERS.iter().any(|word| rest.starts_with(word))) {
            let value = sum.total.checked_add(sum.pending)?;
            longest = Some(Compound { value, parts: index + 1 });
        }
        if units.is_empty() {
            break;
        }
    }
    longest
}

impl Part<'_> {
    /// How it belongs to the amount at the end of `before`, from which `gap` parts it.
    fn link(&self, before: &str, gap: &str) -> Option<Link> {
        let is_korean = before.ends_with(is_hangul);
        let has_units = !self.units.is_empty();
        let len = char_count(self.digits);
        match gap {
            // `1億2,000万`, `3万5000`, `1만5` and `1万5円`
            "" if has_units || len > 1 || is_korean || self.rest.starts_with('円') => {
                Some(Link::Adjacent)
            }
            "" => Some(Link::Spoken),
            // `1万零500`
            "零" | "〇" => Some(Link::Adjacent),
            // Korean has a space after each large unit: `1억 2000만`.
            " " if is_korean && (has_units || len >= GROUP_LEN) => Some(Link::Adjacent),
            " " | "\n" | "\r\n" if has_units => Some(Link::Spaced),
            _ => None,
        }
    }
}

fn whole_number(written: &str) -> Option<u128> {
    if written.contains(|ch| Separator::Point.is(ch)) {
        return None;
    }
    readings(written).iter().find_map(|reading| ascii_digits(reading)?.parse().ok())
}

impl Multipliers {
    fn of(units: &str) -> Option<Self> {
        let mut multipliers = Self { small: 1, large: 1 };
        for power in units.chars().filter_map(power_of_unit) {
            let unit = 10_u128.pow(power);
            if unit < TEN_THOUSAND && multipliers.large == 1 {
                multipliers.small = multipliers.small.checked_mul(unit)?;
            } else {
                multipliers.large = multipliers.large.checked_mul(unit)?;
            }
        }
        Some(multipliers)
    }
}

impl Sum {
    const ZERO: Self =
        Self { total: 0, pending: 0, last_large_unit: u128::MAX, last_unit: u128::MAX };

    /// The sum with one more part, if that is smaller than the unit before it.
    fn with(self, count: u128, units: &str, link: Link) -> Option<Self> {
        let Multipliers { small, large } = Multipliers::of(units)?;
        let part = count.checked_mul(small)?;
        if part >= self.last_unit || small >= self.last_unit {
            return None;
        }
        let pending = self.pending.checked_add(part)?;
        let amount = pending.checked_mul(large)?;

        let descends = amount < self.last_large_unit && large < self.last_large_unit;
        if descends && large == 1 {
            return Some(Self { pending, last_unit: small, ..self });
        }
        let earlier = if descends {
            self.total
        } else if link == Link::Adjacent && self.is_multiplied_by(large) {
            self.total * large
        } else {
            return None;
        };
        let total = earlier.checked_add(amount)?;
        Some(Self { total, pending: 0, last_large_unit: large, last_unit: large })
    }

    /// Whether `unit` is like the `亿` of `1万2000亿`, which multiplies the part with `万` too.
    fn is_multiplied_by(self, unit: u128) -> bool {
        self.last_large_unit == TEN_THOUSAND && unit == HUNDRED_MILLION && self.total < unit
    }
}
