//! Foresees what serde will do with an untagged enum.
//!
//! Serde tries each variant in turn on a copy of the value, and ignores unknown keys. So it can
//! pick a variant that loses data, and nested enums can cost it exponential time. This follows the
//! same steps with a memo, which is linear, and counts them.

use std::collections::HashMap;

use super::rules::keeps;
use super::scalar::spelled_bool;
use crate::ErrorKind;
use crate::decode::TextKind;
use crate::decode::{Decoder, MAX_DEPTH};
use crate::json::{ByteRange, Member, Node, Tree, number};
use crate::schema::format::Format;
use crate::schema::names;
use crate::schema::shape::{Def, Field, HookError, Shape, Tagging};

/// Serde may take this many steps for each node of a reply, on top of `FREE_STEPS`.
const STEPS_PER_NODE: u64 = 16;
const FREE_STEPS: u64 = 1 << 21;
/// Fewer steps than this are cheaper to take again than to remember.
const WORTH_A_MEMO: u64 = 64;

/// Whose idea of a value that reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Strictness {
    /// Serde's, outside any untagged enum, where only the cost is of interest.
    Cost,
    Serde,
    /// Serde's, and the constraints too.
    Schema,
    /// Also what conforming would mend: letter case, quoted scalars, null for a default.
    Mended,
}

/// The address of the variants, the value, the lens, and whether it is flattened.
type Question = (usize, Node, Strictness, bool);

#[derive(Default)]
pub(in crate::decode) struct Memo {
    /// Whether the value has a part that serde copies before it reads it.
    pub buffers: bool,
    /// Whether it has an untagged enum.
    pub backtracks: bool,
    /// The steps that serde has really taken, to find out what a `try_from` says.
    probed: u64,
    choices: HashMap<Question, (Option<usize>, u64)>,
    sizes: HashMap<Node, u64>,
}

/// In its methods, `flat` says that the shape is flattened into an object with other keys.
pub(super) struct Simulation<'a> {
    tree: &'a Tree<'a>,
    memo: &'a mut Memo,
    lens: Strictness,
    steps: u64,
}

/// Whether this is the variant that takes any unknown tag.
pub(super) fn is_other(variant: &Field) -> bool {
    matches!(variant.shape, Shape::Object([tag, ..]) if matches!(tag.shape, Shape::Choice { other: Some(_), .. }))
}

impl Decoder<'_, '_> {
    pub(super) fn simulate(&mut self, lens: Strictness) -> Simulation<'_> {
        Simulation { tree: &self.tree, memo: &mut self.serde, lens, steps: 0 }
    }

    /// Whether serde can read `node` in time and memory that are linear in the reply.
    pub(in crate::decode) fn affordable(&mut self, shape: &'static Shape, node: Node) -> bool {
        let large = (self.tree.node_count() * MAX_DEPTH) as u64 > FREE_STEPS;
        if self.context.kind == TextKind::Unfinished
            || !(self.serde.backtracks || (self.serde.buffers && large))
        {
            return true;
        }
        let mut serde = self.simulate(Strictness::Cost);
        serde.reads(shape, node, false);
        let why = "enums nest too deeply here for serde to read them in linear time; use externally tagged ones";
        serde.steps <= serde.budget() || self.give_up::<()>(ErrorKind::TooLarge, why).is_some()
    }
}

