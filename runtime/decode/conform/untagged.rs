//! Foresees what serde will do with an untagged enum.
//!
//! Serde tries each variant in turn on a copy of the value, and ignores unknown keys. So it can
//! pick a variant that loses data, and nested enums can cost it exponential time. This follows the
//! same steps with a memo, which is linear, and counts them.

use std::collections::HashMap;

use super::rules::keeps;
use super::scalar::spelled_bool;
use crate::ErrorKind;
use crate::decode::names::{self, Found};
use crate::decode::{Decoder, MAX_DEPTH};
use crate::schema::format::Format;
use crate::schema::shape::{Def, Field, Objection, Shape, Tagging};
use crate::tree::{Node, Span, Tree, number};

/// Serde may take this many steps for each node of a reply, on top of `FREE_STEPS`.
const STEPS_PER_NODE: u64 = 16;
const FREE_STEPS: u64 = 1 << 21;
/// Fewer steps than this are cheaper to take again than to remember.
const WORTH_A_MEMO: u64 = 64;

/// Whose idea of a value that reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lens {
    /// Serde's, outside any untagged enum, where only the cost is of interest.
    Cost,
    Serde,
    /// Serde's, and the constraints too.
    Schema,
    /// Also what conforming would mend: letter case, quoted scalars, null for a default.
    Mended,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    pub lens: Lens,
    /// The shape is flattened into an object with other keys.
    pub flat: bool,
}

impl Reading {
    pub(super) fn by(lens: Lens) -> Self {
        Self { lens, flat: false }
    }

    fn mends(self) -> bool {
        self.lens == Lens::Mended
    }
}

#[derive(Default)]
pub(in crate::decode) struct Simulation {
    /// Whether the value has a part that serde copies before it reads it.
    pub buffers: bool,
    /// Whether it has an untagged enum.
    pub backtracks: bool,
    steps: u64,
    /// The steps that serde has really taken, to find out what a `try_from` says.
    probed: u64,
    choices: HashMap<(usize, Node, Reading), (Option<usize>, u64)>,
    sizes: HashMap<Node, u64>,
}

fn budget(tree: &Tree) -> u64 {
    FREE_STEPS + STEPS_PER_NODE * tree.node_count() as u64
}

/// Whether this is the variant that takes any unknown tag.
pub(super) fn is_other(variant: &Field) -> bool {
    matches!(variant.shape, Shape::Object([tag, ..]) if matches!(tag.shape, Shape::Choice { other: Some(_), .. }))
}

fn find(fields: &[Field], name: &str, reading: Reading) -> Option<usize> {
    let exact = fields.iter().position(|field| !field.flattened && field.answers_to(name));
    exact.or_else(|| {
        reading.mends().then(|| names::find(fields.iter(), name)).flatten().map(Found::index)
    })
}

impl Decoder<'_, '_> {
    /// Whether serde can read `node` in time and memory that are linear in the reply.
    pub(in crate::decode) fn affordable(&mut self, shape: &'static Shape, node: Node) -> bool {
        let nodes = self.tree.node_count() as u64;
        let large = nodes * MAX_DEPTH as u64 > FREE_STEPS;
        if self.context.unfinished || !(self.serde.backtracks || (self.serde.buffers && large)) {
            return true;
        }
        self.serde.steps = 0;
        self.serde.reads(&self.tree, shape, node, Reading::by(Lens::Cost));
        let affordable = self.serde.steps <= budget(&self.tree);
        if !affordable {
            let message = "enums nest too deeply here for serde to read them in linear time; use externally tagged ones";
            self.give_up::<()>(ErrorKind::TooLarge, message);
        }
        affordable
    }
}

impl Simulation {
    /// The first variant that reads `node`.
    pub(super) fn choose(
        &mut self,
        tree: &Tree,
        variants: &'static [Field],
        node: Node,
        reading: Reading,
    ) -> Option<usize> {
        let lens = if reading.lens == Lens::Cost { Lens::Serde } else { reading.lens };
        let reading = Reading { lens, ..reading };
        let key = (variants.as_ptr().addr(), node, reading);
        let outer = std::mem::take(&mut self.steps);
        let (choice, steps) = self.choices.get(&key).copied().unwrap_or_else(|| {
            self.copy(tree, node);
            (
                variants.iter().position(|variant| self.reads(tree, variant.shape, node, reading)),
                self.steps,
            )
        });
        if steps > WORTH_A_MEMO {
            self.choices.insert(key, (choice, steps));
        }
        self.steps = outer.saturating_add(steps);
        choice
    }

