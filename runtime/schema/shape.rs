//! The descriptor that a derive emits. Schema, example, prompt and validation all read it.
#![allow(missing_docs, reason = "reachable only through the hidden module that derives use")]

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::format::Format;
use super::rules::Rules;
use crate::json::{DeserializeError, Subtree};

/// A `for` loop over a slice that const code can run, in few interpreter steps.
macro_rules! each {
    ($item:ident in $slice:expr => $body:expr) => {{
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body;
        }
    }};
}

/// The same for a range.
macro_rules! count {
    ($index:ident in $start:expr, $end:expr => $body:expr) => {{
        let mut $index = $start;
        while $index < $end {
            $body;
            $index += 1;
        }
    }};
}
pub(crate) use {count, each};

/// The JSON form of a Rust type.
pub enum Shape {
    Null,
    Bool,
    Integer(&'static Integer),
    Float {
        single: bool,
    },
    String(Option<&'static Syntax>),
    /// One of these names. Serde reads any other name as the one at `other`.
    Choice {
        names: &'static [Field],
        other: Option<usize>,
    },
    List {
        item: &'static Shape,
        size: Option<usize>,
        unique: bool,
    },
    Option(&'static Shape),
    Object(&'static [Field]),
    /// One of several shapes. A variant's shape already holds its tag, so renderers ignore `tagging`.
    Union {
        tagging: Tagging,
        variants: &'static [Field],
    },
    Ruled {
        rules: &'static Rules,
        inner: &'static Shape,
    },
    /// A derived type.
    Named(Link),
    /// A generic type inside itself. Const code finds it by `id`, other code by `resolve`.
    Recur {
        id: u64,
        resolve: fn() -> &'static Shape,
    },
}

pub struct Integer {
    pub min: i128,
    pub max: u128,
    pub nonzero: bool,
}

impl Integer {
    pub(crate) fn takes(&self, digits: &str) -> bool {
        match digits.as_bytes() {
            [b'0'] => !self.nonzero,
            [b'-', ..] => digits.parse().is_ok_and(|negative: i128| negative >= self.min),
            _ => digits.parse().is_ok_and(|positive: u128| positive <= self.max),
        }
    }
}

/// A type that is parsed from a string, such as a date.
pub struct Syntax {
    pub format: Format,
    pub read: fn(&str) -> Reading<'_>,
}

/// The text as the type's `Deserialize` wants it, or the type's own objection if it has one.
pub type Reading<'a> = Result<Cow<'a, str>, Option<String>>;

#[derive(Clone, Copy)]
pub enum Tagging {
    /// A name alone, or an object whose one key is the name.
    External,
    /// The name is the value of this key.
    Key(&'static str),
    Untagged,
}

/// Text from the source. Const code is slow per byte, so the macro says if it needs no escapes.
#[derive(Clone, Copy)]
pub struct Text {
    pub raw: &'static str,
    pub plain: bool,
}

impl Text {
    pub const NONE: Self = Self::plain("");

    pub(crate) const fn plain(raw: &'static str) -> Self {
        Self { raw, plain: true }
    }
}

/// A key of an object, a name of a choice, or a variant of a union.
pub struct Field {
    pub key: Text,
    pub doc: Text,
    pub shape: &'static Shape,
    pub aliases: &'static [&'static str],
    pub defaulted: bool,
    pub flattened: bool,
    /// Whether serde itself denies unknown keys beside this one, which tells untagged variants apart.
    pub closed: bool,
    /// Whether serde copies the value of this variant before it reads it.
    pub buffered: bool,
    /// Whether the constraints on its object are meant for this field.
    pub inherits_rules: bool,
}

pub const fn field(key: &'static str, doc: &'static str, shape: &'static Shape) -> Field {
    // Spelled out, as every call costs each user's `cargo check` a frame.
    let (key, doc) = (Text { raw: key, plain: true }, Text { raw: doc, plain: true });
    let (defaulted, flattened, closed, buffered, inherits_rules) =
        (false, false, false, false, false);
    Field { key, doc, shape, aliases: &[], defaulted, flattened, closed, buffered, inherits_rules }
}

/// Writes a method that sets each flag.
macro_rules! flags {
    ($($flag:ident),*) => {$(
        pub const fn $flag(self) -> Self {
            Self { $flag: true, ..self }
        }
    )*};
}

impl Field {
    flags!(defaulted, flattened, closed, buffered, inherits_rules);

    pub const fn escaped(mut self) -> Self {
        (self.key.plain, self.doc.plain) = (false, false);
        self
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Whether serde does without the key.
    pub(crate) fn is_optional(&self) -> bool {
        self.defaulted || matches!(self.shape.bare(), Shape::Option(_))
    }

    /// The key and its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.key.raw].into_iter().chain(self.aliases.iter().copied())
    }

    /// Whether serde takes `name` for this field.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.key.raw == name || self.aliases.contains(&name)
    }
}

/// Why a type's own code turned a value down.
pub enum HookError {
    /// `Deserialize` failed, so an untagged enum would go on to its next variant.
    Unreadable(DeserializeError),
    /// The `validate` function failed.
    Invalid(String),
}

/// Builds a value of the type to run `try_from` and `validate` where the path is still known.
pub type Hook = fn(Subtree<'_>) -> Result<(), HookError>;

pub fn probe<T: serde::de::DeserializeOwned>(value: Subtree<'_>) -> Result<T, HookError> {
    T::deserialize(value).map_err(HookError::Unreadable)
}

#[diagnostic::on_unimplemented(
    message = "a `validate` function must return `Result<(), impl Display>`, not `{Self}`",
    note = "return `Err(\"what is wrong\")`; the model is told that, and is asked again"
)]
pub trait Validation {
    fn verdict(self) -> Result<(), HookError>;
}

impl<E: std::fmt::Display> Validation for Result<(), E> {
    fn verdict(self) -> Result<(), HookError> {
        self.map_err(|why| HookError::Invalid(why.to_string()))
    }
}

/// The definition of a derived type.
pub struct Def {
    pub name: &'static str,
    pub tool: &'static str,
    pub doc: Text,
    pub shape: &'static Shape,
    pub hook: Option<Hook>,
}

pub const fn def([name, tool, doc]: [&'static str; 3], shape: &'static Shape) -> Def {
    Def { name, tool, doc: Text { raw: doc, plain: true }, shape, hook: None }
}

impl Def {
    pub const fn escaped(self) -> Self {
        Self { doc: Text { plain: false, ..self.doc }, ..self }
    }

    pub const fn hook(self, hook: Hook) -> Self {
        Self { hook: Some(hook), ..self }
    }
}

/// A `&'static Def` that the compiler does not follow, since a reference would make every
/// recursive type a const cycle. Pointers cannot be compared in const code, hence `id`.
#[derive(Clone, Copy)]
pub struct Link {
    def: *const Def,
    pub(crate) id: u64,
    pub(crate) generic: bool,
}

#[allow(unsafe_code)]
// SAFETY: `def` is only ever a `&'static Def`, and a `Def` is immutable and holds only `Sync` data.
unsafe impl Sync for Link {}

#[allow(unsafe_code)]
// SAFETY: as for `Sync`.
unsafe impl Send for Link {}

impl Link {
    /// Fills the unused places of an array.
    pub(crate) const VACANT: Self =
        Self { def: &const { def([""; 3], &Shape::Null) }, id: 0, generic: false };

    #[allow(unsafe_code)]
    pub(crate) const fn def(self) -> &'static Def {
        // SAFETY: the field is private, and only ever set from a `&'static Def`.
        unsafe { &*self.def }
    }
}

/// The shape of a type without parameters. `seed` stands for its name and place in `module`.
pub const fn named(def: &'static Def, module: &str, seed: u64) -> Shape {
    Shape::Named(Link { def, id: hash(module, seed), generic: false })
}

/// The shape of one instance of a generic type.
pub const fn generic(def: &'static Def, id: u64) -> Shape {
    Shape::Named(Link { def, id, generic: true })
}

/// Continues the hash `seed` with the bytes of `text`.
pub const fn hash(text: &str, mut seed: u64) -> u64 {
    each!(byte in text.as_bytes() => seed = ((seed ^ *byte as u64) as u128 * 0x0100_0000_01b3) as u64);
    seed
}

/// Combines two identities; the order matters.
pub const fn mix(first: u64, second: u64) -> u64 {
    let product = (first.rotate_left(23) ^ second) as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl Shape {
    /// Equal for two types only if their schemas are.
    pub(crate) const fn id(&self) -> u64 {
        match self {
            Self::Named(Link { id, .. }) | Self::Recur { id, .. } => *id,
            Self::Null => 1,
            Self::Bool => 2,
            Self::Float { single } => 3 + *single as u64,
            Self::String(None) => 5,
            Self::String(Some(syntax)) => mix(6, syntax.format as u64),
            Self::Integer(it) => mix(7, it.max.count_ones() as u64 * 2 + it.nonzero as u64),
            Self::Option(inner) => mix(8, inner.id()),
            Self::List { item, size, unique } => {
                let size = if let Some(size) = size { *size as u64 } else { u64::MAX };
                mix(mix(9 + *unique as u64, size), item.id())
            }
            Self::Object([first, value]) if value.inherits_rules => {
                mix(mix(11, first.shape.id()), value.shape.id())
            }
            // These occur only inside a definition, never as the shape of a type.
            Self::Choice { .. } | Self::Object(_) | Self::Union { .. } | Self::Ruled { .. } => 0,
        }
    }

    /// What an `Option`, a list or rules are around.
    pub(crate) const fn inner(&self) -> Option<&'static Self> {
        let (Self::Option(it) | Self::Ruled { inner: it, .. } | Self::List { item: it, .. }) = self
        else {
            return None;
        };
        Some(it)
    }

    /// The fields of an object, or the variants of a union.
    pub(crate) const fn parts(&self) -> &'static [Field] {
        if let Self::Object(all) | Self::Union { variants: all, .. } = self { all } else { &[] }
    }

    /// The shape of `value`, if this is a `Cited` or an entry of a map.
    pub(crate) const fn inheriting_value(&self) -> Option<&'static Self> {
        if let [_, Field { inherits_rules: true, shape, .. }] = self.parts() {
            Some(shape)
        } else {
            None
        }
    }

