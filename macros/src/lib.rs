//! The macros of `deepseek-typed`. Depend on that crate, which re-exports them.
//!
//! A derive sees one type and cannot look inside the types of its fields. So it writes no schema.
//! It writes a descriptor, a constant that points to the descriptors of the fields, and const code
//! in the runtime crate renders the schema from that.
//!
//! `Schema`, `JsonOutput` and `DeepSeekTool` share these stages:
//!
//! 1. `attr` parses `#[deepseek(..)]` and doc comments, and `schemars` parses `#[schemars(..)]`.
//! 2. `model` applies them and serde's attributes, and describes the type as it is in JSON.
//! 3. `check` reports the mistakes that one type can make by itself.
//! 4. `expand` writes the descriptor, the impls, and calls of the runtime's checks.
//!
//! `partial`, `toolset` and `tools` each hold one of the other macros.

mod approval;
mod attr;
mod check;
mod errors;
mod expand;
mod hints;
mod model;
mod partial;
mod pattern;
mod pattern_sample;
mod schemars;
mod tokens;
mod tools;
mod toolset;
mod warnings;

use proc_macro::TokenStream;
use syn::{Data, DeriveInput, parse_macro_input};

use errors::Errors;
use model::Derive;
use tokens::replace_self_in_attributes;

/// Runs the stages that the three schema derives share.
fn derive(input: TokenStream, derive: Derive) -> TokenStream {
    let mut input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    if input.generics.params.is_empty() {
        spell_out_self(&mut input);
    }

    let container = model::read(&input, derive, &mut errors);
    check::container(&container, &mut errors);
    let approval_mark = approval::mark(&input, derive, &mut errors);
    expand::container(container, derive, &approval_mark, &errors).into()
}

/// Lets an attribute say `Self::MAX`. The descriptor of a type without parameters is in no impl.
fn spell_out_self(input: &mut DeriveInput) {
    let DeriveInput { attrs, ident, data, .. } = input;
    replace_self_in_attributes(attrs, ident);

    let mut fields = Vec::new();
    match data {
        Data::Struct(data) => fields.extend(&mut data.fields),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                replace_self_in_attributes(&mut variant.attrs, ident);
                fields.extend(&mut variant.fields);
            }
        }
        Data::Union(_) => {}
    }
    for field in fields {
        replace_self_in_attributes(&mut field.attrs, ident);
    }
}

/// Describes a type that is nested in an answer or in a tool's arguments.
///
/// The type also needs serde's `Deserialize`. It gets the constants `SCHEMA`, `EXAMPLE` and
/// `PROMPT`. A type that is asked for by itself derives `JsonOutput` or `DeepSeekTool` instead, each
/// of which includes this derive.
///
/// ```
/// use deepseek_typed::Schema;
///
/// #[derive(serde::Deserialize, Schema)]
/// #[serde(rename_all = "lowercase")]
/// enum Size {
///     Small,
///     Large,
/// }
///
/// assert!(Size::SCHEMA.contains(r#""enum":["small","large"]"#));
/// ```
///
#[doc = include_str!("../attributes.md")]
#[proc_macro_derive(Schema, attributes(deepseek, schemars, serde))]
pub fn derive_schema(input: TokenStream) -> TokenStream {
    derive(input, Derive::Schema)
}

