//! Plain data about how a reply fared: its problems, their paths, and its repairs.
//!
//! This is the lowest layer, so every other folder may import it.

mod excerpt;
mod path;
mod problem;
mod quote_record;
mod repair;
mod verdict;

pub use excerpt::excerpt;
pub(crate) use path::path;
pub use path::{Path, Segment};
pub use problem::Problem;
pub use quote_record::QuoteRecord;
pub use repair::{Repair, Repairs};
pub use verdict::{Fatal, Verdict};
