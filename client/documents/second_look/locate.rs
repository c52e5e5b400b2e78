//! Finds the block that an item was read from, by its quotes and its plain values.
//!
//! It is the block that has the most of the item's values, in itself or in its header and section.
//! Of several such blocks, it is the next one that has given no item yet.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::keys::{Key, Keys};
use crate::documents::rows::{Outline, with_tabs};
use crate::documents::value::ItemValue;

/// The score of a value that a block has whole.
const WHOLE: usize = 100;

/// How many of an item's rarest words are looked up, and how many blocks are tried for each. These
/// keep the cost linear in a text whose rows are all alike.
const MAX_LOOKUPS: usize = 4;
const MAX_BLOCKS_AHEAD: usize = 16;
const MAX_BLOCKS_BEHIND: usize = 4;

/// How far from its best block an item's other values are looked for.
const MAX_NEIGHBOURS: usize = 12;

/// Where an item stands.
pub(super) struct Location {
    /// The block that has the most of it.
    pub block: usize,
    /// Every block that gave a part of it.
    pub blocks: Vec<usize>,
    /// The rows among those that are in the table of `block`.
    pub rows: Vec<usize>,
    /// How much of it `block` and its context have.
    pub score: usize,
    /// Whether so much of it is there that blocks of this form may be expected to give items.
    pub is_convincing: bool,
    /// Whether it has a number that its blocks lack, such as one that the model worked out.
    pub lacks_number: bool,
}

/// Locates items, one after the other, among some blocks of a text.
pub(super) struct Locator<'a> {
    outline: &'a Outline<'a>,
    contents: HashMap<usize, Content>,
    /// The blocks that have each key, in order.
    blocks_by_key: HashMap<Key, Vec<usize>>,
    /// The blocks that have given an item.
    taken: HashSet<usize>,
    /// The block of the last item, and the cell that held each of its values.
    last_block: usize,
    last_columns: Vec<Option<usize>>,
}

/// What one block says.
#[derive(Default)]
struct Content {
    /// In ascending order.
    keys: Vec<Key>,
    /// The whole of each cell.
    cells: Vec<Key>,
}

/// The values of an item, or of one element of a list in it.
#[derive(Default)]
struct Evidence<'v> {
    /// A null has an empty place here, so that each field keeps its index.
    values: Vec<Keys>,
    numbers: Vec<Number<'v>>,
    quotes: Vec<Range<usize>>,
    /// The quotes whose words stand nowhere else in their chunk.
    sure_quotes: Vec<Range<usize>>,
    /// The elements of its lists, each of which may have a row of its own.
    elements: Vec<&'v ItemValue>,
}

/// One of the values that is a number.
struct Number<'v> {
    index: usize,
    digits: &'v str,
}

/// How well a block fits an item. The fields are in the order of their weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    score: usize,
    has_quote: bool,
    own_score: usize,
    is_free: bool,
    /// The values that fill a cell, counted twice if the last item had them in the same column.
    cells: usize,
    is_ahead: bool,
    distance: Reverse<usize>,
}

impl<'a> Locator<'a> {
    /// `blocks` are in ascending order.
    pub(super) fn new(outline: &'a Outline<'a>, blocks: impl Iterator<Item = usize>) -> Self {
        let mut contents = HashMap::new();
        let mut blocks_by_key: HashMap<Key, Vec<usize>> = HashMap::new();
        for block in blocks {
            let content = Content::of(outline, block);
            for key in &content.keys {
                blocks_by_key.entry(*key).or_default().push(block);
            }
            contents.insert(block, content);
        }
        let taken = HashSet::new();
        Self { outline, contents, blocks_by_key, taken, last_block: 0, last_columns: Vec::new() }
    }

    /// Where `item` stands among the blocks `within`. `None` if none has a value of it.
    pub(super) fn locate(&mut self, item: &ItemValue, within: &Range<usize>) -> Option<Location> {
        let mut evidence = Evidence::of(item);
        self.unscale_numbers(&mut evidence, within);
        let mut location = self.locate_values(&evidence, within);

        for element in &evidence.elements {
            let is_in_own_row = location.as_ref().is_some_and(|location| {
                let values = Evidence::of(element).values;
                values.iter().all(|value| self.contents[&location.block].has(value))
            });
            if is_in_own_row {
                continue;
            }
            match (&mut location, self.locate(element, within)) {
                // An item that is a list of rows stands at the first of them.
                (Some(outer), Some(inner)) => {
                    outer.blocks.extend(inner.blocks);
                    outer.rows.extend(inner.rows);
                    outer.is_convincing |= inner.is_convincing;
                    if !self.outline.blocks[outer.block].is_row() {
                        outer.block = inner.block;
                    }
                }
                (None, inner) => location = inner,
                (Some(_), None) => {}
            }
        }
        location
    }

    /// Where `item` stands among all of its blocks.
    pub(super) fn locate_anywhere(&mut self, item: &ItemValue) -> Option<Location> {
        self.locate(item, &(0..self.outline.blocks.len()))
    }