    /// Counts the steps of a copy of `node`.
    fn copy(&mut self, tree: &Tree, node: Node) {
        self.steps = self.size(tree, node).saturating_add(self.steps);
    }

    fn size(&mut self, tree: &Tree, node: Node) -> u64 {
        let inside: u64 = match (node, self.sizes.get(&node)) {
            (_, Some(size)) => return *size,
            (Node::Array(items) | Node::Entries(items), _) => {
                tree.items(items).iter().map(|item| self.size(tree, *item)).sum()
            }
            (Node::Object(members), _) => {
                tree.members(members).iter().map(|member| self.size(tree, member.value)).sum()
            }
            _ => return 1,
        };
        if inside > WORTH_A_MEMO {
            self.sizes.insert(node, inside + 1);
        }
        inside + 1
    }

    /// Whether serde would deserialize `node` as `shape`.
    pub(super) fn reads(
        &mut self,
        tree: &Tree,
        shape: &'static Shape,
        node: Node,
        reading: Reading,
    ) -> bool {
        self.steps = self.steps.saturating_add(1);
        let nested = Reading { flat: false, ..reading };
        let number = || match node {
            Node::Number(digits) => number::to_json(tree.text(digits)),
            Node::String(digits) if reading.mends() => number::to_json(tree.text(digits)),
            _ => None,
        };
        match (shape, node) {
            (Shape::Null | Shape::Option(_), Node::Null) | (Shape::Bool, Node::Bool(_)) => true,
            (Shape::Bool, Node::String(text)) => {
                reading.mends() && spelled_bool(tree.text(text)).is_some()
            }
            (Shape::Float { .. }, _) => number().is_some(),
            (Shape::Integer(integer), _) => number().is_some_and(|digits| {
                (reading.mends() || !digits.contains(['.', 'e', 'E']))
                    && number::whole(&digits).is_some_and(|whole| integer.takes(&whole))
            }),
            (_, Node::Quote(_)) if shape.is(Format::Quote) => true,
            (Shape::String(syntax), Node::String(text)) => {
                syntax.is_none_or(|syntax| (syntax.read)(tree.text(text)).is_ok())
            }
            (Shape::Choice { names, other }, Node::String(name)) => {
                other.is_some() || find(names, tree.text(name), reading).is_some()
            }
            (Shape::Choice { names, .. }, Node::Object(members))
                if reading.flat || members.len() == 1 =>
            {
                tree.members(members).iter().any(|member| {
                    member.value == Node::Null
                        && find(names, tree.text(member.key), reading).is_some()
                })
            }
            // To serde, entries are a map and an object may be one.
            (Shape::Object(fields), Node::Entries(entries)) => {
                let given = |field: &Field| {
                    tree.items(entries).iter().any(|entry| {
                        tree.get(*entry, "key")
                            .and_then(|key| tree.string(key))
                            .is_some_and(|key| field.answers_to(key))
                    })
                };
                fields.iter().all(|field| {
                    field.defaulted || field.flattened || field.shape.takes_null() || given(field)
                })
            }
            (Shape::List { item, .. }, Node::Entries(_)) if !item.is_entry() => false,
            (Shape::List { item, .. }, Node::Object(members))
                if item.is_entry() && reading.lens == Lens::Serde =>
            {
                tree.members(members).iter().all(|member| {
                    item.heir().is_some_and(|value| self.reads(tree, value, member.value, nested))
                })
            }
            (Shape::List { item, size, .. }, Node::Array(items) | Node::Entries(items)) => {
                tree.items(items).iter().all(|node| self.reads(tree, item, *node, nested))
                    && size.is_none_or(|size| size == items.len())
            }
            (Shape::Option(inner), _) => self.reads(tree, inner, node, reading),
            (Shape::Ruled { rules, inner }, _) => {
                self.reads(tree, inner, node, reading)
                    && (matches!(reading.lens, Lens::Cost | Lens::Serde)
                        || keeps(rules, inner, tree, node))
            }
            (Shape::Recur { resolve, .. }, _) => self.reads(tree, resolve(), node, reading),
            (Shape::Named(link), _) => self.reads_named(tree, link.def(), node, reading),
            (Shape::Object(fields), Node::Object(members)) => {
                self.reads_object(tree, fields, members, reading)
            }
            (Shape::Union { tagging: Tagging::Untagged, variants }, _) => {
                self.choose(tree, variants, node, reading).is_some()
            }
            (Shape::Union { tagging: Tagging::Key(tag), variants }, _) => {
                self.copy(tree, node);
                let name = tree.get(node, tag).and_then(|name| tree.string(name));
                let variant = name.and_then(|name| {
                    find(variants, name, reading).or_else(|| variants.iter().position(is_other))
                });
                variant.is_some_and(|index| self.reads(tree, variants[index].shape, node, reading))
            }
            (Shape::Union { variants, .. }, Node::Object(members))
                if reading.flat || members.len() == 1 =>
            {
                let index = tree
                    .members(members)
                    .iter()
                    .find_map(|member| find(variants, tree.text(member.key), reading));
                self.reads(tree, variants[index.unwrap_or(0)].shape, node, reading)
            }
            (Shape::Union { variants, .. }, Node::String(_)) => {
                self.reads(tree, variants[0].shape, node, reading)
            }
            _ => false,
        }
    }

