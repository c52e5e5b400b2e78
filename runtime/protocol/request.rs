//! What a request asks for.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use super::hosts::THINKING_SWITCHES;
use super::{Assistant, Host, Input, Message};
use crate::Error;
use crate::schema::choices::Choices;
use crate::schema::{Tool, render};

/// The most that DeepSeek takes as `max_tokens`.
pub(crate) const MAX_OUTPUT: u32 = 393_216;

/// How much the model reasons before it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Thinking {
    /// Not at all; the default for extraction.
    Off,
    /// A little.
    Low,
    /// DeepSeek's own default, and so that of a chat.
    High,
    /// As much as it can.
    Max,
}

impl Thinking {
    pub(super) fn effort(self) -> &'static str {
        match self {
            Self::Off => "none",
            Self::Low => "low",
            Self::High => "high",
            Self::Max => "max",
        }
    }

    /// DeepSeek's default `max_tokens`, which has to hold the reasoning too.
    pub(crate) fn default_limit(self) -> u32 {
        match self {
            Self::Off => 8192,
            Self::Low | Self::High => 65_536,
            Self::Max => 131_072,
        }
    }
}

/// What the caller set on an extractor or a chat.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub model: Option<String>,
    pub thinking: Option<Thinking>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub strict: bool,
    pub repairs: bool,
    pub choices: Arc<[Choices]>,
    pub extra: Map<String, Value>,
    /// A mistake in a setter, which has no way to return it.
    pub mistake: Option<String>,
}

impl Options {
    pub(crate) fn new() -> Self {
        Self { strict: true, repairs: true, ..Self::default() }
    }

    pub(crate) fn add_extra(&mut self, fields: impl Serialize) {
        const OWN: [&str; 4] = ["messages", "input", "tools", "stream"];
        let Ok(Value::Object(mut fields)) = serde_json::to_value(fields) else {
            self.mistake = Some("`extra_body` must serialise to a JSON object".to_owned());
            return;
        };
        if let Some(own) = OWN.iter().find(|own| fields.contains_key(**own)) {
            self.mistake =
                Some(format!("`extra_body` cannot set `{own}`; the crate writes that field"));
        }
        self.extra.append(&mut fields);
    }

    /// Whether the caller chose the limit on output, which is then never raised.
    pub(crate) fn limits_output(&self) -> bool {
        let keys = ["max_tokens", "max_output_tokens", "max_completion_tokens"];
        self.max_tokens.is_some() || keys.iter().any(|key| self.extra.contains_key(*key))
    }

    pub(super) fn check(&self, host: Host) -> Result<(), Error> {
        let most = if host == Host::DeepSeek { MAX_OUTPUT } else { u32::MAX };
        let mistake = match self {
            Self { mistake: Some(mistake), .. } => mistake.clone(),
            Self { max_tokens: Some(tokens), .. } if !(1..=most).contains(tokens) => {
                format!("`max_tokens` is {tokens}; it must be from 1 to {most}")
            }
            Self { temperature: Some(temperature), .. } if !(0.0..=2.0).contains(temperature) => {
                format!("`temperature` is {temperature}; it must be from 0 to 2")
            }
            Self { model: Some(model), .. } if model.is_empty() => "`model` is empty".to_owned(),
            _ => return Ok(()),
        };
        Err(Error::config(mistake))
    }
}

/// What a request is for: a chat, or an extraction in one of its modes.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Chat,
    Json,
    Tool,
    JsonSchema(&'a Function),
}

/// A tool as it is sent.
#[derive(Clone)]
pub(crate) struct Function {
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    /// In standard JSON Schema.
    pub schema: Cow<'static, str>,
    /// In DeepSeek's strict dialect, unless the schema is the caller's own.
    pub parameters: Option<Cow<'static, str>>,
}