impl Simulation<'_> {
    fn budget(&self) -> u64 {
        FREE_STEPS + STEPS_PER_NODE * self.tree.node_count() as u64
    }

    fn find(&self, fields: &[Field], name: &str) -> Option<usize> {
        let exact = fields.iter().position(|field| !field.flattened && field.answers_to(name));
        let near = || names::find(fields.iter(), name);
        let found = if self.lens == Strictness::Mended { exact.or_else(near) } else { exact };
        found.filter(|index| !fields[*index].flattened)
    }

    /// The first variant that reads `node`.
    pub(super) fn choose(&mut self, variants: &[Field], node: Node, flat: bool) -> Option<usize> {
        let lens = if self.lens == Strictness::Cost { Strictness::Serde } else { self.lens };
        let key = (variants.as_ptr().addr(), node, lens, flat);
        let (choice, steps) = self.memo.choices.get(&key).copied().unwrap_or_else(|| {
            let steps = self.size(node);
            let mut inner = Simulation { tree: self.tree, memo: self.memo, lens, steps };
            (variants.iter().position(|it| inner.reads(it.shape, node, flat)), inner.steps)
        });
        if steps > WORTH_A_MEMO {
            self.memo.choices.insert(key, (choice, steps));
        }
        self.steps = self.steps.saturating_add(steps);
        choice
    }

    /// The steps that a copy of `node` takes.
    fn size(&mut self, node: Node) -> u64 {
        if let Some(size) = self.memo.sizes.get(&node) {
            return *size;
        }
        let size = 1 + self.tree.children(node).map(|child| self.size(child)).sum::<u64>();
        if size > WORTH_A_MEMO {
            self.memo.sizes.insert(node, size);
        }
        size
    }

    fn reads_all(&mut self, shape: &'static Shape, container: Node) -> bool {
        self.tree.children(container).all(|child| self.reads(shape, child, false))
    }

    /// Whether serde would deserialize `node` as `shape`.
    pub(super) fn reads(&mut self, shape: &'static Shape, node: Node, flat: bool) -> bool {
        self.steps = self.steps.saturating_add(1);
        let (tree, mends) = (self.tree, self.lens == Strictness::Mended);
        let digits = tree.scalar(node).filter(|_| mends || matches!(node, Node::Number(_)));
        // The members of which one may name a variant.
        let named = Some(tree.members_of(node)).filter(|members| flat || members.len() == 1);
        let mut keys = named.into_iter().flatten().map(|it| (tree.text(it.key), it.value));
        match (shape, node) {
            (Shape::Null | Shape::Option(_), Node::Null) => true,
            (Shape::Bool, Node::False | Node::True) => true,
            (Shape::Bool, Node::String(text)) => mends && spelled_bool(tree.text(text)).is_some(),
            (Shape::Float { .. }, _) => digits.and_then(number::to_json).is_some(),
            (Shape::Integer(integer), _) => digits.and_then(number::to_json).is_some_and(|json| {
                number::whole(&json).is_some_and(|it| integer.takes(&it) && (mends || it == json))
            }),
            (_, Node::Quote(_)) if shape.is(Format::Quote) => true,
            (Shape::String(syntax), Node::String(text)) => {
                syntax.is_none_or(|syntax| (syntax.read)(tree.text(text)).is_ok())
            }
            (Shape::Choice { names, other }, Node::String(name)) => {
                other.or(self.find(names, tree.text(name))).is_some()
            }
            (Shape::Choice { names, .. }, _) => {
                keys.any(|(key, value)| value == Node::Null && self.find(names, key).is_some())
            }
            // To serde, entries are a map and an object may be one.
            (Shape::List { item, .. }, Node::Entries(_)) if !item.is_entry() => false,
            (Shape::List { item, .. }, Node::Object(_)) if item.is_entry() => {
                self.lens == Strictness::Serde
                    && item.inheriting_value().is_some_and(|it| self.reads_all(it, node))
            }
            (Shape::Object(fields), Node::Entries(_)) => fields.iter().all(|field| {
                let mut keys =
                    tree.children(node).filter_map(|it| tree.string(tree.get(it, "key")?));
                field.is_optional() || field.flattened || keys.any(|key| field.answers_to(key))
            }),
            (Shape::List { item, size, .. }, Node::Array(items) | Node::Entries(items)) => {
                self.reads_all(item, node) && size.is_none_or(|size| size == items.len())
            }
            (Shape::Option(inner), _) => self.reads(inner, node, flat),
            (Shape::Ruled { rules, inner }, _) => {
                let blind = matches!(self.lens, Strictness::Cost | Strictness::Serde);
                self.reads(inner, node, flat) && (blind || keeps(rules, inner, tree, node))
            }
            (Shape::Recur { resolve, .. }, _) => self.reads(resolve(), node, flat),
            (Shape::Named(link), _) => self.reads_named(link.def(), node, flat),
            (Shape::Object(fields), Node::Object(members)) => {
                self.reads_object(fields, members, flat)
            }
            (Shape::Union { tagging, variants }, _) => {
                let chosen = match tagging {
                    Tagging::Untagged => return self.choose(variants, node, flat).is_some(),
                    Tagging::External => {
                        keys.find_map(|(key, _)| self.find(variants, key)).or(Some(0))
                    }
                    Tagging::Key(tag) => {
                        self.steps = self.size(node).saturating_add(self.steps);
                        let name = tree.get(node, tag).and_then(|name| tree.string(name));
                        name.and_then(|it| {
                            self.find(variants, it).or(variants.iter().position(is_other))
                        })
                    }
                };
                chosen.is_some_and(|index| self.reads(variants[index].shape, node, flat))
            }
            _ => false,
        }
    }

    fn reads_named(&mut self, def: &Def, node: Node, flat: bool) -> bool {
        let (tree, before) = (self.tree, self.steps);
        let reads = match (def.shape, node) {
            // Serde also reads a struct from a list of its fields.
            (Shape::Object(fields), Node::Array(items)) if self.lens != Strictness::Mended => {
                let mut items = tree.items(items).iter();
                let next = |field: &Field| match items.next() {
                    Some(item) => !field.flattened && self.reads(field.shape, *item, false),
                    None => field.defaulted,
                };
                fields.iter().all(next) && items.next().is_none()
            }
            (inner, _) => self.reads(inner, node, flat),
        };
        let probes = reads && matches!(self.lens, Strictness::Serde | Strictness::Schema);
        let Some(hook) = def.hook.filter(|_| probes) else { return reads };
        self.memo.probed = self.memo.probed.saturating_add(self.steps - before);
        self.memo.probed > self.budget()
            || !matches!(hook(tree.at(node)), Err(HookError::Unreadable(_)))
    }

    fn reads_object(&mut self, fields: &[Field], members: ByteRange, flat: bool) -> bool {
        let closed = !flat && fields.iter().any(|field| field.closed);
        let (node, mut given) = (Node::Object(members), vec![false; fields.len()]);
        let members = self.tree.members(members);
        let reads_member = |Member { key, value }: &Member| {
            let Some(index) = self.find(fields, self.tree.text(*key)) else { return !closed };
            let Field { defaulted, shape, .. } = fields[index];
            let absent = self.lens == Strictness::Mended && defaulted && *value == Node::Null;
            // A repeated key is left to conforming, which reads each of its values.
            std::mem::replace(&mut given[index], true) || absent || self.reads(shape, *value, false)
        };
        members.iter().all(reads_member)
            && fields.iter().zip(given).all(|(field, given)| {
                if !field.flattened {
                    return given || field.is_optional();
                }
                self.steps = self.size(node).saturating_add(self.steps);
                self.reads(field.shape, node, true)
            })
    }
}
