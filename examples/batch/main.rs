//! Extracts from every line of a JSON Lines file, and appends the values to another.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example batch -- examples/batch/reviews.jsonl out.jsonl
//!
//! A line in is `{"key": .., "text": ".."}` and a line out is `{"key": .., "value": {..}}`. A rerun
//! skips the keys that are in the output, so it is safe to kill this and start it again.

mod files;

use std::cell::Cell;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use deepseek_typed::Usage;
use deepseek_typed::prelude::*;
use futures_util::{StreamExt, stream};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

const CONCURRENCY: usize = 32;

/// A customer's review of a product.
#[derive(Deserialize, Serialize, JsonOutput)]
struct Review {
    /// The product, in English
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

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Says whether every line now has a value.
async fn run() -> Result<bool, Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else {
        return Err("usage: batch INPUT.jsonl OUTPUT.jsonl".into());
    };
    let extractor = Client::from_env()?.extractor::<Review>();
    let total = files::jobs(input)?.count();
    let (mut output, finished) = files::Output::open(output)?;

    let bar = ProgressBar::new(total as u64);
    let [done, skipped, failed] = [(); 3].map(|()| Cell::new(0));
    let count = |tally: &Cell<usize>| {
        tally.set(tally.get() + 1);
        bar.inc(1);
    };
    let fail = |line: usize, why: &dyn std::fmt::Display| {
        bar.suspend(|| eprintln!("line {line}: {why}"));
        count(&failed);
    };

    let jobs = files::jobs(input)?.filter_map(|(line, job)| {
        let job = job.map_err(|why| fail(line, &why)).ok()?;
        if finished.contains(&job.key) {
            count(&skipped);
            return None;
        }
        Some(((line, job.key), job.text))
    });
    let (mut results, mut usage) =
        (extractor.batch(stream::iter(jobs), CONCURRENCY), Usage::default());
    while let Some(((line, key), outcome)) = results.next().await {
        match outcome {
            Ok(extracted) => {
                usage += extracted.usage;
                output.append(&key, &extracted.value)?;
                count(&done);
            }
            Err(error) => {
                usage += error.usage();
                fail(line, &error);
            }
        }
    }
    bar.finish_and_clear();

    let (done, skipped, failed) = (done.get(), skipped.get(), failed.get());
    let untouched = total.saturating_sub(done + skipped + failed);
    eprintln!("{done} done, {skipped} done before, {failed} failed, {untouched} not started");
    eprintln!(
        "tokens: {} in from the cache, {} in fresh, {} out",
        usage.cache_hit, usage.cache_miss, usage.output
    );
    Ok(failed + untouched == 0)
}
