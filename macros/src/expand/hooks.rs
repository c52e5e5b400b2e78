//! Writes the bodies of hooks: closures that build a value from `__value` and validate it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::model::{Container, FieldValidation};
use crate::tokens::{replace_self, spanned_call};

/// Deserializes the type, which runs its `try_from` or its own `Deserialize`, and then calls
/// `validate` if there is one.
pub fn of_type(container: &Container) -> TokenStream {
    let ident = &container.ident;
    let (_, arguments, _) = container.generics.split_for_impl();
    let deserialized = quote!(__d::probe::<#ident #arguments>(__value));

    let Some(validate) = &container.validate else {
        return quote!(#deserialized.map(::core::mem::drop));
    };
    let mut function = validate.to_token_stream();
    if !container.is_generic() {
        function = replace_self(function, ident);
    }

    // Both calls are placed on the user's path, where a wrong signature is then reported.
    let argument = quote_spanned!(function.span()=> &__built);
    let result = spanned_call(&function, function.clone(), argument);
    let verdict = quote_spanned!(function.span()=> __d::Validation::verdict);
    let verdict = spanned_call(&function, verdict, result);
    let built = quote_spanned!(function.span()=> __built);
    quote!({ let #built = #deserialized?; #verdict })
}

/// Deserializes a field as its owner would, and calls its `validate`.
pub fn of_field(validation: &FieldValidation) -> TokenStream {
    let FieldValidation { function, ty, deserialize_with } = validation;
    let deserialized = match deserialize_with {
        Some(custom) => quote!(#custom(__value).map_err(__d::HookError::Unreadable)),
        None => quote!(__d::probe(__value)),
    };
    let validate = quote_spanned!(function.span()=> __d::validate_field::<#ty, _, _, _>);
    let built = quote_spanned!(function.span()=> __built);
    let verdict = spanned_call(function, validate, quote!(#built, #function));
    quote!({ let #built = #deserialized?; #verdict })
}
