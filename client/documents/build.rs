//! Builds the caller's type from an item that merging has changed.

use deepseek_typed_runtime::{DecodeOptions, Root, Schema, Source, Tree, decode};
use serde::de::DeserializeOwned;

use super::found::{LIST_KEY, item_path};
use super::places::Placed;
use super::value::ItemValue;
use deepseek_typed_runtime::Problem;

/// Builds an item from the halves that two chunks gave, if it passes the checks of its type. Only
/// the parts that were invalid already may have problems.
pub(super) fn build_item<I: Schema + DeserializeOwned>(value: &ItemValue) -> Option<I> {
    let mut alone = value.clone();
    alone.move_invalid_parts(&item_path(0));
    let mut tree = Tree::default();
    let node = alone.add_to(&mut tree);

    // Decoding applies the type's constraints and validators, but its quotes have no spans.
    let reply = format!(r#"{{"{LIST_KEY}": [{}]}}"#, tree.json(node));
    let no_input = Source::default();
    let options = DecodeOptions { keep_good_parts: true, ..DecodeOptions::new(&no_input) };
    let verdict = decode(&const { Root::of::<Vec<I>>() }, &[reply.as_str()], &options).verdict;

    let known = alone.invalid_parts();
    let is_known =
        |problem: &Problem| known.iter().any(|part| problem.location.is_within(&part.path));
    if verdict.value.is_none() || !verdict.problems.iter().all(is_known) {
        return None;
    }
    deserialize(value)
}

/// Gives the problems of every invalid part the paths of the merged list.
pub(super) fn renumber_problems<I: DeserializeOwned>(merged: &mut [Placed<I>]) {
    for (index, placed) in merged.iter_mut().enumerate() {
        if !placed.item.value.has_invalid_part() {
            continue;
        }
        placed.item.value.move_invalid_parts(&item_path(index));
        if let Some(typed) = deserialize(&placed.item.value) {
            placed.item.typed = typed;
        }
    }
}

fn deserialize<I: DeserializeOwned>(value: &ItemValue) -> Option<I> {
    let mut tree = Tree::default();
    let node = value.add_to(&mut tree);
    I::deserialize(tree.at(node)).ok()
}
