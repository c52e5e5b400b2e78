//! How an [`Attempt`] is stored. `tests/fixtures/extracted-v*` pin the forms.
//!
//! Migration: a format such as bincode has no optional fields, so one more field would keep it from opening
//! what earlier releases wrote. There the correction travels as a last problem, with a marked path.

use std::time::Duration;

use deepseek_typed_runtime::{Problem, Repair};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::attempt::{Attempt, FinishReason};
use super::usage::Usage;

/// No real path has a control character.
const CORRECTION_PATH: &str = "\0correction";

#[derive(Serialize, Deserialize)]
#[serde(remote = "Attempt", rename = "Attempt")]
struct StoredAttempt {
    raw: String,
    reasoning: Option<String>,
    finish_reason: FinishReason,
    repairs: Vec<Repair>,
    problems: Vec<Problem>,
    usage: Usage,
    model: String,
    latency: Duration,
    resends: u32,
    trace_id: Option<String>,
    cached: bool,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "from_text_formats"
    )]
    correction: Option<String>,
}

impl Serialize for Attempt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return StoredAttempt::serialize(self, serializer);
        }
        let mut packed = self.clone();
        if let Some(correction) = packed.correction.take() {
            let mut carrier = Problem::whole("");
            carrier.path = CORRECTION_PATH.to_owned();
            carrier.message = correction;
            packed.problems.push(carrier);
        }
        StoredAttempt::serialize(&packed, serializer)
    }
}

impl<'de> Deserialize<'de> for Attempt {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut attempt = StoredAttempt::deserialize(deserializer)?;
        if let Some(carrier) = attempt.problems.pop_if(|last| last.path == CORRECTION_PATH) {
            attempt.correction = Some(carrier.message);
        }
        Ok(attempt)
    }
}

/// Reads a field that binary formats do not have. A unit takes no bytes there.
pub(crate) fn from_text_formats<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    if deserializer.is_human_readable() {
        return T::deserialize(deserializer);
    }
    <()>::deserialize(deserializer)?;
    Ok(T::default())
}
