//! Compares two reports, and says whether the difference between them is more than chance.
//!
//! Cases are matched by their ids. Only a case that changed is evidence: if a change to the prompt
//! did nothing, such a case is as likely to have got better as worse. That is McNemar's test.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::report::{Miss, Report};
use crate::outcome::Error;

/// How the whole values of one report differ from those of an earlier one.
///
/// [`Report::compare`] gives it.
///
/// ```
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let answering = |number: u32| Mock::new().respond(move |_| number).client().extractor::<u32>();
/// let cases = [("a gross", 144), ("twelve dozen", 144), ("a dozen", 12)];
/// let earlier = answering(12).evaluate(cases, 1).await;
/// let later = answering(144).evaluate(cases, 1).await;
///
/// let change = later.compare(&earlier)?;
/// assert_eq!(change.better, 2);
/// assert_eq!(change.worse, 1);
/// assert!(change.p_value > 0.05); // Three cases are too few to tell.
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The cases that are wholly right now, and were not.
    pub better: usize,
    /// The cases that were wholly right, and are not.
    pub worse: usize,
    /// The chance of a split at least this uneven if nothing had changed: McNemar's exact test,
    /// two-sided. Below 0.05 is the usual sign of a real change.
    pub p_value: f64,
}

/// How one field differs between a report and an earlier one.
///
/// [`Report::compare_fields`] gives it.
///
/// ```
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let answering = |number: u32| Mock::new().respond(move |_| number).client().extractor::<u32>();
/// let earlier = answering(144).evaluate([("a gross", 144)], 1).await;
/// let later = answering(12).evaluate([("a gross", 144)], 1).await;
///
/// let changes = later.compare_fields(&earlier)?;
/// assert_eq!(changes[0].path, "value");
/// assert_eq!(changes[0].worse, 1);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldChange {
    /// The field, such as `lines[].amount`.
    pub path: String,
    /// The cases in which the field had an error, and now has none.
    pub better: usize,
    /// The cases in which the field had no error, and now has one.
    pub worse: usize,
    /// As [`Change::p_value`]. It is not corrected for the number of fields: among twenty fields,
    /// one may well fall below 0.05 by chance.
    pub p_value: f64,
}

impl Report {
    /// Counts the cases that became wholly right since an earlier report, and those that ceased to.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) unless both reports have the same rules, and the same
    /// texts and labels in any order. [`compare_fields`](Self::compare_fields) needs only some of
    /// the cases to be the same.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let mock = Mock::new().reply(r#"{"value": 12}"#).reply(r#"{"value": 144}"#);
    /// let extractor = mock.client().extractor::<u32>();
    /// let earlier = extractor.evaluate([("a gross", 144)], 1).await;
    /// let later = extractor.instructions("A gross is 144.").evaluate([("a gross", 144)], 1).await;
    ///
    /// assert_eq!(later.compare(&earlier)?.to_string(), "1 better, 0 worse, p = 1.0000");
    /// # Ok(()) }
    /// ```
    pub fn compare(&self, earlier: &Self) -> Result<Change, Error> {
        check_comparable(self, earlier)?;

        let common = common_cases(self, earlier);
        if common.len() != self.outcomes.len() || common.len() != earlier.outcomes.len() {
            return Err(Error::config(format!(
                "these reports are on different cases ({} and {}); evaluate the same texts with \
                 the same labels, or call `compare_fields`, which uses the {} that both have",
                self.outcomes.len(),
                earlier.outcomes.len(),
                common.len()
            )));
        }

        let mut split = Split::default();
        for case in common {
            if case.now.right && !case.before.right {
                split.better += 1;
            }
            if case.before.right && !case.now.right {
                split.worse += 1;
            }
        }
        Ok(Change { better: split.better, worse: split.worse, p_value: split.p_value() })
    }

    /// Lists the fields that got better or worse since an earlier report, the lowest p-value first.
    ///
    /// It uses the cases that both reports have, so a baseline stays useful when cases are added.
    /// A case counts once for a field, however many items of a list have that field. A field that
    /// changed in no case is not listed.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the reports have different rules, or no case in common.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let answering = |number: u32| Mock::new().respond(move |_| number).client().extractor::<u32>();
    /// let earlier = answering(12).evaluate([("a gross", 144)], 1).await;
    /// let later = answering(144).evaluate([("a gross", 144), ("a score", 20)], 1).await;
    ///
    /// let changes = later.compare_fields(&earlier)?;
    /// assert_eq!(changes[0].to_string(), "value: 1 better, 0 worse, p = 1.0000");
    /// # Ok(()) }
    /// ```
    pub fn compare_fields(&self, earlier: &Self) -> Result<Vec<FieldChange>, Error> {
        check_comparable(self, earlier)?;

        let common = common_cases(self, earlier);
        if common.is_empty() {
            return Err(Error::config(
                "these reports have no case in common; evaluate some of the same texts with the \
                 same labels",
            ));
        }

        let mut splits: BTreeMap<&str, Split> = BTreeMap::new();
        for case in common {
            for path in case.now.fields_mended_from(case.before) {
                splits.entry(path).or_default().better += 1;
            }
            for path in case.before.fields_mended_from(case.now) {
                splits.entry(path).or_default().worse += 1;
            }
        }

        let mut changes = Vec::new();
        for (path, split) in splits {
            changes.push(FieldChange {
                path: path.to_owned(),
                better: split.better,
                worse: split.worse,
                p_value: split.p_value(),
            });
        }
        changes.sort_by(|first, second| first.p_value.total_cmp(&second.p_value));
        Ok(changes)
    }
}

