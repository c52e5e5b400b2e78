//! The settings from which sessions start. An `Extractor` keeps its settings in one of these too.

use std::fmt::{self, Display};
use std::sync::{Arc, OnceLock};

use deepseek_typed_runtime::{Problem, Root, Schema, TextKind, Tool};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ask_loop::AskLoop;
use super::driven::Session;
use super::extraction::{Check, Extraction, ExtractionInput};
use super::options::{DEFAULT_MODEL, Options, option_setters};
use super::prompt::{JsonTexts, Mode, ModeTexts, PromptSettings, WorkedExample, wrap};
use super::task::Conversation;
use crate::outcome::{Error, Result};
use crate::protocol::{Api, Codec, Dialect, Host, Input};

const DEFAULT_MAX_ATTEMPTS: u32 = 3;

/// The settings of a [`Session`]. Get one from [`Session::builder`].
///
/// It has the options of an `Extractor`, and also [`host`](Self::host) and [`api`](Self::api). It
/// is cheap to clone, and can start any number of sessions.
///
/// ```
/// use deepseek_typed::Session;
///
/// let settings = Session::<u8>::builder().model("deepseek-flash").instructions("Count hinges.");
///
/// for text in ["a dozen hinges", "two hinges and a bolt"] {
///     let request = settings.start(text)?.request()?;
///     assert!(request.body().contains("Count hinges."));
///     assert!(request.body().contains(text));
/// }
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[must_use]
pub struct SessionBuilder<T> {
    settings: Arc<PromptSettings>,
    max_attempts: u32,
    checks: Vec<Check<T>>,
}

impl<T: Schema + DeserializeOwned> Session<T> {
    /// The default settings: DeepSeek's Chat Completions API, the model `deepseek-v4-pro`, the mode
    /// of `T`'s derive, and three attempts.
    pub fn builder() -> SessionBuilder<T> {
        let dialect = Dialect { host: Host::DeepSeek, codec: Codec::CHAT };
        SessionBuilder::for_derive(dialect, DEFAULT_MODEL.into())
    }
}

impl<T: Schema + DeserializeOwned> SessionBuilder<T> {
    /// The kind of server that the requests are for. The default is [`Host::DeepSeek`].
    pub fn host(mut self, host: Host) -> Self {
        self.settings_mut().dialect.host = host;
        self
    }

    /// The API that the requests are for. The default is [`Api::Chat`].
    pub fn api(mut self, api: Api) -> Self {
        self.settings_mut().dialect.codec = Codec::of(api);
        self
    }

    option_setters!();

    /// How the model is asked. The default is the mode of `T`'s derive.
    #[inline(always)] // With a constant `mode`, the texts of the other modes are then not linked.
    pub fn mode(self, mode: Mode) -> Self {
        let json = const { JsonTexts::of::<T>() };
        let tool = &const { Tool::of::<T>() };
        self.with_texts(match mode {
            Mode::Json => ModeTexts::Json(json),
            Mode::Rows => ModeTexts::Rows(const { JsonTexts::for_table_of::<T>() }),
            Mode::Tool => ModeTexts::Tool(tool),
            Mode::JsonSchema => ModeTexts::JsonSchema { json, tool },
        })
    }

    /// Adds your own words to the system message.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.settings_mut().instructions.push(instructions.into());
        self
    }

    /// Adds a worked example: an input, and its answer as JSON text or a `serde_json::Value`.
    ///
    /// An answer that is not a valid `T` makes [`start`](Self::start) fail.
    pub fn example(self, input: impl Into<Input>, json: impl Display) -> Self {
        self.add_example(input.into(), json.to_string(), TextKind::Reply)
    }

    /// Adds a worked example whose answer is a value.
    ///
    /// The model sees it without hidden fields and spans. It must serialise under the names that it
    /// is read by.
    pub fn example_value(mut self, input: impl Into<Input>, value: &T) -> Self
    where
        T: Serialize,
    {
        match serde_json::to_string(value) {
            Ok(json) => {
                let json = wrap(self.settings.root, json);
                self.add_example(input.into(), json, TextKind::Serialized)
            }
            Err(error) => {
                let mistake = format!("a value for `example_value` does not serialise: {error}");
                self.options_mut().mistake = Some(mistake);
                self
            }
        }
    }

    /// How many replies the model may give before the extraction fails. The default is 3.
    pub fn max_attempts(mut self, attempts: u32) -> Self {
        self.max_attempts = attempts;
        self
    }

    /// Whether a correction may ask for the bad parts alone. The default is `true`.
    ///
    /// It does so in [`Mode::Json`] and [`Mode::Rows`], for an answer of 400 bytes or more whose bad
    /// parts take up to a third of it. With `false`, every correction asks for the whole answer.
    pub fn patches(mut self, patches: bool) -> Self {
        self.settings_mut().allow_patches = patches;
        self
    }

    /// Adds a test of the finished value. Its error goes to the model, which is asked again.
    pub fn check<E: Display>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.add_check(check);
        self
    }

    /// Starts the extraction of one value from `text`.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the setting that is wrong, or if `text` is blank.
    pub fn start(&self, text: impl Into<Input>) -> Result<Session<T>, Error> {
        let input = ExtractionInput::whole(text.into());
        input.check_not_blank()?;
        self.start_checking_settings(input)
    }

    /// Starts a session, and fails at once for a setting that its first request would fail for.
    pub(crate) fn start_checking_settings(&self, input: ExtractionInput) -> Result<Session<T>> {
        let session = self.start_with(input)?;
        self.settings.dialect.check(&session.extraction.request()?)?;
        Ok(session)
    }
}

