//! An answer as the model wrote it, with the place of each problem.

use std::collections::BTreeSet;

use crate::decode::decoded::Decoded;
use crate::decode::syntax;
use crate::json::{Node, Tree};
use crate::outcome::Path;
use crate::outcome::{Problem, Repairs};

/// A reply whose JSON could be read, and that has problems. It owns its text, so it can be kept for
/// as long as an extraction runs.
#[derive(Clone)]
pub(crate) struct Draft {
    /// The answer as strict JSON, inside the root's wrapper. No value in it has been coerced.
    pub json: String,
    /// What it took to read the reply. Some repairs bear on what the JSON means, so whoever decodes
    /// `json` passes them on.
    pub repairs: Repairs,
    pub(super) problems: Vec<Problem>,
    /// The locations of `problems`, sorted.
    pub(super) rejected: BTreeSet<Path>,
    /// Every `Checked` part.
    pub(super) parts: BTreeSet<Path>,
    pub(super) invalid_parts: BTreeSet<Path>,
}

/// A tree, with the node of a whole answer in it.
pub(super) struct Document<'a> {
    pub tree: Tree<'a>,
    pub root: Node,
}

impl Draft {
    /// The draft of a reply. There is none if the reply has no problem, or no one readable value.
    pub(crate) fn of(decoded: &Decoded) -> Option<Self> {
        let trouble = decoded.trouble.as_ref().filter(|trouble| !trouble.has_no_answer)?;
        Some(Self {
            json: decoded.wrapped_json(decoded.written?),
            repairs: decoded.verdict.repairs,
            rejected: trouble.problems.iter().map(|problem| problem.location.clone()).collect(),
            problems: trouble.problems.clone(),
            parts: trouble.parts.clone(),
            invalid_parts: trouble.invalid_parts.clone(),
        })
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        self.problems.iter().cloned().collect()
    }

    pub(crate) fn problem_count(&self) -> usize {
        self.problems.len()
    }

    /// Whether the caller would rather have this than `other`: it has more good parts, or as many
    /// and fewer invalid ones.
    pub(crate) fn is_better_than(&self, other: &Self) -> bool {
        let good_parts = self.good_parts().count();
        let other_good_parts = other.good_parts().count();
        if good_parts != other_good_parts {
            return good_parts > other_good_parts;
        }
        self.invalid_parts.len() < other.invalid_parts.len()
    }

    /// The `Checked` parts that the caller would get, valid and with nothing invalid inside.
    fn good_parts(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().filter(|part| {
            self.is_sound(part) && !part.outwards().any(|outer| self.invalid_parts.contains(&outer))
        })
    }

    /// Whether there is no problem at `location`, or inside it.
    pub(super) fn is_sound(&self, location: &Path) -> bool {
        let next_rejected = self.rejected.range(location..).next();
        !next_rejected.is_some_and(|rejected| rejected.is_within(location))
    }

    pub(super) fn document(&self) -> Option<Document<'_>> {
        let mut tree = Tree::over(&self.json);
        let root = syntax::parse_whole(&self.json, &mut tree, 0).ok()?.node;
        Some(Document { tree, root })
    }
}
