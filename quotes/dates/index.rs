//! Holds the places of every date in a text, and its times of day.

use std::ops::Range;

use deepseek_typed_runtime::Matches;
use deepseek_typed_runtime::lean::Map;

use super::atoms::Atoms;
use super::clock::{self, Time};
use super::date::Date;
use super::numeric::NumericDates;
use super::worded;
use crate::markup::Rendered;
use crate::reflow::Reflowed;

pub(crate) struct DateIndex {
    places: Map<Date, Matches>,
    times: Map<Time, ()>,
}

impl DateIndex {
    /// `copies` have the dates that wrap in their cells, as `May 31,⏎2024` does in a table's header.
    pub(crate) fn new<'a>(rendered: &Rendered, copies: impl Iterator<Item = &'a Reflowed>) -> Self {
        let mut found = Found::default();
        found.read(rendered.original(), &Some);
        if rendered.has_marks() {
            found.read(rendered.text(), &|span| Some(rendered.original_span(span)));
        }
        for copy in copies {
            found.read(copy.text(), &|span| copy.interrupted_span(&span));
        }

        Self { places: found.spans.map_values(Matches::in_order), times: found.times }
    }

    /// The places of the date that `value` starts with, in the order year, month, day. If a time
    /// other than midnight follows, the text must have that too.
    pub(crate) fn find(&self, value: &str) -> Option<Matches> {
        let atoms = Atoms::new(value);
        let mut parts =
            (0..atoms.len()).filter_map(|index| atoms.number(index)).map(|part| part.value);
        let date = Date { year: parts.next()?, month: parts.next()?, day: parts.next()? };
        let mut or_zero = || parts.next().unwrap_or(0);
        let time = Time { hour: or_zero(), minute: or_zero(), second: or_zero() };

        if time != Time::default() && self.times.get(&time).is_none() {
            return None;
        }
        self.places.get(&date).cloned()
    }
}

#[derive(Default)]
struct Found {
    spans: Map<Date, Vec<Range<usize>>>,
    times: Map<Time, ()>,
}

impl Found {
    /// Adds what one form of the text has. `in_original` leads from its bytes to the text's.
    fn read(&mut self, form: &str, in_original: &dyn Fn(Range<usize>) -> Option<Range<usize>>) {
        let atoms = Atoms::new(form);
        let numeric = NumericDates::new(&atoms);
        let mut index = 0;
        while index < atoms.len() {
            let Some(reading) = numeric.read(index).or_else(|| worded::read(&atoms, index)) else {
                self.read_time(&atoms, index);
                index += 1;
                continue;
            };
            if let Some(span) = in_original(atoms.span(index..reading.next)) {
                for date in reading.dates {
                    self.spans.get_or_insert_with(date, Vec::new).push(span.clone());
                }
            }
            // A log has its time inside the date: `Mar 14 10:22:01 2021`.
            for part in index + 1..reading.next {
                if atoms.continues_number(part + 1, &[":"]) {
                    self.read_time(&atoms, part);
                }
            }
            index = reading.next;
        }
    }

    fn read_time(&mut self, atoms: &Atoms, index: usize) {
        for time in clock::read(atoms, index) {
            self.times.get_or_insert_with(time, || ());
        }
    }
}
