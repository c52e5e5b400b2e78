//! How an [`Extracted`] is stored. `tests/fixtures/extracted-v*` pin the forms.
//!
//! Migration: a format such as bincode has no optional fields, so one more field would keep it from opening
//! what earlier releases wrote. There the problems and the warnings each travel in one more attempt,
//! with a marked model.

use std::borrow::Cow;

use deepseek_typed_quotes::Quotes;
use deepseek_typed_runtime::Problem;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::extracted::Extracted;
use crate::outcome::{Attempt, Usage, from_text_formats};

const PROBLEMS_MODEL: &str = "\0problems";
const WARNINGS_MODEL: &str = "\0warnings";

#[derive(Serialize, Deserialize)]
#[serde(rename = "Extracted")]
struct Stored<'a, V> {
    value: V,
    usage: Usage,
    attempts: Cow<'a, [Attempt]>,
    // Migration: earlier releases stored a result without some of the fields below.
    #[serde(default)]
    quotes: Cow<'a, Quotes>,
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "from_text_formats"
    )]
    problems: Vec<Problem>,
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "from_text_formats"
    )]
    warnings: Vec<Problem>,
}

impl<T: Serialize> Serialize for Extracted<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stored = Stored {
            value: &self.value,
            usage: self.usage,
            attempts: Cow::Borrowed(&self.attempts),
            quotes: Cow::Borrowed(&self.quotes),
            problems: self.problems.clone(),
            warnings: self.warnings.clone(),
        };
        if !serializer.is_human_readable() {
            pack(&mut stored.problems, PROBLEMS_MODEL, &mut stored.attempts);
            pack(&mut stored.warnings, WARNINGS_MODEL, &mut stored.attempts);
        }
        stored.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Extracted<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let mut attempts = stored.attempts.into_owned();
        let warnings = unpack(WARNINGS_MODEL, &mut attempts).unwrap_or(stored.warnings);
        let problems = unpack(PROBLEMS_MODEL, &mut attempts).unwrap_or(stored.problems);

        let quotes = stored.quotes.into_owned();
        Ok(Self { value: stored.value, usage: stored.usage, attempts, quotes, problems, warnings })
    }
}

fn pack(problems: &mut Vec<Problem>, marker: &str, attempts: &mut Cow<[Attempt]>) {
    if !problems.is_empty() {
        let problems = std::mem::take(problems);
        attempts.to_mut().push(Attempt {
            model: marker.to_owned(),
            problems,
            ..Attempt::default()
        });
    }
}

fn unpack(marker: &str, attempts: &mut Vec<Attempt>) -> Option<Vec<Problem>> {
    let carrier = attempts.pop_if(|last| last.model == marker)?;
    Some(carrier.problems)
}
