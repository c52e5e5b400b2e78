//! Scoring rules as data: what a report records of them, and the form in which they are applied.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::path::PatternStep;

/// A user's function, which takes a label and an answer and says whether the answer is right.
pub(super) type RuleFn = Arc<dyn Fn(&Value, &Value) -> bool + Send + Sync>;

/// The rules that a report was scored by. The default is none: every field is compared exactly.
///
/// Two reports can be compared only if their rules are equal. A function cannot be stored, so only
/// its path is recorded. If you change what a function accepts, score the baseline again.
///
/// ```
/// use deepseek_typed::eval::Scoring;
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() {
/// let extractor = Mock::new().reply(r#"{"value": "OSLO"}"#).client().extractor::<String>();
/// let cases = [("Norway's capital", "Oslo".to_owned())];
/// let report = extractor.evaluate_with(cases, 1, &Scoring::new().ignore_case()).await;
///
/// assert!(report.rules.ignore_case);
/// assert_eq!(report.rules.to_string(), "ignore_case()");
/// # }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScoringRules {
    /// The paths that were not scored.
    pub ignored: BTreeSet<String>,
    /// Whether letter case was ignored.
    pub ignore_case: bool,
    /// Whether each `Cited` was scored without its quote.
    pub cited_by_value: bool,
    /// The paths that a function judged.
    pub custom: BTreeSet<String>,
}

impl ScoringRules {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Prints the calls that would set these rules, or `none`.
impl fmt::Display for ScoringRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("none");
        }

        let mut calls = Vec::new();
        for path in &self.ignored {
            calls.push(format!("ignore({path:?})"));
        }
        if self.ignore_case {
            calls.push("ignore_case()".to_owned());
        }
        if self.cited_by_value {
            calls.push("cited_by_value()".to_owned());
        }
        for path in &self.custom {
            calls.push(format!("rule({path:?}, ..)"));
        }
        f.write_str(&calls.join(", "))
    }
}

/// Rules whose paths have been checked against one type.
#[derive(Default)]
pub(super) struct ResolvedRules {
    pub ignore_case: bool,
    pub cited_by_value: bool,
    /// Where several match a field, the first applies.
    pub by_path: Vec<PathRule>,
}

pub(super) struct PathRule {
    pub path: Vec<PatternStep>,
    pub action: RuleAction,
}

pub(super) enum RuleAction {
    Ignore,
    Judge(RuleFn),
}
