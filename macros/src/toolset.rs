//! `#[derive(Toolset)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Type, Variant};

use crate::Errors;
use crate::attr::{Attrs, Place};
use crate::expand::{scope, spanned_call};

const MAX_TOOLS: usize = 128;

struct Member<'a> {
    variant: &'a Ident,
    ty: &'a Type,
    /// Its `Set`.
    set: TokenStream,
    /// Turns a `Called` into an `Option` of the variant's content.
    call: TokenStream,
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let attrs = Attrs::read(&input.attrs, Place::Toolset, &mut errors);
    let members: Vec<_> = variants(input, &mut errors)
        .into_iter()
        .filter_map(|variant| member(variant, &mut errors))
        .collect();
    let ident = &input.ident;
    let (parameters, arguments, where_clause) = input.generics.split_for_impl();

    let sets = members.iter().map(|member| &member.set);
    let calls = members.iter().map(|Member { variant, call, .. }| {
        quote!(if let __d::Some(__built) = #call(__called) { return __d::Some(__built.map(Self::#variant)); })
    });
    let checks = members.iter().enumerate().map(|(index, Member { ty, .. })| {
        spanned_call(ty, quote_spanned!(ty.span()=> __d::Set::check), quote!(__VARIANTS, #index))
    });
    let items = quote! {
        const __VARIANTS: &[__d::Set] = &[#(#sets),*];
        #[automatically_derived]
        impl #parameters __d::Toolset for #ident #arguments #where_clause {
            const __SET: __d::Set = __d::Set::Many(__VARIANTS);

            fn __call(__called: __d::Called<'_>) -> ::core::option::Option<::core::result::Result<Self, __d::DeserializeError>> {
                #(#calls)*
                __d::None
            }
        }
        #(const _: () = #checks;)*
    };
    let scope = scope(attrs.krate.as_ref(), items);
    quote!(#errors #scope)
}

fn variants<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<&'a Variant> {
    let Data::Enum(data) = &input.data else {
        errors.on(&input.ident, "a toolset is an enum with one variant for each tool; a lone tool needs only `DeepSeekTool`");
        return Vec::new();
    };
    if !input.generics.params.is_empty() {
        errors.on(
            &input.generics,
            "the names of a generic toolset could not be checked; use concrete tools",
        );
        return Vec::new();
    }
    if data.variants.is_empty() {
        errors.on(&input.ident, "this toolset has no tools; for a chat without any, use `()`");
    }
    let plain = |variant: &&Variant| {
        !variant.attrs.iter().any(|attribute| attribute.path().is_ident("deepseek"))
    };
    if let Some(extra) = data.variants.iter().filter(plain).nth(MAX_TOOLS) {
        errors.on(
            &extra.ident,
            format!("a request takes at most {MAX_TOOLS} tools; split this toolset"),
        );
        return Vec::new();
    }
    data.variants.iter().collect()
}

fn member<'a>(variant: &'a Variant, errors: &mut Errors) -> Option<Member<'a>> {
    let ours = |attribute: &&syn::Attribute| attribute.path().is_ident("deepseek");
    let mut role = None;
    for attribute in variant.attrs.iter().filter(ours) {
        match attribute.parse_args::<Ident>() {
            Ok(word) if (word == "flatten" || word == "other") && role.is_none() => {
                role = Some(word)
            }
            _ => errors.on(
                &attribute.meta,
                "a variant takes `flatten` or `other`; put anything else on the tool's own type",
            ),
        }
    }
    for attribute in variant.fields.iter().flat_map(|field| &field.attrs).filter(ours) {
        errors.on(&attribute.meta, "this would have no effect here; put it on the tool's own type");
    }
    let (ident, fields) = (&variant.ident, &variant.fields);
    let (Fields::Unnamed(_), Some(field), 1) = (fields, fields.iter().next(), fields.len()) else {
        errors.on(
            ident,
            format!(
                "each variant holds one type that derives `DeepSeekTool`, as in `{ident}({ident})`"
            ),
        );
        return None;
    };
    let ty = &field.ty;
    let (set, call) = match role {
        None => (quote!(__d::Set::of::<#ty>()), quote!(__d::call_of::<#ty>)),
        Some(role) if role == "other" => (
            quote!(__d::Set::Other),
            quote_spanned!(ty.span()=> <__d::RawCall as __d::Toolset>::__call),
        ),
        Some(_) => (quote!(<#ty as __d::Toolset>::__SET), quote!(<#ty as __d::Toolset>::__call)),
    };
    Some(Member { variant: ident, ty, set, call })
}
