//! How long an extraction, or a step of a chat, may take.

use std::time::Duration;

/// DeepSeek may queue a request for 15 minutes.
const DEFAULT: Duration = Duration::from_secs(20 * 60);

/// Under half of the 70 to 100 that `deepseek-v4-pro` is reported to write.
const SLOW_TOKENS_PER_SECOND: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Deadline {
    /// It limits the waiting, and not the writing of a reply, which is paid for either way.
    Default,
    /// The caller's own, which covers everything.
    Fixed(Duration),
}

impl Deadline {
    pub(super) fn duration(self) -> Duration {
        match self {
            Self::Default => DEFAULT,
            Self::Fixed(duration) => duration,
        }
    }

    /// The time that is not counted for a request with this limit on output. A reply that is not
    /// streamed shows no sign of being written, so it gets the time that all those tokens take.
    pub(super) fn time_to_write(self, tokens: u64) -> Duration {
        match self {
            Self::Default => Duration::from_secs(tokens / SLOW_TOKENS_PER_SECOND),
            Self::Fixed(_) => Duration::ZERO,
        }
    }
}
