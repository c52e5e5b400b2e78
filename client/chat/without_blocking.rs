//! Stands in for the blocking methods of a chat while the feature `blocking` is off, so that the
//! error for a call names the feature.

use deepseek_typed_runtime::derived::BlockingFeature;

use super::call::Step;
use super::conversation::Chat;
use crate::outcome::Result;

#[doc(hidden)]
impl<T> Chat<T> {
    pub fn say_blocking(&mut self, text: impl BlockingFeature) -> Result<String> {
        text.unreachable()
    }

    pub fn send_blocking<H>(&mut self, text: impl BlockingFeature, _: H) -> Result<String> {
        text.unreachable()
    }

    pub fn ask_blocking<A>(&mut self, text: impl BlockingFeature, _: impl Sized) -> Result<A> {
        text.unreachable()
    }

    pub fn run_blocking(&mut self, handler: impl BlockingFeature) -> Result<String> {
        handler.unreachable()
    }

    pub fn run_as_blocking<A>(&mut self, handler: impl BlockingFeature) -> Result<A> {
        handler.unreachable()
    }

    pub fn step_blocking(&mut self) -> Result<Step<T>>
    where
        T: BlockingFeature,
    {
        unreachable!("no type has `BlockingFeature`")
    }

    pub fn step_as_blocking<A>(&mut self) -> Result<Step<T, A>>
    where
        T: BlockingFeature,
    {
        unreachable!("no type has `BlockingFeature`")
    }
}