fn check_comparable(now: &Report, earlier: &Report) -> Result<(), Error> {
    for report in [now, earlier] {
        if let Some(error) = &report.error {
            let outcome = if report.has_no_answer() { "ran no case" } else { "has no score" };
            return Err(Error::config(format!("one of these reports {outcome}: {error}")));
        }
    }
    if now.rules != earlier.rules {
        return Err(Error::config(format!(
            "these reports were scored by different rules (this one: {}; the earlier one: {}); \
             evaluate both with the same `Scoring`",
            now.rules, earlier.rules
        )));
    }
    Ok(())
}

/// How a case went in one report.
#[derive(Clone, Copy)]
struct CaseResult<'a> {
    id: &'a str,
    right: bool,
    miss: Option<&'a Miss>,
}

impl<'a> CaseResult<'a> {
    fn bad_fields(self) -> BTreeSet<&'a str> {
        match self.miss {
            Some(miss) => miss.paths.iter().map(String::as_str).collect(),
            None => BTreeSet::new(),
        }
    }

    /// The fields that have an error in `other` and none here.
    fn fields_mended_from(self, other: Self) -> Vec<&'a str> {
        // A failed extraction invents nothing, but that does not make any field right.
        if self.miss.is_some_and(|miss| miss.error.is_some()) {
            return Vec::new();
        }
        other.bad_fields().difference(&self.bad_fields()).copied().collect()
    }
}

struct CommonCase<'a> {
    now: CaseResult<'a>,
    before: CaseResult<'a>,
}

/// Matches cases by id. A case that is given several times is matched in order, copy by copy.
fn common_cases<'a>(now: &'a Report, earlier: &'a Report) -> Vec<CommonCase<'a>> {
    let mut earlier_by_id: HashMap<&str, VecDeque<CaseResult<'a>>> = HashMap::new();
    for before in case_results(earlier) {
        earlier_by_id.entry(before.id).or_default().push_back(before);
    }

    let mut common = Vec::new();
    for now in case_results(now) {
        if let Some(before) = earlier_by_id.get_mut(now.id).and_then(VecDeque::pop_front) {
            common.push(CommonCase { now, before });
        }
    }
    common
}

fn case_results(report: &Report) -> Vec<CaseResult<'_>> {
    let misses: HashMap<usize, &Miss> =
        report.misses.iter().map(|miss| (miss.index, miss)).collect();

    let mut results = Vec::new();
    for (index, case) in report.outcomes.iter().enumerate() {
        let miss = misses.get(&index).copied();
        results.push(CaseResult { id: &case.id, right: case.right, miss });
    }
    results
}

/// The cases that changed, by their direction.
#[derive(Default)]
struct Split {
    better: usize,
    worse: usize,
}

impl Split {
    /// Twice the chance that fair coins, one for each case, give no more heads than the smaller count.
    fn p_value(&self) -> f64 {
        let tosses = self.better + self.worse;
        let fewer = self.better.min(self.worse);

        // The chance of no heads is 2^-tosses, which underflows. So the terms are kept as logarithms.
        let mut log_chance = -(tosses as f64);
        let mut tail = log_chance.exp2();
        for heads in 1..=fewer {
            log_chance += ((tosses - heads + 1) as f64 / heads as f64).log2();
            tail += log_chance.exp2();
        }
        (2.0 * tail).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Split;

    #[test]
    fn the_p_value_is_the_two_sided_binomial_tail() {
        let p_value = Split { better: 9, worse: 1 }.p_value();
        assert!((p_value - 22.0 / 1024.0).abs() < 1e-12, "{p_value}");
    }

    #[test]
    fn no_change_is_no_evidence() {
        assert_eq!(Split::default().p_value(), 1.0);
    }

    #[test]
    fn thousands_of_cases_do_not_underflow() {
        assert!(Split { better: 3000, worse: 3000 }.p_value() > 0.99);
    }
}
