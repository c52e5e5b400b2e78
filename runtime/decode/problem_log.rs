//! Collects the problems of one reply, each with the path of the value that has it.
//!
//! The log also keeps the path of the value that is being looked at, so that code which finds a
//! problem only has to say what is wrong.

use super::limits::{MAX_PROBLEMS, MAX_PROBLEMS_SHOWN};
use super::options::TextKind;
use super::parts::{PartCounts, Parts};
use crate::json::{self, Node, Segment};
use crate::lean::{Set, sort_by_key};
use crate::outcome::{Fatal, Path, Problem};

/// The error of a step that has logged why the reply cannot be used.
#[derive(Debug)]
pub(super) struct Rejected;

/// A moment in a [`ProblemLog`], from which to ask what has gone wrong since.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    problem_count: usize,
}

/// Where the problems of a reply are.
pub(super) struct Trouble {
    pub problems: Vec<Problem>,
    /// The objects whose parts were not looked at, such as a variant with an unknown tag.
    pub unread: Vec<Path>,
    /// Whether the search for problems stopped at its limit.
    pub may_have_more: bool,
    pub parts: PartCounts,
}

struct LoggedProblem {
    problem: Problem,
    /// The innermost `Checked` part that it is in.
    part: Option<Path>,
}

pub(super) struct ProblemLog {
    /// The problems of the current walk.
    problems: Vec<LoggedProblem>,
    /// How many of them are in no `Checked` part.
    outside_parts: usize,
    /// The `Checked` parts, with the problems that earlier walks have set aside.
    parts: Parts,
    /// See [`Trouble::unread`].
    unread: Vec<Path>,
    /// The path from the root to the current value.
    path: Vec<Segment<'static>>,
    /// Set when asking the model again would not help.
    fatal: Option<Fatal>,
    /// A value that is still arriving lacks keys and items, so its problems are dropped.
    unfinished: bool,
}

impl ProblemLog {
    pub(super) fn new(kind: TextKind) -> Self {
        Self {
            problems: Vec::new(),
            outside_parts: 0,
            parts: Parts::default(),
            unread: Vec::new(),
            path: Vec::new(),
            fatal: None,
            unfinished: kind == TextKind::Unfinished,
        }
    }

    /// Steps into a field or an item. Each call is paired with one of [`Self::leave`].
    pub(super) fn enter(&mut self, segment: Segment<'static>) {
        self.path.push(segment);
    }

    pub(super) fn leave(&mut self) {
        self.path.pop();
    }

    /// The path from the root to the current value.
    pub(super) fn path(&self) -> &[Segment<'static>] {
        &self.path
    }

    pub(super) fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    /// Whether there are so many problems that looking for more is pointless.
    pub(super) fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    /// Whether a problem that is reported now will be kept.
    pub(super) fn is_recording(&self) -> bool {
        !self.unfinished && !self.is_full()
    }

    /// Whether a problem that is reported now is among those that a rejection lists.
    pub(super) fn is_next_shown(&self) -> bool {
        self.problems.len() < MAX_PROBLEMS_SHOWN
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { problem_count: self.problems.len() }
    }

    pub(super) fn has_grown_since(&self, checkpoint: Checkpoint) -> bool {
        self.problems.len() > checkpoint.problem_count
    }

    pub(super) fn forget_since(&mut self, checkpoint: Checkpoint) {
        self.problems.truncate(checkpoint.problem_count);
        self.outside_parts = self.problems.iter().filter(|logged| logged.part.is_none()).count();
    }

    /// Whether all that was looked at since `checkpoint` is known to be right. That is never so
    /// for a value that is still arriving.
    pub(super) fn is_sound_since(&self, checkpoint: Checkpoint) -> bool {
        !self.unfinished && !self.has_grown_since(checkpoint)
    }

    /// Logs a problem with the current value.
    pub(super) fn report(&mut self, message: &str) {
        self.report_under([], message);
    }

