//! A set of hashes for const code, where comparing every pair of names would take too many steps.

const SLOTS: usize = 4096;

/// Marks a free slot. No real hash is expected to have this value.
const FREE: u64 = 0;

/// A hash table with linear probing, whose entries are the hashes themselves.
pub(crate) struct IdSet {
    slots: [u64; SLOTS],
    len: usize,
}

impl IdSet {
    pub(crate) const fn new() -> Self {
        Self { slots: [FREE; SLOTS], len: 0 }
    }

    pub(crate) const fn contains(&self, id: u64) -> bool {
        self.slots[self.slot_for(id)] != FREE
    }

    /// Adds `id`, and says whether it is new. A full set fails the compilation.
    pub(crate) const fn insert(&mut self, id: u64) -> bool {
        let slot = self.slot_for(id);
        if self.slots[slot] != FREE {
            return false;
        }

        // One slot stays free, so that every search ends.
        self.len += 1;
        assert!(self.len < SLOTS, "this schema has over 4,000 types or keys; split it");
        self.slots[slot] = id;
        true
    }

    /// The slot that holds `id`, or else the free slot where it belongs.
    const fn slot_for(&self, id: u64) -> usize {
        // The lowest bits of an FNV hash are its weakest.
        let mut slot = (id >> 8) as usize % SLOTS;
        while self.slots[slot] != FREE && self.slots[slot] != id {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_want_the_same_slot_are_kept_apart() {
        let mut set = IdSet::new();
        assert!(set.insert(1));
        assert!(set.insert(2));
        assert!(!set.insert(1));
        assert!(set.contains(2));
        assert!(!set.contains(3));
    }
}
