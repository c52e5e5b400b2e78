//! Chooses which of its matches each quote of a value stands for.
//!
//! `10 mg` may stand in every row of a text. The right one is in the row that has the other values
//! of the same object, so the quotes of an object are placed together. A value whose quotes have not
//! been placed goes in, and a span for each comes out.
//!
//! - `outline` reduces the value to groups of quotes, with its strings and numbers as hints.
//! - `anchor` finds the row of one group, and `nearest` puts each quote near that. Both
//!   compare places by `cost`.
//! - `claims` remembers the places that are taken, and `placer` walks the groups.
//!
//! An item's places depend on the items before it, and on later ones only where one quote is part
//! of another. So a stream that places one item at a time nearly always agrees with the whole list.

mod anchor;
mod claims;
mod cost;
mod nearest;
mod outline;
mod placer;

pub(super) use outline::Lookup;
pub(crate) use outline::Unplaced;
pub(super) use placer::{Placed, Placer};
