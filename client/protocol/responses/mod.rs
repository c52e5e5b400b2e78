//! The Responses API, `/responses`.
//!
//! `request` writes a request's body, `reply` reads a whole response, and `stream` follows the
//! events that lead up to one.
//!
//! The functions that call serde are `#[inline]`, so only a program that chooses an API compiles them.

mod reply;
mod request;
mod stream;

pub(super) use reply::read_whole;
pub(super) use request::encode;
pub(super) use stream::new_collector;
