//! Says which parts of a text are rows, and which lines above each give it its meaning.
//!
//! Cutting, a chunk's context and the second look all ask this module, so they agree on what a row
//! is. It goes by the form of the lines, and not by a table's syntax:
//!
//! 1. `lines` splits the text, `cells` splits a line, and `form` says what a line looks like.
//! 2. `roles` tells rows from labels and prose. It leaves the lines of one cell to `lists`, the rows
//!    that lack a value to `empty_values`, and the headers that have some to `headers`.
//! 3. `blocks`, `indented` and `records` join the lines of a row that takes several. `field_words`
//!    finds the names of fields that have no colon.
//! 4. `tables` finds the caption, the header and the section of each row.

mod blocks;
mod cells;
mod empty_values;
mod field_words;
mod form;
mod headers;
mod indented;
mod lines;
mod lists;
mod records;
mod role;
mod roles;
mod tables;

use std::ops::Range;

use self::blocks::{Block, find_blocks};
pub(super) use self::cells::with_tabs;
use self::lines::{Line, split_lines};
pub(super) use self::lists::ends_mid_sentence;
use self::records::join_records;
use self::role::Role;
use self::roles::find_roles;
use self::tables::{Run, find_runs};

/// The rows of one text, and the other lines among them. Blocks are known by their indices.
pub(super) struct Outline<'a> {
    pub text: &'a str,
    pub lines: Vec<Line<'a>>,
    pub blocks: Vec<Block>,
    runs: Vec<Run>,
    headings: Vec<Heading>,
}

struct Heading {
    block: usize,
    level: usize,
    /// The index of the heading that this one stands under.
    parent: Option<usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let lines = split_lines(text);
        let blocks = join_records(&lines, &find_blocks(&lines, &find_roles(&lines)));
        let runs = find_runs(&lines, &blocks);
        Self { text, headings: find_headings(&blocks), lines, blocks, runs }
    }

    /// The blocks that have a byte in `range`.
    pub(super) fn blocks_in(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.blocks.partition_point(|block| block.span.end <= range.start);
        first..self.blocks.partition_point(|block| block.span.start < range.end).max(first)
    }

    /// The headings of the sections that `block` is in, the outermost first.
    pub(super) fn headings_of(&self, block: usize) -> Vec<usize> {
        let begun = self.headings.partition_point(|heading| heading.block <= block);

        let mut above = Vec::new();
        let mut next = begun.checked_sub(1);
        while let Some(index) = next {
            above.push(self.headings[index].block);
            next = self.headings[index].parent;
        }
        above.reverse();
        above
    }

    /// The captions, headers and sections of the rows among `blocks`, in the text's order.
    pub(super) fn labels_of(&self, blocks: Range<usize>) -> Vec<usize> {
        let runs = self.runs_in(blocks).iter();
        let mut labels: Vec<usize> = runs.flat_map(|run| run.context.iter().copied()).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// The headings and the labels of a row, in the text's order.
    pub(super) fn context_of(&self, row: usize) -> Vec<usize> {
        let mut context = [self.headings_of(row), self.labels_of(row..row + 1)].concat();
        context.sort_unstable();
        context
    }

    /// Whether two blocks say the same under the same labels.
    pub(super) fn are_copies(&self, one: usize, other: usize) -> bool {
        self.text_of(one).split_whitespace().eq(self.text_of(other).split_whitespace())
            && self.labels_of(one..one + 1) == self.labels_of(other..other + 1)
    }

    /// A number that the rows of one table share, on all of its pages.
    pub(super) fn table_of(&self, row: usize) -> Option<usize> {
        self.runs_in(row..row + 1).first().map(|run| run.table)
    }

    /// Whether the row ends its run, and is unlike the row above it, as most totals are.
    pub(super) fn is_odd_last_row(&self, row: usize) -> bool {
        let [run] = self.runs_in(row..row + 1) else { return false };
        let form_of = |block: usize| &self.lines[self.blocks[block].main_line].form;
        if row + 1 < run.rows.end {
            return false;
        }
        // A row that is alone on its page is held against the first of its table.
        let (above, last) =
            (form_of(if row > run.rows.start { row - 1 } else { run.table }), form_of(row));
        let opens_alike = above.pattern.get(..1) == last.pattern.get(..1);
        !last.resembles(above) && (!opens_alike || 2 * last.cells <= above.cells)
    }

    /// Where the block has its words and its numbers. It is the same in every syntax.
    pub(super) fn pattern_of(&self, block: usize) -> &str {
        &self.lines[self.blocks[block].main_line].form.pattern
    }

    /// What rows of one sort have in common: the name of a record's first field, or else the pattern.
    pub(super) fn kind_of(&self, block: usize) -> &str {
        let Block { lines, main_line, .. } = &self.blocks[block];
        let name = self.lines[*main_line].field_name().filter(|_| lines.len() > 1);
        name.unwrap_or(self.pattern_of(block))
    }

    /// The first word of the block's first cell, if that has one.
    pub(super) fn first_word_of(&self, block: usize) -> Option<&'a str> {
        let line = &self.lines[self.blocks[block].main_line];
        let text = line.content.split('<').map(|tag| tag.rsplit('>').next().unwrap_or(tag));
        let mut words = text.flat_map(|text| text.split(|ch: char| !ch.is_alphanumeric()));
        words.find(|word| !word.is_empty()).filter(|_| line.form.pattern.starts_with('a'))
    }

    /// Whether the block has cells or fields, and is not just a line of a list.
    pub(super) fn has_cells(&self, block: &Block) -> bool {
        let form = &self.lines[block.main_line].form;
        (form.cells > 1 && block.role != Role::Prose) || block.lines.len() > 1
    }

    /// Whether the block reads as a sentence, as a line of a transcript does.
    pub(super) fn is_sentence(&self, block: usize) -> bool {
        let block = &self.blocks[block];
        let line = &self.lines[block.main_line];
        !self.has_cells(block) && (line.form.is_sentence() || line.content.ends_with(['.', '。']))
    }

    pub(super) fn text_of(&self, block: usize) -> &'a str {
        &self.text[self.blocks[block].span.clone()]
    }

    /// The bytes of a block, without the white space around it.
    pub(super) fn trimmed_span(&self, block: usize) -> Range<usize> {
        let text = self.text_of(block).trim_start_matches('\u{feff}').trim_start();
        let start = self.blocks[block].span.end - text.len();
        start..start + text.trim_end().len()
    }

    pub(super) fn follows_blank_line(&self, block: usize) -> bool {
        self.lines[..self.blocks[block].lines.start].last().is_some_and(Line::is_blank)
    }

    fn runs_in(&self, blocks: Range<usize>) -> &[Run] {
        let later = &self.runs[self.runs.partition_point(|run| run.rows.end <= blocks.start)..];
        &later[..later.partition_point(|run| run.rows.start < blocks.end)]
    }
}

fn find_headings(blocks: &[Block]) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let Role::Heading(level) = block.role else { continue };

        let mut parent = headings.len().checked_sub(1);
        while let Some(above) = parent
            && headings[above].level >= level
        {
            parent = headings[above].parent;
        }
        headings.push(Heading { block: index, level, parent });
    }
    headings
}
