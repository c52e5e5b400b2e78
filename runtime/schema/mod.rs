//! What a Rust type looks like in JSON, and the texts that tell a model so.
//!
//! A derive emits one *descriptor* for each type: a tree of constant data, whose nodes are
//! [`Shape`](shape::Shape)s. The schema, the example, the prompt and the decoder all read that one
//! tree, so they cannot disagree.
//!
//! The folder has these parts, each of which imports only from those listed before it:
//!
//! 1. [`const_eval`] has the loops and collections that const code lacks.
//! 2. [`shape`] is the descriptor. [`rules`], [`format`](mod@format), [`pattern`], [`hook`],
//!    [`plain_form`] and [`map_keys`] are what it holds. [`view`], [`finite`], [`root`], [`position`], [`names`] and
//!    [`choices`] answer questions about it. [`constants`] fills it from the constants in attributes.
//! 3. [`check`] turns a descriptor that cannot work into a compile error, and [`render`] turns one
//!    into text. Neither imports the other.
//! 4. [`traits`] ties a Rust type to its descriptor and its texts. [`standard`], [`structured`],
//!    [`json_string`] and `foreign` implement it for types that have no derive. [`hints`] words the
//!    errors for types that lack it.

pub(crate) mod check;
pub(crate) mod choices;
pub(crate) mod const_eval;
pub(crate) mod constants;
mod finite;
#[cfg(any(
    feature = "chrono",
    feature = "jiff",
    feature = "rust_decimal",
    feature = "time",
    feature = "url",
    feature = "uuid"
))]
mod foreign;
pub(crate) mod format;
mod grammar;
pub(crate) mod hints;
pub(crate) mod hook;
pub(crate) mod json_string;
mod loose_date;
pub(crate) mod map_keys;
pub(crate) mod names;
pub(crate) mod pattern;
pub(crate) mod plain_form;
pub(crate) mod position;
pub(crate) mod render;
mod root;
pub(crate) mod rules;
pub(crate) mod shape;
pub(crate) mod standard;
mod structured;
mod traits;
pub(crate) mod view;

pub use root::Root;
pub use traits::{Schema, Tool};
