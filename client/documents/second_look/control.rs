//! Tests whether the model still gives a new item when it sees the rows that gave items too.
//!
//! A look shows the missed rows alone. So a model that was asked for the largest row gives the next
//! largest, and one that sums up each customer gives a second sum. A control is one more ordinary
//! extraction, of some such rows among those that the model chose.

use std::collections::{HashMap, HashSet, VecDeque};

use super::excerpt::Excerpt;
use super::keys::Key;
use super::ledger::Traced;
use super::locate::{Location, values_key};
use crate::documents::rows::Outline;
use crate::documents::value::ItemValue;

/// One request that tests a doubt.
pub(in crate::documents) struct Control {
    pub excerpt: Excerpt,
    pub(super) doubt: Doubt,
    test: Test,
}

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

/// What a control shows, and how its reply is judged.
pub(super) struct Test {
    /// In the order in which they are shown.
    pub rows: Vec<usize>,
    /// The items that those rows gave before, in that order.
    pub exhibits: Vec<Exhibit>,
    pub plan: Plan,
}

pub(super) struct Exhibit {
    row: usize,
    values: Key,
}

#[derive(Clone, Copy)]
pub(super) enum Plan {
    /// The exhibits are pairs of a new item and its rival. Each pair must come whole.
    Pairs,
    /// The first `trials` exhibits are new items, and must come.
    NewFirst { trials: usize },
    /// As `NewFirst`, among all the rows of a chunk. They must not merely take the places of others.
    WholeChunk { trials: usize, first_count: usize, asks_for_count: bool },
}

/// One item of a control's reply.
pub(super) struct ReplyItem {
    values: Key,
    location: Option<Location>,
}

/// How the trials of one doubt came out.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    passed: usize,
    failed: usize,
}

impl Control {
    pub(super) fn new(outline: &Outline, doubt: Doubt, test: Test) -> Self {
        Self { excerpt: Excerpt::of(outline, &test.rows), doubt, test }
    }

    /// Adds its trials to `tally`. A reply with none of its exhibits shows nothing.
    pub(super) fn count(&self, reply: &[ReplyItem], tally: &mut Tally) {
        let came = self.exhibits_in(reply);
        let Some(last) = came.iter().rposition(|has_come| *has_come) else { return };
        // The model may have stopped early, so the exhibits after its last item count for nothing.
        let reached = &came[..=last];

        let (passed, failed) = match self.test.plan {
            Plan::Pairs => {
                let whole = reached.chunks(2).filter(|pair| *pair == [true, true]).count();
                // A lone item may be the last that the model had room for, if a pair came before.
                let telling_trials = (reached.len() / 2).max(1);
                (whole, telling_trials.saturating_sub(whole))
            }
            Plan::NewFirst { trials } => {
                let passed = count_true(&came[..trials]);
                let telling_trials = trials.min(reached.len());
                (passed, telling_trials - passed)
            }
            Plan::WholeChunk { trials, first_count, asks_for_count } => {
                let (new, listed) = reached.split_at(trials.min(reached.len()));
                let passed = count_true(new);
                let displaced = listed.len() - count_true(listed);
                // A few rows may be displaced by chance, but not so many.
                let are_swapped = 4 * trials >= first_count && 4 * displaced >= 3 * passed;
                let is_same_choice = reply.len() == first_count && (are_swapped || asks_for_count);
                let have_most_come = 2 * passed > new.len();
                if have_most_come && !is_same_choice { (trials, 0) } else { (0, trials) }
            }
        };
        tally.passed += passed;
        tally.failed += failed;
    }

    /// For each exhibit, whether `reply` has it. Of equal ones, the first that was shown counts.
    fn exhibits_in(&self, reply: &[ReplyItem]) -> Vec<bool> {
        let exhibits = &self.test.exhibits;
        let mut awaited: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for (index, exhibit) in exhibits.iter().enumerate() {
            awaited.entry(exhibit.values).or_default().push_back(index);
        }

        let mut came = vec![false; exhibits.len()];
        let mut reworded_rows: HashSet<usize> = HashSet::new();
        for item in reply {
            match awaited.get_mut(&item.values).and_then(VecDeque::pop_front) {
                Some(index) => came[index] = true,
                None => reworded_rows.extend(item.location.iter().flat_map(|it| &it.blocks)),
            }
        }
        for (has_come, exhibit) in came.iter_mut().zip(exhibits) {
            *has_come |= reworded_rows.contains(&exhibit.row);
        }
        came
    }
}

impl Test {
    /// How many new items it tests.
    pub(super) fn trials(&self) -> usize {
        match self.plan {
            Plan::Pairs => self.exhibits.len() / 2,
            Plan::NewFirst { trials } | Plan::WholeChunk { trials, .. } => trials,
        }
    }
}

impl Exhibit {
    pub(super) fn of(item: &Traced) -> Self {
        Self { row: item.row(), values: values_key(item.value) }
    }
}

impl ReplyItem {
    pub(super) fn new(value: &ItemValue, location: Option<Location>) -> Self {
        Self { values: values_key(value), location }
    }
}

impl Tally {
    pub(super) fn is_empty(self) -> bool {
        self.passed + self.failed == 0
    }

    /// Whether the model leaves such rows out on purpose. It then fails nearly every trial.
    pub(super) fn confirms_doubt(self) -> bool {
        self.failed > 2 * self.passed
    }
}

fn count_true(flags: &[bool]) -> usize {
    flags.iter().filter(|flag| **flag).count()
}
