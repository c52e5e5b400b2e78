//! Notices instructions that pick a number of rows, such as "the three largest".
//!
//! A look does not see the rows that gave items. So the model would pick the next three, and then
//! the next, until it had given every row. It shows in the counts: each reply has the same few
//! items, however many rows it was shown.

use super::excerpt::Excerpt;

/// A model may stop early at about the same length each time, but not after so few items.
const MAX_PICKED: usize = 10;

/// The number of items that the instructions may ask of every reply.
#[derive(Clone, Copy)]
pub(in crate::documents) struct FixedCount(usize);

impl FixedCount {
    /// `counts` has the number of items of each chunk. One chunk, the last, may be too short to
    /// give as many as the others.
    pub(in crate::documents) fn of(counts: &[usize]) -> Option<Self> {
        let most = *counts.iter().max()?;
        let shorter = counts.iter().filter(|count| **count < most).count();
        let is_fixed = (1..=MAX_PICKED).contains(&most) && shorter <= 1;
        is_fixed.then_some(Self(most))
    }

    /// Whether a look has again picked that many `items`, from a greater number of rows.
    pub(in crate::documents) fn is_picked_again(self, items: usize, look: &Excerpt) -> bool {
        items == self.0 && look.rows.len() > items
    }
}
