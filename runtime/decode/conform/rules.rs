//! Enforces the constraints of `#[deepseek(..)]`.

use std::cmp::Ordering;

use super::mismatch;
use crate::decode::{Decoder, MAX_PROBLEMS};
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::Shape;
use crate::tree::{Node, Segment, Tree};

/// How `digits` compare with a bound once they are a value of `shape`.
fn compare(digits: &str, bound: &Bound, shape: &Shape) -> Option<Ordering> {
    match (shape, bound.at.whole) {
        (Shape::Integer(_), Some(whole)) => {
            let beyond_every_bound = || digits.parse::<u128>().ok().map(|_| Ordering::Greater);
            digits.parse::<i128>().ok().map(|value| value.cmp(&whole)).or_else(beyond_every_bound)
        }
        (Shape::Float { single: true }, _) if bound.exclusive => {
            digits.parse::<f32>().ok()?.partial_cmp(&(bound.at.float as f32))
        }
        _ => digits.parse::<f64>().ok()?.partial_cmp(&bound.at.float),
    }
}

/// Each way in which `node` itself breaks `rules`. A list's items are not looked at.
fn breaches(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> Vec<String> {
    let length = |len: usize, unit: &str| match (rules.min_len, rules.max_len) {
        (Some(min), _) if len < min => Some(format!("expected {min} or more {unit}, got {len}")),
        (_, Some(max)) if len > max => Some(format!("expected {max} or fewer {unit}, got {len}")),
        _ => None,
    };
    let mut breaches = Vec::new();
    match (shape.present(), node) {
        (Shape::List { .. }, Node::Array(items)) => breaches.extend(length(items.len(), "items")),
        (shape @ (Shape::Integer(_) | Shape::Float { .. }), Node::Number(digits)) => {
            let sides = [
                (&rules.min, Ordering::Less, "of at least", "above"),
                (&rules.max, Ordering::Greater, "of at most", "below"),
            ];
            for (bound, outside, closed, open) in sides {
                let Some(bound) = bound else { continue };
                let order = compare(tree.text(digits), bound, shape);
                if order == Some(outside) || (bound.exclusive && order == Some(Ordering::Equal)) {
                    let words = if bound.exclusive { open } else { closed };
                    breaches.push(mismatch(
                        &format!("a number {words} {}", bound.at.text),
                        tree,
                        node,
                    ));
                }
            }
        }
        (Shape::String(_), Node::String(span)) => {
            let text = tree.text(span);
            breaches.extend(length(text.chars().count(), "characters"));
            if let Some(pattern) = rules.pattern.filter(|pattern| !(pattern.matches)(text)) {
                breaches.push(mismatch(
                    &format!("a string that matches {}", pattern.source.raw),
                    tree,
                    node,
                ));
            }
            if let Some(format) = rules.format.filter(|format| !format.accepts(text)) {
                breaches.push(mismatch(format.words_and_example().0, tree, node));
            }
        }
        _ => {}
    }
    breaches
}

/// Whether `node` and its items keep those of `rules` that need no input.
pub(super) fn keeps(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> bool {
    let items_keep = match (shape.present(), node) {
        (Shape::List { item, .. }, Node::Array(items)) => {
            tree.items(items).iter().all(|node| keeps(&rules.for_items(), item, tree, *node))
        }
        _ => true,
    };
    items_keep && breaches(rules, shape, tree, node).is_empty()
}

impl Decoder<'_, '_> {
    pub(super) fn enforce(&mut self, rules: &Rules, shape: &'static Shape, node: Node) {
        if self.problems.len() >= MAX_PROBLEMS || self.context.unfinished {
            return;
        }
        breaches(rules, shape, &self.tree, node).iter().for_each(|breach| self.problem(breach));
        match (shape.present(), node) {
            (Shape::List { item, .. }, Node::Array(items)) => {
                let rules = rules.for_items();
                for index in 0..items.len() {
                    let node = self.tree.items(items)[index];
                    self.under(Segment::Index(index), |this| this.enforce(&rules, item, node));
                }
            }
            (Shape::String(_), Node::String(span))
                if rules.verbatim && !self.context.source.could_contain(self.tree.text(span)) =>
            {
                self.mismatch("words copied verbatim from the text", node);
            }
            _ => {}
        }
    }
}
