//! The one trait through which the decoder searches the text that the model read.

use std::ops::Range;

use super::finished::Finished;
use super::matches::Matches;
use crate::json::{Node, Tree};
use crate::lean::Map;
use crate::outcome::Problem;

/// Starts a search of a text. The descriptor of a quote or of a `verbatim` value holds one.
pub type NewSearch = fn(&str) -> Box<dyn Search>;

/// The searches in one text.
pub trait Search: Send + Sync {
    /// Every place where the text has `words` as whole words, if it has any.
    fn find(&self, words: &str) -> Option<Matches>;

    /// The words at `span`, which is one of `matches`, without anything that interrupts them.
    fn words_at(&self, span: &Range<usize>, matches: &Matches) -> String;

    /// Every place where the text has a number of the value that `digits` have, if it has any.
    fn find_number(&self, digits: &str) -> Option<Matches>;

    /// Every place where the text has the date of `value`, which is in the form of RFC 3339.
    fn find_date(&self, value: &str) -> Option<Matches>;

    /// Whether the text has the characters of `words`, though perhaps as part of a word.
    fn contains(&self, words: &str) -> bool;

    /// Tells the model how near the text comes to `words`, which it does not have.
    fn near_miss(&self, words: &str) -> Option<String>;

    /// Chooses one match for each quote of a value. If that is a list, its items follow those that
    /// were placed since the last [`restart`](Self::restart).
    fn place(&self, value: &Unplaced) -> Placed;

    /// Starts a new value, whose quotes have taken no place yet.
    fn restart(&self);

    /// The parts of `value` that a person should look at. The text starts at the byte `offset`
    /// of the one that its spans are in.
    fn warnings(&self, value: &Finished, offset: usize) -> Vec<Problem>;
}

/// A value whose quotes have been found in the text, and not yet placed.
pub struct Unplaced<'a> {
    /// The tree that holds it.
    pub tree: &'a Tree<'a>,
    /// The value.
    pub root: Node,
    /// The matches of each quote's node. There is at least one.
    pub matches: &'a Map<Node, Matches>,
}

/// The span of each quote's node.
pub type Placed = Map<Node, Range<usize>>;
