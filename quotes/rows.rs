//! Says how far apart two positions of a text are, in rows and paragraphs.
//!
//! A row is what one item is usually written in: a sentence, a table's row, or a line of a list.

use std::ops::Range;

use crate::delimiters::is_table_row;
use crate::layout::{Break, LINE_ENDS, Layout, Start};

/// A line is not wrapped prose if more lines and clauses than this come before its sentence ends.
/// It is then taken for a line of a list without punctuation.
const MAX_WRAPPED_LINES: usize = 8;
/// Prose is wrapped at this many bytes or more. A shorter line ends because its row does.
const MIN_WRAPPED_LEN: usize = 20;
/// The same, where the next line starts with a capital or a digit, as a new row would.
const MIN_WRAPPED_LEN_BEFORE_CAPITAL: usize = 40;

/// The rows of one text. Each list has the positions at which a unit starts, in order. A start of
/// a paragraph is also that of a row, and a start of a row is also that of a clause.
///
/// The last unit of each kind ends at `usize::MAX`. So compare with the ranges that the `_around`
/// methods give, and do not slice the text with them.
#[derive(Default)]
pub(crate) struct Rows {
    clauses: Vec<usize>,
    rows: Vec<usize>,
    /// The clauses and rows that start a line.
    lines: Vec<usize>,
    paragraphs: Vec<usize>,
    /// The lines that are rows of a table.
    table_rows: Vec<usize>,
}

/// How many of each unit start between two positions.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    pub clauses: usize,
    pub rows: usize,
    pub lines: usize,
    pub paragraphs: usize,
}

impl Rows {
    pub(crate) fn new(text: &str) -> Self {
        let layout = Layout::new(text);
        let starts = layout.starts();
        let mut rows = Self::default();
        for (index, start) in starts.iter().enumerate() {
            if start.after == Break::Line && is_wrapped(text, &starts[index..]) {
                continue;
            }
            rows.clauses.push(start.at);
            if start.after != Break::Clause {
                rows.rows.push(start.at);
            }
            if starts_line(text, start.at) {
                rows.lines.push(start.at);
            }
            if start.after == Break::Paragraph {
                rows.paragraphs.push(start.at);
            }
        }

        for &start in [0].iter().chain(&rows.lines) {
            if text[start..].split(LINE_ENDS).next().is_some_and(is_table_row) {
                rows.table_rows.push(start);
            }
        }
        rows
    }

    /// Whether `row`, which [`Self::row_around`] gave, is a row of a table.
    pub(crate) fn is_table_row(&self, row: &Range<usize>) -> bool {
        self.table_rows.binary_search(&row.start).is_ok()
    }

    pub(crate) fn clause_around(&self, span: &Range<usize>) -> Range<usize> {
        unit_around(&self.clauses, span)
    }

    /// The bytes of the row or rows that `span` is in.
    pub(crate) fn row_around(&self, span: &Range<usize>) -> Range<usize> {
        unit_around(&self.rows, span)
    }

    /// How many rows stand before the one that has the byte `at`.
    pub(crate) fn row_number(&self, at: usize) -> usize {
        self.rows.partition_point(|start| *start <= at)
    }

    /// The bytes of the rows with these `numbers`.
    pub(crate) fn bytes_of(&self, numbers: Range<usize>) -> Range<usize> {
        let start_of = |number: usize| match number.checked_sub(1) {
            Some(index) => self.rows.get(index).copied().unwrap_or(usize::MAX),
            None => 0,
        };
        start_of(numbers.start)..start_of(numbers.end)
    }

    pub(crate) fn paragraph_around(&self, span: &Range<usize>) -> Range<usize> {
        unit_around(&self.paragraphs, span)
    }

    /// Counts the units that start after the earlier span, up to and including the later one's start.
    pub(crate) fn between(&self, one: &Range<usize>, other: &Range<usize>) -> Separation {
        let gap = gap_between(one, other);
        let count = |starts: &[usize]| {
            let from_gap = &starts[starts.partition_point(|at| *at < gap.start)..];
            from_gap.partition_point(|at| *at <= gap.end)
        };
        if overlap(one, other) {
            return Separation { clauses: 0, rows: 0, lines: 0, paragraphs: 0 };
        }
        Separation {
            clauses: count(&self.clauses),
            rows: count(&self.rows),
            lines: count(&self.lines),
            paragraphs: count(&self.paragraphs),
        }
    }
}