    pub(crate) const fn is_entry(&self) -> bool {
        matches!(self, Self::Object([key, value]) if value.inherits_rules && matches!(key.key.raw.as_bytes(), b"key"))
    }

    pub(crate) const fn is(&self, format: Format) -> bool {
        matches!(self, Self::String(Some(syntax)) if syntax.format as u8 == format as u8)
    }

    /// The shape under names and rules.
    pub(crate) fn bare(&'static self) -> &'static Self {
        match self {
            Self::Ruled { inner, .. } => inner.bare(),
            Self::Named(link) => link.def().shape.bare(),
            Self::Recur { resolve, .. } => resolve().bare(),
            _ => self,
        }
    }

    /// The shape under names, rules and `Option`.
    pub(crate) fn present(&'static self) -> &'static Self {
        match self.bare() {
            Self::Option(inner) => inner.present(),
            bare => bare,
        }
    }

    /// Whether the shape, or any variant if it is a union, passes `test`.
    pub(crate) fn may_be(&'static self, test: &dyn Fn(&'static Self) -> bool) -> bool {
        match self.present() {
            Self::Union { variants, .. } => variants.iter().any(|it| it.shape.may_be(test)),
            shape => test(shape),
        }
    }

    pub(crate) fn takes_null(&'static self) -> bool {
        match self.bare() {
            Self::Union { variants, .. } => variants.iter().any(|it| it.shape.takes_null()),
            shape => matches!(shape, Self::Option(_) | Self::Null),
        }
    }

    /// Shows `see` this shape and all inside it, and each derived type once.
    pub(crate) fn visit(&'static self, see: &mut dyn FnMut(&'static Self)) {
        let (mut todo, mut seen) = (vec![self], BTreeSet::new());
        while let Some(shape) = todo.pop() {
            see(shape);
            match shape {
                Self::Named(link) if seen.insert(link.id) => todo.push(link.def().shape),
                _ => todo.extend(shape.parts().iter().map(|it| it.shape).chain(shape.inner())),
            }
        }
    }
}
