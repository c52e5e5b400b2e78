//! Says which new items may be there only because a look showed their rows alone.
//!
//! Most finds raise no doubt, and are taken as they are. The others wait for a control.

use std::collections::HashSet;

use super::control::Trial;
use super::keys::{Key, Keys};
use super::ledger::Traced;
use super::rivals::Rivals;
use crate::documents::rows::Outline;

/// How many new items one control tests.
pub(super) const TRIALS: usize = 3;

/// How many listed items stand for their table in a control.
const SAMPLE_OF_TABLE: usize = 8;

/// A model may have chosen among the rows if it left out one in so many.
const LEFT_OUT_ONE_IN: usize = 4;

/// So many rows may be a table's totals.
const MAX_TOTALS: usize = 2;

/// The counts that instructions spell out, from two upwards. No model stops early after so few.
const COUNT_WORDS: [(&str, &str); 9] = [
    ("two", "二两兩"),
    ("three", "三"),
    ("four", "四"),
    ("five", "五"),
    ("six", "六"),
    ("seven", "七"),
    ("eight", "八"),
    ("nine", "九"),
    ("ten", "十"),
];

/// Why the model may have left a row out on purpose, though it gives an item for that row alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Doubt {
    /// It was to compare rows, as for "the three largest" or "those above the average".
    Ranked,
    /// It was to give one item for several rows, as for "each customer once" or "the sum of each".
    Grouped,
    /// It preferred another table, as it does the details to their summary. Tables share a control
    /// if they have one header, and stand alike before or after their chunk's last item.
    OtherTable { header: Option<Key>, is_passed_over: bool },
}

/// The new items of one chunk that are in one doubt.
pub(super) struct Suspects {
    pub doubt: Doubt,
    /// The row of each.
    pub rows: Vec<usize>,
    /// The rows of their control, in the order in which to show them.
    pub shown: Vec<usize>,
    pub trials: Vec<Trial>,
}

/// What came from the rows of one chunk.
pub(super) struct ChunkYield<'a> {
    pub outline: &'a Outline<'a>,
    pub instructions: &'a [String],
    /// How many items the chunk's own reply had.
    pub first_count: usize,
    /// The items that stood before this round, and those that it added, in the text's order.
    pub listed: &'a [Traced<'a>],
    pub new: &'a [Traced<'a>],
    /// How many of its rows still have no item.
    pub rows_left: usize,
}

impl ChunkYield<'_> {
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
        let names_count = self.instructions.iter().any(|it| names_count(it, self.first_count));
        if !names_count && !self.is_selective() {
            return None;
        }

        // An item that is in another doubt may fail its trial for that reason.
        let doubted: HashSet<&usize> = others.iter().flat_map(|other| &other.rows).collect();
        let (mut new, doubted): (Vec<_>, Vec<_>) =
            self.new.iter().partition(|item| !doubted.contains(&item.row()));
        if new.is_empty() {
            new = doubted;
        }

        // The new rows come first, where stopping early cannot hide them. But "the first three
        // rows" needs the text's order.
        let mut suspects = suspects(Doubt::Ranked, new, self.listed);
        let is_short = !self.instructions.is_empty() && self.first_count <= COUNT_WORDS.len() + 1;
        if names_count || is_short {
            suspects.shown.sort_unstable();
        }
        Some(suspects)
    }

    /// Whether the model left out too many rows for all of them to be slips. Where nobody asked it
    /// to choose, those that a look has found do not count, since it may have stopped early.
    fn is_selective(&self) -> bool {
        let all = self.listed.len() + self.new.len() + self.rows_left;
        let is_many = |left_out: usize| left_out * LEFT_OUT_ONE_IN >= all;
        if self.instructions.is_empty() {
            return self.rows_left > MAX_TOTALS && is_many(self.rows_left);
        }
        let left_out = self.new.len() + self.rows_left;
        left_out > 1 && is_many(left_out)
    }

    fn grouped(&self) -> Option<Suspects> {
        let mut rivals = Rivals::among(self.listed);
        let mut rows = Vec::new();
        let mut shown = Vec::new();
        let mut trials = Vec::new();
        for new in self.new {
            let Some(rival) = rivals.of(new) else { continue };
            rows.push(new.row());

            let mut pair: Vec<usize> = new.rows().chain(rival.rows()).collect();
            if trials.len() < TRIALS && !pair.iter().any(|row| shown.contains(row)) {
                pair.sort_unstable();
                pair.dedup();
                shown.extend(pair);
                trials.push(Trial { row: new.row(), rival: Some(rival.row()) });
            }
        }
        (!rows.is_empty()).then_some(Suspects { doubt: Doubt::Grouped, rows, shown, trials })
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
            let doubt = Doubt::OtherTable { header, is_passed_over };
            all.push(suspects(doubt, section.iter().collect(), sample));
        }
        all
    }
}

/// Suspects whose control shows the first few of `new`, and then all of `listed`.
fn suspects(doubt: Doubt, new: Vec<&Traced>, listed: &[Traced]) -> Suspects {
    let rows = new.iter().map(|item| item.row()).collect();
    let mut tried = new;
    tried.dedup_by_key(|item| item.row());
    tried.truncate(TRIALS);
    let trials = tried.iter().map(|item| Trial { row: item.row(), rival: None }).collect();

    let mut seen = HashSet::new();
    let mut shown: Vec<usize> = tried.into_iter().chain(listed).flat_map(Traced::rows).collect();
    shown.retain(|row| seen.insert(*row));
    Suspects { doubt, rows, shown, trials }
}

/// Whether `instructions` may ask for just `count` items. "The largest" asks for one with no number.
fn names_count(instructions: &str, count: usize) -> bool {
    let mut words = instructions.split(|ch: char| !ch.is_ascii_alphanumeric());
    if count == 1 || words.clone().any(|word| word.parse() == Ok(count)) {
        return true;
    }
    let Some((english, chinese)) = COUNT_WORDS.get(count.wrapping_sub(2)) else { return false };
    words.any(|word| word.eq_ignore_ascii_case(english))
        || instructions.contains(|ch| chinese.contains(ch))
}
