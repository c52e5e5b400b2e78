//! Turns the name and the arguments of one call into a value of a toolset.

use deepseek_typed_runtime::{
    DecodeOptions, DeserializeError, Problem, Repair, Root, Subtree, Tool, decode, excerpt, names,
    untyped,
};
use serde::de::Error as _;

use crate::outcome::Verdict;

/// How much of an unknown name is repeated to the model.
const SHOWN_NAME_LENGTH: usize = 64;

/// A call of a tool that has no Rust type, such as one that was added with `Chat::tool`.
///
/// A toolset receives it in the variant that is marked `#[deepseek(other)]`.
///
/// ```
/// use deepseek_typed::{RawCall, Toolset};
///
/// #[derive(Toolset)]
/// enum Tools {
///     #[deepseek(other)]
///     Remote(RawCall),
/// }
///
/// let Tools::Remote(call) = Tools::parse_call("read_file", r#"{"path": "notes.txt"}"#)?;
/// assert_eq!(call.name, "read_file");
/// assert_eq!(call.arguments["path"], "notes.txt");
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawCall {
    /// The name that the tool was added under.
    pub name: String,
    /// A JSON object with no key twice, and no whole number that was rounded. It has not been
    /// checked against the tool's schema.
    pub arguments: serde_json::Value,
}

/// A decoded call, as it is offered to each variant of a toolset in turn.
#[derive(Clone, Copy)]
pub enum Called<'a> {
    /// A call of a derived tool.
    Typed {
        /// The tool's exact name.
        name: &'a str,
        /// Arguments that conform to the tool's schema.
        arguments: Subtree<'a>,
    },
    /// A call of a tool that was added at run time.
    Raw(&'a RawCall),
}

/// Builds a toolset's value from a call, if the call is of one of its tools.
type BuildCall<T> = fn(Called<'_>) -> Option<Result<T, DeserializeError>>;

/// A tool that a call may mean.
#[derive(Clone, Copy)]
pub(crate) struct KnownTool<'a> {
    pub name: &'a str,
    /// The type of its arguments. `None` for a tool that was added at run time.
    pub root: Option<&'static Root>,
}

impl KnownTool<'_> {
    pub(crate) fn derived(tool: &'static Tool) -> Self {
        Self { name: tool.root.tool, root: Some(&tool.root) }
    }
}

/// The tool that the model means by `called`. With repairs, `GetWeather` means `get_weather`, if
/// no other tool is spelled like that.
pub(crate) fn find_tool<'a>(
    tools: &[KnownTool<'a>],
    called: &str,
    allow_repairs: bool,
) -> Option<KnownTool<'a>> {
    if let Some(exact) = tools.iter().find(|tool| tool.name == called) {
        return Some(*exact);
    }
    if !allow_repairs {
        return None;
    }
    let mut alike = tools.iter().filter(|tool| names::alike(tool.name, called));
    match (alike.next(), alike.next()) {
        (Some(only), None) => Some(*only),
        _ => None,
    }
}

/// Rejects a call whose name means none of the `offered` tools.
pub(crate) fn unknown_tool<T>(called: &str, offered: &[&str]) -> Verdict<T> {
    let mut message = format!("there is no tool `{}`", excerpt(called, SHOWN_NAME_LENGTH));
    if !offered.is_empty() {
        message += &format!("; the tools are {}", offered.join(", "));
    }
    Verdict::reject(&message)
}

/// Decodes the `arguments` of a call of `tool`, which the model named as `called`.
pub(crate) fn decode_call<T>(
    tool: KnownTool,
    called: &str,
    arguments: &str,
    options: &DecodeOptions,
    build: BuildCall<T>,
) -> Verdict<T> {
    // For a tool that needs no arguments, some hosts send no text at all.
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    let build = |call: Called| {
        build(call).unwrap_or_else(|| Err(DeserializeError::custom("there is no such tool")))
    };

    let mut verdict = match tool.root {
        Some(root) => {
            let options = DecodeOptions { may_echo_format: false, ..*options };
            let decoded = decode(root, &[arguments], &options);
            decoded.build(|arguments| build(Called::Typed { name: tool.name, arguments }))
        }
        None => untyped(arguments, options).and_then(|arguments| {
            let call = RawCall { name: tool.name.to_owned(), arguments };
            build(Called::Raw(&call)).map_err(|error| vec![Problem::whole(&error.to_string())])
        }),
    };
    if called != tool.name {
        verdict.repairs.add(Repair::Case);
    }
    verdict
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(names: &[&'static str], called: &str, allow_repairs: bool) -> Option<&'static str> {
        let tools: Vec<_> = names.iter().map(|&name| KnownTool { name, root: None }).collect();
        find_tool(&tools, called, allow_repairs).map(|tool| tool.name)
    }

    #[test]
    fn another_letter_case_is_a_repair() {
        assert_eq!(found(&["get_weather"], "GetWeather", true), Some("get_weather"));
        assert_eq!(found(&["get_weather"], "GetWeather", false), None);
    }

    #[test]
    fn a_name_that_fits_two_tools_means_neither_unless_it_is_exact() {
        let names = ["get_weather", "getWeather"];
        assert_eq!(found(&names, "GetWeather", true), None);
        assert_eq!(found(&names, "getWeather", true), Some("getWeather"));
    }
}
