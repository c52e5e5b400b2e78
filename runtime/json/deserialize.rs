//! Serde's view of a [`Tree`]: a [`Subtree`] goes into a `Deserialize` impl, and the user's value
//! or a [`DeserializeError`] comes out.
//!
//! The decoder has already checked and repaired the value, so nothing is coerced here. Strings are
//! borrowed from the tree, and the path of a value is worked out only if it is rejected.

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer};
use serde::de::{self, DeserializeSeed, Visitor};

use super::error::DeserializeError;
use super::key::Key;
use super::node::{ByteRange, Member, Node};
use super::number;
use super::tree::{ENTRY_KEY, ENTRY_VALUE, Tree};
use crate::outcome::{QuoteRecord, Segment};

type Result<T> = std::result::Result<T, DeserializeError>;

/// The first byte of a quote as serde gets it. The JSON that a `Quote` is stored as follows.
///
/// This byte never occurs in UTF-8. So in an untagged enum, a `String` variant that comes before
/// the `Quote` variant cannot take the value.
const QUOTE_MARKER: &[u8] = b"\xff";

/// The name under which serde_json's `RawValue` asks for the text of a value, and expects it.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// The name of a newtype through which a `Deserialize` impl can ask whether a value is an object,
/// without using it up. Any other value is handed back by `visit_some`.
pub(crate) const UNLESS_OBJECT: &str = "$deepseek_typed::UnlessObject";

/// One value of a reply, as a serde `Deserializer`.
#[derive(Clone, Copy)]
pub struct Subtree<'a> {
    tree: &'a Tree<'a>,
    node: Node,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Value,
    /// The key of an entry of a map. Here a number is also given as text to a type that asks for
    /// text, since the keys of a map are strings in ordinary JSON.
    MapKey,
}

impl Tree<'_> {
    /// `node` as a `Deserializer`. A string that holds JSON gives the value of that JSON.
    #[inline]
    pub fn at(&self, mut node: Node) -> Subtree<'_> {
        if let Node::Embedded(parts) = node {
            node = self.embedded_parts(parts).value;
        }
        Subtree { tree: self, node, role: Role::Value }
    }
}

impl<'a> Subtree<'a> {
    /// The value under `key`, if this is an object that has one.
    pub fn get(self, key: &str) -> Option<Self> {
        let value = self.tree.get(self.node, key)?;
        Some(self.tree.at(value))
    }

    /// Whether this is an object, so that a struct can be read from it.
    pub fn is_object(self) -> bool {
        matches!(self.node, Node::Object(_))
    }

    pub(crate) fn is_null(self) -> bool {
        self.node == Node::Null
    }

    /// The items, if this is a list or the entries of a map.
    pub(crate) fn items(self) -> Option<impl Iterator<Item = Self> + use<'a>> {
        let items = self.tree.items(self.node.items()?);
        Some(items.iter().map(move |item| self.tree.at(*item)))
    }
}

