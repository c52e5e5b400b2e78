//! Writes the descriptor of a body. Each tagging is lowered to objects, choices and unions.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::rules;
use crate::attr::Doc;
use crate::model::{Body, Field, Name, Names, Payload, Tagging, Value, Variant};

/// Whether text, or text that is not known yet, may differ from its form in a JSON string.
pub fn needs_escapes(text: Option<&str>) -> bool {
    text.is_none_or(|text| text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | 0..b' ')))
}

pub fn body(body: &Body) -> TokenStream {
    match body {
        Body::Struct(fields) => object(fields.iter().map(field)),
        Body::Content(content) => value(content),
        Body::Enum(tagging, variants) => {
            let (untagged, tagged): (Vec<_>, Vec<_>) =
                variants.iter().partition(|variant| variant.untagged);
            let tagged = (!tagged.is_empty()).then(|| tagged_enum(tagging, &tagged));
            match tagged {
                Some(tagged) if untagged.is_empty() => tagged,
                _ => {
                    let untagged = untagged
                        .iter()
                        .map(|variant| entry(&variant.names, &variant.doc, payload(variant)));
                    union(
                        quote!(Untagged),
                        tagged
                            .map(|tagged| key("", tagged))
                            .into_iter()
                            .chain(untagged)
                            .map(|entry| quote!(#entry.buffered())),
                    )
                }
            }
        }
    }
}

pub fn of_type(ty: &Type) -> TokenStream {
    quote!(<#ty as __d::Schema>::__SHAPE)
}

fn value(value: &Value) -> TokenStream {
    let inner = of_type(&value.ty);
    if value.rules.span().is_none() {
        return inner;
    }
    let rules = rules::all(&value.rules);
    quote!(&__d::Shape::Ruled { rules: #rules, inner: #inner })
}

fn entry(names: &Names, doc: &Doc, shape: TokenStream) -> TokenStream {
    let key = &names.main.text;
    let mut entry = quote!(__d::field(#key, #doc, #shape));
    if needs_escapes(Some(key)) || needs_escapes(doc.text()) {
        entry.extend(quote!(.escaped()));
    }
    if !names.aliases.is_empty() {
        let aliases = names.aliases.iter().map(|alias| &alias.text);
        entry.extend(quote!(.aliases(&[#(#aliases),*])));
    }
    entry
}

/// An entry that stands for no Rust field, such as a tag.
pub fn key(text: &str, shape: TokenStream) -> TokenStream {
    let main = Name { text: text.to_owned(), span: proc_macro2::Span::call_site() };
    entry(&Names { main, aliases: Vec::new() }, &Doc::default(), shape)
}

pub fn field(field: &Field) -> TokenStream {
    let mut entry = entry(&field.names, &field.doc, value(&field.value));
    if field.defaulted {
        entry.extend(quote!(.defaulted()));
    }
    if field.flattened {
        entry.extend(quote!(.flattened()));
    }
    if field.closed {
        entry.extend(quote!(.closed()));
    }
    entry
}

fn object(entries: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let entries = entries.into_iter();
    quote!(&__d::Shape::Object(&[#(#entries),*]))
}

fn union(tagging: TokenStream, variants: impl Iterator<Item = TokenStream>) -> TokenStream {
    quote!(&__d::Shape::Union { tagging: __d::Tagging::#tagging, variants: &[#(#variants),*] })
}

fn choice(variants: &[&Variant], documented: bool) -> TokenStream {
    let none = Doc::default();
    let names = variants.iter().map(|variant| {
        entry(
            &variant.names,
            if documented { &variant.doc } else { &none },
            quote!(&__d::Shape::Null),
        )
    });
    let other = rules::option(variants.iter().position(|variant| variant.other));
    quote!(&__d::Shape::Choice { names: &[#(#names),*], other: #other })
}

fn payload(variant: &Variant) -> TokenStream {
    match &variant.payload {
        Payload::Unit => quote!(&__d::Shape::Null),
        Payload::Content(content) => value(content),
        Payload::Fields(fields) => object(fields.iter().map(field)),
    }
}

fn tagged_enum(tagging: &Tagging, variants: &[&Variant]) -> TokenStream {
    let (tag, content) = match tagging {
        Tagging::External => return external(variants),
        Tagging::Internal { tag } => (tag, None),
        Tagging::Adjacent { tag, content } => (tag, Some(content)),
    };
    let variants = variants.iter().map(|variant| {
        let mut entries = vec![key(tag, choice(&[variant], false))];
        match (&variant.payload, content) {
            (Payload::Unit, _) => {}
            (_, Some(content)) => entries.push(key(content, payload(variant))),
            (Payload::Fields(fields), None) => entries.extend(fields.iter().map(field)),
            (Payload::Content(_), None) => {
                let inner = key("", payload(variant));
                entries.push(quote!(#inner.flattened()));
            }
        }
        let entry = entry(&variant.names, &variant.doc, object(entries));
        if content.is_none() { quote!(#entry.buffered()) } else { entry }
    });
    union(quote!(Key(#tag)), variants)
}

fn external(variants: &[&Variant]) -> TokenStream {
    let (units, others): (Vec<&Variant>, Vec<_>) =
        variants.iter().partition(|variant| matches!(variant.payload, Payload::Unit));
    if others.is_empty() {
        return choice(&units, true);
    }
    let units = (!units.is_empty()).then(|| key("", choice(&units, true)));
    let others = others.iter().map(|variant| {
        let member = entry(&variant.names, &Doc::default(), payload(variant));
        entry(&variant.names, &variant.doc, object([member]))
    });
    union(quote!(External), units.into_iter().chain(others))
}

/// The key and aliases of a field, for a check of names.
pub fn name_only(names: &Names) -> TokenStream {
    entry(names, &Doc::default(), quote!(&__d::Shape::Null))
}
