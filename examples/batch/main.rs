//! Extracts a value from every line of a JSON Lines file, and appends the values to another.
//!
//! It shows `Extractor::batch`: many requests at once, and a failure that costs only its own line.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example batch -- examples/batch/reviews.jsonl out.jsonl
//!
//! Add `--budget 5` to spend no more than about five US dollars in this run, by the prices in
//! `common/prices.rs`. The texts that the budget does not cover are left for the next run.
//!
//! An input line is `{"key": .., "text": ".."}`, where `id` may stand for `key`. An output line is
//! `{"key": .., "value": {..}}`. A second run skips the keys that are already in the output, so it
//! is safe to kill the program and start it again.
//!
//! The exit code is 0 if every line has a value, 1 if some have none, and 2 for any other error.

mod arguments;
mod input;
#[path = "../common/json_lines.rs"]
mod json_lines;
mod output;
#[path = "../common/prices.rs"]
mod prices;

use std::cell::RefCell;
use std::collections::HashSet;
use std::error::Error;
use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use deepseek_typed::prelude::*;
use deepseek_typed::{ErrorKind, Usage};
use futures_util::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};

use arguments::Arguments;
use input::{Job, Key, Line};
use prices::PRICES;

/// The most requests at once. The batch sends fewer if the service reports a rate limit.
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

/// Goes into the batch with a text, and comes back with its result.
struct Origin {
    line: usize,
    key: Key,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(progress) if progress.is_complete() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

async fn run() -> Result<Progress, Box<dyn Error>> {
    let Arguments { input_path, output_path, budget } = &Arguments::read()?;

    let mut settings = Client::builder().env();
    if let Some(limit) = *budget {
        settings = settings.budget(limit, PRICES);
    }
    let client = settings.build()?;
    let extractor = client.extractor::<Review>();

    let total = input::read(input_path)?.count();
    let mut output =
        output::open(output_path).map_err(|error| format!("{}: {error}", output_path.display()))?;

    // The batch reads lines while the loop below takes results, and both of them count.
    let progress = RefCell::new(Progress::new(total, *budget));
    let lines = input::read(input_path)?.take_while(|_| !progress.borrow().is_out_of_budget);
    let texts = lines.filter_map(|line| {
        let number = line.number;
        let job = unfinished_job(line, &output.finished, &mut progress.borrow_mut())?;
        Some((Origin { line: number, key: job.key }, job.text))
    });

    let mut results = extractor.batch(texts, CONCURRENCY);
    while let Some((origin, result)) = results.next().await {
        let mut progress = progress.borrow_mut();
        match result {
            Ok(extracted) => {
                output.writer.append(origin.key, &extracted.value)?;
                progress.count_done();
            }
            // Nothing is wrong with this text, so it has not failed.
            Err(error) if error.kind() == ErrorKind::Budget => progress.is_out_of_budget = true,
            Err(error) => progress.count_failure(origin.line, &error),
        }
        progress.show_spent(client.spent());
    }
    drop(results);

    let mut progress = progress.into_inner();
    // A batch that ends early leaves lines unread, of which an earlier run may have done some.
    progress.done_before = count_finished(input_path, &output.finished)?;
    progress.print_summary();
    Ok(progress)
}

fn count_finished(input_path: &Path, finished: &HashSet<Key>) -> Result<usize, String> {
    let jobs = input::read(input_path)?.filter_map(|line| line.job.ok());
    Ok(jobs.filter(|job| finished.contains(&job.key)).count())
}

/// The line's job, unless the line is bad or an earlier run has done it.
fn unfinished_job(line: Line, finished: &HashSet<Key>, progress: &mut Progress) -> Option<Job> {
    match line.job {
        Ok(job) if finished.contains(&job.key) => {
            progress.count_done_before();
            None
        }
        Ok(job) => Some(job),
        Err(error) => {
            progress.count_failure(line.number, &error);
            None
        }
    }
}

/// Counts what became of the lines, and shows it as a bar.
struct Progress {
    bar: ProgressBar,
    total: usize,
    done: usize,
    done_before: usize,
    failed: usize,
    spent: Usage,
    /// In US dollars.
    budget: Option<f64>,
    is_out_of_budget: bool,
}

impl Progress {
    fn new(total: usize, budget: Option<f64>) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}  {msg}")
            .expect("the template is valid");
        Self {
            bar: ProgressBar::new(total as u64).with_style(style),
            total,
            done: 0,
            done_before: 0,
            failed: 0,
            spent: Usage::default(),
            budget,
            is_out_of_budget: false,
        }
    }

    fn show_spent(&mut self, spent: Usage) {
        self.spent = spent;
        self.bar.set_message(self.spending());
    }

    fn spending(&self) -> String {
        let cost = self.spent.cost(PRICES);
        match self.budget {
            Some(limit) => format!("spent ${cost:.4} of ${limit}"),
            None => format!("spent ${cost:.4}"),
        }
    }

    fn count_done(&mut self) {
        self.done += 1;
        self.bar.inc(1);
    }

    fn count_done_before(&mut self) {
        self.done_before += 1;
        self.bar.inc(1);
    }

    fn count_failure(&mut self, line: usize, error: &dyn Display) {
        self.bar.suspend(|| eprintln!("line {line}: {error}"));
        self.failed += 1;
        self.bar.inc(1);
    }

    /// A batch ends early on a bad key, an empty balance or a spent budget, and leaves these lines.
    fn not_started(&self) -> usize {
        self.total.saturating_sub(self.done + self.done_before + self.failed)
    }

    fn is_complete(&self) -> bool {
        self.failed == 0 && self.not_started() == 0
    }

    fn print_summary(&self) {
        self.bar.finish_and_clear();
        eprintln!(
            "{} done, {} done before, {} failed, {} not started",
            self.done,
            self.done_before,
            self.failed,
            self.not_started()
        );
        eprintln!(
            "tokens: {} in from the cache, {} in fresh, {} out",
            self.spent.cache_hit, self.spent.cache_miss, self.spent.output
        );
        eprintln!("{}", self.spending());
        if self.is_out_of_budget {
            eprintln!(
                "The budget is used up. To go on, run the command again: it skips the lines that \
                 are done, and its budget counts from zero."
            );
        }
    }
}
