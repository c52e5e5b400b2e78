//! Makes out the answer in a reply that was rejected for its form, such as for a syntax error.
//!
//! The result is never given to the caller. It only says what the next reply has to keep.

use super::marking::{Reservations, mark_with};
use super::value::Marked;
use crate::decode::conform::Conformer;
use crate::decode::decoded::Decoded;
use crate::decode::locate::{ScanError, locate};
use crate::decode::options::DecodeOptions;
use crate::decode::state::DecodeState;
use crate::decode::syntax::{self, TreeText};
use crate::decode::table::Table;
use crate::decode::wrappers::unwrap;
use crate::json::{Node, Tree};
use crate::lean::Set;
use crate::outcome::{Path, Segment};
use crate::schema::Root;
use crate::schema::shape::Shape;

/// What can be made out in the reply of `decoded`, which has no answer and was decoded with `options`.
pub fn salvage(decoded: &Decoded, root: &Root, options: &DecodeOptions) -> Option<Marked> {
    let texts: Vec<&str> = decoded.unread_texts.iter().map(String::as_str).collect();
    let mut state = DecodeState::new(root, &texts, options);

    let mut found = Found::default();
    for text in &texts {
        found.add_values_in(text, root, &mut state.tree);
    }
    let start = state.problems.checkpoint();
    let mut values = Vec::new();
    for value in found.values {
        let value = unwrapped(&mut state, value);
        match Table::of(&state, value) {
            Some(table) => values.push(table.salvage(&mut state.tree, &mut found.open)),
            None => values.push(value),
        }
    }
    state.problems.forget_since(start);

    let values = without_repeats(&state.tree, values);
    let root_path = Path::new(root.wrapper.map(Segment::Key));
    let mut reservations = Reservations::default();
    let answer = match values[..] {
        [] => return None,
        [only] => {
            reservations.unfinished = innermost_open(&state.tree, only, &found.open, root_path);
            only
        }
        // They may be drafts of one answer, or pieces of one list.
        [first, ..] => {
            reservations.objection = Some(Path::default());
            let is_list = matches!(root.shape.present(), Shape::List { .. });
            if is_list { joined(&mut state.tree, &values) } else { first }
        }
    };

    if let Some(wrapper) = root.wrapper {
        state.problems.enter(Segment::Key(wrapper));
    }
    let value = Conformer::new(&mut state).conform_answer(root.shape, answer).ok();
    mark_with(&Decoded::of(state, value, &texts), root, &reservations)
}

#[derive(Default)]
struct Found {
    values: Vec<Node>,
    /// The lists and objects that were still open at a syntax error.
    open: Vec<Node>,
}

impl Found {
    fn add_values_in(&mut self, text: &str, root: &Root, tree: &mut Tree) {
        let error = match locate(text, root, tree) {
            Ok(located) => {
                self.values.extend(located.candidates.iter().map(|candidate| candidate.node));
                return;
            }
            Err(error) => error,
        };
        // `[1]` may be a footnote, and an answer that the model went on to think about is a draft.
        if matches!(error.cause, ScanError::BracketsInProse | ScanError::ReasoningAfterAnswer) {
            return;
        }

        self.values.extend(error.values_before);
        if let ScanError::Syntax(_) = error.cause {
            let open =
                syntax::parse_until_error(TreeText::new(text, tree), error.piece_start, tree);
            self.values.extend(open.last());
            self.open.extend(open);
        }
    }
}

/// The value inside its wrappers, even if other keys stand beside it, as in
/// `{"items": [..], "count": 60}`.
fn unwrapped(state: &mut DecodeState, value: Node) -> Node {
    let root = state.root;
    let beside_other_keys = root.wrapper.and_then(|wrapper| state.tree.get(value, wrapper));
    unwrap(state, root, value).ok().or(beside_other_keys).unwrap_or(value)
}

fn without_repeats(tree: &Tree, mut values: Vec<Node>) -> Vec<Node> {
    let mut seen = Set::default();
    values.retain(|value| seen.insert(tree.canonical(*value)));
    values
}

/// One list of the items of `values`. A value that is no list is one item.
fn joined(tree: &mut Tree, values: &[Node]) -> Node {
    let mut items = Vec::new();
    for value in values {
        match value.items() {
            Some(own_items) => items.extend(tree.items(own_items)),
            None => items.push(*value),
        }
    }
    let items = without_repeats(tree, items);
    tree.add_array(&items)
}

/// The path of the innermost of `open` within `node`, which is at `path`. Each open value is the
/// last part of the one around it.
fn innermost_open(tree: &Tree, node: Node, open: &[Node], path: Path) -> Option<Path> {
    if !open.contains(&node) {
        return None;
    }
    let Some((index, last)) = tree.children(node).enumerate().last() else {
        return Some(path);
    };
    let segment = match tree.members_of(node).last() {
        Some(member) => Segment::Key(tree.text(member.key)),
        None => Segment::Index(index),
    };
    innermost_open(tree, last, open, path.child(segment)).or(Some(path))
}
