//! What a chunk lacks because it stands further up in the text: its headings and its table's header.
//!
//! The range of a chunk goes in, and the message to send before it comes out. Without that message
//! the model has to guess the columns of every chunk but the first.

use std::ops::Range;

use super::lines::Line;
use super::tables::Table;

/// Opens the message. The rest of it is the caller's text.
const LEAD: &str = "Context only: the next message is a part of a longer text, and stands under \
                    the lines below. Extract nothing from these lines, and do not quote them.";

/// The message repeats at most this much of one heading, so that its size has a bound.
const MAX_HEADING_BYTES: usize = 300;

/// The same for a table's header.
const MAX_HEADER_BYTES: usize = 4_000;

/// The headings and tables of a text.
pub(super) struct Outline<'a> {
    text: &'a str,
    headings: Vec<Heading>,
    tables: Vec<Table>,
}

struct Heading {
    span: Range<usize>,
    /// 1 for `#`, 2 for `##`, and so on.
    level: usize,
    /// The index of the heading that this one stands under.
    parent: Option<usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn new(text: &'a str, lines: &[Line], tables: Vec<Table>) -> Self {
        Self { text, headings: find_headings(lines), tables }
    }

    /// The message to send before `chunk`, or `None` if the chunk lacks nothing.
    pub(super) fn context_message(&self, chunk: &Range<usize>) -> Option<String> {
        let start = chunk.end - self.text[chunk.clone()].trim_start().len();

        let mut parts = Vec::new();
        for heading in self.headings_above(start) {
            parts.push(self.excerpt(&heading.span, MAX_HEADING_BYTES));
        }
        if let Some(table) = self.table_around(start) {
            parts.push(self.excerpt(&table.header, MAX_HEADER_BYTES));
        }

        if parts.is_empty() {
            return None;
        }
        Some(format!("{LEAD}\n\n{}", parts.join("\n\n")))
    }

    /// The headings of the sections around the byte `start`, the outermost first.
    fn headings_above(&self, start: usize) -> Vec<&Heading> {
        let begun = self.headings.partition_point(|heading| heading.span.start <= start);

        let mut above = Vec::new();
        let mut next = begun.checked_sub(1);
        while let Some(index) = next {
            let heading = &self.headings[index];
            if self.is_cut_off(&heading.span, start) {
                above.push(heading);
            }
            next = heading.parent;
        }
        above.reverse();
        above
    }

    /// The table that has its header before the byte `start`, and a row after it.
    fn table_around(&self, start: usize) -> Option<&Table> {
        let begun = self.tables.partition_point(|table| table.header.start <= start);
        let table = self.tables[..begun].last()?;
        if start < table.end() && self.is_cut_off(&table.header, start) {
            Some(table)
        } else {
            None
        }
    }

    /// Whether a chunk from `start` on lacks some of `span`, apart from white space.
    fn is_cut_off(&self, span: &Range<usize>, start: usize) -> bool {
        span.end <= start || !self.text[span.start..start].trim_start().is_empty()
    }

    fn excerpt(&self, span: &Range<usize>, max_bytes: usize) -> &str {
        let whole = self.text[span.clone()].trim_start_matches('\u{feff}').trim();
        &whole[..whole.floor_char_boundary(max_bytes)]
    }
}

/// The Markdown headings among `lines`. A `#` in a fenced block of code starts a comment.
fn find_headings(lines: &[Line]) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    let mut in_code = false;
    for (index, line) in lines.iter().enumerate() {
        if line.content.starts_with("```") || line.content.starts_with("~~~") {
            in_code = !in_code;
        }
        if in_code {
            continue;
        }
        let Some(level) = level_by_hashes(line).or_else(|| level_by_underline(lines, index)) else {
            continue;
        };

        let mut parent = headings.len().checked_sub(1);
        while let Some(index) = parent
            && headings[index].level >= level
        {
            parent = headings[index].parent;
        }
        headings.push(Heading { span: line.span.clone(), level, parent });
    }
    headings
}

/// The level of a heading such as `## Payments`.
fn level_by_hashes(line: &Line) -> Option<usize> {
    let title = line.content.trim_start_matches('#');
    let level = line.content.len() - title.len();
    if (1..=6).contains(&level) && title.starts_with(' ') { Some(level) } else { None }
}

/// The level of a line that starts a paragraph and has `===` or `---` under it.
fn level_by_underline(lines: &[Line], index: usize) -> Option<usize> {
    let starts_paragraph = index == 0 || lines[index - 1].is_blank();
    let underline = lines.get(index + 1)?.content;
    if lines[index].is_blank() || !starts_paragraph || underline.len() < 3 {
        return None;
    }

    if underline.chars().all(|ch| ch == '=') {
        Some(1)
    } else if underline.chars().all(|ch| ch == '-') {
        Some(2)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::documents::lines::split_lines;
    use crate::documents::tables::find_tables;

    const REPORT: &str = "Report\n======\n\nIntro.\n\n## March\n\n### Rent\n\nPaid.\n\n## April\n\n\
                          | who | sum |\n|---|---|\n| Ada | 5 |\n| Bob | 6 |\n\nThat is all.\n\n\
                          ```\n# a comment\n```\nThe end.";

    /// What follows the lead in the message for a chunk that starts at `first_words`.
    fn context(text: &str, first_words: &str) -> Option<String> {
        let lines = split_lines(text);
        let outline = Outline::new(text, &lines, find_tables(text, &lines));
        let message = outline.context_message(&(text.find(first_words).unwrap()..text.len()))?;
        Some(message.strip_prefix(LEAD).unwrap().trim_start().to_owned())
    }

    #[test]
    fn the_first_chunk_needs_no_context() {
        assert_eq!(context(REPORT, "Report"), None);
    }

    #[test]
    fn plain_prose_needs_no_context() {
        assert_eq!(context("One.\n\n#2 is next.\n\nThree.", "Three"), None);
    }

    #[test]
    fn a_chunk_gets_the_heading_of_each_section_around_it() {
        assert_eq!(context(REPORT, "Paid").unwrap(), "Report\n\n## March\n\n### Rent");
    }

    #[test]
    fn a_chunk_that_starts_a_section_gets_no_heading_of_the_one_before() {
        assert_eq!(context(REPORT, "## April").unwrap(), "Report");
    }

    #[test]
    fn a_chunk_that_starts_below_a_header_gets_it() {
        let expected = "Report\n\n## April\n\n| who | sum |\n|---|---|";
        assert_eq!(context(REPORT, "| Bob").unwrap(), expected);
    }

    #[test]
    fn a_chunk_that_has_the_header_or_none_of_the_rows_gets_no_header() {
        assert_eq!(context(REPORT, "| who").unwrap(), "Report\n\n## April");
        assert_eq!(context(REPORT, "That is").unwrap(), "Report\n\n## April");
    }

    #[test]
    fn a_comment_in_code_is_no_heading() {
        assert_eq!(context(REPORT, "The end").unwrap(), "Report\n\n## April");
    }

    #[test]
    fn a_huge_heading_is_cut_short() {
        let text = format!("# {}\n\nBody.", "é".repeat(5_000));
        assert_eq!(context(&text, "Body").unwrap().len(), MAX_HEADING_BYTES);
    }
}
