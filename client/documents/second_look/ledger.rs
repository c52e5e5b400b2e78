//! Holds the items with the rows that gave them, and takes in those of a second look.
//!
//! A look may give an item that the list has already. Either two rows have the same values, or the
//! first item was located in the wrong row. To tell which, the new item takes the old one's place,
//! and the old one's row is asked about in the next round. Only if that gives the item too are
//! there two.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use deepseek_typed_runtime::Path;

use super::locate::Location;
use crate::documents::places::{Item, Placed};
use crate::documents::rows::Outline;
use crate::documents::value::{ItemValue, QuotesAlike, contains};

/// The rows that one look asked about, in order.
pub(super) type Look = Arc<[usize]>;

pub(super) struct Ledger<'a, I> {
    outline: &'a Outline<'a>,
    /// The items of the chunks, in their order.
    first: Vec<Entry<I>>,
    /// The indices of those that each block gave.
    first_by_row: HashMap<usize, Vec<usize>>,
    /// The words of each item of a look, after its row.
    found_words: HashSet<(usize, String)>,
    /// The items of the looks of earlier rounds, and of this one.
    found: Vec<Find<I>>,
    new: Vec<Find<I>>,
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

struct Find<I> {
    item: Item<I>,
    location: Location,
    /// The index of the chunks' equal item whose place it has taken.
    replaces: Option<usize>,
}

/// The items whose rows are known, each list in the text's order.
pub(super) struct Holdings<'a> {
    /// Those that stood before this round.
    pub listed: Vec<Traced<'a>>,
    /// Those by which this round makes the list longer.
    pub new: Vec<Traced<'a>>,
}

