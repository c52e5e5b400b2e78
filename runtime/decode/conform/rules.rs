//! Enforces the constraints of `#[deepseek(..)]`, and finds quotes in the input.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::mismatch;
use crate::ErrorKind;
use crate::decode::{Decoder, MAX_PROBLEMS};
use crate::quote::{Reach, Source};
use crate::schema::format::Format;
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::Shape;
use crate::tree::number::Exact;
use crate::tree::{self, Node, Segment, Tree};

const COPIED: &str = "words copied verbatim from the text";
const STATED: &str = "a number that stands in the text";
/// A quote takes the input's white space, so a short reply could make a huge value.
const MAX_QUOTED: usize = 64 << 20;

/// How `digits` compare with a bound once they are a value of `shape`.
fn compare(digits: &str, bound: &Bound, shape: &Shape) -> Option<Ordering> {
    match shape {
        Shape::Float { single: true } if bound.exclusive => {
            digits.parse::<f32>().ok()?.partial_cmp(&(bound.at.float as f32))
        }
        Shape::Float { .. } => digits.parse::<f64>().ok()?.partial_cmp(&bound.at.float),
        _ => Some(Exact::of(digits)?.cmp(&Exact::of(bound.at.text)?)),
    }
}

/// Each way in which `node` itself breaks `rules`. The values inside it are not looked at.
fn breaches(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> Vec<String> {
    let length = |len: usize, unit: &str| match (rules.min_len, rules.max_len) {
        (Some(min), _) if len < min => Some(format!("expected {min} or more {unit}, got {len}")),
        (_, Some(max)) if len > max => Some(format!("expected {max} or fewer {unit}, got {len}")),
        _ => None,
    };
    let Some(text) = tree.scalar(node) else {
        return node.items().and_then(|items| length(items.len(), "items")).into_iter().collect();
    };
    let sides = [
        (rules.min, Less, ["of at least", "above"]),
        (rules.max, Greater, ["of at most", "below"]),
    ];
    let bounds = sides.into_iter().filter_map(|(bound, outside, words)| {
        let (bound, order) = (bound?, compare(text, &bound?, shape.present())?);
        let words = words[usize::from(bound.exclusive)];
        (order == outside || (bound.exclusive && order == Equal))
            .then(|| format!("a number {words} {}", bound.at.text))
    });
    let pattern = rules.pattern.filter(|pattern| !(pattern.matches)(text));
    let pattern = pattern.map(|pattern| format!("a string that matches {}", pattern.source.raw));
    let format = rules.format.filter(|format| !format.accepts(text));
    let expected = bounds.chain(pattern).chain(format.map(|format| format.words().to_owned()));
    let mismatches = expected.map(|expected| mismatch(&expected, tree, node));
    length(text.chars().count(), "characters").into_iter().chain(mismatches).collect()
}

/// The values inside `node` that its rules pass to, and what is left of those.
fn heirs(
    rules: &Rules,
    shape: &'static Shape,
    tree: &Tree,
    node: Node,
) -> Option<(Rules, &'static Shape, Vec<Node>)> {
    match shape.present() {
        Shape::List { item, .. } => {
            Some((rules.for_items(), item, tree.items(node.items()?).to_vec()))
        }
        shape => Some((*rules, shape.heir()?, vec![tree.get(node, "value")?])),
    }
}

/// Whether `node` and the values inside it keep those of `rules` that need no input.
pub(super) fn keeps(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> bool {
    let keep = |(rules, shape, nodes): (_, _, Vec<_>)| {
        nodes.into_iter().all(|node| keeps(&rules, shape, tree, node))
    };
    heirs(rules, shape, tree, node).is_none_or(keep)
        && breaches(rules, shape, tree, node).is_empty()
}

impl Decoder<'_, '_> {
    /// A `verbatim` value must stand in `source`, which inside a `Cited` is its quote.
    pub(super) fn enforce(
        &mut self,
        rules: &Rules,
        shape: &'static Shape,
        node: Node,
        source: &Source,
    ) {
        let before = self.problems.len();
        if before >= MAX_PROBLEMS || self.context.unfinished {
            return;
        }
        breaches(rules, shape, &self.tree, node).iter().for_each(|breach| self.problem(breach));
        if let Some((rules, inner, nodes)) = heirs(rules, shape, &self.tree, node) {
            let quote = self.tree.get(node, "quote").and_then(|quote| self.tree.string(quote));
            let quote = quote.map(|quote| Source::new(quote.to_owned(), Reach::Messages));
            for (index, inside) in nodes.into_iter().enumerate() {
                let segment = node.items().map_or(Segment::Key("value"), |_| Segment::Index(index));
                self.under(segment, |this| {
                    this.enforce(&rules, inner, inside, quote.as_ref().unwrap_or(source))
                });
            }
        } else if let Some(text) = self.tree.scalar(node).filter(|_| rules.verbatim) {
            let (holds, expected) = match shape.present() {
                shape @ Shape::String(_) if !shape.is(Format::Decimal) => {
                    (source.may_hold(text), COPIED)
                }
                _ => (source.may_hold_number(text), STATED),
            };
            let place =
                if std::ptr::eq(source, self.context.source) { "the text" } else { "the quote" };
            if !holds {
                self.mismatch(&expected.replace("the text", place), node);
            }
        }
        if shape.takes_null() {
            self.offer_null(before);
        }
    }

    pub(super) fn quote(&mut self, node: Node) -> Option<Node> {
        let field = self.path.iter().copied().filter(|segment| matches!(segment, Segment::Key(_)));
        let Some(quote) = self.context.source.quote(self.tree.string(node)?, tree::path(field))
        else {
            return self.refuse(&mismatch(COPIED, &self.tree, node));
        };
        self.quoted += quote.text().len();
        if self.quoted > MAX_QUOTED {
            return self.give_up(ErrorKind::TooLarge, "the quotes take over 64 MiB");
        }
        Some(self.tree.add_quote(quote.text(), &serde_json::to_string(&quote).ok()?))
    }

    /// A model that is told only to copy will copy something, so it hears that it need not.
    pub(super) fn offer_null(&mut self, since: usize) {
        const OFFER: &str = "; if the text does not say, give null";
        let here = self.problems.get(since).map(|_| tree::path(self.path.iter().copied()));
        for problem in &mut self.problems[since..] {
            let absent = [COPIED, STATED].iter().any(|what| {
                problem.message.strip_prefix("expected ").is_some_and(|rest| rest.starts_with(what))
            });
            if let Some(here) = here.as_ref().filter(|_| absent && !problem.message.contains(OFFER))
            {
                problem.message += &format!("{OFFER} for `{here}`");
            }
        }
    }
}
