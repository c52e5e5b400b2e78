//! Keeps track of the `Checked` parts of an answer, and of those that are invalid.
//!
//! A part's problems are not all known when the walk leaves it: the `range` on a list is enforced on
//! its items afterwards. So an answer is first walked as if it had no `Checked`. If every problem
//! then lies in some part, those parts are set aside here, and the next walk steps over them.

use std::collections::{BTreeMap, HashSet};

use crate::outcome::{Path, Problem};
use crate::sort::sort_by_key;

#[derive(Default)]
pub(super) struct Parts {
    /// Every part that a walk has come to.
    pub all: HashSet<Path>,
    /// The problems of the parts that were set aside, in the order in which they were found.
    pub problems: Vec<Problem>,
    /// For each part that was set aside, the positions of its own problems in `problems`.
    invalid: BTreeMap<Path, Vec<usize>>,
}

/// How the `Checked` parts of an answer have fared.
#[derive(Clone, Copy)]
pub struct PartCounts {
    /// The parts that the caller would get, valid and with nothing invalid inside.
    pub good: usize,
    /// The parts that have a problem.
    pub invalid: usize,
}

impl Parts {
    /// The innermost part that is at `location` or around it.
    pub(super) fn part_around(&self, location: &Path) -> Option<Path> {
        if self.all.is_empty() {
            return None;
        }
        location
            .outwards()
            .find(|outer| self.all.contains(outer) && !self.invalid.contains_key(outer))
    }

    /// Marks `part` as invalid because of `problem`.
    pub(super) fn set_aside(&mut self, part: Path, problem: Problem) {
        self.invalid.entry(part).or_default().push(self.problems.len());
        self.problems.push(problem);
    }

    pub(super) fn counts(&self) -> PartCounts {
        let is_good = |part: &&Path| {
            let next_invalid = self.invalid.range(*part..).next();
            let holds_invalid = next_invalid.is_some_and(|(invalid, _)| invalid.is_within(part));
            !holds_invalid && !part.outwards().any(|outer| self.invalid.contains_key(&outer))
        };
        PartCounts { good: self.all.iter().filter(is_good).count(), invalid: self.invalid.len() }
    }

    /// The problems of `part` and of the parts inside it, if it was set aside.
    pub(super) fn problems_of(&self, part: &Path) -> Option<Vec<Problem>> {
        if !self.invalid.contains_key(part) {
            return None;
        }
        let inside = self.invalid.range(part..).take_while(|(inner, _)| inner.is_within(part));
        let mut positions: Vec<usize> =
            inside.flat_map(|(_, positions)| positions).copied().collect();
        sort_by_key(&mut positions, |position| *position);

        let problems = positions.into_iter().map(|position| &self.problems[position]);
        Some(problems.map(Problem::without_null_offer).collect())
    }
}