/// An item, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Traced<'a> {
    pub value: &'a ItemValue,
    location: &'a Location,
    /// What the chunks that gave it cover. `None` if a look gave it.
    read_in: Option<&'a Range<usize>>,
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
            first_by_row: HashMap::new(),
            found_words: HashSet::new(),
            found: Vec::new(),
            new: Vec::new(),
            unsure: HashMap::new(),
            counts,
            equals: None,
        }
    }

    /// How many items `block` gave.
    pub(super) fn count_from(&self, block: usize) -> usize {
        self.counts[block]
    }

    /// The last of the `blocks` of `chunk` that gave an item in that chunk's own reply.
    pub(super) fn last_row_read_in(
        &self,
        chunk: &Range<usize>,
        blocks: &Range<usize>,
    ) -> Option<usize> {
        let is_own = |index: &usize| contains(&self.first[*index].placed.read_in, chunk);
        blocks
            .clone()
            .rfind(|block| self.first_by_row.get(block).is_some_and(|it| it.iter().any(is_own)))
    }

    /// Adds the next item of the chunks.
    pub(super) fn add_first(&mut self, placed: Placed<I>, location: Option<Location>) {
        for &block in location.iter().flat_map(|location| &location.blocks) {
            self.counts[block] += 1;
        }
        if let Some(location) = &location {
            self.first_by_row.entry(location.block).or_default().push(self.first.len());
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

    /// Adds an item of a look, unless it only repeats one.
    pub(super) fn add_found(&mut self, item: Item<I>, location: Location, look: &Look) {
        let words = item.value.identity(QuotesAlike::ByWords);
        if self.has_from(location.block, &words) {
            return;
        }
        // Its true row may have stayed open after an earlier look, and would give it every time.
        if self.unsure.get(&words).is_some_and(|earlier| repeats_a_row(earlier, look)) {
            return;
        }

        let mut replaces = None;
        let equals = self.equals.get_or_insert_with(|| Equals::among(&self.first));
        if let Some(twins) = equals.indices_by_words.get(&words) {
            let twins = nearest(twins, &self.first, self.outline.blocks[location.block].span.start);
            if self.is_mere_repeat(&item.value, &location, &twins) {
                return;
            }
            replaces = self.doubt(&twins, location.block);
            if let Some(replaced) = replaces {
                self.first[replaced].standing = Standing::Replaced;
            }
        }

        for &block in &location.blocks {
            self.counts[block] += 1;
        }
        self.found_words.insert((location.block, words.clone()));
        if location.lacks_number {
            self.unsure.insert(words, Arc::clone(look));
        }
        self.new.push(Find { item, location, replaces });
    }

    /// Whether `row` has already given an item of these `words`. A row is shown again if it seems cut
    /// short, or is the caption of the rows below it.
    fn has_from(&self, row: usize, words: &str) -> bool {
        let mut entries =
            self.first_by_row.get(&row).into_iter().flatten().map(|it| &self.first[*it]);
        let is_it = |entry: &Entry<I>| {
            entry.standing == Standing::Trusted
                && entry.placed.item.value.identity(QuotesAlike::ByWords) == words
        };
        self.counts[row] > 0
            && (self.found_words.contains(&(row, words.to_owned())) || entries.any(is_it))
    }

    pub(super) fn holdings(&self) -> Holdings<'_> {
        let mut listed = Vec::new();
        for entry in self.first.iter().filter(|entry| entry.standing != Standing::Replaced) {
            let Some(location) = &entry.location else { continue };
            let Placed { item, read_in, .. } = &entry.placed;
            listed.push(Traced { value: &item.value, location, read_in: Some(read_in) });
        }
        listed.extend(self.found.iter().map(Find::traced));

        let mut new = Vec::new();
        for find in &self.new {
            let list = if find.replaces.is_some() { &mut listed } else { &mut new };
            list.push(find.traced());
        }
        listed.sort_by_key(Traced::row);
        new.sort_by_key(Traced::row);
        Holdings { listed, new }
    }

    /// Takes back the items that this round has added for some rows.
    pub(super) fn withdraw_new(&mut self, is_withdrawn: impl Fn(usize) -> bool) {
        self.withdraw(|find| find.replaces.is_none() && is_withdrawn(find.location.block));
    }

    /// Gives every item of the chunks its own place back.
    pub(super) fn withdraw_replacements(&mut self) {
        self.withdraw(|find| find.replaces.is_some());
        for find in self.found.extract_if(.., |find| find.replaces.is_some()) {
            uncount(&mut self.counts, &find.location);
        }
        for entry in self.first.iter_mut().filter(|entry| entry.standing == Standing::Replaced) {
            entry.standing = Standing::Doubted;
        }
        self.trust_doubted();
    }

    fn withdraw(&mut self, is_withdrawn: impl Fn(&Find<I>) -> bool) {
        for find in self.new.extract_if(.., |find| is_withdrawn(find)) {
            uncount(&mut self.counts, &find.location);
        }
    }

    /// Keeps what is left of this round's items, and gives their rows.
    pub(super) fn end_round(&mut self) -> HashSet<usize> {
        let rows = self.new.iter().map(|find| find.location.block).collect();
        self.found.append(&mut self.new);
        rows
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
    pub(super) fn trust_doubted(&mut self) {
        for entry in self.first.iter_mut().filter(|entry| entry.standing == Standing::Doubted) {
            entry.standing = Standing::Trusted;
            for &block in entry.location.iter().flat_map(|location| &location.blocks) {
                self.counts[block] += 1;
            }
        }
    }

    /// All items. Each that a look found stands before the first item of a later row.
    pub(super) fn into_items(mut self) -> Vec<Placed<I>> {
        for find in &mut self.found {
            if let Some(replaced) = find.replaces {
                find.item.warnings.append(&mut self.first[replaced].placed.item.warnings);
            }
        }
        self.found.sort_by_key(|find| find.location.block);
        let mut found = self.found.into_iter().peekable();
        let place = |find: Find<I>| {
            Placed::alone(find.item, self.outline.blocks[find.location.block].span.clone())
        };

        let mut items = Vec::new();
        for entry in self.first {
            let own = match &entry.location {
                Some(location) => location.block,
                None => self.outline.blocks_in(&entry.placed.read_in).start,
            };
            while let Some(earlier) = found.next_if(|find| find.location.block < own) {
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

impl<I> Find<I> {
    fn traced(&self) -> Traced<'_> {
        Traced { value: &self.item.value, location: &self.location, read_in: None }
    }
}

impl Traced<'_> {
    /// The block that has the most of it.
    pub(super) fn row(&self) -> usize {
        self.location.block
    }

    /// Whether only chunks other than `chunk` gave it, as one may that overlaps it.
    pub(super) fn is_foreign_to(&self, chunk: &Range<usize>) -> bool {
        self.read_in.is_some_and(|read_in| !contains(read_in, chunk))
    }

    /// That block, and the other rows that gave a part of it.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        let mut rows = [&[self.row()], &self.location.rows[..]].concat();
        rows.sort_unstable();
        rows.dedup();
        rows.into_iter()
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

fn uncount(counts: &mut [usize], location: &Location) {
    for &block in &location.blocks {
        counts[block] -= 1;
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
