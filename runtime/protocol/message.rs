//! Messages and replies, in a form that belongs to neither API.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Input;
use crate::{FinishReason, Usage};

/// The most calls that one reply may hold.
pub(crate) const MAX_CALLS: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Message {
    User(Input),
    /// Our own words in the user's role. It starts no turn, and is no source of data.
    Correction(String),
    Assistant(Assistant),
    Result {
        id: String,
        content: String,
        /// Whether we refused the call, and these are our words.
        correction: bool,
    },
}

/// As it serialises, it is part of a stored history, and so is `ToolCall`.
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Reply {
    pub message: Assistant,
    pub finish: FinishReason,
    pub usage: Usage,
    pub model: Option<String>,
    /// Why the model declined; empty if it did not.
    pub refusal: String,
}

impl Message {
    pub(crate) fn result(id: String, content: impl Into<String>) -> Self {
        Self::Result { id, content: content.into(), correction: false }
    }

    /// The call that this is the result of.
    pub(crate) fn call_id(&self) -> Option<&str> {
        if let Self::Result { id, .. } = self { Some(id) } else { None }
    }
}

impl Assistant {
    /// Replaces each call id that is empty or `taken`, and adds them all to `taken`. The Responses
    /// API wants them unique across the whole conversation.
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

    /// Whether the last thing written ends in more white space than any indentation, which shows
    /// that the model had nothing left to say and could not stop.
    pub(crate) fn ran_away(&self) -> bool {
        let last = self.calls.last().map_or(&self.content, |call| &call.arguments);
        last.len() - last.trim_end().len() >= 24
    }

    /// Cuts such white space off, as it would cost tokens in every later request.
    pub(crate) fn trim_runaway(&mut self) {
        if self.ran_away() {
            let last = self.calls.last_mut().map_or(&mut self.content, |call| &mut call.arguments);
            last.truncate(last.trim_end().len());
            self.items.clear();
        }
    }
}

impl ToolCall {
    /// The arguments, of which a call without any may have no text.
    pub(crate) fn json(&self) -> &str {
        if self.arguments.trim().is_empty() { "{}" } else { &self.arguments }
    }
}
