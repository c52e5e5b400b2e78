//! Remembers which places quotes have taken, so that two fields or two items take different ones.

use std::collections::BTreeSet;
use std::ops::Range;

use deepseek_typed_runtime::lean::Map;
use deepseek_typed_runtime::{Matches, MatchesId};

use super::outline::{FieldId, Term};
use crate::rows::overlap;

/// Overlapping quotes compete for a place unless one is more than this many times as long. `York`
/// and `New York` compete, but `Tenant` is welcome inside the quote of its whole clause.
const RIVAL_LENGTH_RATIO: usize = 2;

/// Who has a place, from the most welcoming to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    #[default]
    Nobody,
    /// The same field of another item. Items may share a place, as they do a heading.
    SameField,
    OtherField,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    start: usize,
    end: usize,
    field: FieldId,
}

#[derive(Default)]
pub(super) struct Claims {
    taken: BTreeSet<Claim>,
    /// By the index of the field.
    fields: Vec<FieldMatches>,
    /// For the words of each quote of a field.
    open: Map<(FieldId, MatchesId), OpenMatches>,
}

/// The matches of all the quotes of one field.
#[derive(Default)]
struct FieldMatches {
    /// No match lies inside another of its layer. Each layer is over twice as long as the next, so
    /// there are few, and a match is seldom merged again.
    layers: Vec<Matches>,
}

/// Which matches of some words were open when they were last looked at.
struct OpenMatches {
    /// For each index, itself if its match is open, and else a later index with none open between.
    next: Vec<usize>,
}

impl Claims {
    /// Notes the matches of a quote that is yet to be placed, so that shorter ones keep out of them.
    pub(super) fn announce(&mut self, quote: &Term) {
        let key = (quote.field, quote.matches.id());
        if self.open.get(&key).is_some() {
            return;
        }
        self.open_matches(quote);
        while self.fields.len() <= quote.field.index() {
            self.fields.push(FieldMatches::default());
        }
        self.fields[quote.field.index()].add(&quote.matches);
    }

    #[inline(never)]
    fn open_matches(&mut self, quote: &Term) -> &mut OpenMatches {
        let all_open = || OpenMatches { next: Vec::from_iter(0..quote.matches.len()) };
        self.open.get_or_insert_with((quote.field, quote.matches.id()), all_open)
    }

    #[inline(never)]
    pub(super) fn take(&mut self, field: FieldId, span: &Range<usize>) {
        self.taken.insert(Claim { start: span.start, end: span.end, field });
    }

    #[inline(never)]
    pub(super) fn owner(&self, field: FieldId, span: &Range<usize>) -> Owner {
        let longest_rival = span.len() * RIVAL_LENGTH_RATIO;
        let from = |start| Claim { start, end: 0, field: FieldId::default() };

        let mut owner = Owner::Nobody;
        for claim in
            self.taken.range(from(span.start.saturating_sub(longest_rival))..from(span.end))
        {
            let taken = claim.start..claim.end;
            let is_rival =
                taken.len() <= longest_rival && span.len() <= taken.len() * RIVAL_LENGTH_RATIO;
            if !is_rival || !overlap(&taken, span) {
                continue;
            }
            if claim.field != field {
                return Owner::OtherField;
            }
            owner = Owner::SameField;
        }
        owner
    }

    /// Whether a quote has exactly this place. One address in two columns has two that overlap.
    pub(crate) fn is_taken_exactly(&self, span: &Range<usize>) -> bool {
        let first = Claim { start: span.start, end: span.end, field: FieldId::default() };
        self.taken.range(first..Claim { end: span.end + 1, ..first }).next().is_some()
    }

    /// Whether `span` is part of a longer quote of the same field, as `York` is of `New York`.
    pub(super) fn is_shadowed(&self, field: FieldId, span: &Range<usize>) -> bool {
        self.fields.get(field.index()).is_some_and(|matches| matches.has_one_around(span))
    }

    /// The first of these `indices` whose match of `quote` is neither taken nor shadowed. Each match
    /// that is gets passed over only once, which keeps thousands of equal quotes linear.
    pub(super) fn next_open(&mut self, quote: &Term, indices: Range<usize>) -> Option<usize> {
        if indices.is_empty() {
            return None;
        }
        loop {
            let index = self.open_matches(quote).first_from(indices.start);
            if index >= indices.end {
                return None;
            }

            let span = &quote.matches[index];
            if self.owner(quote.field, span) == Owner::Nobody
                && !self.is_shadowed(quote.field, span)
            {
                return Some(index);
            }
            self.open_matches(quote).close(index);
        }
    }
}

impl FieldMatches {
    fn add(&mut self, matches: &Matches) {
        let mut layer = matches.clone();
        while let Some(last) = self.layers.pop_if(|last| last.len() <= 2 * layer.len()) {
            let mut spans = last.to_vec();
            spans.extend_from_slice(&layer);
            layer = Matches::in_order(spans);
        }
        self.layers.push(layer);
    }

    /// Whether a longer match holds all of `span`.
    fn has_one_around(&self, span: &Range<usize>) -> bool {
        self.layers.iter().any(|layer| {
            let last_begun = layer[..layer.first_from(span.start + 1)].last();
            last_begun.is_some_and(|outer| span.end <= outer.end && outer != span)
        })
    }
}

impl OpenMatches {
    /// The first open index from `start` on, or else the number of matches.
    fn first_from(&mut self, start: usize) -> usize {
        let mut first = start;
        while let Some(&next) = self.next.get(first)
            && next != first
        {
            first = next;
        }
        // The next search from any of the closed ones takes one step.
        let mut closed = start;
        while closed < first {
            closed = std::mem::replace(&mut self.next[closed], first);
        }
        first
    }

    fn close(&mut self, index: usize) {
        self.next[index] = index + 1;
    }
}
