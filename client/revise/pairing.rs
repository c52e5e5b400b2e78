//! Finds the rows of an earlier list in a later one, where they may be reordered and reworded.
//!
//! Equal rows pair first. Then each good row takes the most alike row that has its facts, and the
//! other rows share what is left. Each step takes time in proportion to the rows.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use deepseek_typed_runtime::{Content, Marked, Row, Standing, hash_of};

use super::resemblance::{Votes, words};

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

    let old_own: Vec<OwnValues> = old.iter().map(OwnValues::of).collect();
    let new_own: Vec<OwnValues> = new.iter().map(OwnValues::of).collect();

    // After [aspirin 500, warfarin "unknown"], the row `warfarin 500` is not aspirin reworded.
    // But `bolt` may become `steel bolt`, even if another row has that name.
    let old_wordings: HashSet<&Words> = old_own.iter().map(|own| &own.words).collect();
    let has_new_wording: Vec<bool> =
        new_own.iter().map(|own| !old_wordings.contains(&own.words)).collect();
    let may_have_become = |earlier: usize, later: usize| {
        let (was, is) = (&old_own[earlier], &new_own[later]);
        let only_adds_or_drops = was.words.is_subset(&is.words) || is.words.is_subset(&was.words);
        was.facts == is.facts && (has_new_wording[later] || only_adds_or_drops)
    };
    pairing.by_likeness(old, new, &good, &may_have_become);
    pairing
        .by_key(&good, &|index| hash_of(&old_own[index]), &|index| Some(hash_of(&new_own[index])));
    pairing.by_key(&good, &|index| old_own[index].facts, &|index| {
        has_new_wording[index].then_some(new_own[index].facts)
    });

    let keeps_good_values =
        |earlier: usize, later: usize| Votes::of(&old[earlier], &new[later]).against == 0;
    pairing.by_likeness(old, new, &others, &keeps_good_values);
    pairing.by_likeness(old, new, &others, &|_, _| true);
    pairing.by_key(&others, &|_| 0, &|_| Some(0));
    pairing.partners
}

struct Pairing {
    /// For each old row, its new one so far.
    partners: Vec<Option<usize>>,
    /// For each new row, whether it has an old one.
    is_taken: Vec<bool>,
}

/// An old row and a new one that may be the same.
struct Match {
    earlier: usize,
    later: usize,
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
        let mut free: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for later in self.free_rows() {
            if let Some(key) = new_key(later) {
                free.entry(key).or_default().push_back(later);
            }
        }
        for earlier in self.without_partner(wanting) {
            if let Some(later) = free.get_mut(&old_key(earlier)).and_then(VecDeque::pop_front) {
                self.join(earlier, later);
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
        for earlier in wanting {
            let features = features(&old[earlier].value);
            for later in index.candidates(&features) {
                if may_pair(earlier, later) {
                    let likeness = likeness(&features, &index.features[&later]);
                    matches.push(Match { earlier, later, likeness });
                }
            }
        }

        matches.sort_by_key(|found| (Reverse(found.likeness), found.earlier, found.later));
        for Match { earlier, later, .. } in matches {
            if self.partners[earlier].is_none() && !self.is_taken[later] {
                self.join(earlier, later);
            }
        }
    }

    fn free_rows(&self) -> Vec<usize> {
        (0..self.is_taken.len()).filter(|later| !self.is_taken[*later]).collect()
    }

    fn without_partner(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().copied().filter(|earlier| self.partners[*earlier].is_none()).collect()
    }

    fn join(&mut self, earlier: usize, later: usize) {
        self.partners[earlier] = Some(later);
        self.is_taken[later] = true;
    }
}

/// Hashes of a row's own values.
#[derive(Default, Hash)]
struct OwnValues {
    facts: u64,
    words: Words,
}

/// A hash of each word of a row's free text.
type Words = BTreeSet<u64>;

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

    /// `place` is a hash of the keys that lead to `value`.
    fn add(&mut self, value: &Marked, place: u64) {
        match &value.content {
            Content::Fact(_) => self.facts = hash_of((self.facts, place, value.fingerprint)),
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
            let mut repeats: HashMap<u64, usize> = HashMap::new();
            for row in rows {
                let facts = OwnValues::of(row).facts;
                let count = repeats.entry(facts).or_default();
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
#[derive(Default)]
struct FeatureIndex {
    features: HashMap<usize, Features>,
    rows_with: HashMap<u64, Vec<usize>>,
}

impl FeatureIndex {
    fn of(rows: &[Row], wanted: Vec<usize>) -> Self {
        let mut index = Self::default();
        for row in wanted {
            let features = features(&rows[row].value);
            for feature in &features {
                index.rows_with.entry(*feature).or_default().push(row);
            }
            index.features.insert(row, features);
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
        groups.sort_unstable();

        let mut candidates = Vec::new();
        for row in groups.iter().flat_map(|(_, feature)| &self.rows_with[feature]) {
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
