//! The stored form of a history. The fixtures in `tests/fixtures` pin each version of it.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::History;
use crate::protocol::{Assistant, MAX_CALLS, Message};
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
    Assistant(Assistant),
    Tool {
        tool_call_id: String,
        content: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        correction: bool,
    },
}

impl From<Message> for Entry {
    fn from(message: Message) -> Self {
        let user = |content, images, correction| Self::User { content, images, correction };
        match message {
            Message::User(Input { text, images }) => {
                user(text, images.into_iter().map(|it| it.url).collect(), false)
            }
            Message::Correction(content) => user(content, Vec::new(), true),
            Message::Result { id, content, correction } => {
                Self::Tool { tool_call_id: id, content, correction }
            }
            Message::Assistant(reply) => Self::Assistant(reply),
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
        Entry::User { content: text, images, .. } => {
            Message::User(Input { text, images: images.into_iter().map(Image::url).collect() })
        }
        Entry::Tool { tool_call_id: id, content, correction } => {
            let correction = correction || (version == 1 && was_correction(&content));
            Message::Result { id, content, correction }
        }
        Entry::Assistant(reply) if reply.calls.len() <= MAX_CALLS => Message::Assistant(reply),
        Entry::Assistant(_) => return Err("over 1,024 calls".to_owned()),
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
