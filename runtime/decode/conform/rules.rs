//! Enforces the constraints of `#[deepseek(..)]` on a value that has been conformed.
//!
//! Constraints on a container are meant for what is in it. Those on a list pass to its items, apart
//! from the length. Those on a `Cited` or on an entry of a map pass to its `value`.

use std::cmp::Ordering;

use super::map;
use super::mismatch::mismatch;
use super::scalar;
use super::verbatim::{self, CitedQuote};
use crate::decode::state::DecodeState;
use crate::json::number::Exact;
use crate::json::{Node, Segment, Tree};
use crate::outcome::Repair;
use crate::schema::format::Format;
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::Shape;

/// Logs each way in which `node`, or a value inside it, breaks `rules`.
pub(super) fn enforce(state: &mut DecodeState, rules: &Rules, shape: &'static Shape, node: Node) {
    enforce_within(state, rules, shape, node, None);
}

/// `cited_quote` is the quote of the nearest `Cited` around `node`.
fn enforce_within(
    state: &mut DecodeState,
    rules: &Rules,
    shape: &'static Shape,
    node: Node,
    cited_quote: Option<&CitedQuote>,
) {
    if !state.problems.is_recording() {
        return;
    }
    let start = state.problems.checkpoint();

    for violation in violations(&state.tree, rules, shape, node) {
        state.problems.report(&violation);
    }
    if let Node::Entries(entries) = node {
        map::check_keys_as_values(state, rules.key_checks, shape, entries);
    }

    if let Some(contents) = Contents::of(&state.tree, rules, shape, node) {
        let own_quote = rules.verbatim.and_then(|_| CitedQuote::of(&state.tree, node));
        let cited_quote = own_quote.as_ref().or(cited_quote);
        for (segment, value) in contents.values {
            state.problems.enter(segment);
            enforce_within(state, &contents.rules, contents.shape, value, cited_quote);
            state.problems.leave();
        }
    } else if let Some(new_search) = rules.verbatim {
        let format = match shape.present() {
            Shape::String(Some(syntax)) => Some(syntax.format),
            _ => rules.format,
        };
        verbatim::check(state, new_search, format, node, cited_quote);
    }

    if state.problems.has_grown_since(start) && shape.takes_null() {
        state.problems.offer_null_since(start, node);
    }
}

/// `node` with each string that `format` is meant for in its usual form. An empty one that is
/// optional becomes null.
pub(super) fn respell(
    state: &mut DecodeState,
    format: Format,
    shape: &'static Shape,
    node: Node,
) -> Node {
    if let Node::String(span) = node {
        let is_none = state.tree.text(span).trim_ascii().is_empty() && shape.takes_null();
        if is_none && state.repairs.permit(Repair::EmptyString) {
            return Node::Null;
        }
        return Node::String(scalar::in_usual_form(state, format, span));
    }

    match (node, shape.present()) {
        (Node::Array(items) | Node::Entries(items), Shape::List { item: item_shape, .. }) => {
            let mut respelled = state.tree.items(items).to_vec();
            for item in &mut respelled {
                *item = respell(state, format, item_shape, *item);
            }
            if respelled == state.tree.items(items) {
                return node;
            }
            match (node, state.tree.add_array(&respelled)) {
                (Node::Entries(_), Node::Array(entries)) => Node::Entries(entries),
                (_, list) => list,
            }
        }
        (Node::Object(members), shape) if let Some(value_shape) = shape.inheriting_value() => {
            let mut members = state.tree.members(members).to_vec();
            let tree = &state.tree;
            let Some(value) = members.iter_mut().find(|member| tree.text(member.key) == "value")
            else {
                return node;
            };
            let respelled = respell(state, format, value_shape, value.value);
            if respelled == value.value {
                return node;
            }
            value.value = respelled;
            state.tree.add_object(&members)
        }
        _ => node,
    }
}

/// Whether `node` and the values inside it keep all of `rules` but `verbatim`. Nothing is logged.
pub(super) fn are_kept(tree: &Tree, rules: &Rules, shape: &'static Shape, node: Node) -> bool {
    if !violations(tree, rules, shape, node).is_empty() {
        return false;
    }
    let Some(contents) = Contents::of(tree, rules, shape, node) else {
        return true;
    };
    contents.values.iter().all(|(_, value)| are_kept(tree, &contents.rules, contents.shape, *value))
}

