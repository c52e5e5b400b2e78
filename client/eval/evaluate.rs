//! Runs an extractor over labelled cases, and adds the results up in a [`Report`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use deepseek_typed_runtime::{Schema, Shape};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::case_id::case_id;
use super::comparable::Comparable;
use super::diff::{Diff, FieldOutcome, ScoredField};
use super::normalize::normalize;
use super::report::{Case, FieldScore, Miss, Report};
use super::rules::ResolvedRules;
use super::scoring::{Scoring, to_json};
use crate::extract::Extractor;
use crate::outcome::{Error, Usage};
use crate::protocol::Input;
use crate::session::Extracted;

impl<T: Schema + DeserializeOwned + Serialize> Extractor<T> {
    /// Scores this extractor on pairs of a text and its label. It needs the feature `eval`.
    ///
    /// The texts are sent as a [`batch`](Self::batch), at most `concurrency` at once. Every field
    /// that the model sees is compared exactly; [`evaluate_with`](Self::evaluate_with) takes rules.
    ///
    /// A failed extraction is not right, and omits every field. If the batch ends early, as it does
    /// on a bad key, the remaining cases count as failed.
    ///
    /// If a case has lists that are [too large to pair](crate::guide::scoring#long-lists), the report
    /// gives no score, and [`Report::error`] says why.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().respond(|_| r#"{"value": 12}"#).client();
    /// let cases = [("a dozen", 12), ("a score", 20)];
    /// let report = client.extractor::<u32>().evaluate(cases, 8).await;
    ///
    /// assert_eq!(report.right, 1);
    /// assert_eq!(report.misses[0].text, "a score");
    /// # }
    /// ```
    pub async fn evaluate<I: Into<Input>>(
        &self,
        cases: impl IntoIterator<Item = (I, T)>,
        concurrency: usize,
    ) -> Report {
        self.evaluate_with(cases, concurrency, &Scoring::new()).await
    }

    /// As [`evaluate`](Self::evaluate), with your own rules for what is right.
    ///
    /// If a rule names a path that `T` does not have, nothing is sent. Every case then fails, the
    /// report prints only the reason, [`Report::error`] holds it, and the report cannot be
    /// compared. To get that reason as an error beforehand, call [`Scoring::check`].
    ///
    /// ```
    /// use deepseek_typed::eval::Scoring;
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().reply(r#"{"value": "OSLO"}"#).client();
    /// let cases = [("Norway's capital", "Oslo".to_owned())];
    /// let scoring = Scoring::new().ignore_case();
    /// let report = client.extractor::<String>().evaluate_with(cases, 8, &scoring).await;
    ///
    /// assert_eq!(report.right, 1);
    /// # }
    /// ```
    pub async fn evaluate_with<I: Into<Input>>(
        &self,
        cases: impl IntoIterator<Item = (I, T)>,
        concurrency: usize,
        scoring: &Scoring,
    ) -> Report {
        let mut cases = cases.into_iter().enumerate().map(prepare_case);
        let mut tally = Tally::new(T::__SHAPE, scoring);

        if let Some(error) = tally.report.error.clone() {
            for (case, _) in cases {
                tally.add_failure(case, error.clone());
            }
            return tally.finish();
        }

        let mut last_error = String::new();
        let mut results = self.batch(&mut cases, concurrency);
        while let Some((case, result)) = results.next().await {
            tally.add_tokens(&result);
            match result.and_then(|done| to_json(&done.value)) {
                Ok(answer) => tally.add_answer(case, &answer),
                Err(error) => {
                    last_error = error.to_string();
                    tally.add_failure(case, last_error.clone());
                }
            }
        }
        drop(results);

        for (case, _) in cases {
            tally.add_failure(case, format!("not sent, after: {last_error}"));
        }
        tally.finish()
    }
}

/// What is known of a case before it is run. It goes through the batch as the key of its text.
struct PendingCase {
    index: usize,
    id: String,
    text: String,
    label: Result<Value, Error>,
}

fn prepare_case<I: Into<Input>, T: Schema + Serialize>(
    (index, (input, label)): (usize, (I, T)),
) -> (PendingCase, Input) {
    let input: Input = input.into();
    let label = to_json(&label);
    let id = case_id(&input, label.as_ref().ok(), T::__SHAPE);
    (PendingCase { index, id, text: input.text.clone(), label }, input)
}

/// A report in the making. Cases arrive in the order in which they finish.
struct Tally {
    shape: &'static Shape,
    rules: ResolvedRules,
    report: Report,
    paid: Usage,
    fields: BTreeMap<String, FieldScore>,
    outcomes: BTreeMap<usize, Case>,
}

impl Tally {
    /// If the rules do not fit the shape, the report has an `error` from the start.
    fn new(shape: &'static Shape, scoring: &Scoring) -> Self {
        let mut report = Report { rules: scoring.recorded().clone(), ..Report::default() };
        let rules = match scoring.resolve(shape) {
            Ok(rules) => rules,
            Err(error) => {
                report.error = Some(error.to_string());
                ResolvedRules::default()
            }
        };
        Self {
            shape,
            rules,
            report,
            paid: Usage::default(),
            fields: BTreeMap::new(),
            outcomes: BTreeMap::new(),
        }
    }

