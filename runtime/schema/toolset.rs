//! A set of tools as one type.

use super::Tool;
use super::render::Out;
use super::shape::{each, hash};
use crate::tree::{Refusal, Subtree};

/// The tools of a chat: an enum with one variant for each, a lone
/// [`DeepSeekTool`](trait@crate::DeepSeekTool), or `()` for none.
///
/// Implement it with [the derive](macro@crate::Toolset).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    note = "derive `DeepSeekTool` on one tool, or `Toolset` on an enum of them; `()` has no tools"
)]
pub trait Toolset: Sized {
    #[doc(hidden)]
    const __TOOLS: &'static [Tool];

    /// Builds the call of the tool at `index` in `TOOLS`.
    #[doc(hidden)]
    fn __call(index: usize, arguments: Subtree<'_>) -> Result<Self, Refusal>;
}

impl Toolset for () {
    const __TOOLS: &'static [Tool] = &[];

    fn __call(_: usize, _: Subtree<'_>) -> Result<Self, Refusal> {
        no_such_tool()
    }
}

/// The answer to an index that is not in `TOOLS`.
pub fn no_such_tool<T>() -> Result<T, Refusal> {
    Err(serde::de::Error::custom("there is no such tool"))
}

/// The name of a tool and its hash, which const code compares in one step.
pub const fn tool_name(name: &'static str) -> (&'static str, u64) {
    (name, hash(name, 1))
}

/// Checks that the tool at `index` is the first of its name.
#[track_caller]
pub const fn check_tool_name(names: &[(&str, u64)], index: usize) {
    let (name, hash) = names[index];
    each!(earlier in names.split_at(index).0 => if earlier.1 == hash {
        Out::fail(&["two tools are named `", name, "`; rename one with `#[deepseek(name = \"..\")]`"]);
    });
}
