//! Holds a tree to a shape. A value is coerced only by its target type and without loss, and
//! every problem is collected with its path.

mod object;
mod rules;
mod scalar;
mod union;

pub(super) use scalar::spelled_bool;

use std::collections::HashSet;

use super::syntax::{self, Fault};
use super::{Decoder, MAX_PROBLEMS, names};
use crate::Repair;
use crate::attempt::excerpt;
use crate::schema::shape::{Hook, Objection, Shape, Tagging};
use crate::tree::{Node, Segment};

impl Decoder<'_> {
    /// The node as serde should see it. It means nothing if a problem was added.
    pub(super) fn conform(&mut self, shape: &'static Shape, node: Node) -> Node {
        let before = self.problems.len();
        if before >= MAX_PROBLEMS {
            return node;
        }
        let conformed = match shape {
            Shape::Null => Some(node)
                .filter(|node| *node == Node::Null || self.is_null_word(shape, *node))
                .map(|_| Node::Null),
            Shape::Bool => self.boolean(node),
            Shape::Integer(integer) => self.integer(integer, node),
            Shape::Float { single } => self.float(*single, node),
            Shape::String(syntax) => self.string(*syntax, node),
            Shape::Choice { names, other } => self.choice(names, *other, node),
            Shape::List { item, size, unique } => self.list(item, *size, *unique, node),
            Shape::Option(inner) if node == Node::Null || self.is_null_word(inner, node) => {
                Some(Node::Null)
            }
            Shape::Option(inner) => return self.conform(inner, node),
            Shape::Object(fields) => self.object(fields, node),
            Shape::Union { tagging, variants } => self.union(*tagging, variants, node),
            Shape::Recur { resolve, .. } => return self.conform(resolve(), node),
            Shape::Ruled { rules, inner } => {
                let node = self.conform(inner, node);
                if self.problems.len() == before || matches!(node, Node::Array(_)) {
                    self.obey(rules, inner, node);
                }
                return node;
            }
            Shape::Named(link) => {
                let node = self.conform(link.def().shape, node);
                if let Some(hook) = link.def().hook.filter(|_| self.problems.len() == before) {
                    self.run_hook(hook, shape, node);
                }
                return node;
            }
        };
        conformed.unwrap_or_else(|| {
            if self.problems.len() == before {
                self.mismatch(&expectation(shape), node);
            }
            node
        })
    }

    /// Records a repair, or says that repairs are off.
    fn mend(&mut self, repair: Repair) -> Option<()> {
        self.mending.then(|| self.repairs.add(repair))
    }

    fn mismatch(&mut self, expected: &str, node: Node) {
        let got = match node {
            Node::Array(_) => "a list".to_owned(),
            Node::Object(_) => "an object".to_owned(),
            Node::String(text) => format!("\"{}\"", excerpt(self.tree.text(text), 40)),
            Node::Number(digits) => excerpt(self.tree.text(digits), 48),
            _ => self.tree.json(node),
        };
        self.problem(&format!("expected {expected}, got {got}"));
    }

    fn under<T>(&mut self, segment: Segment<'static>, step: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let outcome = step(self);
        self.path.pop();
        outcome
    }

    fn run_hook(&mut self, hook: Hook, shape: &'static Shape, node: Node) {
        if self.affordable(shape, node) {
            match hook(self.tree.at(node)) {
                Ok(()) => {}
                Err(Objection::Unreadable(refusal)) => self.refused(&refusal),
                Err(Objection::Invalid(why)) => self.problem(&why),
            }
        }
    }

    /// Whether `node` is the string "null" where that could not be a value of `shape`.
    fn is_null_word(&mut self, shape: &'static Shape, node: Node) -> bool {
        let is_word = self.tree.string(node) == Some("null")
            && match shape.present() {
                Shape::String(None) | Shape::Union { .. } => false,
                Shape::Choice { names, .. } => names::find(names.iter(), "null").is_none(),
                _ => true,
            };
        is_word && self.mend(Repair::Stringified).is_some()
    }

    /// The object, list or string that a string holds as JSON.
    pub(super) fn unquote(&mut self, node: Node) -> Option<Node> {
        let text = self.tree.string(node)?.trim();
        if !self.mending
            || !(text.starts_with(['{', '[']) || text.starts_with("\"{") || text.starts_with("\"["))
        {
            return None;
        }
        self.unquote_budget = self.unquote_budget.checked_sub(text.len())?;
        let text = text.to_owned();
        match syntax::whole(&text, &mut self.tree, self.path.len()) {
            Ok((inner, repairs)) => {
                self.repairs.join(repairs);
                self.repairs.add(Repair::DoubleEncoded);
                if matches!(inner, Node::String(_)) { self.unquote(inner) } else { Some(inner) }
            }
            Err(Fault::Deep) => self.too_deep(),
            Err(_) => None,
        }
    }

    fn list(
        &mut self,
        item: &'static Shape,
        size: Option<usize>,
        unique: bool,
        node: Node,
    ) -> Option<Node> {
        let node = self.unquote(node).unwrap_or(node);
        let node = if matches!(node, Node::Array(_)) { node } else { self.lone_item(item, node)? };
        let Node::Array(span) = node else { return None };
        let before = self.problems.len();
        let mut changed: Option<Vec<Node>> = None;
        for index in 0..span.len() {
            let old = self.tree.items(span)[index];
            let new = self.under(Segment::Index(index), |this| this.conform(item, old));
            if new != old {
                changed.get_or_insert_with(|| self.tree.items(span).to_vec())[index] = new;
            }
        }
        if let Some(size) = size.filter(|size| *size != span.len()) {
            self.problem(&format!("expected exactly {size} items, got {}", span.len()));
        }
        if unique && self.problems.len() == before {
            let mut items = changed.take().unwrap_or_else(|| self.tree.items(span).to_vec());
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(self.tree.canonical(*item)));
            if items.len() < span.len() && self.mend(Repair::Repeated).is_none() {
                self.problem("expected no duplicates");
            }
            changed = Some(items);
        }
        Some(changed.map_or(node, |items| self.tree.add_array(&items)))
    }

    /// A list of `node`, where that is plainly one item: not several joined, and not a word for none.
    fn lone_item(&mut self, item: &'static Shape, node: Node) -> Option<Node> {
        let is_one = match (item.present(), node) {
            (
                Shape::Object(_)
                | Shape::Union { tagging: Tagging::Key(_) | Tagging::External, .. },
                Node::Object(members),
            ) => self
                .tree
                .members(members)
                .iter()
                .any(|member| names::has_key(item, self.tree.text(member.key))),
            (Shape::String(_) | Shape::Choice { .. }, Node::String(text)) => {
                let text = self.tree.text(text);
                let one_word = text.chars().all(|letter| {
                    letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.' | '@')
                });
                let nothing = ["null", "none", "nil", "na", "empty", "unknown", "无"]
                    .iter()
                    .any(|word| names::alike(word, text));
                one_word && text.contains(char::is_alphanumeric) && !nothing
            }
            _ => false,
        };
        is_one.then_some(())?;
        self.mend(Repair::LoneItem)?;
        Some(self.tree.add_array(&[node]))
    }
}

/// What a value of `shape` is, for a message.
fn expectation(shape: &'static Shape) -> String {
    match shape.present() {
        Shape::Bool => "true or false".to_owned(),
        Shape::Integer(_) => "a whole number".to_owned(),
        Shape::Float { .. } => "a number".to_owned(),
        Shape::String(None) => "a string".to_owned(),
        Shape::String(Some(syntax)) => syntax.format.words_and_example().0.to_owned(),
        Shape::Choice { names, .. } => format!("one of {}", names::listed(names.iter())),
        Shape::List { .. } => "a list".to_owned(),
        Shape::Object(fields) => {
            match names::listed(fields.iter().filter(|field| !field.flattened)) {
                keys if keys.is_empty() => "an object".to_owned(),
                keys => format!("an object with {keys}"),
            }
        }
        Shape::Union { variants, .. } => {
            let mut all: Vec<_> =
                variants.iter().take(12).map(|variant| expectation(variant.shape)).collect();
            all.dedup();
            all.join(" or ")
        }
        _ => "null".to_owned(),
    }
}
