//! Writes the body of a type as an expression of the runtime's type `&Shape`.
//!
//! The runtime knows objects, choices of names, and unions. Each of serde's taggings is spelled out
//! in those terms here, so the renderers need not know about them.
//!
//! An *entry* is an expression of the runtime's type `Field`: a name, a description and a shape. It
//! serves as a key of an object, a name of a choice, and a variant of a union.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::{hooks, rules};
use crate::attr::Doc;
use crate::hints;
use crate::model::{
    Body, Field, FieldDefault, Fields, Names, Payload, Tagging, Value, Variant, entries,
};
use crate::tokens::{needs_escapes, option};

pub fn of_body(body: &Body) -> TokenStream {
    match body {
        Body::Struct(fields) => of_fields(fields),
        Body::Content(content) => of_value(content),
        Body::Enum { tagging, variants } => of_enum(tagging, variants),
    }
}

pub fn of_type(ty: &Type) -> TokenStream {
    let schema = hints::schema_trait(ty).unwrap_or_else(|| quote!(Schema));
    quote!(<#ty as __d::#schema>::__SHAPE)
}

pub fn null() -> TokenStream {
    quote!(&__d::Shape::Null)
}

fn of_value(value: &Value) -> TokenStream {
    let mut shape = of_constrained_type(value);
    if value.map_type.is_some() {
        let rules = rules::key_checks(&entries::key_types(&value.ty));
        shape = quote!(&__d::Shape::Ruled { rules: #rules, inner: #shape });
    }
    if value.has_custom_reader {
        let rules = rules::custom_reader();
        shape = quote!(&__d::Shape::Ruled { rules: #rules, inner: #shape });
    }
    if let Some(validation) = &value.validation {
        let rules = rules::validated(&hooks::of_field(validation));
        shape = quote!(&__d::Shape::Ruled { rules: #rules, inner: #shape });
    }
    shape
}

fn of_constrained_type(value: &Value) -> TokenStream {
    let mut inner = of_type(&value.ty);
    if let Some(schemars) = &value.schemars {
        let rules = rules::suitable(schemars, &value.rules, &inner);
        let ruled = quote!(&const { __d::Shape::Ruled { rules: #rules, inner: #inner } });
        inner = quote!(__d::without_empty_rules(#ruled));
    }

    if value.rules.is_empty() {
        return inner;
    }
    let rules = rules::all(&value.rules);
    quote!(&__d::Shape::Ruled { rules: #rules, inner: #inner })
}

fn of_fields(fields: &Fields) -> TokenStream {
    let entries: Vec<_> = fields.visible.iter().map(field_entry).collect();
    object(&entries)
}

fn of_payload(payload: &Payload) -> TokenStream {
    match payload {
        Payload::Unit => null(),
        Payload::Content(content) => of_value(content),
        Payload::Fields(fields) => of_fields(fields),
    }
}

/// Serde tries the tagged variants together first, and then each untagged one in order.
fn of_enum(tagging: &Tagging, variants: &[Variant]) -> TokenStream {
    let tagged: Vec<_> = variants.iter().filter(|variant| !variant.untagged).collect();
    if tagged.len() == variants.len() {
        return of_tagged(tagging, &tagged);
    }

    let mut entries = Vec::new();
    if !tagged.is_empty() {
        entries.push(buffered(unnamed_entry(of_tagged(tagging, &tagged))));
    }
    for variant in variants.iter().filter(|variant| variant.untagged) {
        entries.push(buffered(variant_entry(variant, of_payload(&variant.payload))));
    }
    union(quote!(Untagged), &entries)
}

fn of_tagged(tagging: &Tagging, variants: &[&Variant]) -> TokenStream {
    match tagging {
        Tagging::External => externally_tagged(variants),
        Tagging::Internal { tag } => internally_tagged(tag, variants),
        Tagging::Adjacent { tag, content } => adjacently_tagged(tag, content, variants),
    }
}

/// The unit variants are one choice of names. Each other variant is an object with one key.
fn externally_tagged(variants: &[&Variant]) -> TokenStream {
    let units: Vec<_> = variants.iter().copied().filter(|variant| variant.is_unit()).collect();
    if units.len() == variants.len() {
        return choice_of(&units);
    }

    let mut entries = Vec::new();
    if !units.is_empty() {
        entries.push(unnamed_entry(choice_of(&units)));
    }
    for variant in variants.iter().filter(|variant| !variant.is_unit()) {
        let key = undescribed_entry(&variant.names, of_payload(&variant.payload));
        entries.push(variant_entry(variant, object(&[key])));
    }
    union(quote!(External), &entries)
}

/// Each variant is an object of the tag and the payload's own keys.
fn internally_tagged(tag: &str, variants: &[&Variant]) -> TokenStream {
    let mut entries = Vec::new();
    for variant in variants {
        let mut keys = vec![tag_entry(tag, variant)];
        match &variant.payload {
            Payload::Unit => {}
            Payload::Fields(fields) => keys.extend(fields.visible.iter().map(field_entry)),
            Payload::Content(content) => {
                let content = unnamed_entry(of_value(content));
                keys.push(quote!(#content.flattened()));
            }
        }
        entries.push(buffered(variant_entry(variant, object(&keys))));
    }
    union(quote!(Key(#tag)), &entries)
}

/// Each variant is an object of the tag and, unless it is a unit, the payload under `content`.
fn adjacently_tagged(tag: &str, content: &str, variants: &[&Variant]) -> TokenStream {
    let mut entries = Vec::new();
    for variant in variants {
        let mut keys = vec![tag_entry(tag, variant)];
        if !variant.is_unit() {
            keys.push(key_entry(content, of_payload(&variant.payload)));
        }
        entries.push(variant_entry(variant, object(&keys)));
    }
    union(quote!(Key(#tag)), &entries)
}

fn object(entries: &[TokenStream]) -> TokenStream {
    quote!(&__d::Shape::Object(&[#(#entries),*]))
}

fn union(tagging: TokenStream, entries: &[TokenStream]) -> TokenStream {
    quote!(&__d::Shape::Union { tagging: __d::Tagging::#tagging, variants: &[#(#entries),*] })
}

/// A choice among `entries`. Serde reads an unknown name as the one at index `catch_all`.
fn choice(entries: &[TokenStream], catch_all: Option<usize>) -> TokenStream {
    let catch_all = option(catch_all);
    quote!(&__d::Shape::Choice { names: &[#(#entries),*], other: #catch_all })
}

fn choice_of(units: &[&Variant]) -> TokenStream {
    let entries: Vec<_> = units.iter().map(|unit| variant_entry(unit, null())).collect();
    choice(&entries, units.iter().position(|unit| unit.is_catch_all))
}

/// The key `tag`, whose only value is the name of `variant`. The object has the description.
fn tag_entry(tag: &str, variant: &Variant) -> TokenStream {
    let name = undescribed_entry(&variant.names, null());
    let catch_all = if variant.is_catch_all { Some(0) } else { None };
    key_entry(tag, choice(&[name], catch_all))
}

pub fn field_entry(field: &Field) -> TokenStream {
    let mut entry = named_entry(&field.names, &field.doc, of_value(&field.value));
    if let Some(default) = field.default {
        let kind = match default {
            FieldDefault::Computed => quote!(Computed),
            FieldDefault::OfShape => quote!(OfShape),
            FieldDefault::OfOtherType => quote!(OfOtherType),
            FieldDefault::SameAsNull => quote!(SameAsNull),
        };
        entry.extend(quote!(.defaulted(__d::DefaultKind::#kind)));
    }
    if field.flattened {
        entry.extend(quote!(.flattened()));
    }
    if field.skippable {
        entry.extend(quote!(.skippable()));
    }
    if field.denies_unknown_keys {
        entry.extend(quote!(.closed()));
    }
    entry
}

fn variant_entry(variant: &Variant, shape: TokenStream) -> TokenStream {
    named_entry(&variant.names, &variant.doc, shape)
}

pub fn undescribed_entry(names: &Names, shape: TokenStream) -> TokenStream {
    named_entry(names, &Doc::default(), shape)
}

/// An entry for a key that is no Rust field, such as a tag.
pub fn key_entry(key: &str, shape: TokenStream) -> TokenStream {
    entry(key, &Doc::default(), shape)
}

/// An entry whose name never appears in JSON.
fn unnamed_entry(shape: TokenStream) -> TokenStream {
    key_entry("", shape)
}

/// Marks a variant whose value serde copies into a buffer before it reads it.
fn buffered(entry: TokenStream) -> TokenStream {
    quote!(#entry.buffered())
}

/// An entry for a field or a variant, with all the names that serde has for it.
fn named_entry(names: &Names, doc: &Doc, shape: TokenStream) -> TokenStream {
    let mut entry = entry(&names.main.text, doc, shape);
    if !names.aliases.is_empty() {
        let aliases = names.aliases.iter().map(|alias| &alias.text);
        entry.extend(quote!(.aliases(&[#(#aliases),*])));
    }
    if names.aliases.iter().any(|alias| !alias.text.is_ascii()) {
        entry.extend(quote!(.beyond_ascii()));
    }
    if let Some(name) = &names.written_as {
        entry.extend(quote!(.written_as(#name)));
    }
    entry
}

fn entry(name: &str, doc: &Doc, shape: TokenStream) -> TokenStream {
    let mut entry = quote!(__d::field(#name, #doc, #shape));
    if needs_escapes(name) || doc_needs_escapes(doc) {
        entry.extend(quote!(.escaped()));
    }
    if !name.is_ascii() {
        entry.extend(quote!(.beyond_ascii()));
    }
    entry
}

/// A description that comes from a macro is not known yet, so it may need escapes.
pub fn doc_needs_escapes(doc: &Doc) -> bool {
    doc.known_text().is_none_or(needs_escapes)
}
