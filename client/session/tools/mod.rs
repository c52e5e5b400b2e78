//! Sets of tools: what they offer, and how a call becomes a value. Chats are built on this, and so
//! are programs that serve the tools through another framework.

mod call;
mod causes;
mod definition;
mod methods;
mod result;
mod set;
mod toolset;

pub use call::{Called, RawCall};
pub use causes::{HasNoCauses, MethodOutput, PointsToError};
pub use definition::ToolDefinition;
pub use methods::{
    ExclusiveMethods, ReturnedFuture, ReturnedValue, SharedMethods, ToolResult, type_of,
    unreachable,
};
pub use result::{Plain, Returned};
pub use set::Set;
pub use toolset::Toolset;
#[cfg(feature = "client")]
pub(crate) use {
    call::{KnownTool, decode_call, find_tool, unknown_tool},
    result::result_text,
    set::MAX_TOOLS,
};
