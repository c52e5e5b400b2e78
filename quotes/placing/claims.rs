//! Remembers which places quotes have taken, so that two fields or two items take different ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use deepseek_typed_runtime::MatchesId;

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
    fields: HashMap<FieldId, FieldMatches>,
    /// For some words of a field, the indices of their matches that were open when last looked at.
    open: HashMap<(FieldId, MatchesId), BTreeSet<usize>>,
}

/// The matches of all the quotes of one field.
#[derive(Default)]
struct FieldMatches {
    known: HashSet<MatchesId>,
    /// The end under the start of each match that lies inside no other.
    outermost: BTreeMap<usize, usize>,
}

impl Claims {
    /// Notes the matches of a quote that is yet to be placed, so that shorter ones keep out of them.
    pub(super) fn announce(&mut self, quote: &Term) {
        let field = self.fields.entry(quote.field).or_default();
        if field.known.insert(quote.matches.id()) {
            for span in quote.matches.iter() {
                field.insert(span);
            }
        }
    }

    pub(super) fn take(&mut self, field: FieldId, span: &Range<usize>) {
        self.taken.insert(Claim { start: span.start, end: span.end, field });
    }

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
        self.taken.range(first..).next().is_some_and(|claim| (claim.start..claim.end) == *span)
    }

    /// Whether `span` is part of a longer quote of the same field, as `York` is of `New York`.
    pub(super) fn is_shadowed(&self, field: FieldId, span: &Range<usize>) -> bool {
        let outer = self.fields.get(&field).and_then(|field| field.around(span));
        outer.is_some_and(|outer| outer != *span)
    }

    /// The first of these `indices` whose match of `quote` is neither taken nor shadowed. Each match
    /// that is gets passed over only once, which keeps thousands of equal quotes linear.
    pub(super) fn next_open(&mut self, quote: &Term, indices: Range<usize>) -> Option<usize> {
        if indices.is_empty() {
            return None;
        }
        let key = (quote.field, quote.matches.id());
        loop {
            let open = self.open.entry(key).or_insert_with(|| (0..quote.matches.len()).collect());
            let index = *open.range(indices.clone()).next()?;

            let span = &quote.matches[index];
            if self.owner(quote.field, span) == Owner::Nobody
                && !self.is_shadowed(quote.field, span)
            {
                return Some(index);
            }
            self.open.entry(key).or_default().remove(&index);
        }
    }
}

impl FieldMatches {
    /// The outermost match that holds all of `span`.
    fn around(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let (&start, &end) = self.outermost.range(..=span.start).next_back()?;
        (span.end <= end).then_some(start..end)
    }

    fn insert(&mut self, span: &Range<usize>) {
        if self.around(span).is_some() {
            return;
        }
        while let Some((&start, &end)) = self.outermost.range(span.start..).next()
            && end <= span.end
        {
            self.outermost.remove(&start);
        }
        self.outermost.insert(span.start, span.end);
    }
}
