//! A rejected answer as the model wrote it, from which a patch or a fall-back starts.

use crate::decode::decoded::Decoded;
use crate::decode::parts::PartCounts;
use crate::decode::syntax;
use crate::json::{Node, Tree};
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
    pub problems: Vec<Problem>,
    parts: PartCounts,
}

/// A tree, with the node of a whole answer in it.
pub(super) struct Document<'a> {
    pub tree: Tree<'a>,
    pub root: Node,
}

impl Draft {
    /// The draft of a reply. There is none if the reply has no problem, or no one readable value.
    pub(crate) fn of(decoded: &Decoded) -> Option<Self> {
        let trouble = decoded.trouble.as_ref().filter(|_| decoded.has_answer())?;
        Some(Self {
            json: decoded.wrapped_json(decoded.written?),
            repairs: decoded.verdict.repairs,
            problems: trouble.problems.clone(),
            parts: trouble.parts,
        })
    }

    /// Whether the caller would rather have this than `other`: it has more good parts, or as many
    /// and fewer invalid ones.
    pub(crate) fn is_better_than(&self, other: &Self) -> bool {
        if self.parts.good != other.parts.good {
            return self.parts.good > other.parts.good;
        }
        self.parts.invalid < other.parts.invalid
    }

    pub(super) fn document(&self) -> Option<Document<'_>> {
        let mut tree = Tree::over(&self.json);
        let root = syntax::parse_whole(&self.json, &mut tree, 0).ok()?.node;
        Some(Document { tree, root })
    }
}
