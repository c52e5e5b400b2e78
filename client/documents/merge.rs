//! Joins the lists of overlapping chunks, so that each item appears once and in the text's order.
//!
//! Neighbouring chunks overlap, so both may give the same row of the text. Two such items are
//! called twins here. Items are twins only if a quote of theirs stands in the same place and no
//! value of one contradicts the other's; a null contradicts nothing. In doubt both items are kept,
//! because a reader sees a repeated row and does not see a lost one.
//!
//! Each chunk is compared only with the items that reach into it, and those are looked up by value
//! or by place. So the cost stays near linear, however large the overlap is.

use std::collections::{HashMap, VecDeque};

use super::combine::{Combiner, Salvage, Tolerance};
use super::gaps::are_one_row;
use super::places::{
    ChunkItems, Item, MAX_CANDIDATES, PlaceIndex, Placed, PossibleTwin, Suspicion, place_items,
};
use super::value::{ItemValue, QuotesAlike};

/// Builds the caller's type from a value that neither chunk gave whole. `None` if it is not valid.
pub(super) type Build<I> = fn(&ItemValue) -> Option<I>;

/// Joins the items of `chunks`, which may come in any order.
pub(super) fn merge<I>(
    text: &str,
    mut chunks: Vec<ChunkItems<I>>,
    build: Build<I>,
) -> Vec<Placed<I>> {
    chunks.sort_by_key(|chunk| (chunk.range.start, chunk.range.end));

    let mut merger = Merger { text, build, settled: Vec::new(), open: Vec::new() };
    for chunk in chunks {
        merger.add_chunk(chunk);
    }

    let mut all = merger.settled;
    all.extend(merger.open);
    all.sort_by_key(|placed| placed.order);
    all
}

struct Merger<'a, I> {
    text: &'a str,
    build: Build<I>,
    /// The items that end before the current chunk.
    settled: Vec<Placed<I>>,
    /// The items that the current chunk, or a later one, may give again.
    open: Vec<Placed<I>>,
}

