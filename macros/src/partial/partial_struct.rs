//! Writes the struct `PartialInvoice` for a struct `Invoice`, with its standard traits.
//!
//! The traits cannot be derived. A derive would fail on a field that lacks the trait, whereas
//! these impls just do not apply then.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, Generics, Member, parse_quote};

use crate::model::Field;
use crate::tokens::mentions;

pub struct PartialField<'a> {
    pub original: &'a Field,
    /// The partial form of the original field's type.
    pub ty: TokenStream,
}

pub struct PartialStruct<'a> {
    pub original: &'a DeriveInput,
    /// The path of the runtime crate.
    pub krate: &'a TokenStream,
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub fields: Vec<PartialField<'a>>,
}

impl PartialStruct<'_> {
    pub fn expand(&self) -> TokenStream {
        let mut items = self.definition();
        items.extend(self.default_impl());
        items.extend(self.clone_impl());
        items.extend(self.partial_eq_impl());
        items.extend(self.debug_impl());
        items.extend(self.serialize_impl());
        items
    }

    fn members(&self) -> Vec<&Member> {
        self.fields.iter().map(|field| &field.original.member).collect()
    }

    fn definition(&self) -> TokenStream {
        let Self { original, name, generics, .. } = self;
        let vis = &original.vis;
        let where_clause = &generics.where_clause;
        let doc = format!("A `{}` as far as it has arrived.", original.ident.unraw());
        let fields = self.fields.iter().map(|PartialField { original, ty }| {
            let Field { vis, member, .. } = original;
            quote!(#vis #member: #ty)
        });

        quote! {
            #[doc = #doc]
            #[allow(dead_code, missing_docs, non_snake_case, private_interfaces)]
            #vis struct #name #generics #where_clause { #(#fields),* }
        }
    }

    /// Every partial form has a default, so this impl needs no bounds.
    fn default_impl(&self) -> TokenStream {
        let members = self.members();
        let method = quote! {
            fn default() -> Self {
                Self { #(#members: ::core::default::Default::default()),* }
            }
        };
        self.write_impl(&quote!(::core::default::Default), self.generics, method)
    }

    fn clone_impl(&self) -> TokenStream {
        let members = self.members();
        let method = quote! {
            fn clone(&self) -> Self {
                Self { #(#members: ::core::clone::Clone::clone(&self.#members)),* }
            }
        };
        self.conditional_impl(quote!(::core::clone::Clone), method)
    }

    fn partial_eq_impl(&self) -> TokenStream {
        let members = self.members();
        let method = quote! {
            fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                true #(&& self.#members == __other.#members)*
            }
        };
        self.conditional_impl(quote!(::core::cmp::PartialEq), method)
    }

    fn debug_impl(&self) -> TokenStream {
        let name = self.name.to_string();
        let members = self.members();
        let labels = members.iter().map(|member| member.to_token_stream().to_string());
        let method = quote! {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __f.debug_struct(#name) #(.field(#labels, &self.#members))* .finish()
            }
        };
        self.conditional_impl(quote!(::core::fmt::Debug), method)
    }

    /// Serialises each field under the key that the model uses for it.
    fn serialize_impl(&self) -> TokenStream {
        let krate = self.krate;
        let serde = quote!(#krate::__private::serde);
        let name = self.name.to_string();
        let members = self.members();
        let count = members.len();
        let keys = self.fields.iter().map(|field| &field.original.names.main.text);

        let method = quote! {
            fn serialize<__S: #serde::Serializer>(
                &self,
                __to: __S
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                use #serde::ser::SerializeStruct as _;
                #[allow(unused_mut)]
                let mut __to = __to.serialize_struct(#name, #count)?;
                #(__to.serialize_field(#keys, &self.#members)?;)*
                __to.end()
            }
        };
        self.conditional_impl(quote!(#serde::Serialize), method)
    }

    /// An impl that applies only if the fields have the trait too.
    ///
    /// The compiler cannot prove a bound that leads back to this impl. So a field that holds the
    /// struct itself gets none, and with `#[partial(recursive)]` no field does.
    fn conditional_impl(&self, trait_path: TokenStream, method: TokenStream) -> TokenStream {
        if self.original.attrs.iter().any(is_recursive_attribute) {
            return self.write_impl(&trait_path, self.generics, method);
        }

        let own_name = self.original.ident.to_string();
        let mut generics = self.generics.clone();
        for PartialField { original, ty } in &self.fields {
            // A `json_string` holds the original type, and never its partial struct.
            let is_recursive = mentions(ty, &own_name) && original.value.json_content.is_none();
            if !is_recursive {
                // Without the unused `for<..>`, a bound that does not hold would be an error.
                let bound = parse_quote!(for<'__any> #ty: #trait_path);
                generics.make_where_clause().predicates.push(bound);
            }
        }
        self.write_impl(&trait_path, &generics, method)
    }

    fn write_impl(
        &self,
        trait_path: &TokenStream,
        generics: &Generics,
        method: TokenStream,
    ) -> TokenStream {
        let name = self.name;
        let (parameters, arguments, where_clause) = generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #parameters #trait_path for #name #arguments #where_clause { #method }
        }
    }
}

/// `#[partial(recursive)]`
fn is_recursive_attribute(attribute: &Attribute) -> bool {
    attribute.path().is_ident("partial")
        && attribute.parse_args().is_ok_and(|word: Ident| word == "recursive")
}
