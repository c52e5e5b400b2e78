//! Takes off what a model wraps around its answer: a key, a list of one, a string, or a tool call.
//!
//! A parsed value goes in, and the value to conform comes out. A key is a wrapper only if it is
//! listed here or is the type's name. Any other key may change what its value means, as in
//! `{"except": [..]}`.

use super::format_echo;
use super::locate::json_call::{self, ARGUMENTS_KEYS, CALL_KEYS, is_among};
use super::options::TextKind;
use super::problem_log::Rejected;
use super::state::DecodeState;
use super::table::Table;
use crate::json::{Member, Node, Tree};
use crate::outcome::Repair;
use crate::schema::Root;
use crate::schema::shape::Shape;

/// The most wrappers that are taken off. Real replies have up to three.
const MAX_LAYERS: usize = 8;

/// An object with more members than this is no wrapper. The limit keeps comparing them cheap.
const MAX_WRAPPER_MEMBERS: usize = 16;

/// Keys that say no more than "here it is".
const NEUTRAL_KEYS: &[&str] =
    &["value", "items", "result", "results", "data", "answer", "output", "response", "list"];

/// What stands beside `properties` when the model writes its answer into the JSON Schema.
const SCHEMA_KEYWORDS: &[&str] =
    &["type", "required", "additionalProperties", "$schema", "strict", "title", "description"];

/// The value inside all wrappers, including the one that the schema itself asks for.
pub(super) fn unwrap(
    state: &mut DecodeState,
    root: &Root,
    mut node: Node,
) -> Result<Node, Rejected> {
    for _ in 0..MAX_LAYERS {
        // A table stands in place of the wrapper that the schema asks for.
        if Table::of(state, node).is_some() {
            return Ok(node);
        }
        if let [only] = state.tree.members_of(node)
            && root.wrapper == Some(state.tree.text(only.key))
        {
            return Ok(only.value);
        }
        match remove_layer(state, root, node) {
            Some(inner) => node = inner,
            None => break,
        }
    }

    let Some(wrapper) = root.wrapper else {
        return Ok(node);
    };
    // The schema asked for a wrapper, and the model left it out.
    state.repairs.record(Repair::Wrapper);
    if state.options.kind != TextKind::Unfinished
        && may_be_damaged_wrapper(&state.tree, root, wrapper, node)
    {
        let message = format!("expected an object with the one key \"{wrapper}\"");
        return Err(state.problems.reject(&message));
    }
    Ok(node)
}

/// Whether `node` may be a failed try at `{wrapper: value}`, and not the bare value.
fn may_be_damaged_wrapper(tree: &Tree, root: &Root, wrapper: &str, node: Node) -> bool {
    match node {
        // {}
        Node::Object(_) if tree.members_of(node).is_empty() => true,
        // Any object would pass for a map, even {"error": "no text"}.
        Node::Object(_) if is_map(root.shape) => true,
        // {"items": [], "count": 0}
        Node::Object(_) => tree.get(node, wrapper).is_some() && !root.has_own_key(wrapper),
        // "{\"value\": \"Oslo\"}" may be the string itself, or its wrapper encoded as a string.
        Node::String(text) => tree.text(text).trim_start().starts_with('{'),
        _ => false,
    }
}

/// Whether `shape` is a map, which the schema shows as a list of entries.
pub(super) fn is_map(shape: &'static Shape) -> bool {
    matches!(shape.present(), Shape::List { item, .. } if item.is_entry())
}

/// Takes off one wrapper that the schema did not ask for, and records the repair.
fn remove_layer(state: &mut DecodeState, root: &Root, node: Node) -> Option<Node> {
    let may_be_list = || root.shape.may_be(&|shape| matches!(shape, Shape::List { .. }));
    let may_be_string = || root.shape.may_be(&|shape| matches!(shape, Shape::String(_)));

    let inner = match node {
        // {"result": {"a": 1}}
        Node::Object(_) => wrapped_value(&state.tree, root, node)?,
        // [{"a": 1}]
        Node::Array(items) if !may_be_list() => only_object(&state.tree, state.tree.items(items))?,
        // "{\"a\": 1}"
        Node::String(_) if !may_be_string() => return state.parse_embedded_json(node),
        _ => return None,
    };
    state.repairs.record(Repair::Wrapper);
    Some(inner)
}

