//! Turns the pieces of a reply into events: snapshots, and the items of a list.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;

use super::{Event, Signal};
use crate::decode::partial::{self, Cursor};
use crate::decode::{Decoder, Source, names};
use crate::schema::Root;
use crate::tree::{self, Refusal, Subtree};
use crate::{Error, ErrorKind, Problem};

/// The JSON of one reply, which only ever grows.
#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<String>>);

impl Buffer {
    fn text(&self) -> MutexGuard<'_, String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A value as far as it had arrived. It costs nothing until it is read, and reading is linear.
///
/// Free text may be unfinished. A key, a number, an escape, a date or an enum's name appears only
/// once it is whole. Nothing is validated yet, and the root's wrapper is left out.
#[derive(Clone)]
pub struct Snapshot {
    buffer: Buffer,
    len: usize,
    root: &'static Root,
}

impl Snapshot {
    /// The value so far.
    #[must_use]
    pub fn json(&self) -> serde_json::Value {
        self.parse().unwrap_or_default()
    }

    /// The value so far, as a type whose fields are all `Option`s or have defaults.
    ///
    /// # Errors
    ///
    /// [`Invalid`](ErrorKind::Invalid) if what has arrived does not deserialize as `P`.
    pub fn parse<P: DeserializeOwned>(&self) -> Result<P, Error> {
        let (tree, node) = partial::snapshot(&self.buffer.text()[..self.len], self.root);
        P::deserialize(tree.at(node)).map_err(|refusal| {
            let problem = Problem::new(&tree::path(refusal.segments()), &refusal.to_string());
            Error::rejected(ErrorKind::Invalid, "the snapshot does not fit", vec![problem])
        })
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.json())
    }
}

/// The part of a reply that holds the value.
pub(crate) enum Channel {
    Content,
    /// The first call of the tool with this name.
    Call(String),
}

struct Items<I> {
    source: Source<'static>,
    mending: bool,
    deserialize: fn(Subtree) -> Result<I, Refusal>,
    /// The JSON of those given out.
    given: Vec<String>,
    /// Set by an invalid one, as the items after it would be out of place.
    stopped: bool,
}

pub(crate) struct Watch<I> {
    value: Option<(&'static Root, Channel)>,
    items: Option<Items<I>>,
    buffer: Buffer,
    cursor: Cursor,
    call: Option<usize>,
    /// Whether any of this reply has arrived.
    started: bool,
}

impl<I> Watch<I> {
    /// Passes text on, and makes snapshots if there is a `value` to look for.
    pub(crate) fn new(value: Option<(&'static Root, Channel)>) -> Self {
        Self {
            value,
            items: None,
            buffer: Buffer::default(),
            cursor: Cursor::default(),
            call: None,
            started: false,
        }
    }

    pub(crate) fn with_items(mut self, source: Source<'static>, mending: bool) -> Self
    where
        I: DeserializeOwned,
    {
        let deserialize = |item: Subtree| I::deserialize(item);
        self.items =
            Some(Items { source, mending, deserialize, given: Vec::new(), stopped: false });
        self
    }

    pub(super) fn wants_items(&self) -> bool {
        self.items.is_some()
    }

    pub(super) fn see<T>(&mut self, signal: Signal, events: &mut VecDeque<Event<T, I>>) {
        let started = std::mem::replace(&mut self.started, true);
        match signal {
            Signal::Begin => {
                (self.buffer, self.cursor, self.call, self.started) = Default::default();
                self.items
                    .iter_mut()
                    .for_each(|items| (items.given, items.stopped) = Default::default());
            }
            Signal::Discarded(why) => events.extend(started.then_some(Event::Discarded(why))),
            Signal::Reasoning(text) => events.push_back(Event::Reasoning(text)),
            Signal::Text(text) => {
                events.push_back(Event::Text(text.clone()));
                if let Some((root, Channel::Content)) = self.value {
                    self.follow(root, &text, events);
                }
            }
            Signal::Arguments { call, name, text } => {
                if let Some((root, Channel::Call(wanted))) = &self.value
                    && names::alike(&name, wanted)
                    && *self.call.get_or_insert(call) == call
                {
                    self.follow(root, &text, events);
                }
            }
            Signal::Items(accepted) => self.complete_items(&accepted, events),
        }
    }

    fn follow<T>(&mut self, root: &'static Root, more: &str, events: &mut VecDeque<Event<T, I>>) {
        let mut text = self.buffer.text();
        text.push_str(more);
        let moved = self.cursor.advance(&text, &mut |range| {
            let item = self
                .items
                .as_mut()
                .zip(text.get(range))
                .and_then(|(items, json)| items.read(root, json));
            events.extend(item.map(Event::Item));
        });
        if moved {
            events.push_back(Event::Snapshot(Snapshot {
                buffer: self.buffer.clone(),
                len: text.len(),
                root,
            }));
        }
    }

    /// Makes the items given out equal the list that was accepted, which after a repair they may not.
    fn complete_items<T>(&mut self, accepted: &[String], events: &mut VecDeque<Event<T, I>>) {
        let (Some(items), Some((root, _))) = (&mut self.items, &self.value) else { return };
        if !accepted.starts_with(&items.given) {
            events.push_back(Event::Discarded(
                "the items so far were not part of the answer".to_owned(),
            ));
            items.given.clear();
        }
        items.stopped = false;
        for json in &accepted[items.given.len()..] {
            events.extend(items.read(root, json).map(Event::Item));
        }
    }
}

impl<I> Items<I> {
    fn read(&mut self, root: &Root, json: &str) -> Option<I> {
        if std::mem::replace(&mut self.stopped, true) {
            return None;
        }
        let mut decoder = Decoder::new(root, &self.source, self.mending);
        let node = decoder.read_item(json)?;
        let item = decoder.build(node, self.deserialize)?;
        self.given.push(decoder.tree.json(node));
        self.stopped = false;
        Some(item)
    }
}
