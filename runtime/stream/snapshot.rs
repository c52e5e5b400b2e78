//! A value as far as it has arrived.

use std::fmt;
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;

use super::SnapshotTarget;
use super::cursor::Prefix;
use crate::decode::partial::so_far;
use crate::decode::{DecodeOptions, Decoded, decode};
use crate::lock::lock;
use crate::quote::Source;
use crate::{Error, Partial};

/// A value as far as it had arrived. It costs nothing until it is read, and reading is linear.
///
/// Free text may be unfinished. A key, a number, an escape, a date or an enum's name appears only
/// once it is whole. Values are coerced as the final one is, but nothing is validated yet, and the
/// root's wrapper is left out.
#[derive(Clone)]
pub struct Snapshot {
    /// The JSON of the reply, which only ever grows.
    pub(super) buffer: Arc<Mutex<String>>,
    pub(super) prefix: Prefix,
    pub(super) wanted: SnapshotTarget,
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
    /// [`Invalid`](crate::ErrorKind::Invalid) if what has arrived does not deserialize as `P`.
    pub fn parse<P: DeserializeOwned>(&self) -> Result<P, Error> {
        self.read(&self.prefix, |decoded| decoded.build(|value| P::deserialize(value)))
            .into_result("the snapshot does not fit")
    }

    /// The value so far, in the form that [`Partial`](macro@crate::Partial) derives for `T`. What has not
    /// arrived or does not fit is `None` or empty.
    #[must_use]
    pub fn partial<T: Partial>(&self) -> T::SoFar {
        let read = |read: Decoded| so_far::<T>(read.verdict.value.map(|node| read.tree.at(node)));
        self.read(self.prefix.before_variant.as_deref().unwrap_or(&self.prefix), read)
    }

    fn read<V>(&self, prefix: &Prefix, take: impl FnOnce(Decoded) -> V) -> V {
        let (Prefix { range, closers, .. }, SnapshotTarget { root, choices, .. }) =
            (prefix, &self.wanted);
        let json = [lock(&self.buffer).get(range.clone()).unwrap_or_default(), closers].concat();
        let source = Source::default();
        let context = DecodeOptions {
            kind: crate::decode::TextKind::Unfinished,
            choices,
            ..DecodeOptions::new(&source)
        };
        take(decode(root, &[&json], &context))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.json())
    }
}
