//! Builds a history from the `messages` array of a Chat Completions request, as other clients and
//! frameworks store it.

use std::collections::{HashMap, HashSet};

use deepseek_typed_runtime::excerpt;
use serde::Deserialize;
use serde_json::Value;

use super::history::History;
use super::tool_name::sent_name;
use crate::outcome::Error;
use crate::protocol::{Assistant, Input, MAX_CALLS, Message, Part, ToolCall};

/// How much of a reason an error shows. Serde's may quote a whole message.
const SHOWN_REASON_LENGTH: usize = 200;

/// Fields that are not named here, such as `name` and `annotations`, are dropped.
#[derive(Deserialize)]
#[serde(tag = "role", rename_all = "snake_case", expecting = "a message with a `role`")]
enum ImportedMessage {
    #[serde(alias = "developer")]
    System {
        content: Content,
    },
    User {
        content: Content,
    },
    LatestReminder {
        content: String,
    },
    Assistant(ImportedReply),
    Tool {
        tool_call_id: String,
        content: Option<Content>,
    },
}

#[derive(Deserialize)]
struct ImportedReply {
    content: Option<Content>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    tool_calls: Option<Vec<ImportedCall>>,
    function_call: Option<Value>,
}

#[derive(Deserialize)]
struct ImportedCall {
    id: String,
    function: ImportedFunction,
}

#[derive(Deserialize)]
struct ImportedFunction {
    name: String,
    /// JSON text. Ollama's clients store the object itself.
    #[serde(default)]
    arguments: Value,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`content` must be a string, or a list of parts")]
enum Content {
    Text(String),
    /// The parts are read one by one, so that an error can say what is wrong with one.
    Parts(Vec<Value>),
}

impl History {
    /// Imports a Chat Completions `messages` array, to go on with a conversation that another
    /// client began.
    ///
    /// Calls that have no result at the end become [pending](crate::Chat::pending) once the history
    /// is resumed, if they are valid. The usage starts at zero.
    ///
    /// The system messages at the start are joined into one. A later one, and a `latest_reminder`,
    /// keep their place. So do images, with their `detail`, and `file` parts.
    ///
    /// A call whose id an earlier reply has used gets a new id. A tool's name that DeepSeek would
    /// refuse, such as `files.read`, is stored in the form in which it is sent.
    ///
    /// ```
    /// use deepseek_typed::History;
    /// use serde_json::json;
    ///
    /// let history = History::from_messages(&json!([
    ///     {"role": "system", "content": "Be brief."},
    ///     {"role": "user", "content": "Hi."},
    ///     {"role": "assistant", "content": "Hello!"},
    /// ]))?;
    /// assert_eq!(history.turns(), 1);
    ///
    /// let stray_result = json!([{"role": "tool", "tool_call_id": "7", "content": "4 °C"}]);
    /// let error = History::from_messages(&stray_result).unwrap_err();
    /// assert_eq!(error.to_string(), "cannot import messages[0]: no open call has the id `7`");
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the first message that could not be sent. That
    /// includes content other than text, images and files.
    #[inline]
    pub fn from_messages(messages: &Value) -> Result<Self, Error> {
        let Some(messages) = messages.as_array() else {
            return Err(Error::config(
                "`from_messages` takes an array: the `messages` of a request",
            ));
        };

        let mut import = Import::default();
        for (index, message) in messages.iter().enumerate() {
            if let Err(reason) = import.add(message) {
                let reason = excerpt(&reason, SHOWN_REASON_LENGTH);
                return Err(Error::config(format!("cannot import messages[{index}]: {reason}")));
            }
        }

        let mut history = import.history;
        let has_open_calls = history.open_calls().next().is_some();
        history.has_unvalidated_calls = has_open_calls;
        Ok(history)
    }
}

#[derive(Default)]
struct Import {
    history: History,
    /// Every call id so far.
    taken_ids: HashSet<String>,
    /// The ids of the last reply's calls as they were given, and as the history has them. Some
    /// hosts number calls from 0 in every reply, and a history needs each id once.
    renamed_ids: HashMap<String, String>,
}

impl Import {
    #[inline]
    fn add(&mut self, message: &Value) -> Result<(), String> {
        let message = match ImportedMessage::deserialize(message)
            .map_err(|error| error.to_string())?
        {
            ImportedMessage::System { content } => return self.add_system(content.into_input()?),
            ImportedMessage::User { content } => Message::User(content.into_input()?),
            ImportedMessage::LatestReminder { content } => Message::Reminder(content),
            ImportedMessage::Assistant(reply) => Message::Assistant(self.read_reply(reply)?),
            ImportedMessage::Tool { tool_call_id, content } => {
                let id = self.renamed_ids.get(&tool_call_id).cloned().unwrap_or(tool_call_id);
                Message::Result { id, content: input_or_empty(content)?, correction: false }
            }
        };
        // `push` refuses a message that is out of turn, such as a result that answers no open call.
        self.history.push(message).map_err(|error| error.to_string())
    }

