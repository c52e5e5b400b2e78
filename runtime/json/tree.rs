//! The arena that holds the values of one reply. Text and children go in, and a [`Node`] comes out.
//!
//! A tree only grows, and a node never changes. So a repair copies only the containers above the
//! repaired value, the original stays valid beside it, and a node can be the key of a memo.

use super::node::{ByteRange, Member, Node};
use super::number;
use crate::lean::{Boxed, Map, Set};
use crate::outcome::{Path, QuoteRecord, Segment};

/// The name under which an entry of a map holds its key. See [`Node::Entries`].
pub(super) const ENTRY_KEY: &str = "key";
/// The name under which an entry of a map holds its value.
pub(super) const ENTRY_VALUE: &str = "value";

/// A guess at how many bytes of a reply make one value, so that a small tree rarely reallocates.
const BYTES_PER_NODE: usize = 16;
/// The most nodes to make room for in advance. A long reply may be mostly prose.
const MAX_RESERVED_NODES: usize = 1024;

/// The stores that nodes point into.
///
/// Text is addressed as if `added` followed `reply`. Most strings and numbers need no change, so
/// they point into the reply and are never copied.
#[derive(Default)]
pub struct Tree<'a> {
    reply: &'a str,
    /// Text that the reply does not have, such as a string with its escapes resolved.
    added: String,
    /// The items of all lists. Those of one list are next to each other.
    items: Vec<Node>,
    /// The members of all objects. Those of one object are next to each other.
    members: Vec<Member>,
    /// There are none until the tree has a quote or an invalid part.
    extras: Option<Boxed<Extras>>,
    /// The digits of the numbers that serde may not be given as a float, unless it asks for one.
    /// They are in ascending order.
    exact_numbers: Vec<ByteRange>,
}

#[derive(Clone, Default)]
struct Extras {
    quotes: Vec<QuoteRecord>,
    stand_ins: Map<Node, StandIn>,
}

/// What the stored form of an invalid part leaves out.
#[derive(Clone, Default)]
struct StandIn {
    /// The value that it stands in for.
    original: Option<Node>,
    /// Where its problems are. The stored form has only their text.
    problem_paths: Vec<Path>,
}

/// Building.
impl<'a> Tree<'a> {
    /// An empty tree that can hold parts of `reply` without a copy.
    pub(crate) fn over(reply: &'a str) -> Self {
        let capacity = (reply.len() / BYTES_PER_NODE).min(MAX_RESERVED_NODES);
        Self {
            reply,
            added: String::new(),
            items: Vec::with_capacity(capacity),
            members: Vec::with_capacity(capacity),
            extras: None,
            exact_numbers: Vec::new(),
        }
    }

