//! Says what a later answer has made of each part of an earlier one.
//!
//! | The earlier part | The later answer |
//! |---|---|
//! | A good row | Has it with the same facts. In a list that has become shorter, with the same texts too |
//! | A good value | Does not make it null. A patch does not change it at all |
//! | A bad row or value | Mends it or removes it |
//! | Doubtful rows | Removes one, or more if it keeps an earlier row unchanged |
//! | An unfinished row | Completes it, or removes it if it holds no good row |
//!
//! A row is *doubtful* if a check rejected what is around it, and *unfinished* if a syntax error
//! lies inside it.
//!
//! To break a rule is a *loss*. To take out what the rules allow is a *removal*.

use std::collections::HashSet;

use deepseek_typed_runtime::{Content, Mark, Marked, Path, Problem, Row, Segment, Standing};

use super::edit::{Edit, Edits};
use super::pairing::pair;
use super::resemblance::{Votes, agree};

/// How many of the rows that one list has lost are shown to the model.
const MAX_ROWS_SHOWN: usize = 3;

#[derive(Default)]
pub(super) struct Differences {
    /// For the model, with paths in the earlier answer.
    pub losses: Vec<Problem>,
    /// For the caller, with paths in the later answer. A row that is gone has the path of its list.
    pub removals: Vec<Problem>,
}

/// Compares two answers, whose roots are at `root`. With `edits`, `new` is `old` after that patch.
pub(super) fn compare(
    old: &Marked,
    new: &Marked,
    root: &Path,
    edits: Option<&Edits>,
) -> Differences {
    let changes = if edits.is_some() { Changes::Forbidden } else { Changes::Allowed };
    let place = Place { old: root.clone(), new: root.clone(), changes, is_in_row: false };

    let mut comparison = Comparison { edits, found: Differences::default() };
    comparison.values(old, new, &place);
    comparison.found
}

/// Where a value stands in the two answers.
struct Place {
    old: Path,
    new: Path,
    changes: Changes,
    is_in_row: bool,
}

/// Whether a good value may become another.
#[derive(Clone, Copy, PartialEq)]
enum Changes {
    Allowed,
    Forbidden,
}

impl Place {
    fn field(&self, key: &str) -> Self {
        let segment = Segment::Key(key);
        Self { old: self.old.child(segment), new: self.new.child(segment), ..*self }
    }

    fn row(&self, old_index: usize, new_index: usize) -> Self {
        Self {
            old: self.old.child(Segment::Index(old_index)),
            new: self.new.child(Segment::Index(new_index)),
            changes: self.changes,
            is_in_row: true,
        }
    }
}

struct Comparison<'a> {
    edits: Option<&'a Edits>,
    found: Differences,
}

