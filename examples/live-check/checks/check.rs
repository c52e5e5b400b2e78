//! What a check is, and what it finds.

use std::error::Error;

use futures_util::future::LocalBoxFuture;

use super::probe::Probe;

/// An error counts as an unexpected answer, unless the traffic shows an outage.
pub type Outcome = Result<Finding, Box<dyn Error>>;

pub type Run = fn(Probe) -> LocalBoxFuture<'static, Outcome>;

#[derive(Clone, Copy)]
pub struct Check {
    pub kind: Kind,
    pub name: &'static str,
    /// Empty for a check that asks no model.
    pub model: &'static str,
    pub expected: &'static str,
    pub run: Run,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The library relies on it. If it fails, so does the command.
    Assumption,
    /// The library works whatever the answer is.
    Question,
    /// It measures a model or a setting, and runs only if it is asked for.
    Comparison,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub verdict: Verdict,
    pub happened: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    AsExpected,
    Unexpected,
    NotChecked,
}

impl Check {
    /// The name that its traffic is saved under.
    pub fn source(&self) -> String {
        if self.model.is_empty() {
            return self.name.to_owned();
        }
        format!("{}/{}", self.name, self.model)
    }
}

impl Finding {
    pub fn as_expected(happened: impl Into<String>) -> Self {
        Self { verdict: Verdict::AsExpected, happened: happened.into() }
    }

    pub fn unexpected(happened: impl Into<String>) -> Self {
        Self { verdict: Verdict::Unexpected, happened: happened.into() }
    }

    pub fn not_checked(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::NotChecked, happened: reason.into() }
    }
}
