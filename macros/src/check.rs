//! Rules that one type can break by itself. Those that span types are const code in the runtime.

use std::collections::HashSet;

use crate::Errors;
use crate::model::{Body, Container, Field, Names, Payload, Tagging};

pub fn container(container: &Container, errors: &mut Errors) {
    match &container.body {
        Some(Body::Struct(fields)) => keys_differ(fields, errors),
        Some(Body::Enum(tagging, variants)) => {
            let tagged = variants.iter().filter(|variant| !variant.untagged);
            names_differ(tagged.map(|variant| &variant.names), "variant name", errors);
            for variant in variants {
                let Payload::Fields(fields) = &variant.payload else { continue };
                keys_differ(fields, errors);
                let has_tag = matches!(tagging, Tagging::Internal { .. }) && !variant.untagged;
                if fields.is_empty() && !has_tag {
                    let message = "DeepSeek refuses a nested object with no keys; make this a unit variant, or give it a field";
                    errors.at(variant.names.main.span, message);
                }
            }
        }
        Some(Body::Content(_)) | None => {}
    }
}

fn keys_differ(fields: &[Field], errors: &mut Errors) {
    let shown = fields.iter().filter(|field| !field.flattened).map(|field| &field.names);
    names_differ(shown.chain(fields.iter().flat_map(|field| &field.hidden_beside)), "key", errors);
}

fn names_differ<'a>(all: impl Iterator<Item = &'a Names>, noun: &str, errors: &mut Errors) {
    let mut seen = HashSet::new();
    for name in all.flat_map(|names| [&names.main].into_iter().chain(&names.aliases)) {
        if !seen.insert(&name.text) {
            errors.at(
                name.span,
                format!("the {noun} `{}` occurs twice; rename one of them", name.text),
            );
        }
    }
}
