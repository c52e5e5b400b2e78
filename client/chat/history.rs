//! The messages of a chat, kept in an order that the server accepts.
//!
//! The server refuses a conversation unless it starts with a user's message, each call has a unique
//! id, each reply with calls is followed at once by their results, and each reminder by a user's
//! message. Only system messages and a reminder may stand before the start. Every message comes in
//! through [`History::push`] or [`History::push_reply`], which keep to that.

use std::collections::HashSet;
use std::fmt;

use deepseek_typed_runtime::names::alike;
use deepseek_typed_runtime::{Source, SourceCoverage, excerpt};

use super::transcript::{Entry, transcript};
use super::turn::Turn;
use crate::outcome::{Error, Usage};
use crate::protocol::{Assistant, Input, Message, ToolCall};

/// How much of an unknown id an error shows.
const SHOWN_ID_LENGTH: usize = 80;

/// Joins the messages that quotes are held against. No quote can match across it.
const MESSAGE_SEPARATOR: &str = "\n\0\n";

/// All that a chat needs to go on: the system message, the turns, the open calls and the usage.
///
/// It serialises, with a format version, to any self-describing format such as JSON. Deserializing
/// checks it, and an error names the faulty message. Every later release opens what this one stores.
///
/// ```
/// use deepseek_typed::History;
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let client = Mock::new().reply("Hello, Ada.").reply("Ada.").client();
/// let mut chat = client.chat::<()>();
/// chat.say("I am Ada.").await?;
/// let stored = serde_json::to_string(chat.history())?;
///
/// let history: History = serde_json::from_str(&stored)?;
/// let mut chat = client.chat::<()>().resume(history);
/// chat.say("Who am I?").await?;
/// assert_eq!(chat.history().turns(), 2);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub(super) system: Option<String>,
    pub(super) usage: Usage,
    /// Whether the open calls were imported. Any others passed validation when they were made.
    pub(super) has_unvalidated_calls: bool,
    /// What a dropped stream had delivered of the next reply. It becomes a message once the user
    /// replies to it. If the turn goes on instead, a whole reply takes its place.
    pub(super) unfinished_reply: Option<String>,
    /// How many replies this turn had when it last ended in `StepLimit`. Steps count from there.
    pub(super) replies_at_step_limit: usize,
    messages: Vec<Message>,
    /// The id of every call in `messages`.
    call_ids: HashSet<String>,
}

/// Why a message cannot go where it was meant to.
#[derive(Debug)]
pub(super) enum OrderError {
    NotAnOpenCall { id: String },
    CallStillOpen { id: String },
    NoUserMessageYet,
    AfterReminder,
    NoResult { id: String },
    BadCallId { id: String },
}

impl fmt::Display for OrderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAnOpenCall { id } => {
                write!(f, "no open call has the id `{}`", excerpt(id, SHOWN_ID_LENGTH))
            }
            Self::CallStillOpen { id } => write!(f, "the call `{id}` has no result yet"),
            Self::NoResult { id } => {
                write!(f, "no call with the id `{}` has a result", excerpt(id, SHOWN_ID_LENGTH))
            }
            Self::NoUserMessageYet => f.write_str("a chat starts with a user's message"),
            Self::AfterReminder => {
                f.write_str("a `latest_reminder` must stand directly before a user's message")
            }
            Self::BadCallId { id } => write!(f, "the call id `{id}` is empty or used twice"),
        }
    }
}

impl From<OrderError> for Error {
    fn from(error: OrderError) -> Self {
        Self::config(error.to_string())
    }
}

/// A call of the last reply that has no result yet.
struct UnansweredCall<'a> {
    call: &'a ToolCall,
    /// Where in the messages its result belongs, for the results to be in the order of the calls.
    result_index: usize,
}

