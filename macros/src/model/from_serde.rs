//! Builds the model with serde's own attribute parser, which no other module touches.
//!
//! Each attribute that bears on deserializing is honoured or refused here. A faulty part is
//! replaced by a harmless one, so that the rest of the type is still checked.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use serde_derive_internals::attr::{Identifier, TagType};
use serde_derive_internals::{Ctxt, Derive, ast, name};
use syn::{Data, DeriveInput, parse_quote};

use super::{Body, Field, Name, Names, Payload, Tagging, Value, Variant};
use crate::Errors;
use crate::attr::{Attrs, Doc, Place, Rules};

#[derive(Default)]
pub struct Read {
    pub attrs: Attrs,
    pub body: Option<Body>,
    pub fallible: bool,
}

pub fn read(input: &DeriveInput, errors: &mut Errors) -> Read {
    let Some(container) = parse(input, errors) else {
        return Read {
            attrs: Attrs::read(&input.attrs, Place::ConvertedType, errors),
            ..Read::default()
        };
    };
    let serde = &container.attrs;
    let source = serde.type_from().or(serde.type_try_from());
    let place = if source.is_some() { Place::ConvertedType } else { Place::Type };
    let mut attrs = Attrs::read(&input.attrs, place, errors);
    let body = if let Some(source) = source {
        let why = "serde reads this type through `from` or `try_from`; put it on that type or on this one";
        container
            .data
            .all_fields()
            .for_each(|field| refuse_attrs(&field.original.attrs, why, errors));
        if let ast::Data::Enum(variants) = &container.data {
            variants.iter().for_each(|variant| refuse_attrs(&variant.original.attrs, why, errors));
        }
        Some(Body::Content(Box::new(Value::new(source.clone(), attrs.rules.clone()))))
    } else {
        body(&container, &mut attrs.doc, errors)
    };
    Read { attrs, body, fallible: serde.type_try_from().is_some() }
}

fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<ast::Container<'a>> {
    if let Data::Union(data) = &input.data {
        errors.on(data.union_token, "a union has no JSON form; use an enum");
        return None;
    }
    let context = Ctxt::new();
    let private = Ident::new("__private", Span::call_site());
    let container = ast::Container::from_ast(&context, input, Derive::Deserialize, &private);
    context.check().map_err(|error| errors.add(error)).ok().and(container)
}

fn body(container: &ast::Container, doc: &mut Doc, errors: &mut Errors) -> Option<Body> {
    let serde = &container.attrs;
    if let Some(remote) = serde.remote() {
        errors.on(remote, "`remote` describes another type; derive on a plain copy of it and use `#[deepseek(as = Copy)]` on the field");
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
        errors.on(&field.member, "serde does not support `flatten` with `deny_unknown_fields`; remove the latter, as unknown keys are refused anyway");
    }
    match &container.data {
        ast::Data::Enum(variants) => enum_body(container, variants, errors),
        ast::Data::Struct(_, fields) if serde.transparent() => {
            let (shown, hidden): (Vec<_>, Vec<_>) =
                fields.iter().partition(|field| field.attrs.transparent());
            hidden.iter().for_each(|field| refuse_attrs(&field.original.attrs, SKIPPED, errors));
            Some(Body::Content(Box::new(content(shown.first()?, doc, errors))))
        }
        ast::Data::Struct(ast::Style::Newtype, fields) => {
            Some(Body::Content(Box::new(content(&fields[0], doc, errors))))
        }
        ast::Data::Struct(ast::Style::Tuple, fields) => {
            Some(Body::Content(Box::new(tuple(&container.ident, fields, doc, errors))))
        }
        ast::Data::Struct(_, fields) => {
            if !matches!(serde.tag(), TagType::External) {
                errors.on(&container.ident, "serde ignores `tag` when it reads a struct; remove it, or use an enum with one variant");
            }
            Some(Body::Struct(named_fields(container, fields, errors)))
        }
    }
}

