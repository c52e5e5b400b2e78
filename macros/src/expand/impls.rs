//! Puts the output of a schema derive together: the definition, the impls and the checks.
//!
//! For `#[derive(JsonOutput)] struct Lamp { on: bool }` it writes, in short:
//!
//! ```text
//! static __DEF: Def = def("Lamp", "lamp", "", &Shape::Object(&[field("on", "", bool::__SHAPE)]));
//! impl Schema for Lamp { const __SHAPE: &Shape = &named(&__DEF, module_path!(), SEED); }
//! impl JsonOutput for Lamp {}
//! ```

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Generics, Type, parse_quote};

use super::generics::{self, GenericInfo};
use super::{checks, hooks, identity, shape};
use crate::errors::Errors;
use crate::model::{Container, Derive};
use crate::tokens::{mentions, private_scope, replace_self};

/// `approval_mark` goes into the impl of `DeepSeekTool`.
pub fn container(
    mut container: Container,
    derive: Derive,
    approval_mark: &TokenStream,
    errors: &Errors,
) -> TokenStream {
    let generic = if container.is_generic() {
        Some(generics::prepare(&mut container))
    } else {
        spell_out_self(&mut container);
        None
    };

    let schema_impl = match &generic {
        Some(generic) => generic_schema_impl(&container, derive, generic),
        None => plain_schema_impl(&container, derive),
    };
    let output_impl = output_impl(&container, derive, approval_mark, errors);
    let marker_impl = marker_impl(&container);
    let checks = checks::container(&container, generic.as_ref());
    let warnings = &container.warnings;

    let items = quote!(#schema_impl #output_impl #marker_impl #checks #warnings);
    let scope = private_scope(container.krate.as_ref(), items);
    quote!(#errors #scope)
}

/// Writes the type's name for `Self` in its fields, as they are copied into a `static`.
fn spell_out_self(container: &mut Container) {
    let ident = container.ident.clone();
    for value in container.values_mut() {
        if mentions(&value.ty, "Self") {
            value.ty = Type::Verbatim(replace_self(value.ty.to_token_stream(), &ident));
        }
        if let Some(validation) = &mut value.validation {
            validation.ty = Type::Verbatim(replace_self(validation.ty.to_token_stream(), &ident));
        }
    }
}

/// The definition is a `static`, because a static may refer to itself and a constant may not.
fn plain_schema_impl(container: &Container, derive: Derive) -> TokenStream {
    let definition = definition(container);
    let seed = identity::seed(&container.ident);
    let header = impl_header(quote!(Schema), container, &container.generics);
    let is_tool = is_tool_const(derive);
    let newtype = newtype_mark(container);

    // `#[automatically_derived]` and `'static` are left out, since each adds to `cargo check`.
    quote! {
        static __DEF: __d::Def = #definition;
        #header {
            const __SHAPE: &__d::Shape = &__d::named(&__DEF, ::core::module_path!(), #seed) #newtype;
            #is_tool
        }
    }
}

/// A static cannot be generic, so each instance has its definition in a constant, and an identity
/// that depends on its arguments.
fn generic_schema_impl(
    container: &Container,
    derive: Derive,
    generic: &GenericInfo,
) -> TokenStream {
    let definition = definition(container);
    let seed = identity::seed(&container.ident);
    let mut id = quote!(__d::hash(::core::module_path!(), #seed));
    for argument_id in &generic.argument_ids {
        id = quote!(__d::mix(#id, #argument_id));
    }

    // A hook deserializes the type.
    let generics =
        if container.has_hook() { deserializable(container) } else { container.generics.clone() };
    let header = impl_header(quote!(Schema), container, &generics);
    let is_tool = is_tool_const(derive);
    let newtype = newtype_mark(container);

    quote! {
        #[automatically_derived]
        #header {
            const __ID: ::core::primitive::u64 = #id;
            const __SHAPE: &'static __d::Shape =
                &__d::generic(&#definition, <Self as __d::Schema>::__ID) #newtype;
            #is_tool
        }
    }
}

/// Lets the schemars rules of other types look inside this one.
fn newtype_mark(container: &Container) -> TokenStream {
    if container.is_newtype() { quote!(.newtype()) } else { TokenStream::new() }
}

fn is_tool_const(derive: Derive) -> TokenStream {
    if derive != Derive::DeepSeekTool {
        return TokenStream::new();
    }
    quote! { const __IS_TOOL: ::core::primitive::bool = true; }
}

/// Implements the trait that has `extract`, if the derive has one, with these `items`.
fn output_impl(
    container: &Container,
    derive: Derive,
    items: &TokenStream,
    errors: &Errors,
) -> TokenStream {
    let name = match derive {
        Derive::Schema => return TokenStream::new(),
        Derive::JsonOutput => quote!(JsonOutput),
        Derive::DeepSeekTool => quote!(DeepSeekTool),
    };

    // With the bound, a missing `Deserialize` fails the one check below, and not each item of the
    // trait. After a mistake of ours, serde's derive has likely failed and said so.
    let header = impl_header(name, container, &deserializable(container));
    if container.is_generic() || !errors.is_empty() {
        return quote!(#header { #items });
    }
    let ident = &container.ident;
    let check = quote_spanned!(ident.span()=> __d::NeedsDeserialize<#ident>);
    quote!(#header { #items } struct __Check(#check);)
}

/// Two of our derives on one type conflict in this trait, whose name tells the user what to do.
fn marker_impl(container: &Container) -> TokenStream {
    let name = quote!(KeepOneDerive_JsonOutputIncludesSchema_DeepSeekToolIncludesBoth);
    let header = impl_header(name, container, &container.generics);
    quote!(#header {})
}

/// `impl<..> __d::Trait for Type<..> where ..`
fn impl_header(trait_name: TokenStream, container: &Container, generics: &Generics) -> TokenStream {
    let ident = &container.ident;
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    quote!(impl #parameters __d::#trait_name for #ident #arguments #where_clause)
}

/// The type's generics, with the bound that it can be deserialized.
fn deserializable(container: &Container) -> Generics {
    let mut generics = container.generics.clone();
    // Without the unused `for<..>`, a bound that can never hold would be an error by itself.
    let bound = parse_quote!(for<'__any> Self: __d::DeserializeOwned);
    generics.make_where_clause().predicates.push(bound);
    generics
}

/// An expression of the runtime's type `Def`.
fn definition(container: &Container) -> TokenStream {
    let Container { ident, tool_name, doc, .. } = container;
    let name = ident.unraw().to_string();
    let shape = match &container.body {
        Some(body) => shape::of_body(body),
        None => shape::null(),
    };

    let mut definition = quote!(__d::def(#name, #tool_name, #doc, #shape));
    if shape::doc_needs_escapes(doc) {
        definition.extend(quote!(.escaped()));
    }
    if container.has_hook() {
        let body = hooks::of_type(container);
        definition.extend(quote!(.hook(|__value| #body)));
    }
    definition
}
