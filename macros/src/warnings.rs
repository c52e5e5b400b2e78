//! Writes compiler warnings, for what a derive leaves out of a type that must still compile.
//!
//! A macro on stable Rust cannot warn. It can use a deprecated item at the user's token, and the
//! compiler then shows that item's note. The whole path needs the user's span, because the compiler
//! keeps quiet about what a derive uses.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

#[derive(Default)]
pub struct Warnings {
    tokens: TokenStream,
}

impl Warnings {
    /// Adds a warning that underlines the token at `span`.
    pub fn at(&mut self, span: Span, message: &str) {
        let usage = quote_spanned!(span=> schemars_attribute);
        self.tokens.extend(quote! {
            const _: () = {
                #[deprecated(note = #message)]
                const fn schemars_attribute() {}
                #usage()
            };
        });
    }

    /// Adds a warning that shows only if the constant expression `condition` is false.
    pub fn unless(&mut self, condition: TokenStream, span: Span, message: &str) {
        // The value of the condition selects the impl, and only one of them is deprecated.
        let selected = quote_spanned!(span=> __Honoured::<{ #condition }>::schemars_attribute);
        self.tokens.extend(quote! {
            const _: () = {
                struct __Honoured<const YES: ::core::primitive::bool>;
                #[allow(dead_code)]
                impl __Honoured<true> {
                    const fn schemars_attribute() {}
                }
                #[allow(dead_code)]
                impl __Honoured<false> {
                    #[deprecated(note = #message)]
                    const fn schemars_attribute() {}
                }
                #selected()
            };
        });
    }
}

impl ToTokens for Warnings {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}
