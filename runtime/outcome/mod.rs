//! Plain data about how a request ended: errors, problems, attempts and token counts.
//!
//! This is the lowest layer, so every other folder may import it.

mod attempt;
mod error;
mod excerpt;
mod kind;
mod path;
mod problem;
mod repair;
mod stored;
mod usage;
mod verdict;

pub use attempt::{Attempt, FinishReason};
pub use error::Error;
pub(crate) use error::{Cause, Result};
pub(crate) use excerpt::excerpt;
pub use kind::ErrorKind;
pub(crate) use path::{Path, Segment, path};
pub use problem::Problem;
pub use repair::Repair;
pub(crate) use repair::Repairs;
pub(crate) use stored::from_text_formats;
pub use usage::{Prices, Usage};
pub(crate) use verdict::Verdict;
