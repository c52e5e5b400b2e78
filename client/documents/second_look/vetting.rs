//! Decides which doubts get a control, and which new items must go.
//!
//! The instructions are the same for the whole text. So each doubt is tested once, on a few items,
//! and the result holds for all that are in that doubt, in later rounds too.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::control::{Control, Doubt, ReplyItem, Tally};
use super::doubts::{ChunkSoFar, Suspects, TRIALS};
use super::ledger::{Holdings, Traced};
use super::wording::Wording;
use crate::documents::rows::Outline;
use crate::outcome::{Error, Result};

/// A chunk that was read, and the number of items in its reply.
pub(in crate::documents) struct ChunkCount {
    pub range: Range<usize>,
    pub count: usize,
}

pub(in crate::documents) struct Vetting<'a> {
    outline: &'a Outline<'a>,
    wording: Wording<'a>,
    chunks: Vec<ChunkCount>,
    /// What the controls of each doubt have shown, or why one of them failed.
    results: HashMap<Doubt, Result<Tally>>,
    /// The rows of this round's doubtful items.
    pending: Vec<(usize, Doubt)>,
}

/// The rows whose new items must go, in order.
#[derive(Default)]
pub(super) struct Withdrawals {
    /// Those that were left out on purpose.
    pub unwanted: Vec<usize>,
    /// Those that could not be tested, and why.
    pub untested: Vec<usize>,
    pub error: Option<Error>,
}

impl<'a> Vetting<'a> {
    pub(in crate::documents) fn new(
        outline: &'a Outline<'a>,
        wording: Wording<'a>,
        chunks: Vec<ChunkCount>,
    ) -> Self {
        Self { outline, wording, chunks, results: HashMap::new(), pending: Vec::new() }
    }

    pub(super) fn chunks(&self) -> &[ChunkCount] {
        &self.chunks
    }

    /// Notes which new items are in doubt, and gives controls for the doubts that are not settled.
    pub(super) fn controls(&mut self, holdings: &Holdings, rows_left: &[usize]) -> Vec<Control> {
        let mut all = self.suspects(holdings, rows_left);
        all.sort_by_key(|suspects| Reverse(suspects.rows.len()));

        // One trial may fail by chance, so a doubt takes chunks until it has several.
        let mut trials: HashMap<Doubt, usize> = HashMap::new();
        let mut controls = Vec::new();
        for suspects in all {
            self.pending.extend(suspects.rows.iter().map(|row| (*row, suspects.doubt)));
            let planned = trials.entry(suspects.doubt).or_default();
            if *planned < TRIALS && !self.is_settled(suspects.doubt) {
                *planned += suspects.test.trials();
                controls.push(Control::new(self.outline, suspects.doubt, suspects.test));
            }
        }
        controls
    }

    /// Whether `doubt` needs no further control: one has shown something, or has failed.
    fn is_settled(&self, doubt: Doubt) -> bool {
        match self.results.get(&doubt) {
            Some(Ok(tally)) => !tally.is_empty(),
            Some(Err(_)) => true,
            None => false,
        }
    }

    /// Takes the items that `control` gave.
    pub(super) fn add(&mut self, control: &Control, reply: Result<Vec<ReplyItem>>) {
        let result = self.results.entry(control.doubt).or_insert(Ok(Tally::default()));
        match (result, reply) {
            (Ok(tally), Ok(reply)) => control.count(&reply, tally),
            (result @ Ok(_), Err(error)) => *result = Err(error),
            (Err(_), _) => {}
        }
    }

    /// Whether the controls have shown that the model leaves rows out for this reason.
    pub(super) fn has_confirmed(&self, doubt: Doubt) -> bool {
        matches!(self.results.get(&doubt), Some(Ok(tally)) if tally.confirms_doubt())
    }

    pub(super) fn end_round(&mut self) -> Withdrawals {
        let mut withdrawals = Withdrawals::default();
        self.pending.sort_by_key(|(row, _)| *row);
        for doubts in std::mem::take(&mut self.pending).chunk_by(|one, next| one.0 == next.0) {
            let row = doubts[0].0;
            let mut results = doubts.iter().filter_map(|(_, doubt)| self.results.get(doubt));
            if doubts.iter().any(|(_, doubt)| self.has_confirmed(*doubt)) {
                withdrawals.unwanted.push(row);
            } else if let Some(error) = results.find_map(|result| result.as_ref().err()) {
                withdrawals.untested.push(row);
                withdrawals.error.get_or_insert_with(|| error.clone());
            }
        }
        withdrawals
    }

    fn suspects(&self, holdings: &Holdings, rows_left: &[usize]) -> Vec<Suspects> {
        let tables = holdings.listed.iter().filter_map(|item| self.outline.table_of(item.row()));
        let listed_tables: HashSet<usize> = tables.collect();

        let mut all = Vec::new();
        for chunk in &self.chunks {
            let blocks = self.outline.blocks_in(&chunk.range);
            let mut listed = within(&holdings.listed, &blocks, Traced::row).to_vec();
            listed.retain(|item| !item.is_foreign_to(&chunk.range));
            let so_far = ChunkSoFar {
                outline: self.outline,
                wording: self.wording,
                blocks: blocks.clone(),
                first_count: chunk.count,
                listed: &listed,
                new: within(&holdings.new, &blocks, Traced::row),
                rows_left: within(rows_left, &blocks, |row| *row).len(),
            };
            all.extend(so_far.suspects(&listed_tables));
        }
        all
    }
}

/// Those of `sorted` whose row is among `blocks`.
fn within<'s, T>(sorted: &'s [T], blocks: &Range<usize>, row: impl Fn(&T) -> usize) -> &'s [T] {
    let later = &sorted[sorted.partition_point(|it| row(it) < blocks.start)..];
    &later[..later.partition_point(|it| row(it) < blocks.end)]
}
