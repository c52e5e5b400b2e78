//! Finds the rows of an earlier list in a later one, where they may be reordered and reworded.
//!
//! Equal rows pair first. Then each good row takes the most alike row that has its facts, and the
//! other rows share what is left. Each step takes time in proportion to the rows.
//!
//! A row's *facts* are its values other than free text, outside the lists inside it.

use std::cmp::Reverse;
use std::collections::HashSet;

use deepseek_typed_runtime::lean::{Map, sort_by_key};
use deepseek_typed_runtime::{Content, Marked, Row, Standing, hash_of};

use super::resemblance::{Votes, is_corrected_in_place, words};

/// With how many later rows an earlier one is compared.
const MAX_CANDIDATES: usize = 32;

/// For each of the `old` rows, the index of the `new` row that it has become, if there is one.
///
/// A good row is paired only with a row that has the same facts.
pub(super) fn pair(old: &[Row], new: &[Row]) -> Vec<Option<usize>> {
    let mut pairing = Pairing { partners: vec![None; old.len()], is_taken: vec![false; new.len()] };
    let is_good = |index: &usize| old[*index].standing == Standing::Good;
    let (good, others): (Vec<usize>, Vec<usize>) = (0..old.len()).partition(is_good);

    let old_fingerprint = |index: usize| old[index].value.fingerprint;
    let new_fingerprint = |index: usize| Some(new[index].value.fingerprint);
    pairing.by_key(&good, &old_fingerprint, &new_fingerprint);
    pairing.by_key(&others, &old_fingerprint, &new_fingerprint);

    pair_good_rows(&mut pairing, old, new, &good);
    pair_other_rows(&mut pairing, old, new, &others);
    pairing.partners
}

/// Pairs the `good` old rows that were reworded, or that have a corrected list inside.
fn pair_good_rows(pairing: &mut Pairing, old: &[Row], new: &[Row], good: &[usize]) {
    let old_own: Vec<OwnValues> = old.iter().map(OwnValues::of).collect();
    let new_own: Vec<OwnValues> = new.iter().map(OwnValues::of).collect();

    // After [aspirin 500, warfarin "unknown"], the row `warfarin 500` is not aspirin reworded.
    // Only a row that several facts identify may grow into another row's name.
    let old_wordings: HashSet<u64> = old_own.iter().map(OwnValues::wording).collect();
    let has_new_wording: Vec<bool> =
        new_own.iter().map(|own| !old_wordings.contains(&own.wording())).collect();
    let may_have_become = |old_row: usize, new_row: usize| {
        let old_words = &old_own[old_row].words;
        let new_words = &new_own[new_row].words;
        let only_adds_or_drops = old_words.is_subset(new_words) || new_words.is_subset(old_words);
        let is_identified = old_own[old_row].fact_count > 1 && only_adds_or_drops;
        let has_its_facts = old_own[old_row].facts == new_own[new_row].facts;
        has_its_facts && (old_words == new_words || has_new_wording[new_row] || is_identified)
    };

    // The rows of a grid have no values of their own, and only the places of their cells tell.
    let is_in_place = |old_row: usize, new_row: usize| {
        may_have_become(old_row, new_row)
            && is_corrected_in_place(&old[old_row].value, &new[new_row].value)
    };
    if old.len() == new.len() {
        pairing.by_index(good, &is_in_place);
    }
    pairing.by_likeness(old, new, good, &is_in_place);
    pairing.by_likeness(old, new, good, &may_have_become);

    // Among hundreds of rows that are much alike, the few candidates may all have been taken.
    let new_own_values = |index: usize| Some(new_own[index].fingerprint());
    pairing.by_key(good, &|index| old_own[index].fingerprint(), &new_own_values);

    // A text may have been reworded beyond recognition.
    let new_facts = |index: usize| has_new_wording[index].then_some(new_own[index].facts);
    pairing.by_key(good, &|index| old_own[index].facts, &new_facts);
}

