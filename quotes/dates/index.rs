//! Holds the places of every date in a text, and its times of day.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use deepseek_typed_runtime::Matches;

use super::atoms::Atoms;
use super::clock::{self, Time};
use super::date::Date;
use super::numeric::NumericDates;
use super::worded;
use crate::markup::Rendered;
use crate::reflow::Reflowed;

pub(crate) struct DateIndex {
    places: HashMap<Date, Matches>,
    times: HashSet<Time>,
}

impl DateIndex {
    /// `copies` have the dates that wrap in their cells, as `May 31,⏎2024` does in a table's header.
    pub(crate) fn new<'a>(rendered: &Rendered, copies: impl Iterator<Item = &'a Reflowed>) -> Self {
        let mut found = Found::default();
        found.read(rendered.original(), Some);
        if rendered.has_marks() {
            found.read(rendered.text(), |span| Some(rendered.original_span(span)));
        }
        for copy in copies {
            found.read(copy.text(), |span| copy.interrupted_span(&span));
        }

        let places = found.spans.into_iter().map(|(date, spans)| (date, Matches::in_order(spans)));
        Self { places: places.collect(), times: found.times }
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

        if time != Time::default() && !self.times.contains(&time) {
            return None;
        }
        self.places.get(&date).cloned()
    }
}

#[derive(Default)]
struct Found {
    spans: HashMap<Date, Vec<Range<usize>>>,
    times: HashSet<Time>,
}

impl Found {
    /// Adds what one form of the text has. `in_original` leads from its bytes to the text's.
    fn read(&mut self, form: &str, in_original: impl Fn(Range<usize>) -> Option<Range<usize>>) {
        let atoms = Atoms::new(form);
        let numeric = NumericDates::new(&atoms);
        let mut index = 0;
        while index < atoms.len() {
            let Some(reading) = numeric.read(index).or_else(|| worded::read(&atoms, index)) else {
                self.times.extend(clock::read(&atoms, index));
                index += 1;
                continue;
            };
            if let Some(span) = in_original(atoms.span(index..reading.next)) {
                for date in reading.dates {
                    self.spans.entry(date).or_default().push(span.clone());
                }
            }
            index = reading.next;
        }
    }
}
