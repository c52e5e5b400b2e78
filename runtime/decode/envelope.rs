//! Takes off what a model wraps around a value: a key, a list of one, a string, the form of a call.

use super::Decoder;
use super::names::{alike, has_key};
use crate::Repair;
use crate::attempt::excerpt;
use crate::schema::Root;
use crate::schema::shape::Shape;
use crate::tree::{Member, Node, Tree};

const MAX_LAYERS: usize = 8;

/// Keys under which a call or a schema holds its data.
const PROTOCOL: &[&str] = &[
    "arguments",
    "args",
    "parameters",
    "params",
    "input",
    "properties",
    "function",
    "function_call",
    "tool_call",
    "tool_calls",
];
/// Keys that say no more than "here it is".
const NEUTRAL: &[&str] =
    &["value", "items", "result", "results", "data", "answer", "output", "response", "list"];
/// Words in a key that say its value is not the answer.
const DISOWNING: &[&str] =
    &["error", "example", "draft", "schema", "reason", "thought", "invalid", "previous"];
const NAME_KEYS: &[&str] = &["name", "tool", "tool_name", "function"];

fn among(words: &[&str], key: &str) -> bool {
    words.iter().any(|word| alike(word, key))
}

impl Root {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        let name = name.strip_prefix("functions.").unwrap_or(name);
        alike(name, self.tool) || alike(name, self.name)
    }

    /// Whether the type, or each item if it is a list, has a key like `key`.
    pub(super) fn has_key(&self, key: &str) -> bool {
        match self.shape.present() {
            Shape::List { item, .. } => has_key(item, key),
            shape => has_key(shape, key),
        }
    }
}

/// The tool and the arguments of a value such as `{"name": "f", "arguments": {..}}`.
#[cfg(feature = "client")]
pub(super) fn as_call<'a>(tree: &'a Tree, node: Node) -> Option<(&'a str, Node)> {
    let node =
        tree.get(node, "function").filter(|inner| matches!(inner, Node::Object(_))).unwrap_or(node);
    let name = NAME_KEYS.iter().find_map(|key| tree.string(tree.get(node, key)?))?;
    Some((name, PROTOCOL[..5].iter().find_map(|key| tree.get(node, key))?))
}

/// Whether a value is the schema of an answer, which models sometimes recite before one.
pub(super) fn is_schema(tree: &Tree, node: Node) -> bool {
    let Some(Node::Object(properties)) = tree.get(node, "properties") else { return false };
    let describes = |member: &Member| {
        ["type", "anyOf", "$ref"].iter().any(|key| tree.get(member.value, key).is_some())
    };
    tree.members(properties).iter().all(describes)
}

fn accepts(shape: &'static Shape, test: fn(&Shape) -> bool) -> bool {
    match shape.present() {
        Shape::Union { variants, .. } => {
            variants.iter().any(|variant| accepts(variant.shape, test))
        }
        shape => test(shape),
    }
}

