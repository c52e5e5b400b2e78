//! Reads the input file into jobs, each with a key that no other job has.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json_lines::{self, Record};

/// Names a job in the input and in the output.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(untagged, expecting = "`key` must be a string or a whole number")]
pub enum Key {
    Text(String),
    Number(i64),
}

/// A text to extract from.
pub struct Job {
    pub key: Key,
    pub text: String,
}

/// A line of the input: its job, or the reason why it has none.
pub struct Line {
    pub number: usize,
    pub job: Result<Job, String>,
}

/// A line as it is written. Exports often have an `id`, which serves where there is no `key`.
#[derive(Deserialize)]
struct Row {
    key: Option<Key>,
    id: Option<Value>,
    text: String,
}

/// Reads the lines that are not blank, one at a time.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Line>, String> {
    // The program reads its input twice, first to count it. A pipe can be read only once.
    if path.exists() && !path.is_file() {
        return Err(format!("{}: not a regular file", path.display()));
    }

    let records = json_lines::open::<Row>(path)?;
    let mut line_of_key = HashMap::new();
    Ok(records
        .map(move |record| Line { number: record.line, job: unique_job(record, &mut line_of_key) }))
}

fn unique_job(record: Record<Row>, line_of_key: &mut HashMap<Key, usize>) -> Result<Job, String> {
    let row = record
        .content
        .map_err(|error| format!(r#"not of the form {{"key": .., "text": ".."}}: {error}"#))?;

    let key = match (row.key, row.id) {
        (Some(key), _) => key,
        (None, Some(id)) => {
            Key::deserialize(id).map_err(|_| "`id` must be a string or a whole number")?
        }
        (None, None) => return Err("has no `key` and no `id`".to_owned()),
    };

    if let Some(earlier) = line_of_key.get(&key) {
        return Err(format!("has the same key as line {earlier}"));
    }
    line_of_key.insert(key.clone(), record.line);
    Ok(Job { key, text: row.text })
}