    /// Takes the zeros off a number that the text has only in thousands, millions or the like.
    fn unscale_numbers(&self, evidence: &mut Evidence, within: &Range<usize>) {
        let is_in_text = |keys: &Keys| self.blocks_with(&keys.words[0], within).is_some();
        for Number { index, digits } in &evidence.numbers {
            let value = &mut evidence.values[*index];
            if !value.words.is_empty()
                && !is_in_text(value)
                && let Some(unscaled) = Keys::unscaled(digits).find(is_in_text)
            {
                *value = unscaled;
            }
        }
    }

    /// The blocks `within` that have `key`, if any has.
    fn blocks_with(&self, key: &Key, within: &Range<usize>) -> Option<&[usize]> {
        let all = self.blocks_by_key.get(key)?;
        let first = all.partition_point(|block| *block < within.start);
        let blocks = &all[first..all.partition_point(|block| *block < within.end)];
        (!blocks.is_empty()).then_some(blocks)
    }

    fn locate_values(&mut self, evidence: &Evidence, within: &Range<usize>) -> Option<Location> {
        self.last_block = self.last_block.clamp(within.start, within.end);
        let fits = self.candidates(evidence, within).into_iter();
        let (fit, block) = fits.map(|block| (self.fit(evidence, block), block)).max()?;
        if fit.own_score == 0 && !fit.has_quote {
            return None;
        }

        let mut blocks = vec![block];
        blocks.extend(self.neighbours_with_other_values(evidence, block));
        let mut rows = blocks.clone();
        let table = self.outline.table_of(block);
        rows.retain(|&row| table.is_some() && self.outline.table_of(row) == table);
        blocks.extend(self.captions_with_other_values(evidence, block));
        for quote in &evidence.sure_quotes {
            blocks.extend(self.outline.blocks_in(quote));
        }

        let content = &self.contents[&block];
        self.last_columns = evidence.values.iter().map(|value| content.column_of(value)).collect();
        self.last_block = block;
        self.taken.insert(block);

        let given = evidence.values.iter().filter(|value| !value.words.is_empty()).count();
        let is_convincing = fit.has_quote || 3 * fit.score >= WHOLE * given;
        let mut known = self.context_of(block);
        known.extend(blocks.iter().filter_map(|block| self.contents.get(block)));
        let mut numbers = evidence.numbers.iter().map(|number| &evidence.values[number.index]);
        let lacks_number = numbers.any(|number| !known.iter().any(|content| content.has(number)));
        Some(Location { block, blocks, rows, score: fit.score, is_convincing, lacks_number })
    }

