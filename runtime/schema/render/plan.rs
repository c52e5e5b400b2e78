//! Looks over a whole descriptor before anything is written, and picks the types that get a name.
//!
//! Most types are written out wherever they occur. There are two exceptions:
//!
//! - A *recursive* type must be written once and referred to, in a schema and in an outline.
//! - A *repeated* type is written once in an outline, to save tokens. A schema repeats it, because
//!   DeepSeek drops a description that stands beside a `$ref`.

use crate::schema::const_eval::{Buffer, IdSet, Stack, each, mix};
use crate::schema::finite::Ancestors;
use crate::schema::rules::Rules;
use crate::schema::shape::{Link, Shape};
use crate::schema::view::View;

/// How many definitions a text may have, and how many generic types.
const MAX_TYPES: usize = 128;
const TOO_MANY_RECURSIVE: &str = "this schema has over 128 recursive types; split it";
const TOO_MANY_GENERIC: &str = "this schema has over 128 generic types; split it";

type Definitions = Stack<Definition, MAX_TYPES>;

pub(super) struct Plan {
    /// The recursive types, and then the repeated ones.
    definitions: Definitions,
    recursive_count: usize,
    generics: Stack<Link, MAX_TYPES>,
    /// Whether a null may stand anywhere in an answer.
    pub has_null: bool,
}

impl Plan {
    pub(super) const fn of(root: &'static Shape) -> Self {
        let mut survey = Survey {
            seen: IdSet::new(),
            recursive: Stack::new(Definition::FILLER),
            repeated: Stack::new(Definition::FILLER),
            generics: Stack::new(Link::FILLER),
            has_null: false,
        };
        survey.value(root, Presence::Required, &Ancestors::NONE);

        let mut plan = Self {
            definitions: Stack::new(Definition::FILLER),
            recursive_count: survey.recursive.len(),
            generics: survey.generics,
            has_null: survey.has_null,
        };
        let recursive = survey.recursive.as_slice();
        each!(definition in recursive => plan.define(*definition));
        each!(definition in survey.repeated.as_slice() => {
            // A repeated type for which there is no room is simply written out each time.
            if !plan.definitions.is_full() && !defines_type(recursive, definition.link) {
                plan.define(*definition);
            }
        });
        plan
    }

    pub(super) const fn recursive(&self) -> &[Definition] {
        self.definitions.as_slice().split_at(self.recursive_count).0
    }

    pub(super) const fn repeated(&self) -> &[Definition] {
        self.definitions.as_slice().split_at(self.recursive_count).1
    }

    /// The generic types in the descriptor. Each [`Shape::Recur`] stands for one of them.
    pub(super) const fn generics(&self) -> &[Link] {
        self.generics.as_slice()
    }

    /// Adds a definition, with a number if an earlier one has its name.
    const fn define(&mut self, mut definition: Definition) {
        each!(earlier in self.definitions.as_slice() => {
            if earlier.name_hash == definition.name_hash {
                definition.number = Some(self.definitions.len() + 1);
            }
        });
        self.definitions.push(definition, TOO_MANY_RECURSIVE);
    }
}

/// A type that is written once, under a name.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub link: Link,
    pub shape: &'static Shape,
    /// Whether this defines the type or null. That is a definition of its own, such as `OptNode`,
    /// because DeepSeek refuses a `$ref` as a branch of `anyOf`.
    pub nullable: bool,
    /// The hash of the name without its number.
    name_hash: u64,
    /// Tells apart two types of one name, as in `Node` and `Node_2`.
    number: Option<usize>,
}

impl Definition {
    const FILLER: Self = Self {
        link: Link::FILLER,
        shape: &Shape::Null,
        nullable: false,
        name_hash: 0,
        number: None,
    };

    /// The definition for the type `link`, which was met as the value `shape`.
    const fn new(link: Link, mut shape: &'static Shape, presence: Presence) -> Self {
        // A definition serves every field of its type, so the rules of one field stay out of it.
        while let Shape::Option(inner) | Shape::Ruled { inner, .. } | Shape::Checked { inner, .. } =
            shape
        {
            shape = inner;
        }

        let nullable = matches!(presence, Presence::Nullable);
        let mut definition = Self { link, shape, nullable, name_hash: 0, number: None };
        definition.name_hash = definition.write_plain_name(&mut Buffer::<[u8; 0]>::new());
        definition
    }

    /// Writes a name that is unique, and needs no escape in a `$ref`.
    pub(super) const fn write_name(&self, out: &mut Buffer) {
        self.write_plain_name(out);
        if let Some(number) = self.number {
            out.push_ascii(b'_');
            out.push_integer(number as i128);
        }
    }

    /// Writes the ASCII letters and digits of the name, or `_` if it has none. Returns their hash.
    const fn write_plain_name(&self, out: &mut Buffer) -> u64 {
        let prefix = if self.nullable { "Opt" } else { "" };
        let start = out.len();
        let mut hash = 0;
        each!(part in &[prefix, self.link.def().name] => {
            each!(byte in part.as_bytes() => {
                if byte.is_ascii_alphanumeric() {
                    out.push_ascii(*byte);
                    hash = mix(hash, *byte as u64);
                }
            });
        });

        if out.len() == start {
            out.push_ascii(b'_');
        }
        hash
    }
}

