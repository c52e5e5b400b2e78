//! The text that the model read, against which quotes and `verbatim` values are checked.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use super::search::{Finder, Matches, NearMiss};
use super::types::Quote;
use crate::json::number::Exact;
use crate::lock::lock;

/// How much of what the model read the text is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum SourceCoverage {
    /// None of it, as in `parse`.
    #[default]
    Nothing,
    /// The model also saw images.
    Part,
    /// All of it, joined from several messages, so that an offset would mean nothing.
    Messages,
    /// All of it, and the text starts at this offset of the caller's.
    Whole(usize),
}

/// The text that the model read. Nothing is worked out about it until a question needs it, so a
/// type without quotes pays nothing.
#[derive(Default)]
pub(crate) struct Source<'a> {
    pub text: Cow<'a, str>,
    pub reach: SourceCoverage,
    /// What would be an artefact in a reply, had the text not had it.
    pub oddities: OnceLock<HashSet<String>>,
    finder: Mutex<Option<Finder>>,
    /// The places of each value that a number in the text can have.
    numbers: OnceLock<BTreeMap<Exact, Matches>>,
    fields: Mutex<HashMap<String, FieldPlaces>>,
}

/// The places that the quotes of one field have taken.
#[derive(Default)]
struct FieldPlaces {
    last_end: usize,
    /// Under the first match of some words, the indices of their matches that are still free.
    free: HashMap<Range<usize>, BTreeSet<usize>>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: impl Into<Cow<'a, str>>, reach: SourceCoverage) -> Self {
        Self { text: text.into(), reach, ..Self::default() }
    }

    /// Whether what the text lacks is surely absent from what the model read.
    fn is_complete(&self) -> bool {
        matches!(self.reach, SourceCoverage::Messages | SourceCoverage::Whole(_))
    }

    fn with_finder<T>(&self, ask: impl FnOnce(&mut Finder) -> T) -> T {
        ask(lock(&self.finder).get_or_insert_with(|| Finder::new(&self.text)))
    }

    /// Starts a new value, whose quotes have taken no span yet.
    pub(crate) fn restart(&self) {
        lock(&self.fields).clear();
    }

    /// The input's words for what the model wrote. `field` is their path without indices. In a list
    /// they take the first free span after the field's last, else the first free one, else the first.
    pub(crate) fn quote(&self, written: &str, field: String) -> Option<Quote> {
        let matches = self.with_finder(|finder| finder.find_all(&self.text, written));
        let Some(first) = matches.first() else {
            let may_be_unchecked = !self.is_complete() && !written.trim().is_empty();
            return may_be_unchecked.then(|| Quote::unchecked(written));
        };

        let mut fields = lock(&self.fields);
        let places = fields.entry(field).or_default();
        let free = places.free.entry(first.clone()).or_insert_with(|| (0..matches.len()).collect());
        let next = matches.partition_point(|span| span.start < places.last_end);
        let index = free.range(next..).next().or(free.first()).copied().unwrap_or(0);
        free.remove(&index);

        let span = matches.get(index).unwrap_or(first).clone();
        places.last_end = span.end;
        Some(self.quote_at(span, matches.len()))
    }

    fn quote_at(&self, span: Range<usize>, occurrences: usize) -> Quote {
        let in_callers_text = match self.reach {
            SourceCoverage::Whole(offset) => Some(offset + span.start..offset + span.end),
            _ => None,
        };
        Quote::found(&self.text[span], in_callers_text, occurrences)
    }

    /// The nearest that the text comes to words that it does not have.
    pub(crate) fn near_miss(&self, written: &str) -> Option<NearMiss> {
        self.with_finder(|finder| finder.near_miss(&self.text, written))
    }

    /// Whether `written` may be from the input, though perhaps as a part of a word.
    pub(crate) fn may_hold(&self, written: &str) -> bool {
        !self.is_complete() || self.with_finder(|finder| finder.contains(&self.text, written))
    }

    /// Whether the input may have a number of the value that `digits` have.
    pub(crate) fn may_hold_number(&self, digits: &str) -> bool {
        !self.is_complete() || self.number_matches(digits).is_some()
    }

    /// The places where the text has a number of the value that `digits` have.
    fn number_matches(&self, digits: &str) -> Option<&Matches> {
        let value = Exact::of(digits)?;
        self.numbers.get_or_init(|| self.read_numbers()).get(&value)
    }

    fn read_numbers(&self) -> BTreeMap<Exact, Matches> {
        let mut readings = self.with_finder(|finder| finder.tokenized.number_readings(&self.text));
        readings.sort_by_key(|reading| reading.span.start);

        let mut places: BTreeMap<Exact, Vec<Range<usize>>> = BTreeMap::new();
        for reading in readings {
            let spans = places.entry(reading.value).or_default();
            if spans.last() != Some(&reading.span) {
                spans.push(reading.span);
            }
        }
        places.into_iter().map(|(value, spans)| (value, spans.into())).collect()
    }
}
