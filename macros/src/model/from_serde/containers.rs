//! Reads the type as a whole: its own attributes, and which kind of body it has.

use proc_macro2::{Ident, Span};
use serde_derive_internals::attr::{Identifier, TagType};
use serde_derive_internals::{Ctxt, ast};
use syn::{Data, DeriveInput, Type};

use super::fields::{FieldReader, reject_attributes};
use super::variants;
use crate::attr::{Attrs, Doc, Place};
use crate::errors::Errors;
use crate::model::container::{Body, Container, Derive, Value};
use crate::model::tool_name;

/// Builds the model of a derive's input, and adds its mistakes to `errors`.
pub fn read(input: &DeriveInput, derive: Derive, errors: &mut Errors) -> Container {
    let serde = parse_with_serde(input, errors);

    // Where serde's parser failed, the place that allows most avoids errors that may be false.
    let place = match &serde {
        Some(serde) if source_type(serde).is_none() => Place::Type,
        _ => Place::ConvertedType,
    };
    let mut attrs = Attrs::read(&input.attrs, place, errors);
    let body = serde.as_ref().and_then(|serde| read_body(serde, &mut attrs, errors));

    Container {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        krate: attrs.krate,
        tool_name: tool_name::choose(&input.ident, attrs.name.as_ref(), derive, errors),
        doc: attrs.doc,
        validate: attrs.validate,
        has_try_from: serde.is_some_and(|serde| serde.attrs.type_try_from().is_some()),
        body,
    }
}

fn parse_with_serde<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<ast::Container<'a>> {
    if let Data::Union(data) = &input.data {
        errors.on(data.union_token, "a union has no JSON form; use an enum");
        return None;
    }

    let context = Ctxt::new();
    let direction = serde_derive_internals::Derive::Deserialize;
    // Serde names its private module only in code that this crate does not emit.
    let private = Ident::new("__private", Span::call_site());
    let container = ast::Container::from_ast(&context, input, direction, &private);

    if let Err(error) = context.check() {
        errors.add(error);
        return None;
    }
    container
}

/// The type in serde's `from` or `try_from`.
fn source_type<'a>(container: &'a ast::Container) -> Option<&'a Type> {
    container.attrs.type_from().or(container.attrs.type_try_from())
}

fn read_body(container: &ast::Container, attrs: &mut Attrs, errors: &mut Errors) -> Option<Body> {
    if let Some(source) = source_type(container) {
        reject_attributes_inside(container, errors);
        let value = Value { rules: attrs.rules.clone(), ..Value::new(source.clone()) };
        return Some(Body::Content(Box::new(value)));
    }

    reject_unsupported_attributes(container, errors);
    let mut reader = FieldReader { container, errors };
    match &container.data {
        ast::Data::Enum(variants) => variants::read_enum(&mut reader, variants),
        ast::Data::Struct(style, fields) => {
            read_struct(&mut reader, *style, fields, &mut attrs.doc)
        }
    }
}

/// Serde never reads the fields or variants of a converted type, so attributes there are mistakes.
fn reject_attributes_inside(container: &ast::Container, errors: &mut Errors) {
    let why =
        "serde reads this type through `from` or `try_from`; put it on that type or on this one";
    for field in container.data.all_fields() {
        reject_attributes(&field.original.attrs, why, errors);
    }
    if let ast::Data::Enum(variants) = &container.data {
        for variant in variants {
            reject_attributes(&variant.original.attrs, why, errors);
        }
    }
}

fn reject_unsupported_attributes(container: &ast::Container, errors: &mut Errors) {
    let serde = &container.attrs;
    if let Some(remote) = serde.remote() {
        errors.on(
            remote,
            "`remote` describes another type; derive on a plain copy of it and use \
             `#[deepseek(as = Copy)]` on the field",
        );
    }
    if !matches!(serde.identifier(), Identifier::No) {
        errors.on(
            &container.ident,
            "an identifier enum is a key, not a value; remove the serde attribute",
        );
    }
    if serde.deny_unknown_fields()
        && let Some(field) = container.data.all_fields().find(|field| field.attrs.flatten())
    {
        errors.on(
            &field.member,
            "serde does not support `flatten` with `deny_unknown_fields`; remove the latter, as \
             unknown keys are refused anyway",
        );
    }
}

/// Reads a struct. If it only wraps a value, the description of that value is added to `doc`.
fn read_struct(
    reader: &mut FieldReader,
    style: ast::Style,
    fields: &[ast::Field],
    doc: &mut Doc,
) -> Option<Body> {
    let container = reader.container;
    if container.attrs.transparent() {
        return read_transparent(reader, fields, doc);
    }

    let content = match style {
        ast::Style::Newtype => reader.content(&fields[0], doc),
        ast::Style::Tuple => reader.tuple(&container.ident, fields, doc),
        ast::Style::Struct | ast::Style::Unit => {
            if !matches!(container.attrs.tag(), TagType::External) {
                reader.errors.on(
                    &container.ident,
                    "serde ignores `tag` when it reads a struct; remove it, or use an enum with \
                     one variant",
                );
            }
            return Some(Body::Struct(reader.named_fields(fields)));
        }
    };
    Some(Body::Content(Box::new(content)))
}

/// Serde reads one field of a transparent struct, and gives the others their defaults.
fn read_transparent(
    reader: &mut FieldReader,
    fields: &[ast::Field],
    doc: &mut Doc,
) -> Option<Body> {
    for field in fields.iter().filter(|field| !field.attrs.transparent()) {
        reader.reject_on_skipped(&field.original.attrs);
    }
    let field = fields.iter().find(|field| field.attrs.transparent())?;
    Some(Body::Content(Box::new(reader.content(field, doc))))
}
