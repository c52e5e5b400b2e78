//! Enforces the constraints of `#[deepseek(..)]`, and finds quotes in the input.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::mismatch;
use crate::ErrorKind;
use crate::decode::TextKind;
use crate::decode::{Decoder, MAX_PROBLEMS};
use crate::json::number::Exact;
use crate::json::{self, Node, Segment, Tree};
use crate::quote::{Source, SourceCoverage};
use crate::schema::format::Format;
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::Shape;

const COPIED: &str = "words copied verbatim from";
/// A quote takes the input's white space, so a short reply could make a huge value.
const MAX_QUOTED: usize = 64 << 20;

/// How `digits` compare with a bound once they are a value of `shape`.
fn compare(digits: &str, bound: &Bound, shape: &Shape) -> Option<Ordering> {
    match shape {
        Shape::Float { single: true } if bound.exclusive => {
            digits.parse::<f32>().ok()?.partial_cmp(&(bound.at.float as f32))
        }
        Shape::Float { .. } => digits.parse::<f64>().ok()?.partial_cmp(&bound.at.float),
        _ if let (Ok(it), Some(at)) = (digits.parse::<i128>(), bound.at.whole) => Some(it.cmp(&at)),
        _ => Some(Exact::of(digits)?.cmp(&Exact::of(bound.at.text)?)),
    }
}

/// Each way in which `node` itself breaks `rules`. The values inside it are not looked at.
fn breaches(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> Vec<String> {
    let (mut all, text) = (Vec::new(), tree.scalar(node).unwrap_or_default());
    let letters = if rules.limits_len() { text.chars().count() } else { 0 };
    let (len, unit) = node.items().map_or((letters, "characters"), |it| (it.len(), "items"));
    match (rules.min_len, rules.max_len) {
        _ if node.items().is_none() && tree.scalar(node).is_none() => return all,
        (min, _) if len < min => all.push(format!("expected {min} or more {unit}, got {len}")),
        (_, max) if len > max => all.push(format!("expected {max} or fewer {unit}, got {len}")),
        _ => {}
    }
    let mut expect = |what: &str| all.extend(tree.scalar(node).map(|_| mismatch(what, tree, node)));
    let sides =
        [(&rules.min, Less, "of at least", "above"), (&rules.max, Greater, "of at most", "below")];
    for (bound, outside, closed, open) in sides {
        let Some(bound @ Bound { at, exclusive }) = bound else { continue };
        let order = compare(text, bound, shape.present());
        if order == Some(outside) || (*exclusive && order == Some(Equal)) {
            expect(&format!("a number {} {}", if *exclusive { open } else { closed }, at.text));
        }
    }
    if let Some(pattern) = rules.pattern.filter(|pattern| !(pattern.matches)(text)) {
        expect(&format!("a string that matches {}", pattern.source.raw));
    }
    rules.format.into_iter().filter(|it| !it.accepts(text)).for_each(|it| expect(it.words()));
    all
}

/// The shape of the values in `node` that its rules pass to, those values, and the rules that pass.
type Heirs = (&'static Shape, Vec<Node>, Rules);

fn heirs(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> Option<Heirs> {
    match shape.present() {
        Shape::List { item, .. } => {
            Some((item, tree.items(node.items()?).into(), rules.for_items()))
        }
        shape => Some((shape.inheriting_value()?, vec![tree.get(node, "value")?], *rules)),
    }
}

/// Whether `node` and the values inside it keep those of `rules` that need no input.
pub(super) fn keeps(rules: &Rules, shape: &'static Shape, tree: &Tree, node: Node) -> bool {
    let keep = |(shape, all, rules): Heirs| all.iter().all(|it| keeps(&rules, shape, tree, *it));
    heirs(rules, shape, tree, node).is_none_or(keep)
        && breaches(rules, shape, tree, node).is_empty()
}

impl Decoder<'_, '_> {
    /// A `verbatim` value must stand in the input, or inside a `Cited` in its `quote`.
    pub(super) fn enforce(
        &mut self,
        rules: &Rules,
        shape: &'static Shape,
        node: Node,
        quote: Option<&Source>,
    ) {
        let before = self.problems.len();
        if before >= MAX_PROBLEMS || self.context.kind == TextKind::Unfinished {
            return;
        }
        breaches(rules, shape, &self.tree, node).iter().for_each(|breach| self.problem(breach));
        if let Some((shape, all, rules)) = heirs(rules, shape, &self.tree, node) {
            let own = self.tree.get(node, "quote").and_then(|own| self.tree.string(own));
            let own = own.map(|own| Source::new(own.to_owned(), SourceCoverage::Messages));
            for (index, heir) in all.into_iter().enumerate() {
                let at = node.items().map_or(Segment::Key("value"), |_| Segment::Index(index));
                self.under(at, |this| this.enforce(&rules, shape, heir, own.as_ref().or(quote)));
            }
        } else if let Some(text) = self.tree.scalar(node).filter(|_| rules.verbatim) {
            let is_number = matches!(node, Node::Number(_)) || shape.present().is(Format::Decimal);
            let known = self.problems.len();
            let source = quote.unwrap_or(self.context.source);
            if !(if is_number { source.may_hold_number(text) } else { source.may_hold(text) }) {
                let what = if is_number { "a number that stands in" } else { COPIED };
                self.mismatch(&format!("{what} the {}", quote.map_or("text", |_| "quote")), node);
                let count = self.problems.len();
                if quote.is_none() && count > known {
                    self.problems[known].absent_from_input = true;
                }
            }
        }
        if shape.takes_null() {
            self.offer_null(before);
        }
    }

    pub(super) fn quote(&mut self, node: Node) -> Option<Node> {
        let (before, stored) = (self.problems.len(), self.tree.get(node, "text"));
        let words = self.string(
            None,
            stored.filter(|_| self.context.kind == TextKind::Serialized).unwrap_or(node),
        )?;
        let words = self.tree.string(words).filter(|_| self.is_sound(before))?;
        let keys = self.path.iter().copied().filter(|step| matches!(step, Segment::Key(_)));
        let Some(quote) = self.context.source.quote(words, json::path(keys)) else {
            self.mismatch(&format!("{COPIED} the text"), node);
            if let Some(problem) = self.problems.get_mut(before) {
                problem.absent_from_input = true;
            }
            return None;
        };
        self.quoted += quote.text().len();
        if self.quoted > MAX_QUOTED {
            return self.give_up(ErrorKind::TooLarge, "the quotes take over 64 MiB");
        }
        Some(self.tree.add_quote(quote.text(), &serde_json::to_string(&quote).ok()?))
    }

    /// A model that is told only to copy will copy something, so it hears that it need not.
    pub(super) fn offer_null(&mut self, since: usize) {
        if self.problems.len() == since {
            return;
        }
        let path = json::path(self.path.iter().copied());
        for problem in &mut self.problems[since..] {
            problem.offer_null(&path);
        }
    }
}
