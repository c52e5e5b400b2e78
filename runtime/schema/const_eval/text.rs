//! Strings from the user's source code, such as keys and doc comments.

use super::loops::count;

/// A string that knows whether it needs escapes in JSON.
///
/// Const code pays for each byte that it looks at, so the derive looks and records the answer.
#[derive(Clone, Copy)]
pub struct Text {
    /// The string, without any escapes.
    pub raw: &'static str,
    /// Whether `raw` can go between JSON quotes as it is.
    pub plain: bool,
}

impl Text {
    /// The empty text.
    pub const NONE: Self = Self::plain("");

    /// A text that is known to need no escapes.
    pub(crate) const fn plain(raw: &'static str) -> Self {
        Self { raw, plain: true }
    }

    pub(crate) const fn is_empty(self) -> bool {
        matches!(self.raw.as_bytes(), [])
    }
}

/// `first == second`, which const code cannot write.
pub(crate) const fn same_text(first: &str, second: &str) -> bool {
    let first = first.as_bytes();
    let second = second.as_bytes();
    if first.len() != second.len() {
        return false;
    }

    count!(index in 0, first.len() => {
        if first[index] != second[index] {
            return false;
        }
    });
    true
}
