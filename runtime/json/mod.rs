//! A JSON tree whose numbers keep their digits and whose objects keep repeated keys.
//!
//! Nodes are small handles into one arena and never change, so mending a value copies only the
//! containers above it, and a node can be the key of a memo.

mod deserialize;
pub(crate) mod number;

use std::fmt::Write;

pub use deserialize::{DeserializeError, Subtree};

/// A run of bytes, items or members in a [`Tree`]: its start, then its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ByteRange(u64);

impl ByteRange {
    // The decoder's size limit and its budget for nested JSON keep an arena far below 4 GiB.
    fn between(start: usize, end: usize) -> Self {
        Self((start as u64) << 32 | (end - start) as u64)
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        let start = (self.0 >> 32) as usize;
        start..start + self.len()
    }

    /// `len` bytes of this text, from its byte `start` on.
    pub(crate) fn part(self, start: usize, len: usize) -> Self {
        Self::between(self.range().start + start, self.range().start + start + len)
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A tag and at most one word, so that it travels in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Null,
    False,
    True,
    Number(ByteRange),
    String(ByteRange),
    Array(ByteRange),
    Object(ByteRange),
    /// Two items: the words, and the stored form of their `Quote`.
    Quote(ByteRange),
    /// A list of objects with `key` and `value`, which serde sees as a map.
    Entries(ByteRange),
}

impl Node {
    pub(crate) fn items(self) -> Option<ByteRange> {
        if let Self::Array(items) | Self::Entries(items) = self { Some(items) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub key: ByteRange,
    pub value: Node,
}

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub(crate) enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

/// Writes a path such as `lines[2].quantity`.
pub(crate) fn path<'a>(segments: impl IntoIterator<Item = Segment<'a>>) -> String {
    let mut path = String::new();
    for segment in segments {
        let _ = match segment {
            Segment::Index(index) => write!(path, "[{index}]"),
            Segment::Key(key) if path.is_empty() => write!(path, "{key}"),
            Segment::Key(key) => write!(path, ".{key}"),
        };
    }
    path
}

#[derive(Default)]
pub(crate) struct Tree<'a> {
    /// The reply, which most spans of text point into. Spans past its end are in `added`.
    reply: &'a str,
    added: String,
    items: Vec<Node>,
    members: Vec<Member>,
}

impl<'a> Tree<'a> {
    /// An empty tree that can hold parts of `reply` without a copy.
    pub(crate) fn over(reply: &'a str) -> Self {
        let nodes = (reply.len() / 16).min(1024);
        let (items, members) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        Self { reply, added: String::new(), items, members }
    }

    #[inline]
    pub(crate) fn text(&self, span: ByteRange) -> &str {
        match span.range().start.checked_sub(self.reply.len()) {
            None => &self.reply[span.range()],
            Some(start) => &self.added[start..start + span.len()],
        }
    }

    #[inline]
    pub(crate) fn items(&self, span: ByteRange) -> &[Node] {
        &self.items[span.range()]
    }

    #[inline]
    pub(crate) fn members(&self, span: ByteRange) -> &[Member] {
        &self.members[span.range()]
    }

    /// The members of `node`, of which anything but an object has none.
    #[inline]
    pub(crate) fn members_of(&self, node: Node) -> &[Member] {
        if let Node::Object(members) = node { self.members(members) } else { &[] }
    }

    /// The items of a list, or the values of an object.
    pub(crate) fn children(&self, node: Node) -> impl Iterator<Item = Node> {
        let items = node.items().map(|items| self.items(items)).unwrap_or_default();
        items.iter().copied().chain(self.members_of(node).iter().map(|member| member.value))
    }

    /// The text of `node`, if it is a string.
    pub(crate) fn string(&self, node: Node) -> Option<&str> {
        match node {
            Node::String(span) => Some(self.text(span)),
            Node::Quote(parts) => self.string(self.items(parts)[0]),
            _ => None,
        }
    }

    /// The text of a string, or the digits of a number.
    pub(crate) fn scalar(&self, node: Node) -> Option<&str> {
        if let Node::Number(digits) = node { Some(self.text(digits)) } else { self.string(node) }
    }

