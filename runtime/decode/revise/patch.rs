//! Reads a reply that gives only the bad parts of a draft, and merges it into the draft.
//!
//! A patch is one object that maps paths to new values:
//!
//! ```text
//! {"lines[17].quantity": 2, "lines[41]": {"part": "bolt", "quantity": 4}, "lines[50]": null}
//! ```
//!
//! A key is a rejected path, or a list item around one. Null removes the item or the key. Any other
//! key spoils the whole patch, so that a row without a problem can never change. A row with a problem
//! may be replaced or removed whole, its other fields included.
//!
//! The rejected paths are `Draft::rejected`, which is the set of the locations of `Draft::problems`.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::{Document, Draft};
use super::edit::{self, Edit, Edits};
use crate::decode::limits::MAX_PROBLEMS;
use crate::decode::locate::locate;
use crate::json::{Node, Tree};
use crate::outcome::{Path, Segment};
use crate::outcome::{Problem, Repairs};
use crate::schema::{Root, names};

/// A shorter answer costs about as little to give again as the request for a patch does.
const MIN_ANSWER_BYTES: usize = 400;

/// The answer must be at least this many times as long as its bad parts.
const MIN_ANSWER_TO_BAD_RATIO: usize = 3;

/// What a reply to the request for a patch turns out to be.
pub(crate) enum PatchReading {
    Patch(Patched),
    /// It is meant as a patch, and breaks a rule.
    Unusable(Problem),
    /// It may be the whole answer.
    SomethingElse,
}

/// A draft with a patch merged into it. It has yet to be decoded.
pub(crate) struct Patched {
    pub json: String,
    /// Those of the draft and of the patch.
    pub repairs: Repairs,
    /// Whether an item was removed, so that later ones are no longer where the model wrote them.
    pub has_moved_items: bool,
}

impl Draft {
    /// Whether a patch can mend this draft, and is worth asking for.
    pub(crate) fn suits_a_patch(&self) -> bool {
        // The decoder stops listing problems at `MAX_PROBLEMS`, so a full list may lack some.
        let may_have_more_problems = self.problems.len() >= MAX_PROBLEMS;
        if self.json.len() < MIN_ANSWER_BYTES || may_have_more_problems {
            return false;
        }
        let Some(document) = self.document() else {
            return false;
        };

        let mut bad_bytes = 0;
        for location in &self.rejected {
            if !can_be_edited(&document, location) {
                return false;
            }
            if let Some(node) = document.tree.find(document.root, &location) {
                bad_bytes += document.tree.json(node).len();
            }
        }
        bad_bytes * MIN_ANSWER_TO_BAD_RATIO <= self.json.len()
    }

    /// The paths that a patch is asked for, in the order of the answer.
    pub(crate) fn rejected_paths(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let locations = self.problems.iter().map(|problem| &problem.location);
        locations.filter(|location| seen.insert(*location)).map(Path::to_string).collect()
    }

    /// The path of the list item around the first problem that is in one.
    pub(crate) fn first_rejected_item(&self) -> Option<String> {
        let mut locations = self.problems.iter().flat_map(|problem| problem.location.outwards());
        locations.find(Path::is_list_item).map(|item| item.to_string())
    }

    /// Reads `reply` as a patch of this draft.
    pub(crate) fn read_patch(&self, reply: &str, root: &Root) -> PatchReading {
        let mut tree = Tree::over(reply);
        let Ok(located) = locate(reply, root, &mut tree) else {
            return PatchReading::SomethingElse;
        };
        let [candidate] = &located.candidates[..] else {
            return PatchReading::SomethingElse;
        };
        let patch = Document { tree, root: candidate.node };

        let allowed = self.allowed_keys();
        if !is_meant_as_patch(&patch, &allowed) {
            return PatchReading::SomethingElse;
        }
        let Some(document) = self.document() else {
            return PatchReading::SomethingElse;
        };
        let edits = match self.edits_of(&patch, &allowed, &document) {
            Ok(edits) => edits,
            Err(problem) => return PatchReading::Unusable(problem),
        };

        let mut repairs = self.repairs;
        repairs.join(located.repairs);
        let has_moved_items = edits
            .iter()
            .any(|(location, edit)| location.is_list_item() && matches!(edit, Edit::Remove));
        PatchReading::Patch(Patched {
            json: edit::apply(&document, &edits),
            repairs,
            has_moved_items,
        })
    }

    /// Each key that a patch may have, with the location that it stands for.
    fn allowed_keys(&self) -> BTreeMap<String, Path> {
        let mut allowed = BTreeMap::new();
        for rejected in &self.rejected {
            allowed.insert(rejected.to_string(), rejected.clone());
            for item in rejected.outwards().filter(Path::is_list_item) {
                allowed.insert(item.to_string(), item);
            }
        }
        allowed
    }

