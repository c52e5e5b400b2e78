//! The scores of one evaluation.

use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::Usage;
use crate::outcome::excerpt;

/// How often an extractor was right, in all and for each field.
///
/// It prints as a table, the worst field first. It serialises with a format version, and every later
/// release opens what this one stores. A stored report holds the texts of its [`misses`](Self::misses).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    version: Version,
    /// How many cases there were.
    pub cases: usize,
    /// How many values were right as a whole.
    pub right: usize,
    /// How many extractions gave no value.
    pub failed: usize,
    /// The tokens of every attempt, those from a cache included.
    pub usage: Usage,
    /// Each path that a label or an answer had, by the number of errors.
    pub fields: Vec<FieldScore>,
    /// Each case that was not right, in the cases' order.
    pub misses: Vec<Miss>,
    /// Every case, in order.
    pub outcomes: Vec<Case>,
}

/// The score of one field. A null or a missing field counts as not had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldScore {
    /// Such as `lines[].amount`; `value` for a root that is a scalar.
    pub path: String,
    /// Both sides have it, and agree.
    pub right: usize,
    /// Both sides have it, and differ.
    pub wrong: usize,
    /// Only the label has it.
    pub omitted: usize,
    /// Only the answer has it.
    pub invented: usize,
}

/// A case that was not right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Miss {
    /// Its place among the cases, from 0.
    pub index: usize,
    /// The input's text.
    pub text: String,
    /// The label, without its null members.
    pub label: Value,
    /// The answer, likewise; null if there was none.
    pub answer: Value,
    /// Why there was none.
    pub error: Option<String>,
    /// The fields that were not right.
    pub paths: Vec<String>,
}

/// How one case went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// A hash of its input and its label.
    pub id: String,
    /// Whether the value was right as a whole.
    pub right: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Version;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        1_u32.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            1 => Ok(Self),
            other => Err(D::Error::custom(format!(
                "this report has format version {other}, and this release of deepseek-typed reads version 1"
            ))),
        }
    }
}

impl FieldScore {
    pub(super) fn errors(&self) -> usize {
        self.wrong.saturating_add(self.omitted).saturating_add(self.invented)
    }
}

fn percent(part: usize, all: usize) -> String {
    if all == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * part as f64 / all as f64) }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, right, failed, usage, .. } = self;
        writeln!(
            f,
            "{right} of {cases} wholly right ({}), {failed} failed\n",
            percent(*right, *cases)
        )?;
        // A map's key is part of a path, and comes from the model.
        let paths: Vec<_> = self.fields.iter().map(|field| excerpt(&field.path, 60)).collect();
        let width = paths.iter().map(|path| path.chars().count()).fold("field".len(), usize::max);
        writeln!(f, "{:width$}   right   wrong  omitted  invented    score", "field")?;
        for (path, field @ FieldScore { right, wrong, omitted, invented, .. }) in
            paths.iter().zip(&self.fields)
        {
            let score = percent(*right, field.errors().saturating_add(*right));
            writeln!(f, "{path:width$} {right:7} {wrong:7} {omitted:8} {invented:9} {score:>8}")?;
        }
        let input = usage.cache_hit.saturating_add(usage.cache_miss);
        write!(
            f,
            "\ntokens: {input} in ({} from the server's cache), {} out",
            usage.cache_hit, usage.output
        )?;
        let failure = self.misses.iter().find_map(|miss| miss.error.as_deref());
        failure.map_or(Ok(()), |why| write!(f, "\nfirst failure: {}", excerpt(why, 300)))
    }
}
