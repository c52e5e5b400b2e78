//! The typed form of a value that is still arriving.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::json::Subtree;
use crate::{Cited, Quote};

/// A type that a stream's snapshot can give in part. Implement it with [the derive](macro@crate::Partial).
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no partial form",
    note = "add `#[derive(deepseek_typed::Partial)]` to it, as to each derived type inside a partial one"
)]
pub trait Partial {
    /// What there is once it has begun to arrive, as an item of a list.
    type Begun;
    /// What there is at any time, as a field or as the whole.
    type SoFar: Default + From<Self::Begun>;

    #[doc(hidden)]
    fn __begun(value: Subtree<'_>) -> Option<Self::Begun>;
}

/// A field, which may not have begun.
pub fn so_far<T: Partial + ?Sized>(value: Option<Subtree<'_>>) -> T::SoFar {
    value.and_then(T::__begun).map(From::from).unwrap_or_default()
}

/// A value that has no parts.
pub fn whole<T: DeserializeOwned>(value: Subtree<'_>) -> Option<T> {
    T::deserialize(value).ok()
}

/// Writes `Partial` for each type, from what it is once begun, whether that can be `None`, and its reader.
macro_rules! partial {
    ($([$($generics:tt)*] $type:ty => $begun:ty, $so_far:ty, $read:expr;)*) => {$(
        impl<$($generics)*> $crate::Partial for $type {
            type Begun = $begun;
            type SoFar = $so_far;

            fn __begun(value: $crate::json::Subtree<'_>) -> Option<Self::Begun> {
                $read(value)
            }
        }
    )*};
}
pub(crate) use partial;

fn items<T: Partial>(list: Subtree<'_>) -> Option<Vec<T::Begun>> {
    Some(list.items()?.filter_map(T::__begun).collect())
}

fn entry<K: DeserializeOwned, V: Partial>(entry: Subtree<'_>) -> Option<(K, V::Begun)> {
    Some((whole(entry.get("key")?)?, V::__begun(entry.get("value")?)?))
}

fn cited<T: Partial>(cited: Subtree<'_>) -> Option<Cited<T::SoFar>> {
    Some(Cited { quote: whole(cited.get("quote")?)?, value: so_far::<T>(cited.get("value")) })
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty),*) => {
        partial!($([T: Partial, $($generics)*] $type => Vec<T::Begun>, Self::Begun, items::<T>;)*);
    };
}

lists!([] Vec<T>, [] VecDeque<T>, [] LinkedList<T>, [] BinaryHeap<T>, [] BTreeSet<T>, [] [T]);
lists!([S] HashSet<T, S>, [const N: usize] [T; N]);

partial! {
    [] Quote => Self, Option<Self>, whole;
    [T: ?Sized] std::marker::PhantomData<T> => (), (), whole;
    [T: Partial] Cited<T> => Cited<T::SoFar>, Option<Self::Begun>, cited::<T>;
    [T: Partial] Option<T> => Option<T::Begun>, Self::Begun, |value| Some(T::__begun(value));
    [T: Partial + ?Sized] Box<T> => Box<T::Begun>, Option<Self::Begun>, |value| T::__begun(value).map(Box::new);
    [T: Partial + ?Sized] Rc<T> => <Box<T> as Partial>::Begun, Option<Self::Begun>, <Box<T>>::__begun;
    [T: Partial + ?Sized] Arc<T> => <Box<T> as Partial>::Begun, Option<Self::Begun>, <Box<T>>::__begun;
    [T: Partial + ToOwned + ?Sized] Cow<'_, T> => T::Begun, T::SoFar, T::__begun;
    [K: DeserializeOwned + Ord, V: Partial] BTreeMap<K, V> => BTreeMap<K, V::Begun>, Self::Begun,
        |map: Subtree<'_>| Some(map.items()?.filter_map(entry::<K, V>).collect());
    [K: DeserializeOwned + Eq + Hash, V: Partial, S] HashMap<K, V, S> => HashMap<K, V::Begun>, Self::Begun,
        |map: Subtree<'_>| Some(map.items()?.filter_map(entry::<K, V>).collect());
}
