//! Says which parts of a rejected reply are good.
//!
//! `marking` makes a [`Marked`] answer of a decoded one, and `salvage` of a reply that could not be
//! read. `strays` finds the rows that stand in the wrong place.

mod marking;
mod salvage;
mod strays;
mod value;

pub use marking::mark;
pub use salvage::salvage;
pub use value::{Content, Mark, Marked, Row, Standing, hash_of};
