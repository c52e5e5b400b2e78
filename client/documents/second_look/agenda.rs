//! Keeps what is known about each row, and plans the looks of a round.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::excerpt::Excerpt;
use super::ledger::Ledger;
use super::locate::Location;
use crate::documents::rows::Outline;

/// More rows than this, which the model has read past, get looks of their own. In front of the rows
/// that it never reached, they could use up each look of a model that stops early.
const MAX_MIXED_ROWS: usize = 10;

/// So many totals are asked about. If none gives an item, the others with their name are not.
const TOTALS_TO_ASK: usize = 5;

/// No look is cut shorter than this many bytes because the model stops early.
const MIN_SHORTENED_LOOK: usize = 2_000;

pub(super) struct Agenda<'a> {
    outline: &'a Outline<'a>,
    /// One for each block.
    states: Vec<RowState>,
    /// The tables that gave items, and the kinds of their rows.
    wanted_tables: HashSet<usize>,
    wanted_kinds: HashSet<&'a str>,
    /// The most bytes of rows that any reply has got through.
    reach: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum RowState {
    /// No reply that was shown it has an item of a later row.
    Unreached,
    PassedOver,
    /// It was in a look that found nothing or that failed, or its item was withdrawn.
    GivenUp,
    /// It is in a chunk that failed, and is reported with that.
    InFailedChunk,
}

impl<'a> Agenda<'a> {
    /// `failed` are the chunks that gave no list.
    pub(super) fn new(
        outline: &'a Outline<'a>,
        failed: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let mut states = vec![RowState::Unreached; outline.blocks.len()];
        for range in failed {
            states[outline.blocks_in(&range)].fill(RowState::InFailedChunk);
        }
        let (wanted_tables, wanted_kinds) = Default::default();
        Self { outline, states, wanted_tables, wanted_kinds, reach: 0 }
    }

    pub(super) fn want_rows_like(&mut self, location: &Location) {
        if !location.is_convincing {
            return;
        }
        for &row in &location.rows {
            self.wanted_kinds.insert(self.outline.kind_of(row));
            if !self.outline.is_sentence(row) {
                self.wanted_tables.extend(self.outline.table_of(row));
            }
        }
    }

    /// Notes that one reply has got through `blocks`, of which the last gave its last item.
    pub(super) fn note_read(&mut self, blocks: impl Iterator<Item = usize>) {
        let mut bytes = 0;
        for block in blocks {
            bytes += self.outline.text_of(block).len();
            if self.states[block] == RowState::Unreached {
                self.states[block] = RowState::PassedOver;
            }
        }
        self.reach = self.reach.max(bytes);
    }

    pub(super) fn give_up(&mut self, rows: &[usize]) {
        for &row in rows {
            self.states[row] = RowState::GivenUp;
        }
    }

    /// Whether `row` has no item, and may still be asked about.
    pub(super) fn is_open<I>(&self, row: usize, ledger: &Ledger<I>) -> bool {
        ledger.count_from(row) == 0 && self.states[row] != RowState::GivenUp
    }

    /// The looks of the next round, each of at most about `size` bytes.
    pub(super) fn next_looks<I>(&self, ledger: &Ledger<I>, size: usize) -> Vec<Excerpt> {
        let mut rows = self.rows_without_item(ledger);
        self.drop_further_totals(&mut rows, ledger);
        rows.retain(|row| self.is_open(*row, ledger));

        let (mut passed_over, mut unreached): (Vec<usize>, Vec<usize>) =
            rows.iter().partition(|row| self.states[**row] == RowState::PassedOver);
        if passed_over.len() <= MAX_MIXED_ROWS {
            unreached.append(&mut passed_over);
        }
        // The model may have stopped in the middle of a row that gives several items.
        let before = rows.iter().filter_map(|row| row.checked_sub(1));
        unreached.extend(before.filter(|row| self.is_cut_short(*row, ledger)));
        unreached.sort_unstable();

        // Of a much longer look, a model that always stops at one length would leave most again.
        let reachable = size.min(MIN_SHORTENED_LOOK.max(2 * self.reach));
        let mut looks = Excerpt::pack(self.outline, &passed_over, size);
        looks.extend(Excerpt::pack(self.outline, &unreached, reachable));
        looks
    }

    /// The rows that look like those which gave items, and have none.
    pub(super) fn rows_without_item<I>(&self, ledger: &Ledger<I>) -> Vec<usize> {
        let is_wanted = |row: usize| {
            let kind = self.outline.kind_of(row);
            let is_in_wanted_table = !self.outline.is_sentence(row)
                && !self.outline.is_odd_last_row(row)
                && self.outline.table_of(row).is_some_and(|it| self.wanted_tables.contains(&it));
            // Any line of words alone is of the same kind, so that shows nothing.
            is_in_wanted_table || (kind.len() > 1 && self.wanted_kinds.contains(kind))
        };

        let mut rows: Vec<usize> = (0..self.states.len()).collect();
        rows.retain(|&row| {
            self.outline.blocks[row].is_row()
                && self.states[row] != RowState::InFailedChunk
                && ledger.count_from(row) == 0
                && is_wanted(row)
        });
        rows
    }

    /// Whether `row` gave some items, but fewer than the row of its kind above it.
    fn is_cut_short<I>(&self, row: usize, ledger: &Ledger<I>) -> bool {
        row > 0
            && self.states[row] != RowState::GivenUp
            && self.outline.blocks[row].is_row()
            && self.outline.kind_of(row) == self.outline.kind_of(row - 1)
            && (1..ledger.count_from(row - 1)).contains(&ledger.count_from(row))
    }

    /// Keeps only a few of the `rows` that each end a table, and start with a word that no such row
    /// with an item has.
    fn drop_further_totals<I>(&self, rows: &mut Vec<usize>, ledger: &Ledger<I>) {
        let with_item = (0..self.states.len()).filter(|row| ledger.count_from(*row) > 0);
        let wanted: HashSet<&str> = with_item.filter_map(|row| self.name_as_total(row)).collect();

        let mut counts: HashMap<&str, usize> = HashMap::new();
        rows.retain(|&row| {
            let name = self.name_as_total(row).filter(|name| !wanted.contains(name));
            // A table of which the model has given nothing was not left out for being a total.
            let Some(name) = name.filter(|_| ledger.count_from(row - 1) > 0) else { return true };
            let count = counts.entry(name).or_default();
            *count += 1;
            *count <= TOTALS_TO_ASK
        });
    }

    /// The first word of `row`, if that is the last of several rows.
    fn name_as_total(&self, row: usize) -> Option<&'a str> {
        let is_row = |block: usize| self.outline.blocks.get(block).is_some_and(|it| it.is_row());
        if row == 0 || !is_row(row - 1) || is_row(row + 1) {
            return None;
        }
        self.outline.first_word_of(row)
    }
}
