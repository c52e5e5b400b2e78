//! The stored form of a history. It has types of its own, so that no change elsewhere can alter it.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::History;
use crate::wire::{Assistant, MAX_CALLS, Message, ToolCall};
use crate::{Image, Input, Usage};

const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Stored<E> {
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    system: Option<String>,
    messages: Vec<E>,
    #[serde(default)]
    usage: Usage,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase", deny_unknown_fields)]
enum Entry {
    User {
        content: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        correction: bool,
    },
    Assistant {
        content: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        extra: Map<String, Value>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        items: Vec<Value>,
    },
    Tool {
        tool_call_id: String,
        content: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        correction: bool,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    id: String,
    name: String,
    arguments: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    extra: Map<String, Value>,
}

impl From<Message> for Entry {
    fn from(message: Message) -> Self {
        match message {
            Message::User(Input { text: content, images }) => {
                let images = images.into_iter().map(|image| image.url).collect();
                Self::User { content, images, correction: false }
            }
            Message::Correction(content) => {
                Self::User { content, images: Vec::new(), correction: true }
            }
            Message::Result { id, content, correction } => {
                Self::Tool { tool_call_id: id, content, correction }
            }
            Message::Assistant(Assistant { content, reasoning, calls, extra, items }) => {
                let store =
                    |ToolCall { id, name, arguments, extra }| Call { id, name, arguments, extra };
                let tool_calls = calls.into_iter().map(store).collect();
                Self::Assistant { content, reasoning_content: reasoning, tool_calls, extra, items }
            }
        }
    }
}

/// Version 1 did not mark our corrections among the results. They all had this wording.
fn was_correction(content: &str) -> bool {
    const CLOSE: &str = "\nGive the whole answer again, corrected. Do not invent anything.";
    content == "Rejected too; see above."
        || (content.starts_with("Your reply was rejected") && content.ends_with(CLOSE))
}

fn message(entry: Value, version: u64) -> Result<Message, String> {
    Ok(match Entry::deserialize(entry).map_err(|why| why.to_string())? {
        Entry::User { content, correction: true, .. } => Message::Correction(content),
        Entry::User { content, images, .. } => Message::User(Input {
            text: content,
            images: images.into_iter().map(Image::url).collect(),
        }),
        Entry::Tool { tool_call_id: id, content, correction } => {
            let correction = correction || (version == 1 && was_correction(&content));
            Message::Result { id, content, correction }
        }
        Entry::Assistant { tool_calls, .. } if tool_calls.len() > MAX_CALLS => {
            return Err("over 1,024 calls".to_owned());
        }
        Entry::Assistant { content, reasoning_content: reasoning, tool_calls, extra, items } => {
            let load =
                |Call { id, name, arguments, extra }| ToolCall { id, name, arguments, extra };
            let calls = tool_calls.into_iter().map(load).collect();
            Message::Assistant(Assistant { content, reasoning, calls, extra, items })
        }
    })
}

impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let messages: Vec<_> = self.messages().iter().cloned().map(Entry::from).collect();
        Stored { version: VERSION, system: self.system.clone(), messages, usage: self.usage }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load(Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn load(stored: Value) -> Result<History, String> {
    // The version is read first, since it says what the rest should look like.
    let version = stored["version"].as_u64();
    let version = version.ok_or("this is not a stored history: it has no `version`")?;
    if !(1..=VERSION).contains(&version) {
        let known = format!("this release of deepseek-typed reads 1 to {VERSION}");
        return Err(format!("this history has format version {version}, and {known}"));
    }
    let stored = Stored::deserialize(stored).map_err(|why| format!("faulty history: {why}"))?;
    let mut history = History::default();
    (history.system, history.usage) = (stored.system, stored.usage);
    for (index, entry) in stored.messages.into_iter().enumerate() {
        let pushed = message(entry, version).and_then(|message| history.push(message));
        pushed.map_err(|why| format!("faulty history at messages[{index}]: {why}"))?;
    }
    Ok(history)
}
