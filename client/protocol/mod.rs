//! Requests and replies as bytes, and all that differs between hosts and APIs. There is no I/O here.
//!
//! A [`Request`] goes in, and the encoder of its API (`chat` or `responses`) writes its body. The
//! bytes of the response go into a [`ResponseReader`], and a [`Reply`] or a [`RequestFailure`] comes
//! out. Those types belong to neither API, so the layers above need not know which one is in use.

mod body;
mod chat;
mod codec;
mod content;
mod dialect;
mod event_stream;
mod failure;
mod function;
mod head;
pub(crate) mod hosts;
mod input;
mod json_writer;
mod message;
#[cfg(feature = "documents")]
pub(crate) mod ocr;
mod optional_field;
mod options;
mod raw_value;
mod reader;
mod reply;
mod request;
mod responses;
mod server;
mod server_error;
mod sse;
mod surrogates;
mod text_size;
mod usage;

pub(crate) use codec::Codec;
#[cfg(feature = "client")]
pub(crate) use content::Part;
pub(crate) use dialect::{Dialect, EncodedRequest, Route};
pub(crate) use failure::RequestFailure;
pub(crate) use function::Function;
pub(crate) use head::ResponseHead;
pub(crate) use input::blank_input;
#[cfg(feature = "documents")]
pub(crate) use input::is_blank;
pub use input::{Image, Input};
pub(crate) use message::{Assistant, MAX_CALLS, Message, ToolCall};
pub(crate) use optional_field::OptionalField;
pub use options::Thinking;
pub(crate) use options::{MAX_OUTPUT, RequestOptions};
pub(crate) use reader::ResponseReader;
pub(crate) use reply::{BodyNeeded, Delta, Emit, Reply};
pub(crate) use request::{Purpose, Request, RetryOverrides};
pub use server::{Api, Host};
#[cfg(feature = "client")]
pub(crate) use text_size::TextSize;
