//! An item as plain data, so that it can be compared and completed without knowing its type.
//!
//! An [`ItemValue`] is copied out of the tree that serde read the item from, and can be put back
//! into a tree. That is why `extract_long` needs neither `PartialEq` nor `Serialize` of an item.
//! The page of items shows the same form, which it reads from a value's JSON.

use std::ops::Range;

use deepseek_typed_quotes::{Quote, new_search};
use deepseek_typed_runtime::{
    Finished, INVALID_KEY, InvalidPart, Member, Node, Path, Problem, QuoteRecord, Root, Segment,
    Tree,
};

/// A JSON value that owns its parts, keeps its digits, and knows where its quotes stand.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ItemValue {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    /// A string that serde is given as bytes. See [`Node::Bytes`].
    Bytes(String),
    Quote(Quote),
    /// A string that holds JSON, as a `json_string` field does.
    Embedded {
        text: String,
        value: Box<ItemValue>,
    },
    List(Vec<ItemValue>),
    /// A map, as a list of objects with `key` and `value`.
    Entries(Vec<ItemValue>),
    Object(Vec<Field>),
    Invalid(Box<InvalidValue>),
}

/// An invalid `Checked` part, with what could be read of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct InvalidValue {
    /// What the caller gets.
    pub part: InvalidPart,
    /// The path of the part, with which the paths of its problems start.
    pub path: Path,
    /// The part as far as it was conformed. The quotes that were found have their places.
    pub read: ItemValue,
}

/// One key of an object, with its value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Field {
    pub key: String,
    pub value: ItemValue,
}

/// Where one quote of an item stands.
pub(super) struct FieldSpan {
    /// The keys that lead to the quote, such as `total.quote`. Indices are left out, because two
    /// chunks may see different parts of a list.
    pub field: Path,
    pub span: Range<usize>,
    pub occurrences: usize,
}

/// What two quotes must have in common to count as equal.
#[derive(Clone, Copy)]
pub(super) enum QuotesAlike {
    ByPlace,
    ByWords,
}

impl ItemValue {
    /// Copies `node`, whose path is `at`. That is the same again when this returns.
    pub(super) fn from_tree<'a>(tree: &'a Tree, node: Node, at: &mut Vec<Segment<'a>>) -> Self {
        if let Some(original) = tree.original(node) {
            let part = InvalidPart::from_tree(tree, node)
                .expect("only an invalid part stands in for another value");
            let path = Path::new(at.iter().copied());
            let read = Self::from_tree(tree, original, at);
            return Self::Invalid(Box::new(InvalidValue { part, path, read }));
        }

