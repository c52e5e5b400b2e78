//! The messages of a chat, kept in an order that the server accepts.

use std::collections::HashSet;

use serde::Serialize;

use crate::Usage;
use crate::decode::locate::chat::past_reasoning;
use crate::outcome::excerpt;
use crate::protocol::{Assistant, Message, ToolCall};
use crate::quote::{Source, SourceCoverage};
use crate::schema::names::alike;

/// All that a chat needs to go on: the system message, the turns, open calls and usage.
///
/// It serialises, with a format version, to any self-describing format such as JSON. Deserializing
/// checks it, and an error names the faulty entry. Every later release opens what this one stores.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub(super) system: Option<String>,
    pub(super) usage: Usage,
    messages: Vec<Message>,
    ids: HashSet<String>,
}

/// One line of a transcript.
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

pub(super) fn entries(messages: &[Message]) -> Vec<Entry<'_>> {
    let is_ours = |message: &&Message| matches!(message, Message::Result { correction: true, .. });
    let refused =
        HashSet::<_>::from_iter(messages.iter().filter(is_ours).flat_map(Message::call_id));
    let mut all = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        match message {
            Message::User(input) => all.push(Entry::User { text: &input.text }),
            Message::Result { id, content: text, correction: false } => {
                all.push(Entry::CallResult { id, text })
            }
            Message::Assistant(_)
                if matches!(messages.get(index + 1), Some(Message::Correction(_))) => {}
            Message::Assistant(Assistant { content, calls, .. }) => {
                let valid = calls.iter().filter(|call| !refused.contains(&*call.id));
                let stands = calls.is_empty() || valid.clone().next().is_some();
                let text =
                    Some(past_reasoning(content)).filter(|it| stands && !it.trim().is_empty());
                all.extend(text.map(|text| Entry::Assistant { text }));
                for call @ ToolCall { id, name, .. } in valid {
                    all.push(Entry::Call { id, name, arguments: call.json() });
                }
            }
            _ => {}
        }
    }
    all
}

impl History {
    /// The conversation to show to a person: without the system message, reasoning, our
    /// corrections, and the replies and calls that those refused.
    #[must_use]
    pub fn entries(&self) -> Vec<Entry<'_>> {
        entries(&self.messages)
    }

    /// How many messages the user has sent.
    #[must_use]
    pub fn turns(&self) -> usize {
        self.turn_starts().count()
    }

    /// Drops all but the last `turns` turns. A turn is a user's message and all that followed it,
    /// so no call loses its result. The system message, the usage and a turn with open calls stay.
    pub fn keep_last_turns(&mut self, turns: usize) {
        let turns = turns.max(usize::from(self.open_calls().next().is_some()));
        let start = self.turn_starts().chain([self.messages.len()]).nth_back(turns);
        for message in self.messages.drain(..start.unwrap_or(0)) {
            if let Message::Result { id, .. } = message {
                self.ids.remove(&id);
            }
        }
    }

    fn turn_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.messages.len()).filter(|index| matches!(self.messages[*index], Message::User(_)))
    }

    pub(super) fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The user's last message, and all since.
    pub(super) fn turn(&self) -> &[Message] {
        &self.messages[self.turn_starts().next_back().unwrap_or(0)..]
    }

    /// Whether an answer came as text, and none has come since through the tool `name`.
    pub(super) fn last_answered_without(&self, name: &str) -> bool {
        let entries = self.entries();
        let without = |(index, entry): (usize, &Entry)| match (entry, entries.get(index + 1)) {
            (Entry::Call { name: called, .. }, _) if alike(called, name) => Some(false),
            (Entry::Assistant { .. }, None | Some(Entry::User { .. })) => Some(true),
            _ => None,
        };
        entries.iter().enumerate().rev().find_map(without) == Some(true)
    }

    /// What the model has read, apart from its own words and ours.
    pub(super) fn source(&self) -> Source<'static> {
        let (mut texts, mut reach) = (Vec::new(), SourceCoverage::Messages);
        for message in &self.messages {
            match message {
                Message::User(input) => {
                    texts.push(input.text.as_str());
                    reach = if input.images.is_empty() { reach } else { SourceCoverage::Part };
                }
                Message::Result { content, correction: false, .. } => texts.push(content),
                _ => {}
            }
        }
        Source::new(texts.join("\n\0\n"), reach)
    }

    /// The calls of the last reply, and the results that they have so far.
    fn last_calls(&self) -> (&[ToolCall], &[Message]) {
        let results = self.messages.iter().rev().map_while(Message::call_id).count();
        match self.messages.split_at(self.messages.len() - results) {
            ([.., Message::Assistant(reply)], results) => (&reply.calls, results),
            _ => (&[], &[]),
        }
    }

    /// Each call that has no result, with the place in `messages` where that result belongs.
    fn vacancies(&self) -> impl Iterator<Item = (&ToolCall, usize)> {
        let (calls, mut results) = self.last_calls();
        calls.iter().filter_map(move |call| match results {
            [Message::Result { id, .. }, rest @ ..] if *id == call.id => {
                results = rest;
                None
            }
            _ => Some((call, self.messages.len() - results.len())),
        })
    }

    pub(super) fn open_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.vacancies().map(|(call, _)| call)
    }

    /// Adds a message if it can stand here. Results go in the order of their calls.
    pub(super) fn push(&mut self, message: Message) -> Result<(), String> {
        let (mut place, open) = (self.messages.len(), self.open_calls().next());
        match (&message, open.map(|call| call.id.clone())) {
            (Message::Result { id, .. }, _) => {
                let vacancy = self.vacancies().find(|(call, _)| call.id == *id);
                let unknown = || format!("no open call has the id `{}`", excerpt(id, 80));
                place = vacancy.ok_or_else(unknown)?.1;
            }
            (_, Some(open)) => return Err(format!("the call `{open}` has no result yet")),
            (Message::User(_), _) => {}
            _ if place == 0 => return Err("a chat starts with a user's message".to_owned()),
            (Message::Correction(_), _) => {}
            (Message::Assistant(reply), _) => {
                let mut ids = reply.calls.iter().map(|call| &call.id);
                if let Some(id) = ids.find(|id| id.is_empty() || !self.ids.insert((*id).clone())) {
                    return Err(format!("the call id `{id}` is empty or used twice"));
                }
            }
        }
        self.messages.insert(place, message);
        Ok(())
    }

    /// Adds the answer to a request that was just made from this history, and gives its call ids.
    pub(super) fn push_reply(&mut self, mut reply: Assistant) -> Vec<String> {
        let ids = reply.claim_ids(&mut self.ids);
        self.messages.push(Message::Assistant(reply));
        ids
    }
}
