//! Notices a whole answer that leaves out what an earlier one had right.
//!
//! Told that 2 of its 60 rows are wrong, a model may send a list of just those 2. That is a valid
//! answer, and to accept it would lose 58 rows.

use super::draft::Draft;
use crate::decode::checked::InvalidPart;
use crate::decode::decoded::Decoded;
use crate::decode::location::{Location, PathStep};
use crate::json::{Node, Segment, Tree};
use crate::outcome::Problem;
use crate::schema::names;

impl Draft {
    /// What `later` has lost of this draft's good parts, if anything.
    pub(crate) fn find_loss_in(&self, later: &Decoded) -> Option<Problem> {
        let document = self.document()?;
        let location = Location::new(later.wrapper.map(Segment::Key));
        let old = location.find_in(&document.tree, document.root)?;

        let comparison =
            Comparison { draft: self, old_tree: &document.tree, new_tree: &later.tree };

        // Only the value as written shows which keys were left out. Only the conformed value shows
        // a list that came as a lone item, or inside a string.
        let mut forms = [later.written, later.verdict.value].into_iter().flatten();
        forms.find_map(|new| comparison.compare(&location, old, new).err())
    }
}

struct Comparison<'a> {
    draft: &'a Draft,
    old_tree: &'a Tree<'a>,
    new_tree: &'a Tree<'a>,
}

impl Comparison<'_> {
    fn compare(&self, location: &Location, old: Node, new: Node) -> Result<(), Problem> {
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

    fn compare_lists(&self, location: &Location, old: Node, new: Node) -> Result<(), Problem> {
        let old_items: Vec<Node> = self.old_tree.children(old).collect();
        let new_items: Vec<Node> = match new {
            Node::Null => Vec::new(),
            Node::Array(_) | Node::Entries(_) => self.new_tree.children(new).collect(),
            _ => return Ok(()),
        };

        let item_at = |index| location.child(PathStep::Index(index));
        let good =
            (0..old_items.len()).filter(|&index| self.draft.is_sound(&item_at(index))).count();
        if new_items.len() < good {
            let message = format!(
                "has {} of the {good} items that were already right; give them all",
                new_items.len()
            );
            return Err(Problem::new(&location.to_string(), &message));
        }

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

    fn compare_objects(&self, location: &Location, old: Node, new: Node) -> Result<(), Problem> {
        let mut lacking = Vec::new();
        for member in self.old_tree.members_of(old) {
            let key = self.old_tree.text(member.key);
            let field = location.child(PathStep::Key(key.to_owned()));
            match self.new_member(new, key) {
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

    fn new_member(&self, object: Node, key: &str) -> Option<Node> {
        self.new_tree.get(object, key).or_else(|| {
            let mut members = self.new_tree.members_of(object).iter();
            let alike = members.find(|member| names::alike(self.new_tree.text(member.key), key))?;
            Some(alike.value)
        })
    }
}
