//! Conforms lists and sets.

use std::collections::HashSet;

use crate::Repair;
use crate::decode::Decoder;
use crate::decode::TextKind;
use crate::json::{ByteRange, Node, Segment};
use crate::schema::format::Format;
use crate::schema::names;
use crate::schema::shape::{Shape, Tagging};

impl Decoder<'_, '_> {
    pub(super) fn list(&mut self, shape: &'static Shape, node: Node) -> Option<Node> {
        let Shape::List { item, size, unique } = *shape else { return None };
        let node = self.unquote(node).unwrap_or(node);
        let node = match node {
            Node::Array(_) => node,
            Node::Object(_) if item.is_entry() && self.context.kind == TextKind::Serialized => {
                self.tree.add_entries(node)
            }
            _ => self.lone_item(item, node)?,
        };
        let span = node.items()?;
        let before = self.problems.len();
        let mut changed: Option<Vec<Node>> = None;
        for index in 0..span.len() {
            let old = self.tree.items(span)[index];
            let new = self.under(Segment::Index(index), |this| this.conform(item, old));
            if new != old {
                changed.get_or_insert_with(|| self.tree.items(span).to_vec())[index] = new;
            }
        }
        if let Some(size) = size.filter(|size| *size != span.len()) {
            self.problem(&format!("expected exactly {size} items, got {}", span.len()));
        }
        if unique && self.is_sound(before) {
            let mut items = changed.take().unwrap_or_else(|| self.tree.items(span).to_vec());
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(self.tree.canonical(*item)));
            if items.len() < span.len() && self.mend(Repair::Repeated).is_none() {
                self.problem("expected no duplicates");
            }
            changed = Some(items);
        }
        let node = changed.map_or(node, |items| self.tree.add_array(&items));
        if item.is_entry() { self.entries(item, node.items()?) } else { Some(node) }
    }

    /// Serde would keep the last value of a repeated key, and drop the others unseen.
    fn entries(&mut self, entry: &'static Shape, entries: ByteRange) -> Option<Node> {
        let Shape::Object([key, _]) = entry else { return None };
        // `Uuid`, `IpAddr` and the like read either case as one value.
        let parsed =
            matches!(key.shape.bare(), Shape::String(Some(it)) if it.format != Format::Char);
        let mut seen = HashSet::new();
        for index in 0..entries.len() {
            let key = self.tree.get(self.tree.items(entries)[index], "key");
            let key = self.tree.json(key.unwrap_or(Node::Null));
            if !seen.insert(if parsed { key.to_lowercase() } else { key }) {
                let at = [Segment::Index(index), Segment::Key("key")];
                self.problem_under(at, "this key is given twice; give it once");
            }
        }
        Some(Node::Entries(entries))
    }

    /// A list of `node`, where that can mean neither "none" nor "several". Free text can mean both.
    fn lone_item(&mut self, item: &'static Shape, node: Node) -> Option<Node> {
        let tree = &self.tree;
        let is_one = match (item.present(), node) {
            // [1, 2] may be one inner list or two.
            _ if matches!(self.path.last(), Some(Segment::Index(_))) => false,
            // {"key": 1, "value": 2} may be one entry or a map of two.
            _ if item.is_entry() => false,
            // {"name": "bolt"}
            (Shape::Union { tagging: Tagging::Untagged, .. }, _) => false,
            (Shape::Object(_) | Shape::Union { .. }, _) => {
                let mut given = tree.members_of(node).iter().filter(|it| it.value != Node::Null);
                given.any(|member| names::has_key(item, tree.text(member.key)))
            }
            // 7, but not 0 or -1
            (Shape::Integer(_) | Shape::Float { .. }, Node::Number(digits)) => {
                tree.text(digits).parse().is_ok_and(|number: f64| number > 0.0)
            }
            // "high"
            (Shape::Choice { names, .. }, Node::String(name)) => {
                let name = tree.text(name);
                names::find_variant(names, name).is_some() && !names::alike(name, "none")
            }
            _ => false,
        };
        is_one.then_some(())?;
        self.mend(Repair::LoneItem)?;
        Some(self.tree.add_array(&[node]))
    }
}
