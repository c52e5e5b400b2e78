//! Scores an extractor on a JSON Lines file of `text` and `label`.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example score -- examples/score/reviews.jsonl [REPORT.json]
//!
//! Replies are kept in `target/score-cache`, or in SCORE_CACHE, so a rerun is free. If REPORT.json
//! exists the run is compared with it, and else it is written. Change a doc comment below, and run again.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use deepseek_typed::eval::Report;
use deepseek_typed::prelude::*;
use indicatif::ProgressIterator;
use serde::{Deserialize, Serialize};

/// A customer's review of a product.
#[derive(Deserialize, Serialize, JsonOutput)]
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

#[derive(Deserialize)]
struct Case {
    text: String,
    label: Review,
}

/// Every case, or every bad line: a score on some of the cases would mislead.
fn read(path: &Path) -> Result<Vec<(String, Review)>, String> {
    let file = std::fs::read_to_string(path).map_err(|why| format!("{}: {why}", path.display()))?;
    let (mut cases, mut faults) = (Vec::new(), Vec::new());
    let lines = (1..).zip(file.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        match serde_json::from_str(line) {
            Ok(Case { text, label }) => cases.push((text, label)),
            Err(why) => faults
                .push(format!("line {number}: {}", why.to_string().replace(" at line 1 ", " at "))),
        }
    }
    match (&faults[..], &cases[..]) {
        ([], []) => Err(format!("{} has no cases", path.display())),
        ([], _) => Ok(cases),
        _ => {
            Err(format!("each line must be {{\"text\": .., \"label\": ..}}\n{}", faults.join("\n")))
        }
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    run().await.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn run() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let cases = read(&paths.next().ok_or("usage: score CASES.jsonl [REPORT.json]")?)?;
    let cache = std::env::var_os("SCORE_CACHE").unwrap_or_else(|| "target/score-cache".into());
    let extractor =
        Client::builder().env().cache(cache).build()?.extractor::<Review>().temperature(0);

    // Cases are taken as earlier ones finish, so the bar follows the work.
    let report = extractor.evaluate(cases.into_iter().progress(), 8).await;
    println!("{report}");
    for miss in report.misses.iter().filter(|miss| miss.error.is_none()).take(5) {
        println!("\n{:?}\n  label  {}\n  answer {}", miss.text, miss.label, miss.answer);
    }
    match paths.next() {
        _ if report.failed == report.cases => return Err("every case failed".into()),
        Some(path) if path.exists() => {
            let earlier: Report = serde_json::from_slice(&std::fs::read(&path)?)
                .map_err(|why| format!("{}: {why}", path.display()))?;
            println!("\nagainst {}: {}", path.display(), report.compare(&earlier)?);
        }
        Some(path) => std::fs::write(path, serde_json::to_vec(&report)?)?,
        None => {}
    }
    Ok(())
}
