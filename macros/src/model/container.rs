//! The data types of the model. As in serde, a container is a struct or an enum.

use std::iter;

use proc_macro2::{Ident, Span};
use syn::{ExprPath, Generics, Member, Path, Type, Visibility, parse_quote};

use crate::attr::{Doc, Rules};
use crate::warnings::Warnings;

/// Which of the three schema derives is running. Each includes the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Derive {
    Schema,
    JsonOutput,
    DeepSeekTool,
}

/// The type that a derive is on.
pub struct Container {
    pub ident: Ident,
    pub generics: Generics,
    /// The path of the runtime crate, if the user gave one.
    pub krate: Option<Path>,
    pub tool_name: String,
    pub doc: Doc,
    pub validate: Option<Path>,
    /// With `as` or serde's `try_from`, deserializing can fail on a value of the right shape.
    pub has_own_reader: bool,
    /// `None` where a mistake leaves nothing to describe.
    pub body: Option<Body>,
    /// About the schemars attributes that are not honoured.
    pub warnings: Warnings,
}

impl Container {
    pub fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    /// Whether the user's own code may reject a value, so that the runtime has to call it.
    pub fn has_hook(&self) -> bool {
        self.validate.is_some() || self.has_own_reader
    }

    /// Whether the type has the JSON form of another one, with no object or tag of its own.
    pub fn is_newtype(&self) -> bool {
        matches!(self.body, Some(Body::Content(_)))
    }

    /// Every value that the type holds directly.
    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        match &mut self.body {
            None => Vec::new(),
            Some(Body::Struct(fields)) => fields.values_mut(),
            Some(Body::Content(value)) => vec![value],
            Some(Body::Enum { variants, .. }) => {
                variants.iter_mut().flat_map(|variant| variant.payload.values_mut()).collect()
            }
        }
    }
}

pub enum Body {
    Struct(Fields),
    /// The form of another type: a newtype, a tuple, `transparent`, `as`, `from` or `try_from`.
    Content(Box<Value>),
    Enum {
        tagging: Tagging,
        variants: Vec<Variant>,
    },
}

/// Where the name of a variant goes. Having no tag is a matter of each [`Variant`].
pub enum Tagging {
    /// `{"Name": payload}`, or `"Name"` for a unit variant.
    External,
    /// `{"tag": "Name", ..payload}`
    Internal { tag: String },
    /// `{"tag": "Name", "content": payload}`
    Adjacent { tag: String, content: String },
}

pub struct Variant {
    pub names: Names,
    pub doc: Doc,
    pub untagged: bool,
    /// With `#[serde(other)]`, it takes every unknown name.
    pub is_catch_all: bool,
    pub payload: Payload,
}

impl Variant {
    /// The key that holds this variant's name, if it shares an object with the payload's keys.
    pub fn internal_tag<'a>(&self, tagging: &'a Tagging) -> Option<&'a str> {
        match tagging {
            Tagging::Internal { tag } if !self.untagged => Some(tag),
            _ => None,
        }
    }

    pub fn is_unit(&self) -> bool {
        matches!(self.payload, Payload::Unit)
    }
}

/// What a variant holds.
pub enum Payload {
    Unit,
    /// One unnamed field, or several as a tuple.
    Content(Box<Value>),
    Fields(Fields),
}

impl Payload {
    fn values_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Unit => Vec::new(),
            Self::Content(value) => vec![value],
            Self::Fields(fields) => fields.values_mut(),
        }
    }
}

/// The named fields of a struct or a variant, apart from those that serde skips.
#[derive(Default)]
pub struct Fields {
    pub visible: Vec<Field>,
    /// The fields with `#[deepseek(skip)]`, which serde reads but the model does not see.
    pub hidden: Vec<Names>,
}

impl Fields {
    fn values_mut(&mut self) -> Vec<&mut Value> {
        self.visible.iter_mut().map(|field| &mut field.value).collect()
    }
}

pub struct Field {
    pub member: Member,
    pub vis: Visibility,
    pub names: Names,
    pub doc: Doc,
    pub value: Value,
    /// What serde fills in when the key is missing.
    pub default: Option<FieldDefault>,
    pub flattened: bool,
    /// Whether serde may leave it out when it writes.
    pub skippable: bool,
    /// Whether its container has `deny_unknown_fields`.
    pub denies_unknown_keys: bool,
}

/// What can be told about the default of a field. The runtime's `DefaultKind` describes each case.
#[derive(Clone, Copy)]
pub enum FieldDefault {
    Computed,
    OfShape,
    OfOtherType,
    SameAsNull,
}

/// A place that holds a value: a field, or the content of a newtype or a variant.
pub struct Value {
    /// The type whose schema the value has.
    pub ty: Type,
    /// The rules from `#[deepseek(..)]`. One that does not suit the type is an error.
    pub rules: Rules,
    pub schemars: Option<SchemarsRules>,
    /// The type before `entries` replaced the maps in it. `Partial` needs the real maps.
    pub map_type: Option<Type>,
    /// With `json_string`, the type that the string holds. It needs no schema.
    pub json_content: Option<Type>,
    pub validation: Option<FieldValidation>,
    /// Whether `ty` comes from `as`, so that other code than its own reads the value.
    pub has_custom_reader: bool,
}

/// `validate` on a field, and how to build the value that it takes.
pub struct FieldValidation {
    pub function: Path,
    /// The field's own type, whatever its JSON form is.
    pub ty: Type,
    pub deserialize_with: Option<ExprPath>,
}

impl Value {
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            rules: Rules::default(),
            schemars: None,
            map_type: None,
            json_content: None,
            validation: None,
            has_custom_reader: false,
        }
    }

    /// Stands in for a value with a mistake, so that it causes no further errors.
    pub fn placeholder() -> Self {
        Self::new(parse_quote!(()))
    }
}

/// The rules from `#[schemars(..)]`. One that does not suit the type is dropped, with a warning.
pub struct SchemarsRules {
    pub rules: Rules,
    /// A string that matches the pattern, which comes without an example.
    pub pattern_sample: Option<String>,
    /// Whether the value is the whole content of a newtype.
    pub in_newtype: bool,
}

/// A key or the name of a variant, and the aliases that serde accepts for it.
pub struct Names {
    pub main: Name,
    pub aliases: Vec<Name>,
    /// The name that serde writes, if that is not `main`.
    pub written_as: Option<String>,
}

impl Names {
    pub fn all(&self) -> impl Iterator<Item = &Name> {
        iter::once(&self.main).chain(&self.aliases)
    }
}

pub struct Name {
    pub text: String,
    pub span: Span,
}
