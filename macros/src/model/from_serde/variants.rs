//! Reads an enum: its tagging, and the variants that serde can produce.

use proc_macro2::Ident;
use serde_derive_internals::ast;
use serde_derive_internals::attr::TagType;

use super::fields::{Emptiness, FieldReader, read_names};
use crate::attr::{Attrs, Doc, Place};
use crate::model::container::{Body, Payload, Tagging, Variant};
use crate::tokens::mentions;

/// A variant that serde can produce.
struct ReadableVariant {
    variant: Variant,
    /// Schemars' `skip`, which asks that the model is not offered the variant.
    skip: Option<Ident>,
    /// Whether its fields mention the enum itself.
    is_recursive: bool,
}

pub fn read_enum(reader: &mut FieldReader, all: &[ast::Variant]) -> Option<Body> {
    let mut readable = Vec::new();
    for variant in all {
        if variant.attrs.skip_deserializing() {
            reject_attributes_on_skipped(reader, variant);
        } else {
            readable.push(read_variant(reader, variant));
        }
    }

    if readable.is_empty() {
        let message = "this enum has no value that could be read; add a variant";
        reader.errors.on(&reader.container.ident, message);
        return None;
    }
    let variants = without_skipped(reader, readable);
    Some(Body::Enum { tagging: tagging(reader.container.attrs.tag()), variants })
}

/// Leaves out the variants with schemars' `skip`, and warns of those that have to stay.
fn without_skipped(reader: &mut FieldReader, readable: Vec<ReadableVariant>) -> Vec<Variant> {
    let is_offered = |entry: &ReadableVariant| entry.skip.is_none();
    let offers_finite_value = readable.iter().any(|entry| is_offered(entry) && !entry.is_recursive);
    let last_offered = readable.iter().rposition(is_offered);

    let mut variants = Vec::new();
    for (index, ReadableVariant { variant, skip, .. }) in readable.into_iter().enumerate() {
        if let Some(skip) = skip {
            let remedy = if !offers_finite_value {
                "the model needs a variant that does not hold this enum, so leave one visible"
            } else if variant.untagged && last_offered.is_some_and(|last| index < last) {
                "serde tries untagged variants in order, so move this one to the end"
            } else {
                continue;
            };
            reader.schemars.warn(&skip, remedy);
        }
        variants.push(variant);
    }
    variants
}

fn tagging(tag: &TagType) -> Tagging {
    match tag {
        // In an untagged enum every variant is marked as untagged, so the tagging is not used.
        TagType::External | TagType::None => Tagging::External,
        TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
        TagType::Adjacent { tag, content } => {
            Tagging::Adjacent { tag: tag.clone(), content: content.clone() }
        }
    }
}

fn reject_attributes_on_skipped(reader: &mut FieldReader, variant: &ast::Variant) {
    reader.reject_on_skipped(&variant.original.attrs);
    for field in &variant.fields {
        reader.reject_on_skipped(&field.original.attrs);
    }
}

fn read_variant(reader: &mut FieldReader, variant: &ast::Variant) -> ReadableVariant {
    let serde = &variant.attrs;
    if let Some(function) = serde.deserialize_with() {
        reader.errors.on(
            function,
            "a custom deserializer hides this variant's JSON form; move it to the field, with \
             `#[deepseek(as = Type)]`",
        );
    }

    let attributes = &variant.original.attrs;
    let mut attrs = Attrs::read(attributes, Place::Variant, reader.errors);
    let schemars = reader.schemars.read(attributes, &mut attrs);
    reader.schemars.decline_rules(&schemars.rules, "put it on a field of the variant");

    let own_name = reader.container.ident.to_string();
    let holds_enum =
        |field: &ast::Field| mentions(field.ty, "Self") || mentions(field.ty, &own_name);
    let is_recursive = variant.fields.iter().any(holds_enum);

    let mut doc = attrs.doc;
    let payload = read_payload(reader, variant, &mut doc);
    let variant = Variant {
        names: read_names(serde.name(), serde.aliases()),
        doc,
        untagged: is_untagged(reader, variant),
        is_catch_all: serde.other(),
        payload,
    };
    ReadableVariant { variant, skip: schemars.skip, is_recursive }
}

fn is_untagged(reader: &FieldReader, variant: &ast::Variant) -> bool {
    matches!(reader.container.attrs.tag(), TagType::None) || variant.attrs.untagged()
}

/// Reads what a variant holds. The descriptions of unnamed fields are added to `doc`.
fn read_payload(reader: &mut FieldReader, variant: &ast::Variant, doc: &mut Doc) -> Payload {
    let fields = &variant.fields;
    match variant.style {
        ast::Style::Unit => Payload::Unit,
        ast::Style::Newtype if fields[0].attrs.skip_deserializing() => {
            reader.reject_on_skipped(&fields[0].original.attrs);
            Payload::Unit
        }
        ast::Style::Newtype => Payload::Content(Box::new(reader.content(&fields[0], doc))),
        ast::Style::Tuple => Payload::Content(Box::new(reader.tuple(&variant.ident, fields, doc))),
        ast::Style::Struct => {
            // An internal tag is a key of the same object.
            let has_tag = matches!(reader.container.attrs.tag(), TagType::Internal { .. })
                && !is_untagged(reader, variant);
            let emptiness = if has_tag { Emptiness::Allowed } else { Emptiness::Refused };
            Payload::Fields(reader.named_fields(fields, emptiness))
        }
    }
}