    /// Logs a problem with the part of the current value that `subpath` leads to.
    pub(super) fn report_under<'p>(
        &mut self,
        subpath: impl IntoIterator<Item = Segment<'p>>,
        message: &str,
    ) {
        if self.is_recording() {
            let location = Path::new(self.path.iter().copied().chain(subpath));
            self.push(Problem::at(location, message));
        }
    }

    /// Logs that the current value should have been copied from the input, which does not have it.
    /// An `Option` around the value can then add an offer with [`Self::offer_null_since`].
    pub(super) fn report_absent_from_input(&mut self, message: &str) {
        if self.is_recording() {
            let mut problem = Problem::at(self.current_location(), message);
            problem.absent_from_input = true;
            self.push(problem);
        }
    }

    /// Notes that the parts of the current value were not looked at, because of its last problem.
    pub(super) fn note_unread(&mut self) {
        self.unread.push(self.current_location());
    }

    /// Says that the current value may be null, to each problem since `checkpoint` that is about
    /// a value which the input does not have. `value` is the current one.
    ///
    /// A problem in an inner row gets no offer if that null would take good rows with it.
    pub(super) fn offer_null_since(&mut self, checkpoint: Checkpoint, value: Node) {
        if !self.has_grown_since(checkpoint) {
            return;
        }
        let nullable_path = self.current_path();
        let depth = self.path.len();
        let problems = &mut self.problems[checkpoint.problem_count..];

        let mut bad_rows = Set::default();
        for logged in problems.iter() {
            if let Some(Segment::Index(row)) = logged.problem.location.segments().nth(depth) {
                bad_rows.insert(row);
            }
        }
        let are_all_rows_bad = value.items().is_some_and(|rows| rows.len() == bad_rows.len());

        for logged in problems {
            if are_all_rows_bad || !has_index(logged.problem.location.segments().skip(depth)) {
                logged.problem.offer_null(&nullable_path);
            }
        }
    }

    /// Logs a problem that ends the decoding of this reply.
    pub(super) fn reject(&mut self, message: &str) -> Rejected {
        self.report(message);
        Rejected
    }

    /// Rejects the reply as a whole, and drops the problems with its parts.
    pub(super) fn reject_whole(&mut self, message: &str) -> Rejected {
        self.forget_since(Checkpoint { problem_count: 0 });
        self.parts = Parts::default();
        self.push(Problem::whole(message));
        Rejected
    }

    /// Logs a problem that no further attempt would solve.
    pub(super) fn give_up(&mut self, reason: Fatal, message: &str) -> Rejected {
        self.fatal = Some(reason);
        self.reject(message)
    }

    pub(super) fn give_up_on_depth(&mut self) -> Rejected {
        self.give_up(Fatal::TooLarge, "the reply nests more than 128 levels deep")
    }

    /// The kind of error to fail with, if no further attempt would help.
    pub(super) fn fatal(&self) -> Option<Fatal> {
        self.fatal
    }

    /// Notes that the current value is a `Checked` part. Gives its problems if it was set aside.
    pub(super) fn enter_part(&mut self) -> Option<Vec<Problem>> {
        let location = self.current_location();
        self.parts.enter(location)
    }

    /// Whether every problem of the reply is known, and lies in some `Checked` part.
    pub(super) fn are_all_in_parts(&self) -> bool {
        let count = self.problems.len() + self.parts.problems.len();
        self.outside_parts == 0 && self.fatal.is_none() && count < MAX_PROBLEMS
    }

    /// Marks the part of each problem as invalid, and leaves the log empty for another walk.
    pub(super) fn set_parts_aside(&mut self) {
        for logged in self.problems.drain(..) {
            if let Some(part) = logged.part {
                self.parts.set_aside(&part, logged.problem);
            }
        }
    }

    /// Every problem with its place, or `None` if there is no problem.
    #[inline]
    pub(super) fn into_trouble(self) -> Option<Trouble> {
        if self.problems.is_empty() && self.parts.problems.is_empty() {
            return None;
        }
        let may_have_more = self.is_full();
        let parts = self.parts.counts();

        // The problems that reject the reply must not be crowded out by those of its parts.
        let mut logged = self.problems;
        if logged.len() > MAX_PROBLEMS_SHOWN {
            sort_by_key(&mut logged, |logged| logged.part.is_some());
        }
        let mut problems: Vec<_> = logged.into_iter().map(|logged| logged.problem).collect();
        problems.extend(self.parts.problems);
        Some(Trouble { problems, unread: self.unread, may_have_more, parts })
    }

    fn push(&mut self, problem: Problem) {
        let part = self.parts.part_around(&problem.location);
        if part.is_none() {
            self.outside_parts += 1;
        }
        self.problems.push(LoggedProblem { problem, part });
    }

    fn current_location(&self) -> Path {
        Path::new(self.path.iter().copied())
    }

    fn current_path(&self) -> String {
        json::path(self.path.iter().copied())
    }
}

fn has_index<'a>(mut segments: impl Iterator<Item = Segment<'a>>) -> bool {
    segments.any(|segment| matches!(segment, Segment::Index(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(log: ProblemLog) -> Vec<String> {
        let problems = log.into_trouble().unwrap().problems;
        problems.iter().map(|problem| problem.to_string()).collect()
    }

    #[test]
    fn a_problem_has_the_path_that_was_entered() {
        let mut log = ProblemLog::new(TextKind::Reply);
        log.enter(Segment::Key("lines"));
        log.enter(Segment::Index(2));
        log.report_under([Segment::Key("quantity")], "too low");
        log.leave();
        log.report("too few");

        assert_eq!(lines(log), ["lines[2].quantity: too low", "lines: too few"]);
    }

    #[test]
    fn problems_past_the_limit_are_dropped() {
        let mut log = ProblemLog::new(TextKind::Reply);
        for _ in 0..=MAX_PROBLEMS {
            log.report("wrong");
        }

        assert_eq!(lines(log).len(), MAX_PROBLEMS);
    }

    #[test]
    fn an_unfinished_value_has_no_problems_and_is_never_sound() {
        let mut log = ProblemLog::new(TextKind::Unfinished);
        let start = log.checkpoint();
        log.report("this key is missing");

        assert!(log.is_empty());
        assert!(!log.is_sound_since(start));
    }

    #[test]
    fn only_the_nearest_option_is_offered_and_only_for_absent_values() {
        let mut log = ProblemLog::new(TextKind::Reply);
        let start = log.checkpoint();
        log.enter(Segment::Key("guest"));
        log.report("wrong");
        log.enter(Segment::Key("name"));
        log.report_absent_from_input("not found");
        log.offer_null_since(start, Node::True);
        log.leave();
        log.offer_null_since(start, Node::True);

        let expected = ["guest: wrong", "guest.name: not found; null is allowed for `guest.name`"];
        assert_eq!(lines(log), expected);
    }
}
