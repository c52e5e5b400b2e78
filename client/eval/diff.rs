//! Compares two values field by field.
//!
//! Two [`Comparable`] trees go in. Out come the counts for each field, and a list of the places
//! where the trees differ. In an evaluation the left tree is the label and the right one the answer.

use std::collections::BTreeMap;

use deepseek_typed_runtime::{Path, Segment};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::comparable::{Comparable, Content, Member, Side};
use super::effort::Effort;
use super::pairing::pair_items;
use super::path::{field_text, place_text};
use crate::outcome::Error;

/// One place where two values differ.
///
/// [`Scoring::differences`](super::Scoring::differences) gives these for any two values. In a
/// [`Miss`](super::Miss), `left` is the label and `right` is the answer.
///
/// ```
/// use deepseek_typed::eval::Scoring;
///
/// let differences = Scoring::new().differences(&vec![12, 40], &vec![40, 21])?;
/// assert_eq!(differences[0].path, "[0]");
/// assert_eq!(differences[0].left, 12);
/// assert_eq!(differences[0].right, 21);
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `lines[3].amount`, by the positions in the left value. Items that only the right
    /// value has are numbered on from the end of the left value's list.
    pub path: String,
    /// What the left value has there, or null if it has nothing.
    pub left: Value,
    /// What the right value has there, or null if it has nothing.
    pub right: Value,
}

/// How one field of an answer stands to its label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldOutcome {
    Right,
    Wrong,
    Omitted,
    Invented,
}

pub(super) struct ScoredField {
    /// The path without positions, such as `lines[].amount`.
    pub path: String,
    pub outcome: FieldOutcome,
}

/// The result of comparing two values. They agree if there are no differences.
#[derive(Default)]
pub(super) struct Diff {
    pub fields: Vec<ScoredField>,
    pub differences: Vec<Difference>,
    effort: Effort,
}

impl Diff {
    /// Fails if two lists are too large to be paired in the best way.
    pub fn between(left: &Comparable, right: &Comparable) -> Result<Self, Error> {
        let mut diff = Self::default();
        diff.compare(left, right, &Path::default())?;
        Ok(diff)
    }

    /// The result for a case that gave no answer: every field of its label is omitted.
    pub fn without_answer(label: &Comparable) -> Self {
        let mut diff = Self::default();
        diff.record_leaves(label, Side::Left, &Path::default());
        diff
    }

    fn compare(&mut self, left: &Comparable, right: &Comparable, at: &Path) -> Result<(), Error> {
        match (&left.content, &right.content) {
            (Content::Null, Content::Null) => {}
            (Content::Invalid(_), _) | (_, Content::Invalid(_)) => {
                self.record_against_invalid(left, right, at);
            }
            (Content::Null, _) => self.record_unmatched(right, Side::Right, at),
            (_, Content::Null) => self.record_unmatched(left, Side::Left, at),
            (Content::Leaf(left), Content::Leaf(right)) => {
                if left.accepts(right) {
                    self.count(FieldOutcome::Right, at);
                } else {
                    self.count(FieldOutcome::Wrong, at);
                    self.add_difference(left.json.clone(), right.json.clone(), at);
                }
            }
            (Content::Object(left), Content::Object(right)) => {
                self.compare_members(left, right, at)?;
            }
            (Content::List(left), Content::List(right)) => {
                let partners = pair_items(left, right, &mut self.effort)
                    .map_err(|limit| limit.into_error(&place_text(at), left.len(), right.len()))?;
                self.compare_items(left, right, &partners, at)?;
            }
            (Content::Tuple(left), Content::Tuple(right)) => {
                let in_order: Vec<_> = (0..left.len().min(right.len())).map(Some).collect();
                self.compare_items(left, right, &in_order, at)?;
            }
            // Two variants of different forms, such as `"Cash"` and `{"Card": {..}}`.
            _ => {
                self.record_unmatched(left, Side::Left, at);
                self.record_unmatched(right, Side::Right, at);
            }
        }
        Ok(())
    }

