//! The text that the model read, against which quotes and `verbatim` values are checked.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use super::escapes::{EscapeIndex, Escapes};
use super::matches::Matches;
use super::placing::{Lookup, Placed, Placer, Unplaced};
use super::rows::Rows;
use super::search::{Finder, NearMiss};
use super::types::Quote;
use super::warnings::warnings_by_rows;
use crate::json::number::Exact;
use crate::lock::lock;
use crate::outcome::Problem;

/// How many places of a quote with no span are searched for a number. It keeps the cost linear.
const MAX_PLACES_WITHOUT_SPAN: usize = 64;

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
    has_backslash: OnceLock<bool>,
    escapes: OnceLock<EscapeIndex>,
    finder: Mutex<Option<Finder>>,
    /// The places of each value that a number in the text can have.
    numbers: OnceLock<BTreeMap<Exact, Matches>>,
    rows: OnceLock<Rows>,
    /// There is none until a value has a quote.
    placer: Mutex<Option<Placer>>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: impl Into<Cow<'a, str>>, reach: SourceCoverage) -> Self {
        Self { text: text.into(), reach, ..Self::default() }
    }

    /// Whether what the text lacks is surely absent from what the model read.
    fn is_complete(&self) -> bool {
        matches!(self.reach, SourceCoverage::Messages | SourceCoverage::Whole(_))
    }

    fn rows(&self) -> &Rows {
        self.rows.get_or_init(|| Rows::new(&self.text))
    }

    fn with_finder<T>(&self, ask: impl FnOnce(&mut Finder) -> T) -> T {
        ask(lock(&self.finder).get_or_insert_with(|| Finder::new(&self.text)))
    }

    /// Every place where the text has `written` as whole words, if it has any.
    pub(crate) fn find(&self, written: &str) -> Option<Matches> {
        let matches = self.with_finder(|finder| finder.find_all(written));
        if matches.is_empty() { None } else { Some(matches) }
    }

    /// The quote at `span`, which is one of `matches`.
    pub(crate) fn quote_at(&self, span: Range<usize>, matches: &Matches) -> Quote {
        let in_callers_text = match self.reach {
            SourceCoverage::Whole(offset) => Some(offset + span.start..offset + span.end),
            _ => None,
        };
        Quote::found(&self.text[span], in_callers_text, matches.len())
    }

    /// The quote for words that the text lacks, if the model may have read them somewhere else.
    pub(crate) fn unchecked_quote(&self, written: &str) -> Option<Quote> {
        if self.is_complete() || written.trim().is_empty() {
            return None;
        }
        Some(Quote::unchecked(written))
    }

    /// What the text shows about the backslashes and control characters in a string of a reply.
    pub(crate) fn check_escapes(&self, value: &str) -> Escapes {
        if self.text.is_empty() {
            return Escapes::AsMeant;
        }
        let index = || self.escapes.get_or_init(|| EscapeIndex::new(&self.text));

        if value.contains(char::is_control) {
            let has_backslash = *self.has_backslash.get_or_init(|| self.text.contains('\\'));
            return if has_backslash {
                index().restore_backslashes(value)
            } else {
                Escapes::AsMeant
            };
        }
        if value.contains('\\')
            && let Some(unescaped) = index().unescape(value)
        {
            return Escapes::Mended(unescaped);
        }
        Escapes::AsMeant
    }

    /// Starts a new value, whose quotes have taken no place yet.
    pub(crate) fn restart(&self) {
        *lock(&self.placer) = None;
    }

    /// Chooses one match for each quote of a value. If that is a list, its items follow those that
    /// were placed since the last [`Self::restart`].
    pub(crate) fn place(&self, value: &Unplaced) -> Placed {
        lock(&self.placer).get_or_insert_default().place(&self.text, self.rows(), self, value)
    }

    /// The items among `quotes` that a person should look at. The quotes are of this text.
    pub(crate) fn warnings(&self, quotes: &[(String, Quote)]) -> Vec<Problem> {
        match self.reach {
            SourceCoverage::Whole(offset) if !quotes.is_empty() => {
                warnings_by_rows(self.rows(), offset, quotes)
            }
            _ => Vec::new(),
        }
    }

    /// The nearest that the text comes to words that it does not have.
    pub(crate) fn near_miss(&self, written: &str) -> Option<NearMiss> {
        self.with_finder(|finder| finder.near_miss(written))
    }

    /// Whether `written` may be from the input, though perhaps as a part of a word.
    pub(crate) fn may_hold(&self, written: &str) -> bool {
        !self.is_complete() || self.with_finder(|finder| finder.contains(written))
    }

    /// Whether the input may have a number of the value that `digits` have.
    pub(crate) fn may_hold_number(&self, digits: &str) -> bool {
        !self.is_complete() || self.number_matches(digits).is_some()
    }

    /// Whether `quote`, which was found in this text, has a number of the value that `digits` have.
    pub(crate) fn has_number_in(&self, quote: &Quote, digits: &str) -> bool {
        let Some(numbers) = self.number_matches(digits) else {
            return false;
        };
        let has_number = |span: &Range<usize>| !numbers.overlapping(span).is_empty();
        if let SourceCoverage::Whole(offset) = self.reach
            && let Some(span) = quote.span()
        {
            return has_number(&(span.start - offset..span.end - offset));
        }
        // Without a span, any place that has its words will do.
        self.find(quote.text())
            .is_some_and(|places| places.iter().take(MAX_PLACES_WITHOUT_SPAN).any(has_number))
    }

    /// The places where the text has a number of the value that `digits` have.
    fn number_matches(&self, digits: &str) -> Option<&Matches> {
        let value = Exact::of(digits)?;
        self.numbers.get_or_init(|| self.read_numbers()).get(&value)
    }

    fn read_numbers(&self) -> BTreeMap<Exact, Matches> {
        let mut readings = self.with_finder(|finder| finder.tokenized.number_readings());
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

impl Lookup for Source<'_> {
    fn words(&self, words: &str) -> Option<Matches> {
        self.find(words)
    }

    fn number(&self, digits: &str) -> Option<Matches> {
        self.number_matches(digits).cloned()
    }
}
