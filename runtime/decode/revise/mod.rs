//! Holds a corrected reply to the rejected ones before it.
//!
//! Two rules hold. Nothing is invented: a result is one reply, with at most the patches that the
//! model gave for it. And nothing good is lost: [`Baselines`] rejects an answer that leaves out what
//! an earlier one had right, and warns of each bad row or value that was withdrawn.
//!
//! - `marked` says which parts of an answer are good, and `salvage` finds the answer in a reply
//!   that could not be read. `strays` finds the rows that stand in the wrong place.
//! - `pairing` finds each earlier row among the later ones, by their `resemblance`. Then
//!   `comparison` says what became of it.
//! - `draft` keeps a rejected answer as JSON. `patch` reads a patch of it, and `edit` applies that.

mod baselines;
mod comparison;
mod draft;
mod edit;
mod marked;
mod marking;
mod pairing;
mod patch;
mod resemblance;
mod salvage;
mod strays;

pub(crate) use baselines::{Baselines, RejectedAnswer, Review};
pub(crate) use draft::Draft;
pub(crate) use patch::{BadPart, Patch, PatchReading};
