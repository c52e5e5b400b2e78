//! Where a chat's stream starts: at a new message, or in the middle of a turn.

use crate::protocol::Input;

/// The turn that a chat is to stream. A string or an [`Input`] converts to [`Turn::New`].
///
/// ```
/// use deepseek_typed::testing::Mock;
/// use deepseek_typed::{Event, Turn};
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mut chat = Mock::new().reply("Hello!").client().chat::<()>();
/// chat.user("Hi.")?;
///
/// let mut events = chat.stream(Turn::Continue, |()| async { Ok::<_, String>(()) });
/// assert!(matches!(events.recv().await, Some(Ok(Event::Text(text))) if text == "Hello!"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// A new turn, which starts with this message of the user's.
    New(Input),
    /// The rest of the turn that is under way, as [`Chat::run`](crate::Chat::run) takes it. No
    /// message is added.
    Continue,
}

impl<T: Into<Input>> From<T> for Turn {
    fn from(message: T) -> Self {
        Self::New(message.into())
    }
}
