//! Extraction: ask, decode, and ask again.

mod batch;
mod check;
mod echo;
mod judge;
mod prompt;
mod run;
mod stream;

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::Subtree;
use crate::protocol::{Message, Options};
use crate::schema::{Root, Schema, Tool};
use crate::turn::option_setters;
use crate::{Client, Error, Extracted, Input, Result};
pub use batch::Texts;
pub use check::Reject;
use check::{AsyncCheck, Check};
use prompt::{Example, Setup};
pub(crate) use run::Job;

/// How the model is asked for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// JSON Output, with [`Schema::PROMPT`]. It takes the fewest tokens.
    Json,
    /// A call of a strict tool; the default for a type that derives `DeepSeekTool`.
    Tool,
    /// The schema as the output format. On DeepSeek it needs [`Api::Responses`](crate::Api::Responses).
    JsonSchema,
}

/// Extracts values of one type with one set of options. It is cheap to clone and to share, and
/// all its requests begin with the same bytes, so that the server's cache applies.
///
/// ```
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct Order {
///     customer: String,
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let client = Mock::new().reply(r#"{"customer": "ACME"}"#).reply(r#"{"customer": "Acme Ltd"}"#).client();
/// let extractor = client
///     .extractor::<Order>()
///     .instructions("Use the customer's registered name.")
///     .check(|order: &Order| if order.customer.ends_with("Ltd") { Ok(()) } else { Err("no such customer") });
///
/// let done = extractor.extract("Acme Ltd wants 12 hinges.").await?;
/// assert_eq!(done.value.customer, "Acme Ltd");
/// assert_eq!(done.attempts[0].problems[0].message, "no such customer");
/// # Ok(()) }
/// ```
#[must_use]
pub struct Extractor<T> {
    setup: Arc<Setup>,
    max_attempts: u32,
    checks: Vec<Check<T>>,
    async_check: Option<AsyncCheck<T>>,
}

impl Client {
    /// An extractor for `T`, in the mode of its derive.
    pub fn extractor<T: Schema + DeserializeOwned>(&self) -> Extractor<T> {
        if T::__IS_TOOL { Extractor::by_tool(self) } else { Extractor::by_json(self) }
    }
}

impl<T: Schema + DeserializeOwned> Extractor<T> {
    // Two constructors, so that `extract` mentions only the texts of its own mode, and the
    // compiler renders no others.
    pub(crate) fn by_json(client: &Client) -> Self {
        Self::new(client.clone(), Mode::Json, (T::PROMPT, None))
    }

    pub(crate) fn by_tool(client: &Client) -> Self {
        Self::new(client.clone(), Mode::Tool, ("", Some(&const { Tool::of::<T>() })))
    }

    fn new(client: Client, mode: Mode, texts: (&'static str, Option<&'static Tool>)) -> Self {
        let (root, options) = (&const { Root::of::<T>() }, Options::new());
        let (instructions, examples, prefix) = Default::default();
        let setup = Setup { client, root, mode, texts, options, instructions, examples, prefix };
        Self { setup: Arc::new(setup), max_attempts: 3, checks: Vec::new(), async_check: None }
    }

    fn setup_mut(&mut self) -> &mut Setup {
        let setup = Arc::make_mut(&mut self.setup);
        setup.prefix.take();
        setup
    }

    fn options_mut(&mut self) -> &mut Options {
        &mut self.setup_mut().options
    }

    option_setters!();

    /// How the model is asked. Any type works in any mode.
    pub fn mode(mut self, mode: Mode) -> Self {
        let setup = self.setup_mut();
        (setup.mode, setup.texts) = (mode, (T::PROMPT, Some(&const { Tool::of::<T>() })));
        self
    }

    /// Adds your own words to the system message.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.setup_mut().instructions.push(instructions.into());
        self
    }

    /// Adds a worked example: an input, and its answer as JSON text or a `serde_json::Value`. One
    /// that is not a valid `T` makes each extraction a [`Config`](crate::ErrorKind::Config) error.
    pub fn example(self, input: impl Into<Input>, json: impl Display) -> Self {
        self.add_example(input.into(), json.to_string(), false)
    }

    /// As [`example`](Self::example), with the answer as a value. The model sees it without hidden
    /// fields and spans. It must serialise under the names that it is read by.
    pub fn example_value(self, input: impl Into<Input>, value: &T) -> Self
    where
        T: Serialize,
    {
        let json = serde_json::to_string(value).unwrap_or_default();
        let wrapped = self.setup.root.wrapper.map(|key| format!("{{\"{key}\":{json}}}"));
        self.add_example(input.into(), wrapped.unwrap_or(json), true)
    }

    fn add_example(mut self, input: Input, json: String, stored: bool) -> Self {
        let build = |value: Subtree| T::deserialize(value).map(drop);
        self.setup_mut().examples.push(Example { input, json, stored, build });
        self
    }

    /// How many answers the model may give. Default: 3.
    pub fn max_attempts(self, attempts: u32) -> Self {
        Self { max_attempts: attempts, ..self }
    }

    /// Extracts a value from `text`. Dropping the future cancels the request.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) once `max_attempts` answers have failed, or the
    /// [kind](crate::ErrorKind) of whatever else stopped it.
    pub fn extract<I: Into<Input>>(
        &self,
        text: I,
    ) -> impl Future<Output = Result<Extracted<T>>> + Send + use<T, I> {
        self.clone().run(text.into(), Job::default())
    }

    /// [`extract`](Self::extract) for a program without async.
    ///
    /// # Errors
    ///
    /// As for `extract`, and [`Config`](crate::ErrorKind::Config) inside a Tokio runtime.
    #[cfg(feature = "blocking")]
    pub fn extract_blocking(&self, text: impl Into<Input>) -> Result<Extracted<T>> {
        crate::client::blocking::block_on(self.extract(text))
    }

    /// The body of the first request that [`extract`](Self::extract) would send for `text`.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a wrong option, as `extract` would give.
    pub fn request(&self, text: impl Into<Input>) -> Result<serde_json::Value> {
        let (client, messages) = (&self.setup.client, [Message::User(text.into())]);
        let refused = client.refused_fields(self.setup.model());
        let mut request = self.setup.request(&messages, self.max_attempts)?;
        request.overrides.refused = &refused;
        serde_json::from_slice(&client.0.endpoint.encode(&request)?.body)
            .map_err(|why| Error::config(format!("the request is too deep to show: {why}")))
    }
}

impl<T> Clone for Extractor<T> {
    fn clone(&self) -> Self {
        let async_check = self.async_check.clone();
        Self { setup: Arc::clone(&self.setup), checks: self.checks.clone(), async_check, ..*self }
    }
}

impl<T> fmt::Debug for Extractor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Setup { root, client, .. } = &*self.setup;
        write!(f, "Extractor {{ type: {:?}, client: {client:?}, .. }}", root.name)
    }
}
