//! Conforms objects: every key known, none missing, none with two values.

use std::ops::Range;

use super::expectation;
use crate::Repair;
use crate::decode::TextKind;
use crate::decode::{Decoder, MAX_PROBLEMS};
use crate::json::{ByteRange, Member, Node, Segment};
use crate::outcome::excerpt;
use crate::schema::names;
use crate::schema::shape::{Field, Hook, Shape, Tagging};

/// The keys of one object, once each flattened enum has been settled on a variant.
#[derive(Default)]
struct Layout {
    fields: Vec<&'static Field>,
    /// Flattened types with code of their own to run, and their part of `fields`.
    hooks: Vec<(Hook, &'static Shape, Range<usize>)>,
    /// Flattened untagged enums, and the variant that serde must choose too.
    choices: Vec<(&'static [Field], usize)>,
}

/// The fields of a type, or of a [`Layout`].
trait Fields: ExactSizeIterator<Item = &'static Field> + Clone {}

impl<I: ExactSizeIterator<Item = &'static Field> + Clone> Fields for I {}

impl Decoder<'_, '_> {
    pub(super) fn object(&mut self, shape: &'static Shape, node: Node) -> Option<Node> {
        let node = self.unquote(node).unwrap_or(node);
        let (Shape::Object(fields), Node::Object(span)) = (shape, node) else { return None };
        if !fields.iter().any(|field| field.flattened) {
            return Some(self.members(fields.iter(), span));
        }
        let (before, mut layout) = (self.problems.len(), Layout::default());
        self.serde.buffers = true;
        self.lay_out(shape, node, &mut layout)?;
        let node = self.members(layout.fields.iter().copied(), span);
        for (variants, chosen) in layout.choices {
            self.is_sound(before).then(|| self.confirm(variants, chosen, node, true));
        }
        for (hook, shape, part) in layout.hooks {
            let (fields, mut own) = (&layout.fields[part], self.tree.members_of(node).to_vec());
            own.retain(|member| fields.iter().any(|it| it.answers_to(self.tree.text(member.key))));
            let own = self.tree.add_object(&own);
            self.is_sound(before).then(|| self.run_hook(hook, shape, own));
        }
        Some(node)
    }

    fn lay_out(&mut self, shape: &'static Shape, node: Node, layout: &mut Layout) -> Option<()> {
        let (before, start) = (self.problems.len(), layout.fields.len());
        match shape {
            Shape::Named(link) => {
                self.lay_out(link.def().shape, node, layout)?;
                let part = start..layout.fields.len();
                layout.hooks.extend(link.def().hook.map(|hook| (hook, shape, part)));
            }
            Shape::Object(fields) => {
                for field in *fields {
                    match field.flattened {
                        true => self.lay_out(field.shape, node, layout)?,
                        false => layout.fields.push(field),
                    }
                }
            }
            Shape::Union { tagging, variants }
                if let Some(chosen) = self.variant(shape, node, true) =>
            {
                let untagged = matches!(tagging, Tagging::Untagged);
                layout.choices.extend(untagged.then_some((*variants, chosen)));
                self.lay_out(variants[chosen].shape, node, layout)?;
            }
            Shape::Choice { names, .. } if let Some(index) = self.named_by_key(names, node) => {
                layout.fields.push(&names[index])
            }
            _ if self.problems.len() > before => return None,
            _ => return self.refuse(&format!("expected also the keys of {}", expectation(shape))),
        }
        Some(())
    }

    fn members(&mut self, fields: impl Fields, span: ByteRange) -> Node {
        let (base, mut untouched) = (self.slots.len(), span.len() == fields.len());
        let mut in_order = fields.clone().enumerate();
        self.slots.resize(base + fields.len(), None);
        for position in 0..span.len() {
            let Member { key, value } = self.tree.members(span)[position];
            let next = in_order.next().filter(|(_, field)| field.key.raw == self.tree.text(key));
            untouched &= next.is_some();
            let look_up = || fields.clone().enumerate().nth(self.find_key(fields.clone(), key)?);
            let Some((index, field)) = next.or_else(look_up) else { continue };
            let member = |this: &mut Self| this.member(field, value, base + index);
            let conformed = self.under(Segment::Key(field.key.raw), member);
            untouched &= conformed == value && !is_absent(field, conformed);
        }
        let node = if untouched { Node::Object(span) } else { self.rebuild(fields, base) };
        self.slots.truncate(base);
        node
    }

    fn find_key(&mut self, fields: impl Fields, key: ByteRange) -> Option<usize> {
        let found = names::find(fields.clone(), self.tree.text(key));
        let is_exact = fields.clone().any(|field| field.answers_to(self.tree.text(key)));
        if is_exact || found.and_then(|_| self.mend(Repair::Case)).is_some() {
            return found;
        } else if self.context.kind == TextKind::Serialized || self.problems.len() >= MAX_PROBLEMS {
            return None;
        }
        let lead = if fields.len() == 0 { "there are none" } else { "the keys are " };
        let why = format!("unknown key; {lead}{}", names::listed(fields));
        self.problem_under([Segment::Key(&excerpt(self.tree.text(key), 64))], &why);
        None
    }

    /// Conforms the value of one member and puts it into its slot.
    fn member(&mut self, field: &'static Field, value: Node, slot: usize) -> Node {
        let (before, outer) = (self.problems.len(), self.choices);
        let absent = field.defaulted && self.is_null(field.shape, value);
        self.choices = outer.filter(|_| field.inherits_rules);
        let value = if absent { Node::Null } else { self.conform(field.shape, value) };
        self.choices = outer;
        if field.defaulted {
            self.offer_null(before);
        }
        if let Some(earlier) = self.slots[slot].filter(|_| before < MAX_PROBLEMS) {
            let same = self.tree.canonical(earlier) == self.tree.canonical(value);
            if !same || self.mend(Repair::Repeated).is_none() {
                self.problem("this key is given twice; give it once");
            }
        }
        *self.slots[slot].get_or_insert(value)
    }

    /// The object that the slots from `base` on make, with keys as serde spells them.
    fn rebuild(&mut self, fields: impl Fields, base: usize) -> Node {
        let (mut members, commented) = (Vec::new(), self.repairs.has(Repair::Comment));
        for (index, field) in fields.enumerate() {
            let value = match self.slots[base + index] {
                Some(value) if !is_absent(field, value) => value,
                // A comment may say that this key was left out, not that it has no value.
                None if commented
                    || !field.is_optional()
                    || self.context.kind == TextKind::Unfinished =>
                {
                    let advice = if commented { "; give every key and no comment" } else { "" };
                    let why = format!("this key is missing{advice}");
                    self.problem_under([Segment::Key(field.key.raw)], &why);
                    continue;
                }
                _ if field.defaulted => continue,
                // Spelled out, since serde wants the key where the field has its own deserializer.
                _ => Node::Null,
            };
            members.push(Member { key: self.tree.add_text(field.key.raw), value });
        }
        self.tree.add_object(&members)
    }
}

/// Whether a null stands for the field's default, and so is left out for serde to fill in.
fn is_absent(field: &Field, value: Node) -> bool {
    field.defaulted && value == Node::Null && !field.shape.takes_null()
}