    /// Records a pair of which a part is invalid. Each field of the other part is omitted. If that
    /// has none, or is invalid too, the place itself is.
    fn record_against_invalid(&mut self, left: &Comparable, right: &Comparable, at: &Path) {
        let recorded_before = self.fields.len();
        match (&left.content, &right.content) {
            (Content::Invalid(_), Content::Invalid(_)) => {}
            (Content::Invalid(_), _) => self.record_leaves(right, Side::Right, at),
            _ => self.record_leaves(left, Side::Left, at),
        }
        for field in &mut self.fields[recorded_before..] {
            field.outcome = FieldOutcome::Omitted;
        }

        if self.fields.len() == recorded_before {
            self.count(FieldOutcome::Omitted, at);
            self.add_difference(left.to_json(), right.to_json(), at);
        }
    }

    fn compare_members(
        &mut self,
        left: &BTreeMap<String, Member>,
        right: &BTreeMap<String, Member>,
        at: &Path,
    ) -> Result<(), Error> {
        for (key, member) in left {
            let at = at.child(Segment::Key(&member.name));
            match right.get(key) {
                Some(other) => self.compare(&member.value, &other.value, &at)?,
                None => self.record_unmatched(&member.value, Side::Left, &at),
            }
        }

        for (key, member) in right {
            if !left.contains_key(key) {
                self.record_unmatched(
                    &member.value,
                    Side::Right,
                    &at.child(Segment::Key(&member.name)),
                );
            }
        }
        Ok(())
    }

    /// `partners` holds the position of the right item for each left item that has one.
    fn compare_items(
        &mut self,
        left: &[Comparable],
        right: &[Comparable],
        partners: &[Option<usize>],
        at: &Path,
    ) -> Result<(), Error> {
        let mut unpaired: Vec<Option<&Comparable>> = right.iter().map(Some).collect();

        for (position, item) in left.iter().enumerate() {
            let partner = partners.get(position).copied().flatten();
            match partner.and_then(|partner| unpaired[partner].take()) {
                Some(other) => self.compare(item, other, &at.child(Segment::Index(position)))?,
                None => {
                    self.record_unmatched(item, Side::Left, &at.child(Segment::Index(position)))
                }
            }
        }

        for (offset, item) in unpaired.into_iter().flatten().enumerate() {
            self.record_unmatched(
                item,
                Side::Right,
                &at.child(Segment::Index(left.len() + offset)),
            );
        }
        Ok(())
    }

    /// Records a part that only one side has, by its leaves. If it has none, as with `[]` against
    /// `None`, the part itself is named, so that no miss is left without a field.
    fn record_unmatched(&mut self, part: &Comparable, side: Side, at: &Path) {
        let recorded_before = self.fields.len();
        self.record_leaves(part, side, at);
        if self.fields.len() == recorded_before {
            self.record_one_sided(part.to_json(), side, at);
        }
    }

    fn record_leaves(&mut self, part: &Comparable, side: Side, at: &Path) {
        match &part.content {
            Content::Null => {}
            Content::Leaf(leaf) => self.record_one_sided(leaf.json.clone(), side, at),
            Content::Invalid(json) => {
                self.count(FieldOutcome::Omitted, at);
                match side {
                    Side::Left => self.add_difference(json.clone(), Value::Null, at),
                    Side::Right => self.add_difference(Value::Null, json.clone(), at),
                }
            }
            Content::List(items) | Content::Tuple(items) => {
                for (position, item) in items.iter().enumerate() {
                    self.record_leaves(item, side, &at.child(Segment::Index(position)));
                }
            }
            Content::Object(members) => {
                for member in members.values() {
                    self.record_leaves(&member.value, side, &at.child(Segment::Key(&member.name)));
                }
            }
        }
    }

    fn record_one_sided(&mut self, json: Value, side: Side, at: &Path) {
        match side {
            Side::Left => {
                self.count(FieldOutcome::Omitted, at);
                self.add_difference(json, Value::Null, at);
            }
            Side::Right => {
                self.count(FieldOutcome::Invented, at);
                self.add_difference(Value::Null, json, at);
            }
        }
    }

    fn count(&mut self, outcome: FieldOutcome, at: &Path) {
        self.fields.push(ScoredField { path: field_text(at), outcome });
    }

    fn add_difference(&mut self, left: Value, right: Value, at: &Path) {
        self.differences.push(Difference { path: place_text(at), left, right });
    }
}
