//! One request, in a form that belongs to neither API.
//!
//! The methods work out what follows from the caller's options and our defaults, so that the
//! encoders of both APIs agree on it.

use super::function::Function;
use super::hosts::THINKING_SWITCHES;
use super::input::Input;
use super::message::{Assistant, Message};
use super::optional_field::OptionalField;
use super::options::{MAX_OUTPUT, RequestOptions, Thinking};
use super::server::Host;
use super::text_size::TextSize;

/// A table's rows as JSON objects can take several times the tokens of the table.
const ANSWER_TOKENS_PER_INPUT_TOKEN: u64 = 3;

/// What a request is for: a chat, or an extraction in one of its modes.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    #[cfg(feature = "client")]
    Chat,
    Json,
    Tool,
    /// The function's schema is the output format.
    JsonSchema(&'a Function),
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub purpose: Purpose<'a>,
    pub model: &'a str,
    pub options: &'a RequestOptions,
    /// The system message. An empty one is not sent.
    pub system: &'a str,
    /// The worked examples, which every request of an extractor starts with.
    pub examples: &'a [Message],
    pub conversation: &'a [Message],
    pub functions: &'a [Function],
    pub overrides: RetryOverrides<'a>,
}

/// How a request is changed in the light of what happened to earlier ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct RetryOverrides<'a> {
    /// Replaces the default limit on output, after a reply was cut off.
    pub raised_limit: Option<u32>,
    /// The most that our limit on output may grow to for the sake of a long input.
    pub growth_cap: Option<u32>,
    /// The optional fields that the server has refused. They are left out.
    pub refused: &'a [OptionalField],
    /// Whether to ask for a stream. It is turned off after a stream that could not be read.
    pub stream: bool,
}

impl<'a> Request<'a> {
    /// Every message after the system message, in order.
    pub(super) fn messages(&self) -> impl Iterator<Item = &'a Message> + use<'a> {
        self.examples.iter().chain(self.conversation)
    }

    /// The URL, the data or the id of each image and file, whichever message it is in.
    pub(crate) fn attachments(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.messages().filter_map(Message::input).flat_map(Input::attachments)
    }

    /// The user's messages, in order.
    #[cfg(feature = "cache")]
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &'a Input> + use<'a> {
        self.messages().filter_map(|message| match message {
            Message::User(input) => Some(input),
            _ => None,
        })
    }

    fn is_extraction(&self) -> bool {
        matches!(self.purpose, Purpose::Json | Purpose::Tool | Purpose::JsonSchema(_))
    }

    /// Whether the tools are sent strict. The service takes tools that are all strict, or none.
    pub(super) fn strict(&self) -> bool {
        self.options.strict && self.functions.iter().all(|tool| tool.parameters.is_some())
    }

    /// How much the model is to think. `None` leaves it to the server.
    pub(super) fn thinking(&self) -> Option<Thinking> {
        match self.options.thinking {
            None if self.is_extraction() => Some(Thinking::Off),
            chosen => chosen,
        }
    }

    /// The thinking level to send to `host`. On a host other than DeepSeek, our default gives way
    /// to that host's own switch in `extra_body`.
    pub(super) fn thinking_for(&self, host: Host) -> Option<Thinking> {
        let has_own_switch = THINKING_SWITCHES
            .iter()
            .filter_map(|field| self.options.extra.get(*field))
            .any(|value| !value.is_null());
        if host != Host::DeepSeek && has_own_switch {
            return self.options.thinking;
        }
        self.thinking()
    }

    /// The limit on output to send. `None` leaves it to `extra_body` or to the server.
    pub(super) fn max_tokens(&self) -> Option<u32> {
        if self.options.limits_output() {
            return self.options.max_tokens;
        }
        Some(self.grown_with_input(self.usual_limit()?))
    }

    /// Our limit on output for a short text. `None` leaves it to the server.
    fn usual_limit(&self) -> Option<u32> {
        if let Some(tokens) = self.overrides.raised_limit {
            return Some(tokens);
        }
        let thinking = self.thinking()?;
        if !self.is_extraction() && thinking != Thinking::Off {
            return None;
        }
        Some(thinking.default_limit())
    }

    /// `limit`, with room for the answer to an extraction's input. A limit that was raised gets
    /// as many times that room.
    fn grown_with_input(&self, limit: u32) -> u32 {
        if !self.is_extraction() {
            return limit;
        }
        let mut input = TextSize::default();
        for message in self.conversation.iter().filter_map(Message::input) {
            input.add(&message.text);
        }
        let answer = input.tokens() * ANSWER_TOKENS_PER_INPUT_TOKEN;
        let extra = answer.saturating_sub(Thinking::Off.default_limit().into());

        let grown = u64::from(limit) + extra * u64::from(limit) / u64::from(self.default_limit());
        let cap = self.overrides.growth_cap.unwrap_or(MAX_OUTPUT).clamp(limit, MAX_OUTPUT);
        u32::try_from(grown).unwrap_or(u32::MAX).min(cap)
    }

    /// DeepSeek's own limit for the level of thinking.
    fn default_limit(&self) -> u32 {
        self.thinking().unwrap_or(Thinking::High).default_limit()
    }

    /// The limit on output before it has grown with the input, if we may raise it. We may not if
    /// the caller chose it, or if the server refuses to be sent one.
    pub(crate) fn raisable_limit(&self) -> Option<u32> {
        let is_refused = self.overrides.refused.contains(&OptionalField::OutputLimit);
        if is_refused || self.options.limits_output() {
            return None;
        }
        Some(self.usual_limit().unwrap_or(self.default_limit()))
    }

    /// The limit on output that this request runs under, whoever has set it.
    pub(crate) fn output_limit(&self) -> u32 {
        self.options.extra_limit().or(self.max_tokens()).unwrap_or(self.default_limit())
    }

    /// The tool that the model must call. DeepSeek refuses a forced call while it thinks.
    pub(super) fn forced(&self) -> Option<&'a str> {
        if !self.is_extraction() || self.thinking() != Some(Thinking::Off) {
            return None;
        }
        let function = self.functions.first()?;
        Some(&function.name)
    }

    /// Whether the reasoning of an earlier reply is sent back. A chat without tools leaves it out,
    /// as the server would ignore it. Beside a call, the server demands it even then.
    pub(super) fn replays_reasoning(&self, message: &Assistant) -> bool {
        self.is_extraction() || self.involves_tools(message)
    }

    pub(super) fn involves_tools(&self, message: &Assistant) -> bool {
        !self.functions.is_empty() || !message.calls.is_empty()
    }

    /// Whether an earlier reply without reasoning must still have the field. DeepSeek demands it.
    /// Behind another host, a model that thinks may well be DeepSeek's.
    pub(super) fn demands_reasoning(&self, host: Host) -> bool {
        let asks_to_think = self.options.thinking.is_some_and(|level| level != Thinking::Off);
        if host == Host::DeepSeek || asks_to_think {
            return true;
        }
        self.messages().any(|message| match message {
            Message::Assistant(reply) => reply.reasoning.is_some(),
            _ => false,
        })
    }
}
