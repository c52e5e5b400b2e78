//! A scripted client, for testing your own code with no sockets and no waits.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde_json::{Value, json};

use super::builder::ClientBuilder;
use super::handle::Client;
use super::transport::{Script, ScriptedResponse, Transport};
use crate::outcome::{Error, Usage};

/// Answers each request with the next reply of its script, and records the requests.
///
/// Replies go through the real decoder and retry logic. A request past the end of the script is a
/// [`Config`](crate::ErrorKind::Config) error. Clones share the script and the record.
///
/// The same script serves a client that uses [`Api::Responses`](crate::Api::Responses).
///
/// A reply that equals the prompt's example, such as `{"value": 1}` for a number, is taken for an
/// echo and asked for again. So script another value, or give that reply twice.
///
/// ```
/// use deepseek_typed::testing::Mock;
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mock = Mock::new().error(503, "Service is too busy.").reply(r#"{"value": 12}"#);
/// let done = mock.client().extractor::<u8>().extract("a dozen").await?;
///
/// assert_eq!(done.value, 12);
/// assert_eq!(mock.requests().len(), 2);
/// assert_eq!(mock.requests()[1]["messages"][1]["content"], "a dozen");
/// # Ok(()) }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Mock {
    script: Script,
}

impl fmt::Debug for Mock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mock").field(&self.script).finish()
    }
}

/// A Chat Completions response with one choice.
fn completion(message: Value, finish_reason: &str) -> Value {
    json!({"choices": [{"message": message, "finish_reason": finish_reason}]})
}

/// A finished response whose message is `content`.
fn text_completion(content: impl Display) -> Value {
    completion(json!({"role": "assistant", "content": content.to_string()}), "stop")
}

impl Mock {
    /// A mock with an empty script.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a reply with this content.
    pub fn reply(self, content: impl Display) -> Self {
        self.script.push(ScriptedResponse::Completion(text_completion(content)));
        self
    }

    /// Adds a reply that calls one tool with this JSON.
    pub fn call(self, tool: &str, arguments: impl Display) -> Self {
        self.calls([(tool, arguments)])
    }

    /// Adds a reply that calls several tools.
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, impl Display)>) -> Self {
        let position = self.script.responses_left();
        let mut tool_calls = Vec::new();
        for (index, (name, arguments)) in calls.into_iter().enumerate() {
            tool_calls.push(json!({
                "id": format!("call_{position}_{index}"),
                "type": "function",
                "function": {"name": name, "arguments": arguments.to_string()},
            }));
        }
        let message = json!({"role": "assistant", "content": "", "tool_calls": tool_calls});
        self.message(message, "tool_calls")
    }

    /// Adds a reply with any Chat Completions message and finish reason, such as `length`.
    pub fn message(self, message: Value, finish_reason: &str) -> Self {
        self.script.push(ScriptedResponse::Completion(completion(message, finish_reason)));
        self
    }

    /// Answers every request past the script with the content that `reply` gives for its body.
    /// This suits concurrent code, whose requests come in no fixed order.
    ///
    /// The body is a Chat Completions request. In an extraction, `messages[0]` is the prompt and
    /// `messages[1]` is your text. Worked examples, and the context of a chunk, come before the
    /// text. Each correction adds the rejected reply and a user message after it.
    pub fn respond<C: Display>(self, reply: impl Fn(&Value) -> C + Send + Sync + 'static) -> Self {
        self.script.set_responder(Arc::new(move |request| {
            ScriptedResponse::Completion(text_completion(reply(request)))
        }));
        self
    }

    /// The usage that every reply reports, wherever in the script it stands. Without this, replies
    /// report none. A raw [`response`](Self::response) is left as it is.
    pub fn usage(self, usage: Usage) -> Self {
        self.script.set_usage(usage);
        self
    }

    /// Adds an HTTP error with the server's `message`.
    pub fn error(self, status: u16, message: &str) -> Self {
        self.response(status, json!({"error": {"message": message}}))
    }

    /// Adds a raw response: a JSON body, or the text of an event stream. It may be one of Chat
    /// Completions, or of the API that the client uses.
    pub fn response(self, status: u16, body: impl Display) -> Self {
        self.script.push(ScriptedResponse::Raw { status, body: body.to_string() });
        self
    }

    /// A client with the default settings that talks to this mock.
    #[must_use]
    pub fn client(&self) -> Client {
        self.client_with(Client::builder()).expect("the default settings are valid")
    }

    /// A client with your settings that talks to this mock. It needs no key.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a bad URL or an empty model name.
    pub fn client_with(&self, settings: ClientBuilder) -> Result<Client, Error> {
        settings.build_on(Transport::Script(self.script.clone()))
    }

    /// The body of each request so far.
    #[must_use]
    pub fn requests(&self) -> Vec<Value> {
        self.script.requests()
    }
}
