#![cfg_attr(feature = "client", doc = include_str!("overview.md"))]
#![cfg_attr(not(feature = "client"), doc = "The derives and [`parse`]; `client` adds the rest.")]
#![cfg_attr(not(feature = "client"), allow(dead_code, reason = "only the client calls it"))]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod attempt;
#[cfg(feature = "client")]
mod chat;
#[cfg(feature = "client")]
mod client;
mod decode;
#[cfg(feature = "documents")]
pub mod documents;
mod error;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "client")]
mod extract;
mod output;
mod parse;
mod partial;
mod quote;
mod schema;
#[cfg(feature = "client")]
mod stream;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(feature = "client")]
mod trace;
mod tree;
#[cfg(feature = "client")]
mod turn;
mod usage;
mod verdict;
#[cfg(feature = "client")]
mod wire;

pub use attempt::{Attempt, FinishReason, Problem, Repair};
#[cfg(feature = "blocking")]
pub use chat::BlockingHandler;
pub use deepseek_typed_macros::{DeepSeekTool, JsonOutput, Partial, Schema, Toolset, tools};
#[cfg(feature = "client")]
use error::Result;
pub use error::{Error, ErrorKind};
pub use output::{DeepSeekTool, JsonOutput};
pub use parse::{parse, parse_against, parse_exact};
pub use partial::Partial;
pub use quote::{Cited, Quote};
/// The version that [`ClientBuilder::http_client`] takes.
#[cfg(feature = "client")]
#[doc(no_inline)]
pub use reqwest;
pub use schema::Schema;
pub use schema::choices::Choice;
pub use schema::toolset::{RawCall, Toolset};
pub use usage::{Prices, Usage};
#[cfg(feature = "client")]
pub use {
    chat::{Call, Chat, Entry, Handler, History, Step},
    client::{Client, ClientBuilder},
    extract::{Extractor, Mode, Reject, Texts},
    stream::{Event, Events, Snapshot},
    turn::Extracted,
    wire::{Api, Host, Image, Input, Thinking},
};

/// No lock here guards anything that a panic could leave half done.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The client, and the derives with their traits.
pub mod prelude {
    #[cfg(feature = "client")]
    pub use crate::Client;
    pub use crate::{DeepSeekTool, JsonOutput, Schema, Toolset};
}

/// What derived code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use std::option::Option::{None, Some};

    pub use serde::{self, de::DeserializeOwned};

    pub use crate::output::*;
    pub use crate::partial::*;
    pub use crate::schema::check::*;
    pub use crate::schema::format::Format;
    pub use crate::schema::rules::*;
    pub use crate::schema::shape::*;
    pub use crate::schema::standard::{Entries, Map, Recur};
    pub use crate::schema::toolset::*;
    pub use crate::schema::{Schema, Tool};
    pub use crate::tree::{Refusal, Subtree};
}

/// Runs the code in the manual as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/chats.md")]
#[doc = include_str!("../docs/designing-types.md")]
#[doc = include_str!("../docs/hosts.md")]
#[doc = include_str!("../docs/measuring.md")]
#[doc = include_str!("../docs/modes.md")]
#[doc = include_str!("../docs/quotes.md")]
#[doc = include_str!("../docs/streams-and-batches.md")]
#[doc = include_str!("../docs/types.md")]
mod manual {}