const fn defines_type(definitions: &[Definition], link: Link) -> bool {
    each!(definition in definitions => {
        if definition.link.id == link.id {
            return true;
        }
    });
    false
}

/// Whether a value may be null.
#[derive(Clone, Copy)]
enum Presence {
    Required,
    Nullable,
}

/// What a [`Survey`] can have noted about a type. All of it is kept in one set.
#[derive(Clone, Copy)]
enum Fact {
    EnteredAsRequired,
    EnteredAsNullable,
    ListedAsGeneric,
    Met,
}

impl Fact {
    const fn about(self, link: Link) -> u64 {
        mix(link.id, self as u64)
    }
}

/// A depth-first walk over a descriptor. A type is recursive if it is met among its own ancestors.
struct Survey {
    seen: IdSet,
    recursive: Definitions,
    repeated: Definitions,
    generics: Stack<Link, MAX_TYPES>,
    has_null: bool,
}

impl Survey {
    /// Visits a field's value or a list's item. Those are the places where a reference may stand,
    /// and every cycle passes through one.
    const fn value(&mut self, shape: &'static Shape, presence: Presence, ancestors: &Ancestors) {
        // Most values are scalars, and this spares the evaluator the rest.
        if let Shape::String(_) | Shape::Integer(_) | Shape::Float { .. } | Shape::Bool = shape {
            return;
        }

        let view = self.view(shape);
        let Some(link) = view.named else { return self.inside(view.core, ancestors) };

        let was_met_before = !self.seen.insert(Fact::Met.about(link));
        if was_met_before && is_worth_naming(link, view.core) {
            self.note_repeated(link, shape);
        }

        let presence = if view.nullable { Presence::Nullable } else { presence };
        let entered = match presence {
            Presence::Required => Fact::EnteredAsRequired.about(link),
            Presence::Nullable => Fact::EnteredAsNullable.about(link),
        };
        if self.seen.insert(entered) {
            self.inside(view.core, &ancestors.inside(entered));
        } else if ancestors.contains(entered) {
            self.note_recursive(Definition::new(link, shape, presence));
        }
    }

    /// Visits the values inside a shape. Variants and flattened types are always written out, so
    /// they are looked through.
    const fn inside(&mut self, core: &'static Shape, ancestors: &Ancestors) {
        match core {
            Shape::Null => self.has_null = true,
            Shape::List { item, .. } => self.value(item, Presence::Required, ancestors),
            Shape::Union { variants, .. } => each!(variant in variants => {
                let view = self.view(variant.shape);
                self.inside(view.core, ancestors);
            }),
            Shape::Object(fields) => each!(field in fields => {
                if field.flattened {
                    let view = self.view(field.shape);
                    self.inside(view.core, ancestors);
                } else if field.defaulted {
                    self.has_null = true;
                    self.value(field.shape, Presence::Nullable, ancestors);
                } else {
                    self.value(field.shape, Presence::Required, ancestors);
                }
            }),
            _ => {}
        }
    }

    /// The view of a shape, after noting the `Option`s and generic types on the way to its core.
    const fn view(&mut self, shape: &'static Shape) -> View {
        let mut layer = shape;
        loop {
            match layer {
                Shape::Option(inner) => {
                    self.has_null = true;
                    layer = inner;
                }
                Shape::Ruled { inner, .. } | Shape::Checked { inner, .. } => layer = inner,
                Shape::Named(link) => {
                    if link.generic && self.seen.insert(Fact::ListedAsGeneric.about(*link)) {
                        self.generics.push(*link, TOO_MANY_GENERIC);
                    }
                    layer = link.def().shape;
                }
                _ => return View::of(shape, &Rules::NONE, self.generics.as_slice()),
            }
        }
    }

    const fn note_recursive(&mut self, definition: Definition) {
        each!(known in self.recursive.as_slice() => {
            if known.link.id == definition.link.id && known.nullable == definition.nullable {
                return;
            }
        });
        self.recursive.push(definition, TOO_MANY_RECURSIVE);
    }

    const fn note_repeated(&mut self, link: Link, shape: &'static Shape) {
        if !self.repeated.is_full() && !defines_type(self.repeated.as_slice(), link) {
            let definition = Definition::new(link, shape, Presence::Required);
            self.repeated.push(definition, TOO_MANY_RECURSIVE);
        }
    }
}

/// Whether a type takes enough words that a name saves some.
const fn is_worth_naming(link: Link, core: &Shape) -> bool {
    let is_documented = !link.def().doc.is_empty();
    match core {
        Shape::Object(_) | Shape::Union { .. } => true,
        Shape::Choice { names: [first] | [first, _], .. } => is_documented || !first.doc.is_empty(),
        Shape::Choice { .. } => true,
        // The rules of a field reach the items of a list, and a name would hide them.
        Shape::List { .. } => false,
        _ => is_documented,
    }
}
