//! Implements [`Partial`] for the standard library's types.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;

use super::traits::{Partial, whole, without_parts};
use crate::decode::checked::Checked;
use crate::json::Subtree;
use crate::schema::json_string::JsonString;
use crate::schema::standard::SameType;

without_parts!((), bool, f32, f64, char, str, String, Path, PathBuf);
without_parts!(IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6);
without_parts!(Duration, SystemTime);

/// A range appears once it has all its ends.
macro_rules! ranges {
    ($($range:ident),*) => {$(
        impl<T: DeserializeOwned> Partial for $range<T> {
            type Begun = Self;
            type SoFar = Option<Self>;

            fn __begun(value: Subtree<'_>) -> Option<Self> {
                whole(value)
            }
        }
    )*};
}

ranges!(Range, RangeFrom, RangeInclusive, RangeTo);

macro_rules! integers {
    ($($type:ty),*) => {
        without_parts!($($type, NonZero<$type>),*);
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl<T: ?Sized> Partial for PhantomData<T> {
    type Begun = ();
    type SoFar = ();

    fn __begun(value: Subtree<'_>) -> Option<()> {
        whole(value)
    }
}

impl<T: Partial> Partial for Option<T> {
    type Begun = Option<T::Begun>;
    type SoFar = Self::Begun;

    fn __begun(value: Subtree<'_>) -> Option<Self::Begun> {
        Some(T::__begun(value))
    }
}

impl<T: Partial + ToOwned + ?Sized> Partial for Cow<'_, T> {
    type Begun = T::Begun;
    type SoFar = T::SoFar;

    fn __begun(value: Subtree<'_>) -> Option<Self::Begun> {
        T::__begun(value)
    }
}

/// JSON inside a string appears once the string is whole. Null stands for JSON that was not valid.
impl<T: DeserializeOwned> Partial for JsonString<T> {
    type Begun = T;
    type SoFar = Option<T>;

    fn __begun(value: Subtree<'_>) -> Option<T> {
        if value.is_null() { None } else { whole(value) }
    }
}

/// Nothing is validated while it arrives, so it is just a `T`.
impl<T: Partial> Partial for Checked<T> {
    type Begun = T::Begun;
    type SoFar = T::SoFar;

    fn __begun(value: Subtree<'_>) -> Option<Self::Begun> {
        T::__begun(value)
    }
}

/// Each pointer arrives as a `Box`, which keeps the partial form of a recursive type finite.
macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: Partial + ?Sized> Partial for $pointer<T> {
            type Begun = Box<T::Begun>;
            type SoFar = Option<Self::Begun>;

            fn __begun(value: Subtree<'_>) -> Option<Self::Begun> {
                T::__begun(value).map(Box::new)
            }
        }
    )*};
}

pointers!(Box, Rc, Arc);

/// Each list arrives as a `Vec` of the items that have begun. A row has the generic parameters
/// other than the item type `T`, and then the list type.
macro_rules! lists {
    ($([$($parameters:tt)*] $list:ty;)*) => {$(
        impl<T: Partial, $($parameters)*> Partial for $list {
            type Begun = Vec<T::Begun>;
            type SoFar = Self::Begun;

            fn __begun(list: Subtree<'_>) -> Option<Self::Begun> {
                Some(list.items()?.filter_map(T::__begun).collect())
            }
        }
    )*};
}

lists! {
    [] Vec<T>;
    [] VecDeque<T>;
    [] LinkedList<T>;
    [] BinaryHeap<T>;
    [] BTreeSet<T>;
    [S] HashSet<T, S>;
    [] [T];
    [const N: usize] [T; N];
}

/// A tuple's items all have one type, so it is a list too. A row has a type parameter for each item
/// after the first.
macro_rules! tuples {
    ($($($other:ident)*;)*) => {
        lists! {$(
            [$($other: SameType<T>),*] (T, $($other,)*);
        )*}
    };
}

tuples! {
    ;
    A;
    A B;
    A B C;
    A B C D;
    A B C D E;
    A B C D E F;
    A B C D E F G;
    A B C D E F G H;
    A B C D E F G H I;
    A B C D E F G H I J;
    A B C D E F G H I J K;
    A B C D E F G H I J K L;
    A B C D E F G H I J K L M;
    A B C D E F G H I J K L M N;
    A B C D E F G H I J K L M N O;
}

impl<K: DeserializeOwned + Ord, V: Partial> Partial for BTreeMap<K, V> {
    type Begun = BTreeMap<K, V::Begun>;
    type SoFar = Self::Begun;

    fn __begun(entries: Subtree<'_>) -> Option<Self::Begun> {
        Some(entries.items()?.filter_map(begun_entry::<K, V>).collect())
    }
}

impl<K: DeserializeOwned + Eq + Hash, V: Partial, S> Partial for HashMap<K, V, S> {
    type Begun = HashMap<K, V::Begun>;
    type SoFar = Self::Begun;

    fn __begun(entries: Subtree<'_>) -> Option<Self::Begun> {
        Some(entries.items()?.filter_map(begun_entry::<K, V>).collect())
    }
}

/// Reads `{"key": .., "value": ..}`, once the key is there and the value has begun.
fn begun_entry<K: DeserializeOwned, V: Partial>(entry: Subtree<'_>) -> Option<(K, V::Begun)> {
    let key = whole(entry.get("key")?)?;
    let value = V::__begun(entry.get("value")?)?;
    Some((key, value))
}