/// Pairs the old rows that may have changed in any way.
fn pair_other_rows(pairing: &mut Pairing, old: &[Row], new: &[Row], others: &[usize]) {
    // A row that keeps the id counts for more than one that shares many common values.
    let keeps_good_values =
        |old_row: usize, new_row: usize| Votes::of(&old[old_row], &new[new_row]).against == 0;
    pairing.by_likeness(old, new, others, &keeps_good_values);
    pairing.by_likeness(old, new, others, &|_, _| true);

    // `"a few"` has nothing in common with the 3 that mends it.
    pairing.in_order(others);
}

struct Pairing {
    /// For each old row, its new one so far.
    partners: Vec<Option<usize>>,
    /// For each new row, whether it has an old one.
    is_taken: Vec<bool>,
}

/// An old row and a new one that may be the same.
struct Match {
    old_row: usize,
    new_row: usize,
    likeness: usize,
}

impl Pairing {
    /// Gives each of the old rows in `wanting` the first free new row that has its key.
    fn by_key(
        &mut self,
        wanting: &[usize],
        old_key: &dyn Fn(usize) -> u64,
        new_key: &dyn Fn(usize) -> Option<u64>,
    ) {
        // The first row of each key is the last of its list.
        let mut free: Map<u64, Vec<usize>> = Map::default();
        for new_row in self.free_rows().into_iter().rev() {
            if let Some(key) = new_key(new_row) {
                free.get_or_insert_with(key, Vec::new).push(new_row);
            }
        }
        for old_row in self.without_partner(wanting) {
            if let Some(new_row) = free.get_mut(&old_key(old_row)).and_then(Vec::pop) {
                self.join(old_row, new_row);
            }
        }
    }

    /// Pairs old rows in `wanting` with free new rows that are like them, the most alike first.
    fn by_likeness(
        &mut self,
        old: &[Row],
        new: &[Row],
        wanting: &[usize],
        may_pair: &dyn Fn(usize, usize) -> bool,
    ) {
        let wanting = self.without_partner(wanting);
        if wanting.is_empty() {
            return;
        }
        let index = FeatureIndex::of(new, self.free_rows());

        let mut matches = Vec::new();
        for old_row in wanting {
            let features = features(&old[old_row].value);
            for new_row in index.candidates(&features) {
                if may_pair(old_row, new_row) {
                    let likeness = likeness(&features, &index.features[new_row]);
                    matches.push(Match { old_row, new_row, likeness });
                }
            }
        }

        sort_by_key(&mut matches, |found| (Reverse(found.likeness), found.old_row, found.new_row));
        for Match { old_row, new_row, .. } in matches {
            if self.partners[old_row].is_none() && !self.is_taken[new_row] {
                self.join(old_row, new_row);
            }
        }
    }

    /// Gives each of the old rows in `wanting` the new row of the same index.
    fn by_index(&mut self, wanting: &[usize], may_pair: &dyn Fn(usize, usize) -> bool) {
        for row in self.without_partner(wanting) {
            if !self.is_taken[row] && may_pair(row, row) {
                self.join(row, row);
            }
        }
    }

    /// Gives each of the old rows in `wanting` the first new row that is free.
    fn in_order(&mut self, wanting: &[usize]) {
        for (old_row, new_row) in self.without_partner(wanting).into_iter().zip(self.free_rows()) {
            self.join(old_row, new_row);
        }
    }

    fn free_rows(&self) -> Vec<usize> {
        (0..self.is_taken.len()).filter(|new_row| !self.is_taken[*new_row]).collect()
    }

    fn without_partner(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().copied().filter(|old_row| self.partners[*old_row].is_none()).collect()
    }

    fn join(&mut self, old_row: usize, new_row: usize) {
        self.partners[old_row] = Some(new_row);
        self.is_taken[new_row] = true;
    }
}

/// Hashes of a row's own values.
#[derive(Default)]
struct OwnValues {
    facts: u64,
    fact_count: usize,
    words: Words,
}

