//! Predicts what serde will do with a value, without running it.
//!
//! For an untagged enum, serde tries each variant in turn on a copy of the value, and ignores
//! unknown keys. So it can pick a variant that loses data, and nested enums can cost it exponential
//! time. The model takes the same steps with a memo, which makes them linear, and counts them.

mod memo;
mod model;
mod simulation;

pub(super) use memo::{Nesting, Strictness};
pub(super) use model::{SerdeModel, SerdeWork};
pub(super) use simulation::takes_unknown_tags;
