//! Serde's view of a [`Tree`].

use std::fmt;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, DeserializeSeed, Visitor};

use super::{Node, Segment, Tree};

/// One value of a reply, as a serde `Deserializer`.
#[derive(Clone, Copy)]
pub struct Subtree<'a> {
    tree: &'a Tree<'a>,
    node: Node,
    /// The key of a map, which is a string to a type that takes no other.
    is_key: bool,
}

impl<'a> Subtree<'a> {
    /// The value under `key`, if this is an object.
    pub fn get(self, key: &str) -> Option<Self> {
        self.tree.get(self.node, key).map(|node| self.tree.at(node))
    }

    /// Whether a struct can be read from it.
    pub fn is_object(self) -> bool {
        matches!(self.node, Node::Object(_))
    }

    pub(crate) fn items(self) -> Option<impl Iterator<Item = Self> + use<'a>> {
        Some(self.tree.items(self.node.items()?).iter().map(move |node| self.tree.at(*node)))
    }

    fn children(self) -> Children<'a> {
        Children { tree: self.tree, node: self.node, next: 0 }
    }
}

impl Tree<'_> {
    pub(crate) fn at(&self, node: Node) -> Subtree<'_> {
        Subtree { tree: self, node, is_key: false }
    }
}

/// Why a `Deserialize` impl refused a value, where (the innermost step first), and whether
/// that is the program's mistake.
#[derive(Debug)]
pub struct DeserializeError(Box<(String, Vec<Step>, bool)>);

/// A key, or else an index.
type Step = Result<String, usize>;
type Read<T> = Result<T, DeserializeError>;

impl DeserializeError {
    /// Whether the type reads another form than its schema has, which no reply can put right.
    pub(crate) fn misdeclared(&self) -> bool {
        self.0.2
    }

    /// The path from the value that was handed to serde.
    pub(crate) fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        let steps = self.0.1.iter().rev().map(Result::as_deref);
        steps.map(|step| step.map_or_else(|at| Segment::Index(*at), Segment::Key))
    }
}

impl fmt::Display for DeserializeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0)
    }
}

impl std::error::Error for DeserializeError {}

impl de::Error for DeserializeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new((message.to_string(), Vec::new(), false)))
    }

    fn invalid_type(found: de::Unexpected, wanted: &dyn de::Expected) -> Self {
        Self(Box::new((format!("the type reads {wanted}, not {found}"), Vec::new(), true)))
    }

    fn missing_field(key: &'static str) -> Self {
        Self(Box::new((format!("the type reads the key `{key}`"), Vec::new(), true)))
    }
}

/// Reads the digits straight into the wanted type, so nothing passes through `f64` on the way.
macro_rules! exact_numbers {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            if let Node::Number(span) = self.node
                && let Ok(number) = self.tree.text(span).parse()
            {
                return visitor.$visit(number);
            }
            self.deserialize_any(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Subtree<'de> {
    type Error = DeserializeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let tree = self.tree;
        match self.node {
            Node::Null => visitor.visit_unit(),
            Node::False | Node::True => visitor.visit_bool(self.node == Node::True),
            Node::String(span) => visitor.visit_borrowed_str(tree.text(span)),
            // As bytes that are no UTF-8, which no other variant of an untagged enum can take.
            Node::Quote(parts) => {
                let stored = tree.string(tree.items(parts)[1]).unwrap_or_default();
                visitor.visit_byte_buf([b"\xff", stored.as_bytes()].concat())
            }
            Node::Number(span) => {
                let digits = tree.text(span);
                if let Ok(number) = digits.parse() {
                    visitor.visit_u64(number)
                } else if let Ok(number) = digits.parse() {
                    visitor.visit_i64(number)
                } else {
                    visitor.visit_f64(digits.parse().map_err(de::Error::custom)?)
                }
            }
            Node::Array(span) => {
                let mut children = self.children();
                let value = visitor.visit_seq(&mut children)?;
                let surplus = || de::Error::invalid_length(span.len(), &"fewer items");
                (children.next == span.len()).then_some(value).ok_or_else(surplus)
            }
            Node::Entries(_) | Node::Object(_) => visitor.visit_map(self.children()),
        }
    }

    exact_numbers! {
        deserialize_i128 => visit_i128,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32,
        deserialize_f64 => visit_f64,
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.tree.scalar(self.node).filter(|_| self.is_key) {
            Some(text) => visitor.visit_borrowed_str(text),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.node {
            Node::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    // A tool with no arguments is called with `{}`.
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        match self.node {
            Node::Object(span) if span.len() == 0 => visitor.visit_unit(),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        let member = MapAccessDeserializer::new(self.children());
        match (self.tree.string(self.node), self.tree.members_of(self.node)) {
            (Some(name), _) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            (_, [_]) => visitor.visit_enum(member),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 char string bytes byte_buf unit seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

/// The items of a list, the members of an object or the entries of a map, as serde takes them.
struct Children<'a> {
    tree: &'a Tree<'a>,
    node: Node,
    next: usize,
}

impl<'a> Children<'a> {
    /// The key or the value of the next entry of a map.
    fn entry(&self, part: &str) -> Option<Subtree<'a>> {
        self.tree.at(*self.tree.items(self.node.items()?).get(self.next)?).get(part)
    }

    #[inline(always)]
    fn read<S: DeserializeSeed<'a>>(&mut self, seed: S, child: Node) -> Read<S::Value> {
        let Self { tree, node, next } = *self;
        self.next += 1;
        seed.deserialize(tree.at(child)).map_err(|mut why| {
            let key = tree.members_of(node).get(next).map(|it| tree.text(it.key).to_owned());
            why.0.1.push(key.ok_or(next));
            why
        })
    }
}

impl<'de> de::SeqAccess<'de> for Children<'de> {
    type Error = DeserializeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let item = self.node.items().and_then(|items| self.tree.items(items).get(self.next));
        item.map(|item| self.read(seed, *item)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.node.items()?.len() - self.next)
    }
}

impl<'de> de::MapAccess<'de> for Children<'de> {
    type Error = DeserializeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if let Some(it) = self.tree.members_of(self.node).get(self.next) {
            return seed
                .deserialize(BorrowedStrDeserializer::new(self.tree.text(it.key)))
                .map(Some);
        }
        let key = self.entry("value").and(self.entry("key"));
        key.map(|key| seed.deserialize(Subtree { is_key: true, ..key })).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        let value = self.tree.members_of(self.node).get(self.next).map(|member| member.value);
        self.read(seed, value.or_else(|| Some(self.entry("value")?.node)).unwrap_or(Node::Null))
    }
}
