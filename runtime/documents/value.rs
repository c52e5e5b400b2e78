//! An item as plain data, so that it can be compared and completed without knowing its type.
//!
//! An [`ItemValue`] is copied out of the tree that serde read the item from, and can be put back
//! into a tree. That is why `extract_long` needs neither `PartialEq` nor `Serialize` of an item.

use std::fmt::Write;
use std::ops::Range;

use crate::json::{Member, Node, Tree};
use crate::quote::Quote;

/// A JSON value that owns its parts, keeps its digits, and knows where its quotes stand.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ItemValue {
    Null,
    Bool(bool),
    Number(String),
    String(String),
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
}

/// One key of an object, with its value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Field {
    pub key: String,
    pub value: ItemValue,
}

/// Where one quote of an item stands.
pub(super) struct FieldSpan {
    /// The keys that lead to the quote, such as `.total.quote`. Indices are left out, because two
    /// chunks may see different parts of a list.
    pub field: String,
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
    pub(super) fn from_tree(tree: &Tree, node: Node) -> Self {
        let children = || tree.children(node).map(|child| Self::from_tree(tree, child)).collect();
        match node {
            Node::Null => Self::Null,
            Node::False => Self::Bool(false),
            Node::True => Self::Bool(true),
            Node::Number(digits) => Self::Number(tree.text(digits).to_owned()),
            Node::String(text) => Self::String(tree.text(text).to_owned()),
            Node::Quote(_) => Self::Quote(
                serde::Deserialize::deserialize(tree.at(node))
                    .expect("a quote node holds a stored quote"),
            ),
            Node::Embedded(parts) => {
                let parts = tree.embedded_parts(parts);
                let value = Box::new(Self::from_tree(tree, parts.value));
                Self::Embedded { text: tree.text(parts.text).to_owned(), value }
            }
            Node::Array(_) => Self::List(children()),
            Node::Entries(_) => Self::Entries(children()),
            Node::Object(members) => {
                let to_field = |member: &Member| Field {
                    key: tree.text(member.key).to_owned(),
                    value: Self::from_tree(tree, member.value),
                };
                Self::Object(tree.members(members).iter().map(to_field).collect())
            }
        }
    }

    /// The reverse of [`from_tree`](Self::from_tree).
    pub(super) fn add_to(&self, tree: &mut Tree) -> Node {
        match self {
            Self::Null => Node::Null,
            Self::Bool(false) => Node::False,
            Self::Bool(true) => Node::True,
            Self::Number(digits) => Node::Number(tree.add_text(digits)),
            Self::String(text) => Node::String(tree.add_text(text)),
            Self::Quote(quote) => {
                let stored = serde_json::to_string(quote).expect("a quote always serializes");
                tree.add_quote(quote.text(), &stored)
            }
            Self::Embedded { text, value } => {
                let value = value.add_to(tree);
                tree.add_embedded(text, value)
            }
            Self::List(items) => add_list(tree, items),
            Self::Entries(entries) => {
                add_list(tree, entries).items().map_or(Node::Null, Node::Entries)
            }
            Self::Object(fields) => {
                let mut members = Vec::new();
                for field in fields {
                    let key = tree.add_text(&field.key);
                    members.push(Member { key, value: field.value.add_to(tree) });
                }
                tree.add_object(&members)
            }
        }
    }

    /// Adds each of its quotes to `quotes`, under its path. `path` is that of this value.
    pub(super) fn push_quotes(&self, path: &str, quotes: &mut Vec<(String, Quote)>) {
        match self {
            Self::Quote(quote) => quotes.push((path.to_owned(), quote.clone())),
            Self::List(items) | Self::Entries(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.push_quotes(&format!("{path}[{index}]"), quotes);
                }
            }
            Self::Object(fields) => {
                for Field { key, value } in fields {
                    value.push_quotes(&format!("{path}.{key}"), quotes);
                }
            }
            _ => {}
        }
    }

    /// Where each of its quotes stands, in the order of the fields.
    pub(super) fn spans(&self) -> Vec<FieldSpan> {
        let mut spans = Vec::new();
        self.push_spans("", &mut spans);
        spans
    }

    fn push_spans(&self, field: &str, spans: &mut Vec<FieldSpan>) {
        match self {
            Self::Quote(quote) => {
                if let Some(span) = quote.span() {
                    let occurrences = quote.occurrences();
                    spans.push(FieldSpan { field: field.to_owned(), span, occurrences });
                }
            }
            Self::List(items) | Self::Entries(items) => {
                for item in items {
                    item.push_spans(field, spans);
                }
            }
            Self::Object(fields) => {
                for Field { key, value } in fields {
                    value.push_spans(&format!("{field}.{key}"), spans);
                }
            }
            _ => {}
        }
    }

    /// A key that two items share if they have the same values, and quotes that are alike.
    ///
    /// It leaves out a quote's `occurrences`, which each chunk counts for itself.
    pub(super) fn identity(&self, quotes: QuotesAlike) -> String {
        let mut key = String::new();
        self.write_identity(quotes, &mut key).expect("writing to a `String` cannot fail");
        key
    }

    fn write_identity(&self, quotes: QuotesAlike, key: &mut String) -> std::fmt::Result {
        match self {
            Self::Quote(quote) => match quotes {
                QuotesAlike::ByPlace => write!(key, "{:?}", quote.span()),
                QuotesAlike::ByWords => write!(key, "{:?}", quote.text()),
            },
            Self::List(items) | Self::Entries(items) => {
                key.push('[');
                for item in items {
                    item.write_identity(quotes, key)?;
                }
                key.write_char(']')
            }
            Self::Object(fields) => {
                key.push('{');
                for field in fields {
                    write!(key, "{:?}", field.key)?;
                    field.value.write_identity(quotes, key)?;
                }
                key.write_char('}')
            }
            scalar => write!(key, "{scalar:?}"),
        }
    }
}

fn add_list(tree: &mut Tree, items: &[ItemValue]) -> Node {
    let nodes: Vec<Node> = items.iter().map(|item| item.add_to(tree)).collect();
    tree.add_array(&nodes)
}

pub(super) fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

/// Short ways for this folder's tests to build values.
#[cfg(test)]
impl ItemValue {
    pub(super) fn quoting(text: &str, span: Range<usize>) -> Self {
        let words = &text[span.clone()];
        Self::Quote(Quote::found(words, Some(span), text.matches(words).count()))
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
        assert_eq!(ItemValue::from_tree(&tree, node), value);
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
