//! Turns a running request into a stream of [`Event`]s.
//!
//! A streamed request runs the same future as a plain one, so it is validated and retried in the
//! same way. That future reports what happens by pushing signals onto a queue, and this folder
//! makes events of them. Nothing here decides the final value.
//!
//! - `events` is the `Stream`. It polls the future and empties the queue.
//! - `watch` makes the events for each signal.
//! - `follower` picks out the text that holds the value, and `cursor` tracks the JSON in that text.
//! - `items` gives out the items of a list early, and corrects them if the final list differs.
//! - `snapshot` decodes the value so far, when the user asks for it.

mod cursor;
mod event;
mod events;
mod follower;
mod items;
mod snapshot;
mod target;
mod watch;

pub use event::Event;
pub use events::Events;
pub(crate) use items::{DecodedItem, Fingerprint, ItemReader};
pub use snapshot::Snapshot;
pub(crate) use target::{SnapshotTarget, ValueLocation};
pub(crate) use watch::Watch;
