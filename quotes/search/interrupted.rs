//! Finds words that another column or a page's margin interrupts, by searching reflowed copies.

use std::ops::Range;

use deepseek_typed_runtime::lean::Map;
use deepseek_typed_runtime::{Matches, MatchesId};

use super::finder::Finder;
use crate::reflow::{Reflowed, reflow};

/// The searches in the reflowed copies of one text.
pub(crate) struct InterruptedFinder {
    copies: Vec<SearchedCopy>,
    /// Under the matches that some words have in each copy, those that they have in the text.
    answers: Map<Vec<MatchesId>, Matches>,
    /// Where each match of an answer is in its copy.
    places: Map<(MatchesId, Range<usize>), PlaceInCopy>,
}

struct SearchedCopy {
    reflowed: Reflowed,
    finder: Finder,
}

struct PlaceInCopy {
    copy: usize,
    span: Range<usize>,
}

impl InterruptedFinder {
    pub(crate) fn new(text: &str) -> Self {
        let searched =
            |reflowed: Reflowed| SearchedCopy { finder: Finder::new(reflowed.text()), reflowed };
        let copies = reflow(text).into_iter().map(searched).collect();
        Self { copies, answers: Map::default(), places: Map::default() }
    }

    pub(crate) fn copies(&self) -> impl Iterator<Item = &Reflowed> {
        self.copies.iter().map(|copy| &copy.reflowed)
    }

    /// Every place where the text has `words` with an interruption, from their start to their end.
    pub(crate) fn find_all(&mut self, words: &str) -> Matches {
        let in_copies: Vec<Matches> =
            self.copies.iter_mut().map(|copy| copy.finder.find_all(words)).collect();
        let key: Vec<MatchesId> = in_copies.iter().map(Matches::id).collect();
        if let Some(matches) = self.answers.get(&key) {
            return matches.clone();
        }

        let mut found = Vec::new();
        for (copy, spans) in in_copies.iter().enumerate() {
            for span in spans.iter() {
                if let Some(original) = self.copies[copy].reflowed.interrupted_span(span) {
                    found.push((original, PlaceInCopy { copy, span: span.clone() }));
                }
            }
        }
        let matches = Matches::in_order(found.iter().map(|(span, _)| span.clone()).collect());
        for (span, place) in found {
            self.places.get_or_insert_with((matches.id(), span), || place);
        }
        self.answers.get_or_insert_with(key, || matches).clone()
    }

    /// The words at `span` without what interrupts them, if `matches` came from this finder.
    pub(crate) fn words_at(&self, span: &Range<usize>, matches: &Matches) -> Option<&str> {
        let place = self.places.get(&(matches.id(), span.clone()))?;
        Some(&self.copies[place.copy].reflowed.text()[place.span.clone()])
    }
}
