//! Conforms objects: every key known, none missing, none with two values.

use std::ops::Range;

use crate::Repair;
use crate::attempt::excerpt;
use crate::decode::names::{self, Found};
use crate::decode::{Decoder, MAX_PROBLEMS};
use crate::schema::shape::{Field, Hook, Shape, Tagging};
use crate::tree::{Member, Node, Segment, Span};

/// The keys of one object, once each flattened enum has been settled on a variant.
#[derive(Default)]
struct Layout {
    fields: Vec<&'static Field>,
    /// Flattened types with code of their own to run, and their part of `fields`.
    hooks: Vec<(Hook, &'static Shape, Range<usize>)>,
    /// Flattened untagged enums, and the variant that serde must choose too.
    choices: Vec<(&'static [Field], usize)>,
}

impl Decoder<'_, '_> {
    pub(super) fn object(&mut self, fields: &'static [Field], node: Node) -> Option<Node> {
        let node = self.unquote(node).unwrap_or(node);
        let Node::Object(span) = node else { return None };
        if !fields.iter().any(|field| field.flattened) {
            return Some(self.members(fields.len(), |index| &fields[index], span));
        }
        let (before, mut layout) = (self.problems.len(), Layout::default());
        self.serde.buffers = true;
        self.lay_out_fields(fields, node, &mut layout)?;
        let node = self.members(layout.fields.len(), |index| layout.fields[index], span);
        for (variants, chosen) in layout.choices {
            if self.is_sound(before) {
                self.confirm_choice(variants, chosen, node, true);
            }
        }
        for (hook, shape, part) in layout.hooks {
            if let (Node::Object(span), true) = (node, self.is_sound(before)) {
                let mut own = self.tree.members(span).to_vec();
                own.retain(|member| {
                    layout.fields[part.clone()]
                        .iter()
                        .any(|field| field.answers_to(self.tree.text(member.key)))
                });
                let own = self.tree.add_object(&own);
                self.run_hook(hook, shape, own);
            }
        }
        Some(node)
    }

    fn lay_out_fields(
        &mut self,
        fields: &'static [Field],
        node: Node,
        layout: &mut Layout,
    ) -> Option<()> {
        for field in fields {
            if field.flattened {
                self.lay_out(field.shape, node, layout)?;
            } else {
                layout.fields.push(field);
            }
        }
        Some(())
    }

    fn lay_out(&mut self, shape: &'static Shape, node: Node, layout: &mut Layout) -> Option<()> {
        let before = self.problems.len();
        match shape {
            Shape::Named(link) => {
                let start = layout.fields.len();
                self.lay_out(link.def().shape, node, layout)?;
                layout
                    .hooks
                    .extend(link.def().hook.map(|hook| (hook, shape, start..layout.fields.len())));
                return Some(());
            }
            Shape::Object(fields) => return self.lay_out_fields(fields, node, layout),
            Shape::Union { tagging, variants } => {
                if let Some(chosen) = self.variant(*tagging, variants, node, true) {
                    if let Tagging::Untagged = tagging {
                        layout.choices.push((variants, chosen));
                    }
                    return self.lay_out(variants[chosen].shape, node, layout);
                }
            }
            Shape::Choice { names, .. } => {
                if let Some(index) = self.named_by_key(names, node) {
                    layout.fields.push(&names[index]);
                    return Some(());
                }
            }
            _ => {}
        }
        if self.problems.len() == before {
            self.problem(&format!("expected also the keys of {}", super::expectation(shape)));
        }
        None
    }

    /// Conforms the members in `span` to the `count` fields that `field` gives.
    fn members(
        &mut self,
        count: usize,
        field: impl Fn(usize) -> &'static Field + Copy,
        span: Span,
    ) -> Node {
        let base = self.slots.len();
        self.slots.resize(base + count, None);
        let mut untouched = true;
        for position in 0..span.len() {
            if self.problems.len() >= MAX_PROBLEMS {
                break;
            }
            let Member { key, value } = self.tree.members(span)[position];
            let key = self.tree.text(key);
            let index = if position < count && field(position).key.raw == key {
                position
            } else {
                untouched = false;
                match names::find((0..count).map(field), key) {
                    Some(Found::Exact(index)) => index,
                    Some(Found::Alike(index)) if self.context.repairs => {
                        self.repairs.add(Repair::Case);
                        index
                    }
                    None if self.context.stored => continue,
                    _ => {
                        let (key, known) = (excerpt(key, 64), names::listed((0..count).map(field)));
                        let lead = if count == 0 { "there are none" } else { "the keys are " };
                        self.problem_under(
                            [Segment::Key(&key)],
                            &format!("unknown key; {lead}{known}"),
                        );
                        continue;
                    }
                }
            };
            let conformed = self.under(Segment::Key(field(index).key.raw), |this| {
                this.member(field(index), value, base + index)
            });
            untouched &= conformed == value && !is_absent(field(index), conformed);
        }
        let node = if untouched && span.len() == count {
            Node::Object(span)
        } else {
            self.rebuild(count, field, base)
        };
        self.slots.truncate(base);
        node
    }

    /// Conforms the value of one member and puts it into its slot.
    fn member(&mut self, field: &'static Field, value: Node, slot: usize) -> Node {
        let absent =
            field.defaulted && (value == Node::Null || self.is_null_word(field.shape, value));
        let before = self.problems.len();
        let outer = self.choices;
        self.choices = outer.filter(|_| field.heir);
        let value = if absent { Node::Null } else { self.conform(field.shape, value) };
        self.choices = outer;
        if field.defaulted {
            self.offer_null(before);
        }
        if let Some(earlier) = self.slots[slot] {
            let same = self.tree.canonical(earlier) == self.tree.canonical(value);
            if !same || self.mend(Repair::Repeated).is_none() {
                self.problem("this key is given twice; give it once");
            }
        }
        *self.slots[slot].get_or_insert(value)
    }

    /// The object that the slots from `base` on make, with keys as serde spells them.
    fn rebuild(
        &mut self,
        count: usize,
        field: impl Fn(usize) -> &'static Field,
        base: usize,
    ) -> Node {
        let mut members = Vec::with_capacity(count);
        for index in 0..count {
            let field = field(index);
            let value = match self.slots[base + index] {
                Some(value) if !is_absent(field, value) => value,
                None if self.context.unfinished => continue,
                // The comment may say that this key was left out, not that it has no value.
                None if self.repairs.has(Repair::Comment) => {
                    let why = "this key is missing; give every key and no comment";
                    self.problem_under([Segment::Key(field.key.raw)], why);
                    continue;
                }
                _ if field.defaulted => continue,
                // Spelled out, since serde wants the key where the field has its own deserializer.
                _ if matches!(field.shape.bare(), Shape::Option(_)) => Node::Null,
                _ => {
                    self.problem_under([Segment::Key(field.key.raw)], "this key is missing");
                    continue;
                }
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
