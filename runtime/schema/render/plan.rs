//! Finds the types that are written once under a name: those that contain themselves, and in an
//! outline those that occur more than once.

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
    /// How many of them are recursive; those come first.
    pub recursive: usize,
    len: usize,
    /// Whether a null may stand anywhere.
    pub nullable: bool,
    generics: [Link; MAX_DEFINITIONS],
    generics_len: usize,
}

struct Search {
    plan: Plan,
    seen: Table,
    open: [bool; Table::SLOTS],
    repeated: [Option<Definition>; MAX_DEFINITIONS],
    repeated_len: usize,
}

impl Plan {
    pub(crate) const fn of(root: &'static Shape) -> Self {
        let plan = Self {
            definitions: [None; MAX_DEFINITIONS],
            recursive: 0,
            len: 0,
            nullable: false,
            generics: [Link::VACANT; MAX_DEFINITIONS],
            generics_len: 0,
        };
        let mut search = Search {
            plan,
            seen: Table::EMPTY,
            open: [false; Table::SLOTS],
            repeated: [None; MAX_DEFINITIONS],
            repeated_len: 0,
        };
        search.value(root, false);
        search.plan.recursive = search.plan.len;
        each!(repeated in search.repeated.split_at(search.repeated_len).0 => {
            if let Some(definition) = repeated
                && search.plan.len < MAX_DEFINITIONS
                && search.plan.position(definition.link, None).is_none()
            {
                search.plan.add(*definition);
            }
        });
        search.plan
    }

    pub(crate) const fn generics(&self) -> &[Link] {
        self.generics.split_at(self.generics_len).0
    }

    pub(crate) const fn get(&self, index: usize) -> Option<Definition> {
        if index < self.len { self.definitions[index] } else { None }
    }

    const fn add(&mut self, definition: Definition) {
        assert!(self.len < MAX_DEFINITIONS, "this schema has over 128 recursive types; split it");
        self.definitions[self.len] = Some(definition);
        self.len += 1;
    }

    const fn position(&self, link: Link, nullable: Option<bool>) -> Option<usize> {
        let mut index = 0;
        while let Some(definition) = self.get(index) {
            if definition.link.id == link.id
                && !matches!(nullable, Some(nullable) if nullable != definition.nullable)
            {
                return Some(index);
            }
            index += 1;
        }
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
        let Some(definition) = self.get(index) else { return };
        let (own, mut earlier, mut taken) = (definition.spell(out), 0, false);
        while earlier < index
            && let Some(other) = self.get(earlier)
        {
            taken |= other.spell(&mut Out::<[u8; 0]>::new()) == own;
            earlier += 1;
        }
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
        if let Shape::String(_) | Shape::Integer(_) | Shape::Float { .. } | Shape::Bool = shape {
            return;
        }
        let view = self.view(shape);
        let Some(link) = view.named else { return self.inside(view.core) };
        let nullable = view.nullable || defaulted;
        let (slot, seen) = self.seen.insert(mix(link.id, nullable as u64));
        let shape = without_field_rules(shape);
        let again = self.seen.insert(mix(link.id, 3)).1;
        if again
            && self.repeated_len < MAX_DEFINITIONS
            && is_long(link, &view)
            && !self.seen.insert(mix(link.id, 4)).1
        {
            self.repeated[self.repeated_len] = Some(Definition { link, shape, nullable: false });
            self.repeated_len += 1;
        }
        if !seen {
            self.open[slot] = true;
            self.inside(view.core);
            self.open[slot] = false;
        } else if self.open[slot] && self.plan.position(link, Some(nullable)).is_none() {
            self.plan.add(Definition { link, shape, nullable });
        }
    }

    const fn inside(&mut self, core: &'static Shape) {
        self.plan.nullable |= core.admits_null_itself();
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
                Shape::Option(inner) => {
                    self.plan.nullable = true;
                    inner
                }
                Shape::Ruled { inner, .. } => inner,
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
