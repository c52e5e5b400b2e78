//! Remembers the costly answers of earlier simulations, so that no part of a reply is tried twice.

use crate::json::{Node, Tree};
use crate::lean::Map;
use crate::schema::shape::Field;

/// Fewer steps than this are cheaper to take again than to remember.
const MIN_STEPS_TO_REMEMBER: u64 = 64;

/// What it takes for a value to count as readable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::decode::conform) enum Strictness {
    /// As `Serde`, but outside any untagged enum. Only the number of steps is of interest there, so
    /// the types' own code is not run.
    CostOnly,
    /// Serde reads it.
    Serde,
    /// Serde reads it, and no type that is parsed from a string has to guess or to round.
    Faithful,
    /// As `Faithful`, and it keeps the `#[deepseek]` constraints.
    Schema,
    /// As `Schema`, after the repairs of conforming: letter case, quoted scalars, null for a default.
    Repaired,
}

/// Whether a value has an object to itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::decode::conform) enum Nesting {
    Own,
    /// It is flattened into an object that has other keys too.
    Flattened,
}

/// Whose code reads a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ReadBy {
    /// The types that the shape names.
    Shape,
    /// Perhaps a function of the user's, which may take bytes wherever it takes a string.
    UserCode,
}

/// "Which of these untagged variants is the first to read this node?"
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Question {
    /// The variants are static, so their address identifies them.
    variants_address: usize,
    node: Node,
    strictness: Strictness,
    nesting: Nesting,
    read_by: ReadBy,
}

impl Question {
    pub(super) fn new(
        variants: &[Field],
        node: Node,
        strictness: Strictness,
        nesting: Nesting,
        read_by: ReadBy,
    ) -> Self {
        Self { variants_address: variants.as_ptr().addr(), node, strictness, nesting, read_by }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Finding {
    pub variant: Option<usize>,
    /// The steps that serde takes to find out.
    pub steps: u64,
}

#[derive(Default)]
pub(super) struct Memo {
    findings: Map<Question, Finding>,
    sizes: Map<Node, u64>,
    /// The steps that serde has really taken so far, to find out what a `try_from` says.
    pub steps_in_hooks: u64,
}

impl Memo {
    pub(super) fn recall(&self, question: &Question) -> Option<Finding> {
        self.findings.get(question).copied()
    }

    pub(super) fn remember(&mut self, question: Question, finding: Finding) {
        if finding.steps > MIN_STEPS_TO_REMEMBER {
            self.findings.insert(question, finding);
        }
    }

    /// The number of values in `node`, which is the number of steps that serde takes to copy it.
    pub(super) fn size(&mut self, tree: &Tree, node: Node) -> u64 {
        if let Some(size) = self.sizes.get(&node) {
            return *size;
        }
        let size = 1 + tree.children(node).map(|child| self.size(tree, child)).sum::<u64>();
        if size > MIN_STEPS_TO_REMEMBER {
            self.sizes.insert(node, size);
        }
        size
    }
}
