//! The chat's methods for a program without async.

use std::fmt::Display;
use std::future::ready;

use deepseek_typed_runtime::Schema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::call::Step;
use super::conversation::Chat;
use super::goal::Goal;
use super::turn::Turn;
use crate::client::block_on;
use crate::outcome::Result;
use crate::protocol::Input;
use crate::session::Toolset;

/// A [`Handler`](crate::Handler) without async: any function or closure from `T` to a `Result`.
///
/// ```
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// /// Doubles a number.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct Double {
///     number: u32,
/// }
///
/// let mock = Mock::new().call("double", r#"{"number": 21}"#).reply("It is 42.");
/// let mut chat = mock.client().chat::<Double>();
///
/// let answer = chat.send_blocking("Twice 21?", |call: Double| Ok::<_, String>(call.number * 2))?;
/// assert_eq!(answer, "It is 42.");
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    note = "a handler returns a `Result`, as `|call| Ok::<_, String>(..)` does"
)]
pub trait BlockingHandler<T>:
    FnMut(T) -> Result<<Self as BlockingHandler<T>>::Value, <Self as BlockingHandler<T>>::Error>
{
    /// What a call gives.
    type Value: Serialize;
    /// How a call fails; the model is told.
    type Error: Display;
}

#[diagnostic::do_not_recommend]
impl<T, H: FnMut(T) -> Result<V, E>, V: Serialize, E: Display> BlockingHandler<T> for H {
    type Value = V;
    type Error = E;
}

/// Each of these fails as its async twin does, and with [`Config`](crate::ErrorKind::Config) inside
/// a Tokio runtime. A handler runs on the calling thread.
impl<T: Toolset> Chat<T> {
    /// [`send`](Self::send) without async.
    pub fn send_blocking(
        &mut self,
        text: impl Into<Input>,
        handler: impl BlockingHandler<T>,
    ) -> Result<String> {
        self.run_turn_blocking(Turn::New(text.into()), Goal::TEXT, handler)
    }

    /// [`ask`](Self::ask) without async.
    pub fn ask_blocking<A: Schema + DeserializeOwned>(
        &mut self,
        text: impl Into<Input>,
        handler: impl BlockingHandler<T>,
    ) -> Result<A> {
        let turn = Turn::New(text.into());
        let goal = self.typed_goal(&turn);
        self.run_turn_blocking(turn, goal, handler)
    }

    /// [`run`](Self::run) without async.
    pub fn run_blocking(&mut self, handler: impl BlockingHandler<T>) -> Result<String> {
        self.run_turn_blocking(Turn::Continue, Goal::TEXT, handler)
    }

    /// [`run_as`](Self::run_as) without async.
    pub fn run_as_blocking<A: Schema + DeserializeOwned>(
        &mut self,
        handler: impl BlockingHandler<T>,
    ) -> Result<A> {
        self.run_turn_blocking(Turn::Continue, self.typed_goal(&Turn::Continue), handler)
    }

    /// [`step`](Self::step) without async.
    pub fn step_blocking(&mut self) -> Result<Step<T>> {
        block_on(self.step())
    }

    /// [`step_as`](Self::step_as) without async.
    pub fn step_as_blocking<A: Schema + DeserializeOwned>(&mut self) -> Result<Step<T, A>> {
        block_on(self.step_as())
    }

    fn run_turn_blocking<A>(
        &mut self,
        start: Turn,
        goal: Goal<A>,
        mut handler: impl BlockingHandler<T>,
    ) -> Result<A> {
        let async_handler = |call| ready(handler(call));
        let done = block_on(self.run_turn(start, goal, async_handler, None))?;
        Ok(done.value)
    }
}

impl Chat<()> {
    /// [`say`](Self::say) without async.
    pub fn say_blocking(&mut self, text: impl Into<Input>) -> Result<String> {
        block_on(self.say(text))
    }
}
