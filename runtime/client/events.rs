//! What a turn tells the stream that it runs in.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::decode::Decoded;
use crate::lock::lock;
use crate::outcome::excerpt;
use crate::protocol::Delta;

pub(crate) enum Signal {
    /// A request is going out.
    Begin,
    Reasoning(String),
    Text(String),
    /// The position of a call, its tool, and more of its arguments.
    Arguments {
        call: usize,
        name: String,
        text: String,
    },
    Discarded(String),
    /// The id, the tool and the arguments.
    Call {
        id: String,
        name: String,
        arguments: String,
    },
    /// The id, and the text that the model gets.
    CallResult {
        id: String,
        result: Result<String, String>,
    },
    /// The JSON of each item of the list that was accepted.
    Items(Vec<String>),
}

#[derive(Clone)]
pub(crate) struct EventQueue {
    signals: Arc<Mutex<VecDeque<Signal>>>,
    wants_items: bool,
}

impl EventQueue {
    pub(crate) fn new(wants_items: bool) -> Self {
        Self { signals: Arc::default(), wants_items }
    }

    pub(crate) fn pop(&self) -> Option<Signal> {
        lock(&self.signals).pop_front()
    }

    pub(crate) fn push(&self, signal: Signal) {
        lock(&self.signals).push_back(signal);
    }

    pub(crate) fn accept_items(&self, Decoded { tree, verdict, .. }: &Decoded) {
        if let Some(list) = verdict.value.filter(|_| self.wants_items) {
            self.push(Signal::Items(tree.children(list).map(|item| tree.json(item)).collect()));
        }
    }

    pub(crate) fn delta(&self, delta: &Delta) {
        self.push(match *delta {
            Delta::Reasoning("") | Delta::Text("") | Delta::Arguments { text: "", .. } => return,
            Delta::Reasoning(text) => Signal::Reasoning(text.to_owned()),
            Delta::Text(text) => Signal::Text(text.to_owned()),
            Delta::Arguments { call, name, text } => {
                Signal::Arguments { call, name: excerpt(name, 128), text: text.into() }
            }
        });
    }
}
