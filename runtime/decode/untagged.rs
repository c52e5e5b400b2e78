//! Foresees what serde will do with an untagged enum.
//!
//! Serde tries each variant in turn on a copy of the value, and ignores unknown keys. So it can
//! pick a variant that loses data, and nested enums can cost it exponential time. This follows the
//! same steps with a memo, which is linear, and counts them.

use std::collections::HashMap;

use super::conform::spelled_bool;
use super::names::{self, Found};
use super::{Decoder, number};
use crate::ErrorKind;
use crate::schema::shape::{Field, Objection, Shape, Tagging};
use crate::tree::{Node, Span, Tree};

/// Serde may take this many steps for each node of a reply, on top of `FREE_STEPS`.
const STEPS_PER_NODE: u64 = 16;
const FREE_STEPS: u64 = 1 << 21;
/// Fewer steps than this are cheaper to take again than to remember.
const WORTH_A_MEMO: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Manner {
    /// Also take what conforming would mend: letter case, quoted scalars, null for a default.
    pub loose: bool,
    /// The shape is flattened into an object with other keys.
    pub flat: bool,
}

impl Manner {
    pub(super) const EXACT: Self = Self { loose: false, flat: false };
}

#[derive(Default)]
pub(super) struct Simulation {
    /// Whether the value has a part that serde copies before it reads it.
    pub buffers: bool,
    /// Whether it has an untagged enum.
    pub backtracks: bool,
    steps: u64,
    choices: HashMap<(usize, Node, Manner), (Option<usize>, u64)>,
    sizes: HashMap<Node, u64>,
}

pub(super) fn takes_null(shape: &'static Shape) -> bool {
    match shape.bare() {
        Shape::Union { variants, .. } => variants.iter().any(|variant| takes_null(variant.shape)),
        shape => matches!(shape, Shape::Option(_) | Shape::Null),
    }
}

/// Whether this is the variant that takes any unknown tag.
pub(super) fn is_other(variant: &Field) -> bool {
    matches!(variant.shape, Shape::Object([tag, ..]) if matches!(tag.shape, Shape::Choice { other: Some(_), .. }))
}

fn find(fields: &[Field], name: &str, manner: Manner) -> Option<usize> {
    let exact = fields.iter().position(|field| !field.flattened && field.answers_to(name));
    exact.or_else(|| {
        manner.loose.then(|| names::find(fields.iter(), name)).flatten().map(Found::index)
    })
}

