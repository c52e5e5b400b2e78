//! What a cursor reports: places in the reply's text, which it never copies.

use std::ops::Range;
use std::sync::Arc;

/// What the text that is new since the last call has added.
#[derive(Default)]
pub(in crate::stream) struct Progress {
    /// Where each item of the root's list is, for those that ended in the new text.
    pub items: Vec<Range<usize>>,
    /// The value so far, unless it would decode to the same as the last one.
    pub value: Option<ValueSoFar>,
}

/// The part of a reply that can be shown as a value.
#[derive(Clone)]
pub(in crate::stream) struct ValueSoFar {
    pub(super) all: Prefix,
    /// What there was before the outermost enum with data that is still open, if one is.
    pub(super) before_open_variant: Option<Arc<Prefix>>,
}

impl ValueSoFar {
    /// Everything that can be shown.
    pub(in crate::stream) fn all(&self) -> &Prefix {
        &self.all
    }

    /// The same, but without an enum whose data is still arriving. Until the end of such a value,
    /// it may look like another variant than it is.
    pub(in crate::stream) fn without_open_variant(&self) -> &Prefix {
        self.before_open_variant.as_deref().unwrap_or(&self.all)
    }
}

/// The start of a JSON value, and what it takes to close it.
#[derive(Clone)]
pub(in crate::stream) struct Prefix {
    /// Where it is in the reply, such as the place of `{"tags": ["re`.
    pub(super) range: Range<usize>,
    /// What closes its open string and containers, such as `"]}`.
    pub(super) closers: String,
}

impl Prefix {
    /// The prefix as whole JSON. `text` is the text that the cursor read, or a longer one.
    pub(in crate::stream) fn to_json(&self, text: &str) -> String {
        [&text[self.range.clone()], &self.closers].concat()
    }
}
