#![cfg_attr(feature = "client", doc = include_str!("overview.md"))]
#![cfg_attr(
    not(feature = "client"),
    doc = "The derives, [`parse`] and [`Session`]. The feature `client` adds the rest."
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "client")]
mod chat;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "documents")]
pub mod documents;
#[cfg(feature = "eval")]
pub mod eval;
mod extract;
#[cfg(any(doc, doctest))]
pub mod guide;
mod outcome;
mod parse;
mod protocol;
mod revise;
mod session;
#[cfg(feature = "client")]
mod stream;

#[cfg(feature = "blocking")]
pub use chat::{BlockingHandler, run_on_blocking};
pub use deepseek_typed_macros::{DeepSeekTool, JsonOutput, Partial, Schema, Toolset, tools};
#[doc(inline)]
pub use deepseek_typed_quotes::{Cited, Quote};
#[doc(inline)]
pub use deepseek_typed_runtime::{Checked, Choice, InvalidPart, Partial, Problem, Repair, Schema};
pub use extract::{DeepSeekTool, JsonOutput};
pub use outcome::{Attempt, Error, ErrorKind, FinishReason, Prices, Usage};
pub use parse::{parse, parse_against, parse_exact};
pub use protocol::{Api, Host, Image, Input, Thinking};
/// The version that [`ClientBuilder::http_client`] takes.
#[cfg(feature = "client")]
#[doc(no_inline)]
pub use reqwest;
pub use session::{
    Extracted, Mode, RawCall, Session, SessionBuilder, SessionRequest, ToolDefinition, Toolset,
};
#[cfg(feature = "client")]
pub use {
    chat::{Call, Chat, Entry, Handler, History, Step, Turn, run_on},
    client::{Client, ClientBuilder},
    extract::{Extractor, Reject, Texts},
    stream::{Event, Events, Snapshot},
};

/// A scripted client, for testing your own code with no sockets and no waits.
#[cfg(feature = "testing")]
pub mod testing {
    pub use crate::client::Mock;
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

    pub use deepseek_typed_quotes::new_search;
    pub use deepseek_typed_runtime::derived::*;
    pub use deepseek_typed_runtime::{
        DeserializeError, Format, Partial, Schema, Subtree, Tool, so_far, whole,
    };
    pub use serde::{self, de::DeserializeOwned};

    pub use crate::extract::{
        DeepSeekTool, JsonOutput, KeepOneDerive_JsonOutputIncludesSchema_DeepSeekToolIncludesBoth,
        call_of,
    };
    pub use crate::session::{
        Called, ExclusiveMethods, HasNoCauses, MethodOutput, Plain, PointsToError, RawCall,
        Returned, ReturnedFuture, ReturnedValue, Set, SharedMethods, ToolResult, Toolset, type_of,
        unreachable,
    };
}

/// Runs the code in the README as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
