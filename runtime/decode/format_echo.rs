//! Recognises the copy of the request's `response_format` that deepseek-flash puts into its replies.
//!
//! In JSON mode, the server tells that model to adhere to the "schema" `{"type": "json_object"}`,
//! and it sometimes does. The echo comes in these forms:
//!
//! ```text
//! {"type": "json_object"}                              alone, or beside the answer
//! {"type": "json_object", "content": {"count": 4}}     as a wrapper
//! {"type": "json_object", "count": 4}                  as one more key
//! ```
//!
//! A type may have a key `type` of its own. The value `json_object` is data there only if the input
//! has that word, or if the type has a variant of that name.

use crate::json::{Member, Node, Tree};
use crate::schema::Root;
use crate::schema::names;
use crate::schema::shape::Shape;

/// The key of the response format.
pub const KEY: &str = "type";
/// The response format of JSON Output.
pub const VALUE: &str = "json_object";
/// The key under which an echo that is a wrapper holds the answer.
pub const CONTENT_KEY: &str = "content";

/// Whether `member` is `"type": "json_object"`.
#[inline]
pub(super) fn is_member(tree: &Tree, member: &Member) -> bool {
    member.key.len() == KEY.len()
        && tree.text(member.key) == KEY
        && tree.string(member.value) == Some(VALUE)
}

/// Whether `node` is the echo and nothing else.
pub(super) fn is_alone(tree: &Tree, node: Node) -> bool {
    matches!(tree.members_of(node), [only] if is_member(tree, only))
}

/// Whether the type of `root` has a variant that is called `json_object`.
pub(super) fn is_a_variant(root: &Root) -> bool {
    let mut found = false;
    root.shape.visit(&mut |shape| {
        if let Shape::Choice { names, .. } = shape {
            found |= names.iter().any(|name| name.answers_to(VALUE));
        }
    });
    found
}

/// What is left of a value once the echo is taken out.
pub(super) enum Remainder {
    /// There was no echo, or what looks like one may be the value of the type's own key.
    All,
    Part(Node),
    Nothing,
}

/// Takes the echo out of a value that stands at the top of a reply.
#[inline]
pub(super) fn remove(tree: &mut Tree, root: &Root, node: Node) -> Remainder {
    match node {
        Node::Array(_) => remove_items(tree, root, node),
        _ if tree.members_of(node).iter().any(|member| is_member(tree, member)) => {
            remove_key(tree, root, node)
        }
        _ => Remainder::All,
    }
}

/// `[{"type": "json_object"}, {"count": 4}]`
fn remove_items(tree: &mut Tree, root: &Root, list: Node) -> Remainder {
    if !tree.children(list).any(|item| is_alone(tree, item)) {
        return Remainder::All;
    }
    let is_list = matches!(root.shape.present(), Shape::List { .. });
    if is_list && root.has_own_key(KEY) {
        return Remainder::All;
    }
    let items: Vec<Node> = tree.children(list).filter(|item| !is_alone(tree, *item)).collect();
    if items.is_empty() { Remainder::Nothing } else { Remainder::Part(tree.add_array(&items)) }
}

#[cold]
fn remove_key(tree: &mut Tree, root: &Root, object: Node) -> Remainder {
    let others = other_members(tree, object);
    match others[..] {
        [] => Remainder::Nothing,
        [only] if holds_answer(tree, root, &only) => {
            if is_empty(tree, only.value) {
                Remainder::Nothing
            } else {
                Remainder::Part(only.value)
            }
        }
        _ if may_be_own_key(tree, root, &others) => Remainder::All,
        _ => Remainder::Part(tree.add_object(&others)),
    }
}

/// The members of `object` without the echo.
pub(super) fn other_members(tree: &Tree, object: Node) -> Vec<Member> {
    tree.members_of(object).iter().filter(|member| !is_member(tree, member)).copied().collect()
}

/// Whether `member` is the `content` of a wrapper, and not a field of that name.
fn holds_answer(tree: &Tree, root: &Root, member: &Member) -> bool {
    if tree.text(member.key) != CONTENT_KEY {
        return false;
    }
    if !root.has_own_key(CONTENT_KEY) {
        return true;
    }
    let mut fields = root.shape.present().parts().iter();
    let is_plain_text = fields.any(|field| {
        field.answers_to(CONTENT_KEY) && matches!(field.shape.present(), Shape::String(None))
    });
    is_plain_text && matches!(member.value, Node::Object(_))
}

/// Whether a wrapper's content says nothing, so that to take it for "none" would be a guess.
fn is_empty(tree: &Tree, content: Node) -> bool {
    match content {
        Node::Null => true,
        Node::String(text) => tree.text(text).trim().is_empty(),
        Node::Object(members) => members.len() == 0 || is_alone(tree, content),
        _ => false,
    }
}

/// Whether the `others` are fields of a type that has a `type` too, which they do not give.
fn may_be_own_key(tree: &Tree, root: &Root, others: &[Member]) -> bool {
    let mut keys = others.iter().map(|member| tree.text(member.key));
    root.has_own_key(KEY)
        && !keys.clone().any(|key| names::alike(key, KEY))
        && keys.all(|key| root.wrapper != Some(key) && root.has_own_key(key))
}
