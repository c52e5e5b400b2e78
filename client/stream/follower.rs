//! Follows the wanted value through one reply.
//!
//! Pieces of the reply's text and of its tool calls go in. Those that belong to the value are
//! collected and shown to a cursor, and a snapshot and the JSON of finished items come out.

use std::sync::{Arc, Mutex};

use deepseek_typed_runtime::lock;

use super::cursor::Cursor;
use super::snapshot::Snapshot;
use super::target::SnapshotTarget;

/// What one piece of a reply has added to the value.
#[derive(Default)]
pub(super) struct Update {
    /// The JSON of each item of the root's list that ended in the piece.
    pub items: Vec<String>,
    /// The value so far, if it has changed.
    pub snapshot: Option<Snapshot>,
}

pub(super) struct Follower {
    target: Arc<SnapshotTarget>,
    /// The text that holds the value. Snapshots share it, so it is only ever appended to.
    text: Arc<Mutex<String>>,
    cursor: Cursor,
    /// The position in the reply of the first call of the target's tool, once there is one.
    followed_call: Option<usize>,
}

impl Follower {
    pub(super) fn new(target: Arc<SnapshotTarget>) -> Self {
        let cursor = Cursor::new(target.root);
        Self { target, text: Arc::default(), cursor, followed_call: None }
    }

    /// Starts on a new reply. Snapshots of the old one keep its text.
    pub(super) fn restart(&mut self) {
        *self = Self::new(Arc::clone(&self.target));
    }

    /// Takes more of the reply's text.
    pub(super) fn push_text(&mut self, piece: &str) -> Update {
        if !self.target.location.includes_content() {
            return Update::default();
        }
        self.push(piece)
    }

    /// Takes more of the arguments of the call at `position`, which is a call of `tool`.
    pub(super) fn push_arguments(&mut self, position: usize, tool: &str, piece: &str) -> Update {
        if !self.target.location.includes_call_of(tool) {
            return Update::default();
        }

        let followed_call = *self.followed_call.get_or_insert(position);
        if position != followed_call {
            return Update::default();
        }
        self.push(piece)
    }

    fn push(&mut self, piece: &str) -> Update {
        let mut text = lock(&self.text);
        text.push_str(piece);
        let progress = self.cursor.advance(&text);

        let items = progress.items.into_iter().map(|item| text[item].to_owned()).collect();
        let snapshot = progress
            .value
            .map(|value| Snapshot::new(Arc::clone(&self.target), Arc::clone(&self.text), value));
        Update { items, snapshot }
    }
}
