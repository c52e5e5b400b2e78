//! Turns the descriptor of a root type into the texts that a model is sent.
//!
//! The renderers are const functions. The compiler runs them for each text that a program uses
//! ([`constant`]), and a request with run-time `choices` runs them once more ([`run_time`]).
//!
//! - [`texts`] puts each whole text together from the three writers.
//! - [`json_schema`], [`outline`] and [`example`] are the writers. Each walks the descriptor.
//! - The first two say the same things in different syntax, and share what does not depend on it:
//!   [`plan`] picks the types that get a name, [`node`] classifies a value, [`alternatives`] lists
//!   the forms that it can take, and [`description`] and [`constraints`] put it into words.

mod alternatives;
mod constant;
mod constraints;
mod context;
mod description;
mod example;
mod json_schema;
mod node;
mod outline;
mod plan;
mod run_time;
mod texts;

pub use constant::Texts;
pub(crate) use constant::{HasRoot, Planned, Rendered};
pub use run_time::WithChoices;
pub(crate) use texts::{EXAMPLE, PARAMETERS, PROMPT, SCHEMA};
