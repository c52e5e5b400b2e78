//! Shapes of the standard library's types.

use std::borrow::Cow;
use std::collections::{BTreeSet, BinaryHeap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Schema;
use super::format::Format;
use super::shape::{Integer, Shape, Syntax, field};
use crate::Partial;
use crate::decode::partial::partial;

macro_rules! shapes {
    ($($type:ty => $shape:expr;)*) => {$(
        impl Schema for $type {
            const __SHAPE: &'static Shape = $shape;
        }
        $crate::decode::partial::partial!([] $type => <Self as ToOwned>::Owned, Option<Self::Begun>, $crate::decode::partial::whole;);
    )*};
}
pub(super) use shapes;

/// The shape of a string in one format, which the type takes as it is.
macro_rules! formatted {
    ($format:ident) => {
        &Shape::String(Some(&Syntax {
            format: Format::$format,
            read: |it| Format::$format.read(it),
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
}

// Written out, since the compiler quotes them in its errors.
impl<T: ?Sized> Schema for PhantomData<T> {
    const __SHAPE: &'static Shape = &Shape::Null;
}

impl<T: Schema> Schema for Option<T> {
    const __SHAPE: &'static Shape = &Shape::Option(T::__SHAPE);
}

macro_rules! alike {
    ($([$($bounds:tt)*] $type:ty => $like:ty;)*) => {$(
        impl<T: Schema + $($bounds)*> Schema for $type {
            const __SHAPE: &'static Shape = <$like>::__SHAPE;
        }
    )*};
}

alike! {
    [?Sized] Box<T> => T;
    [?Sized] Rc<T> => T;
    [?Sized] Arc<T> => T;
    [ToOwned + ?Sized] Cow<'_, T> => T;
    [] VecDeque<T> => Vec<T>;
    [] LinkedList<T> => Vec<T>;
    [] BinaryHeap<T> => Vec<T>;
    [] [T] => Vec<T>;
    [, S] HashSet<T, S> => BTreeSet<T>;
}

impl<T: Schema> Schema for Vec<T> {
    const __SHAPE: &'static Shape = &Shape::List { item: T::__SHAPE, size: None, unique: false };
}

impl<T: Schema> Schema for BTreeSet<T> {
    const __SHAPE: &'static Shape = &Shape::List { item: T::__SHAPE, size: None, unique: true };
}

impl<T: Schema, const N: usize> Schema for [T; N] {
    const __SHAPE: &'static Shape = &Shape::List { item: T::__SHAPE, size: Some(N), unique: false };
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
            const __SHAPE: &'static Shape = <[T; $size]>::__SHAPE;
        }
        partial!([T: Partial, $($done: SameType<T>),*] (T, $($done,)*) => Vec<T::Begun>, Self::Begun, <[T]>::__begun;);
        tuples!(@next $size; $($done)*; $($next $($rest)*)?);
    };
    (@next $size:expr; $($done:ident)*;) => {};
    (@next $size:expr; $($done:ident)*; $next:ident $($rest:ident)*) => {
        tuples!($size + 1; $($done)* $next; $($rest)*);
    };
}

tuples!(1; ; A B C D E F G H I J K L M N O);

/// Stands for a map with `#[deepseek(entries)]`.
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

/// Finds the key and the value of a map whose name does not show them.
#[diagnostic::on_unimplemented(message = "`entries` needs a map, and `{Self}` is none; remove it")]
pub trait Map {
    /// Its stand-in.
    type Entries;
}

#[diagnostic::do_not_recommend]
impl<M: IntoIterator<Item = (K, V)>, K, V> Map for M {
    type Entries = Entries<K, V>;
}

/// Stands for a generic type inside its own definition, where its shape would be a const cycle.
#[derive(serde::Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(transparent)]
pub struct Recur<T>(T);

impl<T: Schema> Schema for Recur<T> {
    const __SHAPE: &'static Shape = &Shape::Recur { id: T::__ID, resolve: || T::__SHAPE };
}
