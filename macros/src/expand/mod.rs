//! Writes the impls. The less there is of them, the less every user's `cargo check` has to do.

mod checks;
mod generics;
mod rules;
mod shape;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Path, parse_quote};

pub use checks::spanned_call;

use crate::model::Container;
use crate::{Derive, Errors};

/// Puts `items` where `__d` names the runtime's hidden module, and nothing leaks out.
pub fn scope(krate: Option<&Path>, items: TokenStream) -> TokenStream {
    let krate = krate.map_or_else(|| quote!(::deepseek_typed), Path::to_token_stream);
    quote! {
        const _: () = {
            use #krate::__private as __d;
            #items
        };
    }
}

pub fn container(mut container: Container, derive: Derive, errors: Errors) -> TokenStream {
    let is_generic = !container.generics.params.is_empty();
    let instance = is_generic.then(|| generics::prepare(&mut container));
    if !is_generic {
        resolve_self(&mut container);
    }
    let ident = &container.ident;
    let def = def(&container);
    let seed = seed(ident);

    let (statics, consts) = match &instance {
        None => (
            quote!(static __DEF: __d::Def = #def;),
            quote!(const __SHAPE: &'static __d::Shape = &__d::named(&__DEF, ::core::module_path!(), #seed);),
        ),
        Some(instance) => {
            let first = quote!(__d::hash(::core::module_path!(), #seed));
            let id = instance.ids.iter().fold(first, |id, more| quote!(__d::mix(#id, #more)));
            let consts = quote! {
                const __ID: ::core::primitive::u64 = #id;
                const __SHAPE: &'static __d::Shape = &__d::generic(&#def, <Self as __d::Schema>::__ID);
            };
            (TokenStream::new(), consts)
        }
    };
    let checks = checks::container(&container, instance.as_ref());

    let mut owned = container.generics.clone();
    if is_generic || errors.len() > 0 {
        // With the binder, the bound is no error of its own on a type that does not meet it.
        owned
            .make_where_clause()
            .predicates
            .push(parse_quote!(for<'__any> Self: __d::DeserializeOwned));
    }
    let has_hook = container.validate.is_some() || container.fallible;
    let (parameters, arguments, owned_where) = owned.split_for_impl();
    let schema_where =
        if is_generic && has_hook { owned_where } else { container.generics.where_clause.as_ref() };
    let plain_where = &container.generics.where_clause;

    let is_tool = (derive == Derive::DeepSeekTool).then(|| {
        quote!(
            const __IS_TOOL: ::core::primitive::bool = true;
        )
    });
    let output = match derive {
        Derive::Schema => None,
        Derive::JsonOutput => Some(quote!(JsonOutput)),
        Derive::DeepSeekTool => Some(quote!(DeepSeekTool)),
    };
    let output = output.map(|output| {
        quote! {
            #[automatically_derived]
            impl #parameters __d::#output for #ident #arguments #owned_where {}
        }
    });
    let items = quote! {
        #statics
        #[automatically_derived]
        impl #parameters __d::Schema for #ident #arguments #schema_where { #consts #is_tool }
        #output
        impl #parameters __d::KeepOneDerive_JsonOutputIncludesSchema_DeepSeekToolIncludesBoth for #ident #arguments #plain_where {}
        #checks
    };
    let scope = scope(container.krate.as_ref(), items);
    quote!(#errors #scope)
}

fn def(container: &Container) -> TokenStream {
    let Container { ident, tool, doc, .. } = container;
    let name = ident.unraw().to_string();
    let shape = container.body.as_ref().map_or_else(|| quote!(&__d::Shape::Null), shape::body);
    let escaped = shape::needs_escapes(doc.text()).then(|| quote!(.escaped()));

    let arguments = container.generics.split_for_impl().1;
    let value = quote!(__d::probe::<#ident #arguments>(__value));
    let hook = match &container.validate {
        Some(function) => {
            let mut function = function.to_token_stream();
            if container.generics.params.is_empty() {
                function = name_self(function, ident);
            }
            let checked = checks::spanned_call(&function, function.clone(), quote!(&#value?));
            let method = quote_spanned!(function.span()=> __d::Validation::verdict);
            let verdict = checks::spanned_call(&function, method, checked);
            Some(quote!(.hook(|__value| #verdict)))
        }
        None if container.fallible => Some(quote!(.hook(|__value| #value.map(::core::mem::drop)))),
        None => None,
    };
    quote!(__d::def([#name, #tool, #doc], #shape) #escaped #hook)
}

/// Tells apart types of one name in one module, as in two function bodies.
///
/// A `macro_rules!` can write such types at one place and even with the same tokens, so those at
/// one place are also counted.
fn seed(ident: &Ident) -> u64 {
    static COUNTS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
    let mut hasher = DefaultHasher::new();
    for span in [ident.span().unwrap(), Span::call_site().unwrap()] {
        (span.line(), span.column()).hash(&mut hasher);
    }
    ident.to_string().hash(&mut hasher);
    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let count = counts.entry(hasher.finish()).or_default();
    *count += 1;
    count.hash(&mut hasher);
    hasher.finish()
}

/// Replaces `Self`, which a static cannot use.
pub fn name_self(tokens: TokenStream, name: &impl ToTokens) -> TokenStream {
    let rename = |token| match token {
        TokenTree::Ident(word) if word == "Self" => {
            let respan = |mut token: TokenTree| {
                token.set_span(word.span());
                token
            };
            name.to_token_stream().into_iter().map(respan).collect()
        }
        TokenTree::Group(group) => {
            let mut renamed = Group::new(group.delimiter(), name_self(group.stream(), name));
            renamed.set_span(group.span());
            renamed.into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().flat_map::<TokenStream, _>(rename).collect()
}

/// Whether any identifier in `tokens` passes `test`.
pub fn mentions(tokens: TokenStream, test: &impl Fn(&str) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => test(&word.to_string()),
        TokenTree::Group(group) => mentions(group.stream(), test),
        _ => false,
    })
}

/// Writes the type's name for `Self` in the fields of a type without parameters.
fn resolve_self(container: &mut Container) {
    for ty in container.body.iter_mut().flat_map(crate::model::Body::types_mut) {
        let tokens = ty.to_token_stream();
        if mentions(tokens.clone(), &|word| word == "Self") {
            *ty = syn::Type::Verbatim(name_self(tokens, &container.ident));
        }
    }
}
