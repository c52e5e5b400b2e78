//! Notices a whole answer that leaves out what an earlier one had right.
//!
//! Told that 2 of its 60 rows are wrong, a model may send a list of just those 2. That is a valid
//! answer, and to accept it would lose 58 rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::draft::Draft;
use crate::decode::checked::InvalidPart;
use crate::decode::decoded::Decoded;
use crate::json::{Node, Segment, Tree};
use crate::outcome::Path;
use crate::outcome::Problem;
use crate::schema::names;

/// A key in another spelling is looked for only in an object of up to this many keys. A larger one
/// is a map, for which the search would take quadratic time.
const MAX_KEYS_TO_RESPELL: usize = 256;

impl Draft {
    /// What `later` has lost of this draft's good parts, if anything.
    pub(crate) fn find_loss_in(&self, later: &Decoded) -> Option<Problem> {
        let document = self.document()?;
        let location = Path::new(later.wrapper.map(Segment::Key));
        let old = document.tree.find(document.root, &location)?;

        let comparison =
            Comparison { draft: self, old_tree: &document.tree, new_tree: &later.tree };
        let good_items = self.good_items_with_parts();

        // Only the value as written shows which keys were left out. Only the conformed value shows
        // a list that came as a lone item, or inside a string.
        let mut forms = [later.written, later.verdict.value].into_iter().flatten();
        forms.find_map(|new| {
            let loss = comparison.compare(&location, old, new).err();
            loss.or_else(|| comparison.compare_parts(&good_items, &location, new).err())
        })
    }

    /// For each outermost list that has `Checked` parts, how many of its items are good.
    fn good_items_with_parts(&self) -> BTreeMap<Path, usize> {
        let outermost_item = |part: &Path| part.outwards().filter(Path::is_list_item).last();
        let items: BTreeSet<Path> = self.parts.iter().filter_map(outermost_item).collect();

        let mut counts = BTreeMap::new();
        for item in items.iter().filter(|item| self.is_sound(item)) {
            if let Some((list, _)) = item.split_last()
                && !list.outwards().any(|outer| self.rejected.contains(&outer))
            {
                *counts.entry(list).or_default() += 1;
            }
        }
        counts
    }
}

struct Comparison<'a> {
    draft: &'a Draft,
    old_tree: &'a Tree<'a>,
    new_tree: &'a Tree<'a>,
}

impl Comparison<'_> {
    fn compare(&self, location: &Path, old: Node, new: Node) -> Result<(), Problem> {
        // A value that was rejected as a whole has no good part. An invalid part is not lost, as
        // the caller is told of it.
        if self.draft.rejected.contains(location) || InvalidPart::is_at(self.new_tree, new) {
            return Ok(());
        }
        match old {
            Node::Array(_) => self.compare_lists(location, old, new),
            Node::Object(_) => self.compare_objects(location, old, new),
            _ => Ok(()),
        }
    }

    /// Goes by the draft's parts, and not by its JSON. That covers a list which the draft has in
    /// another form: inside a string, under a misspelt key, or as the object of a map.
    fn compare_parts(
        &self,
        good_items: &BTreeMap<Path, usize>,
        root: &Path,
        new_root: Node,
    ) -> Result<(), Problem> {
        for (list, &good) in good_items {
            let new_list = self.new_tree.find(new_root, &list.relative_to(root));
            if let Some(items) = new_list.and_then(Node::items) {
                check_count(list, items.len(), good)?;
            }
        }
        Ok(())
    }

    fn compare_lists(&self, location: &Path, old: Node, new: Node) -> Result<(), Problem> {
        let old_items: Vec<Node> = self.old_tree.children(old).collect();
        let new_items: Vec<Node> = match new {
            Node::Null => Vec::new(),
            Node::Array(_) | Node::Entries(_) => self.new_tree.children(new).collect(),
            _ => return Ok(()),
        };

        let item_at = |index| location.child(Segment::Index(index));
        let good =
            (0..old_items.len()).filter(|&index| self.draft.is_sound(&item_at(index))).count();
        check_count(location, new_items.len(), good)?;

        // Items can be paired by their place only if none was added or removed. Only the lists
        // inside an item that had a problem are at risk.
        if new_items.len() == old_items.len() {
            for (index, (old, new)) in old_items.into_iter().zip(new_items).enumerate() {
                if !self.draft.is_sound(&item_at(index)) {
                    self.compare(&item_at(index), old, new)?;
                }
            }
        }
        Ok(())
    }

    fn compare_objects(&self, location: &Path, old: Node, new: Node) -> Result<(), Problem> {
        let new_members = self.new_tree.members_of(new).iter().rev();
        let new_values: HashMap<&str, Node> =
            new_members.map(|member| (self.new_tree.text(member.key), member.value)).collect();

        let mut lacking = Vec::new();
        for member in self.old_tree.members_of(old) {
            let key = self.old_tree.text(member.key);
            let field = location.child(Segment::Key(key));
            match new_values.get(key).copied().or_else(|| self.respelled_member(new, key)) {
                Some(new_value) => self.compare(&field, member.value, new_value)?,
                None if member.value != Node::Null && self.draft.is_sound(&field) => {
                    lacking.push(field)
                }
                None => {}
            }
        }

        // Inside a list, a corrected item may well have other keys. And an object that is no
        // smaller has only spelled a key in another way.
        let is_in_list = location.outwards().any(|outer| outer.is_list_item());
        let has_shrunk = self.new_tree.members_of(new).len() < self.old_tree.members_of(old).len();
        match lacking.first() {
            Some(field) if matches!(new, Node::Object(_)) && has_shrunk && !is_in_list => {
                Err(Problem::new(&field.to_string(), "this key was already right; give it too"))
            }
            _ => Ok(()),
        }
    }

    fn respelled_member(&self, object: Node, key: &str) -> Option<Node> {
        let members = self.new_tree.members_of(object);
        if members.len() > MAX_KEYS_TO_RESPELL {
            return None;
        }
        let alike =
            members.iter().find(|member| names::alike(self.new_tree.text(member.key), key))?;
        Some(alike.value)
    }
}

fn check_count(list: &Path, given: usize, good: usize) -> Result<(), Problem> {
    if given >= good {
        return Ok(());
    }
    let message = format!("has {given} of the {good} items that were already right; give them all");
    Err(Problem::new(&list.to_string(), &message))
}
