//! Plain data about how a request ended. Every other folder may import it.

mod attempt;
mod error;
mod excerpt;
mod problem;
mod usage;
mod verdict;

pub(crate) use attempt::Repairs;
pub use attempt::{Attempt, FinishReason, Repair};
pub(crate) use error::{Cause, Result};
pub use error::{Error, ErrorKind};
pub(crate) use excerpt::excerpt;
pub use problem::Problem;
pub use usage::{Prices, Usage};
pub(crate) use verdict::Verdict;
