//! Settles which variant of an enum a value is.

use super::untagged::{Lens, Reading, is_other};
use crate::ErrorKind;
use crate::decode::Decoder;
use crate::decode::names::{self, alike, has_key};
use crate::schema::shape::{Field, Shape, Tagging};
use crate::tree::{Node, Segment};

impl Decoder<'_, '_> {
    pub(super) fn union(
        &mut self,
        tagging: Tagging,
        variants: &'static [Field],
        mut node: Node,
    ) -> Option<Node> {
        let untagged = matches!(tagging, Tagging::Untagged);
        if matches!(node, Node::String(_))
            && !(untagged
                && self
                    .serde
                    .choose(&self.tree, variants, node, Reading::by(Lens::Serde))
                    .is_some())
        {
            node = self.unquote(node).unwrap_or(node);
        }
        let before = self.problems.len();
        let chosen = self.variant(tagging, variants, node, false)?;
        let node = self.conform(variants[chosen].shape, node);
        if !(untagged && self.is_sound(before)) {
            return Some(node);
        }
        // With a point, a whole number gets past an earlier integer whose `range` serde cannot see.
        let node = match (variants[chosen].shape.present(), node) {
            (Shape::Float { .. }, Node::Number(digits))
                if !self.tree.text(digits).contains(['.', 'e', 'E']) =>
            {
                Node::Number(self.tree.add_text(&format!("{}.0", self.tree.text(digits))))
            }
            _ => node,
        };
        self.confirm_choice(variants, chosen, node, false);
        Some(node)
    }

    /// With `flat`, the object has other keys beside the variant's.
    pub(super) fn variant(
        &mut self,
        tagging: Tagging,
        variants: &'static [Field],
        node: Node,
        flat: bool,
    ) -> Option<usize> {
        self.serde.buffers = true;
        match tagging {
            Tagging::Key(tag) => self.by_tag(tag, variants, node),
            Tagging::Untagged => self.by_fit(variants, node, flat),
            Tagging::External => {
                // The unit variants, if any, come first and together.
                let units = matches!(variants[0].shape, Shape::Choice { .. });
                let with_data = &variants[usize::from(units)..];
                let named = match self.tree.string(node) {
                    Some(name) if !with_data.iter().any(|variant| variant.answers_to(name)) => None,
                    Some(_) => return None,
                    None => self.named_by_key(with_data, node),
                };
                let is_unit = units && (flat || !matches!(node, Node::Object(_)));
                named.map(|index| index + usize::from(units)).or(is_unit.then_some(0))
            }
        }
    }

    /// The one of `names` that is a key of `node`.
    pub(super) fn named_by_key(&self, names: &[Field], node: Node) -> Option<usize> {
        let Node::Object(members) = node else { return None };
        let keys = self.tree.members(members).iter().map(|member| self.tree.text(member.key));
        let exact = keys.clone().find_map(|key| names.iter().position(|name| name.answers_to(key)));
        exact.or_else(|| {
            keys.into_iter()
                .find_map(|key| names::find_variant(names, key))
                .map(names::Found::index)
        })
    }

    fn by_tag(
        &mut self,
        tag: &'static str,
        variants: &'static [Field],
        node: Node,
    ) -> Option<usize> {
        let Node::Object(members) = node else { return None };
        let near = || {
            self.tree.members(members).iter().find(|member| alike(self.tree.text(member.key), tag))
        };
        let value = self.tree.get(node, tag).or_else(|| near().map(|member| member.value));
        let found = value.and_then(|value| self.tree.string(value)).and_then(|name| {
            let other =
                || variants.iter().position(is_other).filter(|_| self.is_novel(variants, name));
            names::find_variant(variants, name).map(names::Found::index).or_else(other)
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
    fn by_fit(&mut self, variants: &'static [Field], node: Node, flat: bool) -> Option<usize> {
        self.serde.backtracks = true;
        let fits: Vec<_> = variants.iter().map(|variant| self.fit(variant.shape, node)).collect();
        let best = *fits.iter().max()?;
        let closest = || (0..variants.len()).filter(|index| fits[*index] == best);
        // One that reads it only by breaking a constraint comes last, to have that reported.
        let reader = [Lens::Schema, Lens::Mended, Lens::Serde].into_iter().find_map(|lens| {
            let reading = Reading { lens, flat };
            closest()
                .find(|index| self.serde.reads(&self.tree, variants[*index].shape, node, reading))
        });
        reader.or_else(|| closest().next().filter(|_| best > 0))
    }

    /// 0 for the wrong kind of container or for a scalar, and more for each key that is known.
    fn fit(&self, shape: &'static Shape, node: Node) -> usize {
        match (shape.present(), node) {
            (Shape::Union { variants, .. }, _) => {
                variants.iter().map(|variant| self.fit(variant.shape, node)).max().unwrap_or(0)
            }
            (Shape::List { .. }, Node::Array(_)) => 1,
            (Shape::Object(_), Node::Object(members)) => {
                1 + self
                    .tree
                    .members(members)
                    .iter()
                    .filter(|member| has_key(shape, self.tree.text(member.key)))
                    .count()
            }
            _ => 0,
        }
    }

    /// Serde takes the first untagged variant that reads, whatever keys it must drop to do so.
    pub(super) fn confirm_choice(
        &mut self,
        variants: &'static [Field],
        chosen: usize,
        node: Node,
        flat: bool,
    ) {
        let reading = Reading { lens: Lens::Serde, flat };
        if let Some(taken) =
            self.serde.choose(&self.tree, variants, node, reading).filter(|taken| *taken < chosen)
        {
            let (taken, meant) = (variants[taken].key.raw, variants[chosen].key.raw);
            let message = format!(
                "serde would misread this `{meant}` as the earlier variant `{taken}`, as it skips unknown keys and sees no `#[deepseek]` constraint; list `{meant}` first, give `{taken}` a `try_from`, or give the enum a tag"
            );
            self.give_up::<()>(ErrorKind::Config, &message);
        }
    }
}
