//! The calls that a person has approved, and that have not started yet.
//!
//! An approval lets one call start once. So it is no part of the history, where every resume of the
//! same record would find it again, and the clones of a chat share it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Default)]
pub(super) struct Approvals {
    /// For the id of each approved call, whether its approval is still unused.
    unused: HashMap<String, Arc<AtomicBool>>,
}

impl Approvals {
    pub(super) fn grant(&mut self, id: &str) {
        if !self.has(id) {
            self.unused.insert(id.to_owned(), Arc::new(AtomicBool::new(true)));
        }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.unused.get(id).is_some_and(|unused| unused.load(Ordering::Relaxed))
    }

    /// Uses up the approval of the call `id`, and says whether there was one.
    pub(super) fn take(&self, id: &str) -> bool {
        self.unused.get(id).is_some_and(|unused| unused.swap(false, Ordering::Relaxed))
    }

    /// Forgets all approvals. Call it when the open calls change, since a new one may have an old id.
    pub(super) fn clear(&mut self) {
        self.unused.clear();
    }
}

/// Says that the call `id` of `tool` waits, and gives both ways to decide.
pub(super) fn waiting_message(id: &str, tool: &str) -> String {
    format!(
        "the call `{id}` of `{tool}` waits for approval; refuse it with `answer`, or `approve` it \
         and go on with the turn"
    )
}
