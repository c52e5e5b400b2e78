//! Turns the pieces of a reply into events: snapshots, and the items of a list.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::Event;
use super::cursor::Cursor;
use super::snapshot::Snapshot;
use crate::client::Signal;
use crate::lock::lock;
use crate::schema::Root;
use crate::schema::choices::Choices;
use crate::schema::names;

/// The value that a stream makes snapshots of.
#[derive(Clone)]
pub(crate) struct SnapshotTarget {
    pub root: &'static Root,
    /// It may be in the first call of the tool with this name.
    pub call: Option<String>,
    pub in_content: bool,
    pub choices: Arc<[Choices]>,
}

/// Decodes the JSON of the next item, or with `None` starts a new list. It gives the item, and its
/// JSON as the accepted list would have it.
pub(crate) type ItemReader<I> = Box<dyn FnMut(Option<&str>) -> Option<(I, String)> + Send>;

/// What has arrived of one reply.
#[derive(Default)]
struct Arrived {
    buffer: Arc<Mutex<String>>,
    cursor: Option<Cursor>,
    call: Option<usize>,
    anything: bool,
    /// The JSON of the items given out.
    given: Vec<String>,
    /// Set by an invalid item, as those after it would be out of place.
    stopped: bool,
}

pub(crate) struct Watch<I> {
    value: Option<SnapshotTarget>,
    items: Option<ItemReader<I>>,
    arrived: Arrived,
}

impl<I> Watch<I> {
    /// Passes text on, and makes snapshots if there is a `value` to look for.
    pub(crate) fn new(value: Option<SnapshotTarget>) -> Self {
        Self { value, items: None, arrived: Arrived::default() }
    }

    pub(crate) fn with_items(self, reader: ItemReader<I>) -> Self {
        Self { items: Some(reader), ..self }
    }

    pub(super) fn wants_items(&self) -> bool {
        self.items.is_some()
    }

    pub(super) fn see<T>(&mut self, signal: Signal) -> VecDeque<Event<T, I>> {
        let started = std::mem::replace(&mut self.arrived.anything, true);
        match (signal, &self.value) {
            (Signal::Begin, _) => self.restart(None),
            (Signal::Discarded(why), _) if started => [Event::Discarded(why)].into(),
            (Signal::Reasoning(text), _) => [Event::Reasoning(text)].into(),
            (Signal::Text(text), Some(wanted @ SnapshotTarget { in_content: true, .. })) => {
                let mut events = self.follow(wanted.clone(), &text);
                events.push_front(Event::Text(text));
                events
            }
            (Signal::Text(text), _) => [Event::Text(text)].into(),
            (Signal::Arguments { call, name, text }, Some(wanted))
                if wanted.call.as_ref().is_some_and(|tool| names::alike(&name, tool))
                    && *self.arrived.call.get_or_insert(call) == call =>
            {
                self.follow(wanted.clone(), &text)
            }
            (Signal::Call { id, name, arguments }, _) => {
                [Event::Call { id, name, arguments }].into()
            }
            (Signal::CallResult { id, result }, _) => [Event::CallResult { id, result }].into(),
            (Signal::Arguments { .. } | Signal::Discarded(_), _) => VecDeque::new(),
            (Signal::Items(accepted), _) => self.complete_items(&accepted),
        }
    }

    fn restart<T>(&mut self, why: Option<&str>) -> VecDeque<Event<T, I>> {
        self.arrived = Arrived::default();
        self.items.as_mut().map(|read| read(None));
        why.map(|why| Event::Discarded(why.to_owned())).into_iter().collect()
    }

    fn follow<T>(&mut self, wanted: SnapshotTarget, more: &str) -> VecDeque<Event<T, I>> {
        let buffer = self.arrived.buffer.clone();
        let mut text = lock(&buffer);
        text.push_str(more);
        let cursor = self.arrived.cursor.get_or_insert_with(|| Cursor::new(wanted.root));
        let (items, prefix) = cursor.advance(&text);
        let items = items.into_iter().filter_map(|range| self.item(text.get(range)?));
        let snapshot = prefix.map(|prefix| Snapshot { buffer: buffer.clone(), prefix, wanted });
        items.map(Event::Item).chain(snapshot.map(Event::Snapshot)).collect()
    }

    fn item(&mut self, json: &str) -> Option<I> {
        let read = self.items.as_mut().filter(|_| !self.arrived.stopped)?(Some(json));
        self.arrived.stopped = read.is_none();
        let (item, json) = read?;
        self.arrived.given.push(json);
        Some(item)
    }

    /// Makes the items given out equal the list that was accepted, which after a repair they may not.
    fn complete_items<T>(&mut self, accepted: &[String]) -> VecDeque<Event<T, I>> {
        let mut events = match accepted.starts_with(&self.arrived.given) {
            true => VecDeque::new(),
            false => self.restart(Some("the items so far were not part of the answer")),
        };
        self.arrived.stopped = false;
        let rest = &accepted[self.arrived.given.len()..];
        events.extend(rest.iter().filter_map(|json| self.item(json)).map(Event::Item));
        events
    }
}
