//! Works out where the items of a chunk stand, and finds the items that stand in one place.
//!
//! A chunk's items go in, and come out as [`Placed`] items. Merging pairs and sorts them by that.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use deepseek_typed_quotes::overlap;
use deepseek_typed_runtime::{Path, Problem};

use super::value::{FieldSpan, ItemValue, contains};

/// How many quotes are tried as the twin of one quote. Only a quote that many items share has more.
pub(super) const MAX_CANDIDATES: usize = 16;

/// An item both as the caller's type and as data.
pub(super) struct Item<I> {
    pub typed: I,
    pub value: ItemValue,
    /// What corrections removed from it, with the paths of its own chunk.
    pub warnings: Vec<Problem>,
}

/// What one chunk gave.
pub(super) struct ChunkItems<I> {
    pub range: Range<usize>,
    pub items: Vec<Item<I>>,
}

/// Why an item that was kept may be a repeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Suspicion {
    /// Another chunk gave an item in the same place, with other values.
    Disputed,
    /// An overlapping chunk gave an equal item, and no quote shows whether they are one.
    Repeated,
}

/// An item, and what is known about its place.
pub(super) struct Placed<I> {
    pub item: Item<I>,
    /// Its quotes, the most telling first.
    pub quotes: Vec<PlacedQuote>,
    pub order: Order,
    /// The part of the text that the chunks which gave it cover.
    pub read_in: Range<usize>,
    /// From the quoted item before it in its chunk to the one after it, or to the chunk's edges.
    pub gap: Range<usize>,
    pub suspicion: Option<Suspicion>,
}

pub(super) struct PlacedQuote {
    at: FieldSpan,
    /// Whether other items of the chunk quote the same place, as they might a heading.
    is_shared: bool,
}

/// Sorts items by their place, and those of one place as the model gave them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order {
    /// Where its most telling quote starts. Without one, where the item before it stands.
    pub position: usize,
    side: Side,
    chunk_start: usize,
    index_in_chunk: usize,
}

/// How an item stands to its position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    /// It has no quote, and comes before every quoted item of the chunk that starts there.
    Before,
    At,
    /// It has no quote, and follows the item that is quoted there.
    After,
}

impl<I> Placed<I> {
    /// An item that was read from `row`, and is to be merged with no other.
    pub(super) fn alone(item: Item<I>, row: Range<usize>) -> Self {
        let order = Order {
            position: row.start,
            side: Side::At,
            chunk_start: row.start,
            index_in_chunk: 0,
        };
        Self { item, quotes: Vec::new(), order, read_in: row.clone(), gap: row, suspicion: None }
    }

    /// Whether it has an invalid part, and no quote of it was found.
    pub(super) fn is_invalid_without_place(&self) -> bool {
        self.quotes.is_empty() && self.item.value.has_invalid_part()
    }

    /// Whether a chunk that starts at `start` could give this item too.
    pub(super) fn reaches(&self, start: usize) -> bool {
        if self.has_sure_place() {
            return self.quotes.iter().any(|quote| quote.at.span.end > start);
        }
        self.read_in.end > start
    }

    /// Whether its chunk had only one place for some quote of it.
    pub(super) fn has_sure_place(&self) -> bool {
        self.quotes.iter().any(|quote| quote.at.occurrences == 1)
    }

    /// Whether it was placed wholly in a part of the text that the chunks of `other` had too. An item
    /// without a quote may stand anywhere.
    pub(super) fn stands_in_chunks_of(&self, other: &Self) -> bool {
        self.quotes.first().is_none_or(|telling| contains(&other.read_in, &telling.at.span))
    }
}

pub(super) fn place_items<I>(chunk: ChunkItems<I>) -> Vec<Placed<I>> {
    let spans: Vec<Vec<FieldSpan>> = chunk.items.iter().map(|item| item.value.spans()).collect();
    let mut uses: HashMap<(Path, Range<usize>), usize> = HashMap::new();
    for at in spans.iter().flatten() {
        *uses.entry((at.field.clone(), at.span.clone())).or_default() += 1;
    }

    let mut placed = Vec::new();
    let mut position = chunk.range.start;
    let mut side = Side::Before;
    for (item, spans) in chunk.items.into_iter().zip(spans) {
        let mut quotes = Vec::new();
        for at in spans {
            let is_shared = uses[&(at.field.clone(), at.span.clone())] > 1;
            quotes.push(PlacedQuote { at, is_shared });
        }
        // The rarer its words are in the chunk, the surer it is that a quote is in the right place.
        quotes.sort_by_key(|quote| (quote.is_shared, quote.at.occurrences));
        let gap = position..chunk.range.end;
        if let Some(telling) = quotes.first() {
            position = telling.at.span.start;
            side = Side::At;
        } else if side == Side::At {
            side = Side::After;
        }

        let order =
            Order { position, side, chunk_start: chunk.range.start, index_in_chunk: placed.len() };
        let read_in = chunk.range.clone();
        placed.push(Placed { item, quotes, order, read_in, gap, suspicion: None });
    }
    end_gaps(&mut placed, chunk.range.end);
    placed
}

/// Ends the gap of each item at the next item that has a quote.
fn end_gaps<I>(placed: &mut [Placed<I>], chunk_end: usize) {
    let mut next_position = chunk_end;
    for item in placed.iter_mut().rev() {
        item.gap.end = next_position;
        if item.order.side == Side::At {
            next_position = item.order.position;
        }
    }
}

/// An open item with a quote where a new item has one, in the same field.
#[derive(Clone)]
pub(super) struct PossibleTwin {
    /// Its index among the open items.
    pub index: usize,
    pub span: Range<usize>,
    /// Whether other items quote that place too.
    pub is_shared: bool,
}

/// The quotes of the open items that have no twin yet. Those of each field are in the text's order.
pub(super) struct PlaceIndex {
    by_field: HashMap<Path, Vec<PossibleTwin>>,
}

impl PlaceIndex {
    pub(super) fn new<I>(open: &[Placed<I>], has_twin: &[bool]) -> Self {
        let mut by_field: HashMap<Path, Vec<PossibleTwin>> = HashMap::new();
        for (index, placed) in open.iter().enumerate() {
            if has_twin[index] {
                continue;
            }
            for PlacedQuote { at, is_shared } in &placed.quotes {
                let candidate =
                    PossibleTwin { index, span: at.span.clone(), is_shared: *is_shared };
                by_field.entry(at.field.clone()).or_default().push(candidate);
            }
        }

        for candidates in by_field.values_mut() {
            candidates.sort_by_key(|candidate| candidate.span.start);
        }
        Self { by_field }
    }

    /// The open items that share a place with `later`, those at its most telling quote first.
    pub(super) fn candidates<I>(&self, later: &Placed<I>) -> Vec<PossibleTwin> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        for quote in &later.quotes {
            let Some(in_field) = self.by_field.get(&quote.at.field) else { continue };
            let begun = in_field.partition_point(|other| other.span.start < quote.at.span.end);

            for other in &in_field[begun.saturating_sub(MAX_CANDIDATES)..begun] {
                if overlap(&other.span, &quote.at.span) && seen.insert(other.index) {
                    let is_shared = other.is_shared || quote.is_shared;
                    found.push(PossibleTwin { is_shared, ..other.clone() });
                }
            }
        }
        found
    }
}
