//! Reads the type as a whole: its own attributes, and which kind of body it has.

use proc_macro2::{Ident, Span};
use serde_derive_internals::attr::{Identifier, TagType};
use serde_derive_internals::{Ctxt, ast};
use syn::{Data, DeriveInput, Type};

use super::fields::{Emptiness, FieldReader, reject_attributes};
use super::variants;
use crate::attr::{Attrs, Doc, Place, Subject, deepseek_attributes, has_key};
use crate::errors::Errors;
use crate::model::container::{Body, Container, Derive, Value};
use crate::model::tool_name;
use crate::schemars::SchemarsReader;

/// Builds the model of a derive's input, and adds its mistakes to `errors`.
pub fn read(input: &DeriveInput, derive: Derive, errors: &mut Errors) -> Container {
    let serde = parse_with_serde(input, errors);

    // Where serde's parser failed, the place that allows most avoids errors that may be false.
    let declares_form = deepseek_attributes(&input.attrs).any(|found| has_key(found, "as"));
    let place = match &serde {
        Some(serde) if source_type(serde).is_none() && !declares_form => Place::Type,
        _ => Place::ConvertedType,
    };
    let subject = if derive == Derive::DeepSeekTool { Subject::Tool } else { Subject::Data };
    let mut attrs = Attrs::read_for(subject, &input.attrs, place, errors);
    let mut schemars = read_schemars(input, &mut attrs);

    let body = serde.as_ref().and_then(|container| {
        let mut reader = FieldReader { container, derive, errors, schemars: &mut schemars };
        read_body(&mut reader, &mut attrs)
    });

    Container {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        krate: attrs.krate,
        tool_name: tool_name::choose(&input.ident, attrs.name.as_ref(), derive, errors),
        doc: attrs.doc,
        validate: attrs.validate,
        has_own_reader: declares_form
            || serde.is_some_and(|serde| serde.attrs.type_try_from().is_some()),
        body,
        warnings: schemars.warnings,
    }
}

/// Reads the schemars attributes on the type itself, of which only the description applies there.
fn read_schemars(input: &DeriveInput, attrs: &mut Attrs) -> SchemarsReader {
    let mut reader = SchemarsReader::new(attrs);
    let found = reader.read(&input.attrs, attrs);
    reader.decline_rules(&found.rules, "put it on a field");
    if let Some(skip) = &found.skip {
        reader.warn(skip, "put it on a field or a variant");
    }
    reader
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

fn read_body(reader: &mut FieldReader, attrs: &mut Attrs) -> Option<Body> {
    let container = reader.container;
    if let Some(source) = attrs.wire_type.as_ref().or(source_type(container)) {
        reject_attributes_inside(reader);
        let value = Value { rules: attrs.rules.clone(), ..Value::new(source.clone()) };
        return Some(Body::Content(Box::new(value)));
    }

    reject_unsupported_attributes(container, reader.errors);
    match &container.data {
        ast::Data::Enum(variants) => variants::read_enum(reader, variants),
        ast::Data::Struct(style, fields) => read_struct(reader, *style, fields, &mut attrs.doc),
    }
}

/// The schema never has the fields or variants of a converted type, so attributes there are mistakes.
fn reject_attributes_inside(reader: &mut FieldReader) {
    let data = &reader.container.data;
    let mut all: Vec<_> = data.all_fields().map(|field| &field.original.attrs).collect();
    if let ast::Data::Enum(variants) = data {
        all.extend(variants.iter().map(|variant| &variant.original.attrs));
    }

    for attributes in all {
        let why = "this type has the form of another, through `as`, `from` or `try_from`";
        reject_attributes(
            attributes,
            &format!("{why}; put it on that type or on this one"),
            reader.errors,
        );
        reader.schemars.decline_all(attributes, &format!("{why}, so put it in that type"));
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
            // A tool may have no arguments. Any other type may be nested somewhere.
            let is_tool = reader.derive == Derive::DeepSeekTool;
            let emptiness = if is_tool { Emptiness::Allowed } else { Emptiness::Refused };
            return Some(Body::Struct(reader.named_fields(fields, emptiness)));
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
