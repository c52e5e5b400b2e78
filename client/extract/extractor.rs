//! [`Extractor`]: the settings of a session, with a client that drives it.

use std::fmt::{self, Display};
use std::sync::Arc;

use deepseek_typed_runtime::Schema;
use deepseek_typed_runtime::lean::Boxed;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::async_check::{AsyncChecks, Reject};
use crate::client::{
    AsyncCheck, Client, ConcurrencyLimiter, Driver, EventQueue, Sender, Signal, TraceSpan,
};
use crate::outcome::{Error, Result};
use crate::protocol::Input;
use crate::session::{
    Extracted, ExtractionInput, KeptItems, Mode, Options, SessionBuilder, option_setters,
};

/// Extracts values of one type with one set of options. Get one from [`Client::extractor`].
///
/// It is cheap to clone and to share. All its requests begin with the same bytes, so the server's
/// prompt cache applies.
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
/// fn is_registered(order: &Order) -> Result<(), &'static str> {
///     if order.customer.ends_with("Ltd") { Ok(()) } else { Err("no such customer") }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mock = Mock::new().reply(r#"{"customer": "ACME"}"#).reply(r#"{"customer": "Acme Ltd"}"#);
/// let extractor = mock
///     .client()
///     .extractor::<Order>()
///     .instructions("Use the customer's registered name.")
///     .check(is_registered);
///
/// let done = extractor.extract("Acme Ltd wants 12 hinges.").await?;
/// assert_eq!(done.value.customer, "Acme Ltd");
/// assert_eq!(done.attempts[0].problems[0].message, "no such customer");
/// # Ok(()) }
/// ```
#[must_use]
pub struct Extractor<T> {
    pub(crate) client: Client,
    pub(crate) settings: SessionBuilder<T>,
    async_checks: Option<AsyncChecks<T>>,
}

/// One extraction to run.
pub(crate) struct Job {
    pub input: ExtractionInput,
    /// Set in a batch, and for the chunks of a long text.
    pub limiter: Option<Arc<ConcurrencyLimiter>>,
    /// Whether the caller halves the text if it proves too long.
    pub can_be_halved: bool,
    /// Set if the caller watches a stream.
    pub events: Option<EventQueue>,
}

impl Job {
    /// A plain extraction from all of `input`.
    pub(crate) fn whole(input: Input) -> Self {
        Self::new(ExtractionInput::whole(input))
    }

    /// An extraction that runs on its own, and that nobody watches.
    pub(crate) fn new(input: ExtractionInput) -> Self {
        Self { input, limiter: None, can_be_halved: false, events: None }
    }
}

impl Client {
    /// An extractor for `T`, in the mode of its derive.
    pub fn extractor<T: Schema + DeserializeOwned>(&self) -> Extractor<T> {
        Extractor::new(self, SessionBuilder::for_derive(self.dialect(), self.default_model()))
    }
}

impl<T: Schema + DeserializeOwned> Extractor<T> {
    option_setters!();

