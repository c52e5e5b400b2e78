//! `#[derive(Partial)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, parse_quote};

use crate::expand::{mentions, name_self};
use crate::model::{self, Body, Field, Value};
use crate::{Derive, Errors};

pub fn expand(input: &DeriveInput) -> TokenStream {
    // The derive beside this one reports the mistakes.
    let container = model::read(input, Derive::Schema, &mut Errors::default());
    let krate = container
        .krate
        .as_ref()
        .map_or_else(|| quote!(::deepseek_typed), ToTokens::to_token_stream);
    let (ident, private) = (&input.ident, quote!(#krate::__private));
    let mut generics = input.generics.clone();
    let is_enum = matches!(container.body, Some(Body::Enum(..)));
    for parameter in
        input.generics.type_params().map(|parameter| &parameter.ident).filter(|_| !is_enum)
    {
        generics.make_where_clause().predicates.push(parse_quote!(#parameter: #krate::Partial));
    }
    let partial = |value: &Value| {
        let ty = value.map.as_ref().unwrap_or(&value.ty).to_token_stream();
        let arguments = input.generics.split_for_impl().1;
        let ty = name_self(ty, &quote!(#ident #arguments));
        (quote!(<#ty as #krate::Partial>), ty)
    };
    let (begun, so_far, read, items) = match &container.body {
        None => return TokenStream::new(),
        Some(Body::Enum(..)) => {
            generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(Self: #private::DeserializeOwned));
            (
                quote!(Self),
                quote!(::core::option::Option<Self>),
                quote!(#private::whole(__value)),
                quote!(),
            )
        }
        Some(Body::Content(content)) => {
            let (inner, _) = partial(content);
            (
                quote!(#inner::Begun),
                quote!(#inner::SoFar),
                quote!(#inner::__begun(__value)),
                quote!(),
            )
        }
        Some(Body::Struct(fields)) => {
            let name = format_ident!("Partial{}", ident.unraw());
            let types: Vec<_> = fields
                .iter()
                .map(|field| partial(&field.value).0)
                .map(|ty| quote!(#ty::SoFar))
                .collect();
            let values = fields.iter().map(|field| {
                let (member, key, ty) =
                    (&field.member, &field.names.main.text, partial(&field.value).1);
                let value = if field.flattened {
                    quote!(#private::Some(__value))
                } else {
                    quote!(__value.get(#key))
                };
                quote!(#member: #private::so_far::<#ty>(#value))
            });
            let read = quote!(__value.is_object().then(|| #name { #(#values),* }));
            let arguments = generics.split_for_impl().1;
            let items = Mirror {
                input,
                name: &name,
                generics: &generics,
                fields,
                types,
                private: &private,
            }
            .items();
            (quote!(#name #arguments), quote!(#name #arguments), read, items)
        }
    };
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    quote! {
        #items
        #[automatically_derived]
        impl #parameters #krate::Partial for #ident #arguments #where_clause {
            type Begun = #begun;
            type SoFar = #so_far;

            fn __begun(__value: #private::Subtree<'_>) -> ::core::option::Option<Self::Begun> {
                #read
            }
        }
    }
}

/// `#[partial(recursive)]`
fn is_recursive(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("partial")
        && attribute.parse_args().is_ok_and(|word: Ident| word == "recursive")
}

/// The partial struct.
struct Mirror<'a> {
    input: &'a DeriveInput,
    name: &'a Ident,
    generics: &'a Generics,
    fields: &'a [Field],
    types: Vec<TokenStream>,
    private: &'a TokenStream,
}

impl Mirror<'_> {
    fn items(&self) -> TokenStream {
        let Self { input, name, generics, fields, types, private } = self;
        let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
        let (vis, visibilities) = (&input.vis, fields.iter().map(|field| &field.vis));
        let (label, keys) = (name.to_string(), fields.iter().map(|field| &field.names.main.text));
        let labels = members.iter().map(|member| member.to_token_stream().to_string());
        let doc = format!("A `{}` as far as it has arrived.", input.ident.unraw());
        let (where_clause, count) = (&generics.where_clause, fields.len());
        let impls = [
            self.implement(quote!(::core::default::Default), quote! {
                fn default() -> Self {
                    Self { #(#members: ::core::default::Default::default()),* }
                }
            }),
            self.implement(quote!(::core::clone::Clone), quote! {
                fn clone(&self) -> Self {
                    Self { #(#members: ::core::clone::Clone::clone(&self.#members)),* }
                }
            }),
            self.implement(quote!(::core::cmp::PartialEq), quote! {
                fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                    true #(&& self.#members == __other.#members)*
                }
            }),
            self.implement(quote!(::core::fmt::Debug), quote! {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __f.debug_struct(#label) #(.field(#labels, &self.#members))* .finish()
                }
            }),
            self.implement(quote!(#private::serde::Serialize), quote! {
                fn serialize<__S: #private::serde::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    use #private::serde::ser::SerializeStruct as _;
                    #[allow(unused_mut)]
                    let mut __to = __to.serialize_struct(#label, #count)?;
                    #(__to.serialize_field(#keys, &self.#members)?;)*
                    __to.end()
                }
            }),
        ];
        quote! {
            #[doc = #doc]
            #[allow(dead_code, missing_docs, non_snake_case, private_interfaces)]
            #vis struct #name #generics #where_clause { #(#visibilities #members: #types),* }
            #(#impls)*
        }
    }

    /// An impl that holds only if the fields have the trait. With the binder, a bound that fails is no
    /// error. A field that holds the struct itself is left out, as its bound could never be proved.
    fn implement(&self, path: TokenStream, body: TokenStream) -> TokenStream {
        let (mut generics, name) = (self.generics.clone(), self.name);
        let is_own = |word: &str| self.input.ident == word || word == "Self";
        let bounded =
            !path.to_string().ends_with("Default") && !self.input.attrs.iter().any(is_recursive);
        for ty in self.types.iter().filter(|ty| bounded && !mentions((*ty).clone(), &is_own)) {
            generics.make_where_clause().predicates.push(parse_quote!(for<'__any> #ty: #path));
        }
        let (parameters, arguments, where_clause) = generics.split_for_impl();
        quote!(#[automatically_derived] impl #parameters #path for #name #arguments #where_clause { #body })
    }
}
