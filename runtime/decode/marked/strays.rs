//! Finds the rows that a reply has in the wrong place, as in `{"rows": [..]}` for `{"lines": [..]}`.
//!
//! The decoder never looks at them, so none is known to be good. But the next reply should move
//! them, and not drop them.

use crate::decode::decoded::Decoded;
use crate::json::{Node, Tree};
use crate::lean::Set;
use crate::outcome::{Path, Segment};
use crate::schema::Root;
use crate::schema::position::Position;

/// How many lists are tried in the place of one that is missing.
const MAX_TRIED: usize = 8;

/// The lists in values that were rejected unread, the last in the reply first.
pub(super) struct Strays {
    lists: Vec<Node>,
}

impl Strays {
    pub(super) fn of(decoded: &Decoded, root: &Root) -> Self {
        let mut lists = Vec::new();
        let (Some(trouble), Some(written)) = (&decoded.trouble, decoded.written) else {
            return Self { lists };
        };
        let root_path = Path::new(root.wrapper.map(Segment::Key));

        let mut seen = Set::default();
        for path in trouble.problems.iter().map(|problem| &problem.location) {
            let position = Position::root(root.object).at(path.segments());
            if seen.insert(path)
                && let Some(node) = decoded.tree.find(written, &path.relative_to(&root_path))
                && !position.is_some_and(|position| has_its_form(node, &position))
            {
                add_outermost_lists(&decoded.tree, node, &mut lists);
            }
        }
        lists.reverse();
        Self { lists }
    }

    /// A stray list whose rows would fit where the type wants a list and the reply has `node`.
    pub(super) fn take_in_place_of(
        &mut self,
        node: Node,
        position: &Position,
        tree: &Tree,
    ) -> Option<Node> {
        let item_position = position.child(Segment::Index(0))?;
        if node.items().is_some() {
            return None;
        }
        let fits = |list: &Node| {
            tree.children(*list).next().is_some_and(|row| may_be_row(row, &item_position, tree))
        };
        let from_end = self.lists.iter().rev().take(MAX_TRIED).position(fits)?;
        Some(self.lists.remove(self.lists.len() - 1 - from_end))
    }
}

/// Whether the decoder has read `node` as the list or the object that it is.
fn has_its_form(node: Node, position: &Position) -> bool {
    match node {
        Node::Array(_) => position.child(Segment::Index(0)).is_some(),
        _ => position.may_be_object(),
    }
}

fn add_outermost_lists(tree: &Tree, node: Node, lists: &mut Vec<Node>) {
    if let Node::Array(_) = node {
        lists.push(node);
        return;
    }
    for child in tree.children(node) {
        add_outermost_lists(tree, child, lists);
    }
}

fn may_be_row(row: Node, position: &Position, tree: &Tree) -> bool {
    match row {
        Node::Object(members) => {
            let mut keys = tree.members(members).iter().map(|member| tree.text(member.key));
            keys.any(|key| position.child(Segment::Key(key)).is_some())
        }
        Node::Array(_) => has_its_form(row, position),
        _ => !position.may_be_object(),
    }
}
