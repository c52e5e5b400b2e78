//! Works out which mark starts a fraction in a text, which settles a number such as `1,250`.
//!
//! Only amounts are good evidence. `4.1` may be a section, and `14.30` a time in a text that writes
//! its fractions with a comma. So `14.30` rules out that `1,250` is 1.25, but never that `1.250` is
//! 1250. An amount goes by those in its own currency first, since a text may quote a foreign price as
//! it is written abroad.

use deepseek_typed_runtime::lean::Map;

use super::notation::{Separator, read_with, readings};

/// One mark is a text's convention if it is so many times as common as the other. A long text has
/// a stray `1,2` somewhere.
const MAJORITY: usize = 10;
const CENT_DIGITS: usize = 2;

/// What a text's numbers show about its decimal mark.
#[derive(Default)]
pub(super) struct Convention {
    all: Marks,
    by_currency: Map<String, Marks>,
}

/// The evidence for each decimal mark in some numbers.
#[derive(Default)]
struct Marks {
    point: Evidence,
    comma: Evidence,
}

/// Counts the numbers that can only be read with one decimal mark.
#[derive(Default)]
struct Evidence {
    all: usize,
    /// Those like `4.90` and `1,234,567`.
    likely_amounts: usize,
    /// Those like `$4.90` and `1,234.50`.
    amounts: usize,
}

impl Convention {
    /// Takes note of the digits and separators of one number.
    pub(super) fn observe(&mut self, written: &str, currency: Option<&str>) {
        if !written.contains(|ch| Separator::of(ch).is_some()) {
            return;
        }
        self.all.observe(written, currency.is_some());
        if let Some(currency) = currency {
            let marks = self.by_currency.get_or_insert_with(currency.to_owned(), Marks::default);
            marks.observe(written, true);
        }
    }

    /// The readings of `written` that the rest of the text leaves open.
    pub(super) fn readings(&self, written: &str, currency: Option<&str>) -> Vec<String> {
        let open = readings(written);
        if open.len() < 2 {
            return open;
        }
        let own_currency = currency.and_then(|currency| self.by_currency.get(currency));
        if let Some(reading) = own_currency.and_then(|marks| marks.settle(written)) {
            return vec![reading];
        }

        // A price seldom has three decimals, so other currencies cannot show that it does.
        let has_other_currency = currency.is_some() && self.by_currency.len() > 1;
        match self.all.settle(written) {
            Some(reading) if !(has_other_currency && reading.contains('.')) => vec![reading],
            _ => open,
        }
    }
}

impl Marks {
    fn observe(&mut self, written: &str, has_currency: bool) {
        let with_point = read_with(written, Separator::Point);
        let with_comma = read_with(written, Separator::Comma);
        let (evidence, reading) = match (with_point, with_comma) {
            (Some(reading), None) => (&mut self.point, reading),
            (None, Some(reading)) => (&mut self.comma, reading),
            _ => return,
        };
        let fraction = reading.split_once('.').map(|(_, fraction)| fraction);
        let separators = written.chars().filter_map(Separator::of).count();
        let is_amount = has_currency || (fraction.is_some() && separators > 1);

        evidence.all += 1;
        if is_amount {
            evidence.amounts += 1;
        } else if fraction.is_none_or(|fraction| fraction.len() == CENT_DIGITS) {
            evidence.likely_amounts += 1;
        }
    }

    /// The one reading of `written`, if the evidence agrees on a mark.
    fn settle(&self, written: &str) -> Option<String> {
        let marks = [
            (Separator::Point, &self.point, &self.comma),
            (Separator::Comma, &self.comma, &self.point),
        ];
        for (mark, own, other) in marks {
            let Some(reading) = read_with(written, mark) else {
                continue;
            };
            let is_whole = !reading.contains('.');
            let support = own.amounts + if is_whole { own.likely_amounts } else { 0 };
            if support > MAJORITY * other.all {
                return Some(reading);
            }
        }
        None
    }
}
