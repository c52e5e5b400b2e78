//! Finds the listed item that a new one may belong to, as a second sum does to its customer's first.
//!
//! The two agree in some fields, and no two listed items agree in those. So the fields may be the
//! key by which the model grouped the rows.

use std::collections::{HashMap, HashSet};

use super::keys::Key;
use super::ledger::Traced;
use super::locate::field_keys;

/// A set of an item's fields, with one bit for each. Later fields are left out.
type Fields = u64;

/// How many listed items are tried for each value. It keeps the cost linear.
const MAX_CANDIDATES: usize = 32;

pub(super) struct Rivals<'a> {
    listed: &'a [Traced<'a>],
    /// The values of each listed item. A null is `None`.
    values: Vec<Vec<Option<Key>>>,
    /// The listed items that have each value in each field.
    indices_by_value: HashMap<(usize, Key), Vec<usize>>,
    /// For each set of fields that was tried, whether it tells all listed items apart.
    is_key: HashMap<Fields, bool>,
}

impl<'a> Rivals<'a> {
    pub(super) fn among(listed: &'a [Traced<'a>]) -> Self {
        let values: Vec<_> = listed.iter().map(values_of).collect();
        let mut indices_by_value: HashMap<(usize, Key), Vec<usize>> = HashMap::new();
        for (index, item) in values.iter().enumerate() {
            for value in given(item) {
                indices_by_value.entry(value).or_default().push(index);
            }
        }
        Self { listed, values, indices_by_value, is_key: HashMap::new() }
    }

    /// The listed item with which `new` shares a key, and of several the one that is most like it.
    pub(super) fn of(&mut self, new: &Traced) -> Option<&'a Traced<'a>> {
        let own = values_of(new);
        let mut best: Option<(Fields, usize)> = None;
        for value in given(&own) {
            let candidates = self.indices_by_value.get(&value).into_iter().flatten();
            for &index in candidates.take(MAX_CANDIDATES) {
                let shared = shared_fields(&own, &self.values[index]);
                if best.is_some_and(|(most, _)| most.count_ones() >= shared.count_ones()) {
                    continue;
                }
                if *self.is_key.entry(shared).or_insert_with(|| is_key(&self.values, shared)) {
                    best = Some((shared, index));
                }
            }
        }
        best.map(|(_, index)| &self.listed[index])
    }
}

fn values_of(item: &Traced) -> Vec<Option<Key>> {
    let mut values = field_keys(item.value);
    values.truncate(Fields::BITS as usize);
    values
}

/// Each value that is not null, with the index of its field.
fn given(values: &[Option<Key>]) -> impl Iterator<Item = (usize, Key)> {
    values.iter().enumerate().filter_map(|(field, value)| Some((field, (*value)?)))
}

fn shared_fields(one: &[Option<Key>], other: &[Option<Key>]) -> Fields {
    let shared = given(one).filter(|(field, key)| other.get(*field) == Some(&Some(*key)));
    shared.map(|(field, _)| 1 << field).sum()
}

fn is_key(items: &[Vec<Option<Key>>], fields: Fields) -> bool {
    let mut seen = HashSet::new();
    items.iter().all(|values| {
        let key: Vec<_> = given(values).filter(|(field, _)| fields & (1 << field) != 0).collect();
        key.is_empty() || seen.insert(key)
    })
}