/// A hash of each word of a row's free text.
type Words = HashSet<u64>;

impl OwnValues {
    fn of(row: &Row) -> Self {
        let mut own = Self::default();
        match row.value.content {
            // In a list of options, a null is a row like any other.
            Content::Null => own.facts = row.value.fingerprint,
            _ => own.add(&row.value, 0),
        }
        own
    }

    /// A hash of its words, in whatever order.
    fn wording(&self) -> u64 {
        self.words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
    }

    fn fingerprint(&self) -> u64 {
        hash_of((self.facts, self.fact_count, self.wording()))
    }

    /// `place` is a hash of the keys that lead to `value`.
    fn add(&mut self, value: &Marked, place: u64) {
        match &value.content {
            Content::Fact(_) => {
                self.facts = hash_of((self.facts, place, value.fingerprint));
                self.fact_count += 1;
            }
            Content::Text(text) => {
                self.words.extend(words(text).iter().map(|word| hash_of((place, word))));
            }
            Content::Object(fields) => {
                for field in fields {
                    self.add(&field.value, hash_of((place, field.key)));
                }
            }
            Content::Null | Content::List(_) => {}
        }
    }
}

/// Hashes of what a row holds at any depth: each value, each word, and the facts of each inner row.
type Features = HashSet<u64>;

fn features(row: &Marked) -> Features {
    let mut features = Features::new();
    add_features(row, 0, &mut features);
    features
}

fn add_features(value: &Marked, place: u64, features: &mut Features) {
    match &value.content {
        Content::Null => {
            features.insert(hash_of((place, value.fingerprint)));
        }
        Content::Fact(text) | Content::Text(text) => {
            features.insert(hash_of((place, value.fingerprint)));
            features.extend(words(text).iter().map(|word| hash_of((place, word))));
        }
        Content::Object(fields) => {
            for field in fields {
                add_features(&field.value, hash_of((place, field.key)), features);
            }
        }
        Content::List(rows) => {
            // `[4, 4, 7]` is more like `[4, 4]` than `[4, 7]` is, so repeats count.
            let mut repeats: Map<u64, usize> = Map::default();
            for row in rows {
                let facts = OwnValues::of(row).facts;
                let count = repeats.get_or_insert_with(facts, || 0);
                *count += 1;
                features.insert(hash_of((place, facts, *count)));
                add_features(&row.value, hash_of(place), features);
            }
        }
    }
}

/// The share of their features that two rows have in common, in thousandths.
fn likeness(first: &Features, second: &Features) -> usize {
    2000 * first.intersection(second).count() / (first.len() + second.len())
}

/// Finds rows by their features.
struct FeatureIndex {
    /// Those of each row. A row that is not wanted has none.
    features: Vec<Features>,
    rows_with: Map<u64, Vec<usize>>,
}

impl FeatureIndex {
    fn of(rows: &[Row], wanted: Vec<usize>) -> Self {
        let mut index = Self { features: Vec::new(), rows_with: Map::default() };
        index.features.resize_with(rows.len(), Features::new);
        for row in wanted {
            let features = features(&rows[row].value);
            for feature in &features {
                index.rows_with.get_or_insert_with(*feature, Vec::new).push(row);
            }
            index.features[row] = features;
        }
        index
    }

    /// Some rows that share one of `features`. The rarest ones say the most, so they go first.
    fn candidates(&self, features: &Features) -> Vec<usize> {
        let mut groups: Vec<(usize, u64)> = Vec::new();
        for feature in features {
            if let Some(rows) = self.rows_with.get(feature) {
                groups.push((rows.len(), *feature));
            }
        }
        sort_by_key(&mut groups, |group| *group);

        let mut candidates = Vec::new();
        for row in groups.iter().filter_map(|(_, feature)| self.rows_with.get(feature)).flatten() {
            if candidates.len() == MAX_CANDIDATES {
                break;
            }
            if !candidates.contains(row) {
                candidates.push(*row);
            }
        }
        candidates
    }
}
