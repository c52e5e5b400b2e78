//! Reports the mistakes that show in the model of one type: repeated names and empty variants.
//!
//! A mistake that involves a second type is out of a derive's sight. Const code in the runtime
//! finds those, and `expand::checks` writes the calls.

use std::collections::HashSet;

use crate::errors::Errors;
use crate::model::{Body, Container, Fields, Names, Payload, Tagging, Variant};

pub fn container(container: &Container, errors: &mut Errors) {
    match &container.body {
        Some(Body::Struct(fields)) => check_keys_differ(fields, errors),
        Some(Body::Enum { tagging, variants }) => check_enum(tagging, variants, errors),
        Some(Body::Content(_)) | None => {}
    }
}

fn check_enum(tagging: &Tagging, variants: &[Variant], errors: &mut Errors) {
    // The name of an untagged variant never appears in JSON.
    let tagged = variants.iter().filter(|variant| !variant.untagged);
    check_names_differ(tagged.map(|variant| &variant.names), "variant name", errors);

    for variant in variants {
        let Payload::Fields(fields) = &variant.payload else { continue };
        check_keys_differ(fields, errors);

        if fields.visible.is_empty() && variant.internal_tag(tagging).is_none() {
            errors.at(
                variant.names.main.span,
                "DeepSeek refuses a nested object with no keys; make this a unit variant, or give \
                 it a field",
            );
        }
    }
}

/// Hidden fields count too, since serde would fill one from a visible key of the same name.
fn check_keys_differ(fields: &Fields, errors: &mut Errors) {
    // The model sends no key at all, so none can land in the wrong field.
    if fields.visible.is_empty() {
        return;
    }
    let keyed = fields.visible.iter().filter(|field| !field.flattened);
    let names = keyed.map(|field| &field.names).chain(&fields.hidden);
    check_names_differ(names, "key", errors);
}

fn check_names_differ<'a>(all: impl Iterator<Item = &'a Names>, noun: &str, errors: &mut Errors) {
    let mut seen = HashSet::new();
    for name in all.flat_map(Names::all) {
        let text = &name.text;
        if !seen.insert(text) {
            errors.at(name.span, format!("the {noun} `{text}` occurs twice; rename one of them"));
        }
    }
}
