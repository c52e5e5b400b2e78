//! Decides which item of one list stands for which item of another.
//!
//! A model may give the right rows in another order, so items cannot be compared by position. They
//! are paired so that their total *likeness* is greatest. Likeness is first the number of fields
//! that are right. Among pairings that tie, it is the number of parts that both items have. Every
//! item of the shorter list is paired.
//!
//! In scoring, the left list is the label and the right list is the model's answer. The pairing is
//! the best possible at any size, or else it is refused. Each shortcut here is one that provably
//! loses nothing.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

use super::assignment::{Assigned, Bounds, Weights, best_assignment};
use super::comparable::{Comparable, Content, Side};
use super::effort::{Effort, PastLimit};
use super::feature_index::{FeatureIndex, PRESENT, Profile, RIGHT};

/// Up to this product of two lists' sizes, comparing every pair is quicker than an index.
const MAX_UNINDEXED_WORK: usize = 10_000;

/// To compare or to index one part takes about as long as this many looks at a weight.
const STEPS_PER_PART: usize = 40;

/// For each left item, the position of its right item, if it has one.
pub(super) fn pair_items(
    left: &[Comparable],
    right: &[Comparable],
    effort: &mut Effort,
) -> Result<Vec<Option<usize>>, PastLimit> {
    let mut partners = vec![None; left.len()];

    // Pairing equal items first never loses a field, unless one of the user's scoring rules judges
    // them. With a rule that allows a difference of 1, the lists [10, 11] and [11, 12] agree only if
    // the two 11s are not paired.
    let mut is_taken = vec![false; right.len()];
    if !left.iter().any(|item| item.has_rule) {
        let mut equals = EqualItems::new(right);
        for (partner, item) in partners.iter_mut().zip(left) {
            *partner = equals.take(item);
            if let Some(position) = *partner {
                is_taken[position] = true;
            }
        }
    }

    let open_left = Vec::from_iter((0..left.len()).filter(|at| partners[*at].is_none()));
    let open_right = Vec::from_iter((0..right.len()).filter(|at| !is_taken[*at]));
    if let ([only_left], [only_right]) = (open_left.as_slice(), open_right.as_slice()) {
        partners[*only_left] = Some(*only_right);
        return Ok(partners);
    }

    let left_items = Vec::from_iter(open_left.iter().map(|at| &left[*at]));
    let right_items = Vec::from_iter(open_right.iter().map(|at| &right[*at]));
    for pair in Table::new(&left_items, &right_items, effort)?.best_pairs(effort)? {
        partners[open_left[pair.left]] = Some(open_right[pair.right]);
    }
    Ok(partners)
}

fn likeness(left: &Comparable, right: &Comparable, effort: &mut Effort) -> Result<i64, PastLimit> {
    effort.spend(STEPS_PER_PART)?;

    let mut total = PRESENT;
    match (&left.content, &right.content) {
        (Content::Null, Content::Null) => {}
        (Content::Leaf(left), Content::Leaf(right)) => {
            if left.accepts(right) {
                total += RIGHT;
            }
        }
        (Content::Tuple(left), Content::Tuple(right)) => {
            for (left, right) in left.iter().zip(right) {
                total += likeness(left, right, effort)?;
            }
        }
        (Content::List(left), Content::List(right)) => {
            let left = Vec::from_iter(left);
            let right = Vec::from_iter(right);
            for pair in Table::new(&left, &right, effort)?.best_pairs(effort)? {
                total += pair.likeness;
            }
        }
        (Content::Object(left), Content::Object(right)) => {
            for (key, member) in left {
                if let Some(other) = right.get(key) {
                    total += likeness(&member.value, &other.value, effort)?;
                }
            }
        }
        _ => return Ok(0),
    }
    Ok(total)
}

/// The positions of a list's items, by their fingerprints.
struct EqualItems(HashMap<u64, VecDeque<usize>>);