impl Function {
    pub(crate) fn new(tool: &Tool, choices: &[Choices]) -> Result<Self, String> {
        let (root, mut texts) = (&tool.root, [tool.schema, tool.parameters].map(Cow::Borrowed));
        if !Choices::used_by(choices, root)?.is_empty() {
            let text = |kind| render::with_choices(kind, root, choices).map(Cow::Owned);
            texts = [text(render::SCHEMA)?, text(render::PARAMETERS)?];
        }
        let ([schema, strict], name, description) = (texts, root.tool.into(), root.doc.raw.into());
        Ok(Self { name, description, schema, parameters: Some(strict) })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub purpose: Purpose<'a>,
    pub model: &'a str,
    pub options: &'a Options,
    pub system: &'a str,
    /// The part that every request shares, and the rest.
    pub messages: [&'a [Message]; 2],
    pub functions: &'a [Function],
    pub overrides: RetryOverrides<'a>,
}

/// What a turn has learnt or chosen on its way to this request.
#[derive(Clone, Copy, Default)]
pub(crate) struct RetryOverrides<'a> {
    /// Replaces the default after a reply was cut off.
    pub raised_limit: Option<u32>,
    /// The optional fields that the server has refused.
    pub refused: &'a [&'static str],
    pub stream: bool,
}

impl<'a> Request<'a> {
    fn extracts(&self) -> bool {
        !matches!(self.purpose, Purpose::Chat)
    }

    /// The service takes tools that are all strict, or none.
    pub(super) fn strict(&self) -> bool {
        self.options.strict && self.functions.iter().all(|tool| tool.parameters.is_some())
    }

    pub(super) fn messages(&self) -> impl Iterator<Item = &'a Message> + use<'a> {
        self.messages.into_iter().flatten()
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &'a Input> + use<'a> {
        self.messages().filter_map(|it| if let Message::User(it) = it { Some(it) } else { None })
    }

    /// `None` leaves it to the server.
    pub(crate) fn thinking(&self) -> Option<Thinking> {
        self.options.thinking.or(self.extracts().then_some(Thinking::Off))
    }

    /// On another host our default gives way to that host's own switch in `extra_body`.
    pub(super) fn thinking_for(&self, host: Host) -> Option<Thinking> {
        let is_set =
            |key: &&str| self.options.extra.get(*key).is_some_and(|value| !value.is_null());
        let own_switch = host != Host::DeepSeek && THINKING_SWITCHES.iter().any(is_set);
        if own_switch { self.options.thinking } else { self.thinking() }
    }

    pub(crate) fn max_tokens(&self) -> Option<u32> {
        let by_default = self.extracts() || self.thinking() == Some(Thinking::Off);
        let thinking = self.thinking().filter(|_| by_default && !self.options.limits_output());
        let default = thinking.map(Thinking::default_limit);
        self.options.max_tokens.or(self.overrides.raised_limit).or(default)
    }

    /// The tool that the model must call. DeepSeek refuses a forced call while it thinks.
    pub(crate) fn forced(&self) -> Option<&'a str> {
        let may = self.extracts() && self.thinking() == Some(Thinking::Off);
        self.functions.first().filter(|_| may).map(|function| &*function.name)
    }

    /// A chat without tools leaves reasoning out, as the server would ignore it, except beside a
    /// call, where the server demands it even then.
    pub(super) fn replays_reasoning(&self, message: &Assistant) -> bool {
        self.extracts() || self.involves_tools(message)
    }

    pub(super) fn involves_tools(&self, message: &Assistant) -> bool {
        !self.functions.is_empty() || !message.calls.is_empty()
    }

    /// Whether a message without reasoning must still have the field. Behind another host, a
    /// model that has reasoned once may well be DeepSeek's.
    pub(super) fn demands_reasoning(&self, host: Host) -> bool {
        let reasoned = |it: &_| matches!(it, Message::Assistant(it) if it.reasoning.is_some());
        let thinks = self.options.thinking.is_some_and(|thinking| thinking != Thinking::Off);
        host == Host::DeepSeek || thinks || self.messages().any(reasoned)
    }
}
