//! Matches the name of the tool that a reply calls against the type that was asked for.

use crate::outcome::excerpt;
use crate::schema::Root;
use crate::schema::names::alike;

/// The longest tool name that the APIs allow, and so the most that a message shows.
const MAX_NAME_LEN: usize = 64;

/// Whether `written` names `tool`, in any letter case. Models that learned OpenAI's format put
/// `functions.` before the name.
pub(super) fn names_tool(written: &str, tool: &str) -> bool {
    alike(tool, written.trim_start_matches("functions."))
}

impl Root {
    /// Whether `name` is the name of this type, or of its tool.
    pub fn is_named(&self, name: &str) -> bool {
        names_tool(name, self.tool) || names_tool(name, self.name)
    }

    /// The message for a reply that calls `name` in place of this type's tool.
    pub fn wrong_tool(&self, name: &str) -> String {
        format!("`{}` is not the tool to call; call `{}`", excerpt(name, MAX_NAME_LEN), self.tool)
    }
}
