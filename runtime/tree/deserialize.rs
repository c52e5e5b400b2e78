//! Serde's view of a [`Tree`].

use std::fmt;

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer};
use serde::de::{self, DeserializeSeed, Visitor};

use super::{Member, Node, Segment, Tree};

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
}

impl Tree<'_> {
    pub(crate) fn at(&self, node: Node) -> Subtree<'_> {
        Subtree { tree: self, node, is_key: false }
    }
}

/// Why a `Deserialize` impl refused a value, and where.
#[derive(Debug)]
pub struct Refusal {
    message: String,
    steps: Vec<Step>,
    /// The type reads another form than its schema has, which no reply can put right.
    pub(crate) misdeclared: bool,
}

#[derive(Debug)]
enum Step {
    Key(String),
    Index(usize),
}

impl Refusal {
    /// The path from the value that was handed to serde.
    pub(crate) fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.steps.iter().rev().map(|step| match step {
            Step::Key(key) => Segment::Key(key),
            Step::Index(index) => Segment::Index(*index),
        })
    }

    fn under(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string(), steps: Vec::new(), misdeclared: false }
    }

    fn invalid_type(found: de::Unexpected, wanted: &dyn de::Expected) -> Self {
        Self { misdeclared: true, ..Self::custom(format!("the type reads {wanted}, not {found}")) }
    }

    fn missing_field(key: &'static str) -> Self {
        Self { misdeclared: true, ..Self::custom(format!("the type reads the key `{key}`")) }
    }
}

/// Reads the digits straight into the wanted type, so nothing passes through `f64` on the way.
macro_rules! exact_numbers {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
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
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let tree = self.tree;
        match self.node {
            Node::Null => visitor.visit_unit(),
            Node::Bool(value) => visitor.visit_bool(value),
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
                let mut items = Items { tree, items: tree.items(span), next: 0 };
                let value = visitor.visit_seq(&mut items)?;
                if items.next < span.len() {
                    return Err(de::Error::invalid_length(span.len(), &"fewer items"));
                }
                Ok(value)
            }
            Node::Entries(_) => {
                let entry = |entry: Self| {
                    Some((Self { is_key: true, ..entry.get("key")? }, entry.get("value")?))
                };
                visitor.visit_map(MapDeserializer::new(
                    self.items().into_iter().flatten().filter_map(entry),
                ))
            }
            Node::Object(span) => visitor.visit_map(Members { tree, rest: tree.members(span) }),
        }
    }

    exact_numbers! {
        deserialize_i128 => visit_i128,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32,
        deserialize_f64 => visit_f64,
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.tree.scalar(self.node).filter(|_| self.is_key) {
            Some(text) => visitor.visit_borrowed_str(text),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.node {
            Node::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    // A tool with no arguments is called with `{}`.
    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        match self.node {
            Node::Object(span) if span.len() == 0 => visitor.visit_unit(),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        let tree = self.tree;
        match self.node {
            Node::String(span) => visitor.visit_enum(BorrowedStrDeserializer::new(tree.text(span))),
            Node::Object(span) if span.len() == 1 => {
                let members = Members { tree, rest: tree.members(span) };
                visitor.visit_enum(de::value::MapAccessDeserializer::new(members))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 char string bytes byte_buf unit seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

impl<'de> de::IntoDeserializer<'de, Refusal> for Subtree<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Items<'a> {
    tree: &'a Tree<'a>,
    items: &'a [Node],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Refusal;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Refusal> {
        let index = self.next;
        let Some(&item) = self.items.get(index) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(self.tree.at(item)).map(Some).map_err(|why| why.under(Step::Index(index)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.next)
    }
}

struct Members<'a> {
    tree: &'a Tree<'a>,
    rest: &'a [Member],
}

impl<'de> de::MapAccess<'de> for Members<'de> {
    type Error = Refusal;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Refusal> {
        let Some(member) = self.rest.first() else { return Ok(None) };
        seed.deserialize(BorrowedStrDeserializer::new(self.tree.text(member.key))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Refusal> {
        let Some((member, rest)) = self.rest.split_first() else {
            return Err(de::Error::custom("a value was read before its key"));
        };
        self.rest = rest;
        seed.deserialize(self.tree.at(member.value))
            .map_err(|why| why.under(Step::Key(self.tree.text(member.key).to_owned())))
    }
}
