//! `#[derive(Toolset)]`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Data, DeriveInput, Fields, Type};

use crate::Errors;
use crate::attr::{Attrs, Place};
use crate::expand::{call, scope};

const MAX_TOOLS: usize = 128;

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let attrs = Attrs::read(&input.attrs, Place::Toolset, &mut errors);
    let tools = tools(input, &mut errors);
    let ident = &input.ident;
    let (parameters, arguments, where_clause) = input.generics.split_for_impl();

    let (variants, types): (Vec<_>, Vec<_>) = tools.into_iter().unzip();
    let indices = 0..variants.len();
    let name_checks = types
        .iter()
        .enumerate()
        .map(|(index, ty)| call("check_tool_name", ty, quote!(__NAMES, #index)));
    let items = quote! {
        #[automatically_derived]
        impl #parameters __d::Toolset for #ident #arguments #where_clause {
            const __TOOLS: &'static [__d::Tool] = &[#(<#types as __d::DeepSeekTool>::__TOOL),*];

            fn __call(
                __index: ::core::primitive::usize,
                __arguments: __d::Subtree<'_>,
            ) -> ::core::result::Result<Self, __d::Refusal> {
                match __index {
                    #(#indices => <#types as __d::DeepSeekTool>::__from_arguments(__arguments).map(Self::#variants),)*
                    _ => __d::no_such_tool(),
                }
            }
        }
        const __NAMES: &[(&::core::primitive::str, ::core::primitive::u64)] =
            &[#(__d::tool_name(<#types as __d::DeepSeekTool>::NAME)),*];
        #(const _: () = #name_checks;)*
    };
    let scope = scope(attrs.krate.as_ref(), items);
    quote!(#errors #scope)
}

fn tools<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<(&'a Ident, &'a Type)> {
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
    if let Some(extra) = data.variants.iter().nth(MAX_TOOLS) {
        errors.on(
            &extra.ident,
            format!("a request takes at most {MAX_TOOLS} tools; split this toolset"),
        );
        return Vec::new();
    }
    let mut tools = Vec::new();
    for variant in &data.variants {
        let attributes =
            variant.attrs.iter().chain(variant.fields.iter().flat_map(|field| &field.attrs));
        for attribute in attributes.filter(|attribute| attribute.path().is_ident("deepseek")) {
            errors.on(
                &attribute.meta,
                "this would have no effect here; put it on the tool's own type",
            );
        }
        match &variant.fields {
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                tools.push((&variant.ident, &fields.unnamed[0].ty))
            }
            _ => {
                let ident = &variant.ident;
                errors.on(ident, format!("each variant holds one type that derives `DeepSeekTool`, as in `{ident}({ident})`"));
            }
        }
    }
    tools
}
