//! The queue through which running requests tell a stream what is happening.
//!
//! A stream polls the same future that serves a plain request. That future pushes [`Signal`]s here,
//! and `stream/` turns them into the caller's events. With a budget, a request pushes them from a
//! task of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use deepseek_typed_runtime::{excerpt, lock};

use crate::protocol::Delta;
use crate::session::KeptItems;

/// A tool's name comes with every piece of its arguments, so a huge one is cut to this.
const MAX_NAME_LENGTH: usize = 128;

pub(crate) enum Signal {
    /// A request is going out.
    Begin,
    /// More of the reasoning.
    Reasoning(String),
    /// More of the content.
    Text(String),
    /// More of the arguments of the reply's call at position `call`.
    Arguments { call: usize, name: String, text: String },
    /// The reply that was arriving is void, for this reason.
    Discarded(String),
    /// A chat has accepted a call.
    Call { id: String, name: String, arguments: String },
    /// A chat stops at this call, which waits for a person.
    NeedsApproval { id: String, name: String, arguments: String },
    /// A call has ended, with the text of its value or of its error.
    CallResult { id: String, result: Result<String, String> },
    /// The items of the list that was accepted.
    Items(KeptItems),
}

/// Clones share one queue.
#[derive(Clone, Default)]
pub(crate) struct EventQueue {
    state: Arc<Mutex<QueueState>>,
}

#[derive(Default)]
struct QueueState {
    signals: VecDeque<Signal>,
    /// The stream's reader, if it is waiting for a signal.
    reader: Option<Waker>,
    /// The text that the reader has had of the latest reply.
    delivered: String,
    /// How many of the first `signals` are of replies that `take_delivered_text` has closed.
    closed: usize,
}

impl QueueState {
    fn note_delivery(&mut self, signal: &Signal) {
        if self.closed > 0 {
            self.closed -= 1;
            return;
        }
        match signal {
            Signal::Text(piece) => self.delivered += piece,
            Signal::Begin | Signal::Discarded(_) => self.delivered.clear(),
            _ => {}
        }
    }
}

impl EventQueue {
    pub(crate) fn pop(&self) -> Option<Signal> {
        let mut state = lock(&self.state);
        state.reader = None;
        let signal = state.signals.pop_front()?;
        state.note_delivery(&signal);
        Some(signal)
    }

    /// The text that the reader has had of the latest reply. That closes the reply: what is still
    /// in the queue will not count as delivered.
    pub(crate) fn take_delivered_text(&self) -> String {
        let mut state = lock(&self.state);
        state.closed = state.signals.len();
        std::mem::take(&mut state.delivered)
    }

    /// Wakes `reader` as soon as there is a signal.
    pub(crate) fn wake_on_signal(&self, reader: &Waker) {
        let mut state = lock(&self.state);
        if state.signals.is_empty() {
            state.reader = Some(reader.clone());
        } else {
            drop(state);
            reader.wake_by_ref();
        }
    }

    pub(crate) fn push(&self, signal: Signal) {
        let mut state = lock(&self.state);
        state.signals.push_back(signal);
        let reader = state.reader.take();
        drop(state);
        if let Some(reader) = reader {
            reader.wake();
        }
    }

    /// Passes on a piece of a reply, unless it is empty.
    pub(super) fn push_delta(&self, delta: &Delta) {
        let signal = match *delta {
            Delta::Reasoning("") | Delta::Text("") | Delta::Arguments { text: "", .. } => return,
            Delta::Reasoning(text) => Signal::Reasoning(text.to_owned()),
            Delta::Text(text) => Signal::Text(text.to_owned()),
            Delta::Arguments { call, name, text } => {
                let name = excerpt(name, MAX_NAME_LENGTH);
                Signal::Arguments { call, name, text: text.to_owned() }
            }
        };
        self.push(signal);
    }
}