impl Comparison<'_> {
    fn values(&mut self, old: &Marked, new: &Marked, place: &Place) {
        if old.fingerprint == new.fingerprint || old.is_blank() {
            return;
        }
        match (&old.content, &new.content) {
            (Content::List(old_rows), Content::List(new_rows)) => {
                self.lists(old_rows, new_rows, place);
            }
            (Content::List(old_rows), Content::Null) => self.lists(old_rows, &[], place),
            (Content::Object(fields), Content::Object(_)) => {
                for field in fields {
                    let place = place.field(field.key);
                    match new.field(field.key) {
                        Some(new_value) => self.values(&field.value, new_value, &place),
                        None => self.variant_changed(&field.value, &place),
                    }
                }
            }
            _ if new.is_blank() => self.made_null(old, place),
            _ if old.scalar().is_some() => self.replaced_scalar(old, new, place),
            _ => self.variant_changed(old, place),
        }
    }

    fn made_null(&mut self, old: &Marked, place: &Place) {
        let may_go = old.mark == Mark::Doubtful || is_spoilt(old);
        if may_go && !old.has_list(has_good_row) && !old.has_list(has_several_doubtful_rows) {
            self.report_removed_value(old, place);
        } else {
            self.report_lost_value(old, place);
        }
    }

    fn replaced_scalar(&mut self, old: &Marked, new: &Marked, place: &Place) {
        if old.mark != Mark::Good {
            return;
        }
        if place.changes == Changes::Forbidden {
            self.report_lost_value(old, place);
        } else if place.is_in_row && !agree(old, new) {
            self.report_removed_value(old, place);
        }
    }

    /// The later answer has chosen another variant of an enum, which has no place for `old`.
    fn variant_changed(&mut self, old: &Marked, place: &Place) {
        if old.is_blank() {
            return;
        }
        let must_stay = place.changes == Changes::Forbidden && old.mark == Mark::Good;
        if old.has_list(has_good_row) || (must_stay && !is_spoilt(old)) {
            self.report_lost_value(old, place);
        } else {
            self.report_removed_value(old, place);
        }
    }

    fn lists(&mut self, old: &[Row], new: &[Row], place: &Place) {
        let patched = self.partners_after_patch(old, new, &place.old);
        let is_patched = patched.is_some();
        let partners = patched.unwrap_or_else(|| pair(old, new));

        let is_shorter = new.len() < old.len() - count(old, Standing::Unfinished);
        let mut lost = Vec::new();
        for (index, (row, partner)) in old.iter().zip(partners).enumerate() {
            let successor = partner.filter(|later| is_patched || is_successor(row, &new[*later]));
            let Some(later) = successor else {
                if must_be_kept(row) {
                    lost.push(row);
                } else {
                    self.report_removed_row(row, place);
                }
                continue;
            };

            let mut row_place = place.row(index, later);
            // Otherwise the mended row could pass for the rewording of one that was left out.
            if row.standing == Standing::Good && is_shorter {
                row_place.changes = Changes::Forbidden;
            }
            self.rows(row, &new[later], &row_place);
            self.check_is_no_copy(old, row, &new[later], &row_place);
        }

        self.report_lost_rows(&lost, old, place);
        self.check_length_in_doubt(old, new, place);
    }

    fn rows(&mut self, old: &Row, new: &Row, place: &Place) {
        let is_withdrawn = matches!(new.value.content, Content::Null) && !must_be_kept(old);
        if !is_withdrawn {
            self.values(&old.value, &new.value, place);
        } else if !old.value.is_blank() {
            self.report_removed_value(&old.value, place);
        }
    }

    /// A patch moves no row, so each stands where the removals before it leave it.
    fn partners_after_patch(
        &self,
        old: &[Row],
        new: &[Row],
        list: &Path,
    ) -> Option<Vec<Option<usize>>> {
        let edits = self.edits?;
        let mut partners = Vec::new();
        let mut kept = 0;
        for index in 0..old.len() {
            if let Some(Edit::Remove) = edits.get(&list.child(Segment::Index(index))) {
                partners.push(None);
            } else {
                partners.push(Some(kept));
                kept += 1;
            }
        }
        // Unless the patch has given the whole list again, or a set has dropped an equal row.
        if kept == new.len() { Some(partners) } else { None }
    }

    /// Models miscount, and give row 18 for `items[17]`. If row 17 has no good value to tell them
    /// apart, it still shows: a list that had no two equal rows now has.
    fn check_is_no_copy(&mut self, list: &[Row], old: &Row, new: &Row, place: &Place) {
        let is_replaced = self.edits.is_some_and(|edits| edits.get(&place.old).is_some());
        let is_container = matches!(new.value.content, Content::Object(_) | Content::List(_));
        if !is_replaced || !is_container || old.standing != Standing::Bad {
            return;
        }
        if old.value.fingerprint == new.value.fingerprint {
            return;
        }
        let fingerprints = fingerprints(list);
        if fingerprints.len() == list.len() && fingerprints.contains(&new.value.fingerprint) {
            let message = format!("this is a copy of another item; correct {}", old.value);
            self.found.losses.push(Problem::at(place.old.clone(), &message));
        }
    }

    /// A check may have asked for any rows to go. But a model that sends back only the rows that it
    /// has mended keeps none of the others.
    fn check_length_in_doubt(&mut self, old: &[Row], new: &[Row], place: &Place) {
        let may_go = count(old, Standing::Bad).max(1);
        if count(old, Standing::Doubtful) == 0 || old.len() <= new.len() + may_go {
            return;
        }
        if fingerprints(old).is_disjoint(&fingerprints(new)) {
            let message = format!(
                "has {} items in place of {}; give all that were right as they were, too",
                new.len(),
                old.len()
            );
            self.found.losses.push(Problem::at(place.old.clone(), &message));
        }
    }

    fn report_lost_rows(&mut self, lost: &[&Row], list: &[Row], place: &Place) {
        if lost.len() > MAX_ROWS_SHOWN {
            let good = list.iter().filter(|row| must_be_kept(row)).count();
            let kept = good - lost.len();
            let message =
                format!("has {kept} of the {good} items that were already right; give them all");
            self.found.losses.push(Problem::at(place.old.clone(), &message));
        }
        for row in lost.iter().take(MAX_ROWS_SHOWN) {
            let message = format!("an item that was right is missing or changed: {}", row.value);
            self.found.losses.push(Problem::at(place.old.clone(), &message));
        }
    }

    fn report_lost_value(&mut self, old: &Marked, place: &Place) {
        let message = format!("what was right here is missing or changed: {old}");
        self.found.losses.push(Problem::at(place.old.clone(), &message));
    }

    fn report_removed_row(&mut self, row: &Row, list: &Place) {
        if row.standing == Standing::Unfinished && row.value.is_blank() {
            return;
        }
        let message = format!("a correction removed the item {}", row.value);
        self.found.removals.push(Problem::at(list.new.clone(), &message));
    }

    fn report_removed_value(&mut self, old: &Marked, place: &Place) {
        let message = format!("a correction removed the value {old}");
        self.found.removals.push(Problem::at(place.new.clone(), &message));
    }
}

fn must_be_kept(row: &Row) -> bool {
    match row.standing {
        Standing::Good => true,
        Standing::Unfinished => row.value.has_list(has_good_row),
        Standing::Bad | Standing::Doubtful => false,
    }
}

fn has_good_row(rows: &[Row]) -> bool {
    rows.iter().any(must_be_kept)
}

fn has_several_doubtful_rows(rows: &[Row]) -> bool {
    count(rows, Standing::Doubtful) > 1
}

fn count(rows: &[Row], standing: Standing) -> usize {
    rows.iter().filter(|row| row.standing == standing).count()
}

fn fingerprints(rows: &[Row]) -> HashSet<u64> {
    rows.iter().map(|row| row.value.fingerprint).collect()
}

/// Whether `value` is bad, or has a bad field that cannot be null by itself.
fn is_spoilt(value: &Marked) -> bool {
    let mut fields = value.fields().iter().map(|field| &field.value);
    value.mark == Mark::Bad || fields.any(|field| !field.is_nullable && is_spoilt(field))
}

/// Whether `new` is `old` after its correction, and not another row that has taken its place.
fn is_successor(old: &Row, new: &Row) -> bool {
    let votes = Votes::of(old, new);
    must_be_kept(old) || votes.against <= votes.in_favour
}
