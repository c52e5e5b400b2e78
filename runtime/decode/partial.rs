//! Follows JSON that is still arriving, for snapshots and the items of a list.
//!
//! Nothing here yields the final value; that comes from the whole reply, as without a stream. So
//! the cursor follows only strict JSON, and simply stops at anything else.

use std::ops::Range;

use super::{Decoder, MAX_DEPTH, names, syntax};
use crate::schema::Root;
use crate::schema::shape::Shape;
use crate::tree::{Member, Node, Segment, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Before the value; `Reasoning` is inside a `<think>` block there.
    #[default]
    Before,
    Reasoning,
    Between,
    Scalar,
    Key {
        escaped: bool,
    },
    String {
        escaped: bool,
    },
    Stopped,
}

/// Reads each byte once.
#[derive(Default)]
pub(crate) struct Cursor {
    at: usize,
    state: State,
    start: usize,
    /// The closer of each open container.
    closers: Vec<u8>,
    wants_key: bool,
    /// The text up to here is valid once the containers are closed.
    settled: usize,
    /// The number of open containers between the items of the root's list, once it has opened.
    list_depth: Option<usize>,
    item_start: usize,
}

impl Cursor {
    /// Reads what was added to `text`, and gives `item` each item of a list that closes in it.
    /// Returns whether the value moved on.
    pub(crate) fn advance(&mut self, text: &str, item: &mut dyn FnMut(Range<usize>)) -> bool {
        let (mut moved, bytes) = (false, text.as_bytes());
        while let Some(&byte) = bytes.get(self.at).filter(|_| self.state != State::Stopped) {
            let settled = self.settled;
            self.step(byte, bytes, item);
            self.at += 1;
            moved |= self.settled != settled || matches!(self.state, State::String { .. });
        }
        moved
    }

    fn step(&mut self, byte: u8, bytes: &[u8], item: &mut dyn FnMut(Range<usize>)) {
        let so_far = &bytes[..=self.at];
        match (self.state, byte) {
            (State::Before, b'>') if so_far.ends_with(b"<think>") => self.state = State::Reasoning,
            (State::Reasoning, b'>') if so_far.ends_with(b"</think>") => self.state = State::Before,
            (State::Before, b'{' | b'[') => {
                self.start = self.at;
                self.token(byte, item);
            }
            (State::Key { escaped }, _) if escaped || byte != b'"' => {
                self.state = State::Key { escaped: !escaped && byte == b'\\' };
            }
            (State::String { escaped }, _) if escaped || byte != b'"' => {
                self.state = State::String { escaped: !escaped && byte == b'\\' };
            }
            (State::Key { .. }, _) => self.state = State::Between,
            (State::String { .. }, _) => self.close_value(self.at + 1, item),
            (State::Scalar, b',' | b'}' | b']' | b' ' | b'\n' | b'\r' | b'\t') => {
                self.close_value(self.at, item);
                self.token(byte, item);
            }
            (State::Between, _) => self.token(byte, item),
            _ => {}
        }
    }

    fn token(&mut self, byte: u8, item: &mut dyn FnMut(Range<usize>)) {
        if self.list_depth == Some(self.closers.len()) {
            self.item_start = self.at;
        }
        self.state = State::Between;
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => {}
            b',' => self.wants_key = self.closers.last() == Some(&b'}'),
            b':' => self.wants_key = false,
            b'"' if self.wants_key => self.state = State::Key { escaped: false },
            b'}' | b']' if self.closers.last() == Some(&byte) => {
                self.closers.pop();
                self.list_depth = self
                    .list_depth
                    .map(|depth| if self.closers.len() < depth { usize::MAX } else { depth });
                self.close_value(self.at + 1, item);
            }
            _ if self.wants_key => self.state = State::Stopped,
            b'"' => self.state = State::String { escaped: false },
            b'{' | b'[' if self.closers.len() < MAX_DEPTH => {
                self.closers.push(if byte == b'{' { b'}' } else { b']' });
                if byte == b'[' && self.closers.len() <= 2 {
                    self.list_depth.get_or_insert(self.closers.len());
                }
                (self.wants_key, self.settled) = (byte == b'{', self.at + 1);
            }
            b'0'..=b'9' | b'-' | b't' | b'f' | b'n' => self.state = State::Scalar,
            _ => self.state = State::Stopped,
        }
    }

    fn close_value(&mut self, end: usize, item: &mut dyn FnMut(Range<usize>)) {
        if self.list_depth == Some(self.closers.len()) {
            item(self.item_start..end);
        }
        (self.settled, self.wants_key) = (end, false);
        self.state = if self.closers.is_empty() { State::Stopped } else { State::Between };
    }
}

