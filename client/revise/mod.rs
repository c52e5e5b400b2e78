//! Holds a corrected reply to the rejected ones before it.
//!
//! Two rules hold. Nothing is invented: a result is one reply, with at most the patches that the
//! model gave for it. And nothing good is lost: [`Baselines`] rejects an answer that leaves out what
//! an earlier one had right, and warns of each bad row or value that was withdrawn.
//!
//! - The runtime says which parts of an answer are good, and gives it as a `Marked` value.
//! - `pairing` finds each earlier row among the later ones, by their `resemblance`. Then
//!   `comparison` says what became of it.
//! - `draft` keeps a rejected answer as JSON. `patch` reads a patch of it, and `edit` applies that.

mod baselines;
mod comparison;
mod draft;
mod edit;
mod pairing;
mod patch;
mod resemblance;

pub(crate) use baselines::{Baselines, RejectedAnswer, Review};
pub(crate) use draft::Draft;
pub(crate) use patch::{BadPart, Patch, PatchReading};