/// The object that `items` consist of, once or several times over.
fn only_object(tree: &Tree, items: &[Node]) -> Option<Node> {
    let [first @ Node::Object(_), others @ ..] = items else {
        return None;
    };
    let canonical = tree.canonical(*first);
    let all_equal = others.iter().all(|other| tree.canonical(*other) == canonical);
    all_equal.then_some(*first)
}

/// The value of the member of `object` that is a wrapper, if the other members add nothing to it.
fn wrapped_value(tree: &Tree, root: &Root, object: Node) -> Option<Node> {
    let members = tree.members_of(object);
    if members.len() > MAX_WRAPPER_MEMBERS {
        return None;
    }
    let wrapper = members.iter().find(|member| is_wrapper(tree, root, member))?;

    // {"name": "save_order", "arguments": {"a": 1}}
    if let Some([call]) = json_call::calls_in(tree, object).as_deref() {
        return root.is_named(call.tool).then_some(call.arguments);
    }

    let mut others = members.iter().filter(|member| member.key != wrapper.key);
    others.all(|other| adds_nothing(tree, root, other, wrapper)).then_some(wrapper.value)
}

fn is_wrapper(tree: &Tree, root: &Root, member: &Member) -> bool {
    let key = tree.text(member.key);
    if root.has_own_key(key) {
        return false;
    }
    is_among(NEUTRAL_KEYS, key) || is_type_name(root, key) || is_protocol_wrapper(tree, member)
}

/// The API's own words count as wrappers only around objects. `{"input": "We met."}` is more
/// likely an echo of the request.
fn is_protocol_wrapper(tree: &Tree, member: &Member) -> bool {
    let key = tree.text(member.key);
    let holds_calls = is_among(CALL_KEYS, key);
    if !holds_calls && !is_among(ARGUMENTS_KEYS, key) && key != "properties" {
        return false;
    }
    match member.value {
        Node::Object(_) => true,
        Node::String(text) => tree.text(text).trim_start().starts_with('{'),
        Node::Array(_) => holds_calls && json_call::calls_in(tree, member.value).is_some(),
        _ => false,
    }
}

/// Whether `other`, which stands beside `wrapper`, can be dropped without losing data.
fn adds_nothing(tree: &Tree, root: &Root, other: &Member, wrapper: &Member) -> bool {
    let key = tree.text(other.key);

    // {"result": {"type": "json_object", "data": {..}}}
    if format_echo::is_member(tree, other) {
        return true;
    }
    // {"type": "object", "properties": {..}}
    let is_schema = tree.text(wrapper.key) == "properties";
    if is_schema && SCHEMA_KEYWORDS.contains(&key) && !root.has_own_key(key) {
        return true;
    }
    // {"arguments": {"quantity": 12}, "quantity": 12}
    let restated = tree.get(wrapper.value, key);
    restated.is_some_and(|inner| tree.canonical(inner) == tree.canonical(other.value))
}

/// Whether `key` is the type's name or, for a list, the plural of its item's name.
fn is_type_name(root: &Root, key: &str) -> bool {
    if root.is_named(key) {
        return true;
    }
    let is_plural = |plural_ending: &str, singular_ending: &str| {
        let stem = key.strip_suffix(plural_ending);
        stem.is_some_and(|stem| root.is_named(&format!("{stem}{singular_ending}")))
    };
    let is_list = matches!(root.shape.present(), Shape::List { .. });
    is_list && (is_plural("s", "") || is_plural("es", "") || is_plural("ies", "y"))
}
