//! Whether the difference between two reports is more than chance.

use std::fmt;

use super::{Case, Report};
use crate::Error;

/// How one report differs from an earlier one on the same cases.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The cases that are wholly right now, and were not.
    pub better: usize,
    /// The cases that were wholly right, and are not.
    pub worse: usize,
    /// The chance of a split at least this uneven if nothing had changed: McNemar's exact test,
    /// two-sided. Below 0.05 is the usual sign of a real change.
    pub p_value: f64,
}

impl Report {
    /// Compares the whole values, case by case.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) unless both have the same inputs and labels, in any order.
    pub fn compare(&self, earlier: &Self) -> Result<Change, Error> {
        let [now, before] = [self, earlier].map(|report| {
            let mut cases: Vec<&Case> = report.outcomes.iter().collect();
            cases.sort_by_key(|case| &case.id);
            cases
        });
        if !now.iter().map(|case| &case.id).eq(before.iter().map(|case| &case.id)) {
            return Err(Error::config(format!(
                "these reports are on different cases ({} and {}); evaluate the same texts with the same labels",
                now.len(),
                before.len()
            )));
        }
        let count = |wanted| {
            now.iter()
                .zip(&before)
                .filter(|(now, before)| (now.right, before.right) == wanted)
                .count()
        };
        let (better, worse) = (count((true, false)), count((false, true)));
        Ok(Change { better, worse, p_value: sign_test(better.min(worse), better + worse) })
    }
}

/// Twice the chance of at most `fewer` heads in `tosses`. Logarithms keep the terms from underflowing.
fn sign_test(fewer: usize, tosses: usize) -> f64 {
    let mut term = -(tosses as f64);
    let mut tail = term.exp2();
    for heads in 1..=fewer {
        term += ((tosses - heads + 1) as f64 / heads as f64).log2();
        tail += term.exp2();
    }
    (2.0 * tail).min(1.0)
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} better, {} worse, p = {:.4}", self.better, self.worse, self.p_value)
    }
}
