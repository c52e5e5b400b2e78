//! Finds the JSON values in the text of a reply.
//!
//! Every byte must be accounted for as one of these:
//!
//! - reasoning, such as `<think>..</think>`;
//! - a frame, such as a code fence or the markup of a tool call;
//! - a value;
//! - an echo of the request's response format;
//! - prose that could be neither another answer nor a part of one.
//!
//! Anything else fails the whole text. The scan ends at the first such place and does not try other
//! readings, which keeps it linear.

mod brackets;
pub(crate) mod chat;
mod dsml;
mod frames;
pub(super) mod json_call;
mod prose;
mod reasoning;
mod reply_shape;
mod scan;
mod scanner;
mod tags;

pub(super) use scan::{Candidate, ScanError};
pub(super) use scanner::{LocateError, locate, locate_with_echo};
pub(super) use tags::holds_special_token;