impl<I> Merger<'_, I> {
    fn add_chunk(&mut self, chunk: ChunkItems<I>) {
        let start = chunk.range.start;
        self.settled.extend(self.open.extract_if(.., |placed| !placed.reaches(start)));

        // An open item takes at most one twin from each chunk. The surest pairs are made first, so
        // that `York` is not taken for a part of a `New York` that has its own twin.
        let mut has_twin = vec![false; self.open.len()];
        let mut new = self.drop_exact_twins(place_items(chunk), &mut has_twin);
        for tolerance in [Tolerance::SameSpan, Tolerance::Misplaced] {
            new = self.combine_twins(new, tolerance, &mut has_twin);
        }
        new = self.combine_by_gaps(new, &mut has_twin);

        self.mark_repeats(&mut new, &has_twin);
        self.mark_disputes(&mut new, &has_twin);
        self.open.extend(new);
    }

    /// Drops each of `new` that an open item equals in every value and place, and gives the rest.
    fn drop_exact_twins(&mut self, new: Vec<Placed<I>>, has_twin: &mut [bool]) -> Vec<Placed<I>> {
        let mut by_identity: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, open) in self.open.iter().enumerate() {
            // Without a quote, an equal item may as well be another row with the same values.
            if !open.quotes.is_empty() {
                let identity = open.item.value.identity(QuotesAlike::ByPlace);
                by_identity.entry(identity).or_default().push_back(index);
            }
        }

        let mut rest = Vec::new();
        for later in new {
            let equals = by_identity.get_mut(&later.item.value.identity(QuotesAlike::ByPlace));
            match equals.and_then(VecDeque::pop_front) {
                Some(index) => {
                    has_twin[index] = true;
                    absorb(&mut self.open[index], later, Combined::Earlier);
                }
                None => rest.push(later),
            }
        }
        rest
    }

    /// Combines each of `new` with an open item that it agrees with, and gives the rest.
    fn combine_twins(
        &mut self,
        new: Vec<Placed<I>>,
        tolerance: Tolerance,
        has_twin: &mut [bool],
    ) -> Vec<Placed<I>> {
        let places = PlaceIndex::new(&self.open, has_twin);

        let mut rest = Vec::new();
        'items: for later in new {
            for candidate in places.candidates(&later) {
                if !has_twin[candidate.index]
                    && let Some(combined) = self.combined_at(&candidate, &later, tolerance)
                {
                    has_twin[candidate.index] = true;
                    absorb(&mut self.open[candidate.index], later, combined);
                    continue 'items;
                }
            }
            rest.push(later);
        }
        rest
    }

    /// Combines the invalid items that have no place with their twins, and gives the rest of `new`.
    fn combine_by_gaps(&mut self, new: Vec<Placed<I>>, has_twin: &mut [bool]) -> Vec<Placed<I>> {
        if !self.open.iter().chain(&new).any(Placed::is_invalid_without_place) {
            return new;
        }
        let mut single: Vec<usize> =
            (0..self.open.len()).filter(|&index| !has_twin[index]).collect();
        single.sort_by_key(|&index| self.open[index].order);
        let positions: Vec<usize> =
            single.iter().map(|&index| self.open[index].order.position).collect();

        let mut rest = Vec::new();
        'items: for later in new {
            let anchor = later.order.position;
            let nearest = positions.partition_point(|&position| position < anchor);
            let nearby = single.iter().skip(nearest.saturating_sub(MAX_CANDIDATES));

            for &index in nearby.take(2 * MAX_CANDIDATES) {
                let earlier = &self.open[index];
                if !has_twin[index]
                    && are_one_row(self.text, earlier, &later)
                    && let Some(combined) =
                        self.combined(earlier, &later, anchor, Tolerance::SameSpan)
                {
                    has_twin[index] = true;
                    absorb(&mut self.open[index], later, combined);
                    continue 'items;
                }
            }
            rest.push(later);
        }
        rest
    }

    /// The one item that `candidate` and `later` make, given the place that they share.
    fn combined_at(
        &self,
        candidate: &PossibleTwin,
        later: &Placed<I>,
        mut tolerance: Tolerance,
    ) -> Option<Combined<I>> {
        let earlier = &self.open[candidate.index];

        // A place that other items share does not show that these two are one. Nor does an invalid
        // part, which agrees with nearly anything.
        if candidate.is_shared {
            if earlier.item.value.has_invalid_part() || later.item.value.has_invalid_part() {
                return None;
            }
            if tolerance == Tolerance::Misplaced {
                tolerance = Tolerance::CutShort;
            }
        }
        self.combined(earlier, later, candidate.span.start, tolerance)
    }

    /// The one item that `earlier` and `later` make, if they agree and it is valid.
    fn combined(
        &self,
        earlier: &Placed<I>,
        later: &Placed<I>,
        anchor: usize,
        tolerance: Tolerance,
    ) -> Option<Combined<I>> {
        let mut combiner = Combiner {
            text: self.text,
            // `read_in` covers every chunk that gave the item, so it ends with the last of them.
            earlier_chunk_end: earlier.read_in.end,
            later_chunk_start: later.read_in.start,
            anchor,
            tolerance,
            salvage: Salvage::FillNulls,
        };
        let filled = combiner.combine(&earlier.item.value, &later.item.value)?;
        if let Some(combined) = self.item_with(filled, earlier, later) {
            return Some(combined);
        }

        // What was taken from an invalid part may be the reason why the item is not valid.
        combiner.salvage = Salvage::Nothing;
        let plain = combiner.combine(&earlier.item.value, &later.item.value)?;
        self.item_with(plain, earlier, later)
    }

    /// The item that has `value`: one of the twins, or else a new one if that is valid.
    fn item_with(
        &self,
        value: ItemValue,
        earlier: &Placed<I>,
        later: &Placed<I>,
    ) -> Option<Combined<I>> {
        if value == earlier.item.value {
            return Some(Combined::Earlier);
        }
        if value == later.item.value {
            return Some(Combined::Later);
        }
        let typed = (self.build)(&value)?;
        Some(Combined::New(Item { typed, value, warnings: Vec::new() }))
    }

    /// Marks the items that have a twin in all but their place, where that place may be wrong.
    ///
    /// With `Acme paid six` and `Acme wrote back`, nothing tells where the `Acme` of the amount 6
    /// stands, so two chunks may put it in two places. Only the later item is marked, since it is
    /// the one to delete.
    fn mark_repeats(&self, new: &mut [Placed<I>], has_twin: &[bool]) {
        // Of several open items with the same words, the last is nearest to the new chunk, and so
        // the likeliest to be repeated by it.
        let mut last_by_words = HashMap::new();
        for (index, open) in self.open.iter().enumerate() {
            if !has_twin[index] {
                last_by_words.insert(open.item.value.identity(QuotesAlike::ByWords), open);
            }
        }

        for later in new {
            let words = later.item.value.identity(QuotesAlike::ByWords);
            let Some(earlier) = last_by_words.get(&words) else {
                continue;
            };
            let are_sure = earlier.has_sure_place() && later.has_sure_place();
            // If one of them stands in the overlap, both chunks should have given it, and only one
            // did. If they stand on either side of the overlap, they are two equal rows.
            let one_was_missed =
                earlier.stands_in_chunks_of(later) || later.stands_in_chunks_of(earlier);
            if one_was_missed && !are_sure {
                later.suspicion = Some(Suspicion::Repeated);
            }
        }
    }

    /// Marks the items that stand in one place, and yet contradict each other. Both are marked,
    /// since either may be the wrong one.
    fn mark_disputes(&mut self, new: &mut [Placed<I>], has_twin: &[bool]) {
        let places = PlaceIndex::new(&self.open, has_twin);
        for later in new {
            let candidates = places.candidates(later);
            if let Some(rival) = candidates.iter().find(|candidate| !candidate.is_shared) {
                later.suspicion = Some(Suspicion::Disputed);
                self.open[rival.index].suspicion = Some(Suspicion::Disputed);
            }
        }
    }
}

/// Which item has every value that either twin has.
enum Combined<I> {
    Earlier,
    Later,
    New(Item<I>),
}

