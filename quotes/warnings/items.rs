//! Finds the items that repeat an earlier one, or that have a value from another item's row.

use std::ops::Range;

use deepseek_typed_runtime::lean::{Map, sort_by_key};
use deepseek_typed_runtime::{Matches, MatchesId, Path, Problem, Search};

use super::outline::{Identity, Item, Kind, Leaf, ListId, Outline};
use crate::rows::Rows;

/// The row of an item without quotes is looked for among so many places of its rarest string.
const MAX_CANDIDATE_ROWS: usize = 64;

/// The start of a row.
type RowId = usize;

/// An item of a list, and where it stands.
struct Located<'a> {
    item: &'a Item,
    list: ListId,
    /// Its own quotes, each with its row.
    quotes: Vec<(&'a Leaf<'a>, RowId)>,
    /// The bytes of the rows that it stands in.
    rows: Vec<Range<usize>>,
    home: Option<RowId>,
}

struct Check<'a> {
    outline: &'a Outline<'a>,
    rows: &'a Rows,
    search: &'a dyn Search,
    /// Under each list and row, the first item that is wholly there, or else the first at home there.
    owners: Map<(ListId, RowId), &'a Located<'a>>,
    /// Whether every place of a number is in the row of some item of a list.
    is_owned_everywhere: Map<(ListId, MatchesId), bool>,
}

pub(super) fn warnings(outline: &Outline, rows: &Rows, search: &dyn Search) -> Vec<Problem> {
    let located = locate(outline, rows, search);
    let owners = row_owners(&located);
    let mut check = Check { outline, rows, search, owners, is_owned_everywhere: Map::default() };

    let mut warnings = Vec::new();
    let mut end_of_repeat = 0;
    for (located, original) in located.iter().zip(originals(outline, &located)) {
        let item = located.item;
        // What is inside a repeated item needs no warning of its own.
        if item.leaves.start < end_of_repeat {
            continue;
        }
        if let Some(original) = original {
            let message = format!("repeats every span of `{}`", original.path);
            warnings.push(Problem::at(item.path.clone(), &message));
            end_of_repeat = item.leaves.end;
            continue;
        }
        warnings.extend(check.stray_quote(located).or_else(|| check.stray_number(located)));
    }
    warnings
}

/// Equal for two items of one list that have the same in each field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Content<'a> {
    list: ListId,
    fields: Vec<(Identity<'a>, Path)>,
}

/// For each of `items` that has a quote, the earlier item that it repeats, if there is one.
fn originals<'a>(outline: &Outline, items: &[Located<'a>]) -> Vec<Option<&'a Item>> {
    let mut contents = Vec::new();
    let mut with_quote = Vec::new();
    for (index, Located { item, list, .. }) in items.iter().enumerate() {
        let leaves = &outline.leaves[item.leaves.clone()];
        let mut fields = Vec::new();
        if leaves.iter().any(|leaf| leaf.span().is_some()) {
            fields.extend(leaves.iter().map(|leaf| (leaf.identity(), field(item, leaf))));
            with_quote.push(index);
        }
        contents.push(Content { list: *list, fields });
    }
    sort_by_key(&mut with_quote, |index| &contents[*index]);

    let mut originals = vec![None; items.len()];
    for equals in with_quote.chunk_by(|one, other| contents[*one] == contents[*other]) {
        for &repeat in &equals[1..] {
            originals[repeat] = Some(items[equals[0]].item);
        }
    }
    originals
}

/// The rest of a leaf's path after that of its item.
#[inline(never)]
fn field(item: &Item, leaf: &Leaf) -> Path {
    leaf.path.relative_to(&item.path)
}

fn locate<'a>(outline: &'a Outline, rows: &Rows, search: &dyn Search) -> Vec<Located<'a>> {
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
    fn is_whole(&self) -> bool {
        self.quotes.iter().all(|(_, row)| Some(*row) == self.home)
    }

    /// Whether it has `quote` of `other` too, in the same field.
    fn shares(&self, other: &Self, quote: &Leaf) -> bool {
        self.quotes.iter().any(|(own, _)| {
            own.span() == quote.span() && field(self.item, own) == field(other.item, quote)
        })
    }
}

fn row_owners<'a>(items: &'a [Located<'a>]) -> Map<(ListId, RowId), &'a Located<'a>> {
    let mut owners: Map<_, &Located> = Map::default();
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

impl Check<'_> {
    /// The warning for an item that is spread over several rows, of which one is another item's.
    /// Items that are wholly in one row may share it, as the names in one sentence do.
    fn stray_quote(&self, located: &Located) -> Option<Problem> {
        if located.is_whole() {
            return None;
        }
        for (quote, row) in &located.quotes {
            let Some(owner) = self.owners.get(&(located.list, *row)) else {
                continue;
            };
            // A heading or a column's header that several items quote belongs to none of them.
            let is_shared = Some(*row) == located.home || owner.shares(located, quote);
            if owner.item.path != located.item.path && (owner.is_whole() || !is_shared) {
                let message = format!("`{}` lies in the row of `{}`", quote.path, owner.item.path);
                return Some(Problem::at(located.item.path.clone(), &message));
            }
        }
        None
    }

    /// The warning for a `verbatim` number or date that the text has only in other items' rows.
    fn stray_number(&mut self, located: &Located) -> Option<Problem> {
        located.home?;
        let owner_at = |span: &Range<usize>| {
            self.owners.get(&(located.list, self.rows.row_around(span).start))
        };
        for leaf in self.outline.own_leaves(located.item).filter(|leaf| leaf.is_verbatim_figure) {
            let Some(places) = leaf.find(self.search) else {
                continue;
            };
            if located.rows.iter().any(|row| !places.overlapping(row).is_empty()) {
                continue;
            }
            let is_owned = || places.iter().all(|span| owner_at(span).is_some());
            if *self.is_owned_everywhere.get_or_insert_with((located.list, places.id()), is_owned) {
                // The model most likely slipped to the next row, or to the one before.
                let nearby = places.around(located.rows[0].start, 1, 0..places.len());
                let distance = |span: &&Range<usize>| span.start.abs_diff(located.rows[0].start);
                let owner = &owner_at(places[nearby].iter().min_by_key(distance)?)?.item.path;
                let message = format!("`{}` stands only in the row of `{owner}`", leaf.path);
                return Some(Problem::at(located.item.path.clone(), &message));
            }
        }
        None
    }
}
