//! Shapes of the standard library's types.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Schema;
use super::format::Format;
use super::shape::{Integer, Shape, Syntax};

macro_rules! shapes {
    ($($(@[$($parameter:tt)*])? $type:ty => $shape:expr;)*) => {$(
        impl$(<$($parameter)*>)? Schema for $type {
            const SHAPE: &'static Shape = $shape;
        }
    )*};
}
pub(super) use shapes;

/// The shape of a string in one format, which the type takes as it is.
macro_rules! formatted {
    ($format:ident) => {
        &Shape::String(Some(&Syntax {
            format: Format::$format,
            read: |text| Format::$format.accepts(text).then_some(Cow::Borrowed(text)),
        }))
    };
}

macro_rules! integers {
    ($($type:ty)*) => {shapes! {$(
        $type => &Shape::Integer(&Integer {
            min: <$type>::MIN as i128,
            max: <$type>::MAX as u128,
            nonzero: false,
        });
        NonZero<$type> => &Shape::Integer(&Integer {
            min: NonZero::<$type>::MIN.get() as i128,
            max: <$type>::MAX as u128,
            nonzero: true,
        });
    )*}};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

shapes! {
    () => &Shape::Null;
    @[T: ?Sized] PhantomData<T> => &Shape::Null;
    bool => &Shape::Bool;
    f32 => &Shape::Float { single: true };
    f64 => &Shape::Float { single: false };
    str => &Shape::String(None);
    String => &Shape::String(None);
    Path => &Shape::String(None);
    PathBuf => &Shape::String(None);
    char => formatted!(Char);
    IpAddr => formatted!(Ip);
    Ipv4Addr => formatted!(Ipv4);
    Ipv6Addr => formatted!(Ipv6);

    @[T: Schema] Option<T> => &Shape::Option(T::SHAPE);
    @[T: Schema + ?Sized] Box<T> => T::SHAPE;
    @[T: Schema + ?Sized] Rc<T> => T::SHAPE;
    @[T: Schema + ?Sized] Arc<T> => T::SHAPE;
    @[T: Schema + ToOwned + ?Sized] Cow<'_, T> => T::SHAPE;

    @[T: Schema] Vec<T> => &Shape::List { item: T::SHAPE, size: None, unique: false };
    @[T: Schema] VecDeque<T> => Vec::<T>::SHAPE;
    @[T: Schema] LinkedList<T> => Vec::<T>::SHAPE;
    @[T: Schema] BinaryHeap<T> => Vec::<T>::SHAPE;
    @[T: Schema] BTreeSet<T> => &Shape::List { item: T::SHAPE, size: None, unique: true };
    @[T: Schema, S] HashSet<T, S> => BTreeSet::<T>::SHAPE;
}

impl<T: Schema> Schema for [T] {
    const SHAPE: &'static Shape = Vec::<T>::SHAPE;
}

impl<T: Schema, const N: usize> Schema for [T; N] {
    const SHAPE: &'static Shape = &Shape::List { item: T::SHAPE, size: Some(N), unique: false };
}

#[diagnostic::on_unimplemented(
    message = "DeepSeek has no schema for a tuple of `{T}` and `{Self}`",
    label = "the items of a tuple must have one type",
    note = "use a struct with named fields"
)]
pub trait SameType<T> {}

impl<T> SameType<T> for T {}

macro_rules! tuples {
    ($size:expr; $($done:ident)*; $($next:ident $($rest:ident)*)?) => {
        #[doc(hidden)]
        impl<T: Schema, $($done: SameType<T>),*> Schema for (T, $($done,)*) {
            const SHAPE: &'static Shape = <[T; $size]>::SHAPE;
        }
        tuples!(@next $size; $($done)*; $($next $($rest)*)?);
    };
    (@next $size:expr; $($done:ident)*;) => {};
    (@next $size:expr; $($done:ident)*; $next:ident $($rest:ident)*) => {
        tuples!($size + 1; $($done)* $next; $($rest)*);
    };
}

tuples!(1; ; A B C D E F G H I J K L M N O);

/// Gives a type that has no schema an error of its own, through a bound that nothing meets.
macro_rules! refuse {
    ($bound:ident, $message:literal, $note:literal: $([$($parameter:tt)*] $type:ty),*) => {
        #[diagnostic::on_unimplemented(message = $message, label = "has no schema", note = $note)]
        pub trait $bound<'a> {}
        $(
            #[doc(hidden)]
            impl<$($parameter)*> Schema for $type where for<'a> Self: $bound<'a> {
                const SHAPE: &'static Shape = &Shape::Null;
            }
        )*
    };
}

refuse!(
    FixedKeys,
    "DeepSeek has no schema for a map, since every key must be known",
    "use a struct, or a `Vec` of structs with a key and a value":
    [K, V, S] HashMap<K, V, S>, [K, V] BTreeMap<K, V>, [K, V] serde_json::Map<K, V>
);
refuse!(
    KnownShape,
    "DeepSeek has no schema for `serde_json::Value`, since it can be anything",
    "use a struct or an enum, or a `String` that you parse yourself":
    [] serde_json::Value
);
refuse!(
    OwnedData,
    "a reply cannot be borrowed from",
    "use an owned type, such as `String` or `Vec`":
    [T: ?Sized] &T
);

/// Stands for a generic type inside its own definition, where its shape would be a const cycle.
#[derive(serde::Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(transparent)]
pub struct Recur<T>(T);

impl<T: Schema> Schema for Recur<T> {
    const SHAPE: &'static Shape = &Shape::Recur { id: T::ID, resolve: || T::SHAPE };
}
