//! Implements [`Schema`] for the standard library's types, and for two stand-ins that derived code
//! uses: [`Entries`] for a map, and [`Recur`] for a generic type inside itself.
//!
//! A type that is added here also needs a `Partial` impl, in `decode/partial/standard.rs`.

use std::borrow::Cow;
use std::collections::{BTreeSet, BinaryHeap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::format::{Format, Syntax};
use super::rules::Integer;
use super::shape::{Shape, field};
use super::traits::Schema;

/// Implements `Schema` for each `type => shape;`.
macro_rules! shapes {
    ($($type:ty => $shape:expr;)*) => {$(
        impl Schema for $type {
            const __SHAPE: &'static Shape = $shape;
        }
    )*};
}

/// The shape of a type that takes every string of one format as it is.
macro_rules! formatted {
    ($format:expr) => {
        &Shape::String(Some(&Syntax {
            format: $format,
            read: |text| $format.read(text),
            search: None,
            reads_bytes: None,
        }))
    };
}

shapes! {
    () => &Shape::Null;
    bool => &Shape::Bool;
    f32 => &Shape::Float { single: true };
    f64 => &Shape::Float { single: false };
    str => &Shape::String(None);
    String => &Shape::String(None);
    Path => &Shape::String(None);
    PathBuf => &Shape::String(None);
    char => formatted!(Format::Char);
    IpAddr => formatted!(Format::Ip);
    Ipv4Addr => formatted!(Format::Ipv4);
    Ipv6Addr => formatted!(Format::Ipv6);
    SocketAddr => formatted!(Format::Socket);
    SocketAddrV4 => formatted!(Format::SocketV4);
    SocketAddrV6 => formatted!(Format::SocketV6);
}

/// Implements `Schema` for each integer type and for its `NonZero`.
macro_rules! integers {
    ($($type:ty),*) => {
        shapes! {$(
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
        )*}
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

// The generic impls are written out, because the compiler quotes them in users' errors.

impl<T: ?Sized> Schema for PhantomData<T> {
    const __SHAPE: &'static Shape = &Shape::Null;
}

impl<T: Schema> Schema for Option<T> {
    const __SHAPE: &'static Shape = &Shape::Option(T::__SHAPE);
}

impl<T: Schema + ?Sized> Schema for Box<T> {
    const __SHAPE: &'static Shape = T::__SHAPE;
}

impl<T: Schema + ?Sized> Schema for Rc<T> {
    const __SHAPE: &'static Shape = T::__SHAPE;
}

impl<T: Schema + ?Sized> Schema for Arc<T> {
    const __SHAPE: &'static Shape = T::__SHAPE;
}

impl<T: Schema + ToOwned + ?Sized> Schema for Cow<'_, T> {
    const __SHAPE: &'static Shape = T::__SHAPE;
}

impl<T: Schema> Schema for Vec<T> {
    const __SHAPE: &'static Shape = &Shape::List { item: T::__SHAPE, size: None, unique: false };
}

impl<T: Schema> Schema for VecDeque<T> {
    const __SHAPE: &'static Shape = Vec::<T>::__SHAPE;
}

impl<T: Schema> Schema for LinkedList<T> {
    const __SHAPE: &'static Shape = Vec::<T>::__SHAPE;
}

impl<T: Schema> Schema for BinaryHeap<T> {
    const __SHAPE: &'static Shape = Vec::<T>::__SHAPE;
}

impl<T: Schema> Schema for [T] {
    const __SHAPE: &'static Shape = Vec::<T>::__SHAPE;
}

impl<T: Schema> Schema for BTreeSet<T> {
    const __SHAPE: &'static Shape = &Shape::List { item: T::__SHAPE, size: None, unique: true };
}

impl<T: Schema, S> Schema for HashSet<T, S> {
    const __SHAPE: &'static Shape = BTreeSet::<T>::__SHAPE;
}

impl<T: Schema, const N: usize> Schema for [T; N] {
    const __SHAPE: &'static Shape = &Shape::List { item: T::__SHAPE, size: Some(N), unique: false };
}

/// Holds only if `Self` is `T`. As a bound, it gives a tuple of mixed types a clear compile error.
#[diagnostic::on_unimplemented(
    message = "DeepSeek has no schema for a tuple of `{T}` and `{Self}`",
    label = "the items of a tuple must have one type",
    note = "use a struct with named fields"
)]
pub trait SameType<T> {}

impl<T> SameType<T> for T {}

/// Implements `Schema` for each tuple as for an array. A row has the size, and a type parameter for
/// each item after the first.
macro_rules! tuples {
    ($($size:literal: $($other:ident)*;)*) => {$(
        #[doc(hidden)]
        impl<T: Schema, $($other: SameType<T>),*> Schema for (T, $($other,)*) {
            const __SHAPE: &'static Shape = <[T; $size]>::__SHAPE;
        }
    )*};
}

tuples! {
    1: ;
    2: A;
    3: A B;
    4: A B C;
    5: A B C D;
    6: A B C D E;
    7: A B C D E F;
    8: A B C D E F G;
    9: A B C D E F G H;
    10: A B C D E F G H I;
    11: A B C D E F G H I J;
    12: A B C D E F G H I J K;
    13: A B C D E F G H I J K L;
    14: A B C D E F G H I J K L M;
    15: A B C D E F G H I J K L M N;
    16: A B C D E F G H I J K L M N O;
}

/// Stands for a map with `#[deepseek(entries)]`. A strict schema must know every key of an object,
/// so the model writes a list of `{"key": .., "value": ..}`.
pub struct Entries<K, V>(K, V);

impl<K: Schema, V: Schema> Schema for Entries<K, V> {
    const __SHAPE: &'static Shape = &Shape::List {
        item: &Shape::Object(&[
            field("key", "", K::__SHAPE),
            field("value", "", V::__SHAPE).inherits_rules(),
        ]),
        size: None,
        unique: false,
    };
}

/// Finds the key and value types of a map whose name does not show them, such as an alias.
#[diagnostic::on_unimplemented(message = "`entries` needs a map, and `{Self}` is none; remove it")]
pub trait Map {
    /// The [`Entries`] that stands for the map.
    type Entries;
    /// The type of its keys.
    type Key;
}

#[diagnostic::do_not_recommend]
impl<M: IntoIterator<Item = (K, V)>, K, V> Map for M {
    type Entries = Entries<K, V>;
    type Key = K;
}

/// Stands for a generic type inside its own definition, where its shape would be a const cycle.
///
/// It has the common derives so that it meets the bounds of whatever holds it, such as a set.
#[derive(serde::Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(transparent)]
pub struct Recur<T>(T);

impl<T: Schema> Schema for Recur<T> {
    const __SHAPE: &'static Shape = &Shape::Recur { id: T::__ID, resolve: || T::__SHAPE };
}
