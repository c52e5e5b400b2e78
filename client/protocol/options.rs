//! The caller's settings that become fields of a request.

use serde_json::{Map, Value};

use super::server::Host;
use crate::outcome::{Error, Result};

/// The most that DeepSeek takes as `max_tokens`.
pub(crate) const MAX_OUTPUT: u32 = 393_216;

/// The names under which hosts take the limit on output.
const OUTPUT_LIMIT_FIELDS: [&str; 3] = ["max_tokens", "max_output_tokens", "max_completion_tokens"];

/// How much the model reasons before it answers.
///
/// Reasoning is billed as output. It is off for an extraction unless you ask for it.
///
/// ```
/// use deepseek_typed::{Session, Thinking};
///
/// let mut session = Session::<u8>::builder().thinking(Thinking::Low).start("a baker's dozen")?;
/// assert!(session.request()?.body().contains(r#""reasoning_effort":"low""#));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Thinking {
    /// Not at all. This is the default for extraction.
    Off,
    /// A little.
    Low,
    /// DeepSeek's own default, and so that of a chat.
    High,
    /// As much as it can.
    Max,
}

impl Thinking {
    /// The value of `reasoning_effort`.
    pub(super) fn effort(self) -> &'static str {
        match self {
            Self::Off => "none",
            Self::Low => "low",
            Self::High => "high",
            Self::Max => "max",
        }
    }

    /// DeepSeek's default `max_tokens`, which has to hold the reasoning too.
    pub(super) fn default_limit(self) -> u32 {
        match self {
            Self::Off => 8192,
            Self::Low | Self::High => 65_536,
            Self::Max => 131_072,
        }
    }
}

/// What the caller chose. `None` leaves the choice to our default, or to the server.
#[derive(Clone)]
pub(crate) struct RequestOptions {
    pub thinking: Option<Thinking>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub strict: bool,
    /// The fields from `extra_body`. Each replaces our field of that name.
    pub extra: Map<String, Value>,
}

impl Default for RequestOptions {
    fn default() -> Self {
        Self {
            thinking: None,
            max_tokens: None,
            temperature: None,
            strict: true,
            extra: Map::new(),
        }
    }
}

impl RequestOptions {
    /// Whether the caller chose the limit on output, which is then never raised.
    pub(super) fn limits_output(&self) -> bool {
        self.max_tokens.is_some()
            || OUTPUT_LIMIT_FIELDS.iter().any(|field| self.extra.contains_key(*field))
    }

    /// The limit on output that the caller gave through `extra_body`.
    pub(super) fn extra_limit(&self) -> Option<u32> {
        let tokens =
            OUTPUT_LIMIT_FIELDS.iter().find_map(|field| self.extra.get(*field)?.as_u64())?;
        Some(u32::try_from(tokens).unwrap_or(u32::MAX))
    }

    /// Fails if a number is outside what `host` takes.
    pub(super) fn check(&self, host: Host) -> Result<()> {
        let most = if host == Host::DeepSeek { MAX_OUTPUT } else { u32::MAX };
        if let Some(tokens) = self.max_tokens
            && !(1..=most).contains(&tokens)
        {
            let message = format!("`max_tokens` is {tokens}; it must be from 1 to {most}");
            return Err(Error::config(message));
        }
        if let Some(temperature) = self.temperature
            && !(0.0..=2.0).contains(&temperature)
        {
            let message = format!("`temperature` is {temperature}; it must be from 0 to 2");
            return Err(Error::config(message));
        }
        Ok(())
    }
}
