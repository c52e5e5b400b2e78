//! Finds the quotes that the text has in several places, with nothing to choose one by.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use deepseek_typed_runtime::{Problem, Search};

use super::outline::{Item, Leaf, ListId, Outline};
use crate::rows::{Rows, overlap};

/// Another value shows which place is meant if it is at most so many rows away.
const NEAR_ROWS: usize = 2;
/// So many of the values around a quote are looked at, which keeps a wide struct linear.
const MAX_NEIGHBOURS: usize = 32;

pub(super) fn warnings(outline: &Outline, rows: &Rows, search: &dyn Search) -> Vec<Problem> {
    let is_ambiguous = |leaf: &Leaf| leaf.occurrences() > 1;
    let mut places_taken: HashMap<String, HashSet<&Range<usize>>> = HashMap::new();
    for leaf in outline.leaves.iter().filter(|leaf| is_ambiguous(leaf)) {
        places_taken.entry(leaf.text.to_lowercase()).or_default().extend(leaf.span());
    }
    let mut lists: HashMap<Option<ListId>, Vec<&Item>> = HashMap::new();
    for item in &outline.items {
        lists.entry(item.list).or_default().push(item);
    }

    let check = Check { outline, rows, search };
    let mut guesses = Vec::new();
    for list in lists.values() {
        for (position, item) in list.iter().enumerate() {
            for (own_index, &index) in item.own_leaves.iter().enumerate() {
                let quote = &outline.leaves[index];
                // Where the value has a quote for each place, none was left to choose.
                let is_guess = is_ambiguous(quote)
                    && places_taken[&quote.text.to_lowercase()].len() < quote.occurrences()
                    && !check.has_guide(item, own_index)
                    && !check.is_fixed_by_order(quote, list, position);
                if is_guess {
                    guesses.push(index);
                }
            }
        }
    }

    guesses.sort_unstable();
    guesses.into_iter().map(|index| warning(&outline.leaves[index])).collect()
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
