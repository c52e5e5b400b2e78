//! [`Scoring`], the builder in which users say what counts as right.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use deepseek_typed_runtime::{Schema, Shape};
use serde::Serialize;
use serde_json::Value;

use super::diff::{Diff, Difference};
use super::normalize::normalize;
use super::path::{self, PatternStep};
use super::rules::{PathRule, ResolvedRules, RuleAction, RuleFn, ScoringRules};
use crate::outcome::Error;

/// Your own rules for when two values count as the same. It needs the feature `eval`.
///
/// Give it to [`evaluate_with`](crate::Extractor::evaluate_with) to score against labels, or call
/// [`differences`](Self::differences) to compare two answers. With no rules, every field that the
/// model sees is compared exactly. The rules also apply when the items of two lists are paired.
///
/// ```
/// use deepseek_typed::eval::Scoring;
/// use deepseek_typed::prelude::*;
///
/// #[derive(serde::Deserialize, serde::Serialize, Schema)]
/// struct Review {
///     product: String,
///     summary: String,
/// }
///
/// let first = Review { product: "Kettle".into(), summary: "It leaks.".into() };
/// let second = Review { product: "kettle".into(), summary: "Water comes out.".into() };
///
/// let scoring = Scoring::new().ignore("summary").ignore_case();
/// assert!(scoring.differences(&first, &second)?.is_empty());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
///
/// # Invalid parts
///
/// A valid [`Checked`](crate::Checked) part is scored as its `T`, and paths do not name the
/// wrapper. An invalid part equals nothing, and no [`rule`](Self::rule) is asked about it. Each
/// field that the other side has there counts as omitted, or else the place itself does.
///
/// # Paths
///
/// A path is written as a report prints it, with the names that the type serialises with.
///
/// | Path | Names |
/// |---|---|
/// | `address.city` | A field of a field |
/// | `lines[].amount` | A field of every item of a list |
/// | `taxes.*`, `taxes.vat` | Every value of a map, or one |
/// | `payment.Card.number` | A field of a variant, in an enum without a `tag` |
/// | `total.quote`, `total.value` | The parts of a [`Cited`](crate::Cited) |
/// | `[].amount`, `value` | A field of a root that is a list; a root that is a scalar |
///
/// A path names one depth of a recursive type: `name` does not cover `children[].name`.
///
/// A path that the type does not have is a [`Config`](crate::ErrorKind::Config) error when the
/// rules are used. The message names the nearest path.
#[derive(Clone, Default)]
#[must_use]
pub struct Scoring {
    rules: ScoringRules,
    /// The function for each path of `rules.custom`.
    functions: BTreeMap<String, RuleFn>,
}

impl Scoring {
    /// No rules: every field is compared exactly.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves a field, and all that is inside it, out of the comparison. This wins over a
    /// [`rule`](Self::rule) for the same field.
    pub fn ignore(mut self, path: impl Into<String>) -> Self {
        self.rules.ignored.insert(path.into());
        self
    }

    /// Ignores letter case in strings, quotes and the keys of maps.
    ///
    /// Two variants of an enum stay different. A [`rule`](Self::rule) is given the text unchanged.
    pub fn ignore_case(mut self) -> Self {
        self.rules.ignore_case = true;
        self
    }

    /// Scores every [`Cited`](crate::Cited) by its value alone, since two different quotes can
    /// support the same value. For a single field, use `ignore("total.quote")`.
    ///
    /// ```
    /// use deepseek_typed::eval::Scoring;
    /// use deepseek_typed::{Cited, parse};
    ///
    /// let first: Cited<u32> = parse(r#"{"quote": "a dozen", "value": 12}"#)?;
    /// let second: Cited<u32> = parse(r#"{"quote": "12 hinges", "value": 12}"#)?;
    ///
    /// assert_eq!(Scoring::new().differences(&first, &second)?.len(), 1);
    /// assert_eq!(Scoring::new().cited_by_value().differences(&first, &second)?.len(), 0);
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    pub fn cited_by_value(mut self) -> Self {
        self.rules.cited_by_value = true;
        self
    }

