//! Scores an extractor on labelled texts, and says whether a change made it better.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example score -- examples/score/reviews.jsonl [REPORT.json]
//!
//! Each line of the input is `{"text": "..", "label": {..}}`. The first run writes REPORT.json, and
//! later runs are compared with it. To try that, change a doc comment of `Review` and run again.
//!
//! Replies are kept in `target/score-cache`, or in the folder that SCORE_CACHE names, so a run in
//! which nothing has changed is free.

#[path = "../common/json_lines.rs"]
mod json_lines;
#[path = "../common/prices.rs"]
mod prices;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use deepseek_typed::eval::Report;
use deepseek_typed::prelude::*;
use indicatif::ProgressIterator;
use serde::{Deserialize, Serialize};

const CONCURRENCY: usize = 8;

/// A customer's review of a product.
#[derive(Deserialize, Serialize, JsonOutput)]
// A misspelt key in a label must be an error. Otherwise it would be read as "no product".
#[serde(deny_unknown_fields)]
struct Review {
    /// The product, in English and in lower case
    product: Option<String>,
    sentiment: Sentiment,
}

#[derive(Deserialize, Serialize, Schema)]
#[serde(rename_all = "lowercase")]
enum Sentiment {
    Positive,
    Mixed,
    Negative,
}

/// A text, and the value that should come of it.
#[derive(Deserialize)]
struct Case {
    text: String,
    label: Review,
}

#[tokio::main]
async fn main() -> ExitCode {
    if let Err(error) = run().await {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn run() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let cases_path = paths.next().ok_or("usage: score CASES.jsonl [REPORT.json]")?;
    let baseline_path = paths.next();
    let cases = read_cases(&cases_path)?;

    let cache = std::env::var_os("SCORE_CACHE").unwrap_or_else(|| "target/score-cache".into());
    let client = Client::builder().env().cache(cache).build()?;
    let extractor = client.extractor::<Review>().temperature(0);

    // Cases are taken as earlier ones finish, so the progress bar follows the work.
    let cases = cases.into_iter().progress().map(|case| (case.text, case.label));
    let report = extractor.evaluate(cases, CONCURRENCY).await;

    // A table of the fields, and then the first few misses.
    println!("{report}");
    println!("\nthis run cost ${:.4}", report.paid().cost(prices::PRICES));
    if report.failed == report.cases {
        return Err("every case failed".into());
    }

    match baseline_path {
        Some(path) if path.exists() => compare_with_baseline(&report, &path)?,
        Some(path) => std::fs::write(path, serde_json::to_vec(&report)?)?,
        None => {}
    }
    Ok(())
}

/// Gives every case, or else lists every bad line. A score on some of the cases would mislead.
fn read_cases(path: &Path) -> Result<Vec<Case>, String> {
    let mut cases = Vec::new();
    let mut bad_lines = Vec::new();
    for record in json_lines::open(path)? {
        match record.content {
            Ok(case) => cases.push(case),
            Err(error) => bad_lines.push(format!("line {}: {error}", record.line)),
        }
    }

    if !bad_lines.is_empty() {
        let form = r#"{"text": .., "label": ..}"#;
        return Err(format!("each line must be {form}\n{}", bad_lines.join("\n")));
    }
    if cases.is_empty() {
        return Err(format!("{} has no cases", path.display()));
    }
    Ok(cases)
}

fn compare_with_baseline(report: &Report, path: &Path) -> Result<(), Box<dyn Error>> {
    let stored = std::fs::read(path)?;
    let baseline: Report =
        serde_json::from_slice(&stored).map_err(|error| format!("{}: {error}", path.display()))?;

    // This uses the cases that both runs have, so the baseline outlives a change to the file.
    let field_changes = report.compare_fields(&baseline)?;
    let summary = match report.compare(&baseline) {
        Ok(change) => change.to_string(),
        // Once the fields have been compared, only the cases can still differ.
        Err(_) => "the cases have changed, so only those in both runs are compared".to_owned(),
    };

    println!("\nagainst {}: {summary}", path.display());
    for change in field_changes {
        println!("  {change}");
    }
    Ok(())
}
