//! Says which new items may be there only because a look showed their rows alone.
//!
//! Most finds raise no doubt, and are taken as they are. The others wait for a control.

use std::collections::HashSet;
use std::ops::Range;

use super::control::{Doubt, Exhibit, Plan, Test};
use super::keys::Keys;
use super::ledger::Traced;
use super::rivals::Rivals;
use super::wording::Wording;
use crate::documents::rows::Outline;

/// How many new items should be tested for one doubt. Fewer might all fail by chance.
pub(super) const TRIALS: usize = 5;

/// How many listed items stand for their table in a control.
const SAMPLE_OF_TABLE: usize = 8;

/// A model may have chosen among the rows if it left out one in so many.
const LEFT_OUT_ONE_IN: usize = 10;

/// So many rows may be a table's totals.
const MAX_TOTALS: usize = 2;

/// The new items of one chunk that are in one doubt.
pub(super) struct Suspects {
    pub doubt: Doubt,
    /// The row of each.
    pub rows: Vec<usize>,
    pub test: Test,
}

/// What the rows of one chunk have given so far.
pub(super) struct ChunkSoFar<'a> {
    pub outline: &'a Outline<'a>,
    pub wording: Wording<'a>,
    pub blocks: Range<usize>,
    /// How many items the chunk's own reply had.
    pub first_count: usize,
    /// The items that stood before this round, and those that it added, in the text's order.
    pub listed: &'a [Traced<'a>],
    pub new: &'a [Traced<'a>],
    /// How many of its rows still have no item.
    pub rows_left: usize,
}

impl ChunkSoFar<'_> {
    /// `listed_tables` are the tables that gave a listed item, in any chunk.
    pub(super) fn suspects(&self, listed_tables: &HashSet<usize>) -> Vec<Suspects> {
        if self.listed.is_empty() || self.new.is_empty() {
            return Vec::new();
        }
        let mut suspects = self.in_other_tables(listed_tables);
        suspects.extend(self.grouped());
        suspects.extend(self.ranked(&suspects));
        suspects
    }

    /// `others` are the suspects of the other doubts.
    fn ranked(&self, others: &[Suspects]) -> Option<Suspects> {
        let first_count = self.first_count;
        if !self.wording.names_count(first_count) && !self.is_selective() {
            return None;
        }

        // An item may fail its trial for another doubt. And a row that was cut short is listed too.
        let doubted = others.iter().flat_map(|other| other.rows.iter().copied());
        let doubted: HashSet<usize> = doubted.chain(self.listed.iter().map(Traced::row)).collect();
        let (mut new, doubted): (Vec<Traced>, Vec<Traced>) =
            self.new.iter().partition(|item| !doubted.contains(&item.row()));
        if new.is_empty() {
            new = doubted;
        }

        // The model sees the same rows as at first, so it makes the same choice if it made one.
        // The new rows come first, where stopping early cannot hide them.
        let tried = &new[..new.len().min(TRIALS.max(first_count.div_ceil(4)))];
        let all_rows = self.blocks.clone().filter(|block| self.outline.blocks[*block].is_row());
        let mut others: Vec<usize> = all_rows.chain(rows_of(self.listed)).collect();
        others.sort_unstable();
        let test = Test {
            rows: without_repeats(rows_of(tried).chain(others)),
            exhibits: tried.iter().chain(self.listed).map(Exhibit::of).collect(),
            plan: Plan::WholeChunk {
                trials: tried.len(),
                first_count,
                asks_for_count: self.wording.asks_for_count(first_count),
            },
        };
        Some(Suspects { doubt: Doubt::Ranked, rows: new.iter().map(Traced::row).collect(), test })
    }

    /// Whether the model left out too many rows for all of them to be slips. Where nobody asked it
    /// to choose, those that a look has found do not count, since it may have stopped early.
    fn is_selective(&self) -> bool {
        let all = self.listed.len() + self.new.len() + self.rows_left;
        let is_many = |left_out: usize| left_out * LEFT_OUT_ONE_IN >= all;
        if !self.wording.has_instructions() {
            return self.rows_left > MAX_TOTALS && is_many(self.rows_left);
        }
        let left_out = self.new.len() + self.rows_left;
        left_out > 1 && is_many(left_out)
    }

    fn grouped(&self) -> Option<Suspects> {
        let mut rivals = Rivals::among(self.listed);
        let mut rows = Vec::new();
        let mut test = Test { rows: Vec::new(), exhibits: Vec::new(), plan: Plan::Pairs };
        for new in self.new {
            let Some(rival) = rivals.of(new) else { continue };
            rows.push(new.row());

            let pair = if rival.row() < new.row() { [*rival, *new] } else { [*new, *rival] };
            if test.trials() < TRIALS && !rows_of(&pair).any(|row| test.rows.contains(&row)) {
                test.rows.extend(without_repeats(rows_of(&pair)));
                test.exhibits.extend(pair.iter().map(Exhibit::of));
            }
        }
        (!rows.is_empty()).then_some(Suspects { doubt: Doubt::Grouped, rows, test })
    }

    fn in_other_tables(&self, listed_tables: &HashSet<usize>) -> Vec<Suspects> {
        let labels_of = |item: &Traced| self.outline.labels_of(item.row()..item.row() + 1);
        let listed_labels: HashSet<Vec<usize>> = self.listed.iter().map(labels_of).collect();
        let last_listed = self.listed.last().map(Traced::row);
        let sample = &self.listed[..self.listed.len().min(SAMPLE_OF_TABLE)];

        let mut all = Vec::new();
        for section in self.new.chunk_by(|one, next| labels_of(one) == labels_of(next)) {
            let (row, labels) = (section[0].row(), labels_of(&section[0]));
            let is_passed_over = Some(row) < last_listed;
            let is_listed_table =
                self.outline.table_of(row).is_some_and(|table| listed_tables.contains(&table));
            // One row is easily missed, and so is the end of a table.
            let is_plain_miss = is_listed_table && (section.len() == 1 || !is_passed_over);
            if is_plain_miss || listed_labels.contains(&labels) {
                continue;
            }

            let has_cells = |label: &usize| self.outline.has_cells(&self.outline.blocks[*label]);
            let header = labels.into_iter().rfind(has_cells);
            let header = header.map(|header| Keys::of(self.outline.text_of(header)).whole());
            let tried = &section[..section.len().min(TRIALS)];
            all.push(Suspects {
                doubt: Doubt::OtherTable { header, is_passed_over },
                rows: section.iter().map(Traced::row).collect(),
                test: Test {
                    rows: without_repeats(rows_of(tried).chain(rows_of(sample))),
                    exhibits: tried.iter().chain(sample).map(Exhibit::of).collect(),
                    plan: Plan::NewFirst { trials: tried.len() },
                },
            });
        }
        all
    }
}

fn rows_of(items: &[Traced]) -> impl Iterator<Item = usize> {
    items.iter().flat_map(Traced::rows)
}

fn without_repeats(rows: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = HashSet::new();
    rows.filter(|row| seen.insert(*row)).collect()
}
