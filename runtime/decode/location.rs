//! The place of a value inside an answer, as data that outlives the reply.
//!
//! A problem's `path` is text for people and for the model, and may be cut short. Code that has to
//! find the value again uses its [`Location`].

use std::fmt;

use crate::json::{self, Node, Segment, Tree};
use crate::outcome::Problem;

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PathStep {
    Key(String),
    Index(usize),
}

/// The steps from the root of an answer to a value. The root's wrapper counts as a step.
///
/// In sorted order, a location comes right before all those inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    steps: Vec<PathStep>,
}

/// A problem, and the value that has it.
#[derive(Clone)]
pub(super) struct LocatedProblem {
    pub location: Location,
    pub problem: Problem,
}

impl Location {
    pub(super) fn new<'a>(segments: impl IntoIterator<Item = Segment<'a>>) -> Self {
        let own = |segment| match segment {
            Segment::Key(key) => PathStep::Key(key.to_owned()),
            Segment::Index(index) => PathStep::Index(index),
        };
        Self { steps: segments.into_iter().map(own).collect() }
    }

    pub(super) fn child(&self, step: PathStep) -> Self {
        let mut child = self.clone();
        child.steps.push(step);
        child
    }

    /// The enclosing value, and the step from there to here. The root has neither.
    pub(super) fn split_last(&self) -> Option<(Self, &PathStep)> {
        let (last, before) = self.steps.split_last()?;
        Some((Self { steps: before.to_vec() }, last))
    }

    /// This location, and then each one around it, out to the root.
    pub(super) fn outwards(&self) -> impl Iterator<Item = Self> {
        (0..=self.steps.len()).rev().map(|length| Self { steps: self.steps[..length].to_vec() })
    }

    /// Whether this is `outer`, or lies inside it.
    pub(super) fn is_within(&self, outer: &Self) -> bool {
        self.steps.starts_with(&outer.steps)
    }

    /// The steps that lead here from `outer`, which this is within.
    pub(super) fn relative_to(&self, outer: &Self) -> Self {
        Self { steps: self.steps.strip_prefix(&outer.steps[..]).unwrap_or_default().to_vec() }
    }

    pub(super) fn is_list_item(&self) -> bool {
        matches!(self.steps.last(), Some(PathStep::Index(_)))
    }

    /// The value at this location in `root`, if every key is spelled exactly as it is here.
    pub(super) fn find_in(&self, tree: &Tree, root: Node) -> Option<Node> {
        let mut node = root;
        for step in &self.steps {
            node = match step {
                PathStep::Key(key) => tree.get(node, key)?,
                PathStep::Index(index) => *tree.items(node.items()?).get(*index)?,
            };
        }
        Some(node)
    }
}

/// Writes the path, such as `lines[2].quantity`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments = self.steps.iter().map(|step| match step {
            PathStep::Key(key) => Segment::Key(key),
            PathStep::Index(index) => Segment::Index(*index),
        });
        f.write_str(&json::path(segments))
    }
}