/// Makes `earlier` stand for itself and its twin `later`.
fn absorb<I>(earlier: &mut Placed<I>, mut later: Placed<I>, combined: Combined<I>) {
    let mut warnings = std::mem::take(&mut earlier.item.warnings);
    warnings.append(&mut later.item.warnings);

    earlier.read_in.end = earlier.read_in.end.max(later.read_in.end);
    match combined {
        Combined::Earlier => {}
        Combined::Later => {
            earlier.item = later.item;
            earlier.quotes = later.quotes;
            earlier.order = later.order;
        }
        Combined::New(item) => {
            earlier.item = item;
            if earlier.quotes.is_empty() {
                earlier.order = later.order;
            }
            // A place that both have is then listed twice, which does no harm to a lookup.
            earlier.quotes.extend(later.quotes);
        }
    }
    earlier.item.warnings = warnings;
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    const TEXT: &str = "Acme 5. Acme 6. Acme 7. New York";

    /// A payment whose payee is quoted at `start`.
    fn payment(start: usize, amount: Option<&str>) -> ItemValue {
        let amount = amount.map_or(ItemValue::Null, ItemValue::number);
        ItemValue::object([("payee", ItemValue::quoting(TEXT, start..start + 4)), ("sum", amount)])
    }

    fn chunk(range: Range<usize>, values: &[ItemValue]) -> ChunkItems<()> {
        let items = values.iter().map(|value| Item {
            typed: (),
            value: value.clone(),
            warnings: Vec::new(),
        });
        ChunkItems { range, items: items.collect() }
    }

    fn values(merged: &[Placed<()>]) -> Vec<ItemValue> {
        merged.iter().map(|placed| placed.item.value.clone()).collect()
    }

    fn suspicions(merged: &[Placed<()>]) -> Vec<Option<Suspicion>> {
        merged.iter().map(|placed| placed.suspicion).collect()
    }

    #[test]
    fn an_item_that_three_chunks_give_is_kept_once_whatever_their_order() {
        let all = [payment(0, Some("5")), payment(8, Some("6")), payment(16, Some("7"))];
        let chunks =
            vec![chunk(8..24, &all[1..]), chunk(0..16, &all[..2]), chunk(8..16, &all[1..2])];
        let merged = merge(TEXT, chunks, |_| Some(()));
        assert_eq!(values(&merged), all);
        assert_eq!(suspicions(&merged), [None; 3]);
    }

    #[test]
    fn items_in_one_place_that_differ_are_both_kept_and_marked() {
        let both = [payment(8, Some("6")), payment(8, Some("7"))];
        let merged =
            merge(TEXT, vec![chunk(0..16, &both[..1]), chunk(8..24, &both[1..])], |_| None);
        assert_eq!(values(&merged), both);
        assert_eq!(suspicions(&merged), [Some(Suspicion::Disputed); 2]);
    }

    #[test]
    fn equal_items_in_two_places_are_marked_only_if_one_is_in_the_overlap() {
        let merged = |second_start| {
            let first = chunk(0..16, &[payment(0, Some("6"))]);
            merge(TEXT, vec![first, chunk(8..24, &[payment(second_start, Some("6"))])], |_| None)
        };
        assert_eq!(suspicions(&merged(8)), [None, Some(Suspicion::Repeated)]);
        assert_eq!(suspicions(&merged(16)), [None, None]);
    }

    #[test]
    fn the_fuller_twin_is_kept() {
        let whole = [payment(8, Some("6"))];
        let chunks = vec![chunk(0..13, &[payment(8, None)]), chunk(8..24, &whole)];
        assert_eq!(values(&merge(TEXT, chunks, |_| None)), whole);
    }

    #[test]
    fn halves_that_make_no_valid_item_are_both_kept() {
        let payee = ItemValue::quoting(TEXT, 8..12);
        let half =
            |key| ItemValue::object([("payee", payee.clone()), (key, ItemValue::Bool(true))]);
        let chunks = || vec![chunk(0..16, &[half("paid")]), chunk(8..24, &[half("unpaid")])];
        assert_eq!(merge(TEXT, chunks(), |_| Some(())).len(), 1);
        assert_eq!(merge(TEXT, chunks(), |_| None).len(), 2);
    }

    #[test]
    fn a_mention_inside_another_is_not_taken_for_a_part_of_it() {
        let both = [ItemValue::quoting(TEXT, 24..32), ItemValue::quoting(TEXT, 28..32)];
        let reversed = [both[1].clone(), both[0].clone()];
        let chunks = vec![chunk(0..32, &both[..1]), chunk(16..32, &reversed)];
        assert_eq!(values(&merge(TEXT, chunks, |_| None)), both);
    }

    #[test]
    fn equal_items_without_quotes_are_kept_and_marked_only_if_their_chunks_overlap() {
        let six = [ItemValue::number("6")];
        let chunks = vec![chunk(0..16, &six), chunk(8..24, &six), chunk(24..32, &six)];
        let merged = merge(TEXT, chunks, |_| None);
        assert_eq!(suspicions(&merged), [None, Some(Suspicion::Repeated), None]);
    }
}
