//! Finds the quotes that the text has in several places, with nothing to choose one by.

use std::ops::Range;

use deepseek_typed_runtime::lean::{Map, sort_by_key};
use deepseek_typed_runtime::{Problem, Search};

use super::outline::{Item, Leaf, Outline};
use crate::rows::{Rows, overlap};

/// Another value shows which place is meant if it is at most so many rows away.
const NEAR_ROWS: usize = 2;
/// So many of the values around a quote are looked at, which keeps a wide struct linear.
const MAX_NEIGHBOURS: usize = 32;

pub(super) fn warnings(outline: &Outline, rows: &Rows, search: &dyn Search) -> Vec<Problem> {
    let places_taken = places_taken(&outline.leaves);
    let has_place_left = |quote: &Leaf| {
        let taken = places_taken.get(&quote.text.to_lowercase());
        taken.is_some_and(|taken| *taken < quote.occurrences())
    };
    let mut items = Vec::from_iter(&outline.items);
    sort_by_key(&mut items, |item| item.list);

    let check = Check { outline, rows, search };
    let mut guesses = Vec::new();
    for list in items.chunk_by(|one, other| one.list == other.list) {
        for (position, item) in list.iter().enumerate() {
            for (own_index, &index) in item.own_leaves.iter().enumerate() {
                let quote = &outline.leaves[index];
                // Where the value has a quote for each place, none was left to choose.
                let is_guess = is_ambiguous(quote)
                    && has_place_left(quote)
                    && !check.has_guide(item, own_index)
                    && !check.is_fixed_by_order(quote, list, position);
                if is_guess {
                    guesses.push(index);
                }
            }
        }
    }

    sort_by_key(&mut guesses, |index| *index);
    guesses.iter().map(|index| warning(&outline.leaves[*index])).collect()
}

/// Under the words of the quotes that have several places, in lower case, how many were taken.
fn places_taken(leaves: &[Leaf]) -> Map<String, usize> {
    let mut counts = Map::default();
    let mut seen = Map::default();
    for leaf in leaves.iter().filter(|leaf| is_ambiguous(leaf)) {
        let words = leaf.text.to_lowercase();
        let count = counts.get_or_insert_with(words.clone(), || 0);
        seen.get_or_insert_with((words, leaf.span()), || *count += 1);
    }
    counts
}

fn is_ambiguous(leaf: &Leaf) -> bool {
    leaf.occurrences() > 1
}

fn warning(quote: &Leaf) -> Problem {
    let count = quote.occurrences();
    let message =
        format!("the text has these words in {count} places, and nothing shows which is meant");
    Problem::at(quote.path.clone(), &message)
}

struct Check<'a> {
    outline: &'a Outline<'a>,
    rows: &'a Rows,
    search: &'a dyn Search,
}

impl Check<'_> {
    /// Whether another value of `item` showed the way to its quote `own_index`. The quotes of a
    /// list's item belong together at any distance, as a row and its heading do.
    fn has_guide(&self, item: &Item, own_index: usize) -> bool {
        let leaves = &self.outline.leaves;
        let index = item.own_leaves[own_index];
        let Some(span) = leaves[index].span() else {
            return false;
        };
        let is_near = |other: &Range<usize>| {
            !overlap(other, span) && self.rows.between(span, other).rows <= NEAR_ROWS
        };
        let guides = |leaf: &Leaf| match leaf.span() {
            Some(other) => {
                other != span && (item.list.is_some() || overlap(other, span) || is_near(other))
            }
            None => leaf.find(self.search).is_some_and(|places| {
                // The value of a `Cited` is in every place that its quote has.
                places.overlapping(span).is_empty()
                    && places[places.around(span.start, 1, 0..places.len())].iter().any(is_near)
            }),
        };

        let within = if item.list.is_some() { item.leaves.clone() } else { 0..leaves.len() };
        let before = (within.start..index).rev().take(MAX_NEIGHBOURS);
        let after = (index + 1..within.end).take(MAX_NEIGHBOURS);
        before.chain(after).any(|other| guides(&leaves[other]))
    }

    /// Whether `quote` has only one place between the items before and after its own.
    fn is_fixed_by_order(&self, quote: &Leaf, list: &[&Item], position: usize) -> bool {
        let span_of = |item: &&Item| self.outline.own_leaves(item).find_map(Leaf::span).cloned();
        let start = list[..position].last().and_then(span_of).map_or(0, |span| span.end);
        let end = list.get(position + 1).and_then(span_of).map_or(usize::MAX, |span| span.start);
        let is_between = quote.span().is_some_and(|span| start <= span.start && span.end <= end);
        is_between
            && quote
                .find(self.search)
                .is_some_and(|places| places.overlapping(&(start..end)).len() == 1)
    }
}
