//! Decides which item of one list stands for which item of another.
//!
//! A model may give the right rows in another order, so items cannot be compared by position. They
//! are paired so that as many fields as possible are right. Only the longer list has items left.
//!
//! In scoring, the left list is the label and the right list is the model's answer. The pairing is
//! the best possible up to [`MAX_TABLE_SIDE`] unequal items a side. Beyond that it is approximate.

use std::collections::{HashMap, VecDeque};

use super::comparable::Comparable;
use super::likeness::{Index, likeness_table};

/// The best pairing needs a table of every pair. At this many items on each side it takes 72 MB.
const MAX_TABLE_SIDE: usize = 3_000;

/// For each left item, the position of its right item, if it has one.
pub(super) fn pair_items(left: &[Comparable], right: &[Comparable]) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        left,
        right,
        partners: vec![None; left.len()],
        is_taken: vec![false; right.len()],
    };

    // Pairing equal items first never loses a field, unless one of the user's scoring rules judges
    // them. With a rule that allows a difference of 1, the lists [10, 11] and [11, 12] agree only if
    // the two 11s are not paired.
    if !left.iter().any(|item| item.has_rule) {
        pairing.pair_equal_items();
    }

    // A table of all that is left would be too large, so settle the plain cases in linear time.
    // Those include the equal items that were spared above because of a rule.
    if !pairing.unpaired().fits_one_table() {
        pairing.pair_equal_items();
        pairing.pair_by_unique_values();
    }

    pairing.pair_the_rest();
    pairing.partners
}

struct Pairing<'a> {
    left: &'a [Comparable],
    right: &'a [Comparable],
    /// For each left item.
    partners: Vec<Option<usize>>,
    /// For each right item.
    is_taken: Vec<bool>,
}

/// The positions of the items that have no partner yet.
struct Unpaired {
    left: Vec<usize>,
    right: Vec<usize>,
}

impl Unpaired {
    fn fits_one_table(&self) -> bool {
        self.left.len().saturating_mul(self.right.len()) <= MAX_TABLE_SIDE * MAX_TABLE_SIDE
    }
}

impl Pairing<'_> {
    fn unpaired(&self) -> Unpaired {
        Unpaired {
            left: (0..self.left.len()).filter(|left| self.partners[*left].is_none()).collect(),
            right: (0..self.right.len()).filter(|right| !self.is_taken[*right]).collect(),
        }
    }

    fn pair(&mut self, left: usize, right: usize) {
        self.partners[left] = Some(right);
        self.is_taken[right] = true;
    }

    /// Pairs items with the same fingerprint, which is a hash of all their values.
    fn pair_equal_items(&mut self) {
        let unpaired = self.unpaired();
        let mut by_fingerprint: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for right in unpaired.right {
            by_fingerprint.entry(self.right[right].fingerprint).or_default().push_back(right);
        }

        for left in unpaired.left {
            let equals = by_fingerprint.get_mut(&self.left[left].fingerprint);
            if let Some(right) = equals.and_then(VecDeque::pop_front) {
                self.pair(left, right);
            }
        }
    }

    /// Pairs items that share a value which no other item has, such as a serial number.
    fn pair_by_unique_values(&mut self) {
        let unpaired = self.unpaired();
        let index =
            Index::new(&select(self.left, &unpaired.left), &select(self.right, &unpaired.right));

        for (position, &left) in unpaired.left.iter().enumerate() {
            let Some(partner) = index.unique_partner(position) else {
                continue;
            };
            let right = unpaired.right[partner];
            if !self.is_taken[right] {
                self.pair(left, right);
            }
        }
    }

    fn pair_the_rest(&mut self) {
        let unpaired = self.unpaired();
        if unpaired.fits_one_table() {
            self.pair_by_table(&unpaired.left, &unpaired.right);
            return;
        }

        // An item can now find its partner only in the block at the same position.
        let left_blocks = unpaired.left.chunks(MAX_TABLE_SIDE);
        let right_blocks = unpaired.right.chunks(MAX_TABLE_SIDE);
        for (left, right) in left_blocks.zip(right_blocks) {
            self.pair_by_table(left, right);
        }
    }

    fn pair_by_table(&mut self, left: &[usize], right: &[usize]) {
        match (left, right) {
            ([], _) | (_, []) => {}
            ([left], [right]) => self.pair(*left, *right),
            _ => {
                let table = likeness_table(&select(self.left, left), &select(self.right, right));
                for cell in table.best_assignment() {
                    self.pair(left[cell.row], right[cell.column]);
                }
            }
        }
    }
}

fn select<'a>(items: &'a [Comparable], positions: &[usize]) -> Vec<&'a Comparable> {
    positions.iter().map(|position| &items[*position]).collect()
}
