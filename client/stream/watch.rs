//! Decides which events the user gets for each signal of a request. It does no I/O.
//!
//! Most signals become one event of the same name. Text or arguments that belong to the value being
//! extracted can also make items, and a snapshot: the value as far as it has arrived.
//!
//! Each request starts with `Signal::Begin`, which forgets the reply before it. A reply is
//! discarded at most once, and the next `Begin` follows.

use std::sync::Arc;

use super::event::Event;
use super::follower::{Follower, Update};
use super::items::{ItemReader, ItemTracker};
use super::target::SnapshotTarget;
use crate::client::Signal;
use crate::session::KeptItems;

/// The reason in the `Discarded` event that takes back early items of a reply that was accepted.
const ITEMS_WERE_WRONG: &str = "the items so far were not part of the answer";

/// Turns the signals of one stream into its events. `I` is the type of an item.
pub(crate) struct Watch<I> {
    /// Parses the value as it arrives, for snapshots and items. A chat of plain text has none.
    follower: Option<Follower>,
    /// Makes items. Only `stream_items` has one.
    items: Option<ItemTracker<I>>,
    reply: ReplyState,
}

enum ReplyState {
    /// Nothing has arrived since the request went out. If the request fails now, as with a 503,
    /// the user has nothing to take back and is not told.
    Awaited,
    Arriving,
}

impl<I> Watch<I> {
    /// Passes text and calls on, and makes snapshots if there is a `target` to look for.
    pub(crate) fn new(target: Option<SnapshotTarget>) -> Self {
        let follower = target.map(|target| Follower::new(Arc::new(target)));
        Self { follower, items: None, reply: ReplyState::Awaited }
    }

    /// Also gives out each item of the target, which must be a list. The request must then
    /// report the list that it accepts, with [`Signal::Items`]. Without a target, all items come
    /// at that point.
    pub(crate) fn with_items(self, reader: impl ItemReader<I> + 'static) -> Self {
        Self { items: Some(ItemTracker::new(Box::new(reader))), ..self }
    }

    /// The events that `signal` makes, in order. `T` is the type of the stream's result, which only
    /// `Event::Done` holds. That event is made elsewhere.
    pub(super) fn events_for<T>(&mut self, signal: Signal) -> Vec<Event<T, I>> {
        if !matches!(signal, Signal::Begin | Signal::Discarded(_)) {
            self.reply = ReplyState::Arriving;
        }

        match signal {
            Signal::Begin => {
                self.begin_reply();
                Vec::new()
            }
            Signal::Reasoning(piece) => vec![Event::Reasoning(piece)],
            Signal::Text(piece) => self.on_text(piece),
            Signal::Arguments { call: position, name: tool, text: piece } => {
                self.on_arguments(position, &tool, &piece)
            }
            Signal::Call { id, name, arguments } => vec![Event::Call { id, name, arguments }],
            Signal::NeedsApproval { id, name, arguments } => {
                vec![Event::NeedsApproval { id, name, arguments }]
            }
            Signal::CallResult { id, result } => vec![Event::CallResult { id, result }],
            Signal::Items(accepted) => self.on_accepted_list(&accepted),
            Signal::Discarded(reason) => match self.reply {
                ReplyState::Awaited => Vec::new(),
                ReplyState::Arriving => vec![Event::Discarded(reason)],
            },
        }
    }

    fn begin_reply(&mut self) {
        self.reply = ReplyState::Awaited;
        if let Some(follower) = &mut self.follower {
            follower.restart();
        }
        if let Some(items) = &mut self.items {
            items.restart();
        }
    }

    fn on_text<T>(&mut self, piece: String) -> Vec<Event<T, I>> {
        let Some(follower) = &mut self.follower else {
            return vec![Event::Text(piece)];
        };
        let update = follower.push_text(&piece);

        let mut events = vec![Event::Text(piece)];
        events.extend(self.on_update(update));
        events
    }

    fn on_arguments<T>(&mut self, position: usize, tool: &str, piece: &str) -> Vec<Event<T, I>> {
        let Some(follower) = &mut self.follower else {
            return Vec::new();
        };
        let update = follower.push_arguments(position, tool, piece);
        self.on_update(update)
    }

    fn on_update<T>(&mut self, update: Update) -> Vec<Event<T, I>> {
        let mut events = Vec::new();
        if let Some(items) = &mut self.items {
            events.extend(items.read(&update.items).into_iter().map(Event::Item));
        }
        if let Some(snapshot) = update.snapshot {
            events.push(Event::Snapshot(snapshot));
        }
        events
    }

    /// Makes the items given out equal to the accepted list.
    ///
    /// If the decoder had to repair the reply, the early items may be too few, or may have come
    /// from other JSON in it. Wrong ones are taken back with `Discarded`, and the right ones follow.
    fn on_accepted_list<T>(&mut self, accepted: &KeptItems) -> Vec<Event<T, I>> {
        let Some(items) = &mut self.items else {
            return Vec::new();
        };

        let mut events = Vec::new();
        if !items.agrees_with(accepted) {
            items.restart();
            events.push(Event::Discarded(ITEMS_WERE_WRONG.to_owned()));
        }
        events.extend(items.read_rest(accepted).into_iter().map(Event::Item));
        events
    }
}

#[cfg(test)]
mod tests;
