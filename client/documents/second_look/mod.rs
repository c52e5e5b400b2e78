//! Finds the rows that gave no item, and puts the items that a second look finds in their places.
//!
//! A model that is asked for a long list skips rows and stops early, and its reply looks fine. But
//! its items show which tables were wanted, and so which rows may have been missed.
//!
//! Nothing here does I/O. The looks go in rounds, and a round is planned only when the one before
//! has ended. So the requests do not depend on the order of the replies, and a cache has them all.
//!
//! - `keys` and `locate` find the row of an item.
//! - `agenda` says which rows to ask about, and `excerpt` writes the text of a look.
//! - `ledger` holds the items, and sees to it that none is doubled.
//! - `doubts`, `rivals` and `wording` notice new items that the model may have left out on purpose.
//!   `control` tests them, and `vetting` keeps the results.

mod agenda;
mod control;
mod doubts;
mod excerpt;
mod keys;
mod ledger;
mod locate;
mod rivals;
mod vetting;
mod wording;

use std::ops::Range;

use deepseek_typed_runtime::Path;

use self::agenda::Agenda;
pub(super) use self::control::Control;
use self::control::{Doubt, ReplyItem};
pub(super) use self::excerpt::Excerpt;
use self::ledger::{Ledger, Look};
use self::locate::Locator;
use self::vetting::Withdrawals;
pub(super) use self::vetting::{ChunkCount, Vetting};
pub(super) use self::wording::Wording;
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
    agenda: Agenda<'a>,
    /// The looks of this round that were answered.
    answered: Vec<Look>,
    failures: Vec<Failure>,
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
        let mut agenda = Agenda::new(outline, failures.iter().map(|(range, _)| range.clone()));
        let mut ledger = Ledger::new(outline);

        let has_rows = outline.blocks.iter().any(|block| block.is_row());
        let searched = if has_rows && !items.is_empty() { outline.blocks.len() } else { 0 };
        let mut locator = Locator::new(outline, 0..searched);
        for placed in items {
            let location = locator.locate(&placed.item.value, &outline.blocks_in(&placed.read_in));
            if let Some(location) = &location {
                agenda.want_rows_like(location);
            }
            ledger.add_first(placed, location);
        }
        ledger.give_rows_to_unlocated_items();

        for chunk in vetting.chunks() {
            let blocks = outline.blocks_in(&chunk.range);
            if let Some(last) = ledger.last_row_read_in(&chunk.range, &blocks) {
                agenda.note_read(blocks.start..=last);
            }
        }
        Self { outline, ledger, vetting, agenda, answered: Vec::new(), failures }
    }

    /// The looks of the next round, each of about `size` bytes. There are none when all is done.
    pub(super) fn next_looks(&self, size: usize) -> Vec<Excerpt> {
        self.agenda.next_looks(&self.ledger, size)
    }

    /// Takes what the look `excerpt` gave.
    pub(super) fn add_look(&mut self, excerpt: &Excerpt, items: Result<Vec<Item<I>>>) {
        let items = match items {
            Ok(items) => items,
            Err(error) => return self.fail(&excerpt.rows, &error),
        };

        let mut locator = Locator::new(self.outline, excerpt.sorted_blocks().into_iter());
        let look = Look::from(excerpt.rows.as_slice());
        let mut last_row = None;
        for item in items {
            // A quote has no span if its words stand together only in the excerpt.
            let quotes = item.value.quotes(&Path::default());
            if quotes.iter().any(|(_, quote)| quote.span().is_none()) {
                continue;
            }

            // An item from the context, or from nowhere, is none of the rows that were missed.
            let Some(location) = locator.locate_anywhere(&item.value) else { continue };
            if look.binary_search(&location.block).is_ok() {
                last_row = last_row.max(Some(location.block));
                self.agenda.want_rows_like(&location);
                self.ledger.add_found(item, location, &look);
            }
        }
        self.agenda.note_read(look.iter().copied().take_while(|row| Some(*row) <= last_row));
        self.answered.push(look);
    }

    /// The requests that are to test the doubtful items of this round.
    pub(super) fn controls(&mut self) -> Vec<Control> {
        let rows_left = self.agenda.rows_without_item(&self.ledger);
        self.vetting.controls(&self.ledger.holdings(), &rows_left)
    }

    /// Takes what `control` gave.
    pub(super) fn add_control(&mut self, control: &Control, items: Result<Vec<Item<I>>>) {
        let mut locator = Locator::new(self.outline, control.excerpt.sorted_blocks().into_iter());
        let mut located =
            |item: &Item<I>| ReplyItem::new(&item.value, locator.locate_anywhere(&item.value));
        self.vetting.add(control, items.map(|items| items.iter().map(&mut located).collect()));
    }

    /// Withdraws the new items that did not stand their test. A look that is then left with none
    /// is not followed by another.
    pub(super) fn end_round(&mut self) {
        let Withdrawals { unwanted, untested, error } = self.vetting.end_round();
        self.ledger.withdraw_new(|row| unwanted.binary_search(&row).is_ok());
        self.agenda.give_up(&unwanted);
        self.ledger.withdraw_new(|row| untested.binary_search(&row).is_ok());

        let is_ranked = self.vetting.has_confirmed(Doubt::Ranked);
        if is_ranked {
            self.ledger.withdraw_new(|_| true);
        }
        // That a second row gives an item is then no sign that the first was the wrong one.
        if is_ranked || self.vetting.has_confirmed(Doubt::Grouped) {
            self.ledger.withdraw_replacements();
        }

        let fruitful = self.ledger.end_round();
        let mut ended = std::mem::take(&mut self.answered);
        ended.retain(|look| !look.iter().any(|row| fruitful.contains(row)));
        if let Some(error) = error {
            self.fail(&self.left_open(&untested, &ended), &error);
        }
        for look in ended {
            self.agenda.give_up(&look);
        }
    }

    /// The `untested` rows, and the others of those `ended` looks that have one. Such a look may
    /// have had more items, which could not be tested either.
    fn left_open(&self, untested: &[usize], ended: &[Look]) -> Vec<usize> {
        let has_untested =
            |look: &&Look| look.iter().any(|row| untested.binary_search(row).is_ok());
        let others = ended.iter().filter(has_untested).flat_map(|look| look.iter().copied());
        let others = others.filter(|row| self.agenda.is_open(*row, &self.ledger));

        let mut rows: Vec<usize> = others.chain(untested.iter().copied()).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    pub(super) fn finish(mut self) -> Looked<I> {
        self.ledger.trust_doubted();
        let rows = self.agenda.rows_without_item(&self.ledger).into_iter();
        let skipped = rows.map(|row| self.outline.trimmed_span(row)).collect();
        Looked { items: self.ledger.into_items(), skipped, failures: self.failures }
    }

    /// Reports each run of `rows` as a failure.
    fn fail(&mut self, rows: &[usize], error: &Error) {
        self.agenda.give_up(rows);
        let blocks = &self.outline.blocks;
        for run in rows.chunk_by(|row, next| row + 1 == *next) {
            let range = blocks[run[0]].span.start..blocks[run[run.len() - 1]].span.end;
            self.failures.push((range, error.clone()));
        }
    }
}
