//! Counts what a client and its clones spend, and keeps that within their budget.
//!
//! Before a request is sent, the [`Account`] admits it and reserves the most that it could cost.
//! The request holds that as a [`Charge`], which books the real cost however the request ends.
//! `estimate` stands in where the service reports no usage.

mod account;
mod budget;
mod estimate;

pub(super) use account::{Account, Charge};
pub(super) use budget::Budget;
pub(super) use estimate::Estimate;
