//! The descriptor: a tree of constant data that says what a type looks like in JSON.
//!
//! The derives build it with the public functions here. Its types refer to each other, which is
//! why they share a file. For example, `struct Lamp { watts: Option<u8> }` becomes:
//!
//! ```text
//! Named(Def { name: "Lamp", shape: Object([Field { key: "watts", shape: Option(Integer) }]) })
//! ```
//!
//! Every user's `cargo check` evaluates the constructors once for each field or type, so they are
//! written without calls of their own.

pub use super::const_eval::{Text, hash, mix};
use super::format::Format;
pub use super::format::{Reading, Syntax};
pub use super::hook::{Hook, HookError, Validation, probe, validate_field};
use super::plain_form::{PlainForm, for_any_names};
pub use super::rules::Integer;
use super::rules::Rules;
use crate::lean::Set;

/// The JSON form of a Rust type.
pub enum Shape {
    /// `null`, for `()` and unit structs.
    Null,
    /// `true` or `false`.
    Bool,
    /// A whole number within the limits of its type.
    Integer(&'static Integer),
    /// Any number.
    Float {
        /// Whether it must fit an `f32`.
        single: bool,
    },
    /// A string. It has a syntax if the type is parsed from it, as a date is.
    String(Option<&'static Syntax>),
    /// A string that names a unit variant of an enum.
    Choice {
        /// The variants. Each has the shape `Null`.
        names: &'static [Field],
        /// The index of the `#[serde(other)]` variant, which serde takes for any unknown name.
        other: Option<usize>,
    },
    /// An array.
    List {
        /// The shape of every item.
        item: &'static Shape,
        /// The number of items, if the type fixes it.
        size: Option<usize>,
        /// Whether the type is a set.
        unique: bool,
    },
    /// The inner shape, or `null`.
    Option(&'static Shape),
    /// An object with these keys and no others.
    Object(&'static [Field]),
    /// One of several shapes: an enum with data.
    Union {
        /// How the decoder finds the variant. Renderers ignore it.
        tagging: Tagging,
        /// The variants. The shape of each already holds its tag.
        variants: &'static [Field],
    },
    /// A shape with the constraints of a `#[deepseek(..)]` attribute.
    Ruled {
        /// The constraints.
        rules: &'static Rules,
        /// The shape that they are put on.
        inner: &'static Shape,
    },
    /// A `Checked<T>`. To all but the decoder it is the same as the shape of `T`.
    Checked {
        /// The shape of `T`.
        inner: &'static Shape,
        /// Has serde build a `T`, so that the decoder learns of a failure while it knows the part.
        probe: Hook,
    },
    /// A derived type.
    Named(Link),
    /// A generic type inside its own definition, where its shape would be a const cycle.
    Recur {
        /// Its identity, by which const code finds it among the enclosing types.
        id: u64,
        /// Gives its shape at run time. Const code cannot call a function pointer.
        resolve: fn() -> &'static Shape,
    },
}

/// Where the JSON of an enum names its variant.
#[derive(Clone, Copy)]
pub enum Tagging {
    /// A name alone, or an object whose one key is the name.
    External,
    /// The name is the value of this key, as with serde's `tag`.
    Key(&'static str),
    /// Nowhere. Serde takes the first variant that fits.
    Untagged,
}

/// What a derive can tell about the default of a field.
#[derive(Clone, Copy)]
pub enum DefaultKind {
    /// A function gives it, or the `Default` of the whole struct. Const code can call neither.
    Computed,
    /// It is the `Default` of the type whose shape the field has, which is known for standard types.
    OfShape,
    /// It is the `Default` of a type for which `as` declares another shape.
    OfOtherType,
    /// It is `None`, which is also what serde makes of null.
    SameAsNull,
}

/// A key of an object, a name of a choice, or a variant of a union.
#[derive(Clone, Copy)]
pub struct Field {
    /// The name as serde spells it.
    pub key: Text,
    /// The doc comment.
    pub doc: Text,
    /// The shape of the value.
    pub shape: &'static Shape,
    /// The other names that serde accepts.
    pub aliases: &'static [&'static str],
    /// The name that serde writes, if that is not `key`.
    pub written_as: Option<&'static str>,
    /// Whether serde may leave it out when it writes.
    pub skippable: bool,
    /// Whether serde has a default for it. The model writes `null` to get that default.
    pub defaulted: bool,
    /// What is known of that default.
    pub default: DefaultKind,
    /// Whether the keys of its value go into the enclosing object, in place of its own key.
    pub flattened: bool,
    /// Whether serde denies unknown keys beside this one, which tells untagged variants apart.
    pub closed: bool,
    /// Whether serde copies the value of this variant before it reads it.
    pub buffered: bool,
    /// Whether the constraints on the enclosing object are meant for this field. That is so for
    /// the `value` of a `Cited` and of a map's entry.
    pub inherits_rules: bool,
    /// How a name is compared with this variant's, if one of those is not all ASCII.
    pub plain_form: Option<PlainForm>,
}

/// A field with no flags, whose key and doc need no escapes.
pub const fn field(key: &'static str, doc: &'static str, shape: &'static Shape) -> Field {
    Field {
        key: Text { raw: key, plain: true },
        doc: Text { raw: doc, plain: true },
        shape,
        aliases: &[],
        written_as: None,
        skippable: false,
        defaulted: false,
        default: DefaultKind::Computed,
        flattened: false,
        closed: false,
        buffered: false,
        inherits_rules: false,
        plain_form: None,
    }
}

impl Field {
    /// Says that serde has a default for the field.
    pub const fn defaulted(self, default: DefaultKind) -> Self {
        Self { defaulted: true, default, ..self }
    }

    /// Sets the flag of this name.
    pub const fn flattened(self) -> Self {
        Self { flattened: true, ..self }
    }

    /// Sets the flag of this name.
    pub const fn closed(self) -> Self {
        Self { closed: true, ..self }
    }

    /// Sets the flag of this name.
    pub const fn buffered(self) -> Self {
        Self { buffered: true, ..self }
    }

    /// Sets the flag of this name.
    pub const fn inherits_rules(self) -> Self {
        Self { inherits_rules: true, ..self }
    }

    /// Says that the key or the doc may need escapes in JSON.
    pub const fn escaped(mut self) -> Self {
        self.key.plain = false;
        self.doc.plain = false;
        self
    }

    /// Says that the key or an alias is not all ASCII.
    pub const fn beyond_ascii(self) -> Self {
        Self { plain_form: Some(for_any_names), ..self }
    }

    /// Sets the aliases.
    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Sets the name that serde writes.
    pub const fn written_as(self, name: &'static str) -> Self {
        Self { written_as: Some(name), ..self }
    }

    /// Sets the flag of this name.
    pub const fn skippable(self) -> Self {
        Self { skippable: true, ..self }
    }

    /// Whether serde can do without the key.
    pub(crate) fn is_optional(&self) -> bool {
        self.defaulted || matches!(self.shape.bare(), Shape::Option(_))
    }

    /// Whether serde gives the default only if the key is left out, so that a null has to go.
    #[inline]
    pub(crate) fn defaults_by_omission(&self) -> bool {
        self.defaulted && !matches!(self.default, DefaultKind::SameAsNull)
    }

    /// Whether null stands for the default. The model must give every key, so null is its only way
    /// to say that the text does not tell. That holds for an `Option` too.
    pub fn null_is_default(&self) -> bool {
        self.defaulted
            && (matches!(self.shape.bare(), Shape::Option(_)) || !self.shape.takes_null())
    }

    /// The key, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.key.raw).chain(self.aliases.iter().copied())
    }

    /// Whether serde takes `name` for this field.
    #[inline(never)]
    pub fn answers_to(&self, name: &str) -> bool {
        self.key.raw == name || self.aliases.contains(&name)
    }
}

/// The definition of a derived type.
pub struct Def {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its name as a tool.
    pub tool: &'static str,
    /// Its doc comment.
    pub doc: Text,
    /// The shape of its body.
    pub shape: &'static Shape,
    /// Its own checks, if it has `as`, `try_from` or `validate`.
    pub hook: Option<Hook>,
}

/// A definition with no hook, whose doc needs no escapes.
pub const fn def(
    name: &'static str,
    tool: &'static str,
    doc: &'static str,
    shape: &'static Shape,
) -> Def {
    Def { name, tool, doc: Text { raw: doc, plain: true }, shape, hook: None }
}

impl Def {
    /// Says that the doc may need escapes in JSON.
    pub const fn escaped(mut self) -> Self {
        self.doc.plain = false;
        self
    }

    /// Sets the hook.
    pub const fn hook(self, hook: Hook) -> Self {
        Self { hook: Some(hook), ..self }
    }
}

/// A `&'static Def` that the compiler does not follow. A real reference would make every recursive
/// type a const cycle.
#[derive(Clone, Copy)]
pub struct Link {
    def: *const Def,
    /// The identity of the type, since const code cannot compare pointers.
    pub(crate) id: u64,
    /// Whether the type has parameters. Its derive could then check only part of it.
    pub(crate) generic: bool,
    /// Whether the type only wraps another. Const code can ask this without reading `def`.
    pub(crate) newtype: bool,
}

#[allow(unsafe_code)]
// SAFETY: `def` is only ever a `&'static Def`, and a `Def` is immutable and holds only `Sync` data.
unsafe impl Sync for Link {}

#[allow(unsafe_code)]
// SAFETY: as for `Sync`.
unsafe impl Send for Link {}

impl Link {
    /// Fills the unused places of an array.
    pub(crate) const FILLER: Self = Self {
        def: &const { def("", "", "", &Shape::Null) },
        id: 0,
        generic: false,
        newtype: false,
    };

    #[allow(unsafe_code)]
    pub(crate) const fn def(self) -> &'static Def {
        // SAFETY: the field is private, and only ever set from a `&'static Def`.
        unsafe { &*self.def }
    }
}

/// The shape of a type without parameters. `seed` stands for its name and place in `module`.
pub const fn named(def: &'static Def, module: &str, seed: u64) -> Shape {
    Shape::Named(Link { def, id: hash(module, seed), generic: false, newtype: false })
}

/// The shape of one instance of a generic type. `id` covers its arguments too.
pub const fn generic(def: &'static Def, id: u64) -> Shape {
    Shape::Named(Link { def, id, generic: true, newtype: false })
}

impl Shape {
    /// Marks a derived type as one that only wraps another.
    pub const fn newtype(self) -> Self {
        match self {
            Self::Named(link) => Self::Named(Link { newtype: true, ..link }),
            other => other,
        }
    }
}

/// Questions that const code can ask too.
impl Shape {
    /// The identity of a type: equal for two types only if their schemas are.
    ///
    /// The small numbers mean nothing. They only differ from one kind of shape to the next.
    pub(crate) const fn id(&self) -> u64 {
        match self {
            Self::Named(Link { id, .. }) | Self::Recur { id, .. } => *id,
            Self::Null => 1,
            Self::Bool => 2,
            Self::Float { single: false } => 3,
            Self::Float { single: true } => 4,
            Self::String(None) => 5,
            Self::String(Some(syntax)) => mix(6, syntax.format as u64),
            Self::Integer(integer) => {
                // The number of value bits tells the widths apart, and signed from unsigned.
                let value_bits = integer.max.count_ones() as u64;
                mix(7, value_bits * 2 + integer.nonzero as u64)
            }
            Self::Checked { inner, .. } => inner.id(),
            Self::Option(inner) => mix(8, inner.id()),
            Self::List { item, size, unique } => {
                let kind = if *unique { 10 } else { 9 };
                let size = match size {
                    Some(size) => *size as u64,
                    None => u64::MAX,
                };
                mix(mix(kind, size), item.id())
            }
            Self::Object([first, value]) if value.inherits_rules => {
                mix(mix(11, first.shape.id()), value.shape.id())
            }
            // These occur only inside a definition, never as the shape of a type.
            Self::Choice { .. } | Self::Object(_) | Self::Union { .. } | Self::Ruled { .. } => 0,
        }
    }

    /// The shape that an `Option`, a list, a `Checked` or a set of rules is around.
    pub(crate) const fn inner(&self) -> Option<&'static Self> {
        match self {
            Self::Option(inner) | Self::Ruled { inner, .. } | Self::Checked { inner, .. } => {
                Some(inner)
            }
            Self::List { item, .. } => Some(item),
            _ => None,
        }
    }

    /// The shape of `T` if this is a `Checked<T>`, and otherwise this shape.
    pub(crate) const fn unchecked(&'static self) -> &'static Self {
        match self {
            Self::Checked { inner, .. } => inner.unchecked(),
            _ => self,
        }
    }

    /// Whether this is a `Checked`, with or without constraints.
    pub(crate) const fn is_checked(&self) -> bool {
        match self {
            Self::Checked { .. } => true,
            Self::Ruled { inner, .. } => inner.is_checked(),
            _ => false,
        }
    }

    /// The fields of an object, or the variants of a union. Other shapes have none.
    pub(crate) const fn parts(&self) -> &'static [Field] {
        match self {
            Self::Object(fields) => fields,
            Self::Union { variants, .. } => variants,
            _ => &[],
        }
    }

    /// The shape of `value`, if this is a `Cited` or an entry of a map.
    pub const fn inheriting_value(&self) -> Option<&'static Self> {
        match self {
            Self::Object([_, value]) if value.inherits_rules => Some(value.shape),
            _ => None,
        }
    }