impl Decoder<'_> {
    pub(super) fn wants_list(&self) -> bool {
        accepts(self.root.shape, |shape| matches!(shape, Shape::List { .. }))
    }

    /// The value inside its wrappers, the root's own included.
    pub(super) fn unwrap(&mut self, mut node: Node) -> Node {
        for _ in 0..MAX_LAYERS {
            if let (Some(key), Node::Object(members)) = (self.root.wrapper, node)
                && members.len() == 1
                && let Some(inner) = self.tree.get(node, key)
            {
                return inner;
            }
            let Some((inner, repair)) = self.peel(node) else { break };
            self.repairs.add(repair);
            node = inner;
        }
        if self.root.wrapper.is_some() {
            self.repairs.add(Repair::Wrapper);
        }
        node
    }

    /// Refuses an object that `unwrap` left alone, and that is a faulty wrapper and no bare value.
    pub(super) fn refuse_broken_wrapper(&mut self, node: Node, unwrapped: Node) -> Option<()> {
        if let (Some(key), Node::Object(members), true) =
            (self.root.wrapper, node, node == unwrapped)
            && (members.len() == 0
                || (self.tree.get(node, key).is_some() && !self.root.has_key(key)))
        {
            self.problem(&format!("expected an object with the one key \"{key}\""));
            return None;
        }
        Some(())
    }

    fn peel(&mut self, node: Node) -> Option<(Node, Repair)> {
        match node {
            Node::Object(members) => {
                Some((self.payload(self.tree.members(members))?, Repair::Wrapper))
            }
            Node::Array(items) if !self.wants_list() => {
                let (first, rest) = self.tree.items(items).split_first()?;
                let canonical = self.tree.canonical(*first);
                let all_equal = rest.iter().all(|item| self.tree.canonical(*item) == canonical);
                all_equal.then_some((*first, Repair::Wrapper))
            }
            Node::String(_) => Some((self.unquote(node)?, Repair::DoubleEncoded)),
            _ => None,
        }
    }

    /// The one member that holds the value, if all the others add nothing to it.
    fn payload(&self, members: &[Member]) -> Option<Node> {
        let key = |member: &Member| self.tree.text(member.key);
        if members.len() > 16 || (self.root.wrapper.is_none() && self.starts_in_order(members)) {
            return None;
        }
        let is_call = members
            .iter()
            .any(|member| among(PROTOCOL, key(member)) && !self.root.has_key(key(member)));
        let mut foreign = members
            .iter()
            .filter(|member| !self.root.has_key(key(member)) && !self.is_label(member, is_call));
        let payload = foreign.next().filter(|_| foreign.next().is_none())?;
        let restates = |member: &Member| {
            let inner = self.tree.get(payload.value, key(member));
            inner.is_some_and(|inner| {
                self.tree.canonical(inner) == self.tree.canonical(member.value)
            })
        };
        let adds_nothing = |member: &Member| {
            member.key == payload.key || self.is_label(member, is_call) || restates(member)
        };
        (members.iter().all(adds_nothing) && self.may_hold(key(payload), payload.value))
            .then_some(payload.value)
    }

    /// Spares a clean reply the search: it has the type's own keys, in order.
    fn starts_in_order(&self, members: &[Member]) -> bool {
        let Shape::Object(fields) = self.root.shape.present() else { return false };
        members.len() <= fields.len()
            && members
                .iter()
                .zip(*fields)
                .all(|(member, field)| self.tree.text(member.key) == field.key.raw)
    }

    /// Whether a member only names the tool or restates the schema.
    fn is_label(&self, member: &Member, is_call: bool) -> bool {
        match (self.tree.text(member.key), self.tree.string(member.value)) {
            ("type", Some("json_object")) => true,
            _ if !is_call => false,
            (key, Some(name)) if NAME_KEYS.contains(&key) => self.root.is_named(name),
            ("type", Some(kind)) => {
                matches!(kind, "object" | "function" | "function_call" | "tool_call" | "tool_use")
            }
            (key @ ("id" | "index" | "call_id" | "title" | "description"), _) => {
                !self.root.has_key(key)
            }
            (key, _) => {
                matches!(key, "required" | "additionalProperties" | "$schema" | "strict")
                    && !self.root.has_key(key)
            }
        }
    }

    /// Any key may hold a value whose own form shows it to be the answer. A scalar or an empty
    /// value shows nothing, so there the key must say it.
    fn may_hold(&self, key: &str, value: Node) -> bool {
        let plural = key.strip_suffix('s').is_some_and(|one| self.root.is_named(one));
        let shows = match value {
            Node::Object(span) | Node::Array(span) => span.len() > 0,
            _ => self.tree.string(value).is_some_and(|text| text.trim_start().starts_with('{')),
        };
        let lower = key.to_lowercase();
        among(PROTOCOL, key)
            || among(NEUTRAL, key)
            || self.root.is_named(key)
            || plural
            || (shows && !DISOWNING.iter().any(|word| lower.contains(word)))
    }

    pub(crate) fn wrong_tool(&mut self, name: &str) {
        let message =
            format!("`{}` is not the tool to call; call `{}`", excerpt(name, 64), self.root.tool);
        self.problem(&message);
    }
}