fn enum_body(
    container: &ast::Container,
    variants: &[ast::Variant],
    errors: &mut Errors,
) -> Option<Body> {
    let all_untagged = matches!(container.attrs.tag(), TagType::None);
    let tagging = match container.attrs.tag() {
        TagType::External | TagType::None => Tagging::External,
        TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
        TagType::Adjacent { tag, content } => {
            Tagging::Adjacent { tag: tag.clone(), content: content.clone() }
        }
    };
    let mut read = Vec::new();
    for variant in variants {
        let serde = &variant.attrs;
        if serde.skip_deserializing() {
            refuse_attrs(&variant.original.attrs, SKIPPED, errors);
            variant
                .fields
                .iter()
                .for_each(|field| refuse_attrs(&field.original.attrs, SKIPPED, errors));
            continue;
        }
        if let Some(function) = serde.deserialize_with() {
            errors.on(function, "a custom deserializer hides this variant's JSON form; move it to the field, with `#[deepseek(as = Type)]`");
        }
        let mut doc = Attrs::read(&variant.original.attrs, Place::Variant, errors).doc;
        let payload = match (variant.style, variant.fields.as_slice()) {
            (ast::Style::Unit, _) => Payload::Unit,
            (ast::Style::Newtype, [field]) if field.attrs.skip_deserializing() => {
                refuse_attrs(&field.original.attrs, SKIPPED, errors);
                Payload::Unit
            }
            (ast::Style::Newtype, [field]) => {
                Payload::Content(Box::new(content(field, &mut doc, errors)))
            }
            (ast::Style::Struct, fields) => {
                Payload::Fields(named_fields(container, fields, errors))
            }
            (_, fields) => {
                Payload::Content(Box::new(tuple(&variant.ident, fields, &mut doc, errors)))
            }
        };
        read.push(Variant {
            names: names(serde.name(), serde.aliases()),
            doc,
            untagged: all_untagged || serde.untagged(),
            other: serde.other(),
            payload,
        });
    }
    if read.is_empty() {
        errors.on(&container.ident, "this enum has no value that could be read; add a variant");
        return None;
    }
    Some(Body::Enum(tagging, read))
}

const SKIPPED: &str = "serde skips this when it reads; remove one of the two attributes";

fn named_fields(
    container: &ast::Container,
    fields: &[ast::Field],
    errors: &mut Errors,
) -> Vec<Field> {
    let all_defaulted = !container.attrs.default().is_none();
    let (mut read, mut hidden) = (Vec::with_capacity(fields.len()), Vec::new());
    for field in fields {
        let serde = &field.attrs;
        if serde.skip_deserializing() {
            refuse_attrs(&field.original.attrs, SKIPPED, errors);
            continue;
        }
        let attrs = Attrs::read(&field.original.attrs, Place::Field, errors);
        if let Some(skip) = attrs.flag("skip") {
            check_hidden(field, skip, &attrs, all_defaulted, errors);
            hidden.push(names(serde.name(), serde.aliases()));
            continue;
        }
        let (value, doc) = value(field, attrs, errors);
        read.push(Field {
            member: field.member.clone(),
            vis: field.original.vis.clone(),
            hidden_beside: Vec::new(),
            names: names(serde.name(), serde.aliases()),
            doc,
            value,
            defaulted: !serde.flatten() && (all_defaulted || !serde.default().is_none()),
            flattened: serde.flatten(),
            closed: container.attrs.deny_unknown_fields(),
        });
    }
    if let Some(first) = read.first_mut() {
        first.hidden_beside = hidden;
    }
    read
}