    /// Whether this is an entry of a map, `{"key": .., "value": ..}`.
    pub const fn is_entry(&self) -> bool {
        let Self::Object([first, value]) = self else { return false };
        value.inherits_rules && matches!(first.key.raw.as_bytes(), b"key")
    }

    /// Whether this is a type that is parsed from a string in `format`.
    pub const fn is(&self, format: Format) -> bool {
        let Self::String(Some(syntax)) = self else { return false };
        syntax.format as u8 == format as u8
    }
}

/// Questions for run time, where a [`Shape::Recur`] can be resolved.
impl Shape {
    /// The shape under any names, rules and `Checked`s.
    pub(crate) fn bare(&'static self) -> &'static Self {
        match self {
            Self::Ruled { inner, .. } | Self::Checked { inner, .. } => inner.bare(),
            Self::Named(link) => link.def().shape.bare(),
            Self::Recur { resolve, .. } => resolve().bare(),
            _ => self,
        }
    }

    /// The shape under any names, rules and `Option`s.
    #[inline(never)]
    pub fn present(&'static self) -> &'static Self {
        match self.bare() {
            Self::Option(inner) => inner.present(),
            bare => bare,
        }
    }

    /// Whether the [present](Self::present) shape passes `test`, or for a union any variant does.
    pub(crate) fn may_be(&'static self, test: &dyn Fn(&'static Self) -> bool) -> bool {
        match self.present() {
            Self::Union { variants, .. } => {
                variants.iter().any(|variant| variant.shape.may_be(test))
            }
            shape => test(shape),
        }
    }

    /// Whether `null` is a value of this shape.
    pub fn takes_null(&'static self) -> bool {
        match self.bare() {
            Self::Option(_) | Self::Null => true,
            Self::Union { variants, .. } => {
                variants.iter().any(|variant| variant.shape.takes_null())
            }
            _ => false,
        }
    }

    /// Calls `visitor` with this shape and every shape inside it. Each derived type is entered once.
    pub fn visit(&'static self, visitor: &mut dyn FnMut(&'static Self)) {
        let mut pending = vec![self];
        let mut entered = Set::default();
        while let Some(shape) = pending.pop() {
            visitor(shape);

            if let Self::Named(link) = shape
                && entered.insert(link.id)
            {
                pending.push(link.def().shape);
            }
            for part in shape.parts() {
                pending.push(part.shape);
            }
            if let Some(inner) = shape.inner() {
                pending.push(inner);
            }
        }
    }
}
