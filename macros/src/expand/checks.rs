//! Writes the `const _` items that make `cargo check` run the runtime's checks at the right token.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::generics::Instance;
use super::{mentions, rules, shape};
use crate::model::{Body, Container, Field, Payload, Tagging, Value, Variant};

/// A type spelled with these words alone can break no rule that spans types, so it is spared the
/// check and its compile time. Its shape still comes from the trait.
const HARMLESS: &[&str] = &[
    "String", "Option", "Vec", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "isize",
    "u8", "u16", "u32", "u64", "usize",
];

/// `function(arguments)`, placed so that an error in the call underlines `place`.
pub fn spanned_call(
    place: &impl ToTokens,
    function: TokenStream,
    arguments: TokenStream,
) -> TokenStream {
    let last = place
        .to_token_stream()
        .into_iter()
        .last()
        .map_or_else(Span::call_site, |token| token.span());
    let mut arguments = Group::new(Delimiter::Parenthesis, arguments);
    arguments.set_span(last);
    quote!(#function #arguments)
}

/// A call of the runtime's function `name`, placed as by [`spanned_call`].
fn call(name: &str, place: &impl ToTokens, arguments: TokenStream) -> TokenStream {
    let first = place
        .to_token_stream()
        .into_iter()
        .next()
        .map_or_else(Span::call_site, |token| token.span());
    let name = Ident::new(name, first);
    spanned_call(place, quote_spanned!(first=> __d::#name), arguments)
}

struct Checks<'a> {
    /// The shape of the type, or null for a generic one, whose shape needs arguments.
    owner: TokenStream,
    variables: &'a [String],
    items: TokenStream,
}

pub fn container(container: &Container, instance: Option<&Instance>) -> TokenStream {
    let ident = &container.ident;
    let mut checks = Checks {
        owner: if instance.is_some() {
            quote!(&__d::Shape::Null)
        } else {
            quote!(<#ident as __d::Schema>::__SHAPE)
        },
        variables: instance.map_or(&[], |instance| &instance.variables),
        items: TokenStream::new(),
    };
    let may_not_end = match &container.body {
        None => false,
        Some(Body::Struct(fields)) => {
            checks.fields(fields, Vec::new(), true);
            fields.iter().any(|field| field.flattened)
        }
        Some(Body::Content(content)) => {
            checks.content(content);
            !harmless(content)
        }
        Some(Body::Enum(tagging, variants)) => {
            variants.iter().for_each(|variant| checks.variant(tagging, variant));
            if matches!(tagging, Tagging::Internal { .. })
                || variants.iter().any(|variant| variant.untagged)
            {
                variants.iter().for_each(|variant| checks.buffered(tagging, variant));
            }
            !variants.iter().any(|variant| matches!(variant.payload, Payload::Unit))
        }
    };
    match instance {
        None if may_not_end => checks.add("check_ends", ident, checks.owner.clone()),
        // Whether a type ends does not depend on its arguments, so any that it takes will do.
        Some(Instance { recursive: true, .. }) if takes_any_type(container) => {
            let arguments = container.generics.params.iter().map(|_| quote!(()));
            checks.add(
                "check_ends",
                ident,
                quote!(<#ident<#(#arguments),*> as __d::Schema>::__SHAPE),
            );
        }
        _ => {}
    }
    checks.items
}

fn takes_any_type(container: &Container) -> bool {
    let generics = &container.generics;
    let only_ours = |predicate: &syn::WherePredicate| {
        mentions(predicate.to_token_stream(), &|word| word == "__d")
    };
    generics.type_params().filter(|parameter| parameter.bounds.is_empty()).count()
        == generics.params.len()
        && generics.where_clause.iter().flat_map(|clause| &clause.predicates).all(only_ours)
        && container.validate.is_none()
        && !container.fallible
}

fn harmless(value: &Value) -> bool {
    !mentions(value.ty.to_token_stream(), &|word| !HARMLESS.contains(&word))
}

impl Checks<'_> {
    fn add(&mut self, function: &str, place: &impl ToTokens, arguments: TokenStream) {
        let call = call(function, place, arguments);
        self.items.extend(quote!(const _: () = #call;));
    }

    /// Whether a value's type is the same in every instance, and so can be checked here.
    fn is_fixed(&self, value: &Value) -> bool {
        self.variables.is_empty()
            || !mentions(value.ty.to_token_stream(), &|word| {
                self.variables.iter().any(|name| name == word)
            })
    }

    /// Checks the constraints of a value, and gives its shape if its type needs a check too.
    fn value(&mut self, value: &Value) -> Option<TokenStream> {
        if !self.is_fixed(value) {
            return None;
        }
        if let Some(span) = value.rules.span() {
            let shape = shape::of_type(&value.ty);
            for (span, fields) in rules::each(&value.rules) {
                let rule = rules::only(&fields);
                self.add("check_rule", &Ident::new("_", span), quote!(#rule, #shape));
            }
            let all = rules::all(&value.rules);
            self.add("check_example", &Ident::new("_", span), quote!(#all, #shape));
        }
        (!harmless(value)).then(|| shape::of_type(&value.ty))
    }

    fn content(&mut self, content: &Value) {
        if let Some(shape) = self.value(content) {
            let owner = &self.owner;
            self.add("check_content", &content.ty, quote!(#owner, #shape));
        }
    }

    fn flatten(&mut self, value: &Value, beside: &[TokenStream]) {
        self.value(value);
        if self.is_fixed(value) {
            let (owner, shape) = (&self.owner, shape::of_type(&value.ty));
            self.add("check_flatten", &value.ty, quote!(#owner, &[#(#beside),*], #shape));
        }
    }

    /// `beside` holds the keys that the object has apart from `fields`.
    fn fields(&mut self, fields: &[Field], mut beside: Vec<TokenStream>, always_there: bool) {
        let (flattened, plain): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.flattened);
        // Serde would put the value of a flattened key into a hidden field of that name.
        beside.extend(fields.iter().flat_map(|field| &field.hidden_beside).map(shape::name_only));
        for field in plain {
            if !flattened.is_empty() {
                beside.push(shape::name_only(&field.names));
            }
            let Some(shape) = self.value(&field.value) else { continue };
            if always_there && !field.defaulted {
                let owner = &self.owner;
                let filled = matches!(field.value.rules.length, Some((_, Some(1..), _)));
                self.add("check_field", &field.value.ty, quote!(#owner, #shape, #filled));
            } else {
                self.add("check_nested", &field.value.ty, shape);
            }
        }
        for field in flattened {
            self.flatten(&field.value, &beside);
            if self.is_fixed(&field.value) {
                beside.push(shape::field(field));
            }
        }
    }

    /// Checks the values of a variant that serde copies, unless they are flattened and so checked.
    fn buffered(&mut self, tagging: &Tagging, variant: &Variant) {
        let values = match &variant.payload {
            Payload::Fields(fields) => {
                fields.iter().filter(|field| !field.flattened).map(|field| &field.value).collect()
            }
            Payload::Content(content)
                if variant.untagged || !matches!(tagging, Tagging::Internal { .. }) =>
            {
                vec![&**content]
            }
            _ => Vec::new(),
        };
        for value in values {
            if self.is_fixed(value) && !harmless(value) {
                self.add("check_buffered", &value.ty, shape::of_type(&value.ty));
            }
        }
    }

    fn variant(&mut self, tagging: &Tagging, variant: &Variant) {
        let tag = match tagging {
            Tagging::Internal { tag } if !variant.untagged => {
                vec![shape::key(tag, quote!(&__d::Shape::Null))]
            }
            _ => Vec::new(),
        };
        match &variant.payload {
            Payload::Unit => {}
            Payload::Fields(fields) => self.fields(fields, tag, false),
            Payload::Content(content) if variant.untagged => self.content(content),
            Payload::Content(content) if !tag.is_empty() => self.flatten(content, &tag),
            Payload::Content(content) => {
                if let Some(shape) = self.value(content) {
                    self.add("check_nested", &content.ty, shape);
                }
            }
        }
    }
}
