//! Conversations with typed tools.

#[cfg(feature = "blocking")]
mod blocking;
mod drive;
mod history;
mod judge;
mod offer;
mod step;
mod stored;

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

#[cfg(feature = "blocking")]
pub use blocking::BlockingHandler;
pub use drive::Handler;
pub use history::{Entry, History};

use crate::json::{DeserializeError, Subtree};
use crate::outcome::Verdict;
use crate::protocol::{Function, Message, Options, ToolCall};
use crate::session::toolset::result_text;
use crate::turn::{self, option_setters};
use crate::{Client, Error, Input, Schema, Toolset, Usage};

/// A call that the model made and that passed validation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call<T> {
    /// What to give to [`Chat::answer`].
    pub id: String,
    /// The tool and its arguments.
    pub args: T,
}

/// What the model did in one step.
#[derive(Clone, Debug, PartialEq)]
pub enum Step<T, A = String> {
    /// It wants these calls run. [Answer](Chat::answer) each before the next step.
    Calls(Vec<Call<T>>),
    /// It has answered.
    Done(A),
}

/// A conversation with the tools `T`.
///
/// Every method leaves the history in a form that the server accepts, even if it fails or its
/// future is dropped; [`pending`](Self::pending) then shows the calls that are still open.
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
    client: Client,
    options: Options,
    history: History,
    added: Vec<Function>,
    filters: Vec<offer::Filter>,
    /// Each under the id of the type of answer that it is for.
    checks: Vec<(u64, Check)>,
    max_steps: u32,
    max_total_tokens: u64,
    parallel: usize,
    require_call: bool,
    run_leaked_calls: bool,
    /// The requests made since the user's last message.
    steps: u32,
    tools: PhantomData<fn() -> T>,
}

type Check = Arc<dyn Fn(Subtree) -> Result<Result<(), String>, DeserializeError> + Send + Sync>;

impl Client {
    /// Starts a conversation with the tools `T`; `()` has none.
    pub fn chat<T: Toolset>(&self) -> Chat<T> {
        Chat {
            client: self.clone(),
            options: Options::new(),
            history: History::default(),
            added: Vec::new(),
            filters: Vec::new(),
            checks: Vec::new(),
            max_steps: 10,
            max_total_tokens: u64::MAX,
            parallel: 1,
            require_call: false,
            run_leaked_calls: false,
            steps: 0,
            tools: PhantomData,
        }
    }
}

impl<T: Toolset> Chat<T> {
    fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    option_setters!();

    /// The system message. It is stored with the history, and replaces a resumed one.
    pub fn system(mut self, system: impl Into<String>) -> Self {
        self.history.system = Some(system.into());
        self
    }

    /// How many requests one message of the user's may lead to. Default: 10.
    pub fn max_steps(self, steps: u32) -> Self {
        Self { max_steps: steps, ..self }
    }

    /// Ends with [`Budget`](crate::ErrorKind::Budget), before the next request, once the input and
    /// output tokens in [`usage`](Self::usage) have reached this. So one request may go past it.
    pub fn max_total_tokens(self, tokens: u64) -> Self {
        Self { max_total_tokens: tokens, ..self }
    }

    /// How many calls of one reply a handler runs at once (0 counts as 1). Default: 1.
    pub fn parallel(self, calls: usize) -> Self {
        Self { parallel: calls.max(1), ..self }
    }

    /// Adds a test of each typed answer of the type `A`. Its error goes to the model, which is asked again.
    pub fn check<A: Schema + DeserializeOwned, E: Display>(
        mut self,
        check: impl Fn(&A) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        let check =
            move |value: Subtree| Ok(check(&A::deserialize(value)?).map_err(|why| why.to_string()));
        self.checks.push((A::__ID, Arc::new(check)));
        self
    }

    /// Accepts no answer in a turn until a tool has been called. It asks in the prompt and checks
    /// the reply, so unlike `tool_choice` it works while the model thinks.
    pub fn require_call(self) -> Self {
        Self { require_call: true, ..self }
    }

