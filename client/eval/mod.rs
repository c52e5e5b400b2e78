//! Measures how often an extractor is right, and finds likely errors where there are no labels.
//!
//! A valid value is not always a true one. This module, behind the feature `eval`, compares values
//! field by field:
//!
//! - [`Extractor::evaluate`](crate::Extractor::evaluate) scores answers against your labels, and
//!   gives a [`Report`].
//! - [`Scoring`] holds your own rules, such as a field to ignore or a tolerance for a number.
//! - [`Report::compare`] and [`Report::compare_fields`] say whether a change helped.
//! - [`Scoring::differences`] lists where the answers of two models disagree.

// A value passes through the files in this order:
//
// 1. `path` and `scoring` check the user's rules against the type.
// 2. `normalize` turns the value's JSON into a `comparable` tree. It asks `descriptor` what each
//    part of the JSON means.
// 3. `diff` walks two such trees. For lists it asks `pairing`, which uses `feature_index` and
//    `assignment`, within the limits of `effort`.
// 4. `evaluate` adds the results up in a `report`, which `print` shows and `compare` compares.

mod assignment;
mod case_id;
mod comparable;
mod compare;
mod descriptor;
mod diff;
mod effort;
mod evaluate;
mod feature_index;
mod normalize;
mod pairing;
mod path;
mod print;
mod report;
mod rules;
mod scoring;

pub use compare::{Change, FieldChange};
pub use diff::Difference;
pub use report::{Case, FieldScore, Miss, Report};
pub use rules::ScoringRules;
pub use scoring::Scoring;
