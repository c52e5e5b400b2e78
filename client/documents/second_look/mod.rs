//! Finds the rows that gave no item, and puts the items that a second look finds in their places.
//!
//! A model that is asked for a long list skips rows and stops early, and its reply looks fine. But
//! its items show which tables were wanted, and so which rows may have been missed.
//!
//! Nothing here does I/O. The looks go in rounds, and a round is planned only when the one before
//! has ended. So the requests do not depend on the order of the replies, and a cache has them all.
//!
//! - `keys` and `locate` find the row of an item.
//! - `excerpt` writes the text of a look.
//! - `ledger` holds the items, and sees to it that none is doubled.
//! - `selection` notices instructions that a look would defeat.

mod excerpt;
mod keys;
mod ledger;
mod locate;
mod selection;

use std::collections::HashSet;
use std::ops::Range;

use deepseek_typed_runtime::Path;

pub(super) use self::excerpt::Excerpt;
use self::ledger::{Ledger, Look};
use self::locate::{Location, Locator};
pub(super) use self::selection::FixedCount;
use super::places::{Item, Placed};
use super::rows::Outline;

/// The items of one text, and what is known about its rows.
pub(super) struct SecondLook<'a, I> {
    outline: &'a Outline<'a>,
    ledger: Ledger<'a, I>,
    /// For each block, whether it is still to be asked about if it has no item.
    states: Vec<RowState>,
    /// The tables that gave items, and the patterns of their rows.
    wanted_tables: HashSet<usize>,
    wanted_patterns: HashSet<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum RowState {
    Open,
    /// It was in a look that found nothing, or that failed.
    GivenUp,
    /// It is in a chunk that failed, and is reported with that.
    Unread,
}

/// The items in the text's order, and the rows that gave none.
pub(super) struct Looked<I> {
    pub items: Vec<Placed<I>>,
    pub skipped: Vec<Range<usize>>,
}

impl<'a, I> SecondLook<'a, I> {
    /// `items` are the joined items of the chunks, and `failed` the chunks that gave none.
    pub(super) fn new(
        outline: &'a Outline<'a>,
        items: Vec<Placed<I>>,
        failed: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let mut states = vec![RowState::Open; outline.blocks.len()];
        for range in failed {
            states[outline.blocks_in(&range)].fill(RowState::Unread);
        }
        let mut this = Self {
            outline,
            ledger: Ledger::new(outline),
            states,
            wanted_tables: HashSet::new(),
            wanted_patterns: HashSet::new(),
        };

        let has_rows = outline.blocks.iter().any(|block| block.is_row());
        let searched = if has_rows && !items.is_empty() { outline.blocks.len() } else { 0 };
        let mut locator = Locator::new(outline, 0..searched);
        for placed in items {
            let location = locator.locate(&placed.item.value, &outline.blocks_in(&placed.read_in));
            if let Some(location) = &location {
                this.want_rows_like(location);
            }
            this.ledger.add_first(placed, location);
        }
        this.ledger.give_rows_to_unlocated_items();
        this
    }

    /// The looks of the next round, each of about `size` bytes. There are none when all is done.
    pub(super) fn next_round(&self, size: usize) -> Vec<Excerpt> {
        let mut rows = self.rows_without_item();
        rows.retain(|row| self.states[*row] == RowState::Open);
        Excerpt::pack(self.outline, &rows, size)
    }

    /// Takes the `items` that `excerpt` gave.
    pub(super) fn add(&mut self, excerpt: &Excerpt, items: Vec<Item<I>>) {
        let blocks = excerpt.sorted_blocks();
        let within = 0..self.outline.blocks.len();
        let mut locator = Locator::new(self.outline, blocks.into_iter());

        let look = Look::from(excerpt.rows.as_slice());
        let mut has_found = false;
        for item in items {
            // A quote has no span if its words stand together only in the excerpt.
            let quotes = item.value.quotes(&Path::default());
            if quotes.iter().any(|(_, quote)| quote.span().is_none()) {
                continue;
            }

            // An item from the context, or from nowhere, is none of the rows that were missed.
            let Some(location) = locator.locate(&item.value, &within) else { continue };
            if excerpt.rows.binary_search(&location.block).is_ok() {
                self.want_rows_like(&location);
                has_found |= self.ledger.add_found(item, location, &look);
            }
        }
        if !has_found {
            self.give_up(excerpt);
        }
    }

    /// Asks no more about the rows of `excerpt`, and gives the bytes of each run of them.
    pub(super) fn give_up(&mut self, excerpt: &Excerpt) -> Vec<Range<usize>> {
        for &row in &excerpt.rows {
            self.states[row] = RowState::GivenUp;
        }
        let blocks = &self.outline.blocks;
        let runs = excerpt.rows.chunk_by(|row, next| row + 1 == *next);
        runs.map(|run| blocks[run[0]].span.start..blocks[run[run.len() - 1]].span.end).collect()
    }

    pub(super) fn finish(mut self) -> Looked<I> {
        self.ledger.end_doubts();
        let rows = self.rows_without_item().into_iter();
        let skipped = rows.map(|row| self.outline.trimmed_span(row)).collect();
        Looked { items: self.ledger.into_items(), skipped }
    }

    fn want_rows_like(&mut self, location: &Location) {
        if !location.is_convincing {
            return;
        }
        for &row in &location.rows {
            self.wanted_patterns.insert(self.outline.pattern_of(row));
            if !self.outline.is_sentence(row) {
                self.wanted_tables.extend(self.outline.table_of(row));
            }
        }
    }

    /// The rows that look like those which gave items, and have none.
    fn rows_without_item(&self) -> Vec<usize> {
        let is_wanted = |row: usize| {
            let pattern = self.outline.pattern_of(row);
            let is_in_wanted_table = !self.outline.is_sentence(row)
                && !self.outline.is_odd_last_row(row)
                && self.outline.table_of(row).is_some_and(|it| self.wanted_tables.contains(&it));
            // Any line of words alone has the same pattern, so that shows nothing.
            is_in_wanted_table || (pattern.len() > 1 && self.wanted_patterns.contains(pattern))
        };

        let mut rows: Vec<usize> = (0..self.states.len()).collect();
        rows.retain(|&row| {
            self.outline.blocks[row].is_row()
                && self.states[row] != RowState::Unread
                && !self.ledger.has_item_from(row)
                && is_wanted(row)
        });
        rows
    }
}