    /// How the model is asked. The default is the mode of `T`'s derive.
    #[inline(always)] // See `SessionBuilder::mode`.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.settings = self.settings.mode(mode);
        self
    }

    /// Adds your own words to the system message.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.settings = self.settings.instructions(instructions);
        self
    }

    /// Adds a worked example: an input, and its answer as JSON text or a `serde_json::Value`.
    ///
    /// An answer that is not a valid `T` makes each extraction a
    /// [`Config`](crate::ErrorKind::Config) error.
    pub fn example(mut self, input: impl Into<Input>, json: impl Display) -> Self {
        self.settings = self.settings.example(input, json);
        self
    }

    /// Adds a worked example whose answer is a value.
    ///
    /// The model sees it without hidden fields and spans. It must serialise under the names that it
    /// is read by.
    pub fn example_value(mut self, input: impl Into<Input>, value: &T) -> Self
    where
        T: Serialize,
    {
        self.settings = self.settings.example_value(input, value);
        self
    }

    /// How many replies the model may give before the extraction fails. The default is 3.
    pub fn max_attempts(mut self, attempts: u32) -> Self {
        self.settings = self.settings.max_attempts(attempts);
        self
    }

    /// Whether a correction may ask for the bad parts alone. The default is `true`.
    ///
    /// It does so in [`Mode::Json`] and [`Mode::Rows`], for an answer of 400 bytes or more whose bad
    /// parts take up to a third of it. With `false`, every correction asks for the whole answer.
    pub fn patches(mut self, patches: bool) -> Self {
        self.settings = self.settings.patches(patches);
        self
    }

    /// Extracts a value from `text`. Dropping the future cancels the request.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) once `max_attempts` replies have been rejected, or
    /// the [kind](crate::ErrorKind) of whatever else stopped it.
    pub fn extract<I: Into<Input>>(
        &self,
        text: I,
    ) -> impl Future<Output = Result<Extracted<T>>> + Send + use<T, I> {
        self.clone().run(Job::whole(text.into()))
    }

    /// [`extract`](Self::extract) for a program without async.
    ///
    /// # Errors
    ///
    /// As for `extract`, and [`Config`](crate::ErrorKind::Config) inside a Tokio runtime.
    #[cfg(feature = "blocking")]
    pub fn extract_blocking(&self, text: impl Into<Input>) -> Result<Extracted<T>> {
        crate::client::block_on(self.extract(text))
    }

    /// The body of the first request that [`extract`](Self::extract) would send for `text`, to
    /// look at.
    ///
    /// To send requests yourself, use a [`Session`](crate::Session). A `Value` sorts its keys, so
    /// sending this one would reorder the fields of a tool.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a wrong option, as `extract` would give.
    pub fn request(&self, text: impl Into<Input>) -> Result<serde_json::Value> {
        // Nothing is sent, so a blank text may show the prompt alone.
        let mut session =
            self.settings.start_checking_settings(ExtractionInput::whole(text.into()))?;
        let refused_fields = self.client.refused_fields(&self.settings.options().model);
        session.ask_loop.set_refused_fields(refused_fields);

        serde_json::from_str(session.request()?.body())
            .map_err(|error| Error::config(format!("the request is too deep to show: {error}")))
    }

    /// Runs one extraction, whether it is plain, streamed, blocking or part of a batch.
    pub(crate) fn run(self, job: Job) -> impl Future<Output = Result<Extracted<T>>> + Send {
        let arguments = Boxed::new((self, job));
        async move { Self::run_boxed(arguments).await }
    }

    /// Without the boxes, a runtime's `block_on` gets several copies of the whole future's code.
    #[inline(never)]
    fn run_boxed<'a>(arguments: Boxed<(Self, Job)>) -> BoxFuture<'a, Result<Extracted<T>>>
    where
        T: 'a,
    {
        Box::pin(async move {
            let (extractor, job) = arguments.into_inner();
            let (extracted, _) = extractor.run_keeping_items(job).await?;
            Ok(extracted)
        })
    }

    /// Runs one extraction, and also gives the items of its list if its input asks to keep them.
    pub(crate) async fn run_keeping_items(self, job: Job) -> Result<(Extracted<T>, KeptItems)> {
        let span = TraceSpan::extraction(self.settings.root().name, &self.settings.options().model);
        let mut sender = Sender::new(self.client, span);
        sender.limiter = job.limiter;
        sender.events = job.events;

        job.input.check_not_blank()?;
        let mut session = self.settings.start_with(job.input)?;
        let mut driver = Boxed::new(Driver::new(sender, &mut session.ask_loop));
        if job.can_be_halved {
            driver.expect_halving();
        }
        let async_checks = self.async_checks.as_ref().map(|checks| checks as &dyn AsyncCheck<_>);
        let mut answer =
            driver.run(&mut session.ask_loop, &mut session.extraction, async_checks).await?;

        let items = answer.notes.items.take();
        if let Some(KeptItems { tree, nodes }) = &items {
            let copy = || KeptItems { tree: tree.detached(), nodes: nodes.clone() };
            driver.sender.signal(|| Signal::Items(copy()));
        }
        let mut extracted = session.finish(answer);
        extracted.warnings.extend(driver.take_warning());
        Ok((extracted, items.unwrap_or_default()))
    }

    /// The default extractor in JSON Output, for which the compiler renders no tool schema.
    pub(super) fn for_json(client: &Client) -> Self {
        Self::new(client, SessionBuilder::for_json(client.dialect(), client.default_model()))
    }

    /// The default extractor for a strict tool, for which the compiler renders no JSON prompt.
    pub(super) fn for_tool(client: &Client) -> Self {
        Self::new(client, SessionBuilder::for_tool(client.dialect(), client.default_model()))
    }

    fn new(client: &Client, settings: SessionBuilder<T>) -> Self {
        Self { client: client.clone(), settings, async_checks: None }
    }

    fn options_mut(&mut self) -> &mut Options {
        self.settings.options_mut()
    }
}

impl<T> Extractor<T> {
    /// Adds a test of the finished value. Its error goes to the model, which is asked again.
    pub fn check<E: Display>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.settings.add_check(check);
        self
    }

    /// Adds a test that waits, such as a lookup. [`Reject`] has an example.
    ///
    /// It runs once for each value that has passed all other checks. Its time does not count
    /// against the client's `deadline`.
    pub fn check_async<F>(mut self, check: impl Fn(&T) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), Reject>> + Send + 'static,
        T: Send + 'static,
    {
        self.async_checks.get_or_insert_with(AsyncChecks::new).push(check);
        self
    }
}

// Derived impls would demand `T: Clone` and `T: Debug`.
impl<T> Clone for Extractor<T> {
    fn clone(&self) -> Self {
        Self {
            client: self.client.clone(),
            settings: self.settings.clone(),
            async_checks: self.async_checks.clone(),
        }
    }
}

impl<T> fmt::Debug for Extractor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("type", &self.settings.root().name)
            .field("client", &self.client)
            .finish_non_exhaustive()
    }
}
