//! Const questions about a shape, shared by the renderers and the compile-time checks.

use super::format::Format;
use super::rules::Rules;
use super::shape::{Def, Field, Link, Shape, def, each};

/// How many newtypes may wrap a value. Only a type that is its own content gets past it.
const MAX_WRAPPERS: usize = 64;

/// A shape with its names, rules and `Option`s taken off.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub core: &'static Shape,
    pub nullable: bool,
    pub rules: Rules,
    /// The outermost derived type.
    pub named: Option<Link>,
}

impl View {
    /// `generics` are the generic types that a [`Shape::Recur`] may stand for.
    pub(crate) const fn of(shape: &'static Shape, rules: &Rules, generics: &[Link]) -> Self {
        let mut view = Self { core: shape, nullable: false, rules: *rules, named: None };
        let mut wrappers = 0;
        loop {
            view.core = match view.core {
                Shape::Option(inner) => {
                    view.nullable = true;
                    inner
                }
                Shape::Ruled { rules, inner } => {
                    view.rules = view.rules.and(rules);
                    inner
                }
                Shape::Named(_) | Shape::Recur { .. } if wrappers < MAX_WRAPPERS => {
                    let Some(link) = link_of(view.core, generics) else { return view };
                    if wrappers == 0 {
                        view.named = Some(link);
                    }
                    wrappers += 1;
                    link.def().shape
                }
                _ => return view,
            };
        }
    }

    pub(crate) const fn bare(shape: &'static Shape) -> Self {
        Self::of(shape, &Rules::NONE, &[])
    }

    /// The format of a string, from its type or its rules.
    pub(crate) const fn format(&self) -> Option<Format> {
        if let Shape::String(Some(it)) = self.core { Some(it.format) } else { self.rules.format }
    }
}

pub(crate) const fn link_of(shape: &Shape, generics: &[Link]) -> Option<Link> {
    if let Shape::Recur { id, .. } = shape {
        each!(link in generics => if link.id == *id { return Some(*link) });
    }
    if let Shape::Named(link) = shape { Some(*link) } else { None }
}

/// The derived type that a root is, or is a list or an option of.
pub(crate) const fn subject(shape: &Shape) -> &'static Def {
    match (shape, shape.inner()) {
        (Shape::Named(link), _) => link.def(),
        (_, Some(inner)) => subject(inner),
        _ => &const { def(["answer", "answer", ""], &Shape::Null) },
    }
}

/// Whether an object has one set of keys, which it has unless an enum is flattened into it.
pub(crate) const fn is_one_object(fields: &[Field]) -> bool {
    each!(field in fields => if field.flattened {
        match View::bare(field.shape).core {
            Shape::Object(inner) if is_one_object(inner) => {}
            _ => return false,
        }
    });
    true
}

/// The derived types around a value, innermost first.
pub(crate) struct Ancestors<'a> {
    pub id: u64,
    pub depth: usize,
    pub outer: Option<&'a Ancestors<'a>>,
}

impl<'a> Ancestors<'a> {
    pub(crate) const NOTHING: Self = Self { id: 0, depth: 0, outer: None };

    pub(crate) const fn and(&'a self, id: u64) -> Self {
        Self { id, depth: self.depth + 1, outer: Some(self) }
    }

    const fn holds(&self, id: u64) -> bool {
        let mut around = self;
        while let (Some(outer), false) = (around.outer, around.id == id) {
            around = outer;
        }
        around.id == id
    }
}

/// Searches for a value that ends.
pub(crate) struct Finite {
    /// A type that is taken to have such a value.
    granted: u64,
    /// Const evaluation is limited in steps and frames. When either runs low, the answer is yes.
    fuel: usize,
    frames: usize,
}

impl Finite {
    const MAX_FRAMES: usize = 48;

    pub(crate) const fn granting(granted: u64) -> Self {
        Self { granted, fuel: 4000, frames: 0 }
    }

    /// Whether `shape` has a value that contains none of the types `around` it. A `filled` list
    /// cannot be empty.
    pub(crate) const fn search(&mut self, shape: &Shape, around: &Ancestors, filled: bool) -> bool {
        if self.fuel == 0 || self.frames > Self::MAX_FRAMES {
            return true;
        }
        (self.fuel, self.frames) = (self.fuel - 1, self.frames + 1);
        let ends = match shape {
            Shape::Recur { id, .. } => *id == self.granted,
            Shape::Named(link) if link.id == self.granted => true,
            Shape::Named(link) => {
                !around.holds(link.id)
                    && self.search(link.def().shape, &around.and(link.id), filled)
            }
            Shape::Ruled { rules, inner } => {
                self.search(inner, around, filled || rules.min_len > 0)
            }
            Shape::List { item, size, .. } if filled || matches!(size, Some(1..)) => {
                self.search(item, around, false)
            }
            // A union needs one variant that ends, and an object all of its fields to.
            _ => 'parts: {
                let any = matches!(shape, Shape::Union { .. });
                each!(part in shape.parts() => if (part.defaulted || self.search(part.shape, around, false)) == any {
                    break 'parts any;
                });
                !any
            }
        };
        self.frames -= 1;
        ends
    }
}

/// A set of hashes for const code, where comparing names in pairs takes too many steps.
pub(crate) struct Table {
    slots: [u64; Self::SLOTS],
    len: usize,
}

impl Table {
    pub(crate) const SLOTS: usize = 4096;
    pub(crate) const EMPTY: Self = Self { slots: [0; Self::SLOTS], len: 0 };

    /// Where `hash` is or would go, and whether it is there.
    pub(crate) const fn find(&self, hash: u64) -> (usize, bool) {
        let mut slot = (hash >> 8) as usize % Self::SLOTS;
        while self.slots[slot] != 0 && self.slots[slot] != hash {
            slot = (slot + 1) % Self::SLOTS;
        }
        (slot, self.slots[slot] != 0)
    }

    /// Adds `hash`, and answers as [`Self::find`] did before.
    pub(crate) const fn insert(&mut self, hash: u64) -> (usize, bool) {
        let (slot, present) = self.find(hash);
        self.len += !present as usize;
        assert!(self.len < Self::SLOTS, "this schema has over 4,000 types or keys; split it");
        self.slots[slot] = hash;
        (slot, present)
    }
}
