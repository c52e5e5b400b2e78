//! The macros of `deepseek-typed`. Depend on that crate, which re-exports them.
//!
//! A derive sees one type and cannot look inside the types of its fields. So it writes no schema.
//! It writes a descriptor, a constant that points to the descriptors of the fields, and const code
//! in the runtime crate renders the schema from that.
//!
//! `Schema`, `JsonOutput` and `DeepSeekTool` share these stages:
//!
//! 1. `attr` parses `#[deepseek(..)]` and doc comments.
//! 2. `model` applies them and serde's attributes, and describes the type as it is in JSON.
//! 3. `check` reports the mistakes that one type can make by itself.
//! 4. `expand` writes the descriptor, the impls, and calls of the runtime's checks.
//!
//! `partial`, `toolset` and `tools` each hold one of the other macros.

mod attr;
mod check;
mod errors;
mod expand;
mod model;
mod partial;
mod pattern;
mod tokens;
mod tools;
mod toolset;

use proc_macro::TokenStream;
use syn::{DeriveInput, ItemImpl, parse_macro_input};

use errors::Errors;
use model::Derive;

/// Runs the stages that the three schema derives share.
fn derive(input: TokenStream, derive: Derive) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();

    let container = model::read(&input, derive, &mut errors);
    check::container(&container, &mut errors);
    expand::container(container, derive, &errors).into()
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

/// Gives a type the form that a stream's `Snapshot::partial` fills while the value arrives.
///
/// For a struct `Invoice` it writes a struct `PartialInvoice` with the fields that the model sees,
/// which has `Default`, and `Debug`, `Clone`, `PartialEq` and `Serialize` where its fields do.
///
/// | A field of | Becomes |
/// |---|---|
/// | A string | An `Option` of the text so far |
/// | A number, a date, a `Quote`, an enum | An `Option`, which is `None` until the value is whole |
/// | A struct, which derives `Partial` too | Its partial struct |
/// | A list, a set or a tuple | A `Vec` of the items that have begun |
/// | A map, an `Option` | The same, of what has begun |
/// | A newtype, or a type with `as`, `from` or `try_from` | What its content or source becomes |
///
/// A struct may hold itself. Where two hold each other, mark both `#[partial(recursive)]`, or the
/// compiler reports an overflow; their fields must then have those four traits.
#[proc_macro_derive(Partial, attributes(deepseek, serde, partial))]
pub fn derive_partial(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    partial::expand(&input).into()
}

/// Makes the tools of a chat from an enum whose variants each hold one `DeepSeekTool`.
///
/// | `#[deepseek(..)]` on a variant | It holds |
/// |---|---|
/// | `flatten` | Another toolset, whose tools join these |
/// | `other` | A `RawCall`, for the tools that `Chat::tool` adds at run time |
///
/// A name that occurs twice, or more than 128 tools, is a compile error.
#[proc_macro_derive(Toolset, attributes(deepseek))]
pub fn derive_toolset(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    toolset::expand(&input).into()
}

/// Makes a tool of each method of an impl block that takes `&self` or `&mut self`.
///
/// `#[tools(ShopTools)]` writes the toolset `pub enum ShopTools`. For a method `track_parcel` it has a
/// variant `TrackParcel`, which holds a struct `ShopToolsTrackParcel` of the parameters.
/// `call.run(&shop)` calls the method, and its future is `Send` if those of the methods are.
///
/// - A method's doc comment is the tool's description. It takes `#[deepseek(name, description, validate)]`.
/// - A parameter takes a doc comment, and the `deepseek` and `serde` attributes of a field. It may
///   be a shared reference, such as `&str`.
/// - A method is sync or async, and returns anything that serialises, or a `Result` of that. The model
///   reads the `Display` text of an `Err`.
/// - Keep helpers that the model must not call in another block.
///
/// The long form is `#[tools(pub(crate) ShopTools, crate = path)]`.
#[proc_macro_attribute]
pub fn tools(arguments: TokenStream, block: TokenStream) -> TokenStream {
    let block = parse_macro_input!(block as ItemImpl);
    tools::expand(arguments.into(), block).into()
}
