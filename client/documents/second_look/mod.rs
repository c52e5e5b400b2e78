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
//! - `doubts` and `rivals` notice new items that the model may have left out on purpose. `control`
//!   tests them, and `vetting` keeps the results.

mod control;
mod doubts;
mod excerpt;
mod keys;
mod ledger;
mod locate;
mod rivals;
mod vetting;

use std::collections::HashSet;
use std::ops::Range;

use deepseek_typed_runtime::Path;

pub(super) use self::control::Control;
use self::doubts::Doubt;
pub(super) use self::excerpt::Excerpt;
use self::ledger::{Ledger, Look};
use self::locate::{Location, Locator};
pub(super) use self::vetting::{ChunkCount, Vetting};
use super::found::Failure;
use super::places::{Item, Placed};
use super::rows::Outline;
use crate::outcome::{Error, Result};

/// The items of one text, and what is known about its rows.
///
/// A round is [`next_looks`](Self::next_looks) and their replies, then [`controls`](Self::controls)
/// and theirs, and then [`end_round`](Self::end_round).
pub(super) struct SecondLook<'a, I> {
    outline: &'a Outline<'a>,
    ledger: Ledger<'a, I>,
    vetting: Vetting<'a>,
    /// For each block, whether it is still to be asked about if it has no item.
    states: Vec<RowState>,
    /// The tables that gave items, and the patterns of their rows.
    wanted_tables: HashSet<usize>,
    wanted_patterns: HashSet<&'a str>,
    /// The looks of this round that were answered.
    answered: Vec<Look>,
    failures: Vec<Failure>,
}

#[derive(Clone, Copy, PartialEq)]
enum RowState {
    Open,
    /// It was in a look that found nothing or that failed, or its item was withdrawn.
    GivenUp,
    /// It is in a chunk that failed, and is reported with that.
    Unread,
}

/// The items in the text's order, the rows that gave none, and all requests that failed.
pub(super) struct Looked<I> {
    pub items: Vec<Placed<I>>,
    pub skipped: Vec<Range<usize>>,
    pub failures: Vec<Failure>,
}

impl<'a, I> SecondLook<'a, I> {
    /// `items` are the joined items of the chunks, and `failures` the chunks that gave none.
    pub(super) fn new(
        outline: &'a Outline<'a>,
        items: Vec<Placed<I>>,
        failures: Vec<Failure>,
        vetting: Vetting<'a>,
    ) -> Self {
        let mut states = vec![RowState::Open; outline.blocks.len()];
        for (range, _) in &failures {
            states[outline.blocks_in(range)].fill(RowState::Unread);
        }
        let mut this = Self {
            outline,
            ledger: Ledger::new(outline),
            vetting,
            states,
            wanted_tables: HashSet::new(),
            wanted_patterns: HashSet::new(),
            answered: Vec::new(),
            failures,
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
    pub(super) fn next_looks(&self, size: usize) -> Vec<Excerpt> {
        let mut rows = self.rows_without_item();
        rows.retain(|row| self.states[*row] == RowState::Open);
        Excerpt::pack(self.outline, &rows, size)
    }

    /// Takes what the look `excerpt` gave.
    pub(super) fn add_look(&mut self, excerpt: &Excerpt, items: Result<Vec<Item<I>>>) {
        let items = match items {
            Ok(items) => items,
            Err(error) => return self.fail(&excerpt.rows, &error),
        };

        let mut locator = Locator::new(self.outline, excerpt.sorted_blocks().into_iter());
        let look = Look::from(excerpt.rows.as_slice());
        for item in items {
            // A quote has no span if its words stand together only in the excerpt.
            let quotes = item.value.quotes(&Path::default());
            if quotes.iter().any(|(_, quote)| quote.span().is_none()) {
                continue;
            }

            // An item from the context, or from nowhere, is none of the rows that were missed.
            let Some(location) = locator.locate_anywhere(&item.value) else { continue };
            if look.binary_search(&location.block).is_ok() {
                self.want_rows_like(&location);
                self.ledger.add_found(item, location, &look);
            }
        }
        self.answered.push(look);
    }

    /// The requests that are to test the doubtful items of this round.
    pub(super) fn controls(&mut self) -> Vec<Control> {
        self.vetting.controls(&self.ledger.holdings(), &self.rows_without_item())
    }

    /// Takes what `control` gave.
    pub(super) fn add_control(&mut self, control: &Control, items: Result<Vec<Item<I>>>) {
        let mut locator = Locator::new(self.outline, control.excerpt.sorted_blocks().into_iter());
        let locate = |items: Vec<Item<I>>| {
            items.iter().filter_map(|item| locator.locate_anywhere(&item.value)).collect()
        };
        self.vetting.add(control, items.map(locate));
    }

    /// Withdraws the new items that did not stand their test. A look that is then left with none
    /// is not followed by another.
    pub(super) fn end_round(&mut self) {
        for withdrawal in self.vetting.end_round() {
            self.ledger.withdraw_new(|row| withdrawal.rows.binary_search(&row).is_ok());
            match &withdrawal.error {
                Some(error) => self.fail(&withdrawal.rows, error),
                None => self.give_up(&withdrawal.rows),
            }
        }
        let is_ranked = self.vetting.has_confirmed(Doubt::Ranked);
        if is_ranked {
            self.ledger.withdraw_new(|_| true);
        }
        // That a second row gives an item is then no sign that the first was the wrong one.
        if is_ranked || self.vetting.has_confirmed(Doubt::Grouped) {
            self.ledger.withdraw_replacements();
        }

        let fruitful = self.ledger.end_round();
        for look in std::mem::take(&mut self.answered) {
            if !look.iter().any(|row| fruitful.contains(row)) {
                self.give_up(&look);
            }
        }
    }

    pub(super) fn finish(mut self) -> Looked<I> {
        self.ledger.trust_doubted();
        let rows = self.rows_without_item().into_iter();
        let skipped = rows.map(|row| self.outline.trimmed_span(row)).collect();
        Looked { items: self.ledger.into_items(), skipped, failures: self.failures }
    }

    fn give_up(&mut self, rows: &[usize]) {
        for &row in rows {
            self.states[row] = RowState::GivenUp;
        }
    }

    /// Reports each run of `rows` as a failure.
    fn fail(&mut self, rows: &[usize], error: &Error) {
        self.give_up(rows);
        let blocks = &self.outline.blocks;
        for run in rows.chunk_by(|row, next| row + 1 == *next) {
            let range = blocks[run[0]].span.start..blocks[run[run.len() - 1]].span.end;
            self.failures.push((range, error.clone()));
        }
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
