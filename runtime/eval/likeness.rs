//! Measures how alike each item of one list is to each item of another, so that they can be paired.
//!
//! Likeness is first the number of fields that would be right if the two were paired. Among pairs
//! that tie, it is the number of parts that both have.
//!
//! Short lists are measured exactly, one pair at a time. That is too slow for the four million
//! pairs of two lists of 2,000. There an index finds the items that share each value.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::assignment::Weights;
use super::comparable::{Comparable, Content, Leaf};

/// The weight of a field that is right. It outweighs any number of parts that are only present.
const RIGHT: i64 = 1 << 24;

/// The weight of a part that both items have.
const PRESENT: i64 = 1;

/// Lists are measured exactly up to this product of their sizes, which bounds the work.
const MAX_EXACT_WORK: usize = 1_000_000;

/// A weight for each pair, with the left items as rows and the right items as columns.
pub(super) fn likeness_table(left: &[&Comparable], right: &[&Comparable]) -> Weights {
    let size = |items: &[&Comparable]| items.iter().map(|item| item.size).sum::<usize>();
    if size(left).saturating_mul(size(right)) <= MAX_EXACT_WORK {
        exact_table(left, right)
    } else {
        Index::new(left, right).table()
    }
}

fn exact_table(left: &[&Comparable], right: &[&Comparable]) -> Weights {
    let mut table = Weights::zeros(left.len(), right.len());
    for (row, left_item) in left.iter().enumerate() {
        for (weight, right_item) in table.row_mut(row).iter_mut().zip(right) {
            *weight = likeness(left_item, right_item);
        }
    }
    table
}

fn likeness(left: &Comparable, right: &Comparable) -> i64 {
    let inside = match (&left.content, &right.content) {
        (Content::Null, Content::Null) => 0,
        (Content::Leaf(left), Content::Leaf(right)) => RIGHT * i64::from(left.accepts(right)),
        (Content::Tuple(left), Content::Tuple(right)) => {
            left.iter().zip(right).map(|(left, right)| likeness(left, right)).sum()
        }
        (Content::List(left), Content::List(right)) => {
            exact_table(&Vec::from_iter(left), &Vec::from_iter(right)).best_total()
        }
        (Content::Object(left), Content::Object(right)) => left
            .iter()
            .filter_map(|(key, member)| Some(likeness(&member.value, &right.get(key)?.value)))
            .sum(),
        _ => return 0,
    };
    PRESENT + inside
}

/// A fact about an item that another item may share, such as "its `amount` is 12".
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Feature {
    /// A hash of the path, and of the value if that matters.
    hash: u64,
    /// How often the item has had this fact before. Two equal tags need two to match them.
    repeat: usize,
    weight: i64,
}

/// The positions of the items that have a feature.
#[derive(Default)]
struct Holders {
    left: Vec<usize>,
    right: Vec<usize>,
}

/// An item reduced to its features. A field with a rule cannot be looked up, and is kept aside.
#[derive(Default)]
struct Profile<'a> {
    features: Vec<Feature>,
    repeats: HashMap<u64, usize>,
    judged: Vec<JudgedLeaf<'a>>,
}

struct JudgedLeaf<'a> {
    path: u64,
    leaf: &'a Leaf,
}

/// The items of two lists, by their features.
///
/// It counts the right fields exactly, except for a list inside the items. The values of such a list are
/// pooled by path, without regard to which of its rows they stand in.
pub(super) struct Index<'a> {
    holders: HashMap<Feature, Holders>,
    left: Vec<Profile<'a>>,
    right: Vec<Profile<'a>>,
}

impl<'a> Index<'a> {
    pub fn new(left: &[&'a Comparable], right: &[&'a Comparable]) -> Self {
        let left: Vec<_> = left.iter().map(|item| Profile::of(item)).collect();
        let right: Vec<_> = right.iter().map(|item| Profile::of(item)).collect();

        let mut holders: HashMap<Feature, Holders> = HashMap::new();
        for (position, profile) in left.iter().enumerate() {
            for feature in &profile.features {
                holders.entry(*feature).or_default().left.push(position);
            }
        }
        for (position, profile) in right.iter().enumerate() {
            for feature in &profile.features {
                holders.entry(*feature).or_default().right.push(position);
            }
        }
        Self { holders, left, right }
    }

