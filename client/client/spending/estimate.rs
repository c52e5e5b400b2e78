//! Bounds and guesses the tokens of a request before it is sent.

use crate::outcome::Usage;
use crate::protocol::{Request, TextSize};

/// The length of an image's URL says nothing of its tokens, so each image counts as this many.
const TOKENS_PER_IMAGE: u64 = 1024;

/// Covers the words that a host adds to a prompt, such as DeepSeek's on how to call tools.
const TEMPLATE_TOKENS: u64 = 512;

/// What is known of a request's tokens before it is sent.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    /// The most that it can use: a token for every byte, none of them cached, and all of its limit
    /// on output.
    pub worst_case: Usage,
    /// The input to count if the service reports none.
    pub input_tokens: u64,
}

impl Estimate {
    /// `body` is the JSON of `request`.
    pub(crate) fn of(request: &Request, body: &[u8]) -> Self {
        let mut text = TextSize::of(body);
        let mut image_tokens = 0;
        for attachment in request.attachments() {
            text.remove(attachment);
            image_tokens += TOKENS_PER_IMAGE;
        }
        let worst_case = Usage {
            cache_miss: text.bytes + image_tokens + TEMPLATE_TOKENS,
            output: request.output_limit().into(),
            ..Usage::default()
        };
        Self { worst_case, input_tokens: text.tokens() + image_tokens }
    }
}
