//! The questions that conforming can ask about serde.

use super::memo::{Memo, Nesting, Strictness};
use super::simulation::{FREE_STEPS, Simulation, step_budget};
use crate::decode::limits::MAX_DEPTH;
use crate::json::{Node, Tree};
use crate::schema::shape::{Field, Shape};

/// The most costly thing that serde has to do for a reply.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::decode::conform) enum SerdeWork {
    /// It reads each value once.
    #[default]
    ReadsOnce,
    /// It may copy a value before it reads it, once for each level above the value.
    Copies,
    /// It tries the variants of an untagged enum in turn.
    Backtracks,
}

/// What is known about serde's work on one reply.
#[derive(Default)]
pub(in crate::decode::conform) struct SerdeModel {
    work: SerdeWork,
    memo: Memo,
}

impl SerdeModel {
    /// Notes that the reply has a part which takes this kind of work.
    pub(in crate::decode::conform) fn expect(&mut self, work: SerdeWork) {
        self.work = self.work.max(work);
    }

    /// Whether `node` can be read as `shape`.
    pub(in crate::decode::conform) fn reads(
        &mut self,
        tree: &Tree,
        strictness: Strictness,
        shape: &'static Shape,
        node: Node,
        nesting: Nesting,
    ) -> bool {
        Simulation::new(tree, &mut self.memo, strictness).reads(shape, node, nesting)
    }

    /// The untagged variant that serde will read `node` as.
    pub(in crate::decode::conform) fn variant_taken(
        &mut self,
        tree: &Tree,
        variants: &[Field],
        node: Node,
        nesting: Nesting,
    ) -> Option<usize> {
        let mut simulation = Simulation::new(tree, &mut self.memo, Strictness::Serde);
        simulation.first_variant_to_read(variants, node, nesting)
    }

    /// Whether serde reads `node` in a number of steps that is linear in the reply.
    pub(in crate::decode::conform) fn is_affordable(
        &mut self,
        tree: &Tree,
        shape: &'static Shape,
        node: Node,
    ) -> bool {
        let is_surely_cheap = match self.work {
            SerdeWork::ReadsOnce => true,
            SerdeWork::Copies => (tree.node_count() * MAX_DEPTH) as u64 <= FREE_STEPS,
            SerdeWork::Backtracks => false,
        };
        if is_surely_cheap {
            return true;
        }
        let mut simulation = Simulation::new(tree, &mut self.memo, Strictness::CostOnly);
        simulation.reads(shape, node, Nesting::Own);
        simulation.steps() <= step_budget(tree)
    }
}
