//! The text that the model read, as the decoder sees it.
//!
//! A [`Source`] answers the cheap questions that any reply raises, such as whether a string has a
//! backslash too many (`escapes`). For quotes and `verbatim` values it asks a [`Search`], which
//! only the descriptor of such a value can start. So a plain struct links no search.

mod escapes;
mod finished;
mod matches;
mod pieces;
mod search;
mod text;

pub(crate) use escapes::Escapes;
pub use finished::{Declarations, Finished, Literal};
pub use matches::{Matches, MatchesId};
pub use pieces::Pieces;
pub use search::{NewSearch, Placed, Search, Unplaced};
pub use text::{Source, SourceCoverage};
