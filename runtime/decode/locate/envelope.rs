//! Takes off what a model wraps around a value: a key, a list of one, a string, the form of a call.
//!
//! A key is a wrapper only if it is listed here or is the type's name. Any other may change what
//! its value means, as `except` and `warnings` do.

use crate::Repair;
use crate::decode::Decoder;
use crate::decode::TextKind;
use crate::json::{Member, Node, Tree};
use crate::outcome::excerpt;
use crate::schema::Root;
use crate::schema::names::{alike, has_key};
use crate::schema::shape::Shape;

const MAX_LAYERS: usize = 8;

/// The keys of a call: those that hold it, its tool's name, its arguments, and nothing of note.
const CALL: &[&str] = &["function", "function_call", "tool_call", "tool_calls"];
pub(super) const NAME: &[&str] = &["name", "tool", "tool_name", "function"];
pub(super) const ARGUMENTS: &[&str] = &["arguments", "args", "parameters", "params", "input"];
const CALL_LABELS: &[&str] = &["id", "call_id", "index", "type"];
/// What stands beside `properties` when the answer is written into its schema.
const KEYWORDS: &[&str] =
    &["type", "required", "additionalProperties", "$schema", "strict", "title", "description"];
/// Keys that say no more than "here it is".
const NEUTRAL: &[&str] =
    &["value", "items", "result", "results", "data", "answer", "output", "response", "list"];

pub(super) fn among(words: &[&str], key: &str) -> bool {
    words.iter().any(|word| alike(word, key))
}

impl Root {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        [self.tool, self.name].iter().any(|own| alike(own, name.trim_start_matches("functions.")))
    }

    pub(crate) fn wrong_tool(&self, name: &str) -> String {
        format!("`{}` is not the tool to call; call `{}`", excerpt(name, 64), self.tool)
    }

    /// Whether `key` is the type's name, or for a list its plural.
    fn is_wrapper_name(&self, key: &str) -> bool {
        let plural = [("s", ""), ("es", ""), ("ies", "y")].iter().any(|(many, one)| {
            key.strip_suffix(many).is_some_and(|stem| self.is_named(&format!("{stem}{one}")))
        });
        self.is_named(key) || (plural && matches!(self.shape.present(), Shape::List { .. }))
    }

    /// Whether the type, or each item if it is a list, has a key like `key`.
    fn has_key(&self, key: &str) -> bool {
        match self.shape.present() {
            Shape::List { item, .. } => has_key(item, key),
            shape => has_key(shape, key),
        }
    }
}

/// The tool and the arguments of each call, if `node` is nothing but calls such as
/// `{"name": "f", "arguments": {..}}`.
pub(super) fn calls<'a>(tree: &'a Tree, node: Node) -> Option<Vec<(&'a str, Node)>> {
    let members = match node {
        Node::Array(items) if items.len() > 0 => {
            let each: Option<Vec<_>> = tree.children(node).map(|item| calls(tree, item)).collect();
            return each.map(|each| each.concat());
        }
        Node::Object(members) => tree.members(members),
        _ => return None,
    };
    let is = |words, member: &Member| among(words, tree.text(member.key));
    let mut telling = members.iter().filter(|member| !is(CALL_LABELS, member));
    match (telling.next()?, telling.next(), telling.next()) {
        (call, None, _) if is(CALL, call) => calls(tree, call.value),
        (name, Some(arguments), None) | (arguments, Some(name), None)
            if is(NAME, name) && is(ARGUMENTS, arguments) =>
        {
            Some(vec![(tree.string(name.value)?, arguments.value)])
        }
        _ => None,
    }
}

impl Decoder<'_, '_> {
    /// The value inside its wrappers, the root's own included.
    pub(in crate::decode) fn unwrap(&mut self, mut node: Node) -> Option<Node> {
        for _ in 0..MAX_LAYERS {
            if let [only] = self.tree.members_of(node)
                && Some(self.tree.text(only.key)) == self.root.wrapper
            {
                return Some(only.value);
            }
            let Some((inner, repair)) = self.peel(node) else { break };
            self.repairs.add(repair);
            node = inner;
        }
        let Some(key) = self.root.wrapper else { return Some(node) };
        self.repairs.add(Repair::Wrapper);
        let broken = match node {
            _ if self.context.kind == TextKind::Unfinished => false,
            // {}, {"items": [], "count": 0}
            Node::Object(members) => {
                members.len() == 0
                    || (self.tree.get(node, key).is_some() && !self.root.has_key(key))
            }
            // "{\"value\": \"Oslo\"}", which may be the string itself or its wrapper encoded
            Node::String(text) => self.tree.text(text).trim_start().starts_with('{'),
            _ => false,
        };
        let why = format!("expected an object with the one key \"{key}\"");
        if broken { self.refuse(&why) } else { Some(node) }
    }

    fn peel(&mut self, node: Node) -> Option<(Node, Repair)> {
        let shape = self.root.shape;
        let inner = match node {
            Node::Object(members) => self.payload(node, self.tree.members(members))?,
            // [{"a": 1}], [{"a": 1}, {"a": 1}]
            Node::Array(items) if !shape.may_be(&|shape| matches!(shape, Shape::List { .. })) => {
                let (first @ Node::Object(_), rest) = self.tree.items(items).split_first()? else {
                    return None;
                };
                let canonical = self.tree.canonical(*first);
                rest.iter().all(|item| self.tree.canonical(*item) == canonical).then_some(*first)?
            }
            // "{\"a\": 1}"
            Node::String(_) if !shape.may_be(&|shape| matches!(shape, Shape::String(_))) => {
                return Some((self.unquote(node)?, Repair::DoubleEncoded));
            }
            _ => return None,
        };
        Some((inner, Repair::Wrapper))
    }

    /// The one member that holds the value, if all the others add nothing to it.
    fn payload(&self, node: Node, members: &[Member]) -> Option<Node> {
        let (tree, root) = (&self.tree, self.root);
        let key = |member: &Member| tree.text(member.key);
        let mut unknown =
            members.iter().filter(|member| members.len() <= 16 && !root.has_key(key(member)));
        let payload = unknown.find(|member| self.is_wrapper(member))?;
        if let Some([(name, arguments)]) = calls(tree, node).as_deref() {
            return root.is_named(name).then_some(*arguments);
        }
        let adds_nothing = |member: &Member| {
            let label = match (key(member), tree.string(member.value)) {
                ("type", Some("json_object")) => true,
                (label, _) if root.has_key(label) => false,
                (label, _) => key(payload) == "properties" && KEYWORDS.contains(&label),
            };
            let restated = tree.get(payload.value, key(member)).map(|inner| tree.canonical(inner));
            member.key == payload.key || label || restated == Some(tree.canonical(member.value))
        };
        (members.len() == 1 || members.iter().all(adds_nothing)).then_some(payload.value)
    }

    /// The protocol's words hold objects alone: `{"input": "text"}` is more likely an echo.
    fn is_wrapper(&self, member: &Member) -> bool {
        let key = self.tree.text(member.key);
        let holds_object = match member.value {
            Node::String(text) => self.tree.text(text).trim_start().starts_with('{'),
            Node::Array(_) => among(CALL, key) && calls(&self.tree, member.value).is_some(),
            value => matches!(value, Node::Object(_)),
        };
        let of_protocol = among(CALL, key) || among(ARGUMENTS, key) || key == "properties";
        (of_protocol && holds_object) || among(NEUTRAL, key) || self.root.is_wrapper_name(key)
    }
}
