//! A value as far as it has arrived.
//!
//! A long reply makes thousands of snapshots, and most are never read. So a snapshot holds only a
//! place in the reply's text, which all of them share, and is decoded when the user asks.

use std::fmt;
use std::sync::{Arc, Mutex};

use deepseek_typed_runtime::{
    DecodeOptions, Decoded, Partial, Source, TextKind, decode, lock, so_far,
};
use serde::de::DeserializeOwned;

use super::cursor::{Prefix, ValueSoFar};
use super::target::SnapshotTarget;
use crate::outcome::{Error, into_value};

/// A streamed value as far as it had arrived, for showing it while the model writes.
///
/// Free text may be unfinished. A key, a number, an escape, a date or an enum's name appears only
/// once it is whole. Values are coerced as the final one is, but nothing is validated yet. The
/// wrapper of a root that is no struct, such as `{"items": ..}`, is left out.
///
/// A snapshot costs nothing until it is read. Each read decodes all that had arrived, so read one
/// for each frame that you draw, not each one that arrives. Needs the `client` feature.
///
/// ```
/// use deepseek_typed::{Event, Partial, Schema, testing::Mock};
/// use serde::Deserialize;
///
/// #[derive(Deserialize, Schema, Partial)]
/// struct Trip {
///     city: String,
///     nights: u8,
/// }
///
/// #[derive(Deserialize)]
/// struct Heading {
///     city: Option<String>,
/// }
///
/// # #[tokio::main] async fn main() {
/// // This reply stops in the middle of a number.
/// let client = Mock::new().reply(r#"{"city": "Oslo", "nights": 1"#).client();
/// let mut events = client.extractor::<Trip>().stream("Twelve nights in Oslo.");
/// let so_far = loop {
///     if let Event::Snapshot(so_far) = events.recv().await.unwrap().unwrap() {
///         break so_far;
///     }
/// };
///
/// assert_eq!(so_far.json(), serde_json::json!({"city": "Oslo"}));
/// assert_eq!(so_far.partial::<Trip>().nights, None);
/// assert_eq!(so_far.parse::<Heading>().unwrap().city.as_deref(), Some("Oslo"));
/// # }
/// ```
#[derive(Clone)]
pub struct Snapshot {
    target: Arc<SnapshotTarget>,
    /// The text of the reply. It may have grown since, but what `value` points to never changes.
    text: Arc<Mutex<String>>,
    value: ValueSoFar,
}

impl Snapshot {
    pub(super) fn new(
        target: Arc<SnapshotTarget>,
        text: Arc<Mutex<String>>,
        value: ValueSoFar,
    ) -> Self {
        Self { target, text, value }
    }

    /// The value so far as JSON, or null if what has arrived cannot be read.
    #[must_use]
    #[inline]
    pub fn json(&self) -> serde_json::Value {
        self.parse().unwrap_or_default()
    }

    /// The value so far, as a type of your own whose fields are all `Option`s or have defaults.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) if what has arrived does not deserialize as `P`.
    pub fn parse<P: DeserializeOwned>(&self) -> Result<P, Error> {
        self.decode(self.value.all(), |decoded| {
            let built = decoded.build(|value| P::deserialize(value));
            into_value(built, "the snapshot does not fit")
        })
    }

    /// The value so far, in the form that [`Partial`](macro@crate::Partial) derives for `T`.
    ///
    /// What has not arrived or does not fit is `None` or empty. An enum with data appears only
    /// once it is whole.
    #[must_use]
    pub fn partial<T: Partial>(&self) -> T::SoFar {
        self.decode(self.value.without_open_variant(), |decoded| {
            let value = decoded.verdict.value.map(|node| decoded.tree.at(node));
            so_far::<T>(value)
        })
    }

    /// Decodes `prefix` and passes the result to `read`, since it borrows from a local text.
    fn decode<V>(&self, prefix: &Prefix, read: impl FnOnce(Decoded) -> V) -> V {
        let json = prefix.to_json(&lock(&self.text));
        let no_input = Source::default();
        let options = DecodeOptions {
            kind: TextKind::Unfinished,
            choices: &self.target.choices,
            ..DecodeOptions::new(&no_input)
        };
        read(decode(self.target.root, &[&json], &options))
    }
}

impl fmt::Debug for Snapshot {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.json())
    }
}
