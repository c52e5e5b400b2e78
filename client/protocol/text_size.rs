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
    #[inline(never)]
    pub(crate) fn of(text: &[u8]) -> Self {
        // Without a branch, and with a count that fits a byte, many bytes are tested at once.
        let is_symbol = |byte: &u8| u8::from(byte.is_ascii_graphic() & !byte.is_ascii_alphabetic());
        let mut symbols = 0;
        for piece in text.chunks(128) {
            symbols += u64::from(piece.iter().map(is_symbol).sum::<u8>());
        }
        Self { bytes: text.len() as u64, symbols }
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
