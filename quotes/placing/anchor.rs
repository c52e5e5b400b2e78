//! Finds the row that a group of quotes comes from.
//!
//! The quote with the fewest matches is the anchor. Each of its matches is ranked by how many of
//! the group's other quotes and hints stand beside it. Among equals the first one after the
//! previous item wins, because a model lists items in the text's order.

use std::ops::Range;

use deepseek_typed_runtime::MatchesId;
use deepseek_typed_runtime::lean::Map;

use super::claims::{Claims, Owner};
use super::cost::{FAR_COST, LINE_COST, cost_of, direction};
use super::nearest::{Pivot, indices_in};
use super::outline::Term;
use crate::rows::{Rows, gap_between};

/// The most matches that one sweep ranks, which keeps the cost of an item constant. A list in the
/// text's order finds its row among the first few.
const MAX_CANDIDATES: usize = 256;
/// The same, once the matches beside a rarer hint have been ranked.
const MAX_CANDIDATES_AFTER_HINT: usize = 16;

/// What the earlier items of a list have left for the next.
#[derive(Default)]
pub(super) struct Sequence {
    /// The byte after the previous item's anchor.
    pub cursor: usize,
    /// The best rank that an item with these terms found. An equal item need not look for a better.
    best_ranks: Map<Vec<MatchesId>, Rank>,
}

impl Sequence {
    pub(super) fn starting_at(cursor: usize) -> Self {
        Self { cursor, ..Self::default() }
    }
}

/// The terms by which a group's row is found.
pub(super) struct Evidence<'a> {
    pub anchor: &'a Term,
    /// The other quotes, and then the hints.
    pub others: Vec<&'a Term>,
    /// How many of `others` are quotes.
    pub quote_count: usize,
}

/// How badly one match of the anchor suits a group. The fields are in order of weight, and the
/// default is the best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    quotes_outside_row: usize,
    hints_outside_row: usize,
    is_taken: bool,
    quote_distance: usize,
    hint_distance: usize,
    is_shadowed: bool,
}

#[derive(Clone, Copy)]
struct PossibleAnchor {
    /// Which of the anchor's matches it is.
    index: usize,
    rank: Rank,
}

/// The search for one group's row.
struct AnchorSearch<'a> {
    rows: &'a Rows,
    claims: &'a mut Claims,
    evidence: &'a Evidence<'a>,
    /// The anchor's matches that may be chosen.
    indices: Range<usize>,
    /// The first of them after the previous item.
    next: usize,
    best: Option<PossibleAnchor>,
    good_enough: Rank,
}

/// The pivot for `evidence` within the bytes `scope`, for the next item of `sequence`.
pub(super) fn find_pivot(
    rows: &Rows,
    claims: &mut Claims,
    evidence: &Evidence,
    scope: &Range<usize>,
    sequence: &mut Sequence,
) -> Pivot {
    let anchor = evidence.anchor;
    let indices = indices_in(anchor, scope);
    if indices.len() == 1 {
        return Pivot {
            span: anchor.matches[indices.start].clone(),
            order: anchor.order,
            is_certain: true,
        };
    }

    let mut terms = vec![anchor.matches.id()];
    for term in &evidence.others {
        terms.push(term.matches.id());
    }
    let best_rank = sequence.best_ranks.get_or_insert_with(terms, Rank::default);
    let mut search = AnchorSearch {
        rows,
        claims,
        evidence,
        next: anchor.matches.first_from(sequence.cursor).clamp(indices.start, indices.end),
        indices,
        best: None,
        good_enough: *best_rank,
    };
    let best = search.run(sequence.cursor);
    *best_rank = best.rank;
    search.pivot_at(best.index)
}

