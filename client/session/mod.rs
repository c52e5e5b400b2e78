//! Everything that is decided about asking a model, with no I/O and no clock.
//!
//! `AskLoop` is the one loop that asks, judges the reply and asks again. It works on a `Task`: an
//! extraction, which is defined here, or a step of a chat. The public [`Session`] lets a caller
//! drive that loop by hand, and `client/` drives it over HTTP.

mod ask_loop;
mod builder;
mod correction;
mod dialogue;
mod driven;
mod echo;
mod extracted;
mod extraction;
mod finish;
mod options;
mod patch_request;
mod payload;
mod prompt;
mod repetition;
mod revisions;
mod secrets;
mod stored;
mod table;
mod task;
mod tools;

pub use builder::SessionBuilder;
pub use driven::{Session, SessionRequest};
pub use extracted::Extracted;
#[cfg(feature = "documents")]
pub(crate) use extraction::ChunkPosition;
pub use prompt::Mode;
pub use tools::{
    Called, ExclusiveMethods, HasNoCauses, MethodOutput, Plain, PointsToError, RawCall, Returned,
    ReturnedFuture, ReturnedValue, Set, SharedMethods, ToolDefinition, ToolResult, Toolset,
    type_of, unreachable,
};
#[cfg(feature = "client")]
pub(crate) use {
    ask_loop::{AskLoop, Delivery, Next},
    correction::{Retry, correction, correction_messages},
    extraction::{Answer, ExtractionInput, KeptItems},
    options::{DEFAULT_MODEL, Options, option_setters},
    revisions::Rejection,
    secrets::Secrets,
    task::{Conversation, Limit, Task},
    tools::{KnownTool, MAX_TOOLS, decode_call, find_tool, result_text, unknown_tool},
};
