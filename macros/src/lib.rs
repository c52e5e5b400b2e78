//! The derives of `deepseek-typed`. Depend on that crate, which re-exports and documents them.
//!
//! A derive sees one type, so it emits only a descriptor; const code in the runtime crate writes
//! the schema. The stages are `attr`, `model`, `check` and `expand`.

mod attr;
mod check;
mod errors;
mod expand;
mod model;
mod toolset;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use errors::Errors;

#[derive(Clone, Copy, PartialEq)]
enum Derive {
    Schema,
    JsonOutput,
    DeepSeekTool,
}

fn derive(input: TokenStream, derive: Derive) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let container = model::read(&input, derive, &mut errors);
    check::container(&container, &mut errors);
    expand::container(container, derive, errors).into()
}

/// Describes a type that is only ever nested in others.
///
#[doc = include_str!("../attributes.md")]
#[proc_macro_derive(Schema, attributes(deepseek, serde))]
pub fn derive_schema(input: TokenStream) -> TokenStream {
    derive(input, Derive::Schema)
}

/// Describes a type and gives it `extract`, which asks in JSON Output mode.
///
#[doc = include_str!("../attributes.md")]
#[proc_macro_derive(JsonOutput, attributes(deepseek, serde))]
pub fn derive_json_output(input: TokenStream) -> TokenStream {
    derive(input, Derive::JsonOutput)
}

/// Describes a type as the arguments of a strict tool, and gives it `extract`.
///
#[doc = include_str!("../attributes.md")]
#[proc_macro_derive(DeepSeekTool, attributes(deepseek, serde))]
pub fn derive_deepseek_tool(input: TokenStream) -> TokenStream {
    derive(input, Derive::DeepSeekTool)
}

/// Makes the tools of a chat from an enum whose variants each hold one `DeepSeekTool`.
#[proc_macro_derive(Toolset, attributes(deepseek))]
pub fn derive_toolset(input: TokenStream) -> TokenStream {
    toolset::expand(&parse_macro_input!(input as DeriveInput)).into()
}
