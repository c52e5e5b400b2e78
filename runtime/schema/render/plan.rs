//! Finds the types that cannot be written inline because they contain themselves.

use super::out::Out;
use crate::schema::rules::Rules;
use crate::schema::shape::{Link, Shape, each, mix};
use crate::schema::view::{Table, View};

const MAX_DEFINITIONS: usize = 128;

/// A named definition. The nullable form of a type is one of its own, since DeepSeek refuses a
/// `$ref` as a branch of `anyOf`.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub link: Link,
    pub shape: &'static Shape,
    pub nullable: bool,
}

pub(crate) struct Plan {
    definitions: [Option<Definition>; MAX_DEFINITIONS],
    pub len: usize,
    generics: [Link; MAX_DEFINITIONS],
    generics_len: usize,
}

struct Search {
    plan: Plan,
    seen: Table,
    open: [bool; Table::SLOTS],
}

impl Plan {
    pub(crate) const fn of(root: &'static Shape) -> Self {
        let plan = Self {
            definitions: [None; MAX_DEFINITIONS],
            len: 0,
            generics: [Link::VACANT; MAX_DEFINITIONS],
            generics_len: 0,
        };
        let mut search = Search { plan, seen: Table::EMPTY, open: [false; Table::SLOTS] };
        search.value(root, false);
        search.plan
    }

    pub(crate) const fn generics(&self) -> &[Link] {
        self.generics.split_at(self.generics_len).0
    }

    pub(crate) const fn get(&self, index: usize) -> Option<Definition> {
        if index < self.len { self.definitions[index] } else { None }
    }

    /// The definition that a value must refer to, if any.
    pub(crate) const fn find(&self, view: &View, defaulted: bool) -> Option<usize> {
        let Some(link) = view.named else { return None };
        let mut index = 0;
        while let Some(definition) = self.get(index) {
            if definition.link.id == link.id && definition.nullable == (view.nullable || defaulted)
            {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    /// Writes a name that is unique and needs no escape in a `$ref`.
    pub(crate) const fn name(&self, index: usize, out: &mut Out) {
        let Some(definition) = self.get(index) else { return };
        let start = out.len();
        out.push(if definition.nullable { "Opt" } else { "" });
        each!(byte in definition.link.def().name.as_bytes() => if byte.is_ascii_alphanumeric() {
            out.ascii(*byte);
        });
        if out.len() == start {
            out.push("Type");
        }
        if index > 0 {
            out.ascii(b'_');
            out.number(index as i128 + 1);
        }
    }
}

impl Search {
    /// Visits a place where a `$ref` may stand. Every cycle passes through one.
    const fn value(&mut self, shape: &'static Shape, defaulted: bool) {
        if let Shape::String(_) | Shape::Integer(_) | Shape::Float { .. } | Shape::Bool = shape {
            return;
        }
        let view = self.view(shape);
        let Some(link) = view.named else { return self.inside(view.core) };
        let nullable = view.nullable || defaulted;
        let (slot, seen) = self.seen.insert(mix(link.id, nullable as u64));
        if !seen {
            self.open[slot] = true;
            self.inside(view.core);
            self.open[slot] = false;
        } else if self.open[slot] && self.plan.find(&view, defaulted).is_none() {
            assert!(
                self.plan.len < MAX_DEFINITIONS,
                "this schema has over 128 recursive types; split it"
            );
            let shape = without_field_rules(shape);
            self.plan.definitions[self.plan.len] = Some(Definition { link, shape, nullable });
            self.plan.len += 1;
        }
    }

    const fn inside(&mut self, core: &'static Shape) {
        match core {
            Shape::List { item, .. } => self.value(item, false),
            Shape::Object(fields) => each!(field in fields => if field.flattened {
                let core = self.view(field.shape).core;
                self.inside(core);
            } else {
                self.value(field.shape, field.defaulted);
            }),
            Shape::Union { variants, .. } => each!(variant in variants => {
                let core = self.view(variant.shape).core;
                self.inside(core);
            }),
            _ => {}
        }
    }

    /// The view of a shape, after noting the generic types on the way to its core.
    const fn view(&mut self, shape: &'static Shape) -> View {
        let mut layer = shape;
        loop {
            layer = match layer {
                Shape::Option(inner) | Shape::Ruled { inner, .. } => inner,
                Shape::Named(link) => {
                    if link.generic && !self.seen.insert(mix(link.id, 2)).1 {
                        let len = self.plan.generics_len;
                        assert!(
                            len < MAX_DEFINITIONS,
                            "this schema has over 128 generic types; split it"
                        );
                        self.plan.generics[len] = *link;
                        self.plan.generics_len += 1;
                    }
                    link.def().shape
                }
                _ => return View::of(shape, &Rules::NONE, self.plan.generics()),
            };
        }
    }
}

/// A definition serves every field of its type, so the rules of one field stay out of it.
const fn without_field_rules(shape: &'static Shape) -> &'static Shape {
    match shape {
        Shape::Option(inner) | Shape::Ruled { inner, .. } => without_field_rules(inner),
        _ => shape,
    }
}
