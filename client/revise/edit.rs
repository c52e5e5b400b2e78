//! Writes a JSON value again, with some of its parts replaced or removed.

use deepseek_typed_runtime::lean::Set;
use deepseek_typed_runtime::{Document, Node, Path, Segment, Tree, json_string};

pub(super) enum Edit {
    /// Puts this JSON there. A key that the object lacks is added.
    Replace(String),
    /// Takes the item out of its list, or the key out of its object.
    Remove,
}

/// Edits, each after the location that its part has before any edit is made. A patch has few.
pub(super) struct Edits(pub Vec<(Path, Edit)>);

impl Edits {
    pub(super) fn get(&self, location: &Path) -> Option<&Edit> {
        self.0.iter().find(|(edited, _)| edited == location).map(|(_, edit)| edit)
    }

    /// The edited locations that are `location`, or lie inside it.
    pub(super) fn within(&self, location: &Path) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(edited, _)| edited).filter(move |edited| edited.is_within(location))
    }
}

/// The JSON of `document` after `edits`. All that is not edited keeps its keys and its digits.
pub(super) fn apply(document: &Document, edits: &Edits) -> String {
    let editor = Editor { tree: &document.tree, edits };
    editor.value(document.root, &Path::default()).unwrap_or_default()
}

struct Editor<'a> {
    tree: &'a Tree<'a>,
    edits: &'a Edits,
}

impl Editor<'_> {
    /// The JSON for `node`, which is at `location`. `None` if it is removed.
    fn value(&self, node: Node, location: &Path) -> Option<String> {
        match self.edits.get(location) {
            Some(Edit::Replace(json)) => return Some(json.clone()),
            Some(Edit::Remove) => return None,
            None => {}
        }
        let has_edits_inside = self.edits.within(location).next().is_some();
        Some(match node {
            Node::Array(_) if has_edits_inside => self.list(node, location),
            Node::Object(_) if has_edits_inside => self.object(node, location),
            _ => self.tree.json(node),
        })
    }

    fn list(&self, list: Node, location: &Path) -> String {
        let mut items = Vec::new();
        for (index, item) in self.tree.children(list).enumerate() {
            items.extend(self.value(item, &location.child(Segment::Index(index))));
        }
        format!("[{}]", items.join(","))
    }

    fn object(&self, object: Node, location: &Path) -> String {
        let mut members = Vec::new();
        let mut seen_keys = Set::default();
        let mut add_member = |key: &str, node: Node| {
            if let Some(value) = self.value(node, &location.child(Segment::Key(key))) {
                members.push(format!("{}:{value}", json_string(key)));
            }
        };

        for member in self.tree.members_of(object) {
            let key = self.tree.text(member.key);
            // A key that the model gave twice is one key once it has been replaced.
            let is_repeat = !seen_keys.insert(key);
            if !is_repeat || self.edits.get(&location.child(Segment::Key(key))).is_none() {
                add_member(key, member.value);
            }
        }
        for edited in self.edits.within(location) {
            if let Some((parent, Segment::Key(key))) = edited.split_last()
                && parent == *location
                && !seen_keys.contains(key)
            {
                add_member(key, Node::Null);
            }
        }
        format!("{{{}}}", members.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use deepseek_typed_runtime::Segment::{self, Index, Key};

    fn edited<const N: usize>(json: &str, edits: [(&[Segment], Edit); N]) -> String {
        let edits = edits.map(|(path, edit)| (Path::new(path.iter().copied()), edit));
        apply(&Document::parse(json).unwrap(), &Edits(edits.into()))
    }

    fn replace(json: &str) -> Edit {
        Edit::Replace(json.to_owned())
    }

    #[test]
    fn indices_are_those_before_any_removal() {
        let edits = [(&[Index(0)][..], Edit::Remove), (&[Index(2)], replace("9"))];
        assert_eq!(edited("[1, 2, 3]", edits), "[2,9]");
    }

    #[test]
    fn a_missing_key_is_added_and_other_digits_are_kept() {
        let edits = [(&[Key("b")][..], replace("2"))];
        assert_eq!(edited(r#"{"a": 1.50}"#, edits), r#"{"a":1.50,"b":2}"#);
    }

    #[test]
    fn only_a_replaced_key_loses_its_repeats() {
        let edits = [(&[Key("a")][..], replace("3"))];
        assert_eq!(edited(r#"{"a": 1, "a": 2, "b": 1, "b": 2}"#, edits), r#"{"a":3,"b":1,"b":2}"#);
    }
}
