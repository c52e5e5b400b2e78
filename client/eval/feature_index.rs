//! Bounds how alike one item is to each item of a long list, without comparing them one by one.
//!
//! An item is reduced to its features, such as "its `amount` is 12", and an index finds the items
//! that share each. For items with no list inside, that gives the likeness itself. The values of an
//! inner list are pooled by path, whichever of its rows they stand in, which can only give more.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::comparable::{Comparable, Content, Leaf, Side};
use super::effort::{Effort, PastLimit};

/// The weight of a field that is right. It outweighs any number of parts that are only present.
pub(super) const RIGHT: i64 = 1 << 32;

/// The weight of a part that both items have.
pub(super) const PRESENT: i64 = 1;

/// A call of a user's function takes about as long as this many looks at a weight.
const STEPS_PER_RULE_CALL: usize = 4;

/// A fact about an item that another item may share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Feature {
    /// A hash of the path, and of the value if that matters.
    hash: u64,
    weight: i64,
}

/// An item reduced to its features. A field with a rule cannot be looked up, and is kept aside.
#[derive(Default)]
pub(super) struct Profile<'a> {
    /// How often the item has each. Two equal tags need two to match them.
    features: BTreeMap<Feature, i64>,
    judged: Vec<JudgedLeaf<'a>>,
}

struct JudgedLeaf<'a> {
    path: u64,
    leaf: &'a Leaf,
}

/// The items that have one feature.
#[derive(Default)]
struct Holders {
    items: Vec<Holder>,
    /// The greatest `count` among them.
    most: i64,
}

struct Holder {
    position: usize,
    count: i64,
}

/// The field of one item that a rule judges.
struct HeldLeaf<'a> {
    position: usize,
    leaf: &'a Leaf,
}

/// The items of one list, by their features.
pub(super) struct FeatureIndex<'a> {
    /// Which of the two values the list is from. A rule may tell its two arguments apart.
    side: Side,
    len: usize,
    holders: HashMap<Feature, Holders>,
    /// The fields with a rule, by their paths.
    judged: HashMap<u64, Vec<HeldLeaf<'a>>>,
}

impl<'a> FeatureIndex<'a> {
    pub fn new(items: &[&'a Comparable], side: Side) -> Self {
        let mut index =
            Self { side, len: items.len(), holders: HashMap::new(), judged: HashMap::new() };
        for (position, item) in items.iter().enumerate() {
            let profile = Profile::of(item);
            for (feature, count) in profile.features {
                let holders = index.holders.entry(feature).or_default();
                holders.items.push(Holder { position, count });
                holders.most = holders.most.max(count);
            }
            for JudgedLeaf { path, leaf } in profile.judged {
                index.judged.entry(path).or_default().push(HeldLeaf { position, leaf });
            }
        }
        index
    }

    /// For each item of the list, a bound on its likeness to the item with this profile.
    pub fn bounds(&self, profile: &Profile, effort: &mut Effort) -> Result<Vec<i64>, PastLimit> {
        let mut in_common = 0;
        let mut weights = vec![0; self.len];

        for shared in self.shared_features(profile) {
            if shared.count == 1 && shared.holders.items.len() == self.len {
                in_common += shared.weight;
                continue;
            }
            effort.spend(shared.holders.items.len())?;
            for holder in &shared.holders.items {
                weights[holder.position] += shared.weight * shared.count.min(holder.count);
            }
        }
        for own in &profile.judged {
            self.add_verdicts(own, &mut weights, effort)?;
        }

        effort.spend(self.len)?;
        for weight in &mut weights {
            *weight += in_common;
        }
        Ok(weights)
    }

    /// Adds a right field to each item that has a value which the rule accepts for `own`.
    fn add_verdicts(
        &self,
        own: &JudgedLeaf,
        weights: &mut [i64],
        effort: &mut Effort,
    ) -> Result<(), PastLimit> {
        let Some(others) = self.judged.get(&own.path) else {
            return Ok(());
        };
        effort.spend(others.len() * STEPS_PER_RULE_CALL)?;

        let mut last_accepted = None;
        for other in others {
            let is_accepted = match self.side {
                Side::Left => other.leaf.accepts(own.leaf),
                Side::Right => own.leaf.accepts(other.leaf),
            };
            if is_accepted && last_accepted != Some(other.position) {
                weights[other.position] += RIGHT;
                last_accepted = Some(other.position);
            }
        }
        Ok(())
    }

    /// The item that shares the most features with `profile` that no other item of the list has,
    /// such as a serial number.
    pub fn sole_holder(&self, profile: &Profile) -> Option<usize> {
        let mut votes: BTreeMap<usize, i64> = BTreeMap::new();
        for shared in self.shared_features(profile) {
            if let [holder] = shared.holders.items.as_slice() {
                *votes.entry(holder.position).or_default() += shared.weight;
            }
        }
        votes.keys().copied().max_by_key(|position| votes[position])
    }

    /// A likeness to `profile` that no item exceeds, apart from the one at `position`.
    pub fn bound_for_others(&self, profile: &Profile, position: usize) -> i64 {
        let mut bound = RIGHT * profile.judged.len() as i64;
        for shared in self.shared_features(profile) {
            let is_its_own =
                matches!(shared.holders.items.as_slice(), [only] if only.position == position);
            if !is_its_own {
                bound += shared.weight * shared.count.min(shared.holders.most);
            }
        }
        bound
    }

    fn shared_features(&self, profile: &Profile) -> impl Iterator<Item = SharedFeature<'_>> {
        profile.features.iter().filter_map(|(feature, &count)| {
            let holders = self.holders.get(feature)?;
            Some(SharedFeature { weight: feature.weight, count, holders })
        })
    }
}

/// A feature that a profile has `count` times, and that some items of the list have too.
struct SharedFeature<'a> {
    weight: i64,
    count: i64,
    holders: &'a Holders,
}

impl<'a> Profile<'a> {
    pub fn of(item: &'a Comparable) -> Self {
        let mut profile = Self::default();
        profile.add_part(item, 0);
        profile
    }

    /// `path` is a hash of the way from the item to this part.
    fn add_part(&mut self, part: &'a Comparable, path: u64) {
        // An invalid part is like nothing, not even another invalid part.
        if matches!(part.content, Content::Invalid(_)) {
            return;
        }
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
        *self.features.entry(Feature { hash, weight }).or_default() += 1;
    }
}

fn extend_hash(hash: u64, more: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    hash.hash(&mut hasher);
    more.hash(&mut hasher);
    hasher.finish()
}