    fn add_tokens<T>(&mut self, result: &Result<Extracted<T>, Error>) {
        match result {
            Ok(done) => {
                self.report.usage += done.usage;
                self.paid += done.paid();
            }
            Err(error) => {
                self.report.usage += error.usage();
                self.paid += error.paid();
            }
        }
    }

    fn add_answer(&mut self, case: PendingCase, answer: &Value) {
        let label = match &case.label {
            Ok(label) => normalize(label, self.shape, &self.rules),
            Err(error) => {
                let error = error.to_string();
                return self.add_failure(case, error);
            }
        };
        let answer = normalize(answer, self.shape, &self.rules);
        let diff = match Diff::between(&label, &answer) {
            Ok(diff) => diff,
            Err(error) => return self.add_unscored(case, &label, &answer, &error),
        };

        let right = diff.differences.is_empty();
        let paths = self.count_fields(diff.fields);
        self.outcomes.insert(case.index, Case { id: case.id, right });
        if right {
            return;
        }

        self.report.misses.push(Miss {
            index: case.index,
            text: case.text,
            label: label.to_json(),
            answer: answer.to_json(),
            error: None,
            paths,
            differences: diff.differences,
        });
    }

    /// Records an answer that is not known to be right or wrong. It leaves the report without a
    /// score, since any count that took it for either could be false.
    fn add_unscored(
        &mut self,
        case: PendingCase,
        label: &Comparable,
        answer: &Comparable,
        error: &Error,
    ) {
        let reason = format!("case {} cannot be scored: {error}", case.index);
        self.report.error.get_or_insert(reason);
        self.outcomes.insert(case.index, Case { id: case.id, right: false });
        self.report.misses.push(Miss {
            index: case.index,
            text: case.text,
            label: label.to_json(),
            answer: answer.to_json(),
            error: Some(error.to_string()),
            paths: Vec::new(),
            differences: Vec::new(),
        });
    }

    fn add_failure(&mut self, case: PendingCase, error: String) {
        let label = normalize(&case.label.unwrap_or_default(), self.shape, &self.rules);
        let diff = Diff::without_answer(&label);

        let paths = self.count_fields(diff.fields);
        self.outcomes.insert(case.index, Case { id: case.id, right: false });
        self.report.failed += 1;
        self.report.misses.push(Miss {
            index: case.index,
            text: case.text,
            label: label.to_json(),
            answer: Value::Null,
            error: Some(error),
            paths,
            differences: diff.differences,
        });
    }

    /// Adds one case's fields to the totals, and gives the paths of those that were not right.
    fn count_fields(&mut self, fields: Vec<ScoredField>) -> Vec<String> {
        let mut missed = BTreeSet::new();
        for field in fields {
            if field.outcome != FieldOutcome::Right {
                missed.insert(field.path.clone());
            }

            let score = self.fields.entry(field.path).or_default();
            match field.outcome {
                FieldOutcome::Right => score.right += 1,
                FieldOutcome::Wrong => score.wrong += 1,
                FieldOutcome::Omitted => score.omitted += 1,
                FieldOutcome::Invented => score.invented += 1,
            }
        }
        missed.into_iter().collect()
    }

    fn finish(self) -> Report {
        let mut report = self.report;

        report.paid = Some(self.paid);
        report.outcomes = self.outcomes.into_values().collect();
        report.cases = report.outcomes.len();
        report.right = report.cases - report.misses.len();
        report.misses.sort_by_key(|miss| miss.index);

        for (path, score) in self.fields {
            report.fields.push(FieldScore { path, ..score });
        }
        report.fields.sort_by_key(|field| (Reverse(field.errors()), field.right));
        report
    }
}
