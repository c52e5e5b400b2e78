//! Compares the keys of a map as Rust values, so that no entry silently replaces another.
//!
//! `"::1"` and `"0:0:0:0:0:0:0:1"` are different JSON and the same `IpAddr`. Only the key type can
//! say what is equal, so the derive puts a [`KeyCheck`] for each map into the field's rules.
//!
//! A key type need not have `Ord` or `Hash`, and in a generic type it may not be known to. So the
//! derive writes `(&&&KeyType::<K>::NEW).repeats(keys)`, and method lookup picks the first of the
//! three traits below that `K` qualifies for, by taking off one `&` at a time.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use crate::json::Subtree;

/// The comparison for one type of key.
pub struct KeyCheck {
    /// The id of the key type's shape. A field may hold maps with several types of key.
    pub key_id: u64,
    /// Gives the index of each key that equals an earlier one.
    pub repeats: fn(&[Subtree<'_>]) -> Vec<usize>,
}

/// Stands for the key type `K` in method lookup.
pub struct KeyType<K: ?Sized>(PhantomData<K>);

impl<K: ?Sized> KeyType<K> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

/// Compares keys as a `HashMap` does.
pub trait RepeatsByHash {
    /// The index of each key that equals an earlier one.
    fn repeats(&self, keys: &[Subtree<'_>]) -> Vec<usize>;
}

impl<K: DeserializeOwned + Eq + Hash> RepeatsByHash for &&KeyType<K> {
    fn repeats(&self, keys: &[Subtree<'_>]) -> Vec<usize> {
        let mut seen = HashSet::new();
        indices_of_repeats(keys, |key: K| seen.insert(key))
    }
}

/// Compares keys as a `BTreeMap` does.
pub trait RepeatsByOrd {
    /// The index of each key that equals an earlier one.
    fn repeats(&self, keys: &[Subtree<'_>]) -> Vec<usize>;
}

impl<K: DeserializeOwned + Ord> RepeatsByOrd for &KeyType<K> {
    fn repeats(&self, keys: &[Subtree<'_>]) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        indices_of_repeats(keys, |key: K| seen.insert(key))
    }
}

/// For keys that cannot be compared as Rust values. The decoder still compares their JSON.
pub trait RepeatsUnknown {
    /// No index.
    fn repeats(&self, _keys: &[Subtree<'_>]) -> Vec<usize> {
        Vec::new()
    }
}

impl<K: ?Sized> RepeatsUnknown for KeyType<K> {}

/// A key that does not deserialize is passed over, because it is reported elsewhere.
fn indices_of_repeats<K: DeserializeOwned>(
    keys: &[Subtree<'_>],
    mut is_new: impl FnMut(K) -> bool,
) -> Vec<usize> {
    let mut repeats = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        if let Ok(key) = K::deserialize(*key)
            && !is_new(key)
        {
            repeats.push(index);
        }
    }
    repeats
}