impl Decoder<'_> {
    /// Whether serde can read `node` in time and memory that are linear in the reply.
    pub(super) fn affordable(&mut self, shape: &'static Shape, node: Node) -> bool {
        let nodes = self.tree.node_count() as u64;
        let large = nodes * super::MAX_DEPTH as u64 > FREE_STEPS;
        if !(self.serde.backtracks || (self.serde.buffers && large)) {
            return true;
        }
        self.serde.steps = 0;
        self.serde.reads(&self.tree, shape, node, Manner::EXACT);
        let affordable = self.serde.steps <= FREE_STEPS + STEPS_PER_NODE * nodes;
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
        manner: Manner,
    ) -> Option<usize> {
        let key = (variants.as_ptr().addr(), node, manner);
        let outer = std::mem::take(&mut self.steps);
        let (choice, steps) = self.choices.get(&key).copied().unwrap_or_else(|| {
            self.copy(tree, node);
            (
                variants.iter().position(|variant| self.reads(tree, variant.shape, node, manner)),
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
            (Node::Array(items), _) => {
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
        manner: Manner,
    ) -> bool {
        self.steps = self.steps.saturating_add(1);
        let nested = Manner { flat: false, ..manner };
        let number = || match node {
            Node::Number(digits) => number::to_json(tree.text(digits)),
            Node::String(digits) if manner.loose => number::to_json(tree.text(digits)),
            _ => None,
        };
        match (shape, node) {
            (Shape::Null | Shape::Option(_), Node::Null) | (Shape::Bool, Node::Bool(_)) => true,
            (Shape::Bool, Node::String(text)) => {
                manner.loose && spelled_bool(tree.text(text)).is_some()
            }
            (Shape::Float { .. }, _) => number().is_some(),
            (Shape::Integer(integer), _) => number().is_some_and(|digits| {
                (manner.loose || !digits.contains(['.', 'e', 'E']))
                    && number::whole(&digits).is_ok_and(|whole| whole.fits(integer))
            }),
            (Shape::String(syntax), Node::String(text)) => {
                syntax.is_none_or(|syntax| (syntax.read)(tree.text(text)).is_some())
            }
            (Shape::Choice { names, other }, Node::String(name)) => {
                other.is_some() || find(names, tree.text(name), manner).is_some()
            }
            (Shape::Choice { names, .. }, Node::Object(members))
                if manner.flat || members.len() == 1 =>
            {
                tree.members(members).iter().any(|member| {
                    member.value == Node::Null
                        && find(names, tree.text(member.key), manner).is_some()
                })
            }
            (Shape::List { item, size, .. }, Node::Array(items)) => {
                tree.items(items).iter().all(|node| self.reads(tree, item, *node, nested))
                    && size.is_none_or(|size| size == items.len())
            }
            (Shape::Option(inner) | Shape::Ruled { inner, .. }, _) => {
                self.reads(tree, inner, node, manner)
            }
            (Shape::Recur { resolve, .. }, _) => self.reads(tree, resolve(), node, manner),
            (Shape::Named(link), _) => match (link.def().shape, node) {
                (Shape::Object(fields), Node::Array(items)) => {
                    self.reads_in_order(tree, fields, tree.items(items), nested)
                }
                (inner, Node::Array(_) | Node::Object(_)) => self.reads(tree, inner, node, manner),
                (inner, _) => {
                    let hook = link.def().hook.filter(|_| !manner.loose);
                    self.reads(tree, inner, node, manner)
                        && !hook.is_some_and(|hook| {
                            matches!(hook(tree.at(node)), Err(Objection::Unreadable(_)))
                        })
                }
            },
            (Shape::Object(fields), Node::Object(members)) => {
                self.reads_object(tree, fields, members, manner)
            }
            (Shape::Union { tagging: Tagging::Untagged, variants }, _) => {
                self.choose(tree, variants, node, manner).is_some()
            }
            (Shape::Union { tagging: Tagging::Key(tag), variants }, _) => {
                self.copy(tree, node);
                let name = tree.get(node, tag).and_then(|name| tree.string(name));
                let variant = name.and_then(|name| {
                    find(variants, name, manner).or_else(|| variants.iter().position(is_other))
                });
                variant.is_some_and(|index| self.reads(tree, variants[index].shape, node, manner))
            }
            (Shape::Union { variants, .. }, Node::Object(members))
                if manner.flat || members.len() == 1 =>
            {
                let index = tree
                    .members(members)
                    .iter()
                    .find_map(|member| find(variants, tree.text(member.key), manner));
                self.reads(tree, variants[index.unwrap_or(0)].shape, node, manner)
            }
            (Shape::Union { variants, .. }, Node::String(_)) => {
                self.reads(tree, variants[0].shape, node, manner)
            }
            _ => false,
        }
    }

    fn reads_object(
        &mut self,
        tree: &Tree,
        fields: &'static [Field],
        members: Span,
        manner: Manner,
    ) -> bool {
        let (nested, flat) = (Manner { flat: false, ..manner }, Manner { flat: true, ..manner });
        let closed = !manner.flat && fields.iter().any(|field| field.closed);
        let mut given = vec![false; fields.len()];
        for member in tree.members(members) {
            match find(fields, tree.text(member.key), manner)
                .filter(|index| !fields[*index].flattened)
            {
                // A repeated key is left to conforming, which reads each of its values.
                Some(index) if given[index] => {}
                Some(index) => {
                    given[index] = true;
                    let absent =
                        manner.loose && fields[index].defaulted && member.value == Node::Null;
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
        manner: Manner,
    ) -> bool {
        !manner.loose
            && items.len() <= fields.len()
            && fields.iter().enumerate().all(|(index, field)| match items.get(index) {
                Some(item) => !field.flattened && self.reads(tree, field.shape, *item, manner),
                None => field.defaulted,
            })
    }
}
