//! Finds the `verbatim` numbers and dates that the text has only in other items' rows.
//!
//! An item's home is the row that its values point to. An item may take more rows than that, as
//! `Name: Ada⏎Amount: 15` does. So each field of a list is first asked where its figures stand: in
//! their items' homes, below those, or above them.

use std::ops::Range;

use deepseek_typed_runtime::lean::{Map, sort_by_key};
use deepseek_typed_runtime::{Matches, MatchesId, Path, Problem, Search};

use super::located::{Located, Owners, RowId, field};
use super::outline::{Leaf, ListId, Outline};
use crate::rows::Rows;

/// The most rows of one item.
const MAX_RECORD_ROWS: usize = 16;
/// Items take several rows only if at most one figure in so many stands outside all of them.
const UNATTRIBUTED_ONE_IN: usize = 4;
/// Items take several rows only if most figures are in their own. This many may always be in
/// others', so that two swapped figures are found in a short list too.
const FEW_STRAYS: usize = 2;

/// A `verbatim` number or date.
struct Figure<'a> {
    /// The index of its item among the located ones.
    item: usize,
    home: RowId,
    leaf: &'a Leaf<'a>,
    places: Matches,
    /// Whether it stands in a row that has a quote of its item, or in the item's home.
    is_beside_item: bool,
}

/// Which rows an item has beside its home.
#[derive(Clone, Copy)]
enum Extent {
    SingleRow,
    Below,
    Above,
}

/// Where a figure stands.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    InOwnRows,
    /// In other items' rows alone. The nearest of those has this home.
    Stray(RowId),
    /// At least once in no item's rows, or in what may be the heading of its section.
    Unattributed,
}

/// For each of `located`, the warning about one of its figures, if there is one.
pub(super) fn stray_figures(
    outline: &Outline,
    located: &[Located],
    owners: &Owners,
    rows: &Rows,
    search: &dyn Search,
) -> Vec<Option<Problem>> {
    let mut homes: Map<ListId, Vec<RowId>> = Map::default();
    for ((list, home), _) in owners.entries() {
        homes.get_or_insert_with(*list, Vec::new).push(*home);
    }
    let homes = homes.map_values(|mut homes| {
        sort_by_key(&mut homes, |home| *home);
        homes
    });

    let mut warnings = vec![None; located.len()];
    for ((list, _), figures) in figures_by_field(outline, located, search).entries() {
        let Some(homes) = homes.get(list) else {
            continue;
        };
        for (figure, standing) in figures.iter().zip(best_standings(figures, homes, rows)) {
            if let Standing::Stray(home) = standing
                && let Some(owner) = owners.get(&(*list, home))
            {
                let path = &figure.leaf.path;
                let owner = &owner.item.path;
                let message = format!("`{path}` stands only in the row of `{owner}`");
                let item = located[figure.item].item;
                warnings[figure.item].get_or_insert(Problem::at(item.path.clone(), &message));
            }
        }
    }
    warnings
}

fn figures_by_field<'a>(
    outline: &'a Outline,
    located: &[Located],
    search: &dyn Search,
) -> Map<(ListId, Path), Vec<Figure<'a>>> {
    let mut fields = Map::default();
    for (index, Located { item, list, rows, home, .. }) in located.iter().enumerate() {
        for leaf in item.own_leaves.iter().map(|leaf| &outline.leaves[*leaf]) {
            if leaf.is_verbatim_figure
                && let Some(home) = *home
                && let Some(places) = leaf.find(search)
            {
                let is_beside_item = rows.iter().any(|row| !places.overlapping(row).is_empty());
                let figure = Figure { item: index, home, leaf, places, is_beside_item };
                fields.get_or_insert_with((*list, field(item, leaf)), Vec::new).push(figure);
            }
        }
    }
    fields
}

