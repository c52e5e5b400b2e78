//! [`Chat`]: its state, its settings, and the methods that change the history without sending.
//!
//! The methods that send are in `step.rs`, `tool_loop.rs` and `streams.rs`.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::sync::Arc;

use deepseek_typed_runtime::{DecodeOptions, Problem, Schema, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::approval::{Approvals, waiting_message};
use super::call::Call;
use super::goal::AnswerCheck;
use super::history::{History, OrderError};
use super::tools::ChatTools;
use crate::client::Client;
use crate::outcome::{Error, Result, Usage};
use crate::protocol::{Input, Message};
use crate::session::{
    Options, Retry, Toolset, correction, correction_messages, option_setters, result_text,
};

const DEFAULT_MAX_STEPS: u32 = 10;

/// A conversation in which the model may call the tools `T`. Get one from [`Client::chat`].
///
/// Every method leaves the history in a form that the server accepts, even if it fails or its
/// future is dropped. [`pending`](Self::pending) then shows the calls that are still open.
///
/// ```
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// /// Current weather in a city.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct GetWeather {
///     city: String,
/// }
///
/// async fn weather(call: GetWeather) -> Result<String, std::io::Error> {
///     Ok(format!("4 °C in {}", call.city))
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mock = Mock::new().call("get_weather", r#"{"city": "Oslo"}"#).reply("Yes, take one.");
/// let mut chat = mock.client().chat::<GetWeather>().system("Be brief.");
///
/// assert_eq!(chat.send("Do I need a jacket in Oslo?", weather).await?, "Yes, take one.");
/// assert_eq!(mock.requests()[1]["messages"][3]["content"], "4 °C in Oslo");
/// # Ok(()) }
/// ```
#[must_use]
pub struct Chat<T> {
    pub(super) client: Client,
    pub(super) options: Options,
    pub(super) policy: ChatPolicy,
    pub(super) tools: ChatTools,
    pub(super) checks: Vec<AnswerCheck>,
    pub(super) history: History,
    pub(super) approvals: Approvals,
    /// How many replies the model has given since the user's last message, or the last `StepLimit`.
    pub(super) steps: u32,
    /// Whether the open calls come from a resumed history, and so not from this chat's own steps.
    pub(super) is_resumed: bool,
    /// Those of the latest answer.
    pub(super) warnings: Vec<Problem>,
    toolset: PhantomData<fn() -> T>,
}

/// The settings that only a chat has. The setter of each name describes it.
#[derive(Clone, Copy)]
pub(super) struct ChatPolicy {
    pub max_steps: u32,
    pub max_total_tokens: u64,
    pub parallel: usize,
    pub require_call: bool,
    pub run_leaked_calls: bool,
}

impl Client {
    /// Starts a conversation with the tools `T`. For one without tools, `T` is `()`.
    pub fn chat<T: Toolset>(&self) -> Chat<T> {
        let policy = ChatPolicy {
            max_steps: DEFAULT_MAX_STEPS,
            max_total_tokens: u64::MAX,
            parallel: 1,
            require_call: false,
            run_leaked_calls: false,
        };
        Chat {
            client: self.clone(),
            options: Options::new(self.default_model()),
            policy,
            tools: ChatTools::of::<T>(),
            checks: Vec::new(),
            history: History::default(),
            approvals: Approvals::default(),
            steps: 0,
            is_resumed: false,
            warnings: Vec::new(),
            toolset: PhantomData,
        }
    }
}

/// Settings.
impl<T: Toolset> Chat<T> {
    option_setters!();

    /// The system message. It is stored with the history, and replaces a resumed one.
    pub fn system(mut self, system: impl Into<String>) -> Self {
        self.history.replace_system(system.into());
        self
    }

    /// How many requests one message of the user's may lead to. The default is 10.
    ///
    /// One more is a [`StepLimit`](crate::ErrorKind::StepLimit) error. If you then go on with the
    /// turn, in any way, it has as many again.
    pub fn max_steps(mut self, steps: u32) -> Self {
        self.policy.max_steps = steps;
        self
    }

    /// A limit on the input and output tokens in [`usage`](Self::usage).
    ///
    /// Once it is reached, the next request is a [`Budget`](crate::ErrorKind::Budget) error. So one
    /// request may go past it.
    ///
    /// Each request counts the whole history again. A chat that grows by 1,000 tokens with each
    /// request has used 55,000 after 10 requests, and 2,000,000 after 63.
    pub fn max_total_tokens(mut self, tokens: u64) -> Self {
        self.policy.max_total_tokens = tokens;
        self
    }

    /// How many calls of one reply a handler runs at once. The default is 1, and 0 counts as 1.
    pub fn parallel(mut self, calls: usize) -> Self {
        self.policy.parallel = calls.max(1);
        self
    }

    /// Adds a test of each typed answer of the type `A`. Its error goes to the model, which is
    /// asked again.
    pub fn check<A: Schema + DeserializeOwned, E: Display>(
        mut self,
        check: impl Fn(&A) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(AnswerCheck::new(check));
        self
    }

    /// Accepts no answer in a turn until a tool has been called.
    ///
    /// It asks in the prompt and checks the reply. So unlike `tool_choice`, it works while the
    /// model thinks.
    pub fn require_call(mut self) -> Self {
        self.policy.require_call = true;
        self
    }

    /// Whether to run a call that the model wrote as text, in place of asking again. The default is
    /// `false`.
    ///
    /// Such text may be a quotation from a document or from a tool's result. So turn this on only
    /// for harmless tools.
    pub fn run_leaked_calls(mut self, run: bool) -> Self {
        self.policy.run_leaked_calls = run;
        self
    }

    /// Adds a tool that is known only at run time, such as one from an MCP server.
    ///
    /// Its calls come as the [`RawCall`](crate::RawCall) in the variant marked
    /// `#[deepseek(other)]`. `json_schema` is a value or JSON text.
    ///
    /// The name may have up to 128 letters, digits and `_-./:`. One that the service would refuse,
    /// such as `files.read`, is sent and stored in a legal form. Your handler and
    /// [`only`](Self::only) see the name that you gave.
    ///
    /// While such a tool is offered, no tool is sent strict, as the service takes all or none. A bad
    /// or repeated name makes each step a [`Config`](crate::ErrorKind::Config) error.
    pub fn tool(
        mut self,
        name: impl Into<String>,
        description: impl Into<String>,
        json_schema: impl Serialize,
    ) -> Self {
        if let Err(mistake) = self.tools.add(name.into(), description.into(), json_schema) {
            self.options.mistake.get_or_insert(mistake.to_string());
        }
        self
    }

    /// Offers only the tools whose name passes `allowed`, and any earlier such test.
    ///
    /// A call of another tool, by the model or in a stored history, is answered as a call of an
    /// unknown tool.
    pub fn only(mut self, allowed: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.tools.add_filter(Arc::new(allowed));
        self
    }

    /// Goes on from a stored history, whose open calls are then [`pending`](Self::pending).
    ///
    /// An open call that no longer fits `T` is answered with its problems, as any invalid call is.
    /// A history holds no approvals, so each marked call waits for one.
    pub fn resume(mut self, mut history: History) -> Self {
        if let Some(system) = self.history.system {
            history.replace_system(system);
        }
        let replies = history.replies_in_turn().skip(history.replies_at_step_limit).count();
        self.steps = u32::try_from(replies).unwrap_or(u32::MAX);
        self.history = history;
        self.approvals.clear();
        self.is_resumed = true;
        self
    }

    fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }
}

/// The history. None of these methods sends anything.
impl<T: Toolset> Chat<T> {
    /// The conversation so far, to store or to show.
    #[must_use]
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Drops old turns, as [`History::keep_last_turns`] does.
    pub fn keep_last_turns(&mut self, turns: usize) {
        self.history.keep_last_turns(turns);
    }

    /// The tokens of every reply in this chat, including rejected ones and those before a resume.
    ///
    /// It also has an estimate for each request that was cancelled or broke off, since the service
    /// bills those without reporting their usage.
    #[must_use]
    pub fn usage(&self) -> Usage {
        self.history.usage
    }

    /// Adds the user's message, for a later [`step`](Self::step).
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) while a call is open, or for an image that the model
    /// cannot read.
    pub fn user(&mut self, text: impl Into<Input>) -> Result<(), Error> {
        let input = text.into();
        self.close_open_calls()?;
        self.client.dialect().check_input(&input, &self.options.model)?;
        self.history.push_user(input)?;
        self.steps = 0;
        Ok(())
    }

    /// A warning for each row or value that corrections removed from the latest typed answer,
    /// and one if a reply of the latest turn or step was not stored in the client's cache.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let mock = Mock::new().reply(r#"{"items": [4, "a few"]}"#).reply(r#"{"items": [4]}"#);
    /// let mut chat = mock.client().chat::<()>();
    /// let counts: Vec<u8> = chat.ask("Four bolts, and a few nuts.", |()| async { Ok::<_, String>(()) }).await?;
    ///
    /// assert_eq!(counts, [4]);
    /// assert_eq!(chat.warnings()[0].message, r#"a correction removed the item "a few""#);
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The calls that have no result yet, in order.
    ///
    /// A call that was accepted stays here until it is answered, even if the words that it copied
    /// have since left the history.
    #[must_use]
    pub fn pending(&self) -> Vec<Call<T>> {
        let source = self.history.source_of_open_calls();
        let options = self.open_call_options(&source);

        let mut pending = Vec::new();
        for call in self.history.open_calls() {
            if let Some(mut valid) = self.tools.decode_call(call, &options).value {
                valid.needs_approval &= !self.approvals.has(&valid.id);
                pending.push(valid);
            }
        }
        pending
    }

    /// Lets a call of a tool that is marked `#[deepseek(needs_approval)]` run when the turn goes on.
    /// To refuse the call, [`answer`](Self::answer) it.
    ///
    /// An approval lets one call start once. If that call is dropped midway, it waits again. The
    /// history does not hold approvals, so approve after you [`resume`](Self::resume). A call that
    /// needs no approval is left as it is.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    /// use deepseek_typed::{ErrorKind, run_on, tools};
    ///
    /// struct Shop {
    ///     paid: u32,
    /// }
    ///
    /// #[tools(ShopTools)]
    /// impl Shop {
    ///     /// Pays money back.
    ///     #[deepseek(needs_approval)]
    ///     fn refund(&mut self, cents: u32) {
    ///         self.paid += cents;
    ///     }
    /// }
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let mock = Mock::new().call("refund", r#"{"cents": 900}"#).reply("It is paid.");
    /// let mut chat = mock.client().chat::<ShopTools>();
    /// let mut shop = Shop { paid: 0 };
    ///
    /// let error = chat.send("My money, please.", run_on(&mut shop)).await.unwrap_err();
    /// assert_eq!((error.kind(), shop.paid), (ErrorKind::NeedsApproval, 0));
    ///
    /// chat.approve(&chat.pending()[0].id)?;
    /// assert_eq!(chat.run(run_on(&mut shop)).await?, "It is paid.");
    /// assert_eq!(shop.paid, 900);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if no [pending](Self::pending) call has this id.
    pub fn approve(&mut self, id: &str) -> Result<(), Error> {
        if !self.pending().iter().any(|call| call.id == id) {
            return Err(not_pending(OrderError::NotAnOpenCall { id: id.to_owned() }));
        }
        self.approvals.grant(id);
        Ok(())
    }

    /// Gives a call its result: a string as it is, `()` as a success, and anything else as JSON. Any
    /// order will do. This also refuses a call that waits for approval.
    ///
    /// A `Result` is JSON like any other value, `{"Ok":..}` or `{"Err":..}`. To tell the model what
    /// a [`Handler`](crate::Handler) would, give the value itself, or `format!("Error: {why}")`.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if no open call has this id, or if `output` does not
    /// serialise.
    pub fn answer(&mut self, id: &str, output: impl Serialize) -> Result<(), Error> {
        let content = result_text(&output).map_err(Error::config)?;
        self.add_result(id.to_owned(), content)
    }

    /// Replaces the result of an earlier call, as [`answer`](Self::answer) would write it.
    ///
    /// A result that is too long for the model's context makes every later request fail. Shorten
    /// it, and go on with [`run`](Self::run). The service's prompt cache is lost from that result on.
    ///
    /// ```
    /// use deepseek_typed::prelude::*;
    /// use deepseek_typed::testing::Mock;
    /// use deepseek_typed::ErrorKind;
    ///
    /// /// Reads the server's log.
    /// #[derive(serde::Deserialize, DeepSeekTool)]
    /// struct ReadLog {}
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let mock = Mock::new().call("read_log", "{}").error(400, "maximum context length").reply("Fine.");
    /// let mut chat = mock.client().chat::<ReadLog>();
    /// chat.user("How is the server?")?;
    /// chat.step().await?;
    ///
    /// let id = chat.pending().remove(0).id;
    /// chat.answer(&id, "ok\n".repeat(1_000_000))?;
    /// assert!(chat.step().await.is_err_and(|error| error.kind() == ErrorKind::ContextTooLong));
    ///
    /// chat.replace_result(&id, "A million lines, all `ok`.")?;
    /// chat.step().await?;
    /// assert_eq!(mock.requests()[2]["messages"][2]["content"], "A million lines, all `ok`.");
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if no call with this id has a result, or if `output`
    /// does not serialise.
    pub fn replace_result(&mut self, id: &str, output: impl Serialize) -> Result<(), Error> {
        let content = result_text(&output).map_err(Error::config)?;
        Ok(self.history.replace_result(id, content)?)
    }

    /// How to decode the open calls once more. A `validate` function may depend on the time, and
    /// must not take back a call that it has passed. But a resumed call may be older than the function.
    fn open_call_options<'a>(&'a self, source: &'a Source) -> DecodeOptions<'a> {
        DecodeOptions { skip_validate: !self.is_resumed, ..self.options.decoding(source) }
    }

    pub(super) fn add_result(&mut self, id: String, content: String) -> Result<()> {
        self.history.push(Message::result(id, content)).map_err(not_pending)
    }

    /// Makes sure that no call is open, as the server demands before any further message.
    ///
    /// It fails if a call awaits the caller. A call that could never reach the caller, because a
    /// resumed history no longer fits the tools, is answered with its problems.
    pub(super) fn close_open_calls(&mut self) -> Result<()> {
        let source = self.history.source_of_open_calls();
        let options = self.open_call_options(&source);

        let mut valid_calls = Vec::new();
        let mut rejections = Vec::new();
        for call in self.history.open_calls() {
            let verdict = self.tools.decode_call::<T>(call, &options);
            if let Some(valid) = verdict.value {
                valid_calls.push(valid);
                continue;
            }
            let text = correction(&verdict.problems, 0, Retry::Call);
            rejections.extend(correction_messages(vec![call.id.clone()], text));
        }

        let waits = |call: &&Call<T>| call.needs_approval && !self.approvals.has(&call.id);
        if let Some(call) = valid_calls.iter().find(waits) {
            return Err(Error::config(waiting_message(&call.id, &call.name)));
        }
        if let Some(Call { id, name, .. }) = valid_calls.first() {
            return Err(Error::config(format!(
                "the call `{id}` of `{name}` has no result yet; `answer` each one that `pending` \
                 lists, with its result or a refusal, or execute them with `run`"
            )));
        }
        Ok(self.history.push_all(rejections)?)
    }

    /// Whether the model must call a tool before it answers.
    pub(super) fn requires_call(&self) -> bool {
        self.policy.require_call && !self.tools.offered_names().is_empty()
    }
}

fn not_pending(error: OrderError) -> Error {
    Error::config(format!("{error}; `pending` lists those that are open"))
}

// Derived impls would demand `T: Clone` and `T: Debug`.
impl<T> Clone for Chat<T> {
    fn clone(&self) -> Self {
        Self {
            client: self.client.clone(),
            options: self.options.clone(),
            policy: self.policy,
            tools: self.tools.clone(),
            checks: self.checks.clone(),
            history: self.history.clone(),
            approvals: self.approvals.clone(),
            steps: self.steps,
            is_resumed: self.is_resumed,
            warnings: self.warnings.clone(),
            toolset: PhantomData,
        }
    }
}

impl<T> fmt::Debug for Chat<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chat")
            .field("client", &self.client)
            .field("turns", &self.history.turns())
            .finish_non_exhaustive()
    }
}
