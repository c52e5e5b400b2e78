//! Finds the items that repeat an earlier one, or that have a value from another item's row.

use deepseek_typed_runtime::lean::sort_by_key;
use deepseek_typed_runtime::{Path, Problem, Search};

use super::figures::stray_figures;
use super::located::{Located, Owners, field, locate, row_owners};
use super::outline::{Identity, Item, ListId, Outline};
use crate::rows::Rows;

pub(super) fn warnings(outline: &Outline, rows: &Rows, search: &dyn Search) -> Vec<Problem> {
    let located = locate(outline, rows, search);
    let owners = row_owners(&located);
    let originals = originals(outline, &located);
    let mut stray_figures = stray_figures(outline, &located, &owners, rows, search);

    let mut warnings = Vec::new();
    let mut end_of_repeat = 0;
    for (index, located) in located.iter().enumerate() {
        let item = located.item;
        // What is inside a repeated item needs no warning of its own.
        if item.leaves.start < end_of_repeat {
            continue;
        }
        if let Some(original) = originals[index] {
            let message = format!("repeats every span of `{}`", original.path);
            warnings.push(Problem::at(item.path.clone(), &message));
            end_of_repeat = item.leaves.end;
            continue;
        }
        warnings.extend(stray_quote(located, &owners).or(stray_figures[index].take()));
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

/// The warning for an item that is spread over several rows, of which one is another item's.
/// Items that are wholly in one row may share it, as the names in one sentence do.
fn stray_quote(located: &Located, owners: &Owners) -> Option<Problem> {
    if located.is_whole() {
        return None;
    }
    for (quote, row) in &located.quotes {
        let Some(owner) = owners.get(&(located.list, *row)) else {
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
