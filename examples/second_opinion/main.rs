//! Runs two models over a file, and writes the rows that a person should check.
//!
//! It shows `Scoring::differences`, which needs no labels: where two models disagree, one of them
//! is wrong.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example second_opinion -- TEXTS.jsonl > to-check.jsonl
//!
//! Each line of the input is `{"text": ".."}`, as in `examples/second_opinion/orders.jsonl`. Each
//! line of the output has the input's line number, its `key` or `id` if it has one, its text, and
//! either the `differences` or an `error`. In a difference, `left` is the first model's answer.
//!
//! DEEPSEEK_MODEL and SECOND_MODEL name other models than `deepseek-v4-pro` and `deepseek-flash`.
//! With neither DEEPSEEK_API_KEY nor DEEPSEEK_BASE_URL it runs on a script, and says so.

#[path = "../common/json_lines.rs"]
mod json_lines;
mod script;

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use deepseek_typed::Extractor;
use deepseek_typed::eval::{Difference, Scoring};
use deepseek_typed::prelude::*;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const CONCURRENCY: usize = 8;

/// A customer's order.
#[derive(Deserialize, Serialize, JsonOutput)]
struct Order {
    customer: String,
    lines: Vec<Line>,
    /// The order in one sentence
    summary: String,
}

#[derive(Deserialize, Serialize, Schema)]
struct Line {
    /// The part, in the singular
    part: String,
    quantity: u32,
}

/// A line of the input.
#[derive(Default, Deserialize, Serialize)]
struct Row {
    #[serde(skip_deserializing)]
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    text: String,
}

/// A line of the output.
#[derive(Serialize)]
struct RowToCheck<'a> {
    #[serde(flatten)]
    row: &'a Row,
    #[serde(flatten)]
    reason: Reason,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Reason {
    Differences(Vec<Difference>),
    /// A model gave no value, so nothing vouches for the other's.
    Error(String),
}

/// A model's value for one row, or the reason why it gave none.
type Answer = Result<Order, String>;

#[tokio::main]
async fn main() -> ExitCode {
    let has_model = setting("DEEPSEEK_API_KEY").or(setting("DEEPSEEK_BASE_URL")).is_some();
    let result = if has_model { ask_models().await } else { play_script().await };

    if let Err(error) = result {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn ask_models() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [path] = paths.as_slice() else {
        return Err("usage: second_opinion TEXTS.jsonl > TO-CHECK.jsonl".into());
    };
    let rows = read_rows(path)?;

    let first_model = setting("DEEPSEEK_MODEL").unwrap_or_else(|| "deepseek-v4-pro".to_owned());
    let second_model = setting("SECOND_MODEL").unwrap_or_else(|| "deepseek-flash".to_owned());
    if first_model == second_model {
        return Err(format!("both models are {first_model}; set SECOND_MODEL to another").into());
    }

    let client = Client::from_env()?;
    let first = client.extractor().model(first_model);
    let second = client.extractor().model(second_model);
    write_rows_to_check(&rows, &first, &second).await
}

async fn play_script() -> Result<(), Box<dyn Error>> {
    eprintln!("Neither DEEPSEEK_API_KEY nor DEEPSEEK_BASE_URL is set, so no file has been read.");
    eprintln!("What follows comes from a script: fixed texts, and scripted replies of two models.");

    let mut rows = Vec::new();
    for (index, text) in script::TEXTS.iter().enumerate() {
        rows.push(Row { line: index + 1, text: text.to_string(), ..Row::default() });
    }
    let first = script::client(script::FIRST_REPLIES).extractor();
    let second = script::client(script::SECOND_REPLIES).extractor();
    write_rows_to_check(&rows, &first, &second).await
}

async fn write_rows_to_check(
    rows: &[Row],
    first: &Extractor<Order>,
    second: &Extractor<Order>,
) -> Result<(), Box<dyn Error>> {
    // Two models never word a summary alike, so it would flag every row.
    let scoring = Scoring::new().ignore("summary").ignore_case();
    // A misspelt path should be found before any tokens are spent.
    scoring.check::<Order>()?;

    let (by_first, by_second) = tokio::join!(answers(first, rows), answers(second, rows));

    let mut differing = 0;
    let mut failed = 0;
    for (index, row) in rows.iter().enumerate() {
        let reason = match (&by_first[index], &by_second[index]) {
            (Ok(left), Ok(right)) => Reason::Differences(scoring.differences(left, right)?),
            (Err(error), _) => Reason::Error(format!("first model: {error}")),
            (_, Err(error)) => Reason::Error(format!("second model: {error}")),
        };
        match &reason {
            Reason::Differences(differences) if differences.is_empty() => continue,
            Reason::Differences(_) => differing += 1,
            Reason::Error(_) => failed += 1,
        }
        writeln!(io::stdout(), "{}", serde_json::to_string(&RowToCheck { row, reason })?)?;
    }

    let agreeing = rows.len() - differing - failed;
    eprintln!("{agreeing} agree, {differing} differ, {failed} failed");
    if failed == rows.len() {
        return Err("every row failed".into());
    }
    Ok(())
}

/// One model's answers, in the order of the rows.
async fn answers(extractor: &Extractor<Order>, rows: &[Row]) -> Vec<Answer> {
    // A batch ends early on a bad key or an empty balance, and some rows then keep this.
    let mut answers = Vec::new();
    answers.resize_with(rows.len(), || Err("not sent, after an earlier failure".to_owned()));

    let texts = rows.iter().map(|row| &row.text).enumerate();
    let mut results = extractor.batch(texts, CONCURRENCY);
    while let Some((index, result)) = results.next().await {
        answers[index] = result.map(|done| done.value).map_err(|error| error.to_string());
    }
    answers
}

/// Gives every row, or else the first bad line. A row that was left out would look as if it agreed.
fn read_rows(path: &Path) -> Result<Vec<Row>, String> {
    let mut rows = Vec::new();
    for record in json_lines::open::<Row>(path)? {
        let line = record.line;
        let row = record.content.map_err(|error| format!("line {line}: {error}"))?;
        rows.push(Row { line, ..row });
    }

    if rows.is_empty() {
        return Err(format!("{} has no rows", path.display()));
    }
    Ok(rows)
}

/// An environment variable, unless it is unset or blank.
fn setting(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    if value.is_empty() { None } else { Some(value) }
}
