//! Holds the items with the rows that gave them, and takes in those of a second look.
//!
//! A look may give an item that the list has already. Either two rows have the same values, or the
//! first item was located in the wrong row. To tell which, the new item takes the old one's place,
//! and the old one's row is asked about in the next round. Only if that gives the item too are
//! there two.

use std::collections::HashMap;
use std::sync::Arc;

use deepseek_typed_runtime::Path;

use super::locate::Location;
use crate::documents::places::{Item, Placed};
use crate::documents::rows::Outline;
use crate::documents::value::{ItemValue, QuotesAlike};

/// The rows that one look asked about, in order.
pub(super) type Look = Arc<[usize]>;

pub(super) struct Ledger<'a, I> {
    outline: &'a Outline<'a>,
    /// The items of the chunks, in their order.
    first: Vec<Entry<I>>,
    /// The items of the looks, each with its row.
    found: Vec<(usize, Item<I>)>,
    /// The last look that gave each item whose numbers do not show its row, by the item's words.
    unsure: HashMap<String, Look>,
    /// How many items each block gave.
    counts: Vec<usize>,
    /// It is made when a look first needs it.
    equals: Option<Equals>,
}

/// Which items of the chunks have the same words.
struct Equals {
    indices_by_words: HashMap<String, Vec<usize>>,
    /// Whether some chunk gave two equal items.
    has_repeats: bool,
}

struct Entry<I> {
    placed: Placed<I>,
    location: Option<Location>,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Trusted,
    /// A look gave an equal item, so it may be from another row than it seemed.
    Doubted,
    /// The equal item of a look has taken its place.
    Replaced,
}

impl<'a, I> Ledger<'a, I> {
    pub(super) fn new(outline: &'a Outline<'a>) -> Self {
        let counts = vec![0; outline.blocks.len()];
        Self {
            outline,
            first: Vec::new(),
            found: Vec::new(),
            unsure: HashMap::new(),
            counts,
            equals: None,
        }
    }

    pub(super) fn has_item_from(&self, block: usize) -> bool {
        self.counts[block] > 0
    }

    /// Adds the next item of the chunks.
    pub(super) fn add_first(&mut self, placed: Placed<I>, location: Option<Location>) {
        for &block in location.iter().flat_map(|location| &location.blocks) {
            self.counts[block] += 1;
        }
        self.first.push(Entry { placed, location, standing: Standing::Trusted });
    }

    /// An item whose values were all reworded, or are all wrong, still stands between its
    /// neighbours. If no more rows are free there than there are such items, those rows gave them.
    pub(super) fn give_rows_to_unlocated_items(&mut self) {
        let block_of = |entry: &Entry<I>| entry.location.as_ref().map(|location| location.block);
        let is_one_series = |one: &Entry<I>, next: &Entry<I>| {
            one.location.is_none()
                && next.location.is_none()
                && one.placed.read_in == next.placed.read_in
        };

        let mut start = 0;
        for series in self.first.chunk_by(is_one_series) {
            let before = self.first[..start].last().and_then(block_of);
            start += series.len();
            let after = self.first.get(start).and_then(block_of);
            if series[0].location.is_some() {
                continue;
            }

            let chunk = self.outline.blocks_in(&series[0].placed.read_in);
            let gap =
                before.unwrap_or(0).max(chunk.start)..after.unwrap_or(usize::MAX).min(chunk.end);
            let is_free =
                |block: &usize| self.outline.blocks[*block].is_row() && self.counts[*block] == 0;
            let free: Vec<usize> = gap.filter(is_free).take(series.len() + 1).collect();
            if free.len() <= series.len() {
                for block in free {
                    self.counts[block] += 1;
                }
            }
        }
    }

    /// Adds an item of a look, unless it only repeats one. Says whether it was added.
    pub(super) fn add_found(&mut self, mut item: Item<I>, location: Location, look: &Look) -> bool {
        let words = item.value.identity(QuotesAlike::ByWords);
        // Its true row may have stayed open after an earlier look, and would give it every time.
        if self.unsure.get(&words).is_some_and(|earlier| repeats_a_row(earlier, look)) {
            return false;
        }

        let equals = self.equals.get_or_insert_with(|| Equals::among(&self.first));
        if let Some(twins) = equals.indices_by_words.get(&words) {
            let twins = nearest(twins, &self.first, self.outline.blocks[location.block].span.start);
            if self.is_mere_repeat(&item.value, &location, &twins) {
                return false;
            }
            if let Some(replaced) = self.doubt(&twins, location.block) {
                self.first[replaced].standing = Standing::Replaced;
                item.warnings.append(&mut self.first[replaced].placed.item.warnings);
            }
        }

        for &block in &location.blocks {
            self.counts[block] += 1;
        }
        if location.lacks_number {
            self.unsure.insert(words, Arc::clone(look));
        }
        self.found.push((location.block, item));
        true
    }

