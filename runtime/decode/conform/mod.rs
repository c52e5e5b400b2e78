//! Holds a tree to a shape. A value is coerced only by its target type and without loss, and
//! every problem is collected with its path.

mod list;
mod object;
mod rules;
mod scalar;
mod union;
mod untagged;

pub(super) use untagged::Memo;

use super::syntax::{self, SyntaxError};
use super::{Decoder, MAX_PROBLEMS};
use crate::Repair;
use crate::decode::TextKind;
use crate::json::{Node, Segment, Tree};
use crate::outcome::excerpt;
use crate::schema::choices::Choices;
use crate::schema::format::Format;
use crate::schema::names;
use crate::schema::shape::{Hook, HookError, Shape};

impl Decoder<'_, '_> {
    /// The node as serde should see it. It means nothing if a problem was added.
    pub(super) fn conform(&mut self, shape: &'static Shape, node: Node) -> Node {
        let (before, python) = (self.problems.len(), self.repairs.has(Repair::PythonLiteral));
        if before >= MAX_PROBLEMS {
            return node;
        }
        let conformed = match shape {
            Shape::Null => self.is_null(shape, node).then_some(Node::Null),
            Shape::Bool => self.boolean(node),
            Shape::Integer(integer) => self.integer(integer, node),
            Shape::Float { single } => self.float(*single, node),
            _ if shape.is(Format::Quote) && self.context.kind != TextKind::Unfinished => {
                self.quote(node)
            }
            Shape::String(_) if let Some(choices) = self.choices => self.listed(choices, node),
            Shape::String(syntax) => self.string(*syntax, node),
            Shape::Choice { .. } => self.choice(shape, node),
            Shape::List { .. } => self.list(shape, node),
            // Python's `None` may be the variant of that name.
            Shape::Option(inner)
                if node == Node::Null && python && names::has_key(inner, "none") =>
            {
                self.refuse("expected null, or a name in quotes")
            }
            Shape::Option(inner) if self.is_null(inner, node) => Some(Node::Null),
            Shape::Option(inner) => {
                let node = self.conform(inner, node);
                self.offer_null(before);
                return node;
            }
            Shape::Object(_) => self.object(shape, node),
            Shape::Union { .. } => self.union(shape, node),
            Shape::Recur { resolve, .. } => return self.conform(resolve(), node),
            Shape::Ruled { rules, inner } => {
                let (outer, own) =
                    (self.choices, Choices::find(self.context.choices, rules.choices));
                self.choices = outer.or(own);
                let node = self.conform(inner, node);
                self.choices = outer;
                if self.is_sound(before) || node.items().is_some() {
                    self.enforce(rules, inner, node, None);
                }
                return node;
            }
            Shape::Named(link) => {
                let node = self.conform(link.def().shape, node);
                if let Some(hook) = link.def().hook.filter(|_| self.is_sound(before)) {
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

    fn mismatch(&mut self, expected: &str, node: Node) {
        self.problem(&mismatch(expected, &self.tree, node));
    }

    fn under<T>(&mut self, segment: Segment<'static>, step: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let outcome = step(self);
        self.path.pop();
        outcome
    }

    fn run_hook(&mut self, hook: Hook, shape: &'static Shape, node: Node) {
        match self.affordable(shape, node).then(|| hook(self.tree.at(node)).err()).flatten() {
            // Building the whole value meets a misdeclared type again, and reports it.
            Some(HookError::Unreadable(why)) if !why.misdeclared() => {
                self.problem_under(why.segments(), &why.to_string())
            }
            Some(HookError::Invalid(why)) => self.problem(&why),
            _ => {}
        }
    }

    /// Whether `node` is null, or the string "null" where that could not be a value of `shape`.
    fn is_null(&mut self, shape: &'static Shape, node: Node) -> bool {
        let is_word = self.tree.string(node) == Some("null")
            && match shape.present() {
                Shape::String(None) | Shape::Union { .. } => false,
                Shape::Choice { names, .. } => names::find(names.iter(), "null").is_none(),
                shape => !shape.is(Format::Quote),
            };
        node == Node::Null || (is_word && self.mend(Repair::Stringified).is_some())
    }

    /// The object, list or string that a string holds as JSON.
    pub(super) fn unquote(&mut self, node: Node) -> Option<Node> {
        let text = self.tree.string(node).filter(|_| self.context.allow_repairs)?.trim();
        text.strip_prefix('"').unwrap_or(text).strip_prefix(['{', '['])?;
        self.unquote_budget = self.unquote_budget.checked_sub(text.len())?;
        let text = text.to_owned();
        match syntax::whole(&text, &mut self.tree, self.path.len()) {
            Ok((inner, repairs)) => {
                self.repairs.join(repairs);
                self.repairs.add(Repair::DoubleEncoded);
                if matches!(inner, Node::String(_)) { self.unquote(inner) } else { Some(inner) }
            }
            Err(SyntaxError::Deep) => self.too_deep(),
            Err(_) => None,
        }
    }
}

fn mismatch(expected: &str, tree: &Tree, node: Node) -> String {
    let got = match node {
        _ if let Some(text) = tree.string(node) => format!("\"{}\"", excerpt(text, 40)),
        Node::Array(_) | Node::Entries(_) => "a list".to_owned(),
        Node::Object(_) => "an object".to_owned(),
        _ => excerpt(&tree.json(node), 48),
    };
    format!("expected {expected}, got {got}")
}

/// What a value of `shape` is, for a message.
fn expectation(shape: &'static Shape) -> String {
    match shape.present() {
        Shape::Bool => "true or false".to_owned(),
        Shape::Integer(_) => "a whole number".to_owned(),
        Shape::Float { .. } => "a number".to_owned(),
        Shape::String(Some(it)) if it.format != Format::Quote => it.format.words().to_owned(),
        Shape::String(_) => "a string".to_owned(),
        Shape::Choice { names, .. } => format!("one of {}", names::listed(names.iter())),
        Shape::List { .. } => "a list".to_owned(),
        Shape::Object(fields) if fields.iter().all(|it| it.flattened) => "an object".to_owned(),
        Shape::Object(fields) => format!("an object with {}", names::listed(fields.iter())),
        Shape::Union { variants, .. } => {
            let mut all = Vec::from_iter(variants.iter().take(12).map(|it| expectation(it.shape)));
            all.dedup();
            all.join(" or ")
        }
        _ => "null".to_owned(),
    }
}