    /// Runs a call that the model wrote as text, in place of asking again. Such text may be a
    /// quotation from a document or a tool's result, so turn this on only for harmless tools.
    pub fn run_leaked_calls(self, run: bool) -> Self {
        Self { run_leaked_calls: run, ..self }
    }

    /// Goes on from a stored history, whose open calls are then [`pending`](Self::pending). One
    /// that no longer fits `T` is answered with its problems, as any invalid call is.
    pub fn resume(mut self, mut history: History) -> Self {
        history.system = self.history.system.or(history.system);
        let replies =
            history.turn().iter().filter(|message| matches!(message, Message::Assistant(_)));
        self.steps = replies.count().try_into().unwrap_or(u32::MAX);
        self.history = history;
        self
    }

    /// The conversation so far, to store.
    #[must_use]
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Drops old turns, as [`History::keep_last_turns`] does.
    pub fn keep_last_turns(&mut self, turns: usize) {
        self.history.keep_last_turns(turns);
    }

    /// The tokens of every reply in this chat, those before a resume and refused ones included.
    #[must_use]
    pub fn usage(&self) -> Usage {
        self.history.usage
    }

    /// Adds the user's message, and sends nothing.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) while a call is open, or for an image that the model
    /// cannot read.
    pub fn user(&mut self, text: impl Into<Input>) -> Result<(), Error> {
        let input = text.into();
        self.require_answers()?;
        self.client.0.endpoint.check_input(&input, self.model_name())?;
        self.history.push(Message::User(input)).map_err(Error::config)?;
        self.steps = 0;
        Ok(())
    }

    /// The calls that have no result yet, in order.
    #[must_use]
    pub fn pending(&self) -> Vec<Call<T>> {
        let source = self.history.source();
        let decode =
            |call| Some(Call { args: self.decode_call(call, &source).value?, id: call.id.clone() });
        self.history.open_calls().filter_map(decode).collect()
    }

    /// Gives a call its result: a string as it is, anything else as JSON. Any order will do.
    ///
    /// A `Result` is JSON like any other value, `{"Ok":..}` or `{"Err":..}`. To tell the model what
    /// a [`Handler`] would, give the value itself, or `format!("Error: {why}")`.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if no open call has this id, or if `output` does not
    /// serialise.
    pub fn answer(&mut self, id: &str, output: impl Serialize) -> Result<(), Error> {
        let content = result_text(output).map_err(Error::config)?;
        self.add_result(id.to_owned(), content)
    }

    fn add_result(&mut self, id: String, content: String) -> Result<(), Error> {
        let pushed = self.history.push(Message::result(id, content));
        pushed.map_err(|why| Error::config(format!("{why}; `pending` lists those that are open")))
    }

    /// Fails if a call awaits the caller, and answers those that never could reach the caller.
    fn require_answers(&mut self) -> Result<(), Error> {
        let (source, mut refused) = (self.history.source(), Vec::new());
        for call @ ToolCall { id, .. } in self.history.open_calls() {
            let Verdict { value: None, problems, .. } = self.decode_call(call, &source) else {
                let remedy = "`answer` each one that `pending` lists, or call `run`";
                return Err(Error::config(format!("the call `{id}` has no result yet; {remedy}")));
            };
            refused.extend(turn::rejection(vec![id.clone()], turn::correction(&problems, 0)));
        }
        self.push_all(refused)
    }

    fn push_all(&mut self, messages: impl IntoIterator<Item = Message>) -> Result<(), Error> {
        messages.into_iter().try_for_each(|it| self.history.push(it)).map_err(Error::config)
    }

    fn model_name(&self) -> &str {
        self.options.model.as_ref().unwrap_or(&self.client.0.model)
    }
}

impl<T> Clone for Chat<T> {
    fn clone(&self) -> Self {
        Self {
            client: self.client.clone(),
            options: self.options.clone(),
            history: self.history.clone(),
            added: self.added.clone(),
            filters: self.filters.clone(),
            checks: self.checks.clone(),
            ..*self
        }
    }
}

impl<T> fmt::Debug for Chat<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chat {{ client: {:?}, turns: {}, .. }}", self.client, self.history.turns())
    }
}