impl EqualItems {
    fn new<'a>(items: impl IntoIterator<Item = &'a Comparable>) -> Self {
        let mut positions: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (position, item) in items.into_iter().enumerate() {
            positions.entry(item.fingerprint).or_default().push_back(position);
        }
        Self(positions)
    }

    /// The first position that has an item equal to `item`, and has not been taken yet.
    fn take(&mut self, item: &Comparable) -> Option<usize> {
        self.0.get_mut(&item.fingerprint)?.pop_front()
    }
}

/// The positions of two items that stand for each other.
struct Pair {
    left: usize,
    right: usize,
    likeness: i64,
}

/// The likeness of each pair, with the items of the shorter list as rows.
struct Table<'a> {
    rows: &'a [&'a Comparable],
    columns: &'a [&'a Comparable],
    column_side: Side,
    /// Of the columns. Short lists have none.
    index: Option<FeatureIndex<'a>>,
    /// The weights of costly pairs, under their rows and columns.
    weighed: RefCell<HashMap<[usize; 2], i64>>,
}

impl<'a> Table<'a> {
    fn new(
        left: &'a [&'a Comparable],
        right: &'a [&'a Comparable],
        effort: &mut Effort,
    ) -> Result<Self, PastLimit> {
        let mut table = Self {
            rows: left,
            columns: right,
            column_side: Side::Right,
            index: None,
            weighed: RefCell::default(),
        };
        if left.len() > right.len() {
            std::mem::swap(&mut table.rows, &mut table.columns);
            table.column_side = Side::Left;
        }

        let size = |items: &[&Comparable]| items.iter().map(|item| item.size).sum::<usize>();
        if size(left).saturating_mul(size(right)) > MAX_UNINDEXED_WORK {
            effort.spend((size(left) + size(right)).saturating_mul(STEPS_PER_PART))?;
            table.index = Some(FeatureIndex::new(table.columns, table.column_side));
        }
        Ok(table)
    }

    fn best_pairs(&self, effort: &mut Effort) -> Result<Vec<Pair>, PastLimit> {
        let head_start = self.head_start(effort)?;
        let assigned = best_assignment(self, &head_start, self.columns.len(), effort)?;

        let mut pairs = Vec::new();
        for (row, Assigned { column, weight }) in assigned.into_iter().enumerate() {
            pairs.push(match self.column_side {
                Side::Right => Pair { left: row, right: column, likeness: weight },
                Side::Left => Pair { left: column, right: row, likeness: weight },
            });
        }
        Ok(pairs)
    }

    /// For each row, a column that is plainly its best, if one is found in linear time. The solver
    /// may still give it another, for the sake of the total.
    fn head_start(&self, effort: &mut Effort) -> Result<Vec<Option<Assigned>>, PastLimit> {
        let mut head_start = vec![None; self.rows.len()];
        let Some(index) = &self.index else {
            return Ok(head_start);
        };

        let mut is_taken = vec![false; self.columns.len()];
        let mut equals = EqualItems::new(self.columns.iter().copied());
        let mut unguessed = Vec::new();
        for (row, item) in self.rows.iter().enumerate() {
            let profile = Profile::of(item);
            let guess = equals.take(item).or_else(|| index.sole_holder(&profile));
            match guess.filter(|column| !is_taken[*column]) {
                Some(column) => {
                    let rivals = index.bound_for_others(&profile, column);
                    head_start[row] = self.if_as_heavy(row, column, rivals, effort)?;
                    is_taken[column] = head_start[row].is_some();
                }
                None => unguessed.push(row),
            }
        }

        // The rest may be in the same order on both sides, or be as unlike one column as another.
        let free_columns = (0..self.columns.len()).filter(|column| !is_taken[*column]);
        for (row, column) in unguessed.into_iter().zip(free_columns) {
            let rivals = index.bound_for_others(&Profile::of(self.rows[row]), column);
            head_start[row] = self.if_as_heavy(row, column, rivals, effort)?;
        }
        Ok(head_start)
    }

    /// The pair, if it weighs `least` or more.
    fn if_as_heavy(
        &self,
        row: usize,
        column: usize,
        least: i64,
        effort: &mut Effort,
    ) -> Result<Option<Assigned>, PastLimit> {
        let weight = self.weight(row, column, effort)?;
        Ok((weight >= least).then_some(Assigned { column, weight }))
    }
}