/// Lets a type be extracted from text, by asking the model for JSON.
///
/// The type also needs serde's `Deserialize`. It gets `extract`, which asks in JSON Output mode, and
/// all that `Schema` gives. Doc comments become descriptions that the model reads.
///
/// ```
/// use deepseek_typed::{JsonOutput, testing::Mock};
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct Order {
///     /// How many pieces.
///     quantity: u32,
/// }
///
/// let client = Mock::new().reply(r#"{"quantity": 12}"#).client();
/// let order = Order::extract_blocking(&client, "A dozen hinges, please.").unwrap();
/// assert_eq!(order.quantity, 12);
/// ```
///
// The examples of the shared page are tested once, under `Schema`.
#[cfg_attr(not(doctest), doc = include_str!("../attributes.md"))]
#[proc_macro_derive(JsonOutput, attributes(deepseek, schemars, serde))]
pub fn derive_json_output(input: TokenStream) -> TokenStream {
    derive(input, Derive::JsonOutput)
}

/// Makes a type the arguments of a strict tool, for a chat or for extraction.
///
/// The type also needs serde's `Deserialize`. It gets `NAME`, `DEFINITION` and `extract`, and all
/// that `Schema` gives. Its doc comment is the tool's description. That keeps the sections "Errors"
/// and "Safety", which the other derives leave out.
///
/// ```
/// use deepseek_typed::DeepSeekTool;
///
/// /// Deletes one file.
/// ///
/// /// # Safety
/// ///
/// /// This cannot be undone.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct DeleteFile {
///     path: String,
/// }
///
/// assert_eq!(DeleteFile::NAME, "delete_file");
/// assert!(DeleteFile::DEFINITION.contains("This cannot be undone."));
/// ```
///
#[cfg_attr(not(doctest), doc = include_str!("../attributes.md"))]
#[proc_macro_derive(DeepSeekTool, attributes(deepseek, schemars, serde))]
pub fn derive_deepseek_tool(input: TokenStream) -> TokenStream {
    derive(input, Derive::DeepSeekTool)
}

/// Gives a type the form that a stream's `Snapshot::partial` fills while the value arrives.
///
/// For a struct `Invoice` it writes a struct `PartialInvoice`, with the fields that the model sees.
/// That struct has `Default`. It has `Debug`, `Clone`, `PartialEq` and `Serialize` if its fields do.
///
/// ```
/// use deepseek_typed::{JsonOutput, Partial};
///
/// #[derive(serde::Deserialize, JsonOutput, Partial)]
/// struct Invoice {
///     customer: String,
///     amounts: Vec<u32>,
/// }
///
/// let nothing_yet = PartialInvoice::default();
/// assert_eq!(nothing_yet, PartialInvoice { customer: None, amounts: vec![] });
/// ```
///
/// | A field of | Becomes |
/// |---|---|
/// | A string | An `Option` of the text so far |
/// | A number, a date, a `Quote`, an enum, a `json_string` | An `Option`, which is `None` until the value is whole |
/// | A struct, which derives `Partial` too | Its partial struct |
/// | A list, a set or a tuple | A `Vec` of the items that have begun |
/// | A map, an `Option` | The same, of what has begun |
/// | A newtype, or a type with `as`, `from` or `try_from` | What its content or source becomes |
///
/// A struct may hold itself. If two structs hold each other, mark both `#[partial(recursive)]`, or
/// the compiler reports an overflow. Their fields must then have the four traits above.
#[proc_macro_derive(Partial, attributes(deepseek, serde, partial))]
pub fn derive_partial(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    partial::expand(&input).into()
}

/// Makes the tools of a chat from an enum whose variants each hold one `DeepSeekTool`.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[deepseek(flatten)]` | A variant | It holds another toolset, whose tools join these |
/// | `#[deepseek(other)]` | A variant | It holds a `RawCall`, for the tools that `Chat::tool` adds at run time |
/// | `#[deepseek(crate = path)]` | The enum | The path of this crate, if you renamed it |
///
/// A tool name that occurs twice is a compile error, and so are more than 128 tools.
///
/// ```
/// use deepseek_typed::{DeepSeekTool, RawCall, Step, Toolset, testing::Mock};
///
/// /// Tells the time.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct Clock;
///
/// #[derive(Toolset)]
/// enum Basics {
///     Clock(Clock),
/// }
///
/// #[derive(Toolset)]
/// enum Tools {
///     #[deepseek(flatten)]
///     Basics(Basics),
///     #[deepseek(other)]
///     Remote(RawCall),
/// }
///
/// let mut chat = Mock::new().call("clock", "{}").client().chat::<Tools>();
/// chat.user("How late is it?").unwrap();
/// let Step::Calls(calls) = chat.step_blocking().unwrap() else { panic!("no call") };
/// assert!(matches!(calls[0].args, Tools::Basics(Basics::Clock(_))));
/// ```
#[proc_macro_derive(Toolset, attributes(deepseek))]
pub fn derive_toolset(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    toolset::expand(&input).into()
}

/// Makes a tool of each method of an impl block that takes `&self` or `&mut self`.
///
/// ```
/// use deepseek_typed::{run_on_blocking, testing::Mock, tools};
///
/// struct Shop {
///     stock: u32,
/// }
///
/// #[tools(ShopTools)]
/// impl Shop {
///     /// Sells some pieces, and tells how many are left.
///     fn sell(&mut self, #[deepseek(range(min = 1))] count: u32) -> Result<u32, &'static str> {
///         self.stock = self.stock.checked_sub(count).ok_or("not so many in stock")?;
///         Ok(self.stock)
///     }
/// }
///
/// let mock = Mock::new().call("sell", r#"{"count": 2}"#).reply("Sold.");
/// let mut shop = Shop { stock: 5 };
///
/// let mut chat = mock.client().chat::<ShopTools>();
/// chat.send_blocking("Two, please.", run_on_blocking(&mut shop)).unwrap();
/// assert_eq!(shop.stock, 3);
/// ```
///
/// # What it writes
///
/// `#[tools(ShopTools)]` writes the toolset `pub enum ShopTools`. For a method `track_parcel` it has
/// a variant `TrackParcel`, which holds a struct `ShopToolsTrackParcel` of the parameters.
///
/// | To run | Use |
/// |---|---|
/// | The calls of a chat | `run_on(&shop)`, or `run_on(arc.clone())` |
/// | The calls of a blocking chat | `run_on_blocking(&shop)` |
/// | One call | `call.run(&shop).await` |
///
/// Each takes `&mut shop` if one of the methods takes `&mut self`. The future of a call is `Send` if
/// those of the methods are.
///
/// # Methods
///
/// A method's doc comment is the tool's description, with its sections "Errors" and "Safety". Each
/// method needs one, or else `#[deepseek(skip)]`, which keeps it from the model. The page of the
/// derive [`Schema`](macro@Schema#methods-as-tools) has all the rules.
///
/// A chat runs a method that is marked `#[deepseek(needs_approval)]` only after its `approve`.
///
/// # Options
///
/// The long form is `#[tools(pub(crate) ShopTools, derive(Clone), crate = path)]`. The visibility
/// is `pub` by default, and `crate` is the path of this crate if you renamed it.
///
/// `derive(..)` applies to the enum and to its structs. Use it to log a call, or to store one that
/// waits for approval. Unless you derive `Debug`, it shows the tool and none of its arguments.
///
/// ```
/// struct Bank;
///
/// #[deepseek_typed::tools(BankTools, derive(Debug, PartialEq, serde::Serialize, serde::Deserialize))]
/// impl Bank {
///     /// Pays money back.
///     fn refund(&self, cents: u32) {}
/// }
///
/// let call = BankTools::Refund(BankToolsRefund { cents: 250 });
/// let stored = serde_json::to_string(&call).unwrap();
/// assert_eq!(stored, r#"{"Refund":{"cents":250}}"#);
/// assert_eq!(serde_json::from_str::<BankTools>(&stored).unwrap(), call);
/// ```
#[proc_macro_attribute]
pub fn tools(arguments: TokenStream, block: TokenStream) -> TokenStream {
    tools::expand(arguments.into(), block.into()).into()
}