    /// Whether an item that equals the `twins` is surely no further row.
    fn is_mere_repeat(&self, value: &ItemValue, location: &Location, twins: &[usize]) -> bool {
        let mut located = twins.iter().filter_map(|&twin| self.first[twin].location.as_ref());
        let Some(twin) = located.next_back() else { return false };
        if location.score < twin.score {
            return true;
        }

        // A list of the payees names each once, however many rows it has.
        let has_repeats = self.equals.as_ref().is_some_and(|equals| equals.has_repeats);
        !may_have_number(value)
            && !self.outline.are_copies(twin.block, location.block)
            && !has_repeats
    }

    /// Frees the rows of the `twins` that may have come from `row`, and gives one of those twins.
    fn doubt(&mut self, twins: &[usize], row: usize) -> Option<usize> {
        let span = &self.outline.blocks[row].span;
        let mut doubted = None;
        for &index in twins {
            let entry = &mut self.first[index];
            let blocks = entry.location.as_ref().map_or(&[][..], |location| &location.blocks);
            // It makes no difference which of two copies of a row gave the item.
            let is_copy = blocks.first().is_some_and(|own| self.outline.are_copies(*own, row));
            let saw_row = entry.placed.read_in.contains(&span.start);
            if is_copy || !saw_row || entry.standing == Standing::Replaced {
                continue;
            }

            if entry.standing == Standing::Trusted {
                entry.standing = Standing::Doubted;
                for &block in blocks {
                    self.counts[block] -= 1;
                }
            }
            doubted.get_or_insert(index);
        }
        doubted
    }

    /// Gives the items that nothing has replaced their rows back.
    pub(super) fn end_doubts(&mut self) {
        for entry in self.first.iter().filter(|entry| entry.standing == Standing::Doubted) {
            for &block in entry.location.iter().flat_map(|location| &location.blocks) {
                self.counts[block] += 1;
            }
        }
    }

    /// All items. Each that a look found stands before the first item of a later row.
    pub(super) fn into_items(mut self) -> Vec<Placed<I>> {
        self.found.sort_by_key(|(row, _)| *row);
        let mut found = self.found.into_iter().peekable();
        let place = |(row, item): (usize, Item<I>)| {
            Placed::alone(item, self.outline.blocks[row].span.clone())
        };

        let mut items = Vec::new();
        for entry in self.first {
            let own = match &entry.location {
                Some(location) => location.block,
                None => self.outline.blocks_in(&entry.placed.read_in).start,
            };
            while let Some(earlier) = found.next_if(|(row, _)| *row < own) {
                items.push(place(earlier));
            }
            if entry.standing != Standing::Replaced {
                items.push(entry.placed);
            }
        }
        items.extend(found.map(place));
        items
    }
}

impl Equals {
    fn among<I>(entries: &[Entry<I>]) -> Self {
        let mut equals = Self { indices_by_words: HashMap::new(), has_repeats: false };
        for (index, Entry { placed, .. }) in entries.iter().enumerate() {
            let words = placed.item.value.identity(QuotesAlike::ByWords);
            let indices = equals.indices_by_words.entry(words).or_default();
            let last = indices.last().map(|last| &entries[*last].placed);
            equals.has_repeats |= last.is_some_and(|last| last.read_in == placed.read_in);
            indices.push(index);
        }
        equals
    }
}

/// The `twins` whose chunks have the byte `at`, or else the nearest one.
fn nearest<I>(twins: &[usize], entries: &[Entry<I>], at: usize) -> Vec<usize> {
    let chunk_of = |twin: &usize| &entries[*twin].placed.read_in;
    let first = twins.partition_point(|twin| chunk_of(twin).end <= at).min(twins.len() - 1);
    let others = twins[first + 1..].iter().take_while(|twin| chunk_of(twin).start <= at);
    [&twins[first]].into_iter().chain(others).copied().collect()
}

/// Whether `look` is another than `earlier`, and asks about one of its rows again.
fn repeats_a_row(earlier: &Look, look: &Look) -> bool {
    !Arc::ptr_eq(earlier, look) && look.iter().any(|row| earlier.binary_search(row).is_ok())
}

/// An invalid part may be a number that could not be read.
fn may_have_number(value: &ItemValue) -> bool {
    let mut found = false;
    value.visit(&Path::default(), &mut |_, part| {
        found |= matches!(part, ItemValue::Number(_) | ItemValue::Invalid(_));
    });
    found
}
