//! Hands a value that was already looked at to its `Deserialize` impl, as if it were untouched.

use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};

/// One of serde's deserializers for a single value, with the two things that those lack: the value
/// may be read as `Some`, and as the content of a newtype.
pub(super) struct Rewound<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Rewound<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// The members of an object, whose first key has been read and is given once more.
pub(super) struct RewoundMap<A> {
    first_key: Option<String>,
    /// Whether there was no first key. A format need not allow a second question after that.
    is_empty: bool,
    rest: A,
}

impl<A> RewoundMap<A> {
    pub(super) fn new(first_key: Option<String>, rest: A) -> Self {
        Self { is_empty: first_key.is_none(), first_key, rest }
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for RewoundMap<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if self.is_empty {
            return Ok(None);
        }
        match self.first_key.take() {
            Some(key) => seed.deserialize(Rewound(key.into_deserializer())).map(Some),
            None => self.rest.next_key_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.rest.next_value_seed(seed)
    }
}