        match node {
            Node::Null => Self::Null,
            Node::False => Self::Bool(false),
            Node::True => Self::Bool(true),
            Node::Number(digits) => Self::Number(tree.text(digits).to_owned()),
            Node::String(text) => Self::String(tree.text(text).to_owned()),
            Node::Bytes(text) => Self::Bytes(tree.text(text).to_owned()),
            Node::Quote(index) => Self::Quote(tree.quote(index).clone().into()),
            Node::Embedded(parts) => {
                let parts = tree.embedded_parts(parts);
                let value = Box::new(Self::from_tree(tree, parts.value, at));
                Self::Embedded { text: tree.text(parts.text).to_owned(), value }
            }
            Node::Array(_) => Self::List(Self::items_from_tree(tree, node, at)),
            Node::Entries(_) => Self::Entries(Self::items_from_tree(tree, node, at)),
            Node::Object(members) => {
                let mut fields = Vec::new();
                for member in tree.members(members) {
                    let key = tree.text(member.key);
                    at.push(Segment::Key(key));
                    let value = Self::from_tree(tree, member.value, at);
                    at.pop();
                    fields.push(Field { key: key.to_owned(), value });
                }
                Self::Object(fields)
            }
        }
    }

    fn items_from_tree<'a>(tree: &'a Tree, list: Node, at: &mut Vec<Segment<'a>>) -> Vec<Self> {
        let mut items = Vec::new();
        for (index, item) in tree.children(list).enumerate() {
            at.push(Segment::Index(index));
            items.push(Self::from_tree(tree, item, at));
            at.pop();
        }
        items
    }

    /// The reverse of [`from_tree`](Self::from_tree).
    pub(super) fn add_to(&self, tree: &mut Tree) -> Node {
        self.add_as(tree, Purpose::Building)
    }

    fn add_as(&self, tree: &mut Tree, purpose: Purpose) -> Node {
        match self {
            Self::Null => Node::Null,
            Self::Bool(false) => Node::False,
            Self::Bool(true) => Node::True,
            Self::Number(digits) => Node::Number(tree.add_text(digits)),
            Self::String(text) => Node::String(tree.add_text(text)),
            Self::Bytes(text) => Node::Bytes(tree.add_text(text)),
            Self::Quote(quote) => add_quote(tree, quote, purpose),
            Self::Embedded { text, value } => {
                let value = value.add_as(tree, purpose);
                tree.add_embedded(text, value)
            }
            Self::Invalid(invalid) => match purpose {
                Purpose::Building => invalid.part.add_to(tree),
                Purpose::Identity(_) => {
                    let read = invalid.read.add_as(tree, purpose);
                    add_tagged(tree, INVALID_KEY, read)
                }
            },
            Self::List(items) => add_list(tree, items, purpose),
            Self::Entries(entries) => {
                add_list(tree, entries, purpose).items().map_or(Node::Null, Node::Entries)
            }
            Self::Object(fields) => {
                let mut members = Vec::new();
                for field in fields {
                    let key = tree.add_text(&field.key);
                    members.push(Member { key, value: field.value.add_as(tree, purpose) });
                }
                tree.add_object(&members)
            }
        }
    }

    /// Calls `visitor` with this value, which is at `path`, and with each value inside it. An
    /// invalid part is not entered.
    pub(super) fn visit(&self, path: &Path, visitor: &mut dyn FnMut(&Path, &Self)) {
        visitor(path, self);
        match self {
            Self::List(items) | Self::Entries(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.visit(&path.child(Segment::Index(index)), visitor);
                }
            }
            Self::Object(fields) => {
                for Field { key, value } in fields {
                    value.visit(&path.child(Segment::Key(key)), visitor);
                }
            }
            _ => {}
        }
    }

    /// Each quote outside its invalid parts, with its path if this value is at `path`.
    pub(super) fn quotes(&self, path: &Path) -> Vec<(Path, Quote)> {
        let mut quotes = Vec::new();
        self.visit(path, &mut |path, value| {
            if let Self::Quote(quote) = value {
                quotes.push((path.clone(), quote.clone()));
            }
        });
        quotes
    }

    /// The parts that a person should look at, if this is a whole `root` that came from `text`.
    pub(super) fn warnings(&self, text: &str, root: &Root) -> Vec<Problem> {
        let mut tree = Tree::default();
        let node = self.add_to(&mut tree);
        let value = Finished { tree: &tree, node, wrapper: root.wrapper, declared: root };
        new_search(text).warnings(&value, 0)
    }

    /// Where each of its quotes stands, in the order of the fields. Those of invalid parts count.
    pub(super) fn spans(&self) -> Vec<FieldSpan> {
        let mut spans = Vec::new();
        self.push_spans(&Path::default(), &mut spans);
        spans
    }

    fn push_spans(&self, field: &Path, spans: &mut Vec<FieldSpan>) {
        match self {
            Self::Quote(quote) => {
                if let Some(span) = quote.span() {
                    let occurrences = quote.occurrences();
                    spans.push(FieldSpan { field: field.clone(), span, occurrences });
                }
            }
            Self::List(items) | Self::Entries(items) => {
                for item in items {
                    item.push_spans(field, spans);
                }
            }
            Self::Object(fields) => {
                for Field { key, value } in fields {
                    value.push_spans(&field.child(Segment::Key(key)), spans);
                }
            }
            Self::Invalid(invalid) => invalid.read.push_spans(field, spans),
            _ => {}
        }
    }

    /// A key that two items share if they have the same values, and quotes that are alike.
    ///
    /// It leaves out a quote's `occurrences`, which each chunk counts for itself.
    pub(super) fn identity(&self, quotes: QuotesAlike) -> String {
        let mut tree = Tree::default();
        let node = self.add_as(&mut tree, Purpose::Identity(quotes));
        tree.canonical(node)
    }
}