    fn edits_of(
        &self,
        patch: &Document,
        allowed: &BTreeMap<String, Path>,
        document: &Document,
    ) -> Result<Edits, Problem> {
        let mut edits = Edits::new();
        for member in patch.tree.members_of(patch.root) {
            let key = patch.tree.text(member.key);
            let Some(location) = allowed.get(key) else {
                return Err(Problem::new(key, "this path was not asked for"));
            };
            let overlaps = |other: &Path| other.is_within(location) || location.is_within(other);
            if edits.keys().any(overlaps) {
                return Err(Problem::new(key, "this part is given twice; give it once"));
            }

            let edit = if member.value == Node::Null {
                Edit::Remove
            } else {
                self.check_keeps_good_rows(document, location, &patch.tree, member.value)?;
                Edit::Replace(patch.tree.json(member.value))
            };
            edits.insert(location.clone(), edit);
        }
        Ok(edits)
    }

    /// For a problem at `orders[2].lines[5]`, a patch may replace all of `orders[2]`. It must then
    /// have the other lines of that order as they were.
    fn check_keeps_good_rows(
        &self,
        document: &Document,
        replaced: &Path,
        patch_tree: &Tree,
        replacement: Node,
    ) -> Result<(), Problem> {
        // The lists inside the replaced part that have a bad row, such as `orders[2].lines`. A list
        // that is itself rejected, say for its length, has to be free to lose rows.
        let inner_problems = self.rejected.iter().filter(|rejected| rejected.is_within(replaced));
        let inner_items = inner_problems.flat_map(Path::outwards).filter(Path::is_list_item);
        let inner_lists: BTreeSet<Path> = inner_items
            .filter_map(|item| Some(item.split_last()?.0))
            .filter(|list| list.is_within(replaced) && !self.rejected.contains(list))
            .collect();

        for list in inner_lists {
            let new_list = patch_tree.find(replacement, &list.relative_to(replaced));
            let new_items = patch_tree.children(new_list.unwrap_or(Node::Null));
            let mut new_rows = new_items.map(|item| patch_tree.canonical(item));

            let old_list = document.tree.find(document.root, &list).unwrap_or(Node::Null);
            for (index, old_item) in document.tree.children(old_list).enumerate() {
                let item = list.child(Segment::Index(index));
                let old_row = document.tree.canonical(old_item);
                // `any` goes on from the last row that it found, so the order has to be kept too.
                if self.is_sound(&item) && !new_rows.any(|row| row == old_row) {
                    let message = "this item was right, and must stay as it was";
                    return Err(Problem::new(&item.to_string(), message));
                }
            }
        }
        Ok(())
    }
}

/// Whether a patch can put a value at `location`: the draft has that item or key, or has the object
/// from which the key is missing.
///
/// Paths are spelled as the type has them, and the draft as the model wrote it. So `order.total`
/// cannot be edited if the model wrote `Total`, or gave `order` as JSON inside a string.
fn can_be_edited(document: &Document, location: &Path) -> bool {
    let Some((parent, last_step)) = location.split_last() else {
        return false;
    };
    let Some(parent) = document.tree.find(document.root, &parent) else {
        return false;
    };
    match last_step {
        Segment::Index(index) => {
            document.tree.children(parent).count() > index && parent.items().is_some()
        }
        Segment::Key(key) => {
            let mut keys = document
                .tree
                .members_of(parent)
                .iter()
                .map(|member| document.tree.text(member.key));
            matches!(parent, Node::Object(_))
                && !keys.any(|written| written != key && names::alike(written, key))
        }
    }
}

/// Tells a patch from a whole answer, since the model may send either.
///
/// With `total` and `lines[3]` rejected, `{"total": 5}` is a patch, because every key was asked for.
/// `{"lines[4]": null}` is a patch too, if a wrong one, because no field has such a name.
/// `{"total": 5, "lines": []}` is a whole answer.
fn is_meant_as_patch(patch: &Document, allowed: &BTreeMap<String, Path>) -> bool {
    let members = patch.tree.members_of(patch.root);
    let keys: Vec<&str> = members.iter().map(|member| patch.tree.text(member.key)).collect();
    let is_path =
        |key: &&str| key.contains('[') || (key.contains('.') && allowed.contains_key(*key));

    matches!(patch.root, Node::Object(_))
        && (keys.iter().all(|key| allowed.contains_key(*key)) || keys.iter().any(is_path))
}