/// Serde must be able to fill in a field that the model cannot give.
fn check_hidden(
    field: &ast::Field,
    skip: &Ident,
    attrs: &Attrs,
    defaulted: bool,
    errors: &mut Errors,
) {
    let serde = &field.attrs;
    let optional = serde.deserialize_with().is_none()
        && matches!(serde_derive_internals::ungroup(field.ty), syn::Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Option"));
    if serde.flatten() {
        errors.on(skip, "a flattened field has no default; put `skip` on the fields of its type");
    } else if !(defaulted || optional) && serde.default().is_none() {
        errors.on(
            skip,
            "the model never gives a hidden field, so it needs a default; add `#[serde(default)]`",
        );
    }
    for other in attrs.given.iter().filter(|other| *other != skip) {
        errors.on(
            other,
            "this would have no effect, as `skip` hides the field; remove one of the two",
        );
    }
}

/// The one field that a type or a variant stands for; its description joins theirs.
fn content(field: &ast::Field, doc: &mut Doc, errors: &mut Errors) -> Value {
    let attrs = Attrs::read(&field.original.attrs, Place::Field, errors);
    if let Some(skip) = attrs.flag("skip") {
        errors.on(skip, "only one of several named fields can be hidden; remove `skip`");
    }
    let (value, own) = value(field, attrs, errors);
    doc.append(own);
    value
}

fn tuple(owner: &Ident, fields: &[ast::Field], doc: &mut Doc, errors: &mut Errors) -> Value {
    let mut types = Vec::new();
    for field in fields {
        if field.attrs.skip_deserializing() {
            refuse_attrs(&field.original.attrs, SKIPPED, errors);
            continue;
        }
        let value = content(field, doc, errors);
        if let Some(span) = value.rules.span() {
            errors.at(span, "the items of a tuple share one schema; use named fields, or a newtype with this constraint");
        }
        types.push(value.ty);
    }
    let Some(first) = types.first() else {
        errors.on(owner, "this tuple has no items to read; remove the parentheses or add a field");
        return Value::new(parse_quote!(()), Rules::default());
    };
    let span = syn::spanned::Spanned::span(first).resolved_at(Span::call_site());
    Value::new(syn::parse_quote_spanned!(span=> (#(#types,)*)), Rules::default())
}

fn value(field: &ast::Field, attrs: Attrs, errors: &mut Errors) -> (Value, Doc) {
    let faults = errors.len();
    if !field.attrs.borrowed_lifetimes().is_empty() {
        errors.on(field.ty, "a reply cannot be borrowed from; use an owned type, such as `String`");
    } else if let Some(function) = field.attrs.deserialize_with()
        && attrs.flag("as").is_none()
    {
        let name = function.to_token_stream().to_string().replace(' ', "");
        let epoch = name.split("::").any(|part| part.starts_with("ts_") || part == "timestamp");
        let form = if epoch { "i64" } else { "String" };
        let form =
            if name.contains("option") { format!("Option<{form}>") } else { form.to_owned() };
        errors.on(function, format!("`{name}` hides this field's JSON form; declare the type that it reads, as in `#[deepseek(as = {form})]`"));
    } else if let Some(entries) = attrs.flag("entries").filter(|_| field.attrs.flatten()) {
        errors.on(
            entries,
            "a flattened map would take any key, which no schema can say; remove `flatten`",
        );
    }
    if errors.len() > faults {
        return (Value::new(parse_quote!(()), Rules::default()), attrs.doc);
    }
    let is_map = attrs.flag("entries").is_some();
    let ty = attrs.wire_type.unwrap_or_else(|| field.ty.clone());
    let map = is_map.then(|| ty.clone());
    let ty = if is_map { super::entries::replace_maps(ty) } else { ty };
    (Value { ty, rules: attrs.rules, map }, attrs.doc)
}

fn names<'a>(name: &name::MultiName, all: impl IntoIterator<Item = &'a name::Name>) -> Names {
    let convert = |name: &name::Name| Name { text: name.value.clone(), span: name.span };
    let main = name.deserialize_name();
    Names {
        main: convert(main),
        aliases: all.into_iter().filter(|alias| *alias != main).map(convert).collect(),
    }
}

fn refuse_attrs(attributes: &[syn::Attribute], why: &str, errors: &mut Errors) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("deepseek")) {
        errors.on(&attribute.meta, format!("this would have no effect: {why}"));
    }
}
