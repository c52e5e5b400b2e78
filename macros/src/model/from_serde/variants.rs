//! Reads an enum: its tagging, and the variants that serde can produce.

use serde_derive_internals::ast;
use serde_derive_internals::attr::TagType;

use super::fields::{FieldReader, read_names};
use crate::attr::{Attrs, Doc, Place};
use crate::model::container::{Body, Payload, Tagging, Variant};

pub fn read_enum(reader: &mut FieldReader, all: &[ast::Variant]) -> Option<Body> {
    let mut variants = Vec::new();
    for variant in all {
        if variant.attrs.skip_deserializing() {
            reject_attributes_on_skipped(reader, variant);
        } else {
            variants.push(read_variant(reader, variant));
        }
    }

    if variants.is_empty() {
        let message = "this enum has no value that could be read; add a variant";
        reader.errors.on(&reader.container.ident, message);
        return None;
    }
    Some(Body::Enum { tagging: tagging(reader.container.attrs.tag()), variants })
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

fn read_variant(reader: &mut FieldReader, variant: &ast::Variant) -> Variant {
    let serde = &variant.attrs;
    if let Some(function) = serde.deserialize_with() {
        reader.errors.on(
            function,
            "a custom deserializer hides this variant's JSON form; move it to the field, with \
             `#[deepseek(as = Type)]`",
        );
    }

    let mut doc = Attrs::read(&variant.original.attrs, Place::Variant, reader.errors).doc;
    let payload = read_payload(reader, variant, &mut doc);
    let enum_is_untagged = matches!(reader.container.attrs.tag(), TagType::None);

    Variant {
        names: read_names(serde.name(), serde.aliases()),
        doc,
        untagged: enum_is_untagged || serde.untagged(),
        is_catch_all: serde.other(),
        payload,
    }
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
        ast::Style::Struct => Payload::Fields(reader.named_fields(fields)),
    }
}
