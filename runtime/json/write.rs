//! Turns a node back into compact JSON text, to show it or to compare it with another.

use super::node::{Member, Node};
use super::number::without_trailing_zeros;
use super::tree::Tree;
use crate::lean::sort_by_key;

impl Tree<'_> {
    /// Compact JSON, with keys and digits as they were written.
    pub fn json(&self, node: Node) -> String {
        Writer::new(self, Style::AsWritten).finish(node)
    }

    /// Compact JSON that is the same for values that differ only in the order of their keys or in
    /// zeros at the end of a fraction.
    pub fn canonical(&self, node: Node) -> String {
        Writer::new(self, Style::Canonical).finish(node)
    }
}

/// `text` as a JSON string, with its quotation marks and escapes.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string always serializes")
}

#[derive(Clone, Copy)]
enum Style {
    AsWritten,
    Canonical,
}

struct Writer<'a> {
    tree: &'a Tree<'a>,
    style: Style,
    json: String,
}

impl<'a> Writer<'a> {
    fn new(tree: &'a Tree<'a>, style: Style) -> Self {
        Self { tree, style, json: String::new() }
    }

    fn finish(mut self, node: Node) -> String {
        self.value(node);
        self.json
    }

    fn value(&mut self, node: Node) {
        let tree = self.tree;
        match node {
            Node::Null => self.json.push_str("null"),
            Node::False => self.json.push_str("false"),
            Node::True => self.json.push_str("true"),
            Node::Number(digits) => self.number(tree.text(digits)),
            Node::String(text) | Node::Bytes(text) => self.string(tree.text(text)),
            Node::Quote(index) => self.string(&tree.quote(index).text),
            Node::Embedded(parts) => self.string(tree.text(tree.embedded_parts(parts).text)),
            Node::Array(items) | Node::Entries(items) => self.list(tree.items(items)),
            Node::Object(members) => self.object(tree.members(members)),
        }
    }

    fn number(&mut self, digits: &str) {
        match self.style {
            Style::AsWritten => self.json.push_str(digits),
            Style::Canonical => self.json.push_str(without_trailing_zeros(digits)),
        }
    }

    fn string(&mut self, text: &str) {
        self.json.push_str(&quote(text));
    }

    fn list(&mut self, items: &[Node]) {
        self.json.push('[');
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.json.push(',');
            }
            self.value(*item);
        }
        self.json.push(']');
    }

    fn object(&mut self, members: &[Member]) {
        match self.style {
            Style::AsWritten => self.members_in_order(members),
            Style::Canonical => {
                let mut sorted = members.to_vec();
                sort_by_key(&mut sorted, |member| self.tree.text(member.key));
                self.members_in_order(&sorted);
            }
        }
    }

    fn members_in_order(&mut self, members: &[Member]) {
        self.json.push('{');
        for (index, member) in members.iter().enumerate() {
            if index > 0 {
                self.json.push(',');
            }
            self.string(self.tree.text(member.key));
            self.json.push(':');
            self.value(member.value);
        }
        self.json.push('}');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `{"b": [1.50, null], "a": true}`
    fn sample(tree: &mut Tree) -> Node {
        let number = tree.test_number("1.50");
        let list = tree.add_array(&[number, Node::Null]);
        tree.test_object(&[("b", list), ("a", Node::True)])
    }

    #[test]
    fn json_keeps_the_order_of_keys_and_every_digit() {
        let mut tree = Tree::default();
        let node = sample(&mut tree);
        assert_eq!(tree.json(node), r#"{"b":[1.50,null],"a":true}"#);
    }

    #[test]
    fn canonical_json_sorts_keys_and_drops_trailing_zeros() {
        let mut tree = Tree::default();
        let node = sample(&mut tree);
        assert_eq!(tree.canonical(node), r#"{"a":true,"b":[1.5,null]}"#);
    }

    #[test]
    fn keys_strings_and_quotes_are_escaped() {
        let mut tree = Tree::default();
        let text = tree.test_string("a\nb");
        let quote = tree.add_quote(crate::QuoteRecord::unchecked("c\\d"));
        let object = tree.test_object(&[("\"", text), ("quote", quote)]);
        assert_eq!(tree.json(object), r#"{"\"":"a\nb","quote":"c\\d"}"#);
    }

    #[test]
    fn the_entries_of_a_map_are_written_as_a_list() {
        let mut tree = Tree::default();
        let object = tree.test_object(&[("a", Node::True)]);
        let entries = tree.add_entries(object);
        assert_eq!(tree.json(entries), r#"[{"key":"a","value":true}]"#);
    }
}
