//! How an extraction or a chat tells its stream which value to make snapshots of.

use std::sync::Arc;

use crate::schema::Root;
use crate::schema::choices::Choices;

/// The value that a stream makes snapshots of.
pub(crate) struct SnapshotTarget {
    pub root: &'static Root,
    /// The value may be in the first call of the tool with this name.
    pub call: Option<String>,
    /// Whether the value may be in the reply's text.
    pub in_content: bool,
    /// The lists for fields with `#[deepseek(choices = "..")]`.
    pub choices: Arc<[Choices]>,
}
