//! Carries the good parts of one reply over to the next.
//!
//! A reply with problems leaves a [`Draft`]. With that, the next reply can be a `patch` of the bad
//! parts alone. If it is a whole answer, `losses` notices when it leaves good parts out, and `graft`
//! puts back those that it has spoilt. All of it works on JSON text, and whatever comes out is
//! decoded like any other reply.

mod draft;
mod edit;
mod graft;
mod losses;
mod patch;

pub(crate) use draft::Draft;
pub(crate) use patch::{PatchReading, Patched};
