//! Chooses which occurrence in the text each quote of an extracted value stands for.
//!
//! `10 mg` may stand in every row of a text, where a row is a sentence, a line of a list or a row
//! of a table. The right occurrence is in the row that has the other fields of the same object. So
//! the quotes of an object are placed together, as a *group*.
//!
//! Start at [`Placer::place`], which takes the extracted value and gives a span for each quote.
//!
//! - `outline` reduces the value to groups. The plain strings and numbers of an object are *hints*:
//!   they get no span, but a row that holds them is preferred.
//! - `anchor` finds the row of one group, and `nearest` puts each quote near that. Both compare
//!   places by `cost`.
//! - `claims` remembers the places that are taken. To use one again costs more, but is allowed.
//! - `placer` walks the groups.
//!
//! The places of a list's item depend on the items before it, and on later ones only where one quote
//! is part of another. So a stream, which places one item at a time, nearly always agrees with the
//! whole list. Where it does not, the places in the whole list are final.

mod anchor;
mod claims;
mod cost;
mod nearest;
mod outline;
mod placer;

pub(super) use placer::Placer;
