//! The stored form of a history. The fixtures in `tests/fixtures` pin each version of it.
//!
//! Version 2 marks our corrections among the results of calls. Version 1 did not.
//!
//! An imported history may also have the roles `system` and `latest_reminder`, and a `content`
//! that is a list of parts. A release that does not know those refuses the message, and names it.
//!
//! `unfinished_reply` and `replies_at_step_limit` are optional. A release that does not know them
//! ignores them, and still has a valid history.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::history::History;
use crate::outcome::Usage;
use crate::protocol::{Assistant, Image, Input, MAX_CALLS, Message, Part};

const VERSION: u64 = 2;

/// It is written with [`StoredMessage`]s, and read with `Value`s so that an error can name the
/// message that is at fault.
#[derive(Serialize, Deserialize)]
struct StoredHistory<M> {
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    system: Option<String>,
    messages: Vec<M>,
    #[serde(default)]
    usage: Usage,
    /// Written only for an imported history that ends in open calls.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unvalidated_calls: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unfinished_reply: Option<String>,
    #[serde(default, skip_serializing_if = "is_zero")]
    replies_at_step_limit: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case", deny_unknown_fields)]
enum StoredMessage {
    User {
        content: StoredContent,
        /// The URLs of images that follow the content.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        correction: bool,
    },
    System {
        content: StoredContent,
    },
    LatestReminder {
        content: String,
    },
    Assistant(Assistant),
    Tool {
        tool_call_id: String,
        content: StoredContent,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        correction: bool,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`content` must be a string, or a list of text, image and file parts"
)]
enum StoredContent {
    Text(String),
    Parts(Vec<Part>),
}

impl StoredContent {
    fn new(input: Input) -> Self {
        if input.is_only_text() {
            Self::Text(input.text)
        } else {
            Self::Parts(input.parts().to_vec())
        }
    }

    fn into_input(self) -> Input {
        match self {
            Self::Text(text) => Input::new(text),
            Self::Parts(parts) => Input::from_parts(parts),
        }
    }
}

impl StoredMessage {
    fn new(message: Message) -> Self {
        match message {
            Message::User(input) => Self::from_user(input),
            Message::System(input) => Self::System { content: StoredContent::new(input) },
            Message::Reminder(content) => Self::LatestReminder { content },
            Message::Correction(text) => {
                let content = StoredContent::Text(text);
                Self::User { content, images: Vec::new(), correction: true }
            }
            Message::Assistant(reply) => Self::Assistant(reply),
            Message::Result { id, content, correction } => {
                Self::Tool { tool_call_id: id, content: StoredContent::new(content), correction }
            }
        }
    }

    /// A text that is followed by plain images takes the form that every release opens.
    fn from_user(input: Input) -> Self {
        let images: Vec<String> = input.attachments().map(str::to_owned).collect();
        if input == with_images(Input::new(&input.text), &images) {
            return Self::User {
                content: StoredContent::Text(input.text),
                images,
                correction: false,
            };
        }
        Self::User { content: StoredContent::new(input), images: Vec::new(), correction: false }
    }

    fn into_message(self, version: u64) -> Message {
        match self {
            Self::User { content: StoredContent::Text(text), correction: true, .. } => {
                Message::Correction(text)
            }
            Self::User { content, images, .. } => {
                Message::User(with_images(content.into_input(), &images))
            }
            Self::System { content } => Message::System(content.into_input()),
            Self::LatestReminder { content } => Message::Reminder(content),
            Self::Assistant(reply) => Message::Assistant(reply),
            Self::Tool { tool_call_id, content, correction } => {
                let content = content.into_input();
                let correction = correction || is_unmarked_correction(&content.text, version);
                Message::Result { id: tool_call_id, content, correction }
            }
        }
    }
}

fn with_images(input: Input, urls: &[String]) -> Input {
    urls.iter().map(Image::url).fold(input, Input::image)
}

/// Migration: version 1 kept no record of which results were ours, so only their wording can tell.
/// That wording is part of the old format, and does not follow today's corrections.
fn is_unmarked_correction(content: &str, version: u64) -> bool {
    const OPENING: &str = "Your reply was rejected";
    const CLOSING: &str = "\nGive the whole answer again, corrected. Do not invent anything.";
    if version > 1 {
        return false;
    }
    content == "Rejected too; see above."
        || (content.starts_with(OPENING) && content.ends_with(CLOSING))
}

impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredHistory {
            version: VERSION,
            system: self.system.clone(),
            messages: self.messages().iter().cloned().map(StoredMessage::new).collect(),
            usage: self.usage,
            unvalidated_calls: self.has_unvalidated_calls,
            unfinished_reply: self.unfinished_reply.clone(),
            replies_at_step_limit: self.replies_at_step_limit,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Value::deserialize(deserializer)?;
        load(stored).map_err(D::Error::custom)
    }
}

#[inline]
fn load(stored: Value) -> Result<History, String> {
    // The version is read first, since it says what the rest should look like.
    let Some(version) = stored["version"].as_u64() else {
        return Err("this is not a stored history: it has no `version`".to_owned());
    };
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "this history has format version {version}, and this release of deepseek-typed reads \
             1 to {VERSION}"
        ));
    }
    let stored = StoredHistory::<Value>::deserialize(stored)
        .map_err(|error| format!("faulty history: {error}"))?;

    let mut history = History::default();
    history.system = stored.system;
    history.usage = stored.usage;
    history.has_unvalidated_calls = stored.unvalidated_calls;
    for (index, message) in stored.messages.into_iter().enumerate() {
        load_message(&mut history, message, version)
            .map_err(|reason| format!("faulty history at messages[{index}]: {reason}"))?;
    }

    if stored.unfinished_reply.is_some() && !history.awaits_reply() {
        return Err("faulty history: `unfinished_reply` stands where no reply can".to_owned());
    }
    if stored.replies_at_step_limit > history.replies_in_turn().count() {
        return Err("faulty history: `replies_at_step_limit` is more than the turn has".to_owned());
    }
    history.unfinished_reply = stored.unfinished_reply;
    history.replies_at_step_limit = stored.replies_at_step_limit;
    Ok(history)
}

#[inline]
fn load_message(history: &mut History, stored: Value, version: u64) -> Result<(), String> {
    let stored = StoredMessage::deserialize(stored).map_err(|error| error.to_string())?;
    if matches!(&stored, StoredMessage::Assistant(reply) if reply.calls.len() > MAX_CALLS) {
        return Err("over 1,024 calls".to_owned());
    }
    history.push(stored.into_message(version)).map_err(|error| error.to_string())
}
