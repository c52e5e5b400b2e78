//! Chooses the match of one quote that is nearest to its group's pivot.
//!
//! The same row beats the same paragraph, then a free place beats a taken one, and only then do
//! bytes count.

use std::ops::Range;

use super::claims::{Claims, Owner};
use super::cost::{Direction, cost_of, direction};
use super::outline::Term;
use crate::rows::{Rows, gap_between};
use crate::strings::contains;

/// How many matches on each side of the pivot are compared.
const NEIGHBOURS: usize = 16;
/// How many bytes between two terms are searched for a comma.
const MAX_PHRASE_LEN: usize = 200;

/// The place that the quotes of a group are put near.
pub(super) struct Pivot {
    pub span: Range<usize>,
    /// The [`Term::order`] of the term that stands there.
    pub order: usize,
    /// Whether it is more than a guess: the only match, or one with another term in its row.
    pub is_certain: bool,
}

/// What a group is in its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// The value itself, whose fields may come from anywhere in the text.
    Root,
    /// An item or an inner object. It stays in its row even if that means sharing a place.
    Nested,
}

/// How badly a match suits a quote. The fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    /// Another field has the place, and no common row excuses that.
    pub is_contested: bool,
    in_other_paragraph: bool,
    pub in_other_row: bool,
    is_taken: bool,
    is_taken_exactly: bool,
    is_shadowed: bool,
    /// The cost of the breaks on the way.
    breaks: usize,
    in_other_phrase: bool,
    bytes: usize,
    direction: Direction,
}

/// A quote's nearest match.
pub(super) struct Nearest {
    pub span: Range<usize>,
    pub distance: Distance,
}

/// All that the choice of a match depends on, apart from the quote and the pivot.
pub(super) struct Surroundings<'a> {
    pub text: &'a str,
    pub rows: &'a Rows,
    pub claims: &'a Claims,
    /// The bytes that the group is confined to.
    pub scope: &'a Range<usize>,
    pub level: Level,
}

impl Surroundings<'_> {
    pub(super) fn nearest(&self, quote: &Term, pivot: &Pivot) -> Nearest {
        let indices =
            quote.matches.around(pivot.span.start, NEIGHBOURS, indices_in(quote, self.scope));
        let measure = |span: &Range<usize>| Nearest {
            span: span.clone(),
            distance: self.distance(quote, span, pivot),
        };

        let mut nearest = measure(&quote.matches[indices.start]);
        for span in &quote.matches[indices][1..] {
            let candidate = measure(span);
            if candidate.distance < nearest.distance {
                nearest = candidate;
            }
        }
        nearest
    }

    fn distance(&self, quote: &Term, span: &Range<usize>, pivot: &Pivot) -> Distance {
        let apart = self.rows.between(span, &pivot.span);
        let owner = self.claims.owner(quote.field, span);
        let in_other_row = apart.rows > 0;
        let gap = gap_between(span, &pivot.span);
        let direction = direction(&pivot.span, pivot.order, span, quote.order);

        Distance {
            is_contested: owner == Owner::OtherField && (in_other_row || self.level == Level::Root),
            in_other_paragraph: apart.paragraphs > 0,
            in_other_row,
            is_taken: owner != Owner::Nobody,
            is_taken_exactly: self.claims.is_taken_exactly(span),
            is_shadowed: self.claims.is_shadowed(quote.field, span),
            breaks: cost_of(apart, direction),
            in_other_phrase: in_other_row || parts_phrases(&self.text[gap.clone()]),
            bytes: gap.len(),
            direction,
        }
    }
}

/// Whether `between` parts two phrases of a sentence. In `aspirin at 10 mg, lisinopril at 10 mg`
/// the first dose is nearer to lisinopril, and only the comma says that it is not its own.
fn parts_phrases(between: &str) -> bool {
    between.len() > MAX_PHRASE_LEN
        || [", ", "，", "、", " and "].iter().any(|mark| contains(between, mark))
}

/// The indices of the matches of `term` in `scope`, or of all if none is. There is at least one.
pub(super) fn indices_in(term: &Term, scope: &Range<usize>) -> Range<usize> {
    let inside = term.matches.overlapping(scope);
    if inside.is_empty() { 0..term.matches.len() } else { inside }
}
