//! The checks. To add one, write an async function from a [`Probe`] to a [`Finding`], and list it
//! in `list.rs`.
//!
//! `library.rs` and `corrections.rs` use the library as a program would. `questions.rs` sends
//! requests that the library never would. `observations.rs` sends nothing, and reads the traffic.
//! `comparisons.rs` scores models and settings on the texts of `labelled.rs`.

mod check;
mod comparisons;
mod corrections;
pub mod labelled;
mod library;
mod list;
mod observations;
mod probe;
mod questions;
pub mod samples;
mod scan;

pub use check::{Check, Finding, Kind, Verdict};
pub use list::{COMPARE, select};
pub use probe::Probe;