/// The value that `text` holds so far, without the root's wrapper. An open string is shown only
/// where the type has free text.
pub(crate) fn snapshot(text: &str, root: &Root) -> (Tree<'static>, Node) {
    let mut cursor = Cursor::default();
    cursor.advance(text, &mut |_| {});
    let closers: String = cursor.closers.iter().rev().map(|closer| char::from(*closer)).collect();
    let mut tree = Tree::default();
    let mut parse = |end: usize, quote: &str| {
        let closed = format!("{}{quote}{closers}", text.get(cursor.start..end)?);
        let (node, _) = syntax::whole(&closed, &mut tree, 0).ok()?;
        let node = match (root.wrapper, node) {
            (Some(_), Node::Object(members)) if members.len() == 0 => Node::Null,
            (Some(key), _) => tree.get(node, key).unwrap_or(node),
            (None, _) => node,
        };
        (quote.is_empty() || ends_in_free_text(&tree, root.shape, node)).then_some(node)
    };
    let open = matches!(cursor.state, State::String { .. })
        .then(|| parse(before_half_escape(text), "\""))
        .flatten();
    let node = open.or_else(|| parse(cursor.settled, "")).unwrap_or(Node::Null);
    (tree, node)
}

/// The length of an open string's text without an escape, or a surrogate pair, that is not whole.
fn before_half_escape(text: &str) -> usize {
    let mut end = text.len();
    // At most twice: a torn low surrogate, then the high one before it.
    while let Some(at) = text[..end].rfind('\\').filter(|at| end - at <= 6) {
        let escapes = text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
        let half = match &text.as_bytes()[at + 1..end] {
            [b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B', ..] | [] => true,
            [b'u', hex @ ..] => hex.len() < 4,
            _ => false,
        };
        if !(escapes && half) {
            break;
        }
        end = at;
    }
    end
}

/// Whether the last scalar in `node` can only be free text.
fn ends_in_free_text(tree: &Tree, shape: &'static Shape, node: Node) -> bool {
    let mut shapes = vec![shape];
    let mut node = node;
    loop {
        let (step, inner) = match node {
            Node::Array(items) => (Segment::Index(0), tree.items(items).last().copied()),
            Node::Object(members) => match tree.members(members).last() {
                Some(Member { key, value }) => (Segment::Key(tree.text(*key)), Some(*value)),
                None => return false,
            },
            _ => {
                return !shapes.is_empty()
                    && shapes.iter().all(|shape| matches!(shape.present(), Shape::String(None)));
            }
        };
        let mut next = Vec::new();
        shapes.iter().for_each(|shape| shapes_under(shape, step, &mut next));
        let Some(inner) = inner else { return false };
        (shapes, node) = (next, inner);
    }
}

/// Adds each shape that the part of `shape` at `step` may have.
fn shapes_under(shape: &'static Shape, step: Segment, found: &mut Vec<&'static Shape>) {
    let mut add = |shape: &'static Shape| {
        if !found.iter().any(|known| std::ptr::eq(*known, shape)) {
            found.push(shape);
        }
    };
    match (shape.present(), step) {
        (Shape::List { item, .. }, Segment::Index(_)) => add(item),
        (Shape::Object(fields), Segment::Key(key)) => {
            fields
                .iter()
                .filter(|field| !field.flattened && names::alike(field.key.raw, key))
                .for_each(|field| add(field.shape));
            fields
                .iter()
                .filter(|field| field.flattened)
                .for_each(|field| shapes_under(field.shape, step, found));
        }
        (Shape::Union { variants, .. }, _) => {
            variants.iter().for_each(|variant| shapes_under(variant.shape, step, found))
        }
        _ => {}
    }
}

impl Decoder<'_> {
    /// Conforms the JSON of one item of the root's list.
    pub(crate) fn read_item(&mut self, json: &str) -> Option<Node> {
        let Shape::List { item, .. } = self.root.shape else { return None };
        self.unquote_budget = 4 * json.len();
        let (node, repairs) = syntax::whole(json, &mut self.tree, 0).ok()?;
        let node = self.conform(item, node);
        (self.problems.is_empty()
            && (self.mending || repairs.is_empty())
            && self.affordable(item, node))
        .then_some(node)
    }
}
