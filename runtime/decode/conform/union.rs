//! Settles which variant of an enum a value is.

use super::untagged::{Strictness, is_other};
use crate::ErrorKind;
use crate::decode::Decoder;
use crate::json::{Node, Segment};
use crate::schema::names::{self, alike, has_key};
use crate::schema::shape::{Field, Shape, Tagging};

impl Decoder<'_, '_> {
    pub(super) fn union(&mut self, union: &Shape, node: Node) -> Option<Node> {
        let untagged = matches!(union, Shape::Union { tagging: Tagging::Untagged, .. });
        let (variants, before) = (union.parts(), self.problems.len());
        let as_it_is = !matches!(node, Node::String(_))
            || (untagged
                && self.simulate(Strictness::Serde).choose(variants, node, false).is_some());
        let node = if as_it_is { node } else { self.unquote(node).unwrap_or(node) };
        let chosen = self.variant(union, node, false)?;
        let mut node = self.conform(variants[chosen].shape, node);
        if !(untagged && self.is_sound(before)) {
            return Some(node);
        }
        // With a point, a whole number gets past an earlier integer whose `range` serde cannot see.
        if let (Shape::Float { .. }, Some(digits)) =
            (variants[chosen].shape.present(), self.tree.scalar(node))
            && !digits.contains(['.', 'e', 'E'])
        {
            node = Node::Number(self.tree.add_text(&format!("{digits}.0")));
        }
        self.confirm(variants, chosen, node, false);
        Some(node)
    }

    /// With `flat`, the object has other keys beside the variant's.
    pub(super) fn variant(&mut self, union: &Shape, node: Node, flat: bool) -> Option<usize> {
        self.serde.buffers = true;
        let all = match *union {
            Shape::Union { tagging: Tagging::Key(tag), variants } => {
                return self.by_tag(tag, variants, node);
            }
            Shape::Union { tagging: Tagging::External, variants } => variants,
            _ => return self.by_fit(union.parts(), node, flat),
        };
        // The unit variants, if any, come first and together.
        let units = usize::from(matches!(all[0].shape, Shape::Choice { .. }));
        let (with_data, name) = (&all[units..], self.tree.string(node));
        let lacks_data = name.is_some_and(|name| with_data.iter().any(|it| it.answers_to(name)));
        let is_unit = units > 0 && !lacks_data && (flat || !matches!(node, Node::Object(_)));
        self.named_by_key(with_data, node).map(|index| index + units).or(is_unit.then_some(0))
    }

    /// The one of `names` that is a key of `node`.
    pub(super) fn named_by_key(&self, all: &[Field], node: Node) -> Option<usize> {
        let keys = self.tree.members_of(node).iter().map(|member| self.tree.text(member.key));
        let found = keys.filter_map(|key| Some((names::find_variant(all, key)?, key)));
        Some(found.min_by_key(|(index, key)| !all[*index].answers_to(key))?.0)
    }

    fn by_tag(&mut self, tag: &'static str, variants: &[Field], node: Node) -> Option<usize> {
        let Node::Object(members) = node else { return None };
        let near =
            || self.tree.members(members).iter().find(|it| alike(self.tree.text(it.key), tag));
        let value = self.tree.get(node, tag).or_else(|| Some(near()?.value));
        let found = value.and_then(|value| self.tree.string(value)).and_then(|name| {
            let other =
                || variants.iter().position(is_other).filter(|_| self.is_novel(variants, name));
            names::find_variant(variants, name).or_else(other)
        });
        if found.is_none() {
            let expected = format!("one of {}", names::listed(variants.iter()));
            self.under(Segment::Key(tag), |this| match value {
                Some(value) => this.mismatch(&expected, value),
                None => this.problem(&format!("this key is missing; it must be {expected}")),
            });
        }
        found
    }

    /// Of the variants that have room for most of the value, the first that reads it.
    fn by_fit(&mut self, variants: &[Field], node: Node, flat: bool) -> Option<usize> {
        self.serde.backtracks = true;
        let fits: Vec<_> = variants.iter().map(|variant| self.fit(variant.shape, node)).collect();
        let best = *fits.iter().max()?;
        let closest = || (0..variants.len()).filter(|index| fits[*index] == best);
        // One that reads it only by breaking a constraint comes last, to have that reported.
        let reader = [Strictness::Schema, Strictness::Mended, Strictness::Serde]
            .into_iter()
            .find_map(|lens| {
                closest()
                    .find(|index| self.simulate(lens).reads(variants[*index].shape, node, flat))
            });
        reader.or_else(|| closest().next().filter(|_| best > 0))
    }

    /// 0 for the wrong kind of container or for a scalar, and more for each key that is known.
    fn fit(&self, shape: &'static Shape, node: Node) -> usize {
        let keys = self.tree.members_of(node).iter().map(|member| self.tree.text(member.key));
        let known = keys.filter(|key| has_key(shape, key));
        let variants = shape.present().parts().iter().map(|variant| self.fit(variant.shape, node));
        match (shape.present(), node) {
            (Shape::Union { .. }, _) => variants.max().unwrap_or(0),
            (Shape::List { .. }, Node::Array(_)) => 1,
            (Shape::Object(_), Node::Object(_)) => 1 + known.count(),
            _ => 0,
        }
    }

    /// Serde takes the first untagged variant that reads, whatever keys it must drop to do so.
    pub(super) fn confirm(&mut self, variants: &[Field], chosen: usize, node: Node, flat: bool) {
        if let Some(taken) = self.simulate(Strictness::Serde).choose(variants, node, flat)
            && taken < chosen
        {
            let (taken, meant) = (variants[taken].key.raw, variants[chosen].key.raw);
            let message = format!(
                "serde would misread this `{meant}` as the earlier variant `{taken}`, as it skips unknown keys and sees no `#[deepseek]` constraint; list `{meant}` first, give `{taken}` a `try_from`, or give the enum a tag"
            );
            self.give_up::<()>(ErrorKind::Config, &message);
        }
    }
}
