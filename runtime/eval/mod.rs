//! Scores an extractor on your own labelled texts: [`Extractor::evaluate`].

mod compare;
mod pairing;
mod report;
mod score;

use std::collections::BTreeMap;

use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use compare::Change;
pub use report::{Case, FieldScore, Miss, Report};

use crate::schema::shape::hash;
use crate::{Extractor, Input, Schema};
use score::{Outcome, Plain};

/// What is known of a case before it is run.
struct Labelled {
    index: usize,
    id: String,
    text: String,
    label: Result<Plain, String>,
}

fn plain<T: Schema + Serialize>(value: &T) -> Result<Plain, String> {
    let json = serde_json::to_value(value)
        .map_err(|why| format!("the value does not serialise: {why}"))?;
    Ok(Plain::new(json, Some(T::__SHAPE)))
}

impl<T: Schema + DeserializeOwned + Serialize> Extractor<T> {
    /// Extracts from each text as a [`batch`](Self::batch) does, and scores the value against its label.
    ///
    /// Both are compared as they serialise. A failed extraction is not right, and omits every field.
    /// If the batch ends early, as on a bad key, the remaining cases count as failed.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() {
    /// let client = Mock::new().respond(|_| r#"{"value": 12}"#).client();
    /// let report = client.extractor::<u32>().evaluate([("a dozen", 12), ("a score", 20)], 8).await;
    /// assert_eq!((report.cases, report.right, report.failed), (2, 1, 0));
    /// assert_eq!(report.misses[0].text, "a score");
    /// # }
    /// ```
    pub async fn evaluate<I: Into<Input>>(
        &self,
        cases: impl IntoIterator<Item = (I, T)>,
        concurrency: usize,
    ) -> Report {
        let mut cases = cases.into_iter().enumerate().map(labelled);
        let (mut tally, mut last_error) = (Tally::default(), String::new());
        let mut results = self.batch(&mut cases, concurrency);
        while let Some((case, outcome)) = results.next().await {
            tally.report.usage +=
                outcome.as_ref().map_or_else(|error| error.usage(), |done| done.usage);
            let answer =
                outcome.map_err(|error| error.to_string()).and_then(|done| plain(&done.value));
            tally.add(case, answer.inspect_err(|why| last_error.clone_from(why)));
        }
        drop(results);
        cases.for_each(|(case, _)| tally.add(case, Err(format!("not sent, after: {last_error}"))));
        tally.finish()
    }
}

fn labelled<I: Into<Input>, T: Schema + Serialize>(
    (index, (input, label)): (usize, (I, T)),
) -> (Labelled, Input) {
    let (input, label): (Input, _) = (input.into(), plain(&label));
    let canonical = label.as_ref().map(Plain::canonical).unwrap_or_default();
    let parts =
        [&input.text, &canonical].into_iter().chain(input.images.iter().map(|image| &image.url));
    let id = parts.fold(0xcbf2_9ce4_8422_2325, |id, part| hash("\0", hash(part, id)));
    (Labelled { index, id: format!("{id:016x}"), text: input.text.clone(), label }, input)
}

#[derive(Default)]
struct Tally {
    report: Report,
    fields: BTreeMap<String, FieldScore>,
    outcomes: BTreeMap<usize, Case>,
}

impl Tally {
    fn add(
        &mut self,
        Labelled { index, id, text, label }: Labelled,
        answer: Result<Plain, String>,
    ) {
        let error = label.as_ref().err().or(answer.as_ref().err()).cloned();
        let (label, answer) = (label.unwrap_or_default(), answer.unwrap_or_default());
        let mut paths = Vec::new();
        score::compare(&label, &answer, "", &mut |path, outcome| {
            let path = if path.is_empty() { "value" } else { path };
            let field = self.fields.entry(path.to_owned()).or_default();
            *match outcome {
                Outcome::Right => &mut field.right,
                Outcome::Wrong => &mut field.wrong,
                Outcome::Omitted => &mut field.omitted,
                Outcome::Invented => &mut field.invented,
            } += 1;
            paths.extend((outcome != Outcome::Right).then(|| path.to_owned()));
        });
        let right = error.is_none() && label.canonical() == answer.canonical();
        self.report.cases += 1;
        self.report.right += usize::from(right);
        self.report.failed += usize::from(error.is_some());
        self.outcomes.insert(index, Case { id, right });
        if !right {
            paths.sort();
            paths.dedup();
            let (label, answer): (Value, Value) = (label.into(), answer.into());
            self.report.misses.push(Miss { index, text, label, answer, error, paths });
        }
    }

    fn finish(self) -> Report {
        let mut report = self.report;
        report.fields =
            self.fields.into_iter().map(|(path, field)| FieldScore { path, ..field }).collect();
        report.fields.sort_by(|a, b| b.errors().cmp(&a.errors()).then(a.right.cmp(&b.right)));
        report.misses.sort_by_key(|miss| miss.index);
        report.outcomes = self.outcomes.into_values().collect();
        report
    }
}
