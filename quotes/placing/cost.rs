//! Turns the breaks between two terms into one number, by which places are compared.

use std::ops::Range;

use crate::rows::Separation;

/// Beyond this many units of one kind, a term is simply far away.
const MAX_UNITS: usize = 9;

// What one unit between two terms costs. Each is more than the most of the smaller units.
const CLAUSE_COST: usize = 1;
const SENTENCE_COST: usize = 2;
pub(super) const LINE_COST: usize = 20;
const PARAGRAPH_COST: usize = 200;
pub(super) const FAR_COST: usize = 2000;

/// Whether the text has two terms in the order in which the value has them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Direction {
    AsInValue,
    Reversed,
}

pub(super) fn direction(
    one: &Range<usize>,
    its_order: usize,
    other: &Range<usize>,
    others_order: usize,
) -> Direction {
    if one == other || (one.start < other.start) == (its_order < others_order) {
        return Direction::AsInValue;
    }
    Direction::Reversed
}

/// The cost of the largest kind of break in `apart`.
///
/// A way against the order of the fields counts more than double. In
/// `Name: Ada⏎Dose: 5⏎Name: Bob⏎Dose: 5`, Bob's dose is the one after him.
pub(super) fn cost_of(apart: Separation, direction: Direction) -> usize {
    let weighed = |units: usize| match direction {
        Direction::AsInValue => units.min(MAX_UNITS),
        Direction::Reversed => (2 * units + 1).min(MAX_UNITS),
    };

    if apart.paragraphs > 0 {
        weighed(apart.paragraphs) * PARAGRAPH_COST
    } else if apart.lines > 0 {
        weighed(apart.lines) * LINE_COST
    } else if apart.rows > 0 {
        weighed(apart.rows) * SENTENCE_COST
    } else {
        apart.clauses.min(1) * CLAUSE_COST
    }
}