    /// A copy that does not borrow the reply. Every node of this tree is valid in it.
    pub fn detached(&self) -> Tree<'static> {
        Tree {
            reply: "",
            added: [self.reply, &self.added].concat(),
            items: self.items.clone(),
            members: self.members.clone(),
            extras: self.extras.clone(),
            exact_numbers: self.exact_numbers.clone(),
        }
    }

    /// Stores `text`. It is copied unless it is a slice of the reply.
    #[inline(never)]
    pub fn add_text(&mut self, text: &str) -> ByteRange {
        if let Some(start) = self.offset_in_reply(text) {
            return ByteRange::new(start, text.len());
        }

        let start = self.reply.len() + self.added.len();
        self.added.push_str(text);
        ByteRange::new(start, text.len())
    }

    /// Where `text` starts, if it is a slice of the reply. This compares addresses, not contents.
    #[inline]
    fn offset_in_reply(&self, text: &str) -> Option<usize> {
        let offset = text.as_ptr().addr().checked_sub(self.reply.as_ptr().addr())?;
        if offset >= self.reply.len() || text.len() > self.reply.len() - offset {
            return None;
        }
        Some(offset)
    }

    /// Adds a list of `items`.
    #[inline(never)]
    pub fn add_array(&mut self, items: &[Node]) -> Node {
        Node::Array(self.add_items(items))
    }

    #[inline]
    fn add_items(&mut self, items: &[Node]) -> ByteRange {
        let start = self.items.len();
        self.items.extend_from_slice(items);
        ByteRange::new(start, items.len())
    }

    /// Adds an object of `members`.
    #[inline(never)]
    pub fn add_object(&mut self, members: &[Member]) -> Node {
        let start = self.members.len();
        self.members.extend_from_slice(members);
        Node::Object(ByteRange::new(start, members.len()))
    }

    /// Adds a copy of an object, less each member for whose position and value `omits` is true.
    #[inline]
    pub(crate) fn add_object_without(
        &mut self,
        members: ByteRange,
        omits: impl Fn(usize, Node) -> bool,
    ) -> Node {
        let start = self.members.len();
        for (position, index) in members.range().enumerate() {
            let member = self.members[index];
            if !omits(position, member.value) {
                self.members.push(member);
            }
        }
        Node::Object(ByteRange::new(start, self.members.len() - start))
    }

    /// Adds a string that was found in the input.
    pub fn add_quote(&mut self, quote: QuoteRecord) -> Node {
        let quotes = &mut self.extras_mut().quotes;
        quotes.push(quote);
        Node::Quote(quotes.len() - 1)
    }

    /// Adds a string that holds JSON. `value` is what `text` was parsed into.
    pub fn add_embedded(&mut self, text: &str, value: Node) -> Node {
        let text = Node::String(self.add_text(text));
        Node::Embedded(self.add_items(&[text, value]))
    }

    /// Notes that `stand_in` has taken the place of `original`, as an invalid part does. Neither
    /// serde nor the JSON text shows the original.
    pub(crate) fn note_original(&mut self, stand_in: Node, original: Node) {
        self.stand_in_mut(stand_in).original = Some(original);
    }

    /// Keeps the [long integers](Self::long_integers) in `node` from becoming floats. No schema
    /// describes `node`, so any of them may be an id. Its text must be the last that was added.
    pub(crate) fn forbid_rounding(&mut self, node: Node) {
        let long_integers = self.long_integers(node);
        self.exact_numbers.extend(long_integers);
        debug_assert!(self.exact_numbers.last_chunk::<2>().is_none_or(|pair| pair.is_sorted()));
    }

    /// Notes the path of each problem of the invalid part `part`.
    pub(crate) fn note_problem_paths(&mut self, part: Node, paths: Vec<Path>) {
        self.stand_in_mut(part).problem_paths = paths;
    }

    fn stand_in_mut(&mut self, node: Node) -> &mut StandIn {
        self.extras_mut().stand_ins.get_or_insert_with(node, StandIn::default)
    }

    fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_with(|| Boxed::new(Extras::default()))
    }

    /// Rewrites an object such as `{"a": 1}` as the list `[{"key": "a", "value": 1}]`.
    pub(crate) fn add_entries(&mut self, object: Node) -> Node {
        let key_name = self.add_text(ENTRY_KEY);
        let value_name = self.add_text(ENTRY_VALUE);

        let members = self.members_of(object).to_vec();
        let mut entries = Vec::with_capacity(members.len());
        for member in members {
            let key = Member { key: key_name, value: Node::String(member.key) };
            let value = Member { key: value_name, value: member.value };
            entries.push(self.add_object(&[key, value]));
        }
        self.add_array(&entries)
    }
}

/// Reading.
impl<'a> Tree<'a> {
    /// The text of a string, a number or a key.
    #[inline(never)]
    pub fn text(&self, text: ByteRange) -> &str {
        self.text_inlined(text)
    }

    /// As [`text`](Self::text), for the few places that every value of a clean reply passes.
    #[inline(always)]
    pub(crate) fn text_inlined(&self, text: ByteRange) -> &str {
        match text.start().checked_sub(self.reply.len()) {
            None => &self.reply[text.range()],
            Some(start) => &self.added[start..start + text.len()],
        }
    }

    /// Whether `text` is a slice of the reply, and not text that was added.
    #[inline]
    pub(crate) fn is_in_reply(&self, text: ByteRange) -> bool {
        text.start() < self.reply.len()
    }

    /// The items of a list.
    #[inline]
    pub fn items(&self, items: ByteRange) -> &[Node] {
        &self.items[items.range()]
    }

    /// The members of an object.
    #[inline]
    pub fn members(&self, members: ByteRange) -> &[Member] {
        &self.members[members.range()]
    }

    /// The members of `node`. Anything but an object has none.
    #[inline]
    pub fn members_of(&self, node: Node) -> &[Member] {
        match node {
            Node::Object(members) => self.members(members),
            _ => &[],
        }
    }