/// What a value is put into a tree for.
#[derive(Clone, Copy)]
enum Purpose {
    /// Serde is to build the caller's type from it.
    Building,
    /// It is to be compared with another.
    Identity(QuotesAlike),
}

fn add_list(tree: &mut Tree, items: &[ItemValue], purpose: Purpose) -> Node {
    let nodes: Vec<Node> = items.iter().map(|item| item.add_as(tree, purpose)).collect();
    tree.add_array(&nodes)
}

fn add_quote(tree: &mut Tree, quote: &Quote, purpose: Purpose) -> Node {
    let identity = match purpose {
        Purpose::Building => {
            let record = QuoteRecord::found(quote.text(), quote.span(), quote.occurrences());
            return tree.add_quote(record);
        }
        Purpose::Identity(QuotesAlike::ByPlace) => tree.add_text(&format!("{:?}", quote.span())),
        Purpose::Identity(QuotesAlike::ByWords) => tree.add_text(quote.text()),
    };
    add_tagged(tree, "$quote", Node::String(identity))
}

/// Wraps `value` in an object, so that it equals no plain value.
fn add_tagged(tree: &mut Tree, tag: &str, value: Node) -> Node {
    let key = tree.add_text(tag);
    tree.add_object(&[Member { key, value }])
}

pub(super) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Short ways for this folder's tests to build values.
#[cfg(test)]
impl ItemValue {
    pub(super) fn quoting(text: &str, span: Range<usize>) -> Self {
        let words = &text[span.clone()];
        Self::Quote(QuoteRecord::found(words, Some(span), text.matches(words).count()).into())
    }

    pub(super) fn number(digits: &str) -> Self {
        Self::Number(digits.to_owned())
    }

    pub(super) fn object<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Self::Object(fields.map(|(key, value)| Field { key: key.to_owned(), value }).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_comes_back_from_a_tree_unchanged() {
        let entry = ItemValue::object([
            ("key", ItemValue::String("k".to_owned())),
            ("value", ItemValue::Bool(true)),
        ]);
        let value = ItemValue::object([
            ("who", ItemValue::quoting("Ada paid", 0..3)),
            ("sums", ItemValue::List(vec![ItemValue::number("0.10"), ItemValue::Null])),
            ("map", ItemValue::Entries(vec![entry])),
        ]);

        let mut tree = Tree::default();
        let node = value.add_to(&mut tree);
        assert_eq!(ItemValue::from_tree(&tree, node, &mut Vec::new()), value);
    }

    #[test]
    fn identity_ignores_the_order_of_keys_and_trailing_zeros() {
        let first = ItemValue::object([("a", ItemValue::number("5")), ("b", ItemValue::Null)]);
        let second = ItemValue::object([("b", ItemValue::Null), ("a", ItemValue::number("5.0"))]);
        assert_eq!(first.identity(QuotesAlike::ByWords), second.identity(QuotesAlike::ByWords));
    }

    #[test]
    fn identity_depends_on_the_place_and_not_on_the_occurrences() {
        let in_one_chunk = ItemValue::quoting("Ada", 0..3);
        assert_eq!(
            in_one_chunk.identity(QuotesAlike::ByPlace),
            ItemValue::quoting("Ada Ada", 0..3).identity(QuotesAlike::ByPlace)
        );
        assert_ne!(
            in_one_chunk.identity(QuotesAlike::ByPlace),
            ItemValue::quoting("Ada Ada", 4..7).identity(QuotesAlike::ByPlace)
        );
    }
}
