//! How an extraction or a chat tells its stream which value to make snapshots of.

use std::sync::Arc;

use deepseek_typed_runtime::{Choices, Root, names};

/// The value that a stream makes snapshots of.
pub(crate) struct SnapshotTarget {
    pub root: &'static Root,
    pub location: ValueLocation,
    /// The lists for fields with `#[deepseek(choices = "..")]`.
    pub choices: Arc<[Choices]>,
}

/// Which part of a reply holds the value.
pub(crate) enum ValueLocation {
    /// The reply's text.
    Content,
    /// The arguments of the first call of the tool with this name.
    Call(String),
    /// Either of those. A chat that asks for its answer as text also takes it as such a call.
    ContentOrCall(String),
}

impl ValueLocation {
    pub(super) fn includes_content(&self) -> bool {
        matches!(self, Self::Content | Self::ContentOrCall(_))
    }

    pub(super) fn includes_call_of(&self, tool: &str) -> bool {
        match self {
            Self::Content => false,
            Self::Call(wanted) | Self::ContentOrCall(wanted) => names::alike(tool, wanted),
        }
    }
}