impl<T: Schema + DeserializeOwned> SessionBuilder<T> {
    /// The default settings, in the mode of `T`'s derive.
    pub(crate) fn for_derive(dialect: Dialect, model: Arc<str>) -> Self {
        if T::__IS_TOOL { Self::for_tool(dialect, model) } else { Self::for_json(dialect, model) }
    }

    /// The default settings in JSON Output. Unlike [`for_derive`](Self::for_derive), it does not
    /// mention the tool's texts, so the compiler does not render them.
    pub(crate) fn for_json(dialect: Dialect, model: Arc<str>) -> Self {
        Self::new(dialect, model, ModeTexts::Json(const { JsonTexts::of::<T>() }))
    }

    /// The default settings for a strict tool. It does not mention the texts of JSON Output.
    pub(crate) fn for_tool(dialect: Dialect, model: Arc<str>) -> Self {
        Self::new(dialect, model, ModeTexts::Tool(&const { Tool::of::<T>() }))
    }

    fn new(dialect: Dialect, model: Arc<str>, texts: ModeTexts) -> Self {
        let settings = PromptSettings {
            dialect,
            root: &const { Root::of::<T>() },
            texts,
            options: Options::new(model),
            allow_patches: true,
            instructions: Vec::new(),
            examples: Vec::new(),
            built: OnceLock::new(),
        };
        Self {
            settings: Arc::new(settings),
            max_attempts: DEFAULT_MAX_ATTEMPTS,
            checks: Vec::new(),
        }
    }

    /// Starts a session. Mistakes in the other settings show with its first request.
    pub(crate) fn start_with(&self, input: ExtractionInput) -> Result<Session<T>> {
        if self.max_attempts == 0 {
            return Err(Error::config("`max_attempts` is 0; it must be 1 or more"));
        }
        let mut ask_loop = AskLoop::new(self.settings.dialect, self.max_attempts);
        if input.chunk.is_some() {
            ask_loop.freeze_output_limit();
        }
        let extraction = Extraction::new(Arc::clone(&self.settings), self.checks.clone(), input);
        Ok(Session::new(ask_loop, extraction))
    }

    fn with_texts(mut self, texts: ModeTexts) -> Self {
        self.settings_mut().texts = texts;
        self
    }

    fn add_example(mut self, input: Input, json: String, kind: TextKind) -> Self {
        let example = WorkedExample {
            input,
            json,
            kind,
            deserialize: |value| T::deserialize(value).map(drop),
        };
        self.settings_mut().examples.push(example);
        self
    }

    /// The settings, no longer shared with clones, and with the prompt to be built again.
    fn settings_mut(&mut self) -> &mut PromptSettings {
        let settings = Arc::make_mut(&mut self.settings);
        settings.built.take();
        settings
    }

    pub(crate) fn options_mut(&mut self) -> &mut Options {
        &mut self.settings_mut().options
    }
}

impl<T> SessionBuilder<T> {
    /// [`check`](Self::check) without bounds on `T`, which `Extractor::check` does not have.
    pub(crate) fn add_check<E: Display>(
        &mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) {
        self.checks.push(Arc::new(move |value| {
            check(value).map_err(|error| Problem::whole(&error.to_string()))
        }));
    }
}

/// What an `Extractor` needs to know of its settings.
#[cfg(feature = "client")]
impl<T> SessionBuilder<T> {
    pub(crate) fn root(&self) -> &'static Root {
        self.settings.root
    }

    pub(crate) fn options(&self) -> &Options {
        &self.settings.options
    }

    #[cfg(feature = "documents")]
    pub(crate) fn given_instructions(&self) -> &[String] {
        &self.settings.instructions
    }

    pub(crate) fn chosen_mode(&self) -> Mode {
        self.settings.mode()
    }
}

// Derived impls would demand `T: Clone` and `T: Debug`.
impl<T> Clone for SessionBuilder<T> {
    fn clone(&self) -> Self {
        Self {
            settings: Arc::clone(&self.settings),
            max_attempts: self.max_attempts,
            checks: self.checks.clone(),
        }
    }
}

impl<T> fmt::Debug for SessionBuilder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder")
            .field("type", &self.settings.root.name)
            .field("model", &self.settings.options.model)
            .field("mode", &self.settings.mode())
            .finish_non_exhaustive()
    }
}
