//! Finds the types that are written once under a name: those that contain themselves, and in an
//! outline those that occur more than once.

use super::out::Out;
use crate::schema::rules::Rules;
use crate::schema::shape::{Link, Shape, count, each, mix};
use crate::schema::view::{Table, View};

/// How many definitions and generic types a schema may have.
const MOST: usize = 128;

/// A named definition. The nullable form of a type is one of its own, since DeepSeek refuses a
/// `$ref` as a branch of `anyOf`.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub link: Link,
    pub shape: &'static Shape,
    pub nullable: bool,
}

pub(crate) struct Plan {
    pub definitions: [Definition; MOST],
    /// How many of them are recursive; those come first.
    pub recursive: usize,
    pub len: usize,
    /// Whether a null may stand anywhere.
    pub nullable: bool,
    generics: [Link; MOST],
    generics_len: usize,
}

struct Search {
    plan: Plan,
    seen: Table,
    open: [bool; Table::SLOTS],
    /// Only its definitions are used.
    repeated: Plan,
}

impl Plan {
    const EMPTY: Self = Self {
        definitions: [Definition { link: Link::VACANT, shape: &Shape::Null, nullable: false }; _],
        recursive: 0,
        len: 0,
        nullable: false,
        generics: [Link::VACANT; _],
        generics_len: 0,
    };

    pub(crate) const fn of(root: &'static Shape) -> Self {
        let (plan, repeated) = (Self::EMPTY, Self::EMPTY);
        let mut search = Search { plan, seen: Table::EMPTY, open: [false; _], repeated };
        search.value(root, false);
        let Search { mut plan, repeated, .. } = search;
        plan.recursive = plan.len;
        count!(index in 0, repeated.len => if plan.len < MOST {
            plan.add(repeated.definitions[index], None);
        });
        plan
    }

    pub(crate) const fn generics(&self) -> &[Link] {
        self.generics.split_at(self.generics_len).0
    }

    /// Adds a definition, unless its type has one that is so `nullable`.
    const fn add(&mut self, definition: Definition, nullable: Option<bool>) {
        if self.position(definition.link, nullable).is_none() {
            assert!(self.len < MOST, "this schema has over 128 recursive types; split it");
            self.definitions[self.len] = definition;
            self.len += 1;
        }
    }

    const fn position(&self, link: Link, nullable: Option<bool>) -> Option<usize> {
        count!(index in 0, self.len => {
            let own = &self.definitions[index];
            if own.link.id == link.id && !matches!(nullable, Some(it) if it != own.nullable) {
                return Some(index);
            }
        });
        None
    }

    /// The definition that a value must refer to, if any. With `repeated`, also one that it may.
    pub(crate) const fn find(&self, view: &View, defaulted: bool, repeated: bool) -> Option<usize> {
        let (Some(link), 1..) = (view.named, self.len) else { return None };
        match self.position(link, None) {
            Some(index) if index < self.recursive => {
                self.position(link, Some(view.nullable || defaulted))
            }
            found if repeated => found,
            _ => None,
        }
    }

    /// Writes a name that is unique and needs no escape in a `$ref`.
    pub(crate) const fn name(&self, index: usize, out: &mut Out) {
        let (own, mut taken) = (self.definitions[index].spell(out), false);
        count!(other in 0, index => taken |= self.definitions[other].spell(&mut Out::<[u8; 0]>::new()) == own);
        if taken {
            out.ascii(b'_');
            out.number(index as i128 + 1);
        }
    }
}

impl Definition {
    /// Writes the letters and digits of the name, and gives their hash.
    const fn spell(&self, out: &mut Out) -> u64 {
        let (start, mut spelled) = (out.len(), 0);
        each!(part in &[if self.nullable { "Opt" } else { "" }, self.link.def().name] => {
            each!(byte in part.as_bytes() => if byte.is_ascii_alphanumeric() {
                out.ascii(*byte);
                spelled = mix(spelled, *byte as u64);
            });
        });
        if out.len() == start {
            out.push("_");
        }
        spelled
    }
}

impl Search {
    /// Visits a place where a `$ref` may stand. Every cycle passes through one.
    const fn value(&mut self, shape: &'static Shape, defaulted: bool) {
        self.plan.nullable |= defaulted;
        if let Shape::String(_) | Shape::Integer(_) | Shape::Float { .. } | Shape::Bool = shape {
            return;
        }
        let view = self.view(shape);
        let Some(link) = view.named else { return self.inside(view.core) };
        let nullable = view.nullable || defaulted;
        let (slot, seen) = self.seen.insert(mix(link.id, nullable as u64));
        let shape = without_field_rules(shape);
        let again = self.seen.insert(mix(link.id, 3)).1;
        if again && self.repeated.len < MOST && is_long(link, &view) {
            self.repeated.add(Definition { link, shape, nullable: false }, None);
        }
        if !seen {
            self.open[slot] = true;
            self.inside(view.core);
            self.open[slot] = false;
        } else if self.open[slot] {
            self.plan.add(Definition { link, shape, nullable }, Some(nullable));
        }
    }

    const fn inside(&mut self, core: &'static Shape) {
        self.plan.nullable |= matches!(core, Shape::Null);
        if let Shape::List { item, .. } = core {
            self.value(item, false);
        }
        each!(part in core.parts() => if part.flattened || matches!(core, Shape::Union { .. }) {
            let core = self.view(part.shape).core;
            self.inside(core);
        } else {
            self.value(part.shape, part.defaulted);
        });
    }

    /// The view of a shape, after noting the generic types on the way to its core.
    const fn view(&mut self, shape: &'static Shape) -> View {
        let (mut layer, plan) = (shape, &mut self.plan);
        loop {
            plan.nullable |= matches!(layer, Shape::Option(_));
            layer = match layer {
                Shape::Option(inner) | Shape::Ruled { inner, .. } => inner,
                Shape::Named(link) if link.generic && !self.seen.insert(mix(link.id, 2)).1 => {
                    let len = plan.generics_len;
                    assert!(len < MOST, "this schema has over 128 generic types; split it");
                    (plan.generics[len], plan.generics_len) = (*link, len + 1);
                    link.def().shape
                }
                Shape::Named(link) => link.def().shape,
                _ => return View::of(shape, &Rules::NONE, plan.generics()),
            };
        }
    }
}

/// Whether a type takes enough words that a name saves some.
const fn is_long(link: Link, view: &View) -> bool {
    let documented = !link.def().doc.raw.is_empty();
    match view.core {
        Shape::Object(_) | Shape::Union { .. } => true,
        Shape::Choice { names, .. } => {
            documented || names.len() > 2 || !names[0].doc.raw.is_empty()
        }
        // The rules of a field reach the items of a list, which a name would hide.
        Shape::List { .. } => false,
        _ => documented,
    }
}

/// A definition serves every field of its type, so the rules of one field stay out of it.
const fn without_field_rules(shape: &'static Shape) -> &'static Shape {
    match shape {
        Shape::Option(inner) | Shape::Ruled { inner, .. } => without_field_rules(inner),
        _ => shape,
    }
}
