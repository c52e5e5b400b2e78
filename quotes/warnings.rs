//! Names the items of a value that a person should look at.
//!
//! Placed quotes go in, and a [`Problem`] comes out for each item that repeats another's every
//! span, or that has a quote in another item's row. Both are often mistakes of the model and
//! sometimes right, so they never cause a retry.

use std::collections::HashMap;
use std::ops::Range;

use deepseek_typed_runtime::{Path, Problem, QuoteRecord, Segment};

use crate::rows::Rows;

/// One item of a list, at any depth.
struct Item<'a> {
    /// Such as `lines[2]`.
    path: Path,
    /// The path of its list, such as `lines`.
    list: Path,
    /// Its quotes at any depth.
    quotes: Vec<ItemQuote<'a>>,
}

struct ItemQuote<'a> {
    path: &'a Path,
    /// The rest of the path after the item's.
    field: Path,
    span: Range<usize>,
    occurrences: usize,
}

/// The item that a row belongs to.
#[derive(Clone, Copy)]
struct RowOwner<'a> {
    path: &'a Path,
    /// Whether all its quotes are in that row.
    is_whole: bool,
}

/// The warnings about `quotes`, which are in the order of the value. Their text has these `rows`,
/// and starts at the byte `offset` of the one that the spans are in.
pub(crate) fn warnings_by_rows(
    rows: &Rows,
    offset: usize,
    quotes: &[(&Path, &QuoteRecord)],
) -> Vec<Problem> {
    let items = items(offset, quotes);
    let owners = row_owners(&items, rows);

    let mut warnings = Vec::new();
    let mut first_with_spans = HashMap::new();
    let mut last_repeat: Option<&Path> = None;
    for item in &items {
        // What is inside a repeated item needs no warning of its own.
        if last_repeat.is_some_and(|outer| item.path.is_within(outer)) {
            continue;
        }
        let spans: Vec<_> =
            item.quotes.iter().map(|quote| (&quote.field, quote.span.clone())).collect();
        let first = *first_with_spans.entry((&item.list, spans)).or_insert(&item.path);
        if *first != item.path {
            warnings
                .push(Problem::at(item.path.clone(), &format!("repeats every span of `{first}`")));
            last_repeat = Some(&item.path);
        } else if let Some(warning) = stray_quote(item, rows, &owners) {
            warnings.push(warning);
        }
    }
    warnings
}

/// Each item that has a quote with a span, an outer one before those inside it.
fn items<'a>(offset: usize, quotes: &[(&'a Path, &QuoteRecord)]) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = Vec::new();
    let mut indices = HashMap::new();
    for (path, quote) in quotes {
        let Some(span) = quote.span() else {
            continue;
        };
        let span = span.start.saturating_sub(offset)..span.end.saturating_sub(offset);

        let mut item_path = Path::default();
        for segment in path.segments() {
            let Segment::Index(_) = segment else {
                item_path.push(segment);
                continue;
            };
            let list = item_path.clone();
            item_path.push(segment);

            let field = path.relative_to(&item_path);
            let index = *indices.entry(item_path.clone()).or_insert(items.len());
            if index == items.len() {
                items.push(Item { path: item_path.clone(), list, quotes: Vec::new() });
            }
            items[index].quotes.push(ItemQuote {
                path,
                field,
                span: span.clone(),
                occurrences: quote.occurrences,
            });
        }
    }
    items
}

impl Item<'_> {
    /// The quotes that are not in a list of their own, each with the start of its row.
    fn own_quotes(&self, rows: &Rows) -> Vec<(&ItemQuote<'_>, usize)> {
        let own = self.quotes.iter().filter(|quote| !quote.field.enters_a_list());
        own.map(|quote| (quote, rows.row_around(&quote.span).start)).collect()
    }
}

/// The row that has most of an item's quotes, or among equals its rarest quote.
fn home_row(quotes: &[(&ItemQuote, usize)]) -> Option<usize> {
    let quotes_outside = |row: usize| quotes.iter().filter(|(_, other)| *other != row).count();
    let (_, row) =
        quotes.iter().min_by_key(|(quote, row)| (quotes_outside(*row), quote.occurrences))?;
    Some(*row)
}

/// Under each list and row, the first item that is wholly there, or else the first at home there.
fn row_owners<'a>(items: &'a [Item], rows: &Rows) -> HashMap<(&'a Path, usize), RowOwner<'a>> {
    let mut owners: HashMap<_, RowOwner> = HashMap::new();
    for item in items {
        let quotes = item.own_quotes(rows);
        let Some(home) = home_row(&quotes) else {
            continue;
        };
        let candidate =
            RowOwner { path: &item.path, is_whole: quotes.iter().all(|(_, row)| *row == home) };
        let owner = owners.entry((&item.list, home)).or_insert(candidate);
        if candidate.is_whole && !owner.is_whole {
            *owner = candidate;
        }
    }
    owners
}

/// The warning for an item that is spread over several rows, of which one is another item's.
/// Items that are wholly in one row may share it, as the names in one sentence do.
fn stray_quote(
    item: &Item,
    rows: &Rows,
    owners: &HashMap<(&Path, usize), RowOwner>,
) -> Option<Problem> {
    let quotes = item.own_quotes(rows);
    let home = home_row(&quotes)?;
    if quotes.iter().all(|(_, row)| *row == home) {
        return None;
    }

    for (quote, row) in &quotes {
        // A heading that several items quote is the home of each, and belongs to none.
        if let Some(owner) = owners.get(&(&item.list, *row))
            && *owner.path != item.path
            && (owner.is_whole || *row != home)
        {
            let message = format!("`{}` lies in the row of `{}`", quote.path, owner.path);
            return Some(Problem::at(item.path.clone(), &message));
        }
    }
    None
}