impl History {
    /// The conversation to show to a person.
    ///
    /// It leaves out system messages, reminders, reasoning, our corrections, and the replies and
    /// calls that those rejected. It has the text that a dropped stream had delivered.
    #[must_use]
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = transcript(&self.messages);
        if let Some(text) = &self.unfinished_reply {
            entries.push(Entry::Assistant { text });
        }
        entries
    }

    /// How many messages the user has sent.
    #[must_use]
    pub fn turns(&self) -> usize {
        self.turn_starts().count()
    }

    /// Drops all but the last `turns` turns.
    ///
    /// A turn is a user's message and all that followed it, so no call loses its result. System
    /// messages, the usage and a turn with open calls always stay.
    pub fn keep_last_turns(&mut self, turns: usize) {
        let has_open_calls = self.open_calls().next().is_some();
        let turns = if has_open_calls { turns.max(1) } else { turns };
        let mut first_kept = match turns {
            0 => self.messages.len(),
            _ => self.turn_starts().nth_back(turns - 1).unwrap_or(0),
        };
        if turns == 0 {
            self.unfinished_reply = None;
            self.replies_at_step_limit = 0;
        }
        // A reminder belongs to the user's message after it.
        if matches!(self.messages[..first_kept].last(), Some(Message::Reminder(_))) {
            first_kept -= 1;
        }

        let is_dropped = |message: &mut Message| !matches!(message, Message::System(_));
        for message in self.messages.extract_if(..first_kept, is_dropped) {
            if let Message::Result { id, .. } = message {
                self.call_ids.remove(&id);
            }
        }
    }

    /// Puts `system` in place of every system message that stands before the first turn.
    pub(super) fn replace_system(&mut self, system: String) {
        let is_system = |message: &&Message| matches!(message, Message::System(_));
        let leading = self.messages.iter().take_while(is_system).count();
        self.messages.drain(..leading);
        self.system = Some(system);
    }

    pub(super) fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The user's last message, and all since.
    pub(super) fn current_turn(&self) -> &[Message] {
        let start = self.turn_starts().next_back().unwrap_or(0);
        &self.messages[start..]
    }

    /// The model's replies in the current turn.
    pub(super) fn replies_in_turn(&self) -> impl Iterator<Item = &Assistant> {
        self.current_turn().iter().filter_map(|message| match message {
            Message::Assistant(reply) => Some(reply),
            _ => None,
        })
    }

    /// The calls that have no result yet, in order.
    pub(super) fn open_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.unanswered_calls().into_iter().map(|unanswered| unanswered.call)
    }

    /// Whether the latest answer came as text, and not as a call of `answer_tool`.
    pub(super) fn last_answer_was_text(&self, answer_tool: &str, turn: &Turn) -> bool {
        // Text is an answer if it ends its turn. Other text only stands beside calls.
        let mut at_end_of_turn = true;
        // The text of a dropped stream is an answer only once the user has replied to it.
        let entries = match turn {
            Turn::New(_) => self.entries(),
            Turn::Continue => transcript(&self.messages),
        };
        for entry in entries.iter().rev() {
            match entry {
                Entry::Call { name, .. } if alike(name, answer_tool) => return false,
                Entry::Assistant { .. } if at_end_of_turn => return true,
                _ => at_end_of_turn = matches!(entry, Entry::User { .. }),
            }
        }
        false
    }

    /// What the model has read, apart from its own words and ours.
    pub(super) fn source(&self) -> Source<'static> {
        self.source_with(SourceCoverage::Messages)
    }

    /// What the open calls are held against when they are decoded again.
    ///
    /// The words that a call has copied may since have been dropped with an old turn, or replaced.
    /// So a call that has passed validation is not rejected for the lack of them.
    pub(super) fn source_of_open_calls(&self) -> Source<'static> {
        if self.has_unvalidated_calls {
            self.source()
        } else {
            self.source_with(SourceCoverage::Part)
        }
    }

    fn source_with(&self, mut coverage: SourceCoverage) -> Source<'static> {
        let mut texts = Vec::new();
        for message in &self.messages {
            match message {
                Message::User(input)
                | Message::Result { content: input, correction: false, .. } => {
                    texts.push(input.text.as_str());
                    if !input.is_only_text() {
                        coverage = SourceCoverage::Part;
                    }
                }
                _ => {}
            }
        }
        Source::new(texts.join(MESSAGE_SEPARATOR), coverage)
    }

    /// Starts a turn with the user's message.
    pub(super) fn push_user(&mut self, input: Input) -> Result<(), OrderError> {
        if let Some(content) = self.unfinished_reply.take() {
            self.push(Message::Assistant(Assistant { content, ..Assistant::default() }))?;
        }
        self.push(Message::User(input))?;
        self.replies_at_step_limit = 0;
        Ok(())
    }

    /// Adds a message, if it can stand here. A result goes to the place of its call.
    pub(super) fn push(&mut self, message: Message) -> Result<(), OrderError> {
        if let Message::Result { id, .. } = &message {
            let index = self.result_index(id)?;
            self.messages.insert(index, message);
            return Ok(());
        }

        if let Some(open) = self.open_calls().next() {
            return Err(OrderError::CallStillOpen { id: open.id.clone() });
        }
        let follows_reminder = matches!(self.messages.last(), Some(Message::Reminder(_)));
        if follows_reminder && !matches!(message, Message::User(_)) {
            return Err(OrderError::AfterReminder);
        }
        let answers_user = matches!(message, Message::Assistant(_) | Message::Correction(_));
        if answers_user && !self.has_begun() {
            return Err(OrderError::NoUserMessageYet);
        }
        if let Message::Assistant(reply) = &message {
            for call in &reply.calls {
                if call.id.is_empty() || !self.call_ids.insert(call.id.clone()) {
                    return Err(OrderError::BadCallId { id: call.id.clone() });
                }
            }
        }
        self.messages.push(message);
        Ok(())
    }

    /// Puts `text` in place of the result of the call `call_id`.
    pub(super) fn replace_result(&mut self, call_id: &str, text: String) -> Result<(), OrderError> {
        for message in &mut self.messages {
            if let Message::Result { id, content, .. } = message
                && id == call_id
            {
                *content = Input::new(text);
                return Ok(());
            }
        }
        Err(OrderError::NoResult { id: call_id.to_owned() })
    }

    pub(super) fn push_all(
        &mut self,
        messages: impl IntoIterator<Item = Message>,
    ) -> Result<(), OrderError> {
        for message in messages {
            self.push(message)?;
        }
        Ok(())
    }

    /// Adds the reply to a request that was just made from this history. Gives the ids of its
    /// calls, after replacing those that were empty or taken.
    pub(super) fn push_reply(&mut self, mut reply: Assistant) -> Vec<String> {
        self.has_unvalidated_calls = false;
        let call_ids = reply.claim_ids(&mut self.call_ids);
        self.messages.push(Message::Assistant(reply));
        call_ids
    }

    /// Whether a reply of the model's could come next.
    pub(super) fn awaits_reply(&self) -> bool {
        let has_last_word =
            matches!(self.messages.last(), Some(Message::Assistant(_) | Message::Reminder(_)));
        self.has_begun() && !has_last_word && self.open_calls().next().is_none()
    }

    /// Whether the user has sent a message.
    fn has_begun(&self) -> bool {
        self.turn_starts().next().is_some()
    }

    fn turn_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.messages.len()).filter(|&index| matches!(self.messages[index], Message::User(_)))
    }

    fn result_index(&self, id: &str) -> Result<usize, OrderError> {
        match self.unanswered_calls().iter().find(|unanswered| unanswered.call.id == id) {
            Some(unanswered) => Ok(unanswered.result_index),
            None => Err(OrderError::NotAnOpenCall { id: id.to_owned() }),
        }
    }

    fn unanswered_calls(&self) -> Vec<UnansweredCall<'_>> {
        // Only results can follow a reply with open calls.
        let reply_index = self.messages.iter().rposition(|message| message.call_id().is_none());
        let Some(reply_index) = reply_index else {
            return Vec::new();
        };
        let Message::Assistant(reply) = &self.messages[reply_index] else {
            return Vec::new();
        };

        // The results so far are in the order of their calls, so one pass pairs them.
        let mut result_index = reply_index + 1;
        let mut unanswered = Vec::new();
        for call in &reply.calls {
            let answered_id = self.messages.get(result_index).and_then(Message::call_id);
            if answered_id == Some(call.id.as_str()) {
                result_index += 1;
            } else {
                unanswered.push(UnansweredCall { call, result_index });
            }
        }
        unanswered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A history whose one reply has open calls with these ids.
    fn with_open_calls(ids: &[&str]) -> History {
        let call = |id: &&str| ToolCall { id: id.to_string(), ..ToolCall::default() };
        let mut history = History::default();
        history.push(Message::User("Hi.".into())).unwrap();
        history.push_reply(Assistant {
            calls: ids.iter().map(call).collect(),
            ..Assistant::default()
        });
        history
    }

    #[test]
    fn results_take_the_order_of_their_calls() {
        let mut history = with_open_calls(&["a", "b", "c"]);
        for id in ["c", "a", "b"] {
            history.push(Message::result(id.to_owned(), "done")).unwrap();
        }
        let order: Vec<_> = history.messages().iter().filter_map(Message::call_id).collect();
        assert_eq!(order, ["a", "b", "c"]);
    }

    #[test]
    fn a_call_takes_only_one_result() {
        let mut history = with_open_calls(&["a", "b"]);
        history.push(Message::result("a".to_owned(), "done")).unwrap();

        let error = history.push(Message::result("a".to_owned(), "again")).unwrap_err();
        assert!(matches!(error, OrderError::NotAnOpenCall { .. }));
    }

    #[test]
    fn no_other_message_comes_between_a_call_and_its_result() {
        let error = with_open_calls(&["a"]).push(Message::User("Well?".into())).unwrap_err();
        assert!(matches!(error, OrderError::CallStillOpen { .. }));
    }
}
