//! The Chat Completions API, `/chat/completions`.
//!
//! `request` writes a request's body, and `reply` reads the response. A stream delivers a message
//! in pieces: `calls` and `arguments` join those of tool calls, and `unknown_fields` the others.

mod arguments;
mod calls;
mod reply;
mod request;
mod unknown_fields;

pub(super) use reply::{new_collector, read_whole};
pub(super) use request::encode;
