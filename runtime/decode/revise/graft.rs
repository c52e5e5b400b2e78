//! Puts back the parts that an earlier reply had right and a later one has spoilt.
//!
//! A model that corrects row 3 may break row 5 on the way. Between them, the two replies have every
//! row right. But a row may be taken from the earlier reply only if it is surely the same row.

use std::collections::BTreeSet;

use super::draft::{Document, Draft};
use super::edit::{self, Edit, Edits};
use crate::outcome::Path;

impl Draft {
    /// The JSON of this draft, with its invalid parts replaced by the good ones of `earlier`. `None`
    /// if there is no such part, or if the parts of the two do not line up.
    pub(crate) fn graft_from(&self, earlier: &Self) -> Option<String> {
        if self.parts != earlier.parts {
            return None;
        }
        let new = self.document()?;
        let old = earlier.document()?;

        // Parts that are good in both must be equal. Those that are good only now were corrected.
        let mut corrected = BTreeSet::new();
        for part in self.parts.iter().filter(|part| self.is_sound(part)) {
            let value = canonical_at(&new, part)?;
            if !earlier.is_sound(part) {
                corrected.insert(value);
            } else if canonical_at(&old, part)? != value {
                return None;
            }
        }

        let mut edits = Edits::new();
        for part in self.invalid_parts.iter().filter(|part| earlier.is_sound(part)) {
            // If its old value now stands at another place, the rows have moved.
            if corrected.contains(&canonical_at(&old, part)?) {
                return None;
            }
            let old_value = old.tree.find(old.root, &part)?;
            edits.insert(part.clone(), Edit::Replace(old.tree.json(old_value)));
        }

        if edits.is_empty() { None } else { Some(edit::apply(&new, &edits)) }
    }
}

fn canonical_at(document: &Document, location: &Path) -> Option<String> {
    let node = document.tree.find(document.root, &location)?;
    Some(document.tree.canonical(node))
}
