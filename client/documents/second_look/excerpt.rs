//! The text of one look: rows from several places, each below its caption, header and section.
//!
//! It has only the caller's own lines, so it reads as a shorter copy of the document.

use std::ops::Range;

use deepseek_typed_runtime::Pieces;

use crate::documents::rows::Outline;

/// Some rows of a text, with their context.
#[derive(Default)]
pub(in crate::documents) struct Excerpt {
    pub text: String,
    /// The blocks that it asks about, in its own order. That of a look is the text's.
    pub(super) rows: Vec<usize>,
    pub pieces: Pieces,
    /// Every block in it, the context included.
    blocks: Vec<usize>,
    /// The context of its last row.
    context: Vec<usize>,
}

impl Excerpt {
    /// Excerpts that hold all of `rows`. One passes `size` only for a row or a context that fills it.
    pub(super) fn pack(outline: &Outline, rows: &[usize], size: usize) -> Vec<Self> {
        let mut excerpts = Vec::new();
        let mut excerpt = Self::default();
        for &row in rows {
            let context = outline.context_of(row);
            let added = excerpt.lacking(&context).iter().chain([&row]);
            let len: usize = added.map(|block| outline.text_of(*block).len() + 2).sum();
            // Under a header of a chunk's size, each row would have a request of its own.
            let context_len: usize =
                context.iter().map(|block| outline.text_of(*block).len()).sum();
            let limit = size.max(2 * context_len);
            if !excerpt.rows.is_empty() && excerpt.text.len() + len > limit {
                excerpts.push(std::mem::take(&mut excerpt));
            }
            excerpt.push_row(outline, row, context);
        }
        if !excerpt.rows.is_empty() {
            excerpts.push(excerpt);
        }
        excerpts
    }

    /// One excerpt with all of `rows`, in that order.
    pub(super) fn of(outline: &Outline, rows: &[usize]) -> Self {
        let mut excerpt = Self::default();
        for &row in rows {
            excerpt.push_row(outline, row, outline.context_of(row));
        }
        excerpt
    }

    /// Two excerpts with half of its rows each, if it has several.
    pub(in crate::documents) fn split_in_two(&self, outline: &Outline) -> Option<Vec<Self>> {
        let (first, second) = self.rows.split_at(self.rows.len() / 2);
        (!first.is_empty()).then(|| vec![Self::of(outline, first), Self::of(outline, second)])
    }

    /// Where it stands in the whole text.
    pub(in crate::documents) fn first_to_last_row(&self, outline: &Outline) -> Range<usize> {
        let first = self.rows.iter().copied().min().unwrap_or_default();
        let last = self.rows.iter().copied().max().unwrap_or_default();
        outline.blocks[first].span.start..outline.blocks[last].span.end
    }

    /// Its rows and their context, in the text's order.
    pub(super) fn sorted_blocks(&self) -> Vec<usize> {
        let mut blocks = self.blocks.clone();
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }

    /// The part of `context` that the last row does not stand under already.
    fn lacking<'c>(&self, context: &'c [usize]) -> &'c [usize] {
        let shared = context.iter().zip(&self.context).take_while(|(new, old)| new == old);
        &context[shared.count()..]
    }

    fn push_row(&mut self, outline: &Outline, row: usize, context: Vec<usize>) {
        for &block in self.lacking(&context).iter().chain([&row]) {
            self.push_block(outline, block);
        }
        self.rows.push(row);
        self.context = context;
    }

    fn push_block(&mut self, outline: &Outline, block: usize) {
        let span = outline.blocks[block].span.clone();
        if let Some(&previous) = self.blocks.last()
            && outline.blocks[previous].span.end != span.start
        {
            if !self.text.ends_with(['\n', '\r']) {
                self.text.push('\n');
            }
            // The blank line that parts two records in the text parts them here too.
            if outline.follows_blank_line(block) {
                self.text.push('\n');
            }
        }
        self.blocks.push(block);
        self.pieces.push(self.text.len(), span);
        self.text.push_str(outline.text_of(block));
    }
}
