//! The text that the model read, against which quotes and `verbatim` values are checked.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use super::Quote;
use super::edges::{inside_number, inside_word, numbers};
use super::fold::Folded;
use crate::json::number::Exact;
use crate::lock::lock;

/// So many searches scan the text. After that, an index of it costs less.
const SCANS: usize = 16;
/// The index is sorted by this many bytes from each place.
const INDEXED: usize = 48;

/// How much of what the model read the text is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum SourceCoverage {
    #[default]
    Nothing,
    /// It also saw images.
    Part,
    /// All, joined from several messages, so that an offset would mean nothing.
    Messages,
    /// All, and the text starts at this offset of the caller's.
    Whole(usize),
}

type Span = (usize, usize);
/// The spans of each text that was looked for, as whole words or not.
type Found = HashMap<(String, bool), Vec<Span>>;

/// Each question is worked out once, and only if it is asked.
#[derive(Default)]
pub(crate) struct Source<'a> {
    pub text: Cow<'a, str>,
    pub reach: SourceCoverage,
    /// What would be an artefact in a reply, had the text not had it.
    pub oddities: OnceLock<HashSet<String>>,
    folded: OnceLock<Folded>,
    index: OnceLock<Vec<usize>>,
    numbers: OnceLock<BTreeSet<Exact>>,
    searches: Mutex<Searches>,
}

#[derive(Default)]
struct Searches {
    found: Found,
    /// For each field, where its last quote ended, and under the first span of each text those still free.
    fields: HashMap<String, (usize, HashMap<Span, BTreeSet<Span>>)>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: impl Into<Cow<'a, str>>, reach: SourceCoverage) -> Self {
        Self { text: text.into(), reach, ..Self::default() }
    }

    fn is_complete(&self) -> bool {
        !matches!(self.reach, SourceCoverage::Nothing | SourceCoverage::Part)
    }

    /// Starts a new value, whose quotes have taken no span yet.
    pub(crate) fn restart(&self) {
        lock(&self.searches).fields.clear();
    }

    /// The input's words for what the model wrote. `field` is their path without indices. In a list
    /// they take the first free span after the field's last, else the first free one, else the first.
    pub(crate) fn quote(&self, written: &str, field: String) -> Option<Quote> {
        let Searches { found, fields } = &mut *lock(&self.searches);
        let spans = self.find(found, written, true);
        let Some(&first) = spans.first() else {
            let unchecked = !self.is_complete() && !written.trim().is_empty();
            return unchecked.then(|| Quote { text: written.to_owned(), ..Quote::default() });
        };
        let (last, free) = fields.entry(field).or_default();
        let free = free.entry(first).or_insert_with(|| spans.iter().copied().collect());
        let (start, end) = *free.range((*last, 0)..).next().or(free.first()).unwrap_or(&first);
        free.remove(&(start, end));
        *last = end;
        let offset =
            if let SourceCoverage::Whole(offset) = self.reach { Some(offset) } else { None };
        let span = offset.map(|offset| (offset + start, offset + end));
        Some(Quote { span, text: self.text[start..end].to_owned(), occurrences: spans.len() })
    }

    /// Whether `written` may be from the input, though perhaps as a part of a word.
    pub(crate) fn may_hold(&self, written: &str) -> bool {
        !self.is_complete()
            || !self.find(&mut lock(&self.searches).found, written, false).is_empty()
    }

    /// Whether the input may have a number of the value that `digits` have.
    pub(crate) fn may_hold_number(&self, digits: &str) -> bool {
        let all = || self.numbers.get_or_init(|| numbers(&self.text).into_iter().collect());
        !self.is_complete() || Exact::of(digits).is_some_and(|value| all().contains(&value))
    }

    fn find<'m>(&self, found: &'m mut Found, written: &str, words: bool) -> &'m [Span] {
        let indexed = found.len() >= SCANS;
        found.entry((written.to_owned(), words)).or_insert_with(|| {
            let (text, needle) = (&*self.text, Folded::new(written));
            let (folded, mut free) = (self.folded.get_or_init(|| Folded::new(text)), 0);
            let is_edge = |at| !(inside_number(text, at) || (words && inside_word(text, at)));
            // Matches do not overlap, which keeps this linear on a text that repeats itself.
            let span = |at| {
                let Range { start, end } = folded.span(text, &needle, at)?;
                let holds = start >= free && is_edge(start) && is_edge(end);
                (holds && folded.matches(&needle, at, words)).then(|| free = end)?;
                Some((start, end))
            };
            self.places(&folded.text, &needle.text, indexed).into_iter().filter_map(span).collect()
        })
    }

    /// In order, each place where `folded` has the start of `needle`.
    fn places(&self, folded: &str, needle: &str, indexed: bool) -> Vec<usize> {
        let key = &needle[..needle.floor_char_boundary(INDEXED)];
        let bytes = |at: usize, len: usize| &folded.as_bytes()[at..folded.len().min(at + len)];
        let Some(first) = key.chars().next() else { return Vec::new() };
        let starts = |at: &usize| bytes(*at, key.len()) == key.as_bytes();
        if !indexed {
            return folded.match_indices(first).map(|(at, _)| at).filter(starts).collect();
        }
        let index = self.index.get_or_init(|| {
            let mut index: Vec<_> = folded.char_indices().map(|(at, _)| at).collect();
            index.sort_unstable_by_key(|at| bytes(*at, INDEXED));
            index
        });
        let from = index.partition_point(|at| bytes(*at, key.len()) < key.as_bytes());
        let mut places: Vec<_> = index[from..].iter().copied().take_while(starts).collect();
        places.sort_unstable();
        places
    }
}