    fn table(&self) -> Weights {
        let mut table = Weights::zeros(self.left.len(), self.right.len());

        for (feature, holders) in &self.holders {
            // What every item has adds the same to every pair, and cannot change the pairing.
            if holders.left.len() == self.left.len() && holders.right.len() == self.right.len() {
                continue;
            }
            for &row in &holders.left {
                let weights = table.row_mut(row);
                for &column in &holders.right {
                    weights[column] += feature.weight;
                }
            }
        }

        for (row, left) in self.left.iter().enumerate() {
            for label in &left.judged {
                for (weight, right) in table.row_mut(row).iter_mut().zip(&self.right) {
                    if right.has_answer_for(label) {
                        *weight += RIGHT;
                    }
                }
            }
        }
        table
    }

    /// The right item with which a left item shares the most features that no other item has.
    pub fn unique_partner(&self, left_position: usize) -> Option<usize> {
        let mut votes: HashMap<usize, usize> = HashMap::new();
        for feature in &self.left[left_position].features {
            let holders = &self.holders[feature];
            if let ([_], [partner]) = (holders.left.as_slice(), holders.right.as_slice()) {
                *votes.entry(*partner).or_default() += 1;
            }
        }
        votes.keys().copied().max_by_key(|partner| (votes[partner], *partner))
    }
}

impl<'a> Profile<'a> {
    fn of(item: &'a Comparable) -> Self {
        let mut profile = Self::default();
        profile.add_part(item, 0);
        profile
    }

    /// `path` is a hash of the way from the item to this part.
    fn add_part(&mut self, part: &'a Comparable, path: u64) {
        let path = extend_hash(path, std::mem::discriminant(&part.content));
        self.add_feature(path, PRESENT);

        match &part.content {
            Content::Null | Content::Invalid(_) => {}
            Content::Leaf(leaf) if leaf.rule.is_some() => {
                self.judged.push(JudgedLeaf { path, leaf });
            }
            Content::Leaf(leaf) => self.add_feature(extend_hash(path, &leaf.canonical), RIGHT),
            Content::List(items) => {
                for item in items {
                    self.add_part(item, path);
                }
            }
            Content::Tuple(items) => {
                for (position, item) in items.iter().enumerate() {
                    self.add_part(item, extend_hash(path, position));
                }
            }
            Content::Object(members) => {
                for (key, member) in members {
                    self.add_part(&member.value, extend_hash(path, key));
                }
            }
        }
    }

    fn add_feature(&mut self, hash: u64, weight: i64) {
        let repeats = self.repeats.entry(hash).or_default();
        // Counting each item of an inner list as present would only break ties. It would also make
        // many more distinct weights, and each of those can cost the solver a round.
        if weight == RIGHT || *repeats == 0 {
            self.features.push(Feature { hash, repeat: *repeats, weight });
        }
        *repeats += 1;
    }

    fn has_answer_for(&self, label: &JudgedLeaf<'_>) -> bool {
        self.judged
            .iter()
            .any(|answer| answer.path == label.path && label.leaf.accepts(answer.leaf))
    }
}

fn extend_hash(hash: u64, more: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    hash.hash(&mut hasher);
    more.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::eval::normalize::normalize;
    use crate::eval::rules::ResolvedRules;
    use crate::schema::shape::Shape;

    fn random_items(rng: &mut fastrand::Rng) -> Vec<Comparable> {
        let mut items = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let tags: Vec<u8> = (0..rng.usize(..4)).map(|_| rng.u8(..3)).collect();
            let tax = rng.choice([None, Some(1), Some(2)]);
            let item = json!({"part": rng.u8(..4), "tax": tax, "tags": tags});
            items.push(normalize(&item, &Shape::Null, &ResolvedRules::default()));
        }
        items
    }

    #[test]
    fn the_index_gets_as_many_fields_right_as_the_exact_measure() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let left = random_items(&mut rng);
            let right = random_items(&mut rng);
            let left = Vec::from_iter(&left);
            let right = Vec::from_iter(&right);

            let exact = exact_table(&left, &right);
            let by_index = Index::new(&left, &right).table().best_assignment();
            let total: i64 = by_index.iter().map(|cell| exact.row(cell.row)[cell.column]).sum();
            assert_eq!(total / RIGHT, exact.best_total() / RIGHT);
        }
    }
}