    /// The items of `node`. Anything but a list has none.
    #[inline]
    fn items_of(&self, node: Node) -> &[Node] {
        match node.items() {
            Some(items) => self.items(items),
            None => &[],
        }
    }

    /// The items of a list, or the values of an object.
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> {
        let mut items = self.items_of(node).iter();
        let mut members = self.members_of(node).iter();
        std::iter::from_fn(move || items.next().or_else(|| Some(&members.next()?.value)).copied())
    }

    /// The first value under `key`, if `node` is an object.
    pub fn get(&self, node: Node, key: &str) -> Option<Node> {
        let member = self.members_of(node).iter().find(|member| self.text(member.key) == key)?;
        Some(member.value)
    }

    /// The value at `path` in `root`, if every key is spelled exactly as it is there.
    pub fn find(&self, root: Node, path: &Path) -> Option<Node> {
        let mut node = root;
        for segment in path.segments() {
            node = match segment {
                Segment::Key(key) => self.get(node, key)?,
                Segment::Index(index) => *self.items_of(node).get(index)?,
            };
        }
        Some(node)
    }

    /// What `note_original` was told of `stand_in`.
    pub fn original(&self, stand_in: Node) -> Option<Node> {
        self.extras.as_ref()?.stand_ins.get(&stand_in)?.original
    }

    /// What [`Self::note_problem_paths`] was told of `part`.
    pub(crate) fn problem_paths(&self, part: Node) -> &[Path] {
        let stand_in = self.extras.as_ref().and_then(|extras| extras.stand_ins.get(&part));
        stand_in.map_or(&[], |stand_in| &stand_in.problem_paths)
    }

    /// The text of a string, or the words of a quote.
    #[inline]
    pub fn string(&self, node: Node) -> Option<&str> {
        match node {
            Node::String(text) | Node::Bytes(text) => Some(self.text(text)),
            Node::Quote(index) => Some(&self.quote(index).text),
            Node::Embedded(parts) => Some(self.text(self.embedded_parts(parts).text)),
            _ => None,
        }
    }

    /// The text of a string, the words of a quote, or the digits of a number.
    #[inline]
    pub fn scalar(&self, node: Node) -> Option<&str> {
        match node {
            Node::Number(digits) => Some(self.text(digits)),
            _ => self.string(node),
        }
    }

    /// The record of the [`Node::Quote`] that has this `index`.
    pub fn quote(&self, index: usize) -> &QuoteRecord {
        let extras = self.extras.as_ref().expect("only `add_quote` makes a quote");
        &extras.quotes[index]
    }

    /// The string and the value of a [`Node::Embedded`].
    pub fn embedded_parts(&self, parts: ByteRange) -> EmbeddedParts {
        let [Node::String(text), value] = *self.items(parts) else {
            unreachable!("only `add_embedded` makes such a node, and it stores the string first");
        };
        EmbeddedParts { text, value }
    }

    /// The path and the record of each quote in `node`, in the order written.
    ///
    /// `at` is the path of `node` itself. It is the same again when this returns.
    pub fn quotes(&'a self, node: Node, at: &mut Vec<Segment<'a>>) -> Vec<(Path, QuoteRecord)> {
        if let Node::Quote(index) = node {
            let path = Path::new(at.iter().copied());
            return vec![(path, self.quote(index).clone())];
        }

        let mut quotes = Vec::new();
        for (index, item) in self.items_of(node).iter().enumerate() {
            at.push(Segment::Index(index));
            quotes.extend(self.quotes(*item, at));
            at.pop();
        }
        for member in self.members_of(node) {
            at.push(Segment::Key(self.text(member.key)));
            quotes.extend(self.quotes(member.value, at));
            at.pop();
        }
        quotes
    }

    /// Whether any object in `node`, at any depth, has the same key twice.
    pub(crate) fn repeats_a_key(&self, node: Node) -> bool {
        let mut seen = Set::default();
        for member in self.members_of(node) {
            if !seen.insert(self.text(member.key)) {
                return true;
            }
        }
        self.children(node).any(|child| self.repeats_a_key(child))
    }

    /// The digits of each whole number in `node`, at any depth, that does not fit in 64 bits.
    pub(crate) fn long_integers(&self, node: Node) -> Vec<ByteRange> {
        match node {
            Node::Number(digits) if number::is_long_integer(self.text(digits)) => vec![digits],
            _ => self.children(node).flat_map(|child| self.long_integers(child)).collect(),
        }
    }