impl Weights for Table<'_> {
    fn weight(&self, row: usize, column: usize, effort: &mut Effort) -> Result<i64, PastLimit> {
        // Only a pair with lists inside is costly. To weigh it twice at each level of nested lists
        // would take exponential time.
        let is_costly = self.rows[row].has_list;
        if is_costly && let Some(weight) = self.weighed.borrow().get(&[row, column]) {
            return Ok(*weight);
        }

        let weight = match self.column_side {
            Side::Right => likeness(self.rows[row], self.columns[column], effort)?,
            Side::Left => likeness(self.columns[column], self.rows[row], effort)?,
        };
        if is_costly {
            self.weighed.borrow_mut().insert([row, column], weight);
        }
        Ok(weight)
    }

    fn bounds(&self, row: usize, effort: &mut Effort) -> Result<Bounds, PastLimit> {
        let item = self.rows[row];
        let weights = match &self.index {
            Some(index) => index.bounds(&Profile::of(item), effort)?,
            None => {
                let columns = 0..self.columns.len();
                columns.map(|column| self.weight(row, column, effort)).collect::<Result<_, _>>()?
            }
        };
        Ok(if item.has_list && self.index.is_some() {
            Bounds::at_most(weights)
        } else {
            Bounds::exact(weights)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, json};

    use super::*;
    use crate::eval::normalize::normalize;
    use crate::eval::path::PatternStep;
    use crate::eval::rules::{PathRule, ResolvedRules, RuleAction};
    use deepseek_typed_runtime::Shape;

    /// Lets the `tax` of an item, and the `size` of its rows, be too high by 1 but not too low.
    fn tolerant_rules() -> ResolvedRules {
        let key = |key: &str| PatternStep::Key(key.to_owned());
        let is_right = |label: &Value, answer: &Value| {
            matches!(answer.as_i64().unwrap() - label.as_i64().unwrap(), 0 | 1)
        };
        let paths = [vec![key("tax")], vec![key("rows"), PatternStep::Item, key("size")]];
        let by_path =
            paths.map(|path| PathRule { path, action: RuleAction::Judge(Arc::new(is_right)) });
        ResolvedRules { by_path: by_path.into(), ..ResolvedRules::default() }
    }

    fn random_items(rng: &mut fastrand::Rng, rules: &ResolvedRules) -> Vec<Comparable> {
        let mut items = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let tags: Vec<u8> = (0..rng.usize(..4)).map(|_| rng.u8(..3)).collect();
            let rows: Vec<Value> = (0..rng.usize(..4))
                .map(|_| json!({"size": rng.u8(..4), "colour": rng.u8(..3)}))
                .collect();
            let tax = rng.choice([None, Some(1), Some(2), Some(3)]);
            let mut item = json!({"part": rng.u8(..8), "tax": tax});
            if rng.bool() {
                item["tags"] = tags.into();
                item["rows"] = rows.into();
            }
            items.push(normalize(&item, &Shape::Null, rules));
        }
        items
    }

    #[test]
    fn the_index_gives_as_good_a_pairing_as_comparing_every_pair() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..400 {
            let rules = if round % 2 == 0 { ResolvedRules::default() } else { tolerant_rules() };
            let left = random_items(&mut rng, &rules);
            let right = random_items(&mut rng, &rules);
            let left = Vec::from_iter(&left);
            let right = Vec::from_iter(&right);

            let total = |table: &Table| -> i64 {
                let effort = &mut Effort::default();
                let pairs = table.best_pairs(effort).unwrap();
                let weigh = |pair: &Pair| likeness(left[pair.left], right[pair.right], effort);
                pairs.iter().map(weigh).map(Result::unwrap).sum()
            };

            let mut table = Table::new(&left, &right, &mut Effort::default()).unwrap();
            table.index = None;
            let best = total(&table);
            table.index = Some(FeatureIndex::new(table.columns, table.column_side));
            assert_eq!(total(&table), best, "round {round}");
        }
    }
}
