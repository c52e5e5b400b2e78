//! Guesses the tokens of a text from its bytes. The crate has no tokenizer.

/// Words take about four bytes to a token, in English and in Chinese. Three errs on the high side.
const WORD_BYTES_PER_TOKEN: u64 = 3;

/// The size of some text, which may come in pieces.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextSize {
    pub bytes: u64,
    /// How many of the bytes are digits or punctuation. In a table, each may be a token.
    symbols: u64,
}

impl TextSize {
    pub(crate) fn of(text: &[u8]) -> Self {
        let is_symbol = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_punctuation();
        Self { bytes: text.len() as u64, symbols: text.iter().filter(is_symbol).count() as u64 }
    }

    pub(crate) fn add(&mut self, text: &str) {
        let piece = Self::of(text.as_bytes());
        self.bytes += piece.bytes;
        self.symbols += piece.symbols;
    }

    #[cfg(feature = "client")]
    pub(crate) fn remove(&mut self, text: &str) {
        let piece = Self::of(text.as_bytes());
        self.bytes = self.bytes.saturating_sub(piece.bytes);
        self.symbols = self.symbols.saturating_sub(piece.symbols);
    }

    #[cfg(feature = "client")]
    pub(crate) fn is_empty(self) -> bool {
        self.bytes == 0
    }

    /// A guess that errs on the high side.
    pub(crate) fn tokens(self) -> u64 {
        let word_bytes = self.bytes.saturating_sub(self.symbols);
        self.symbols + word_bytes.div_ceil(WORD_BYTES_PER_TOKEN)
    }
}