    fn add_system(&mut self, input: Input) -> Result<(), String> {
        if !self.history.messages().is_empty() || !input.is_only_text() {
            return self.history.push(Message::System(input)).map_err(|error| error.to_string());
        }
        let text = input.text;
        self.history.system = Some(match self.history.system.take() {
            Some(earlier) => format!("{earlier}\n\n{text}"),
            None => text,
        });
        Ok(())
    }

    #[inline]
    fn read_reply(&mut self, imported: ImportedReply) -> Result<Assistant, String> {
        if imported.function_call.is_some() {
            return Err("`function_call` is obsolete; give the call in `tool_calls`".to_owned());
        }
        let calls = imported.tool_calls.unwrap_or_default();
        if calls.len() > MAX_CALLS {
            return Err(format!("over {MAX_CALLS} calls"));
        }

        let input = input_or_empty(imported.content)?;
        if !input.is_only_text() {
            return Err("an assistant's message cannot have an image or a file".to_owned());
        }

        // Clients store a field that the host did not send as null, or as an empty string.
        let mut content = input.text;
        if content.is_empty() {
            content = imported.refusal.unwrap_or_default();
        }
        let mut reasoning = imported.reasoning_content;
        if reasoning.as_ref().is_none_or(String::is_empty) && imported.reasoning.is_some() {
            reasoning = imported.reasoning;
        }

        let mut reply = Assistant {
            content,
            reasoning,
            calls: calls.into_iter().map(ImportedCall::into_call).collect(),
            ..Assistant::default()
        };

        let given_ids: Vec<String> = reply.calls.iter().map(|call| call.id.clone()).collect();
        let unique_ids = reply.claim_ids(&mut self.taken_ids);
        self.renamed_ids = given_ids.into_iter().zip(unique_ids).collect();
        let has_repeated_id = self.renamed_ids.len() < reply.calls.len();
        if has_repeated_id {
            return Err("two of its calls have the same id".to_owned());
        }
        Ok(reply)
    }
}

impl ImportedCall {
    fn into_call(self) -> ToolCall {
        let arguments = match self.function.arguments {
            Value::String(json) => json,
            // Empty arguments are fine for a tool that needs none.
            Value::Null => String::new(),
            object => object.to_string(),
        };
        let name = sent_name(&self.function.name).into_owned();
        ToolCall { id: self.id, name, arguments, ..ToolCall::default() }
    }
}

impl Content {
    #[inline]
    fn into_input(self) -> Result<Input, String> {
        let imported = match self {
            Self::Text(text) => return Ok(Input::new(text)),
            Self::Parts(imported) => imported,
        };
        let mut parts = Vec::new();
        for (index, part) in imported.iter().enumerate() {
            let part = read_part(part).map_err(|reason| {
                format!("`content` must be text, images and files; in content[{index}], {reason}")
            })?;
            parts.push(part);
        }
        Ok(Input::from_parts(parts))
    }
}

#[inline]
fn read_part(imported: &Value) -> Result<Part, String> {
    if imported["type"] == "refusal"
        && let Some(refusal) = imported["refusal"].as_str()
    {
        return Ok(Part::Text { text: refusal.to_owned() });
    }

    let mut part = Part::deserialize(imported).map_err(|error| error.to_string())?;
    match &mut part {
        Part::Text { .. } => {}
        Part::ImageUrl { image_url } => image_url.url = image_url.url.trim().to_owned(),
        Part::File(file) => {
            let fields = file.fields();
            if fields.file_id.is_some() == fields.file_data.is_some() {
                return Err("a file needs exactly one of `file_id` and `file_data`".to_owned());
            }
        }
    }
    Ok(part)
}

#[inline]
fn input_or_empty(content: Option<Content>) -> Result<Input, String> {
    content.map_or(Ok(Input::default()), Content::into_input)
}
