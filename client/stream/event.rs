//! What a stream tells its reader.

use std::convert::Infallible;

use super::snapshot::Snapshot;
use crate::session::Extracted;

/// One thing that has happened in a streamed extraction or chat.
///
/// `T` is the type of the result. `I` is the type of an item, which only
/// [`stream_items`](crate::Extractor::stream_items) gives. Needs the `client` feature.
///
/// Only [`Done`](Self::Done) is final. A reply may be rejected after some of its events have been
/// read, so clear what you have shown of it on [`Discarded`](Self::Discarded).
///
/// ```
/// use deepseek_typed::{Event, testing::Mock};
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// // 300 does not fit a `u8`, so the first reply is rejected.
/// let mock = Mock::new().reply(r#"{"items": [1, 300]}"#).reply(r#"{"items": [1, 3]}"#);
/// let mut events = mock.client().extractor::<Vec<u8>>().stream_items("One and three.");
///
/// let mut shown = Vec::new();
/// while let Some(event) = events.recv().await {
///     match event? {
///         Event::Item(number) => shown.push(number),
///         Event::Discarded(_) => shown.clear(),
///         _ => {}
///     }
/// }
/// assert_eq!(shown, [1, 3]);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T, I = Infallible> {
    /// More of the model's reasoning.
    Reasoning(String),
    /// More of the reply's text. In JSON Output mode, that text is the JSON.
    Text(String),
    /// The value so far. It has not been validated.
    Snapshot(Snapshot),
    /// The next item of the list. It has been validated alone; rules on the whole list come later.
    Item(I),
    /// A chat's model has made a valid tool call.
    ///
    /// Any `Text` since the last `Call` or `CallResult` came with this call, and is not the answer.
    #[non_exhaustive]
    Call {
        /// The call's id, which its `CallResult` has too.
        id: String,
        /// The name of the tool.
        name: String,
        /// The arguments, as the model wrote them.
        arguments: String,
    },
    /// A chat stops at this call, which waits for a person. The stream then ends with a
    /// [`NeedsApproval`](crate::ErrorKind::NeedsApproval) error.
    /// [`Chat::into_stream`](crate::Chat::into_stream) has an example.
    #[non_exhaustive]
    NeedsApproval {
        /// What to give to the chat's `approve` or `answer`.
        id: String,
        /// The name of the tool.
        name: String,
        /// The arguments, as the model wrote them.
        arguments: String,
    },
    /// A tool call has ended.
    #[non_exhaustive]
    CallResult {
        /// The id of the `Call`.
        id: String,
        /// The handler's value or error, as the text that the model gets.
        result: Result<String, String>,
    },
    /// The reply that was arriving is dropped for this reason, and its events no longer count.
    /// Another reply follows, or the right items of this one if only its early items were wrong.
    Discarded(String),
    /// The validated result. It is always the last event.
    Done(Extracted<T>),
}
