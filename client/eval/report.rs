//! The result of an evaluation, which is also its stored format.
//!
//! Migration: version 1 of the format lacks `paid`, `rules`, `error` and each miss's `differences`.
//! A report that lacks them is written without them, so one of version 1 is written back as it was
//! read.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::diff::Difference;
use super::rules::ScoringRules;
use crate::outcome::Usage;

/// How often an extractor was right, in all and for each field.
///
/// It prints as a table with the worst field first, followed by the first few misses. It serialises
/// with a format version, and every later release opens what this one stores. A report holds the
/// texts of its [`misses`](Self::misses), so store and print it with the same care as those texts.
///
/// ```
/// use deepseek_typed::eval::Report;
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() -> Result<(), serde_json::Error> {
/// let extractor = Mock::new().respond(|_| r#"{"value": 12}"#).client().extractor::<u32>();
/// let report = extractor.evaluate([("a dozen", 12), ("a score", 20)], 8).await;
/// assert!(report.to_string().starts_with("1 of 2 wholly right (50.0%), 0 failed"));
///
/// let stored = serde_json::to_string(&report)?;
/// assert_eq!(serde_json::from_str::<Report>(&stored)?, report);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub(super) version: ReportVersion,
    /// How many cases there were.
    pub cases: usize,
    /// How many values were right as a whole.
    pub right: usize,
    /// How many extractions gave no value.
    pub failed: usize,
    /// The tokens of every attempt, those from a cache included.
    pub usage: Usage,
    /// A report of version 1 did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) paid: Option<Usage>,
    /// Each path that a label or an answer had, those with the most errors first.
    pub fields: Vec<FieldScore>,
    /// Each case that was not right, in the cases' order.
    pub misses: Vec<Miss>,
    /// Every case, in order.
    pub outcomes: Vec<Case>,
    /// The rules that the values were compared by.
    #[serde(default, skip_serializing_if = "ScoringRules::is_empty")]
    pub rules: ScoringRules,
    /// Why the counts are no score: a rule named a path that the type does not have, so that no case
    /// was run, or a case had lists that are too large to pair.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Report {
    /// The tokens that were billed: `usage` without the replies that came from the client's cache.
    ///
    /// A report of version 1 does not say which replies those were, so it gives all of `usage`.
    ///
    /// ```
    /// use deepseek_typed::{Prices, Usage, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() {
    /// let each_reply = Usage { output: 250_000, ..Usage::default() };
    /// let client = Mock::new().usage(each_reply).reply(r#"{"value": 12}"#).client();
    /// let report = client.extractor::<u32>().evaluate([("a dozen", 12)], 1).await;
    ///
    /// assert_eq!(report.paid().cost(Prices { output: 4.0, ..Prices::default() }), 1.0);
    /// # }
    /// ```
    #[must_use]
    pub fn paid(&self) -> Usage {
        self.paid.unwrap_or(self.usage)
    }

    /// Whether every case failed. With an `error`, that means that none was sent.
    pub(super) fn has_no_answer(&self) -> bool {
        self.failed == self.cases
    }
}

/// The score of one field, over all cases. A null counts as a field that is not there.
///
/// ```
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() {
/// let extractor = Mock::new().reply(r#"{"items": [2, 3]}"#).client().extractor::<Vec<u8>>();
/// let report = extractor.evaluate([("one, two, three", vec![1, 2, 3])], 1).await;
///
/// let field = &report.fields[0];
/// assert_eq!(field.path, "[]");
/// assert_eq!((field.right, field.omitted), (2, 1));
/// # }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldScore {
    /// Such as `lines[].amount`, or `value` for a root that is a scalar.
    pub path: String,
    /// How often both sides had it, and agreed.
    pub right: usize,
    /// How often both sides had it, and differed.
    pub wrong: usize,
    /// How often only the label had it, or it was in an invalid part.
    pub omitted: usize,
    /// How often only the answer had it.
    pub invented: usize,
}

impl FieldScore {
    pub(super) fn errors(&self) -> usize {
        // The counts may come from a stored file, and so be anything.
        self.wrong.saturating_add(self.omitted).saturating_add(self.invented)
    }
}

/// A case that was not right. It prints the path, the label and the answer of each bad field.
///
/// ```
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() {
/// let extractor = Mock::new().reply(r#"{"value": 12}"#).client().extractor::<u32>();
/// let report = extractor.evaluate([("a score", 20)], 1).await;
///
/// assert_eq!(report.misses[0].to_string(), "case 0: a score\n  value: label 20, answer 12");
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Miss {
    /// Its place among the cases, from 0.
    pub index: usize,
    /// The input's text.
    pub text: String,
    /// The label, without its null, hidden and ignored fields.
    pub label: Value,
    /// The answer, in the same form. It is null if the extraction failed.
    pub answer: Value,
    /// Why the extraction failed, or why its answer could not be scored.
    pub error: Option<String>,
    /// The fields that were not right, without positions, such as `lines[].amount`.
    pub paths: Vec<String>,
    /// Each place that was not right, with the label as `left` and the answer as `right`. A report
    /// of version 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
}

impl Miss {
    /// Whether it has the values at each path. Version 1 stored only the paths.
    pub(super) fn has_values(&self) -> bool {
        !self.differences.is_empty()
    }
}

/// Whether one case was right, under an id by which another report can find it.
///
/// ```
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() {
/// let extractor = Mock::new().respond(|_| r#"{"value": 12}"#).client().extractor::<u32>();
/// let first = extractor.evaluate([("a dozen", 12)], 1).await;
/// let second = extractor.evaluate([("a score", 20), ("a dozen", 12)], 1).await;
///
/// assert_eq!(first.outcomes[0].id, second.outcomes[1].id);
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// A hash of its input and its label. It is the same under any rules, and in every release.
    pub id: String,
    /// Whether the value was right as a whole.
    pub right: bool,
}

/// The version of the format that a report was made in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(super) struct ReportVersion(u32);

const LATEST_VERSION: u32 = 2;

impl Default for ReportVersion {
    fn default() -> Self {
        Self(LATEST_VERSION)
    }
}

impl TryFrom<u32> for ReportVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if !(1..=LATEST_VERSION).contains(&version) {
            return Err(format!(
                "this report has format version {version}, and this release of deepseek-typed \
                 reads versions 1 to {LATEST_VERSION}"
            ));
        }
        Ok(Self(version))
    }
}
