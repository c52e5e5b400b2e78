//! The trait for a set of tools as one type.

use deepseek_typed_runtime::{DecodeOptions, DeserializeError, Source};

use super::call::{Called, KnownTool, RawCall, decode_call, find_tool, unknown_tool};
use super::definition::ToolDefinition;
use super::set::Set;
use crate::outcome::{Error, into_value};

/// A set of tools, whose value is one call of one of them.
///
/// These are toolsets:
///
/// - an enum with one variant for each tool, with [the derive](macro@crate::Toolset);
/// - the enum that [`tools`](macro@crate::tools) makes from methods;
/// - a lone [`DeepSeekTool`](trait@crate::DeepSeekTool);
/// - [`RawCall`], for tools that are known only at run time;
/// - `()`, which has no tools.
///
/// A chat offers its toolset to the model. To serve the tools through another framework, use
/// [`definitions`](Self::definitions) and [`parse_call`](Self::parse_call), which need no feature.
///
/// ```
/// use deepseek_typed::prelude::*;
///
/// /// Looks up an order.
/// #[derive(Debug, PartialEq, serde::Deserialize, DeepSeekTool)]
/// struct FindOrder {
///     id: u32,
/// }
///
/// /// Lists the shop's opening hours.
/// #[derive(Debug, PartialEq, serde::Deserialize, DeepSeekTool)]
/// struct OpeningHours {}
///
/// #[derive(Debug, PartialEq, Toolset)]
/// enum ShopTools {
///     Find(FindOrder),
///     Hours(OpeningHours),
/// }
///
/// let names: Vec<_> = ShopTools::definitions().iter().map(|tool| tool.name()).collect();
/// assert_eq!(names, ["find_order", "opening_hours"]);
///
/// let call = ShopTools::parse_call("find_order", r#"{"id": "17"}"#)?;
/// assert_eq!(call, ShopTools::Find(FindOrder { id: 17 }));
/// assert_eq!(ShopTools::parse_call("opening_hours", "")?, ShopTools::Hours(OpeningHours {}));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    note = "for one tool, derive `DeepSeekTool`; if it derives `JsonOutput` or `Schema`, replace that derive",
    note = "for several, derive `Toolset` on an enum of them; `()` has no tools"
)]
pub trait Toolset: Sized {
    #[doc(hidden)]
    const __SET: Set;

    /// Builds the call, if it is of a tool in this set.
    #[doc(hidden)]
    fn __call(called: Called<'_>) -> Option<Result<Self, DeserializeError>>;

    /// The name, the description and the schema of each tool, in the order of declaration.
    #[must_use]
    fn definitions() -> Vec<ToolDefinition> {
        Self::__SET.definitions()
    }

    /// Reads one call from the tool's name and the JSON text of its arguments, with the same
    /// repairs and checks as in a chat.
    ///
    /// Empty arguments are fine for a tool that needs none. There is no conversation to hold the
    /// call against, so quotes and `verbatim` values are not checked. If the set has a variant
    /// marked `#[deepseek(other)]`, that takes a call of any other name.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) for an unknown tool or bad arguments. The message is
    /// written so that you can give it to the model as the call's result.
    fn parse_call(name: &str, arguments: &str) -> Result<Self, Error> {
        let tools: Vec<_> = Self::__SET.tools().into_iter().map(KnownTool::derived).collect();
        let mut tool = find_tool(&tools, name, true);
        if tool.is_none() && Self::__SET.takes_other_tools() {
            tool = Some(KnownTool { name, root: None });
        }

        let verdict = match tool {
            Some(tool) => {
                let no_input = Source::default();
                decode_call(tool, name, arguments, &DecodeOptions::new(&no_input), Self::__call)
            }
            None => {
                let names: Vec<_> = tools.iter().map(|tool| tool.name).collect();
                unknown_tool(name, &names)
            }
        };
        into_value(verdict, "call rejected")
    }
}

impl Toolset for () {
    const __SET: Set = Set::Many(&[]);

    fn __call(_: Called<'_>) -> Option<Result<Self, DeserializeError>> {
        None
    }
}

impl Toolset for RawCall {
    const __SET: Set = Set::Other;

    fn __call(called: Called<'_>) -> Option<Result<Self, DeserializeError>> {
        match called {
            Called::Raw(call) => Some(Ok(call.clone())),
            Called::Typed { .. } => None,
        }
    }
}