/// Where each of one field's `figures` stands, with the extent of items that fits them best.
/// `homes` are those of the list's items, in order.
fn best_standings(figures: &[Figure], homes: &[RowId], rows: &Rows) -> Vec<Standing> {
    let with_extent = |extent: Extent| Records { homes, rows, extent }.standings(figures);
    let count = |standings: &[Standing], wanted: Standing| {
        standings.iter().filter(|standing| **standing == wanted).count()
    };

    let below = with_extent(Extent::Below);
    let above = with_extent(Extent::Above);
    let own_above = count(&above, Standing::InOwnRows);
    let is_above = 2 * own_above > figures.len() && own_above > count(&below, Standing::InOwnRows);
    let best = if is_above { above } else { below };

    // The year in a section's heading also stands between two items, but belongs to neither.
    let own = count(&best, Standing::InOwnRows);
    let unattributed = count(&best, Standing::Unattributed);
    let strays = figures.len() - own - unattributed;
    let has_few_unattributed = UNATTRIBUTED_ONE_IN * unattributed <= figures.len();
    let fits = has_few_unattributed && strays <= own.max(FEW_STRAYS);
    if fits { best } else { with_extent(Extent::SingleRow) }
}

/// The rows of each item of one list.
struct Records<'a> {
    homes: &'a [RowId],
    rows: &'a Rows,
    extent: Extent,
}

impl Records<'_> {
    fn standings(&self, figures: &[Figure]) -> Vec<Standing> {
        let mut is_owned_everywhere: Map<MatchesId, bool> = Map::default();
        let mut standings = Vec::new();
        for figure in figures {
            let places = &figure.places;
            let own_rows = self.rows.bytes_of(self.rows_of(figure.home));
            if figure.is_beside_item || !places.overlapping(&own_rows).is_empty() {
                standings.push(Standing::InOwnRows);
                continue;
            }
            let is_owned = || places.iter().all(|span| self.owner_of(span).is_some());
            let is_stray = *is_owned_everywhere.get_or_insert_with(places.id(), is_owned);
            standings.push(match self.nearest_owner(figure) {
                Some(home) if is_stray && !self.may_be_heading(home, figure.home) => {
                    Standing::Stray(home)
                }
                _ => Standing::Unattributed,
            });
        }
        standings
    }

    /// Whether the rows above the home `owner` may head a section that has the item at `home` too.
    /// In `At 1.20⏎Nut⏎Washer`, the price seems to be the nut's, but the washer has no row for one.
    fn may_be_heading(&self, owner: RowId, home: RowId) -> bool {
        matches!(self.extent, Extent::Above) && self.rows_of(home).len() < self.rows_of(owner).len()
    }

    /// The model most likely slipped to the next row, or to the one before.
    fn nearest_owner(&self, figure: &Figure) -> Option<RowId> {
        let places = &figure.places;
        let nearby = &places[places.around(figure.home, 1, 0..places.len())];
        let own = self.rows.row_number(figure.home);
        let distance = |span: &&Range<usize>| self.rows.row_number(span.start).abs_diff(own);
        self.owner_of(nearby.iter().min_by_key(distance)?)
    }

    /// The home of the item in whose rows `span` starts.
    fn owner_of(&self, span: &Range<usize>) -> Option<RowId> {
        let next = self.homes.partition_point(|home| *home <= span.start);
        let around = &self.homes[next.saturating_sub(1)..self.homes.len().min(next + 1)];
        let row = self.rows.row_number(span.start);
        around.iter().copied().find(|home| self.rows_of(*home).contains(&row))
    }

    /// The numbers of the rows of the item at `home`. They reach to the next home. Where there is
    /// none, they are as many as the neighbour's.
    fn rows_of(&self, home: RowId) -> Range<usize> {
        let index = self.homes.partition_point(|other| *other < home);
        let own = self.rows.row_number(home);
        let distance = |other: &RowId| self.rows.row_number(*other).abs_diff(own);
        let to_next = self.homes.get(index + 1).map(distance);
        let to_previous = self.homes[..index].last().map(distance);
        let len = |distance: Option<usize>| distance.unwrap_or(1).min(MAX_RECORD_ROWS);

        match self.extent {
            Extent::SingleRow => own..own + 1,
            Extent::Below => own..own + len(to_next.or(to_previous)),
            Extent::Above => (own + 1).saturating_sub(len(to_previous.or(to_next)))..own + 1,
        }
    }
}