    /// Judges a field with your function, which takes the label and the answer and says whether the
    /// answer is right. A second rule for the same path replaces the first.
    ///
    /// The function is never given a null: a field that one side lacks is omitted or invented. A
    /// `Quote` is given as its text, and a `Decimal` as a string. A list or a struct is given whole,
    /// without its null, hidden and ignored fields, and counts as one field. A function for a field
    /// inside it is then not called.
    ///
    /// Inside a list the function may be called for every pair of items, so keep it quick.
    ///
    /// ```
    /// use deepseek_typed::eval::Scoring;
    /// use serde_json::Value;
    ///
    /// fn within_a_cent(label: &Value, answer: &Value) -> bool {
    ///     match (label.as_f64(), answer.as_f64()) {
    ///         (Some(label), Some(answer)) => (label - answer).abs() < 0.01,
    ///         _ => false,
    ///     }
    /// }
    ///
    /// let scoring = Scoring::new().rule("[]", within_a_cent);
    /// assert!(scoring.differences(&vec![3.333, 7.0], &vec![7.0, 3.33])?.is_empty());
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    pub fn rule(
        mut self,
        path: impl Into<String>,
        is_right: impl Fn(&Value, &Value) -> bool + Send + Sync + 'static,
    ) -> Self {
        let path = path.into();
        self.rules.custom.insert(path.clone());
        self.functions.insert(path, Arc::new(is_right));
        self
    }

    /// Checks that `T` has every path that the rules name.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a path that `T` does not have.
    ///
    /// ```
    /// use deepseek_typed::Cited;
    /// use deepseek_typed::eval::Scoring;
    ///
    /// let error = Scoring::new().ignore("qoute").check::<Cited<u32>>().unwrap_err();
    /// assert!(error.to_string().ends_with("the nearest path is `quote`"));
    /// ```
    pub fn check<T: Schema + ?Sized>(&self) -> Result<(), Error> {
        self.resolve(T::__SHAPE)?;
        Ok(())
    }

    /// Lists the fields in which two values differ, by the same rules and the same pairing of list
    /// items as a score uses. `left` takes the place of the label.
    ///
    /// It needs no labels. Where the answers of two models differ, one of them is wrong, so those
    /// are the fields for a person to check.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a path that `T` does not have, or for a value that
    /// does not serialise as JSON. [`TooLarge`](crate::ErrorKind::TooLarge) for two lists that are
    /// [too large to pair](crate::guide::scoring#long-lists), which takes over 5,000 items or
    /// billions of steps.
    ///
    /// ```
    /// use deepseek_typed::eval::Scoring;
    ///
    /// let differences = Scoring::new().differences(&vec![1, 2, 3], &vec![3, 1])?;
    /// assert_eq!(differences.len(), 1);
    /// assert_eq!(differences[0].path, "[1]");
    /// assert!(differences[0].right.is_null());
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    pub fn differences<T: Schema + Serialize + ?Sized>(
        &self,
        left: &T,
        right: &T,
    ) -> Result<Vec<Difference>, Error> {
        let rules = self.resolve(T::__SHAPE)?;
        let left = normalize(&to_json(left)?, T::__SHAPE, &rules);
        let right = normalize(&to_json(right)?, T::__SHAPE, &rules);
        Ok(Diff::between(&left, &right)?.differences)
    }

    /// The rules as a report records them.
    pub(super) fn recorded(&self) -> &ScoringRules {
        &self.rules
    }

    pub(super) fn resolve(&self, shape: &'static Shape) -> Result<ResolvedRules, Error> {
        let mut by_path = Vec::new();
        for path in &self.rules.ignored {
            let path = path::resolve(path, shape)?;
            by_path.push(PathRule { path, action: RuleAction::Ignore });
        }

        let mut judged = Vec::new();
        for (path, function) in &self.functions {
            let path = path::resolve(path, shape)?;
            judged.push(PathRule { path, action: RuleAction::Judge(Arc::clone(function)) });
        }
        // A rule for `taxes.vat` goes before one for `taxes.*`.
        judged.sort_by_key(|rule| {
            rule.path.iter().filter(|step| **step == PatternStep::AnyKey).count()
        });
        by_path.append(&mut judged);

        Ok(ResolvedRules {
            ignore_case: self.rules.ignore_case,
            cited_by_value: self.rules.cited_by_value,
            by_path,
        })
    }
}

impl fmt::Debug for Scoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scoring").field("rules", &self.rules).finish_non_exhaustive()
    }
}

pub(super) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<Value, Error> {
    serde_json::to_value(value)
        .map_err(|error| Error::config(format!("the value does not serialise: {error}")))
}
