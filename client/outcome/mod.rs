//! Plain data about how a request ended: errors, attempts and token counts.
//!
//! This is the lowest layer, so every other folder may import it.

mod attempt;
mod error;
mod kind;
mod stored;
mod usage;
mod verdict;

pub use attempt::{Attempt, FinishReason};
pub use error::Error;
pub(crate) use error::{Cause, Result};
pub use kind::ErrorKind;
pub(crate) use stored::from_text_formats;
pub use usage::{Prices, Usage};
pub(crate) use verdict::{FatalError, Verdict, into_value};
