//! A hash map whose table is compiled once.
//!
//! The standard library's map is compiled anew for each pair of key and value types, at about 3 KB
//! a copy. This one keeps its entries in a `Vec`, and finds them through one table that reaches the
//! keys by callbacks.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};

use super::boxed::Boxed;

/// A map that only grows, and that keeps its entries in the order in which they came.
#[derive(Clone)]
pub struct Map<K, V> {
    entries: Vec<(K, V)>,
    /// There is none until the first entry.
    table: Option<Boxed<Table>>,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), table: None }
    }
}

impl<K: Hash + Eq, V> Map<K, V> {
    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each key with its value.
    pub fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    /// The value under `key`.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let position = slot_of(key, &self.entries, self.table.as_ref()?).position?;
        Some(&self.entries[position].1)
    }

    /// As [`get`](Self::get).
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let position = slot_of(key, &self.entries, self.table.as_ref()?).position?;
        Some(&mut self.entries[position].1)
    }

    /// Puts `value` under `key`, in the place of any earlier one.
    pub fn insert(&mut self, key: K, value: V) {
        match self.get_mut(&key) {
            Some(stored) => *stored = value,
            None => _ = self.get_or_insert_with(key, || value),
        }
    }

    /// The value under `key`, which is made if there is none yet.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let table = self.table.get_or_insert_with(Table::new);
        let slot = slot_of(&key, &self.entries, table);
        let position = slot.position.unwrap_or(self.entries.len());
        if slot.position.is_none() {
            self.entries.push((key, make()));
            table.fill(slot, position);
        }
        &mut self.entries[position].1
    }

    /// The same keys, each with what `convert` makes of its value.
    pub fn map_values<W>(self, convert: impl Fn(V) -> W) -> Map<K, W> {
        let mut entries = Vec::new();
        for (key, value) in self.entries {
            entries.push((key, convert(value)));
        }
        Map { entries, table: self.table }
    }
}

fn slot_of<K, V, Q>(key: &Q, entries: &[(K, V)], table: &Table) -> Slot
where
    K: Borrow<Q>,
    Q: Hash + Eq + ?Sized,
{
    let is_at = |position: usize| entries[position].0.borrow() == key;
    table.find(&|mut hasher| key.hash(&mut hasher), &is_at)
}

/// The position of each entry, under its key's hash or the next number that was free.
#[derive(Clone)]
struct Table {
    positions: HashMap<u64, usize>,
}

/// Where a key is in the table, or where it would be.
#[derive(Clone, Copy)]
struct Slot {
    number: u64,
    position: Option<usize>,
}

impl Table {
    #[inline(never)]
    fn new() -> Boxed<Self> {
        Boxed::new(Self { positions: HashMap::new() })
    }

    #[inline(never)]
    fn find(&self, hash: &dyn Fn(&mut dyn Hasher), is_at: &dyn Fn(usize) -> bool) -> Slot {
        let mut hasher = self.positions.hasher().build_hasher();
        hash(&mut hasher);

        let mut number = hasher.finish();
        loop {
            let position = self.positions.get(&number).copied();
            if position.is_none_or(is_at) {
                return Slot { number, position };
            }
            number = number.wrapping_add(1);
        }
    }

    #[inline(never)]
    fn fill(&mut self, slot: Slot, position: usize) {
        self.positions.insert(slot.number, position);
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{Hash, Hasher};

    use super::Map;

    /// A key whose hash is the same as that of many others.
    #[derive(PartialEq, Eq)]
    struct Colliding(u32);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u32(self.0 % 3);
        }
    }

    #[test]
    fn each_key_keeps_its_first_value_whatever_its_hash() {
        let mut map = Map::default();
        for number in 0..100 {
            map.get_or_insert_with(Colliding(number % 50), || number);
        }
        let doubled = map.map_values(|number| 2 * number);

        assert_eq!(doubled.len(), 50);
        assert!((0..50).all(|number| doubled.get(&Colliding(number)) == Some(&(2 * number))));
        assert_eq!(doubled.get(&Colliding(50)), None);
    }
}
