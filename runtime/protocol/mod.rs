//! Requests and replies as bytes, and all that differs between hosts and APIs. No I/O.

mod body;
mod chat;
mod endpoint;
mod failure;
pub(crate) mod hosts;
mod input;
mod message;
mod receive;
mod request;
mod responses;
mod sse;
mod usage;

pub use endpoint::{Api, Host};
pub(crate) use endpoint::{Endpoint, Outgoing};
pub(crate) use failure::RequestFailure;
pub use input::{Image, Input};
pub(crate) use message::{Assistant, MAX_CALLS, Message, Reply, ToolCall};
pub(crate) use receive::{BodyNeeded, Delta, Emit, ResponseHead, ResponseReader};
pub use request::Thinking;
pub(crate) use request::{Function, MAX_OUTPUT, Options, Purpose, Request, RetryOverrides};