/// The values inside a container that inherit its constraints.
struct Contents {
    shape: &'static Shape,
    rules: Rules,
    values: Vec<(Segment<'static>, Node)>,
}

impl Contents {
    #[inline]
    fn of(tree: &Tree, rules: &Rules, shape: &'static Shape, node: Node) -> Option<Self> {
        if let Shape::List { item, .. } = shape.present() {
            let items = tree.items(node.items()?).iter().enumerate();
            let values = items.map(|(index, item)| (Segment::Index(index), *item)).collect();
            return Some(Self { shape: item, rules: rules.for_items(), values });
        }
        let shape = shape.present().inheriting_value()?;
        let values = vec![(Segment::Key("value"), tree.get(node, "value")?)];
        Some(Self { shape, rules: *rules, values })
    }
}

/// A message for each way in which `node` itself breaks `rules`.
fn violations(tree: &Tree, rules: &Rules, shape: &'static Shape, node: Node) -> Vec<String> {
    let mut messages = Vec::new();
    if rules.limits_len()
        && let Some(message) = length_violation(tree, rules, node)
    {
        messages.push(message);
    }

    let Some(text) = tree.scalar(node) else {
        return messages;
    };
    let mut expected = |what: &str| messages.push(mismatch(what, tree, node));

    if let Some(min) = &rules.min
        && is_beyond(text, shape, min, Ordering::Less)
    {
        let relation = if min.exclusive { "above" } else { "of at least" };
        expected(&format!("a number {relation} {}", min.at.text));
    }
    if let Some(max) = &rules.max
        && is_beyond(text, shape, max, Ordering::Greater)
    {
        let relation = if max.exclusive { "below" } else { "of at most" };
        expected(&format!("a number {relation} {}", max.at.text));
    }
    if let Some(pattern) = &rules.pattern
        && !(pattern.matches)(text)
    {
        expected(&format!("a string that matches {}", pattern.source.raw));
    }
    if let Some(format) = rules.format
        && !format.accepts(text)
    {
        expected(format.words());
    }
    messages
}

fn length_violation(tree: &Tree, rules: &Rules, node: Node) -> Option<String> {
    let len = match node.items() {
        Some(items) => items.len(),
        None => tree.scalar(node)?.chars().count(),
    };
    let unit = if node.items().is_some() { "items" } else { "characters" };

    if len < rules.min_len {
        return Some(format!("expected {} or more {unit}, got {len}", rules.min_len));
    }
    if len > rules.max_len {
        return Some(format!("expected {} or fewer {unit}, got {len}", rules.max_len));
    }
    None
}

/// Whether the number `digits` lies on the `wrong_side` of `bound`, or on an exclusive bound.
fn is_beyond(digits: &str, shape: &'static Shape, bound: &Bound, wrong_side: Ordering) -> bool {
    match compare(digits, shape.present(), bound) {
        Some(Ordering::Equal) => bound.exclusive,
        Some(side) => side == wrong_side,
        None => false,
    }
}

/// How `digits` compare with a bound once they are a value of `shape`.
fn compare(digits: &str, shape: &Shape, bound: &Bound) -> Option<Ordering> {
    match shape {
        // 1e-60 is above 0, but as an `f32` it is 0.
        Shape::Float { single: true } if bound.exclusive => {
            digits.parse::<f32>().ok()?.partial_cmp(&(bound.at.float as f32))
        }
        Shape::Float { .. } => digits.parse::<f64>().ok()?.partial_cmp(&bound.at.float),
        _ => compare_exactly(digits, bound),
    }
}

fn compare_exactly(digits: &str, bound: &Bound) -> Option<Ordering> {
    if let Some(whole_bound) = bound.at.whole
        && let Ok(whole) = digits.parse::<i128>()
    {
        return Some(whole.cmp(&whole_bound));
    }
    Some(Exact::of(digits)?.cmp(&Exact::of(bound.at.text)?))
}
