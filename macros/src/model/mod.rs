//! A type as it is on the wire, with serde's attributes and ours applied.

mod entries;
mod from_serde;
mod tool_name;

use proc_macro2::{Ident, Span};
use syn::{DeriveInput, Generics, Path, Type};

use crate::attr::{Doc, Rules};
use crate::{Derive, Errors};

pub struct Container {
    pub ident: Ident,
    pub generics: Generics,
    pub krate: Option<Path>,
    pub tool: String,
    pub doc: Doc,
    pub validate: Option<Path>,
    /// Whether deserializing can fail on a value of the right shape, as with `try_from`.
    pub fallible: bool,
    /// `None` where a mistake leaves nothing to describe.
    pub body: Option<Body>,
}

pub enum Body {
    Struct(Vec<Field>),
    /// The form of another type: a newtype, a tuple, `transparent`, `from` or `try_from`.
    Content(Box<Value>),
    Enum(Tagging, Vec<Variant>),
}

pub enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A key or a variant's name, and the others that serde takes for it.
#[derive(Clone)]
pub struct Names {
    pub main: Name,
    pub aliases: Vec<Name>,
}

pub struct Value {
    pub ty: Type,
    pub rules: Rules,
    /// The type as it was written, if `entries` has changed it.
    pub map: Option<Type>,
}

impl Value {
    fn new(ty: Type, rules: Rules) -> Self {
        Self { ty, rules, map: None }
    }
}

pub struct Field {
    pub member: syn::Member,
    pub vis: syn::Visibility,
    /// The names of the fields that only the model cannot see, on the first field of their type.
    pub hidden_beside: Vec<Names>,
    pub names: Names,
    pub doc: Doc,
    pub value: Value,
    pub defaulted: bool,
    pub flattened: bool,
    /// Whether its type has `deny_unknown_fields`.
    pub closed: bool,
}

pub struct Variant {
    pub names: Names,
    pub doc: Doc,
    pub untagged: bool,
    pub other: bool,
    pub payload: Payload,
}

pub enum Payload {
    Unit,
    Content(Box<Value>),
    Fields(Vec<Field>),
}

impl Body {
    pub fn types_mut(&mut self) -> Vec<&mut Type> {
        fn of_fields(fields: &mut [Field]) -> Vec<&mut Type> {
            fields.iter_mut().map(|field| &mut field.value.ty).collect()
        }
        match self {
            Self::Struct(fields) => of_fields(fields),
            Self::Content(value) => vec![&mut value.ty],
            Self::Enum(_, variants) => variants
                .iter_mut()
                .flat_map(|variant| match &mut variant.payload {
                    Payload::Unit => Vec::new(),
                    Payload::Content(value) => vec![&mut value.ty],
                    Payload::Fields(fields) => of_fields(fields),
                })
                .collect(),
        }
    }
}

pub fn read(input: &DeriveInput, derive: Derive, errors: &mut Errors) -> Container {
    let from_serde::Read { attrs, body, fallible } = from_serde::read(input, errors);
    Container {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        krate: attrs.krate,
        tool: tool_name::choose(&input.ident, attrs.name.as_ref(), derive, errors),
        doc: attrs.doc,
        validate: attrs.validate,
        fallible,
        body,
    }
}