    fn reads_named(&mut self, tree: &Tree, def: &Def, node: Node, reading: Reading) -> bool {
        let before = self.steps;
        let reads = match (def.shape, node) {
            (Shape::Object(fields), Node::Array(items)) => {
                self.reads_in_order(tree, fields, tree.items(items), Reading::by(reading.lens))
            }
            (inner, _) => self.reads(tree, inner, node, reading),
        };
        let probes = reads && matches!(reading.lens, Lens::Serde | Lens::Schema);
        let Some(hook) = def.hook.filter(|_| probes) else { return reads };
        self.probed = self.probed.saturating_add(self.steps - before);
        self.probed > budget(tree) || !matches!(hook(tree.at(node)), Err(Objection::Unreadable(_)))
    }

    fn reads_object(
        &mut self,
        tree: &Tree,
        fields: &'static [Field],
        members: Span,
        reading: Reading,
    ) -> bool {
        let (nested, flat) =
            (Reading { flat: false, ..reading }, Reading { flat: true, ..reading });
        let closed = !reading.flat && fields.iter().any(|field| field.closed);
        let mut given = vec![false; fields.len()];
        for member in tree.members(members) {
            match find(fields, tree.text(member.key), reading)
                .filter(|index| !fields[*index].flattened)
            {
                // A repeated key is left to conforming, which reads each of its values.
                Some(index) if given[index] => {}
                Some(index) => {
                    given[index] = true;
                    let absent =
                        reading.mends() && fields[index].defaulted && member.value == Node::Null;
                    if !absent && !self.reads(tree, fields[index].shape, member.value, nested) {
                        return false;
                    }
                }
                None if closed => return false,
                None => {}
            }
        }
        fields.iter().zip(given).all(|(field, given)| {
            if !field.flattened {
                return given || field.defaulted || matches!(field.shape.bare(), Shape::Option(_));
            }
            self.copy(tree, Node::Object(members));
            self.reads(tree, field.shape, Node::Object(members), flat)
        })
    }

    /// Serde also reads a struct from a list of its fields.
    fn reads_in_order(
        &mut self,
        tree: &Tree,
        fields: &'static [Field],
        items: &[Node],
        reading: Reading,
    ) -> bool {
        !reading.mends()
            && items.len() <= fields.len()
            && fields.iter().enumerate().all(|(index, field)| match items.get(index) {
                Some(item) => !field.flattened && self.reads(tree, field.shape, *item, reading),
                None => field.defaulted,
            })
    }
}