/// Writes methods that parse the digits straight into the wanted type. Going through `u64`, `i64`
/// or `f64`, as `deserialize_any` does, would lose the digits of a `u128` and round an `f32` twice.
macro_rules! deserialize_from_digits {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            if let Node::Number(digits) = self.node
                && let Ok(number) = self.tree.text(digits).parse()
            {
                return visitor.$visit(number);
            }
            self.deserialize_any(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Subtree<'de> {
    type Error = DeserializeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let tree = self.tree;
        match self.node {
            Node::Null => visitor.visit_unit(),
            Node::False => visitor.visit_bool(false),
            Node::True => visitor.visit_bool(true),
            Node::Number(digits) => match read_number(tree, digits)? {
                Number::Unsigned(number) => visitor.visit_u64(number),
                Number::Signed(number) => visitor.visit_i64(number),
                Number::Float(number) => visitor.visit_f64(number),
            },
            Node::String(text) => visitor.visit_borrowed_str(tree.text(text)),
            Node::Bytes(text) => visitor.visit_borrowed_bytes(tree.text(text).as_bytes()),
            Node::Quote(index) => visitor.visit_byte_buf(quote_bytes(tree.quote(index))?),
            Node::Embedded(_) => tree.at(self.node).deserialize_any(visitor),
            Node::Array(items) => visit_list(tree, tree.items(items), visitor),
            Node::Object(members) => {
                visitor.visit_map(MapReader::new(tree, Pairs::Members(tree.members(members))))
            }
            Node::Entries(entries) => {
                visitor.visit_map(MapReader::new(tree, Pairs::Entries(tree.items(entries))))
            }
        }
    }

    deserialize_from_digits! {
        deserialize_i128 => visit_i128,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32,
        deserialize_f64 => visit_f64,
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.role == Role::MapKey
            && let Some(text) = self.tree.scalar(self.node)
        {
            return visitor.visit_borrowed_str(text);
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node {
            Node::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    /// Also takes `{}`, because that is how a tool with no arguments is called.
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _name: &str, visitor: V) -> Result<V::Value> {
        match self.node {
            Node::Object(members) if members.is_empty() => visitor.visit_unit(),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        if name == UNLESS_OBJECT && !self.is_object() {
            return visitor.visit_some(self);
        }
        if name == RAW_VALUE {
            let member = (RAW_VALUE, self.tree.json(self.node));
            return visitor.visit_map(MapDeserializer::new(std::iter::once(member)));
        }
        visitor.visit_newtype_struct(self)
    }

    /// Takes a variant's name alone, or an object whose only key is that name.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        if let Some(name) = self.tree.string(self.node) {
            return visitor.visit_enum(BorrowedStrDeserializer::new(name));
        }

        let members = self.tree.members_of(self.node);
        if members.len() == 1 {
            let variant = MapReader::new(self.tree, Pairs::Members(members));
            return visitor.visit_enum(MapAccessDeserializer::new(variant));
        }

        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 char string bytes byte_buf unit seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

enum Number {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

/// The number in the first of these types that can hold it.
fn read_number(tree: &Tree, span: ByteRange) -> Result<Number> {
    let digits = tree.text_inlined(span);
    if let Ok(unsigned) = digits.parse() {
        return Ok(Number::Unsigned(unsigned));
    }
    if let Ok(signed) = digits.parse() {
        return Ok(Number::Signed(signed));
    }
    if tree.must_stay_exact(span) {
        return Err(de::Error::custom(number::LONG_INTEGER));
    }
    digits.parse().map(Number::Float).map_err(de::Error::custom)
}

fn quote_bytes(quote: &QuoteRecord) -> Result<Vec<u8>> {
    let mut bytes = QUOTE_MARKER.to_vec();
    serde_json::to_writer(&mut bytes, quote).map_err(de::Error::custom)?;
    Ok(bytes)
}

/// Gives the items, and fails if the visitor leaves some unread, as a shorter array would.
#[inline]
fn visit_list<'de, V: Visitor<'de>>(
    tree: &'de Tree<'de>,
    items: &'de [Node],
    visitor: V,
) -> Result<V::Value> {
    let mut reader = ListReader { tree, items, next: 0 };
    let value = visitor.visit_seq(&mut reader)?;
    if reader.next < items.len() {
        return Err(de::Error::invalid_length(items.len(), &"fewer items"));
    }
    Ok(value)
}

/// Hands serde the items of a list, one at a time.
struct ListReader<'a> {
    tree: &'a Tree<'a>,
    items: &'a [Node],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for ListReader<'de> {
    type Error = DeserializeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.next;
        let Some(item) = self.items.get(index) else {
            return Ok(None);
        };
        self.next += 1;

        match seed.deserialize(self.tree.at(*item)) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(error.inside(Segment::Index(index))),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.next)
    }
}

/// The two forms that serde sees as a map.
#[derive(Clone, Copy)]
enum Pairs<'a> {
    /// `{"a": 1}`
    Members(&'a [Member]),
    /// `[{"key": "a", "value": 1}]`
    Entries(&'a [Node]),
}

/// Hands serde the keys and values of a map, one at a time.
///
/// One type reads both forms, so that each of the user's visitors is compiled only once.
struct MapReader<'a> {
    tree: &'a Tree<'a>,
    pairs: Pairs<'a>,
    next: usize,
}

impl<'a> MapReader<'a> {
    #[inline]
    fn new(tree: &'a Tree<'a>, pairs: Pairs<'a>) -> Self {
        Self { tree, pairs, next: 0 }
    }

    /// The value of the pair at `index`, if there is such a pair and it has a value.
    #[inline]
    fn value(&self, index: usize) -> Option<Node> {
        match self.pairs {
            Pairs::Members(members) => Some(members.get(index)?.value),
            Pairs::Entries(entries) => self.tree.get(*entries.get(index)?, ENTRY_VALUE),
        }
    }

    /// The key of `entry`, once it has a value too. In a snapshot of a stream the last entry may
    /// have none yet, and the map then ends before it.
    fn key_of_whole_entry(&self, entry: Node) -> Option<Subtree<'a>> {
        self.tree.get(entry, ENTRY_VALUE)?;
        let key = self.tree.get(entry, ENTRY_KEY)?;
        Some(Subtree { tree: self.tree, node: key, role: Role::MapKey })
    }

    /// How a path names the pair at `index`. An entry goes by its place in the model's list.
    fn segment(&self, index: usize) -> Segment<'a> {
        if let Pairs::Members(members) = self.pairs
            && let Some(member) = members.get(index)
        {
            return Segment::Key(self.tree.text(member.key));
        }
        Segment::Index(index)
    }
}

impl<'de> de::MapAccess<'de> for MapReader<'de> {
    type Error = DeserializeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match self.pairs {
            Pairs::Members(members) => {
                let Some(member) = members.get(self.next) else {
                    return Ok(None);
                };
                seed.deserialize(Key(self.tree.text_inlined(member.key))).map(Some)
            }
            Pairs::Entries(entries) => {
                let entry = entries.get(self.next);
                let Some(key) = entry.and_then(|entry| self.key_of_whole_entry(*entry)) else {
                    return Ok(None);
                };
                seed.deserialize(key).map(Some)
            }
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let index = self.next;
        self.next += 1;

        // Only a visitor that asks for a value without having got a key finds none.
        let value = self.value(index).unwrap_or(Node::Null);
        seed.deserialize(self.tree.at(value)).map_err(|error| error.inside(self.segment(index)))
    }
}

#[cfg(test)]
mod tests;
