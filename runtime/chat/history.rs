//! The messages of a chat, kept in an order that the server accepts.

use std::collections::HashSet;

use crate::Usage;
use crate::wire::{Assistant, Message, ToolCall};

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

impl History {
    /// How many messages the user has sent.
    #[must_use]
    pub fn turns(&self) -> usize {
        self.turn_starts().count()
    }

    /// Drops all but the last `turns` turns. A turn is a user's message and all that followed it,
    /// so no call loses its result. The system message, the usage and a turn with open calls stay.
    pub fn keep_last_turns(&mut self, turns: usize) {
        let turns = turns.max(usize::from(self.open_calls().next().is_some()));
        let start = turns
            .checked_sub(1)
            .map_or(Some(self.messages.len()), |back| self.turn_starts().nth_back(back));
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

    /// The model's replies since the user's last message.
    pub(super) fn replies_in_turn(&self) -> impl Iterator<Item = &Assistant> {
        let turn = &self.messages[self.turn_starts().next_back().unwrap_or(0)..];
        turn.iter().filter_map(|message| {
            if let Message::Assistant(reply) = message { Some(reply) } else { None }
        })
    }

    /// The calls of the last reply, and the results that they have so far.
    fn last_calls(&self) -> (&[ToolCall], &[Message]) {
        let results = self
            .messages
            .iter()
            .rev()
            .take_while(|message| matches!(message, Message::Result { .. }))
            .count();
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

    pub(super) fn require_no_open_calls(&self) -> Result<(), String> {
        self.open_calls()
            .next()
            .map_or(Ok(()), |call| Err(format!("the call `{}` has no result yet", call.id)))
    }

    /// Adds a message if it can stand here. Results go in the order of their calls.
    pub(super) fn push(&mut self, message: Message) -> Result<(), String> {
        let mut place = self.messages.len();
        match &message {
            Message::Result { id, .. } => {
                let vacancy = self.vacancies().find(|(call, _)| call.id == *id);
                place = vacancy
                    .ok_or_else(|| {
                        format!("no open call has the id `{}`", crate::attempt::excerpt(id, 80))
                    })?
                    .1;
            }
            Message::User(_) => self.require_no_open_calls()?,
            _ if self.messages.is_empty() => {
                return Err("a chat starts with a user's message".to_owned());
            }
            Message::Correction(_) => self.require_no_open_calls()?,
            Message::Assistant(reply) => {
                self.require_no_open_calls()?;
                if let Some(call) = reply
                    .calls
                    .iter()
                    .find(|call| call.id.is_empty() || !self.ids.insert(call.id.clone()))
                {
                    return Err(format!("the call id `{}` is empty or used twice", call.id));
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
