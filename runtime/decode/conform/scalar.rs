//! Conforms booleans, numbers, strings and names.

use std::borrow::Cow;

use super::mismatch;
use crate::Repair;
use crate::decode::Decoder;
use crate::decode::artefact::artefact;
use crate::json::{ByteRange, Node, number};
use crate::outcome::excerpt;
use crate::schema::choices::Choices;
use crate::schema::format::Format;
use crate::schema::names;
use crate::schema::shape::{Field, Integer, Shape, Syntax};

/// The boolean that a string spells.
pub(super) fn spelled_bool(text: &str) -> Option<bool> {
    text.trim().to_ascii_lowercase().parse().ok()
}

impl Decoder<'_, '_> {
    pub(super) fn boolean(&mut self, node: Node) -> Option<Node> {
        if let Node::False | Node::True = node {
            return Some(node);
        }
        let value = spelled_bool(self.tree.string(node)?)?;
        self.mend(Repair::Stringified).map(|()| if value { Node::True } else { Node::False })
    }

    /// The digits, in JSON's form, of a number or of a string that is nothing but one.
    fn digits(&mut self, node: Node) -> Option<ByteRange> {
        let (Node::Number(span) | Node::String(span)) = node else { return None };
        let json = number::to_json(self.tree.text(span).trim_ascii())?;
        if matches!((node, &json), (Node::Number(_), Cow::Borrowed(_))) {
            return Some(span);
        }
        let (json, quoted) = (json.into_owned(), matches!(node, Node::String(_)));
        // In much of the world "1.500" is fifteen hundred.
        let (whole, fraction) = json.trim_start_matches('-').split_once('.').unwrap_or_default();
        let is_group = fraction.len() == 3 && !fraction.contains(['e', 'E']);
        if quoted && whole != "0" && whole.len() <= 3 && is_group {
            return None;
        }
        self.mend(if quoted { Repair::Stringified } else { Repair::LooseNumber })?;
        Some(self.tree.add_text(&json))
    }

    pub(super) fn integer(&mut self, integer: &Integer, node: Node) -> Option<Node> {
        let span = self.digits(node)?;
        let whole = number::whole(self.tree.text(span))?;
        if !integer.takes(&whole) {
            let Integer { min, max, nonzero } = *integer;
            let not_zero = if nonzero && min < 0 { " other than 0" } else { "" };
            let expected = format!("a whole number from {min} to {max}{not_zero}");
            return self.refuse(&mismatch(&expected, &self.tree, node));
        }
        let Cow::Owned(respelled) = whole else { return Some(Node::Number(span)) };
        if self.tree.text(span) != "-0" {
            self.mend(Repair::LooseNumber)?;
        }
        Some(Node::Number(self.tree.add_text(&respelled)))
    }

    pub(super) fn float(&mut self, single: bool, node: Node) -> Option<Node> {
        let span = self.digits(node)?;
        let digits = self.tree.text(span);
        let small = digits.len() < 30 && !digits.bytes().any(|byte| matches!(byte, b'e' | b'E'));
        let finite = match single {
            _ if small => true,
            true => digits.parse().is_ok_and(f32::is_finite),
            false => digits.parse().is_ok_and(f64::is_finite),
        };
        if !finite {
            self.mismatch("a smaller number", node);
        }
        Some(Node::Number(span))
    }

    pub(super) fn string(&mut self, syntax: Option<&Syntax>, node: Node) -> Option<Node> {
        let span = match node {
            Node::String(span) => span,
            Node::Number(span) => {
                // A fraction may have lost zeros on its way to being a number, which only a
                // decimal does not mind.
                let digits = self.tree.text(span).trim_start_matches(['+', '-']);
                let decimal = syntax.is_some_and(|syntax| syntax.format == Format::Decimal);
                (decimal || digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
                self.mend(Repair::Unquoted)?;
                span
            }
            _ => return None,
        };
        let text = self.tree.text(span);
        if let Some(syntax) = syntax {
            return match (syntax.read)(text) {
                Ok(Cow::Borrowed(_)) => Some(Node::String(span)),
                Ok(Cow::Owned(respelled)) => Some(Node::String(self.tree.add_text(&respelled))),
                Err(why) => {
                    let expected = mismatch(syntax.format.words(), &self.tree, node);
                    self.refuse(&format!("{expected} ({})", why?))
                }
            };
        }
        if let Some(why) = artefact(text, self.context.source) {
            self.problem(why);
        }
        Some(Node::String(span))
    }

    pub(super) fn listed(&mut self, choices: &Choices, node: Node) -> Option<Node> {
        let (text, values) = (self.tree.scalar(node)?, choices.values.iter().map(String::as_str));
        let exact = values.clone().find(|value| *value == text);
        let mut near = values.clone().filter(|value| names::same_word(value, text));
        let Some(value) = exact.or_else(|| near.next().filter(|_| near.next().is_none())) else {
            let expected = format!("one of {}", excerpt(&names::quoted(values), 300));
            return self.refuse(&mismatch(&expected, &self.tree, node));
        };
        self.named(value, exact.is_some(), node)
    }

    /// Whether `name` is for the variant that takes unknown names.
    pub(super) fn is_novel(&self, variants: &[Field], name: &str) -> bool {
        !names::resembles(variants, name) && artefact(name, self.context.source).is_none()
    }

    pub(super) fn choice(&mut self, shape: &Shape, node: Node) -> Option<Node> {
        let Shape::Choice { names: all, other } = *shape else { return None };
        let text = self.tree.scalar(node)?;
        if let Some(index) = names::find_variant(all, text) {
            return self.named(all[index].key.raw, all[index].answers_to(text), node);
        }
        let other =
            other.filter(|_| matches!(node, Node::String(_)) && self.is_novel(all, text))?;
        self.mend(Repair::OtherVariant)?;
        Some(Node::String(self.tree.add_text(all[other].key.raw)))
    }

    /// `name` in place of `node`, which spelled it exactly or in another case.
    fn named(&mut self, name: &str, exact: bool, node: Node) -> Option<Node> {
        match node {
            Node::String(written) if self.tree.text(written) == name => return Some(node),
            Node::String(_) if exact => {}
            _ => self.mend(if exact { Repair::Unquoted } else { Repair::Case })?,
        }
        Some(Node::String(self.tree.add_text(name)))
    }
}
