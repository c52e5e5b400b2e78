//! Finds every place where a text has the words that a model wrote.
//!
//! Both sides are folded, so that two spellings of the same words are equal, and then matched
//! exactly. A match by edit distance would accept a changed digit and an added "not".
//!
//! `fold` makes the folded form, `index` finds its bytes, and `view` checks the spaces and dashes of
//! each candidate. `finder` searches the text both as written and without its marks, and
//! `interrupted` searches it in the order of its columns.

mod finder;
mod fold;
mod gap;
mod index;
mod interrupted;
mod near_miss;
mod view;

pub(super) use finder::Finder;
pub(crate) use interrupted::InterruptedFinder;
