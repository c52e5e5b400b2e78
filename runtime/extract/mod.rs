//! Extraction: ask, decode, and ask again.

mod batch;
mod echo;
mod judge;
mod prompt;
mod run;
mod stream;

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::schema::{Root, Schema, Tool};
use crate::turn::option_setters;
use crate::wire::{AnswerForm, Message, Options, Request};
use crate::{Client, Error, Extracted, Input};
use prompt::Setup;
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

type Check<T> = Arc<dyn Fn(&T) -> Result<(), String> + Send + Sync>;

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
    checks: Vec<Check<T>>,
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
        Self::new(client, AnswerForm::Json, T::PROMPT)
    }

    pub(crate) fn by_tool(client: &Client) -> Self {
        Self::new(client, AnswerForm::Tool(&const { Tool::of::<T>() }), "")
    }

    fn new(client: &Client, form: AnswerForm, prompt: &'static str) -> Self {
        let setup = Setup::new(client.clone(), &const { Root::of::<T>() }, form, prompt);
        Self { setup: Arc::new(setup), checks: Vec::new() }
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
        let (setup, tool) = (self.setup_mut(), &const { Tool::of::<T>() });
        setup.prompt = T::PROMPT;
        setup.form = match mode {
            Mode::Json => AnswerForm::Json,
            Mode::Tool => AnswerForm::Tool(tool),
            Mode::JsonSchema => AnswerForm::JsonSchema(tool),
        };
        self
    }

    /// Adds your own words to the system message.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.setup_mut().instructions.push(instructions.into());
        self
    }

    /// Adds a worked example: an input, and its answer as JSON text or a `serde_json::Value`. One
    /// that is not a valid `T` makes each extraction a [`Config`](crate::ErrorKind::Config) error.
    pub fn example(mut self, input: impl Into<Input>, json: impl Display) -> Self {
        let answer = judge::example::<T>(self.setup.root, &json.to_string());
        self.setup_mut().add_example(input.into(), answer);
        self
    }

    /// How many answers the model may give. Default: 3.
    pub fn max_attempts(mut self, attempts: u32) -> Self {
        self.setup_mut().max_attempts = attempts;
        self
    }

    /// Adds a test of the finished value. Its error goes to the model, which is asked again.
    pub fn check<E: Display>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(Arc::new(move |value| check(value).map_err(|why| why.to_string())));
        self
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
    ) -> impl Future<Output = Result<Extracted<T>, Error>> + Send + use<T, I> {
        self.clone().run(text.into(), Job::default())
    }

    /// [`extract`](Self::extract) for a program without async.
    ///
    /// # Errors
    ///
    /// As for `extract`, and [`Config`](crate::ErrorKind::Config) inside a Tokio runtime.
    #[cfg(feature = "blocking")]
    pub fn extract_blocking(&self, text: impl Into<Input>) -> Result<Extracted<T>, Error> {
        crate::client::blocking::block_on(self.extract(text))
    }

    /// The body of the first request that [`extract`](Self::extract) would send for `text`.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a wrong option, as `extract` would give.
    pub fn request(&self, text: impl Into<Input>) -> Result<serde_json::Value, Error> {
        let (client, messages) = (&self.setup.client, [Message::User(text.into())]);
        let refused = client.refused_fields(self.setup.model());
        let outgoing = client
            .0
            .endpoint
            .encode(&Request { refused: &refused, ..self.setup.request(&messages)? })?;
        serde_json::from_slice(&outgoing.body)
            .map_err(|why| Error::config(format!("the request is too deep to show: {why}")))
    }
}

impl<T> Clone for Extractor<T> {
    fn clone(&self) -> Self {
        Self { setup: Arc::clone(&self.setup), checks: self.checks.clone() }
    }
}

impl<T> fmt::Debug for Extractor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("type", &self.setup.root.name)
            .field("client", &self.setup.client)
            .finish_non_exhaustive()
    }
}
