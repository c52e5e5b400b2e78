//! Keeps track of the `Checked` parts of an answer, and of those that are invalid.
//!
//! A part's problems are not all known when the walk leaves it: the `range` on a list is enforced on
//! its items afterwards. So an answer is first walked as if it had no `Checked`. If every problem
//! then lies in some part, those parts are set aside here, and the next walk steps over them.

use crate::lean::Map;
use crate::outcome::{Path, Problem};

#[derive(Default)]
pub(super) struct Parts {
    /// Every part that a walk has come to.
    all: Map<Path, Part>,
    /// The problems of the parts that were set aside, in the order in which they were found.
    pub problems: Vec<Problem>,
}

#[derive(Default)]
struct Part {
    is_set_aside: bool,
    /// The positions in `problems` of its own problems, and of those of the parts inside it.
    problems: Vec<usize>,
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
    /// Notes that a walk has come to `part`. If that was set aside, it gives its problems and those
    /// of the parts inside it.
    pub(super) fn enter(&mut self, part: Path) -> Option<Vec<Problem>> {
        let part = self.all.get_or_insert_with(part, Part::default);
        let problems = part.problems.iter().map(|position| &self.problems[*position]);
        part.is_set_aside.then(|| problems.map(Problem::without_null_offer).collect())
    }

    /// The innermost part that is at `location` or around it.
    pub(super) fn part_around(&self, location: &Path) -> Option<Path> {
        if self.all.is_empty() {
            return None;
        }
        location.outwards().find(|outer| self.all.get(outer).is_some_and(|part| !part.is_set_aside))
    }

    /// Marks `part` as invalid because of `problem`.
    pub(super) fn set_aside(&mut self, part: &Path, problem: Problem) {
        for path in part.outwards() {
            if let Some(outer) = self.all.get_mut(&path) {
                outer.is_set_aside |= path == *part;
                outer.problems.push(self.problems.len());
            }
        }
        self.problems.push(problem);
    }

    pub(super) fn counts(&self) -> PartCounts {
        let is_set_aside = |path: Path| self.all.get(&path).is_some_and(|part| part.is_set_aside);
        let mut counts = PartCounts { good: 0, invalid: 0 };
        for (path, part) in self.all.entries() {
            let is_good = part.problems.is_empty() && !path.outwards().any(is_set_aside);
            counts.good += usize::from(is_good);
            counts.invalid += usize::from(part.is_set_aside);
        }
        counts
    }
}