impl AnchorSearch<'_> {
    fn run(&mut self, cursor: usize) -> PossibleAnchor {
        let anchor = self.evidence.anchor;
        let rarest = self.evidence.others.iter().min_by_key(|term| term.matches.len());
        let rarer = rarest.filter(|term| term.matches.len() < self.indices.len());
        let limit = if rarer.is_some() { MAX_CANDIDATES_AFTER_HINT } else { MAX_CANDIDATES };

        self.sweep_open_matches(limit);
        if let Some(term) = rarer {
            let all = 0..term.matches.len();
            for index in
                from_then_wrapping(term.matches.first_from(cursor), all).take(MAX_CANDIDATES)
            {
                if self.is_done() {
                    break;
                }
                for beside in
                    anchor.matches.around(term.matches[index].start, 1, self.indices.clone())
                {
                    self.consider(beside);
                }
            }
        }

        // A match that is taken is still right if two items share a row, as they do the subject of
        // `The tenant pays the rent and mows the lawn`.
        let previous = self.next.saturating_sub(1).max(self.indices.start);
        for index in
            from_then_wrapping(self.next, self.indices.clone()).take(limit).chain([previous])
        {
            if self.is_done() {
                break;
            }
            self.consider(index);
        }
        self.best.unwrap_or(PossibleAnchor { index: previous, rank: Rank::default() })
    }

    fn sweep_open_matches(&mut self, limit: usize) {
        let mut considered = 0;
        for mut stretch in [self.next..self.indices.end, self.indices.start..self.next] {
            while considered < limit
                && !self.is_done()
                && let Some(index) = self.claims.next_open(self.evidence.anchor, stretch.clone())
            {
                self.consider(index);
                considered += 1;
                stretch.start = index + 1;
            }
        }
    }

    fn is_done(&self) -> bool {
        self.best.is_some_and(|best| best.rank <= self.good_enough)
    }

    fn consider(&mut self, index: usize) {
        let rank = self.rank(&self.evidence.anchor.matches[index]);
        if self.best.is_none_or(|best| rank < best.rank) {
            self.best = Some(PossibleAnchor { index, rank });
        }
    }

    fn rank(&self, span: &Range<usize>) -> Rank {
        let Evidence { anchor, others, quote_count } = self.evidence;
        let (quotes, hints) = others.split_at(*quote_count);
        let row = self.rows.row_around(span);
        let is_outside = |term: &&&Term| term.count_in(&row) < self.copies_needed(term);
        let count_outside = |terms: &[&Term]| terms.iter().filter(is_outside).count();
        let quotes_outside_row = count_outside(quotes);
        let hints_outside_row = count_outside(hints);

        // Where an item fills a line, a term that other lines do not repeat is no guide: the
        // currency under a table must not draw the items towards it.
        let fills_row = quotes_outside_row + hints_outside_row < others.len();
        let is_table_row = self.rows.is_table_row(&row);
        let distance = |term: &&Term| {
            let cost = self.distance(span, term);
            let is_note = is_table_row || term.matches.len() < anchor.matches.len();
            if fills_row && is_note && cost >= LINE_COST { FAR_COST } else { cost }
        };
        Rank {
            quotes_outside_row,
            hints_outside_row,
            is_taken: self.claims.owner(anchor.field, span) != Owner::Nobody,
            quote_distance: quotes.iter().map(distance).sum(),
            hint_distance: hints.iter().map(distance).sum(),
            is_shadowed: self.claims.is_shadowed(anchor.field, span),
        }
    }

    /// How many matches of `term` a row must have for it and the equal terms before it. A price and
    /// an amount that are both `5.00` need two.
    #[inline(never)]
    fn copies_needed(&self, term: &Term) -> usize {
        let is_earlier_copy =
            |other: &&&Term| other.matches.id() == term.matches.id() && other.order < term.order;
        let is_anchors_copy = self.evidence.anchor.matches.id() == term.matches.id();
        1 + usize::from(is_anchors_copy)
            + self.evidence.others.iter().filter(is_earlier_copy).count()
    }

    /// The cost of the way from `span` to the nearest match of `term`.
    fn distance(&self, span: &Range<usize>, term: &Term) -> usize {
        let neighbours = term.matches.around(span.start, 1, 0..term.matches.len());
        let costs = term.matches[neighbours].iter().map(|other| {
            let direction = direction(span, self.evidence.anchor.order, other, term.order);
            cost_of(self.rows.between(span, other), direction)
        });
        costs.min().unwrap_or(FAR_COST)
    }

    /// The pivot in the row of the anchor's match `index`. It is the term that the row has least
    /// often: the drug of `aspirin 10 mg and lisinopril 10 mg`, even if that is only a hint.
    fn pivot_at(&self, index: usize) -> Pivot {
        let anchor = self.evidence.anchor;
        let span = &anchor.matches[index];
        let row = self.rows.row_around(span);
        let count_in_row = |term: &Term| term.count_in(&row);

        let in_row = self
            .evidence
            .others
            .iter()
            .filter(|term| count_in_row(term) >= self.copies_needed(term));
        let Some(rarest) = in_row.min_by_key(|term| count_in_row(term)) else {
            return Pivot { span: span.clone(), order: anchor.order, is_certain: false };
        };
        if count_in_row(rarest) >= count_in_row(anchor) {
            return Pivot { span: span.clone(), order: anchor.order, is_certain: true };
        }

        let neighbours = rarest.matches.around(span.start, 1, rarest.matches.overlapping(&row));
        let remoteness = |other: &&Range<usize>| {
            (self.rows.between(span, other).clauses, gap_between(span, other).len())
        };
        let nearest = rarest.matches[neighbours].iter().min_by_key(remoteness);
        Pivot { span: nearest.unwrap_or(span).clone(), order: rarest.order, is_certain: true }
    }
}

/// `indices` from `first` to their end, and then those before `first`.
fn from_then_wrapping(first: usize, indices: Range<usize>) -> impl Iterator<Item = usize> {
    (first..indices.end).chain(indices.start..first)
}
