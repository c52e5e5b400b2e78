//! Finds the row in which each item of a list stands.

use std::ops::Range;

use deepseek_typed_runtime::lean::Map;
use deepseek_typed_runtime::{Matches, Path, Search};

use super::outline::{Item, Kind, Leaf, ListId, Outline};
use crate::rows::Rows;

/// The row of an item without quotes is looked for among so many places of its rarest string.
const MAX_CANDIDATE_ROWS: usize = 64;

/// The start of a row.
pub(super) type RowId = usize;

/// Under each list and row, the first item that is wholly there, or else the first at home there.
pub(super) type Owners<'a> = Map<(ListId, RowId), &'a Located<'a>>;

/// An item of a list, and where it stands.
pub(super) struct Located<'a> {
    pub item: &'a Item,
    pub list: ListId,
    /// Its own quotes, each with its row.
    pub quotes: Vec<(&'a Leaf<'a>, RowId)>,
    /// The bytes of the rows that it stands in.
    pub rows: Vec<Range<usize>>,
    pub home: Option<RowId>,
}

/// The rest of a leaf's path after that of its item.
#[inline(never)]
pub(super) fn field(item: &Item, leaf: &Leaf) -> Path {
    leaf.path.relative_to(&item.path)
}

pub(super) fn locate<'a>(
    outline: &'a Outline,
    rows: &Rows,
    search: &dyn Search,
) -> Vec<Located<'a>> {
    let mut list_has_figure = vec![false; outline.items.len()];
    for item in &outline.items {
        if let Some(list) = item.list {
            let has_figure = outline.own_leaves(item).any(|leaf| leaf.is_verbatim_figure);
            list_has_figure[list.first_item] |= has_figure;
        }
    }

    let mut all = Vec::new();
    for item in &outline.items {
        let Some(list) = item.list else {
            continue;
        };
        let mut located = Located { item, list, quotes: Vec::new(), rows: Vec::new(), home: None };
        for leaf in item.own_leaves.iter().map(|index| &outline.leaves[*index]) {
            if let Some(span) = leaf.span() {
                let row = rows.row_around(span);
                located.quotes.push((leaf, row.start));
                located.rows.push(row);
            }
        }
        located.home = home_row(&located.quotes);
        if located.home.is_none() && list_has_figure[list.first_item] {
            located.rows.extend(row_of_plain_values(outline, item, rows, search));
            located.home = located.rows.first().map(|row| row.start);
        }
        all.push(located);
    }
    all
}

/// The row that has most of an item's quotes, or among equals its rarest quote.
fn home_row(quotes: &[(&Leaf, RowId)]) -> Option<RowId> {
    let quotes_outside = |row: RowId| quotes.iter().filter(|(_, other)| *other != row).count();
    let (_, row) =
        quotes.iter().min_by_key(|(quote, row)| (quotes_outside(*row), quote.occurrences()))?;
    Some(*row)
}

/// Of the rows that have an item's rarest string, the one with most of its other values.
fn row_of_plain_values(
    outline: &Outline,
    item: &Item,
    rows: &Rows,
    search: &dyn Search,
) -> Option<Range<usize>> {
    let found: Vec<(&Leaf, Matches)> =
        outline.own_leaves(item).filter_map(|leaf| Some((leaf, leaf.find(search)?))).collect();
    let strings = found.iter().filter(|(leaf, _)| matches!(leaf.kind, Kind::Words));
    let (_, rarest) = strings.min_by_key(|(_, matches)| matches.len())?;
    if rarest.len() > MAX_CANDIDATE_ROWS {
        return None;
    }
    let values_outside = |row: &Range<usize>| {
        found.iter().filter(|(_, matches)| matches.overlapping(row).is_empty()).count()
    };
    rarest.iter().map(|span| rows.row_around(span)).min_by_key(values_outside)
}

impl Located<'_> {
    /// Whether all its quotes are in one row.
    pub(super) fn is_whole(&self) -> bool {
        self.quotes.iter().all(|(_, row)| Some(*row) == self.home)
    }

    /// Whether it has `quote` of `other` too, in the same field.
    pub(super) fn shares(&self, other: &Self, quote: &Leaf) -> bool {
        self.quotes.iter().any(|(own, _)| {
            own.span() == quote.span() && field(self.item, own) == field(other.item, quote)
        })
    }
}

pub(super) fn row_owners<'a>(items: &'a [Located<'a>]) -> Owners<'a> {
    let mut owners = Owners::default();
    for item in items {
        let Some(home) = item.home else {
            continue;
        };
        let owner = owners.get_or_insert_with((item.list, home), || item);
        if item.is_whole() && !owner.is_whole() {
            *owner = item;
        }
    }
    owners
}
