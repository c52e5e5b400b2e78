//! `#[derive(Toolset)]`: takes an enum whose variants hold tools, and implements `Toolset`.
//!
//! The impl lists the tools as a constant, and has a function that builds the right variant from a
//! call. Tool names are out of this derive's sight, so const code checks that none occurs twice.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Type, Variant};

use crate::attr::{Attrs, Place, deepseek_attributes};
use crate::errors::Errors;
use crate::tokens::{private_scope, spanned_call};

/// The most tools that DeepSeek accepts in one request.
const MAX_TOOLS: usize = 128;

/// What a variant holds.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// One type that derives `DeepSeekTool`.
    Tool,
    /// With `flatten`, another toolset.
    Toolset,
    /// With `other`, a `RawCall`.
    RawCall,
}

/// A variant of the enum.
struct Member<'a> {
    ident: &'a Ident,
    ty: &'a Type,
    role: Role,
}

impl Member<'_> {
    /// An expression of the runtime's type `Set`, which lists the member's tools.
    fn set(&self) -> TokenStream {
        let ty = self.ty;
        match self.role {
            Role::Tool => quote!(__d::Set::of::<#ty>()),
            Role::Toolset => quote!(<#ty as __d::Toolset>::__SET),
            Role::RawCall => quote!(__d::Set::Other),
        }
    }

    /// A statement that returns this variant, if `__called` is a call of one of its tools.
    fn return_if_called(&self) -> TokenStream {
        let Self { ident, ty, role } = self;
        let build = match role {
            Role::Tool => quote!(__d::call_of::<#ty>),
            Role::Toolset => quote!(<#ty as __d::Toolset>::__call),
            Role::RawCall => quote_spanned!(ty.span()=> <__d::RawCall as __d::Toolset>::__call),
        };
        quote! {
            if let __d::Some(__built) = #build(__called) {
                return __d::Some(__built.map(Self::#ident));
            }
        }
    }

    /// Checks the member at `index` against those before it. A clash underlines its type.
    fn check(&self, index: usize) -> TokenStream {
        let function = quote_spanned!(self.ty.span()=> __d::Set::check);
        let call = spanned_call(self.ty, function, quote!(__VARIANTS, #index));
        quote!(const _: () = #call;)
    }
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let attrs = Attrs::read(&input.attrs, Place::Toolset, &mut errors);
    let members = read_members(input, &mut errors);

    let scope = private_scope(attrs.krate.as_ref(), toolset_impl(input, &members));
    quote!(#errors #scope)
}

fn toolset_impl(input: &DeriveInput, members: &[Member]) -> TokenStream {
    let ident = &input.ident;
    let (parameters, arguments, where_clause) = input.generics.split_for_impl();
    let sets = members.iter().map(Member::set);
    let returns = members.iter().map(Member::return_if_called);
    let checks = members.iter().enumerate().map(|(index, member)| member.check(index));

    quote! {
        const __VARIANTS: &[__d::Set] = &[#(#sets),*];
        #[automatically_derived]
        impl #parameters __d::Toolset for #ident #arguments #where_clause {
            const __SET: __d::Set = __d::Set::Many(__VARIANTS);

            fn __call(
                __called: __d::Called<'_>
            ) -> ::core::option::Option<::core::result::Result<Self, __d::DeserializeError>> {
                #(#returns)*
                __d::None
            }
        }
        #(#checks)*
    }
}

/// The variants that have no mistake. There are none if the enum as a whole has one.
fn read_members<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<Member<'a>> {
    let Data::Enum(data) = &input.data else {
        errors.on(
            &input.ident,
            "a toolset is an enum with one variant for each tool; a lone tool needs only \
             `DeepSeekTool`",
        );
        return Vec::new();
    };
    if !input.generics.params.is_empty() {
        let message = "the names of a generic toolset could not be checked; use concrete tools";
        errors.on(&input.generics, message);
        return Vec::new();
    }
    if data.variants.is_empty() {
        errors.on(&input.ident, "this toolset has no tools; for a chat without any, use `()`");
    }

    // The const check counts flattened toolsets too, but would report every tool past the limit.
    let mut tools = data.variants.iter().filter(|variant| !has_role_attribute(variant));
    if let Some(first_extra) = tools.nth(MAX_TOOLS) {
        let message = format!("a request takes at most {MAX_TOOLS} tools; split this toolset");
        errors.on(&first_extra.ident, message);
        return Vec::new();
    }

    data.variants.iter().filter_map(|variant| read_member(variant, errors)).collect()
}

fn has_role_attribute(variant: &Variant) -> bool {
    deepseek_attributes(&variant.attrs).next().is_some()
}

fn read_member<'a>(variant: &'a Variant, errors: &mut Errors) -> Option<Member<'a>> {
    let role = read_role(variant, errors);
    for field in &variant.fields {
        for attribute in deepseek_attributes(&field.attrs) {
            let message = "this would have no effect here; put it on the tool's own type";
            errors.on(&attribute.meta, message);
        }
    }

    let ident = &variant.ident;
    if let Fields::Unnamed(fields) = &variant.fields
        && fields.unnamed.len() == 1
    {
        return Some(Member { ident, ty: &fields.unnamed[0].ty, role });
    }
    let message = format!(
        "each variant holds one type that derives `DeepSeekTool`, as in `{ident}({ident})`"
    );
    errors.on(ident, message);
    None
}

fn read_role(variant: &Variant, errors: &mut Errors) -> Role {
    let mut role = Role::Tool;
    for attribute in deepseek_attributes(&variant.attrs) {
        let is_first = role == Role::Tool;
        match attribute.parse_args::<Ident>() {
            Ok(word) if is_first && word == "flatten" => role = Role::Toolset,
            Ok(word) if is_first && word == "other" => role = Role::RawCall,
            _ => errors.on(
                &attribute.meta,
                "a variant takes `flatten` or `other`; put anything else on the tool's own type",
            ),
        }
    }
    role
}