    /// The path from `at` and the stored form of each quote in `node`.
    pub(crate) fn quotes(
        &'a self,
        node: Node,
        at: &mut Vec<Segment<'a>>,
    ) -> Vec<(String, ByteRange)> {
        if let Node::Quote(parts) = node
            && let Node::String(stored) = self.items(parts)[1]
        {
            return vec![(path(at.iter().copied()), stored)];
        }
        let mut quotes = Vec::new();
        for (index, child) in self.children(node).enumerate() {
            let key = self.members_of(node).get(index).map(|member| self.text(member.key));
            at.push(key.map_or(Segment::Index(index), Segment::Key));
            quotes.extend(self.quotes(child, at));
            at.pop();
        }
        quotes
    }

    /// The first value under `key`, if `node` is an object.
    pub(crate) fn get(&self, node: Node, key: &str) -> Option<Node> {
        Some(self.members_of(node).iter().find(|member| self.text(member.key) == key)?.value)
    }

    pub(crate) fn repeats_a_key(&self, node: Node) -> bool {
        let mut keys = std::collections::HashSet::new();
        self.members_of(node).iter().any(|member| !keys.insert(self.text(member.key)))
            || self.children(node).any(|child| self.repeats_a_key(child))
    }

    pub(crate) fn node_count(&self) -> usize {
        self.items.len() + self.members.len()
    }

    /// Copies `text`, unless it is a slice of the reply.
    pub(crate) fn add_text(&mut self, text: &str) -> ByteRange {
        let mut start = text.as_ptr().addr().wrapping_sub(self.reply.as_ptr().addr());
        if start >= self.reply.len() || text.len() > self.reply.len() - start {
            start = self.reply.len() + self.added.len();
            self.added.push_str(text);
        }
        ByteRange::between(start, start + text.len())
    }

    pub(crate) fn add_array(&mut self, items: &[Node]) -> Node {
        let start = self.items.len();
        self.items.extend_from_slice(items);
        Node::Array(ByteRange::between(start, self.items.len()))
    }

    pub(crate) fn add_quote(&mut self, words: &str, stored: &str) -> Node {
        let parts = [words, stored].map(|text| Node::String(self.add_text(text)));
        self.add_array(&parts).items().map_or(Node::Null, Node::Quote)
    }

    /// The members of an object as a list of objects with `key` and `value`.
    pub(crate) fn add_entries(&mut self, object: Node) -> Node {
        let (members, names) =
            (self.members_of(object).to_vec(), ["key", "value"].map(|name| self.add_text(name)));
        let entry = |Member { key, value }| {
            let key = Member { key: names[0], value: Node::String(key) };
            self.add_object(&[key, Member { key: names[1], value }])
        };
        let entries: Vec<_> = members.into_iter().map(entry).collect();
        self.add_array(&entries)
    }

    pub(crate) fn add_object(&mut self, members: &[Member]) -> Node {
        let start = self.members.len();
        self.members.extend_from_slice(members);
        Node::Object(ByteRange::between(start, self.members.len()))
    }

    /// Compact JSON with sorted keys, which is equal for values that mean the same.
    pub(crate) fn canonical(&self, node: Node) -> String {
        let mut json = String::new();
        self.write(node, true, &mut json);
        json
    }

    /// Compact JSON with keys in their order.
    pub(crate) fn json(&self, node: Node) -> String {
        let mut json = String::new();
        self.write(node, false, &mut json);
        json
    }

    fn write(&self, node: Node, canonical: bool, json: &mut String) {
        match node {
            Node::Null => json.push_str("null"),
            Node::False => json.push_str("false"),
            Node::True => json.push_str("true"),
            Node::Number(span) => {
                let digits = self.text(span);
                let padded = canonical && digits.contains('.') && !digits.contains(['e', 'E']);
                let bare = digits.trim_end_matches('0').trim_end_matches('.');
                json.push_str(if padded { bare } else { digits });
            }
            Node::String(span) => json.push_str(&quote(self.text(span))),
            Node::Quote(parts) => self.write(self.items(parts)[0], canonical, json),
            Node::Array(_) | Node::Entries(_) => {
                json.push('[');
                for (index, item) in self.children(node).enumerate() {
                    json.push_str(if index == 0 { "" } else { "," });
                    self.write(item, canonical, json);
                }
                json.push(']');
            }
            Node::Object(span) => {
                let mut members = self.members(span).to_vec();
                if canonical {
                    members.sort_by_key(|member| self.text(member.key));
                }
                json.push('{');
                for (index, member) in members.iter().enumerate() {
                    json.push_str(if index == 0 { "" } else { "," });
                    json.push_str(&quote(self.text(member.key)));
                    json.push(':');
                    self.write(member.value, canonical, json);
                }
                json.push('}');
            }
        }
    }
}

/// `text` as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}
