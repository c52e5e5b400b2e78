//! The chat's methods for a program without async.

use std::fmt::Display;
use std::future::{Ready, ready};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::judge::Goal;
use super::{Chat, Step};
use crate::client::blocking::block_on;
use crate::schema::Schema;
use crate::{Input, Result, Toolset};

/// A [`Handler`](crate::Handler) without async: any function or closure from `T` to a `Result`.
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

fn at_once<T, R>(mut handler: impl FnMut(T) -> R) -> impl FnMut(T) -> Ready<R> {
    move |call| ready(handler(call))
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
        Ok(block_on(self.drive(Some(text.into()), Goal::TEXT, at_once(handler), None))?.value)
    }

    /// [`ask`](Self::ask) without async.
    pub fn ask_blocking<A: Schema + DeserializeOwned>(
        &mut self,
        text: impl Into<Input>,
        handler: impl BlockingHandler<T>,
    ) -> Result<A> {
        Ok(block_on(self.drive(Some(text.into()), self.goal(), at_once(handler), None))?.value)
    }

    /// [`run`](Self::run) without async.
    pub fn run_blocking(&mut self, handler: impl BlockingHandler<T>) -> Result<String> {
        Ok(block_on(self.drive(None, Goal::TEXT, at_once(handler), None))?.value)
    }

    /// [`run_as`](Self::run_as) without async.
    pub fn run_as_blocking<A: Schema + DeserializeOwned>(
        &mut self,
        handler: impl BlockingHandler<T>,
    ) -> Result<A> {
        Ok(block_on(self.drive(None, self.goal(), at_once(handler), None))?.value)
    }

    /// [`step`](Self::step) without async.
    pub fn step_blocking(&mut self) -> Result<Step<T>> {
        block_on(self.step())
    }

    /// [`step_as`](Self::step_as) without async.
    pub fn step_as_blocking<A: Schema + DeserializeOwned>(&mut self) -> Result<Step<T, A>> {
        block_on(self.step_as())
    }
}

impl Chat<()> {
    /// [`say`](Self::say) without async.
    pub fn say_blocking(&mut self, text: impl Into<Input>) -> Result<String> {
        block_on(self.say(text))
    }
}
