//! The two traits that give a derived type its `extract`.

#[cfg(all(feature = "client", not(feature = "blocking")))]
use deepseek_typed_runtime::derived::BlockingFeature;
use deepseek_typed_runtime::{DeserializeError, Root, Schema, Texts, Tool, hash};
use serde::de::DeserializeOwned;

#[cfg(feature = "client")]
use super::extractor::Extractor;
#[cfg(feature = "client")]
use crate::client::Client;
#[cfg(feature = "client")]
use crate::outcome::Result;
#[cfg(feature = "client")]
use crate::protocol::Input;
use crate::session::{Called, Set, ToolDefinition, Toolset};

/// Writes `extract` and `extract_blocking` into a trait. `$constructor` is the function of
/// `Extractor` for that trait's mode.
macro_rules! extract_methods {
    ($constructor:ident) => {
        /// Extracts a value from `text`, with the default options.
        ///
        /// For options, token counts and streams, use [`Client::extractor`].
        ///
        /// # Errors
        ///
        /// As for [`Extractor::extract`].
        #[cfg(feature = "client")]
        fn extract(
            client: &Client,
            text: impl Into<Input>,
        ) -> impl Future<Output = Result<Self>> + Send {
            let extraction = Extractor::<Self>::$constructor(client).extract::<Input>(text.into());
            async { Ok(extraction.await?.value) }
        }

        /// [`extract`](Self::extract) for a program without async.
        ///
        /// # Errors
        ///
        /// As for [`Extractor::extract_blocking`].
        #[cfg(feature = "blocking")]
        fn extract_blocking(client: &Client, text: impl Into<Input>) -> Result<Self> {
            crate::client::block_on(Self::extract(client, text))
        }

        /// Tells a caller that the feature `blocking` is off.
        #[cfg(all(feature = "client", not(feature = "blocking")))]
        #[doc(hidden)]
        fn extract_blocking(_: &Client, text: impl BlockingFeature) -> Result<Self> {
            text.unreachable()
        }
    };
}

/// A type that is extracted in JSON Output mode, with [`Schema::PROMPT`] as the system message.
///
/// Implement it with [the derive](macro@crate::JsonOutput). `Vec<T>` extracts any number of values,
/// and `Option<T>` lets the model say that there is none.
///
/// ```
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct City {
///     name: String,
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let client = Mock::new().reply(r#"{"name": "Oslo"}"#).reply(r#"{"value": null}"#).client();
/// assert_eq!(City::extract(&client, "We met in Oslo.").await?.name, "Oslo");
/// assert!(Option::<City>::extract(&client, "We never met.").await?.is_none());
/// # Ok(()) }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be extracted as JSON Output",
    note = "add `#[derive(serde::Deserialize, JsonOutput)]`; if it derives `Schema`, replace that derive"
)]
pub trait JsonOutput: Schema + DeserializeOwned {
    extract_methods!(for_json);
}

impl<T: Schema + DeserializeOwned> JsonOutput for Vec<T> {}

impl<T: Schema + DeserializeOwned> JsonOutput for Option<T> {}

/// A type that is the arguments of a strict tool, to extract or to use in a chat.
///
/// Implement it with [the derive](macro@crate::DeepSeekTool).
///
/// ```
/// use deepseek_typed::prelude::*;
///
/// /// Current weather in a city.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct GetWeather {
///     city: String,
/// }
///
/// assert_eq!(GetWeather::NAME, "get_weather");
/// assert!(GetWeather::DEFINITION.contains(r#""description":"Current weather in a city.""#));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    note = "if it derives `JsonOutput` or `Schema`, replace that derive with `DeepSeekTool`, which does all that they do",
    note = "if it derives neither, add `#[derive(DeepSeekTool)]`"
)]
pub trait DeepSeekTool: Schema + DeserializeOwned {
    /// The type's name in snake case, unless `#[deepseek(name = "..")]` gives another.
    const NAME: &'static str = Root::of::<Self>().tool;

    /// The entry of `tools` as it is sent: strict, and with `$def` for recursive types.
    const DEFINITION: &'static str = Texts::<Self>::DEFINITION;

    /// Whether the type is marked `#[deepseek(needs_approval)]`.
    #[doc(hidden)]
    const __NEEDS_APPROVAL: bool = false;

    extract_methods!(for_tool);
}

impl<T: DeepSeekTool> DeepSeekTool for Box<T> {
    const __NEEDS_APPROVAL: bool = T::__NEEDS_APPROVAL;
}

#[diagnostic::do_not_recommend]
impl<T: DeepSeekTool> Toolset for T {
    const __SET: Set = Set::of::<T>();

    fn __call(called: Called<'_>) -> Option<Result<Self, DeserializeError>> {
        call_of(called)
    }
}

impl Set {
    /// The set of the one tool `T`.
    pub const fn of<T: DeepSeekTool>() -> Self {
        Self::One {
            name: T::NAME,
            name_hash: hash(T::NAME, 1),
            needs_approval: T::__NEEDS_APPROVAL,
            tool: || const { &Tool::of::<T>() },
            definition: || ToolDefinition {
                name: T::NAME,
                description: const { Root::of::<T>().doc.raw },
                schema: Texts::<T>::LENIENT_SCHEMA,
                needs_approval: T::__NEEDS_APPROVAL,
            },
        }
    }
}

/// Builds the call, if it is of the tool `T`.
pub fn call_of<T: DeepSeekTool>(called: Called<'_>) -> Option<Result<T, DeserializeError>> {
    match called {
        Called::Typed { name, arguments } if name == T::NAME => Some(T::deserialize(arguments)),
        _ => None,
    }
}

/// Each derive implements this, so that the compiler's error for using two gives the remedy.
#[allow(non_camel_case_types, reason = "it is read as a sentence")]
pub trait KeepOneDerive_JsonOutputIncludesSchema_DeepSeekToolIncludesBoth {}
