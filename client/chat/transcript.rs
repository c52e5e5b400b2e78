//! The part of a chat's messages that a person should see.

use deepseek_typed_runtime::lean::Set;
use deepseek_typed_runtime::locate::past_reasoning;
use serde::Serialize;

use crate::protocol::{Assistant, Message};

/// One line of a chat's transcript, from [`History::entries`](crate::History::entries).
///
/// ```
/// use deepseek_typed::Entry;
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// // The blank reply is rejected, so the transcript leaves it out.
/// let mut chat = Mock::new().reply("").reply("Hello!").client().chat::<()>();
/// chat.say("Hi.").await?;
///
/// let expected = [Entry::User { text: "Hi." }, Entry::Assistant { text: "Hello!" }];
/// assert_eq!(chat.history().entries(), expected);
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is as its name says")]
pub enum Entry<'a> {
    /// What the user said.
    User { text: &'a str },
    /// What the model said, as an answer or beside calls.
    Assistant { text: &'a str },
    /// A call, with its arguments as the model wrote them. A typed answer may be one.
    Call { id: &'a str, name: &'a str, arguments: &'a str },
    /// What the model was told of a call.
    CallResult { id: &'a str, text: &'a str },
}

/// `messages` without reasoning, our corrections, and the replies and calls that those rejected.
pub(super) fn transcript(messages: &[Message]) -> Vec<Entry<'_>> {
    let rejected_calls = rejected_call_ids(messages);
    let mut entries = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        match message {
            Message::User(input) => entries.push(Entry::User { text: &input.text }),
            Message::Result { id, content, correction: false } => {
                entries.push(Entry::CallResult { id, text: &content.text });
            }
            Message::Assistant(reply) => {
                let was_rejected = matches!(messages.get(index + 1), Some(Message::Correction(_)));
                if !was_rejected {
                    entries.extend(reply_entries(reply, &rejected_calls));
                }
            }
            Message::Correction(_) | Message::Result { correction: true, .. } => {}
            Message::System(_) | Message::Reminder(_) => {}
        }
    }
    entries
}

fn rejected_call_ids(messages: &[Message]) -> Set<&str> {
    let mut ids = Set::default();
    for message in messages {
        if let Message::Result { id, correction: true, .. } = message {
            ids.insert(id.as_str());
        }
    }
    ids
}

/// The text and the valid calls of one reply. If all its calls were rejected, so is its text.
fn reply_entries<'a>(reply: &'a Assistant, rejected_calls: &Set<&str>) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for call in &reply.calls {
        if !rejected_calls.contains(call.id.as_str()) {
            entries.push(Entry::Call { id: &call.id, name: &call.name, arguments: call.json() });
        }
    }
    if entries.is_empty() && !reply.calls.is_empty() {
        return entries;
    }

    let text = past_reasoning(&reply.content);
    if !text.trim().is_empty() {
        entries.insert(0, Entry::Assistant { text });
    }
    entries
}
