//! Finds where the JSON starts in a reply that is still arriving.
//!
//! That is the first `{` or `[` outside a block of reasoning. A host that does not separate the
//! reasoning, such as llama.cpp under some settings of `reasoning_format`, sends text like
//! `<think>Is it {"n": 1}?</think>{"n": 2}`.

use deepseek_typed_runtime::locate::reasoning_change;

/// How far the search has got.
pub(super) struct Preamble {
    /// How many bytes have been searched.
    searched: usize,
    open_reasoning_blocks: usize,
}

impl Preamble {
    pub(super) fn starting_at(offset: usize) -> Self {
        Self { searched: offset, open_reasoning_blocks: 0 }
    }

    /// Searches what is new in `text`, and gives the offset of the opening bracket if it is there.
    pub(super) fn find_json(&mut self, text: &str) -> Option<usize> {
        for at in self.searched..text.len() {
            match text.as_bytes()[at] {
                b'{' | b'[' if self.open_reasoning_blocks == 0 => return Some(at),
                b'>' => self.count_tag(&text[..=at]),
                _ => {}
            }
        }
        self.searched = text.len();
        None
    }

    /// Takes note if `text` ends in a tag such as `<think>` or `</think>`.
    fn count_tag(&mut self, text: &str) {
        let change = reasoning_change(text);
        self.open_reasoning_blocks = self.open_reasoning_blocks.saturating_add_signed(change);
    }
}