    /// Whether [`Self::forbid_rounding`] covers the number with these digits.
    pub(super) fn must_stay_exact(&self, digits: ByteRange) -> bool {
        self.exact_numbers.binary_search(&digits).is_ok()
    }

    /// How many items and members the tree holds, those of replaced values included.
    pub(crate) fn node_count(&self) -> usize {
        self.items.len() + self.members.len()
    }
}

/// What [`Tree::add_embedded`] was given.
pub struct EmbeddedParts {
    pub text: ByteRange,
    pub value: Node,
}

/// Short ways for this folder's tests to build values.
#[cfg(test)]
impl Tree<'_> {
    pub(super) fn test_number(&mut self, digits: &str) -> Node {
        Node::Number(self.add_text(digits))
    }

    pub(super) fn test_string(&mut self, text: &str) -> Node {
        Node::String(self.add_text(text))
    }

    pub(super) fn test_object(&mut self, pairs: &[(&str, Node)]) -> Node {
        let mut members = Vec::new();
        for &(key, value) in pairs {
            members.push(Member { key: self.add_text(key), value });
        }
        self.add_object(&members)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_of_the_reply_is_not_copied() {
        let reply = "one two";
        let mut tree = Tree::over(reply);
        let word = tree.add_text(&reply[4..]);
        assert_eq!(tree.text(word), "two");
        assert_eq!(tree.added, "");
    }

    #[test]
    fn text_that_only_borders_or_overlaps_the_reply_is_copied() {
        let buffer = "before reply after";
        let mut tree = Tree::over(&buffer[7..12]);
        for text in [&buffer[..7], &buffer[5..9], &buffer[9..15], &buffer[12..]] {
            let stored = tree.add_text(text);
            assert_eq!(tree.text(stored), text);
            assert!(tree.added.ends_with(text), "{text:?} was not copied");
        }
    }

    #[test]
    fn empty_text_at_the_end_of_the_reply_reads_back() {
        let reply = "abc";
        let mut tree = Tree::over(reply);
        let empty = tree.add_text(&reply[3..]);
        assert_eq!(tree.text(empty), "");
    }

    #[test]
    fn a_repeated_key_keeps_both_values_and_get_gives_the_first() {
        let mut tree = Tree::default();
        let object = tree.test_object(&[("a", Node::True), ("a", Node::False)]);
        assert_eq!(Vec::from_iter(tree.children(object)), [Node::True, Node::False]);
        assert_eq!(tree.get(object, "a"), Some(Node::True));
    }

    #[test]
    fn a_repeated_key_is_found_at_any_depth() {
        let mut tree = Tree::default();
        let repeating = tree.test_object(&[("a", Node::Null), ("a", Node::Null)]);
        let list = tree.add_array(&[repeating]);
        let outer = tree.test_object(&[("list", list)]);
        assert!(tree.repeats_a_key(outer));
    }

    #[test]
    fn the_same_key_in_two_objects_is_no_repeat() {
        let mut tree = Tree::default();
        let inner = tree.test_object(&[("a", Node::Null)]);
        let outer = tree.test_object(&[("a", inner)]);
        assert!(!tree.repeats_a_key(outer));
    }

    #[test]
    fn a_quote_reads_as_its_words_and_has_no_children() {
        let mut tree = Tree::default();
        let quote = tree.add_quote(QuoteRecord::unchecked("in May"));
        assert_eq!(tree.string(quote), Some("in May"));
        assert_eq!(tree.children(quote).count(), 0);
    }

    #[test]
    fn quotes_are_listed_with_their_paths() {
        let mut tree = Tree::default();
        let due = tree.add_quote(QuoteRecord::unchecked("first"));
        let name = tree.add_quote(QuoteRecord::unchecked("second"));
        let names = tree.add_array(&[Node::Null, name]);
        let root = tree.test_object(&[("due", due), ("names", names)]);

        let quotes = tree.quotes(root, &mut vec![Segment::Key("value")]);
        let listed: Vec<_> =
            quotes.iter().map(|(path, quote)| (path.to_string(), quote.text.as_str())).collect();
        assert_eq!(
            listed,
            [("value.due".to_owned(), "first"), ("value.names[1]".to_owned(), "second")]
        );
    }
}
