//! Tests whether the model still gives a new item when it sees the rows that gave items too.
//!
//! A look shows the missed rows alone. So a model that was asked for the largest row gives the next
//! largest, and one that sums up each customer gives a second sum. A control is one more ordinary
//! extraction, of a few such rows among those that the model chose.

use std::collections::HashSet;

use super::doubts::{Doubt, Suspects};
use super::excerpt::Excerpt;
use super::locate::Location;
use crate::documents::rows::Outline;

/// One request that tests a doubt.
pub(in crate::documents) struct Control {
    pub excerpt: Excerpt,
    pub(super) doubt: Doubt,
    trials: Vec<Trial>,
}

/// The rows that must each give an item, if a new item is to stand.
pub(super) struct Trial {
    pub row: usize,
    /// The row of a listed item that the model may give in its place.
    pub rival: Option<usize>,
}

/// How the trials of one doubt came out.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    passed: usize,
    failed: usize,
    /// Whether some control gave an item. One that gives none shows nothing.
    is_informed: bool,
}

impl Control {
    pub(super) fn new(outline: &Outline, suspects: Suspects) -> Self {
        let excerpt = Excerpt::of(outline, &suspects.shown);
        Self { excerpt, doubt: suspects.doubt, trials: suspects.trials }
    }

    /// Adds its trials to `tally`. `locations` are those of the items that it gave.
    pub(super) fn count(&self, locations: &[Location], tally: &mut Tally) {
        let given: HashSet<usize> =
            locations.iter().flat_map(|location| &location.blocks).copied().collect();
        let Some(last) = self.excerpt.rows.iter().rposition(|row| given.contains(row)) else {
            return;
        };
        tally.is_informed = true;

        // The model may have stopped early, so the rows after its last item count for nothing.
        let reached = &self.excerpt.rows[..=last];
        for trial in &self.trials {
            let mut rows = [trial.row].into_iter().chain(trial.rival);
            if rows.clone().all(|row| given.contains(&row)) {
                tally.passed += 1;
            } else if rows.all(|row| reached.contains(&row)) {
                tally.failed += 1;
            }
        }
    }
}

impl Tally {
    /// Whether the model leaves such rows out on purpose.
    pub(super) fn confirms_doubt(self) -> bool {
        self.is_informed && self.passed <= self.failed
    }
}