/// Whether two spans share a byte.
pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// The bytes between two spans. There are none if the spans overlap.
pub(crate) fn gap_between(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    let start = one.end.min(other.end);
    start..start.max(one.start).max(other.start)
}

#[inline(never)]
fn unit_around(starts: &[usize], span: &Range<usize>) -> Range<usize> {
    let started = &starts[..starts.partition_point(|at| *at <= span.start)];
    let next = starts.get(starts.partition_point(|at| *at < span.end));
    started.last().copied().unwrap_or(0)..next.copied().unwrap_or(usize::MAX)
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = &text[..at];
    before[before.trim_end().len()..].contains(LINE_ENDS)
}

/// Whether the line break at the first of `starts` is inside a sentence of wrapped prose: the line
/// before it is long, and a sentence ends within a few lines.
fn is_wrapped(text: &str, starts: &[Start]) -> bool {
    let (before, after) = text.split_at(starts[0].at);
    let before = before.trim_end();
    let could_start_row = after.starts_with(|ch: char| ch.is_uppercase() || ch.is_numeric());
    let min_len = if could_start_row { MIN_WRAPPED_LEN_BEFORE_CAPITAL } else { MIN_WRAPPED_LEN };
    // A chunk of a long text may start in the middle of a line. The next lines then show the width.
    let line_len = match before.rsplit_once(LINE_ENDS) {
        Some((_, line)) => line.len(),
        None => before.len().max(width_at_start_of(after)),
    };
    // A semicolon at the end of a line closes an item of a list.
    if line_len < min_len || before.ends_with([';', '；']) {
        return false;
    }

    let mut later = starts.iter().take(MAX_WRAPPED_LINES);
    let end = match later.find(|start| start.after >= Break::Sentence) {
        Some(start) => start.at,
        None if starts.len() <= MAX_WRAPPED_LINES => text.len(),
        None => return false,
    };
    let sentence = text[..end].trim_end().trim_end_matches(['"', '”', '’', ')', '*']);
    // A colon ends the sentence that introduces a list.
    sentence.ends_with(['.', '!', '?', ':', '。', '！', '？', '：'])
}

/// The longer of the first two lines of `text`. One is not enough, since it may end a paragraph.
fn width_at_start_of(text: &str) -> usize {
    let lines = text.split(LINE_ENDS).filter(|line| !line.trim().is_empty());
    lines.take(2).map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::Rows;

    /// Whether the first and the last character of `text` are in one row.
    fn is_one_row(text: &str) -> bool {
        Rows::new(text).between(&(0..1), &(text.len() - 1..text.len())).rows == 0
    }

    #[test]
    fn a_wrapped_sentence_is_one_row() {
        assert!(is_one_row("The tenant, Dr. Byron, shall\npay the rent."));
        assert!(is_one_row("The tenant shall pay the rent of the flat to\r\nAcme Ltd. in May."));
    }

    #[test]
    fn a_text_may_start_in_the_middle_of_a_wrapped_line() {
        assert!(is_one_row("We paid Acme\n5 pounds for the bolts that it sent us in May."));

        let text = "We paid Acme\n5 pounds.\n\nThat was for the bolts that it sent us in May.";
        assert_eq!(Rows::new(text).row_around(&(0..2)), 0..text.find("That").unwrap());
    }

    #[test]
    fn lines_without_punctuation_are_rows() {
        assert!(!is_one_row("a bolt of the usual size 5\na nut of the usual size 6"));
        assert!(!is_one_row("bolt 5\nnut 6."));
    }

    #[test]
    fn a_quote_that_ends_its_sentence_is_not_in_the_next() {
        let rows = Rows::new("停药。开始");
        assert_eq!(rows.between(&(0..9), &(9..15)).rows, 1);
        assert_eq!(rows.row_around(&(0..9)), 0..9);
    }
}