    /// The blocks with a quote of the item, and those near the last item with a rare word of it.
    fn candidates(&self, evidence: &Evidence, within: &Range<usize>) -> Vec<usize> {
        let blocks_with = |key: &Key| self.blocks_with(key, within);
        let rarest_of = |value: &Keys| {
            value.words.iter().filter_map(blocks_with).min_by_key(|blocks| blocks.len())
        };
        let mut lookups: Vec<&[usize]> = evidence.values.iter().filter_map(rarest_of).collect();
        // The rarest words may all be those of a section's name, so one common word is tried too.
        lookups.sort_by_key(|blocks| blocks.len());
        if lookups.len() > MAX_LOOKUPS {
            lookups.drain(MAX_LOOKUPS - 1..lookups.len() - 1);
        }

        let mut candidates = Vec::new();
        for blocks in lookups {
            let next = blocks.partition_point(|block| *block < self.last_block);
            let nearby = blocks[next.saturating_sub(MAX_BLOCKS_BEHIND)..].iter();
            candidates.extend(nearby.take(MAX_BLOCKS_BEHIND + MAX_BLOCKS_AHEAD));
        }
        for quote in &evidence.quotes {
            candidates.extend(self.outline.blocks_in(quote).next());
        }
        candidates.retain(|block| self.contents.contains_key(block));
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    fn fit(&self, evidence: &Evidence, block: usize) -> Fit {
        let content = &self.contents[&block];
        let span = &self.outline.blocks[block].span;
        let mut fit = Fit {
            score: 0,
            has_quote: evidence.quotes.iter().any(|quote| span.contains(&quote.start)),
            own_score: 0,
            is_free: !self.taken.contains(&block),
            cells: 0,
            is_ahead: block >= self.last_block,
            distance: Reverse(block.abs_diff(self.last_block)),
        };

        let context = self.context_of(block);
        for (index, value) in evidence.values.iter().enumerate() {
            let own = content.score(value);
            fit.own_score += own;
            if own < WHOLE {
                fit.score += context.iter().map(|label| label.score(value)).fold(own, usize::max);
                continue;
            }

            fit.score += WHOLE;
            let whole = value.whole();
            let last_column = self.last_columns.get(index).copied().flatten();
            let in_last_column = last_column.and_then(|column| content.cells.get(column));
            fit.cells += usize::from(content.cells.contains(&whole));
            fit.cells += usize::from(in_last_column == Some(&whole));
        }
        fit
    }

    fn context_of(&self, block: usize) -> Vec<&Content> {
        let labels = self.outline.context_of(block);
        labels.iter().filter_map(|label| self.contents.get(label)).collect()
    }

    /// The rows in the caption of `block` that hold a value which it lacks.
    fn captions_with_other_values(&self, evidence: &Evidence, block: usize) -> Vec<usize> {
        let own = &self.contents[&block];
        let adds_value = |caption: &Content| {
            evidence.values.iter().any(|value| caption.has(value) && !own.has(value))
        };
        let mut captions = self.outline.labels_of(block..block + 1);
        captions.retain(|caption| {
            self.outline.blocks[*caption].is_row()
                && self.contents.get(caption).is_some_and(adds_value)
        });
        captions
    }

    /// The blocks around `block` that hold the values which it lacks, and say little else. They are
    /// the other lines of a record whose form did not show that it is one.
    fn neighbours_with_other_values(&self, evidence: &Evidence, block: usize) -> Vec<usize> {
        let mut known = self.context_of(block);
        known.push(&self.contents[&block]);
        let mut lacking: Vec<&Keys> = evidence.values.iter().collect();
        lacking.retain(|value| !known.iter().any(|content| content.has(value)));

        let mut neighbours = Vec::new();
        for distance in 1..=MAX_NEIGHBOURS {
            for neighbour in [Some(block + distance), block.checked_sub(distance)] {
                let Some(neighbour) = neighbour else { continue };
                let Some(content) = self.contents.get(&neighbour) else { continue };
                if self.taken.contains(&neighbour) || !lacking.iter().any(|it| content.has(it)) {
                    continue;
                }

                // The row above may have the group's name that this row leaves out.
                let is_like_own =
                    self.outline.pattern_of(neighbour) == self.outline.pattern_of(block);
                let held = evidence.values.iter().filter(|value| content.has(value));
                let held_words: usize = held.map(|value| value.words.len()).sum();
                let least =
                    if is_like_own { content.cells.len() - 1 } else { content.cells.len() / 2 };
                if held_words >= least {
                    lacking.retain(|value| !content.has(value));
                    neighbours.push(neighbour);
                }
            }
        }
        neighbours
    }
}

/// One key for each plain value of `item`, in the order of its fields. A null has none.
pub(super) fn field_keys(item: &ItemValue) -> Vec<Option<Key>> {
    let values = Evidence::of(item).values.into_iter();
    values.map(|value| (!value.words.is_empty()).then(|| value.whole())).collect()
}

/// One key for all the plain values of `item`.
pub(super) fn values_key(item: &ItemValue) -> Key {
    Keys { words: field_keys(item).into_iter().flatten().collect(), ..Keys::default() }.whole()
}

impl Content {
    fn of(outline: &Outline, block: usize) -> Self {
        let mut content = Self::default();
        for line in &outline.lines[outline.blocks[block].lines.clone()] {
            for cell in with_tabs(line.content).split('\t').map(Keys::of) {
                if !cell.words.is_empty() {
                    content.cells.push(cell.whole());
                    content.keys.extend(cell.words.into_iter().chain(cell.other_readings));
                }
            }
        }
        content.keys.sort_unstable();
        content.keys.dedup();
        content
    }

    /// How much of `value` it has, out of [`WHOLE`]. Less than half counts for nothing.
    fn score(&self, value: &Keys) -> usize {
        let found = value.words.iter().filter(|key| self.keys.binary_search(key).is_ok()).count();
        if found > 0 && 2 * found >= value.words.len() {
            WHOLE * found / value.words.len()
        } else {
            0
        }
    }

    /// Every block has a null.
    fn has(&self, value: &Keys) -> bool {
        value.words.is_empty() || self.score(value) == WHOLE
    }

    fn column_of(&self, value: &Keys) -> Option<usize> {
        let whole = value.whole();
        self.cells.iter().rposition(|cell| *cell == whole)
    }
}

impl<'v> Evidence<'v> {
    fn of(item: &'v ItemValue) -> Self {
        let mut evidence = Self::default();
        evidence.add(item);
        evidence
    }

    fn add(&mut self, value: &'v ItemValue) {
        match value {
            ItemValue::Null | ItemValue::Bool(_) | ItemValue::Bytes(_) => {
                self.values.push(Keys::default())
            }
            ItemValue::Number(text) => {
                self.numbers.push(Number { index: self.values.len(), digits: text });
                self.values.push(Keys::of(text));
            }
            ItemValue::String(text) => self.values.push(Keys::of(text)),
            ItemValue::Quote(quote) => {
                self.values.push(Keys::of(&with_tabs(quote.text())));
                self.quotes.extend(quote.span());
                self.sure_quotes.extend(quote.span().filter(|_| quote.occurrences() == 1));
            }
            ItemValue::Embedded { value, .. } => self.add(value),
            ItemValue::Invalid(invalid) => self.add(&invalid.read),
            ItemValue::List(items) | ItemValue::Entries(items) => self.elements.extend(items),
            ItemValue::Object(fields) => {
                for field in fields {
                    self.add(&field.value);
                }
            }
        }
    }
}
