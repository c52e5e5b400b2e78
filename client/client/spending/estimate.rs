//! Bounds and guesses token counts from the bytes of a text. The crate has no tokenizer.

use crate::outcome::Usage;
use crate::protocol::Request;

/// Words take about four bytes to a token, in English and in Chinese. Three errs on the high side.
const WORD_BYTES_PER_TOKEN: u64 = 3;

/// The length of an image's URL says nothing of its tokens, so each image counts as this many.
const TOKENS_PER_IMAGE: u64 = 1024;

/// Covers the words that a host adds to a prompt, such as DeepSeek's on how to call tools.
const TEMPLATE_TOKENS: u64 = 512;

/// The size of some text, which may come in pieces.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextSize {
    bytes: u64,
    /// How many of the bytes are digits or punctuation. In a table, each may be a token.
    symbols: u64,
}

impl TextSize {
    fn of(text: &[u8]) -> Self {
        let is_symbol = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_punctuation();
        Self { bytes: text.len() as u64, symbols: text.iter().filter(is_symbol).count() as u64 }
    }

    pub(crate) fn add(&mut self, text: &str) {
        let piece = Self::of(text.as_bytes());
        self.bytes += piece.bytes;
        self.symbols += piece.symbols;
    }

    fn remove(&mut self, text: &str) {
        let piece = Self::of(text.as_bytes());
        self.bytes = self.bytes.saturating_sub(piece.bytes);
        self.symbols = self.symbols.saturating_sub(piece.symbols);
    }

    pub(crate) fn is_empty(self) -> bool {
        self.bytes == 0
    }

    /// A guess that errs on the high side.
    pub(crate) fn tokens(self) -> u64 {
        let word_bytes = self.bytes.saturating_sub(self.symbols);
        self.symbols + word_bytes.div_ceil(WORD_BYTES_PER_TOKEN)
    }
}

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
