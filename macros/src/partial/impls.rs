//! Implements `Partial`, from the same model that the schema derives use.
//!
//! An enum appears only once it is whole. A newtype has the partial form of its content. A struct
//! has a partial struct of its own, in which each field is its type's partial form.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, Type, parse_quote};

use super::partial_struct::{PartialField, PartialStruct};
use crate::errors::Errors;
use crate::model::{self, Body, Derive, Field, Value};
use crate::tokens::{crate_path, mentions, replace_ident, replace_self};

pub fn expand(input: &DeriveInput) -> TokenStream {
    // The schema derive beside this one reports the mistakes.
    let container = model::read(input, Derive::Schema, &mut Errors::default());
    let expander = Expander { input, krate: crate_path(container.krate.as_ref()) };

    match &container.body {
        None => TokenStream::new(),
        Some(Body::Enum { .. }) => expander.for_enum(),
        Some(Body::Content(content)) => expander.for_content(content),
        Some(Body::Struct(fields)) => expander.for_struct(&fields.visible),
    }
}

/// The parts of an `impl Partial` that differ between kinds of type.
struct PartialImpl {
    generics: Generics,
    /// The associated type `Begun`.
    begun: TokenStream,
    /// The associated type `SoFar`.
    so_far: TokenStream,
    /// An expression that reads an `Option<Self::Begun>` from the JSON in `__value`.
    read: TokenStream,
}

struct Expander<'a> {
    input: &'a DeriveInput,
    /// The path of the runtime crate.
    krate: TokenStream,
}

impl Expander<'_> {
    fn for_enum(&self) -> TokenStream {
        let krate = &self.krate;
        let mut generics = self.input.generics.clone();
        let bound = parse_quote!(Self: #krate::__private::DeserializeOwned);
        generics.make_where_clause().predicates.push(bound);

        self.write_impl(PartialImpl {
            generics,
            begun: quote!(Self),
            so_far: quote!(::core::option::Option<Self>),
            read: quote!(#krate::__private::whole(__value)),
        })
    }

    fn for_content(&self, content: &Value) -> TokenStream {
        let inner = self.as_partial(content);
        self.write_impl(PartialImpl {
            generics: self.bounded_generics(&[content]),
            begun: quote!(#inner::Begun),
            so_far: quote!(#inner::SoFar),
            read: quote!(#inner::__begun(__value)),
        })
    }

    fn for_struct(&self, fields: &[Field]) -> TokenStream {
        let name = format_ident!("Partial{}", self.input.ident.unraw());
        let values: Vec<_> = fields.iter().map(|field| &field.value).collect();
        let generics = self.bounded_generics(&values);
        let partial_struct = PartialStruct {
            original: self.input,
            krate: &self.krate,
            name: &name,
            generics: &generics,
            fields: fields.iter().map(|field| self.partial_field(field)).collect(),
        };
        let mut items = partial_struct.expand();

        let (_, arguments, _) = generics.split_for_impl();
        let ty = quote!(#name #arguments);
        let initializers = fields.iter().map(|field| self.field_initializer(field));
        let read = quote!(__value.is_object().then(|| #name { #(#initializers),* }));
        items.extend(self.write_impl(PartialImpl {
            generics,
            begun: ty.clone(),
            so_far: ty,
            read,
        }));
        items
    }

    fn partial_field<'a>(&self, field: &'a Field) -> PartialField<'a> {
        let partial = self.as_partial(&field.value);
        PartialField { original: field, ty: quote!(#partial::SoFar) }
    }

    /// `member: value`, where the value is read from the object in `__value`.
    fn field_initializer(&self, field: &Field) -> TokenStream {
        let krate = &self.krate;
        let member = &field.member;
        let key = &field.names.main.text;
        let ty = self.type_of(&field.value);

        let json = if field.flattened {
            quote!(#krate::__private::Some(__value))
        } else {
            quote!(__value.get(#key))
        };
        quote!(#member: #krate::__private::so_far::<#ty>(#json))
    }

    /// The type of a value, in a form that the partial struct can use too.
    fn type_of(&self, value: &Value) -> TokenStream {
        let ty = self.spell_out_self(value.map_type.as_ref().unwrap_or(&value.ty));

        // The partial struct is public, so it is not written in the scope that has `__d`.
        let krate = &self.krate;
        replace_ident(ty, "__d", &quote!(#krate::__private))
    }

    fn spell_out_self(&self, ty: &Type) -> TokenStream {
        let ident = &self.input.ident;
        let (_, arguments, _) = self.input.generics.split_for_impl();
        replace_self(ty.to_token_stream(), &quote!(#ident #arguments))
    }

    /// `<Type as Partial>`
    fn as_partial(&self, value: &Value) -> TokenStream {
        let krate = &self.krate;
        let ty = self.type_of(value);
        quote!(<#ty as #krate::Partial>)
    }

    /// The type's generics, with the bounds that the partial forms of these `values` need.
    fn bounded_generics(&self, values: &[&Value]) -> Generics {
        let krate = &self.krate;
        let mut generics = self.input.generics.clone();
        if generics.params.is_empty() {
            return generics;
        }

        let predicates = &mut generics.make_where_clause().predicates;
        for parameter in self.input.generics.type_params() {
            let ident = &parameter.ident;
            if !is_only_in_json_strings(&ident.to_string(), values) {
                predicates.push(parse_quote!(#ident: #krate::Partial));
            }
        }
        // What a `json_string` holds is read whole, by serde.
        for content in values.iter().filter_map(|value| value.json_content.as_ref()) {
            let content = self.spell_out_self(content);
            predicates.push(parse_quote!(#content: #krate::__private::DeserializeOwned));
        }
        generics
    }

    fn write_impl(&self, parts: PartialImpl) -> TokenStream {
        let PartialImpl { generics, begun, so_far, read } = parts;
        let krate = &self.krate;
        let ident = &self.input.ident;
        let (parameters, arguments, where_clause) = generics.split_for_impl();

        quote! {
            #[automatically_derived]
            impl #parameters #krate::Partial for #ident #arguments #where_clause {
                type Begun = #begun;
                type SoFar = #so_far;

                fn __begun(
                    __value: #krate::__private::Subtree<'_>
                ) -> ::core::option::Option<Self::Begun> {
                    #read
                }
            }
        }
    }
}

/// Whether `parameter` is used by fields with `json_string`, and by no others.
fn is_only_in_json_strings(parameter: &str, values: &[&Value]) -> bool {
    let users: Vec<_> = values.iter().filter(|value| mentions(&value.ty, parameter)).collect();
    !users.is_empty() && users.iter().all(|value| value.json_content.is_some())
}
