//! Enforces the constraints of `#[deepseek(..)]`.

use std::cmp::Ordering;

use crate::decode::{Decoder, MAX_PROBLEMS};
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::Shape;
use crate::tree::{Node, Segment};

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

impl Decoder<'_> {
    pub(super) fn obey(&mut self, rules: &Rules, shape: &'static Shape, node: Node) {
        match (shape.present(), node) {
            _ if self.problems.len() >= MAX_PROBLEMS => {}
            (Shape::List { item, .. }, Node::Array(items)) => {
                self.obey_length(rules, items.len(), "items");
                let rules = rules.for_items();
                for index in 0..items.len() {
                    let node = self.tree.items(items)[index];
                    self.under(Segment::Index(index), |this| this.obey(&rules, item, node));
                }
            }
            (shape @ (Shape::Integer(_) | Shape::Float { .. }), Node::Number(digits)) => {
                let sides = [
                    (rules.min, Ordering::Less, "of at least", "above"),
                    (rules.max, Ordering::Greater, "of at most", "below"),
                ];
                for (bound, outside, closed, open) in sides {
                    let Some(bound) = bound else { continue };
                    let order = compare(self.tree.text(digits), &bound, shape);
                    if order == Some(outside) || (bound.exclusive && order == Some(Ordering::Equal))
                    {
                        let words = if bound.exclusive { open } else { closed };
                        self.mismatch(&format!("a number {words} {}", bound.at.text), node);
                    }
                }
            }
            (Shape::String(_), Node::String(span)) => {
                self.obey_length(rules, self.tree.text(span).chars().count(), "characters");
                if let Some(pattern) =
                    rules.pattern.filter(|pattern| !(pattern.matches)(self.tree.text(span)))
                {
                    self.mismatch(&format!("a string that matches {}", pattern.source.raw), node);
                }
                if let Some(format) =
                    rules.format.filter(|format| !format.accepts(self.tree.text(span)))
                {
                    self.mismatch(format.words_and_example().0, node);
                }
                if rules.verbatim && !self.source.could_contain(self.tree.text(span)) {
                    self.mismatch("words copied verbatim from the text", node);
                }
            }
            _ => {}
        }
    }

    fn obey_length(&mut self, rules: &Rules, len: usize, unit: &str) {
        match (rules.min_len, rules.max_len) {
            (Some(min), _) if len < min => {
                self.problem(&format!("expected {min} or more {unit}, got {len}"))
            }
            (_, Some(max)) if len > max => {
                self.problem(&format!("expected {max} or fewer {unit}, got {len}"))
            }
            _ => {}
        }
    }
}
