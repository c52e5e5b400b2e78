//! Runs the labelled set under one setting, and says how many rows were right and what they cost.

use std::fmt;

use deepseek_typed::{Api, Attempt, Error, Extractor, Mode, Usage};
use serde_json::json;

use super::check::{Finding, Outcome};
use super::labelled::{self, Delivery};
use super::probe::Probe;
use crate::budget;

/// The limit on output. The longest right answer takes about a third of it.
const TABLE_TOKENS: u32 = 1200;

/// The library's default, so that the retries are those that a program would pay for.
const MAX_ATTEMPTS: u32 = 3;

/// The library's defaults, which each other setting is compared with.
pub async fn objects(probe: Probe) -> Outcome {
    score(&probe, extractor(&probe)?).await
}

pub async fn rows(probe: Probe) -> Outcome {
    score(&probe, extractor(&probe)?.mode(Mode::Rows)).await
}

pub async fn without_response_format(probe: Probe) -> Outcome {
    score(&probe, extractor(&probe)?.extra_body(json!({"response_format": null}))).await
}

pub async fn at_temperature_zero(probe: Probe) -> Outcome {
    score(&probe, extractor(&probe)?.temperature(0)).await
}

fn extractor(probe: &Probe) -> Result<Extractor<Vec<Delivery>>, Error> {
    Ok(probe.extractor(Api::Chat)?.max_tokens(TABLE_TOKENS).max_attempts(MAX_ATTEMPTS))
}

async fn score(probe: &Probe, extractor: Extractor<Vec<Delivery>>) -> Outcome {
    let mut score = Score::default();
    for case in labelled::cases() {
        match extractor.extract(case.text).await {
            Ok(done) => {
                score.add_rows(&case.label, &done.value);
                score.add_attempts(&done.attempts);
            }
            Err(error) => {
                score.failed_texts += 1;
                score.add_rows(&case.label, &[]);
                score.add_attempts(error.attempts());
            }
        }
    }
    score.dollars = probe.own_traffic().await.iter().map(budget::charge).sum();

    if score.is_perfect() {
        return Ok(Finding::as_expected(score.to_string()));
    }
    Ok(Finding::unexpected(score.to_string()))
}

/// How many rows of `label` are in `answer`, in any order. No label has a row twice.
pub fn count_right<T: PartialEq>(label: &[T], answer: &[T]) -> usize {
    label.iter().filter(|row| answer.contains(row)).count()
}

#[derive(Default)]
struct Score {
    labelled_rows: usize,
    right_rows: usize,
    /// Those of the answers that the labels do not have.
    wrong_rows: usize,
    failed_texts: usize,
    retries: usize,
    usage: Usage,
    dollars: f64,
}

impl Score {
    fn add_rows(&mut self, label: &[Delivery], answer: &[Delivery]) {
        let right = count_right(label, answer);
        self.labelled_rows += label.len();
        self.right_rows += right;
        self.wrong_rows += answer.len() - right;
    }

    fn add_attempts(&mut self, attempts: &[Attempt]) {
        self.retries += attempts.len().saturating_sub(1);
        self.usage += attempts.iter().map(|attempt| attempt.usage).sum();
    }

    fn is_perfect(&self) -> bool {
        self.right_rows == self.labelled_rows && self.wrong_rows == 0 && self.failed_texts == 0
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { labelled_rows, right_rows, wrong_rows, failed_texts, retries, .. } = self;
        write!(f, "{right_rows} of {labelled_rows} rows right, {wrong_rows} wrong; ")?;
        write!(f, "{failed_texts} texts failed, {retries} retries; ")?;
        let input = self.usage.cache_hit + self.usage.cache_miss;
        write!(f, "{input} tokens in, {} out; ", self.usage.output)?;
        write!(f, "${:.4}", self.dollars)
    }
}
