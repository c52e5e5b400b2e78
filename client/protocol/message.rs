//! The messages of a conversation, in a form that belongs to neither API.
//!
//! [`Assistant`] and [`ToolCall`] are stored in a history as they serialise here, so their serde
//! names must not change.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Input;

/// The most calls that one reply may hold.
pub(crate) const MAX_CALLS: usize = 1024;

/// This much white space at the end of a reply is more than any indentation.
const RUNAWAY_WHITESPACE_BYTES: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Message {
    User(Input),
    /// An imported system message that cannot be part of the request's first: it comes later, or has
    /// an image.
    #[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a chat imports"))]
    System(Input),
    /// DeepSeek's `latest_reminder`, with the date and the place of the user's message after it.
    #[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a chat imports"))]
    Reminder(String),
    /// Our own words in the user's role. It starts no turn, and quotes are not looked for in it.
    Correction(String),
    Assistant(Assistant),
    /// The answer to a tool call.
    Result {
        id: String,
        content: Input,
        /// Whether we rejected the call, so that the content is our words and not the tool's.
        correction: bool,
    },
}

/// A message of the model's, with all that is needed to send it back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Assistant {
    pub content: String,
    #[serde(rename = "reasoning_content", skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    #[serde(rename = "tool_calls", default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The other fields of a Chat message.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
    /// The output items of a Responses reply, apart from its calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Value>,
}

/// A call as the model wrote it. Nothing in it has been validated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
    /// The other fields of a call in a Chat message.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}

impl Message {
    /// A tool's own answer to the call `id`.
    pub(crate) fn result(id: String, content: impl Into<String>) -> Self {
        Self::Result { id, content: Input::new(content), correction: false }
    }

    /// Our answer to the call `id`, which we rejected.
    pub(crate) fn rejection(id: String, correction: impl Into<String>) -> Self {
        Self::Result { id, content: Input::new(correction), correction: true }
    }

    pub(crate) fn is_assistant(&self) -> bool {
        matches!(self, Self::Assistant(_))
    }

    /// Our own words, if this is a correction or the result of a call that we rejected.
    pub(crate) fn correction_text(&self) -> Option<&str> {
        match self {
            Self::Correction(text) => Some(text),
            Self::Result { content, correction: true, .. } => Some(&content.text),
            _ => None,
        }
    }

    /// The content of a message whose role may have images and files.
    pub(crate) fn input(&self) -> Option<&Input> {
        match self {
            Self::User(input) | Self::System(input) | Self::Result { content: input, .. } => {
                Some(input)
            }
            Self::Reminder(_) | Self::Correction(_) | Self::Assistant(_) => None,
        }
    }

    /// The id of the call that this message answers, if it is a result.
    pub(crate) fn call_id(&self) -> Option<&str> {
        match self {
            Self::Result { id, .. } => Some(id),
            _ => None,
        }
    }
}

impl Assistant {
    /// Gives each call an id that is neither blank nor `taken`, and adds the ids to `taken`. Returns
    /// them in order.
    ///
    /// Some hosts send no ids, or the same one each time. The Responses API wants them unique across
    /// the whole conversation.
    pub(crate) fn claim_ids(&mut self, taken: &mut HashSet<String>) -> Vec<String> {
        for call in &mut self.calls {
            let mut serial = taken.len();
            while call.id.trim().is_empty() || taken.contains(&call.id) {
                call.id = format!("call_local_{serial}");
                serial += 1;
            }
            taken.insert(call.id.clone());
        }
        self.calls.iter().map(|call| call.id.clone()).collect()
    }

    /// Whether the last thing written ends in a long run of white space. In JSON mode a model that
    /// has nothing left to say may write spaces until it reaches `max_tokens`.
    pub(crate) fn ran_away(&self) -> bool {
        let last_text = match self.calls.last() {
            Some(call) => &call.arguments,
            None => &self.content,
        };
        last_text.len() - last_text.trim_end().len() >= RUNAWAY_WHITESPACE_BYTES
    }

    /// Cuts such white space off, because it would cost tokens in every later request.
    pub(crate) fn trim_runaway(&mut self) {
        if !self.ran_away() {
            return;
        }
        let last_text = match self.calls.last_mut() {
            Some(call) => &mut call.arguments,
            None => &mut self.content,
        };
        last_text.truncate(last_text.trim_end().len());

        // The items hold the same white space. The encoder makes new ones from the trimmed text.
        self.items.clear();
    }
}

impl ToolCall {
    /// The arguments as JSON. A call of a tool that takes none may have no text at all.
    pub(crate) fn json(&self) -> &str {
        if self.arguments.trim().is_empty() { "{}" } else { &self.arguments }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_and_repeated_ids_are_replaced() {
        let call = |id: &str| ToolCall { id: id.to_owned(), ..ToolCall::default() };
        let calls = vec![call("a"), call("a"), call(" ")];
        let mut message = Assistant { calls, ..Assistant::default() };
        let mut taken = HashSet::from(["call_local_2".to_owned()]);

        assert_eq!(message.claim_ids(&mut taken), ["a", "call_local_3", "call_local_4"]);
    }

    #[test]
    fn only_a_long_run_of_white_space_is_trimmed() {
        let trimmed = |content: String| {
            let mut message = Assistant { content, ..Assistant::default() };
            message.trim_runaway();
            message.content
        };
        assert_eq!(trimmed("{}\n    ".to_owned()), "{}\n    ");
        assert_eq!(trimmed(format!("{{}}{}", " ".repeat(100))), "{}");
    }
}
