//! Turns `#[deepseek(needs_approval)]` on a type into an item of its `DeepSeekTool` impl.
//!
//! The mark is no part of the schema, so it does not pass through the model of the type.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::attr::{deepseek_attributes, has_key};
use crate::errors::Errors;
use crate::model::Derive;

/// The constant that marks the tool, or nothing for a type without the attribute.
pub fn mark(input: &DeriveInput, derive: Derive, errors: &mut Errors) -> TokenStream {
    let mut attributes = deepseek_attributes(&input.attrs);
    let Some(attribute) = attributes.find(|found| has_key(found, "needs_approval")) else {
        return TokenStream::new();
    };
    if derive != Derive::DeepSeekTool {
        let message = "only a tool can need approval; derive `DeepSeekTool`, or put \
                       `needs_approval` on the tool that holds this type";
        errors.on(&attribute.meta, message);
        return TokenStream::new();
    }
    quote! { const __NEEDS_APPROVAL: ::core::primitive::bool = true; }
}
